"""What holds for every schedule."""

from collections import Counter, defaultdict
from dataclasses import replace
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.schedule.planning import config_of, fixtures_of, sample, swiss
from tourney._errors import InputError
from tourney.config import Schedule, from_json, to_json
from tourney.schedule import extend, plan

quick = settings(max_examples=40)


@st.composite
def configs(draw):
    sizes = draw(st.lists(st.integers(2, 7), min_size=1, max_size=3))
    schedules = [Schedule(), Schedule("gauntlet", ("b1", "b2")), sample(draw(st.integers(1, 90))), swiss(3)]
    config = config_of(
        draw(st.integers(max(sizes) + 1, 8)),
        *sizes,
        schedule=draw(st.sampled_from(schedules)),
        matches=draw(st.integers(1, 7)),
        seed=draw(st.integers(0, 3)),
    )
    first, *others = config.bots
    return replace(config, bots=(replace(first, games=first.games[: draw(st.integers(1, 3))]), *others))


@quick
@given(configs(), st.integers(1, 4))
def test_ids_count_from_one_however_the_steps_are_cut(config, block):
    fixtures = fixtures_of(config)
    assert [fixture.id for fixture in fixtures] == list(range(1, plan(config).total + 1))
    assert fixtures_of(config, block) == fixtures


@quick
@given(configs())
def test_a_table_plays_each_deal_once_in_every_rotation(config):
    seatings, deals = defaultdict(list), defaultdict(list)
    for _, game, deal, bots, *_ in fixtures_of(config):
        seatings[game, deal, frozenset(bots)].append(bots)
        deals[game].append(deal)
    for (game, _, table), (first, *others) in seatings.items():
        assert len(table) == config.games[game].players
        assert others == [first[turn:] + first[:turn] for turn in range(1, len(table))]
    assert all(order == sorted(order) for order in deals.values())


@quick
@given(configs())
def test_bots_play_their_own_games_and_all_of_them(config):
    played = {(config.games[f.game].name, bot) for f in fixtures_of(config) for bot in f.bots}
    assert played == {(game, index) for index, bot in enumerate(config.bots) for game in bot.games}


@quick
@given(configs(), st.booleans(), st.integers(1, 9))
def test_a_longer_run_begins_with_the_same_matches(config, contest, more):
    config = replace(config, contest=contest)
    length = config.schedule.matches_per_bot or config.matches * (config.schedule.rounds or 1)
    for matches in (length + more, 2 * length + more):
        before = fixtures_of(config)
        config = from_json(to_json(extend(config, matches)))
        after = fixtures_of(config)
        assert after[: len(before)] == before
        seats = Counter((fixture.game, bot) for fixture in after for bot in fixture.bots)
        assert min(seats.values()) >= matches


@quick
@given(configs())
def test_a_contest_uses_no_deal_twice_and_still_rotates(config):
    fixtures = fixtures_of(replace(config, contest=True))
    assert len({fixture.deal for fixture in fixtures}) == len(fixtures)
    assert [fixture.bots for fixture in fixtures] == [fixture.bots for fixture in fixtures_of(config)]


@pytest.mark.parametrize("schedule", [Schedule(), sample(10), swiss(5)])
def test_a_run_cannot_shrink(schedule):
    config = config_of(4, 2, schedule=schedule, matches=2 if schedule.rounds else 10)
    assert extend(config, 10) == config
    with pytest.raises(InputError, match="has 10 matches for each"):
        extend(config, 9)


# People grade against these. A change to the code that changes one is a bug.
GOLDEN = {
    "round-robin": (config_of(6, 2, 3, 5, matches=12), "60f32ebaa5385d9b"),
    "gauntlet": (
        config_of(7, 2, 4, schedule=Schedule("gauntlet", ("b5", "b2")), matches=9),
        "ebc5bfcd8021680b",
    ),
    "sample": (config_of(10, 2, 3, 7, schedule=sample(400)), "2daaebeb80e3f950"),
    "sample of an odd field": (config_of(9, 2, schedule=sample(900)), "8f478c0844efe6f2"),
    "sample of a large field": (config_of(80, 2, 4, schedule=sample(130)), "36c44862ad3e6ac8"),
    "swiss": (config_of(13, 2, 3, 5, schedule=swiss(7), matches=4), "32f622363f28d0c8"),
    "contest": (config_of(5, 2, 3, matches=4, contest=True, seed=2**127), "ca68d12695f02d9c"),
}


def digest_of(config):
    return sha256(repr([fixture[:4] for fixture in fixtures_of(config)]).encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", GOLDEN)
def test_the_fixtures_of_a_seed_never_change(name):
    config, digest = GOLDEN[name]
    assert digest_of(config) == digest
