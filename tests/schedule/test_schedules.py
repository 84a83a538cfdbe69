import tracemalloc
from collections import Counter
from dataclasses import replace
from itertools import combinations, groupby, pairwise

import pytest

from tests.schedule.planning import config_of, fixtures_of, lowest_wins, rounds_of, sample, swiss
from tourney._errors import InputError
from tourney.config import LeftOut, Schedule
from tourney.schedule import plan


def table_of(fixture):
    return tuple(sorted(fixture.bots))


def pairs_in(fixtures):
    return Counter(pair for fixture in fixtures for pair in combinations(table_of(fixture), 2))


def matches_by_bot(fixtures):
    return Counter(bot for fixture in fixtures for bot in fixture.bots)


def test_a_round_robin_goes_by_deal_then_table_then_rotation():
    seatings = [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1)]
    found = [(fixture.deal, fixture.bots) for fixture in fixtures_of(config_of(3, 2, matches=3))]
    assert found == [(deal, bots) for deal in (0, 1) for bots in seatings]


def test_matches_are_rounded_up_to_whole_rotations():
    fixtures = fixtures_of(config_of(5, 2, 3, 4, matches=10))
    counts = Counter((len(fixture.bots), table_of(fixture)) for fixture in fixtures)
    assert Counter((seats, count) for (seats, _), count in counts.items()) == {
        (2, 10): 10,
        (3, 12): 10,
        (4, 12): 5,
    }


def test_the_order_round_the_table_varies_evenly():
    orders = Counter(f.bots for f in fixtures_of(config_of(4, 4, matches=2400)) if f.bots[0] == 0)
    assert len(orders) == 6
    assert all(70 <= count <= 130 for count in orders.values())


def test_a_gauntlet_has_the_tables_with_a_challenger():
    fixtures = fixtures_of(config_of(6, 3, schedule=Schedule("gauntlet", ("b4", "b1"))))
    assert set(map(table_of, fixtures)) == {table for table in combinations(range(6), 3) if {1, 4} & {*table}}


def test_a_round_robin_too_large_is_refused_with_the_alternative():
    with pytest.raises(InputError, match=r"2,035,800 tables and 413,267,400 matches.*sample.*swiss"):
        plan(config_of(30, 7, matches=200))
    with pytest.raises(InputError, match="a run holds 4,000,000,000"):
        plan(config_of(100, 2, matches=10**9))


def test_entries_that_were_left_out_may_leave_too_few():
    left_out = (LeftOut("eve", "it does not build"),)
    with pytest.raises(
        InputError, match=r"(?s)3 seats but only 2 bots.*'eve' is left out: it does not build"
    ):
        plan(config_of(2, 3, left_out=left_out))
    with pytest.raises(InputError, match="No bot of the gauntlet plays"):
        plan(config_of(2, 2, left_out=left_out, schedule=Schedule("gauntlet", ("eve",))))


@pytest.mark.parametrize(
    ("config", "total"),
    [
        (config_of(2, 2, matches=10**7), 10**7),
        (config_of(100, 2, matches=200), 990_000),
        (config_of(100, 2, schedule=sample(10**7)), 5 * 10**8),
        (config_of(30, 6, schedule=sample(6 * 10**6)), 3 * 10**7),
        (config_of(100, 4, schedule=swiss(9), matches=10**6), 225 * 10**6),
    ],
)
def test_a_huge_run_is_never_listed(config, total):
    tracemalloc.start()
    planned = plan(config)
    round = planned.round(0, ())
    first, last = (next(round.tables(range(step, step + 1))) for step in (0, round.steps - 1))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (planned.total, first[0].id) == (total, 1)
    assert last[0].id in round.ids(range(round.steps - 1, round.steps))
    assert peak < 500_000


