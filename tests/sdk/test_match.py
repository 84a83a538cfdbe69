"""Notes and metrics."""

import math

import numpy as np
import pytest

from tests.sdk.asking import Asked
from tourney.sdk import run_batch


def move_after(annotate):
    def choose(view, match):
        annotate(match)
        return 0

    return Asked(choose).open({})[0]


@pytest.mark.parametrize("lines", [["é" * 501], ["x" * 1001, "more"], ["x" * 1000, ""], ["😀" * 99] * 9])
def test_a_note_that_was_cut_says_so(lines):
    note = move_after(lambda match: [match.note(line) for line in lines]).note
    assert note.endswith(" [cut]")
    assert 996 < len(note.encode()) <= 1000


def test_a_note_that_just_fits_is_whole():
    assert move_after(lambda match: match.note("é" * 500)).note == "é" * 500


def test_metrics_belong_to_one_move():
    figures = [[("depth", 6), ("depth", np.int64(7)), ("value", 0.5)], []]
    bot = Asked(lambda view, match: [match.metric(*figure) for figure in figures.pop(0)].count(1))
    assert bot.open({})[0].metrics == {"depth": 7, "value": 0.5}
    assert not bot.send(observations=[{"id": 2, "match_id": 1}])[0].metrics


def test_bad_metrics_cost_no_match_and_reach_the_referee_so_that_it_warns():
    figures = [("none", None), ("huge", 10**400), ("\ud800" * 10**6, 1), *((n, n) for n in range(1000))]
    move = move_after(lambda match: [match.metric(*figure) for figure in figures])
    assert (move.WhichOneof("choice"), len(move.metrics)) == ("index", 33)
    assert math.isnan(move.metrics["none"]) and math.isnan(move.metrics["huge"])
    assert move.ByteSize() < 1000


def test_a_batch_that_is_asked_again_forgets_its_first_metrics():
    def choose_all(views, matches):
        matches[0].metric(f"of {len(views)}", 1)
        (_,) = views
        return [0]

    assert [move.metrics for move in Asked(choose_all, run_batch).open({}, {})] == [{"of 1": 1}] * 2
