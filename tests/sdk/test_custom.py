"""A custom game, as a bot sees it."""

import json

import numpy as np
import pytest

from tests.sdk.asking import Asked
from tourney.sdk import CustomView


def answer(bot, legal_moves):
    view = json.dumps({"state": None, "legal_moves": legal_moves})
    return Asked(bot).open({}, custom=view, legal_move_count=len(legal_moves))[0]


@pytest.mark.parametrize(
    "moves", [[3, 0, 1, -2], ["b", "a"], [[1, 2], [2, 1]], [{"a": 1}, {"a": True}], [1, True, 1.5, None, 0]]
)
def test_every_listed_move_and_every_index_is_understood(moves):
    for index in range(len(moves)):
        for bot in (lambda view, at=index: view.legal_moves[at], lambda view, at=index: at):
            move = answer(bot, moves)
            assert (move.error, move.index) == ("", index)


def test_a_move_is_found_though_the_bot_sorts_its_view_or_spells_it_anew():
    assert answer(lambda view: view.legal_moves.sort() or view.legal_moves[0], [2, 3, 1]).index == 2
    assert answer(lambda view: {"to": (1, 2), "by": "a"}, [0, {"by": "a", "to": [1, 2]}]).index == 1
    assert answer(lambda view: np.argmax([0, 9, 0]), [1, 2, 3]).index == 1


def test_what_is_no_move_is_explained():
    assert "view.legal_moves.index(3)" in answer(lambda view: 3, [1, 2, 3]).error
    for choice in ("c", None, object(), np.zeros(2)):
        assert "one of view.legal_moves" in answer(lambda view, it=choice: it, ["a", "b"]).error


@pytest.mark.parametrize(("sent", "expected"), [([0.5, 1.25], [0.5, 1.25]), ([], [0, 1])])
def test_a_class_sees_the_view_the_events_and_the_real_scores(sent, expected):
    seen = []

    class Bot:
        def choose(self, view, match):
            self.match = match
            seen.append(view)
            return 0

        def end(self, result):
            seen.extend([self.match.events, list(result.real_scores)])

    bot = Asked(Bot, events=True)
    start = {"game": "nim", "seat": 1, "players": 2, "rules": {"custom": '{"heap": 9}'}}
    bot.open(start, custom='{"state": {"left": 7}, "legal_moves": [1, 2]}', events=[{"custom": "[0, 2]"}])
    bot.send(ends=[{"match_id": 1, "scores": [0, 1], "real_scores": sent, "events": [{"custom": "null"}]}])
    assert seen == [CustomView({"left": 7}, [1, 2], 1, 2, "nim", {"heap": 9}), [[0, 2], None], expected]
