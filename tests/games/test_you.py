"""A game's words say "you" to the person who plays."""

import re

import pytest

from tests.games.playing import random_record
from tourney.engine.custom import text
from tourney.engine.custom.messages import CustomEvent
from tourney.engine.replay import Replay


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("balloon-cup", ["You draw ", "on your own side", "on your side", "bob's side", ", and take "]),
        ("pickomino", ["You roll ", "You keep ", "and go on.", "and take tile", "bob keeps", "and goes on."]),
    ],
)
def test_no_verb_of_the_person_is_in_the_third_person(name, expected):
    replay = Replay(random_record(name, 2, seed=1))
    told = " ".join(replay.game.describe_events(step.events, ["ann", "bob"], you=0) for step in replay)
    assert [words for words in expected if words not in told] == []
    assert not re.search(r"\bann\b", told)
    own = " ".join(re.findall(r"You [^.]*", told))
    assert set(re.findall(r"\b[a-z]+s\b", own)) <= {"bob's", "cubes", "pass", "worms"}


def test_a_custom_games_own_text_is_left_as_it_is():
    events = [
        CustomEvent(seat=0, step=3, text=""),
        CustomEvent(seat=0, step=4, text="draws, and takes its card"),
    ]
    assert text.describe_events(events, ["ann"], 0) == "You play 3. You: draws, and takes its card."
