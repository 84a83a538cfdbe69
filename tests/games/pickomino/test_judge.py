from itertools import islice
from random import Random

import numpy as np
import pytest

from scripts import fit_pickomino
from tests.games.pickomino.positions import position
from tests.games.playing import at_random, play_record, positions
from tourney.engine.base import CHANCE, OVER
from tourney.engine.chance import DealRng
from tourney.engine.review import match_luck
from tourney.games.pickomino import PICKOMINO
from tourney.games.pickomino.value import solver
from tourney.games.pickomino.value.batch_solver import solve_all
from tourney.games.pickomino.value.judge import PickominoJudge, final_values
from tourney.games.pickomino.value.network import SHARES, WINS
from tourney.sdk import odds

JUDGE = PICKOMINO.load_judge()


def test_the_last_turn_is_judged_exactly():
    state = position(stacks=[[21], [22]], turns=999)
    assert JUDGE.win_chances(state)[0] == pytest.approx(odds.expected(lambda total: total >= 22), abs=1e-12)


def test_a_move_that_wins_or_loses_at_once_is_worth_one_or_nothing():
    assert JUDGE.move_values(position("1144W55", "2", stacks=[[21], [25]], grill=[27])) == [1]
    assert JUDGE.move_values(position("1144W55", "2", stacks=[[21], [36]], grill=[27])) == [0]


@pytest.mark.parametrize("players", range(2, 8))
def test_the_start_is_about_even_and_a_great_lead_wins(players):
    even = JUDGE.win_chances(position(stacks=[[]] * players))
    assert even == pytest.approx([1 / players] * players, abs=0.04)
    ahead = position(stacks=[[21]] + [[]] * (players - 2) + [[36, 35, 34, 33, 30, 22]], grill=[23, 24])
    assert JUDGE.win_chances(ahead)[-1] > 0.95


@pytest.mark.parametrize("players", [2, 5])
def test_the_chance_of_a_position_is_that_of_its_best_move(players):
    start = position(stacks=[[]] * players, any_lower_tile=True)
    for state in islice(positions(start, DealRng(1, "pickomino", 0), at_random(1)), 40):
        if state.to_move != CHANCE:
            assert max(JUDGE.move_values(state)) == pytest.approx(JUDGE.win_chances(state)[state.to_move])


def test_shares_count_a_tie_as_half():
    values = final_values(position(stacks=[[], [30], [], [21]]).table)
    assert values[WINS].tolist() == [0, 1, 0, 0]
    assert values[SHARES] == pytest.approx([1 / 6, 1, 1 / 6, 2 / 3])


def takes_the_first_tile(state):
    return max(state.legal_moves(), key=lambda move: (move.tile, move.face == 6, move.total))


@pytest.mark.parametrize(
    ("options", "luck"),
    [
        ({}, [-0.5796422603, 0.5796422603]),
        ({"lower_tile": "any", "steal": "optional"}, [-0.6703805439, 0.6575761837, 0.0128043603]),
        ({"short": True}, [0.387617972, 0.3251706821, -0.3266612188, 0.2729787784, -0.6591062136]),
    ],
)
def test_luck_is_what_stored_runs_hold(options, luck):
    record = play_record("pickomino", takes_the_first_tile, len(luck), options)
    assert match_luck(record) == pytest.approx(luck, abs=1e-9)


@pytest.mark.parametrize("players", [2, 3])
def test_the_luck_of_many_rolls_is_that_of_each(players, monkeypatch):
    monkeypatch.setattr("tourney.games.pickomino.value.judge._TURNS_AT_ONCE", 4)
    start, luck = position(stacks=[[]] * players, turns=991), DealRng(1, "pickomino", 0)
    steps = [
        (state.copy(), state.draw(luck))
        for state in positions(start, luck, takes_the_first_tile)
        if state.to_move == CHANCE
    ]
    each = np.array([JUDGE.luck(*step) for step in steps])
    assert np.array(JUDGE.lucks(steps)) == pytest.approx(each, abs=1e-12)
    assert JUDGE.lucks([]) == []


@pytest.mark.parametrize("rows", [1, 3])
def test_the_two_solvers_agree(rows):
    payoffs = np.random.default_rng(1).random((1, solver.MAX_TOTAL + 1, 3)).repeat(rows, axis=0)
    alone = np.column_stack([solver.solve(turn) for turn in payoffs[0].T])
    assert np.abs(solve_all(payoffs).rolling - alone).max() < 1e-9


def best_for_its_share(state):
    return state.legal_moves()[np.argmax(JUDGE.move_scores(state))]


def test_a_moves_score_is_the_share_that_it_leads_to():
    start = position(stacks=[[]] * 4)
    for state in islice(positions(start, DealRng(1, "pickomino", 0), at_random(1)), 20):
        if state.to_move != CHANCE:
            assert max(JUDGE.move_scores(state)) == pytest.approx(JUDGE.values(state, SHARES)[state.to_move])


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.slow
def test_luck_explains_most_of_the_result_between_equals(players):
    results, lucks = [], []
    for deal in range(10):
        state, luck = position(stacks=[[]] * players), DealRng(1, "pickomino", deal)
        steps = positions(state, luck, best_for_its_share)
        lucks.append(
            np.sum([JUDGE.luck(now, now.draw(luck)) for now in steps if now.to_move == CHANCE], axis=0)
        )
        results.append(final_values(state.table)[SHARES])
        assert state.to_move == OVER
    assert np.var(np.subtract(results, lucks)) < np.var(results) / 10


def test_the_fitting_script_learns(monkeypatch):
    monkeypatch.setattr(fit_pickomino, "ROUNDS", {"two": (8,)})
    trained = fit_pickomino.fit("two")
    monkeypatch.setattr(fit_pickomino, "ROUNDS", {"two": ()})
    untrained = fit_pickomino.fit("two")
    random, judge = Random(0), PickominoJudge()
    examples = [
        example
        for _ in range(3)
        for example in fit_pickomino.examples_from_match(
            "two", fit_pickomino.network.load()["two"], judge, random
        )
    ]
    described, targets = map(np.array, zip(*examples, strict=True))
    before, after = (np.mean((net.values(described) - targets) ** 2) for net in (untrained, trained))
    assert after < before