@pytest.mark.parametrize("seats", range(2, 8))
def test_in_a_sample_every_bot_plays_equally_often_in_every_seat(seats):
    for bots in (seats, seats + 1, 12, 15):
        fixtures = fixtures_of(config_of(bots, seats, schedule=sample(50)))
        (count,) = set(Counter(seat for fixture in fixtures for seat in enumerate(fixture.bots)).values())
        assert len(matches_by_bot(fixtures)) == bots
        assert 50 <= count * seats < 50 + seats**2


@pytest.mark.parametrize(("bots", "matches"), [(10, 500), (11, 100), (20, 38), (21, 130)])
def test_a_sample_of_pairs_spreads_opponents_exactly(bots, matches):
    pairs = pairs_in(fixtures_of(config_of(bots, 2, schedule=sample(matches))))
    assert len(pairs) == bots * (bots - 1) // 2
    assert max(pairs.values()) - min(pairs.values()) <= 2


@pytest.mark.parametrize(("bots", "seats"), [(9, 3), (12, 4), (20, 5), (30, 7)])
def test_a_sample_of_larger_tables_spreads_opponents_well(bots, seats):
    pairs = pairs_in(fixtures_of(config_of(bots, seats, schedule=sample(500))))
    mean = pairs.total() / (bots * (bots - 1) / 2)
    assert len(pairs) == bots * (bots - 1) // 2
    assert 0.65 * mean < min(pairs.values()) <= max(pairs.values()) < 1.35 * mean


@pytest.mark.parametrize("bots", [10, 16, 21])
def test_the_shortest_samples_link_the_whole_field(bots):
    linked, pairs = {0}, pairs_in(fixtures_of(config_of(bots, 2, schedule=sample(4))))
    for _ in range(bots):
        linked.update(*(pair for pair in pairs if linked & {*pair}))
    assert len(linked) == bots


def test_a_sampled_table_stays_for_several_deals():
    tables = [table_of(f) for f in fixtures_of(config_of(10, 2, schedule=sample(180))) if 0 in f.bots]
    assert [len(list(stay)) for _, stay in groupby(tables)] == [20] * 9


def test_in_a_swiss_winners_meet_winners():
    first, second = rounds_of(config_of(16, 2, schedule=swiss(2)))
    winners = {min(fixture.bots) for fixture in first}
    assert {len(winners & {*fixture.bots}) for fixture in second} == {0, 2}


@pytest.mark.parametrize(("bots", "seats", "rounds"), [(8, 2, 4), (9, 2, 4), (40, 2, 15), (30, 3, 4)])
def test_a_swiss_avoids_rematches(bots, seats, rounds):
    for seed in range(4):
        fixtures = fixtures_of(config_of(bots, seats, schedule=swiss(rounds), seed=seed))
        assert set(pairs_in(fixtures).values()) == {seats}


@pytest.mark.parametrize(("bots", "seats"), [(2, 2), (3, 2), (7, 3), (8, 7), (13, 7), (41, 4)])
def test_in_a_swiss_nobody_sits_out_and_extra_tables_go_round(bots, seats):
    played = Counter()
    for round in rounds_of(config_of(bots, seats, schedule=swiss(8))):
        assert len(matches_by_bot(round)) == bots
        played += matches_by_bot(round)
        assert max(played.values()) - min(played.values()) <= seats


def test_each_swiss_round_has_fresh_deals():
    rounds = rounds_of(config_of(6, 3, schedule=swiss(3), matches=5))
    assert [{fixture.deal for fixture in round} for round in rounds] == [{0, 1}, {2, 3}, {4, 5}]
    assert all(one[-1].id + 1 == other[0].id for one, other in pairwise(rounds))


def test_a_swiss_round_follows_from_the_seed_and_the_earlier_results():
    config = config_of(9, 2, schedule=swiss(4))
    rounds = rounds_of(config)
    resumed = plan(config).round(2, map(lowest_wins, rounds[0] + rounds[1]))
    assert sorted(f for table in resumed.tables(range(resumed.steps)) for f in table) == rounds[2]
    assert rounds_of(replace(config, seed=2))[0] != rounds[0]
