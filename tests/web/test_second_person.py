"""The person who plays is "you"."""

import re

import pytest

from tests.games.playing import random_record
from tourney.game._replay import Replay
from tourney.web.second_person import PERSON, second_person


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "@ places red 5 on its own side. @ draws a card.",
            "You place red 5 on your own side. You draw a card.",
        ),
        ("@: column 4.", "You: column 4."),
        ("@ draws a card. bob takes its tile.", "You draw a card. bob takes its tile."),
        ("bob plays on @'s side, and steals from @.", "bob plays on your side, and steals from you."),
        ("@ still cannot place, and shows red 1.", "You still cannot place, and show red 1."),
        ("@ keeps two 5s and worms, and goes on.", "You keep two 5s and worms, and go on."),
        ("@ passes. @ tries. @ has won. @'s turn ends.", "You pass. You try. You have won. Your turn ends."),
    ],
)
def test_sentences_are_rewritten(text, expected):
    assert second_person(text.replace("@", PERSON)) == expected


@pytest.mark.parametrize("name", ["balloon-cup", "pickomino"])
def test_no_verb_of_a_game_is_left_in_the_third_person(name):
    replay = Replay(random_record(name, 2, seed=1))
    text = " ".join(
        second_person(replay.game.describe_events(step.events, [PERSON, "bob"])) for step in replay
    )
    own = " ".join(re.findall(r"You [^.]*", text))
    assert own
    assert set(re.findall(r"\b[a-z]+s\b", own)) <= {"bob's", "cubes", "pass", "worms"}
