"""Matches that repeat are one sample. The matches here are the referee's own, with the bots as functions."""

from dataclasses import replace
from itertools import chain, count, islice
from random import Random

import pytest

from benchmarks.openings import (
    duel_from_openings,
    duel_from_the_initial_position,
    entry_of,
    every_opening,
    rotations,
)
from tests.game.writing import nim, rows
from tests.support import tourney
from tourney.ratings import Comparison, Results, rate, rate_league
from tourney.ratings.repeats import find_repeats
from tourney.report.duel import describe_verdict


def at_random(seed):
    random = Random(seed)
    return lambda match: random.randrange(len(match.legal_moves))


def perfect(match):
    return int(match.state.position.heap % 3 == 2)


def takes_one(match):
    return 0


def duel(entry, bots, seed=0, most_deals=1000):
    comparison, played = Comparison(0, 1), []
    for results in islice(rotations(entry, bots, seed), most_deals):
        played += results
        if comparison.add(Results.from_matches(results)).has_ended:
            break
    # The verdict does not depend on how the matches are cut into calls, or on matches after the end.
    after_the_end = next(rotations(entry, bots, seed)) if comparison.has_ended else []
    assert Comparison(0, 1).add(Results.from_matches(played + after_the_end)).verdict == comparison.verdict
    return comparison.verdict


def with_repeats(matches, entrants):
    results = replace(Results.from_matches(matches), entrants=entrants)
    return replace(results, repeats=find_repeats(results))


def test_two_matches_played_again_and_again_give_no_verdict(tmp_path):
    verdict = duel(entry_of(nim(tmp_path), 0, heap=10), [perfect, takes_one])
    assert (verdict.verdict, verdict.matches, verdict.repeats, verdict.raw_score) == ("undecided", 2, 30, 1)
    sentence = describe_verdict(verdict, ["a", "b"], 2, "")
    assert "only 2 of the 32 matches were different" in sentence
    assert "Elo" not in sentence
    assert "sure" not in sentence


def test_a_timeout_does_not_make_repeats_count(tmp_path):
    moves = count()

    def once_late(match):
        return None if next(moves) == 9 else 0

    verdict = duel(entry_of(nim(tmp_path), 0, heap=10), [perfect, once_late])
    assert (verdict.verdict, verdict.only_repeats) == ("undecided", True)


def test_bots_that_both_fault_at_once_are_said_to(tmp_path):
    assert duel(entry_of(nim(tmp_path), 0), [lambda match: None] * 2).neither_plays


def test_openings_show_the_stronger_of_two_deterministic_bots(tmp_path):
    assert duel(entry_of(nim(tmp_path), heap=60), [perfect, takes_one]).verdict == "first"


@pytest.mark.parametrize("seed", range(5))
def test_bots_that_choose_at_random_in_a_tiny_game_get_their_verdict(tmp_path, seed):
    verdict = duel(entry_of(nim(tmp_path), 0, heap=4), [perfect, at_random(seed)])
    assert verdict.verdict == "first"
    assert verdict.repeats < verdict.matches


def test_a_table_draws_no_confidence_from_repeats_and_keeps_its_counts(tmp_path):
    entry, bots = entry_of(nim(tmp_path), 0, heap=10), [perfect, takes_one, at_random(1)]
    played = {
        table: [result for results in islice(rotations(entry, bots, table=table), 50) for result in results]
        for table in ((0, 1), (0, 2), (1, 2))
    }
    two = with_repeats(played[0, 1], (0, 1))
    ratings = rate(two)
    assert (ratings.matches, ratings.repeats, ratings.settled, ratings.matches_to_settle) == (
        100,
        98,
        False,
        None,
    )
    assert [(row.matches, row.wins) for row in ratings.rows] == [(100, 100), (100, 0)]
    assert ratings.rows[0].mu_low == rate(Results.from_matches(played[0, 1][:2])).rows[0].mu_low
    assert rate_league(two, "trueskill", anchor=0).decided

    three = with_repeats(list(chain(*played.values())), (0, 1, 2))
    graded = rate(three, graded=(0, 1, 2))
    assert (graded.repeats, graded.predicted) == (98, False)
    assert [row.score.value for row in graded.rows] == pytest.approx([row.wins / 200 for row in graded.rows])


@pytest.mark.slow
def test_equal_deterministic_bots_seldom_get_a_winner_in_connect_four():
    table = every_opening(most=600)
    verdicts = [duel_from_openings(seed, table) for seed in range(200)]
    assert sum(verdict.verdict in ("first", "second") for verdict in verdicts) <= 10
    assert all(duel_from_the_initial_position(seed, counts_repeats=False).only_repeats for seed in range(20))


@pytest.mark.slow
def test_the_commands_say_that_matches_repeated(here):
    (here / "first.py").write_text("from tourney.sdk import run\nrun(lambda view: 0)\n")
    (here / "last.py").write_text(
        "from tourney.sdk import run\nrun(lambda view: len(view.legal_moves) - 1)\n"
    )
    arguments = ["first.py", "last.py", "--game", nim(here), "--start", "initial", "--workers", 1]
    assert "only 2 of the 32 matches were different" in " ".join(tourney("duel", *arguments).stdout.split())
    assert "Only 2 of the 32 matches were different" in " ".join(tourney("ratings", "last").stdout.split())
    assert len(rows("export", "last")) == 32
    tourney("league", "new", "ladder", "--game", "nim.py")
    for bot in ("first.py", "last.py"):
        tourney("league", "add", "ladder", bot, "--workers", 1)
    tourney("league", "retire", "ladder", "random")
    tourney("league", "play", "ladder", "--workers", 1, timeout=120)
