import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.luck import savings, savings_with_ranges
from tests.store.making import bare, cli, config_of, entry, play, store
from tourney import open_run
from tourney.engine import registry as games
from tourney.engine.base import CHANCE
from tourney.engine.replay import Replay
from tourney.engine.review import match_luck, mistakes, review_parts
from tourney.model import Fixture, unpack
from tourney.reviews.cache import one_thread, review
from tourney.runner.luck import fill_luck
from tourney.runner.luck_policy import LuckPolicy
from tourney.store import RunReader, RunWriter
from tourney.v1.record_pb2 import MatchRecord

CONFIG = config_of()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Two short forfeits on one deal."""
    fixtures = [Fixture(1, 0, 0, (0, 1)), Fixture(2, 0, 0, (1, 0))]
    played = [play(CONFIG, fixture, {6 + 3 * fixture.id: ("crash", "")}) for fixture in fixtures]
    return store(tmp_path_factory.mktemp("luck") / "run", CONFIG, played)


@pytest.fixture
def short(original, here):
    return shutil.copytree(original, here / "run")


def stored_luck(run):
    with RunReader(run) as reader:
        return [result.luck for result in reader.results()]


def true_luck(run):
    return [match_luck(open_run(run).record(match)) for match in (1, 2)]


def adjusted_scores(done):
    return [row["adjusted_score"] for row in json.loads(done.stdout)["tables"][0]["rows"]]


@pytest.mark.slow
@pytest.mark.parametrize("match", [1, 2, 7])
def test_a_review_has_luck_for_chance_and_costs_for_moves(run, match):
    record = open_run(run).record(match)
    steps, (lucks, win_chances, decisions) = list(Replay(record)), review(record)
    assert all(step.seat == CHANCE or not any(luck) for step, luck in zip(steps, lucks, strict=True))
    assert [sum(chances) for chances in win_chances] == pytest.approx([1] * (len(steps) + 1), abs=1e-3)
    assert match_luck(record) == pytest.approx(tuple(map(sum, zip(*lucks, strict=True))), abs=1e-4)
    assert any(match_luck(record))
    moves = [(step.move_number, step.seat) for step in steps if step.seat != CHANCE]
    assert [(decision.move_number, decision.seat) for decision in decisions] == moves
    assert all(mistake.cost > 0 and mistake.played != mistake.better for mistake in mistakes(decisions))
    with one_thread(games.of(record)):
        alone = review_parts(record, [1])[1]
    assert alone == [decision for decision in decisions if decision.seat == 1]


def test_ratings_adds_the_luck_for_good(short):
    assert adjusted_scores(cli("ratings", short, "--format", "json")) == [None, None]
    measured = adjusted_scores(cli("ratings", short, "--luck", "--format", "json"))
    assert None not in measured
    assert stored_luck(short) == true_luck(short)
    assert adjusted_scores(cli("ratings", short, "--format", "json")) == measured


def test_luck_is_only_shown_while_another_writes(short):
    with RunWriter.open(short):
        shown = cli("ratings", short, "--luck", "--format", "json")
    assert "shown but not stored" in shown.stderr
    assert stored_luck(short) == [None, None]
    assert adjusted_scores(shown) == adjusted_scores(cli("ratings", short, "--luck", "--format", "json"))


@pytest.mark.parametrize("versions_apart", [0, 1])
def test_stored_luck_is_kept_only_if_the_same_judge_measured_it(short, versions_apart):
    with RunWriter.open(short) as writer:
        writer.set_luck({1: (9.0, -9.0)})
        judges = {"pickomino": games.get("pickomino").load_judge().version + versions_apart}
        writer.set_facts(replace(writer.facts, judges=judges))
        shown = cli("ratings", short, "--luck", "--format", "json")
        fill_luck(writer)
    first, second = true_luck(short)
    assert stored_luck(short) == [first if versions_apart else (9.0, -9.0), second]
    assert adjusted_scores(shown) == adjusted_scores(cli("ratings", short, "--format", "json"))


def test_another_judges_luck_stays_while_none_is_lacking(short):
    old = {1: (0.25, -0.25), 2: (0.5, -0.5)}
    with RunWriter.open(short) as writer:
        writer.set_luck(old)
        writer.set_facts(replace(writer.facts, judges={"pickomino": 1}))
        fill_luck(writer)
    for options in (["--luck"], ["--method", "adjusted"]):
        assert None not in adjusted_scores(cli("ratings", short, *options, "--format", "json"))
    assert stored_luck(short) == list(old.values())
    with RunReader(short) as reader:
        assert reader.facts.judges == {"pickomino": 1}


def test_new_luck_replaces_another_judges_in_that_game_alone(run, here):
    with RunWriter.open(shutil.copytree(run, here / "run")) as writer:
        entries = writer.config.games
        writer.set_luck(
            {result.id: (9.0,) * len(result.bots) for result in writer.results() if result.id != 1}
        )
        writer.set_facts(replace(writer.facts, judges={entry.game: 1 for entry in entries}))
        fill_luck(writer)
        renewed = {result.id for result in writer.results() if result.luck[0] != 9}
        game = entries[0].game
        assert renewed == {result.id for result in writer.results() if entries[result.game].game == game}
        assert 1 < len(renewed) < writer.count()
        assert {name for name, version in writer.facts.judges.items() if version != 1} == {game}


def test_only_the_chosen_game_entries_are_filled(run, here):
    with RunWriter.open(shutil.copytree(run, here / "run")) as writer:
        fill_luck(writer, games=[0])
        assert [result.id for result in writer.results() if result.luck] == [1, 2]


def test_an_interruption_keeps_what_was_measured(short):
    def interrupt(_):
        raise KeyboardInterrupt

    with RunWriter.open(short) as writer, pytest.raises(KeyboardInterrupt):
        fill_luck(writer, interrupt)
    assert stored_luck(short) == [true_luck(short)[0], None]


@pytest.mark.parametrize(("game", "matches", "moves"), [("pickomino", 100, 10), ("balloon-cup", 25, 6)])
def test_luck_averages_zero_for_bots_that_the_judge_never_saw(game, matches, moves):
    config = config_of(entries=[entry(game)])
    played = (play(config, Fixture(n + 1, 0, n, (0, 1)), {moves: ("crash", "")}) for n in range(matches))
    luck = np.array([match_luck(MatchRecord.FromString(unpack(match.record)))[0] for match in played])
    assert 0 < abs(luck.mean()) < 3.5 * luck.std() / matches**0.5


@pytest.mark.parametrize(
    ("configured", "us_a_move", "games"), [(None, 100, []), (None, 10_000, [0]), (False, 10_000, [])]
)
def test_the_first_matches_decide_for_good_whether_luck_is_measured(here, configured, us_a_move, games):
    played = [bare(id_, thinking_us=(10 * us_a_move,) * 2) for id_ in range(1, 65)]
    with RunWriter.open(store(here / "run", config_of(luck=configured), played)) as writer:
        LuckPolicy(writer).observe(writer.results())
        assert LuckPolicy(writer).games == games


def test_the_benchmark_finds_known_savings():
    of_seat, known, rest = np.random.default_rng(1).normal(size=(3, 20_000, 2))
    scores = of_seat[:, :1] * [1, -1] + 2 * known + rest
    assert savings(scores, 2 * known) == pytest.approx([6 / 5, 6 / 2, 6], rel=0.05)


def test_the_benchmarks_interval_has_no_upper_end_if_nearly_all_deals_are_level():
    scores = np.array([[1.0, 0.0], [0.0, 1.0]] * 20 + [[1.0, 1.0]])
    saving, low, high = savings_with_ranges(scores, np.zeros_like(scores))[0]
    assert 1 < low < saving < high == np.inf
