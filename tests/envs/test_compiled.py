"""The compiled rules, and all that is built on them, agree with the referee's engines.

These tests are in one file, so that they share one compilation.
"""

import os
import pickle
import re
import shutil
import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest

import tourney
from tests.games.playing import random_record
from tests.games.variants import VARIANTS
from tests.runner.playing import play
from tests.store.making import cli
from tests.support import ROOT
from tests.test_docs import listings
from tourney import InputError, envs
from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER
from tourney.engine.replay import ReplayError
from tourney.envs import _records
from tourney.games.balloon_cup.rules.pieces import COLOUR, WILD
from tourney.report import npz

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

EVERY_TABLE = [variant._replace(players=players) for variant in VARIANTS for players in variant.game.players]
RARE = {
    "balloon_cup": {
        *("jam", "refill after a jam", "reshuffle", "tile removed", "tied tile", "several trophies"),
        *("exchange", "trade", "claim", "loser's claim", "pass", "wild card", "stall"),
    },
    "pickomino": {
        *("failed roll", "tile returned", "highest tile returned", "all dice kept", "all faces kept"),
        *("no worm", "steal", "steal above the grill", "steal declined", "own top tile", "total over 36"),
        *("nothing to take", "lower tile", "tie broken", "tie broken by a buried tile"),
        *("end on the last turn", "stall"),
    },
}


@pytest.fixture(scope="module")
def twins_of():
    """Imported late, so that collecting the quick tests does not load Numba."""
    from tests.envs.twins import Twins

    return Twins


def unlikely_outcome(state, random):
    """Rare colours jam the table, and wild cards fill a hand with equal ones. High dice reach high totals."""
    if not hasattr(state, "bag"):
        return max((state.draw_at_random(random) for _ in range(4)), key=sum)
    draws = [state.draw_at_random(random) for _ in range(4)]
    return max(draws) if state.unfilled else max(draws, key=lambda card: COLOUR[card] == WILD)


def play_both(twins, variant, seed):
    """Compare the twins after every step of a match, and yield the names of its rare steps."""
    state, vectors, random, choose = twins.state, variant.game.vectors(), Random(seed), variant.chooser(seed)
    while state.to_move != OVER:
        if seed % 5 in (2, 3):
            vectors.near_a_late_end(state)
        elif seed % 5 == 4:
            vectors.near_a_stall(state)
        counter = "turns" if hasattr(state, "turns") else "idle_turns"
        twins.match[counter] = getattr(state, counter)
        before, known = state.copy(), len(state.events)
        if state.to_move == CHANCE:
            twins.resolve(unlikely_outcome(state, random) if seed % 3 else twins.draw())
        else:
            moves = state.legal_moves()
            twins.move(0 if seed % 5 == 4 and moves[0] == () else moves.index(choose(state)))
        twins.compare()
        yield from vectors.cases(before, state.events[known:])
    if state.placings().stalled:
        yield "stall"


@pytest.mark.parametrize(("folder", "matches"), [("balloon_cup", 12), ("pickomino", 1)])
def test_every_step_of_every_table_agrees(twins_of, folder, matches):
    seen = Counter()
    tables = [variant for variant in EVERY_TABLE if variant.game.field == folder]
    for seed, (variant, _) in enumerate(product(tables, range(matches))):
        seen.update(play_both(twins_of(variant, seed=seed), variant, seed))
    assert RARE[folder] <= set(seen)


@pytest.mark.parametrize("variant", [VARIANTS[0], VARIANTS[4], VARIANTS[-1]], ids=str)
def test_chance_has_the_engines_odds(twins_of, variant):
    twins, random, draws, checked = twins_of(variant), Random(1), 4000, 0
    while twins.state.to_move != OVER:
        if twins.state.to_move != CHANCE:
            twins.move(int(random.random() * len(twins.state.legal_moves())))
            continue
        odds = dict(twins.state.outcomes())
        if len(odds) < 60 and checked < 10 and random.random() < 0.4:
            checked += 1
            drawn = Counter(twins.draw() for _ in range(draws))
            assert set(drawn) <= set(odds)
            chi_squared = sum((drawn[each] - draws * odds[each]) ** 2 / (draws * odds[each]) for each in odds)
            assert chi_squared < len(odds) + 6 * (2 * len(odds)) ** 0.5
        twins.resolve(twins.draw())
    assert checked == 10


def any_actions(batch, random):
    return np.where(batch.action_mask, random.random(batch.action_mask.shape), -1).argmax(axis=1)


def rollout(env, batch, steps):
    """The batches that the highest legal actions bring."""
    batches = [batch]
    for _ in range(steps):
        batches.append(
            env.step((batches[-1].action_mask * np.arange(1, env.action_count + 1)).argmax(axis=1))
        )
    return batches


def are_equal(some, others):
    pairs = zip(some, others, strict=True)
    return all(
        np.array_equal(vars(one)[name], vars(other)[name]) for one, other in pairs for name in vars(one)
    )


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_vector_gives_what_bots_would_see_through_several_matches(twins_of, variant):
    env = envs.vector(variant.game.name, 2, players=variant.players, rules=variant.options, seed=1)
    twins = [twins_of(variant, match) for match in env._matches]
    batch, random, ended = env.reset(), np.random.default_rng(1), 0
    assert not batch.done.any()
    while ended < 2:
        for row in range(env.count):
            twins[row].play_chance()
            is_over = twins[row].state.to_move == OVER
            assert batch.done[row] == is_over
            assert np.allclose(batch.rewards[row], twins[row].rewards() if is_over else 0)
            if is_over:
                ended += 1
                twins[row] = twins_of(variant, twins[row].match)
                twins[row].play_chance()
            state = twins[row].state
            assert batch.seat[row] == state.to_move
            for name, expected in envs.observe(variant.game.view(state, state.to_move)).items():
                assert vars(batch)[name].dtype == expected.dtype
                assert np.array_equal(vars(batch)[name][row], expected)
        actions = any_actions(batch, random)
        for each, action in zip(twins, actions, strict=True):
            each.move(each.arrays.actions(each.state).index(action))
        batch = env.step(actions)


def test_a_seed_fixes_each_row_whatever_the_count_and_the_threads(monkeypatch):
    monkeypatch.setattr("tourney.envs._vector._THREADS", 3)
    many = envs.vector("pinata", 1000, seed=3)
    shared = rollout(many, many.reset(), 5)
    assert len({row.tobytes() for row in shared[0].observation}) == 1000
    assert not are_equal([many.reset()], shared[:1])
    monkeypatch.setattr("tourney.envs._vector._THREADS", 1)
    assert are_equal(rollout(many, many.reset(seed=3), 5), shared)
    few = envs.vector("pinata", 3, seed=3)
    assert np.array_equal(rollout(few, few.reset(), 5)[-1].observation, shared[-1].observation[:3])
    assert not are_equal([envs.vector("pinata", 3).reset()], [envs.vector("pinata", 3).reset()])


@pytest.mark.parametrize(
    ("wrong", "error", "words"),
    [
        (
            lambda legal: [*legal[:2], 627],
            ValueError,
            "Match 2: Action 627 is not legal for seat 0. `action_m",
        ),
        (lambda legal: [*legal[:2], -1], ValueError, "Match 2: Action -1 is not legal"),
        (lambda legal: legal + 2**16, ValueError, "Match 0: Action 65"),
        (lambda legal: np.full(3, 2**64 - 1), ValueError, "Action 18446744073709551615 is"),
        (lambda legal: legal[:2], ValueError, r"in the shape \(3,\), not \(2,\)"),
        (lambda legal: legal[:, None], ValueError, r"not \(3, 1\)"),
        (lambda legal: legal * 1.0, TypeError, "whole numbers, not float64"),
        (lambda legal: legal > 0, TypeError, "whole numbers, not bool"),
    ],
)
def test_a_wrong_action_is_refused_and_changes_nothing(wrong, error, words):
    env = envs.vector("balloon-cup", 3, seed=1)
    first = env.reset()
    untouched, legal = pickle.loads(pickle.dumps(env)), first.action_mask.argmax(axis=1)
    first.action_mask[:] = 1
    with pytest.raises(error, match=words):
        env.step(wrong(legal))
    assert are_equal(rollout(env, env.step(legal), 3), rollout(untouched, untouched.step(legal.tolist()), 3))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"game": "chess"}, "no game 'chess'"),
        *(({"count": count}, f"from 1 up, not {count}") for count in (0, -1, 2.0, True)),
        ({"players": 8}, "for 2 to 7 players, not 8"),
        ({"rules": {"trade": "bag"}}, "no Pickomino option 'trade'"),
        ({"seed": -1}, "A seed is a whole number"),
    ],
)
def test_a_wrong_argument_is_named(arguments, words):
    with pytest.raises(InputError, match=words):
        envs.vector(**{"game": "pickomino", "count": 1} | arguments)


def test_a_step_needs_a_reset():
    with pytest.raises(RuntimeError, match="reset"):
        envs.vector("pickomino", 1).step([0])


def python(code, **variables):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_second_process_compiles_nothing_and_its_threads_survive_a_fork():
    env = envs.vector("pickomino", 1)
    rollout(env, env.reset(), 1)
    code = """
import os
from numba.core import event
from tourney import envs
with event.install_recorder("numba:compile") as compilations:
    env = envs.vector("pickomino", 512)
    env.step(env.reset().action_mask.argmax(axis=1))
assert not compilations.buffer
if hasattr(os, "fork"):
    if not os.fork():
        os._exit(len(env.reset().seat) != 512)
    assert os.wait()[1] == 0
"""
    python(code, NUMBA_NUM_THREADS="2")


def test_the_cache_notices_a_change_in_another_file_and_may_be_unwritable(tmp_path):
    package = shutil.copytree(
        Path(tourney.__file__).parent, tmp_path / "tourney", ignore=shutil.ignore_patterns("__pycache__")
    )
    code = """
import numpy as np
from tourney.games.pickomino.compiled import match, rules
print(rules.draw(np.zeros(1, match.MATCH)[0]) % 15, rules.draw.stats.cache_path is not None)
"""
    home = tmp_path / "home"
    variables = {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    variables |= dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(home))
    assert python(code, **variables) == "8 True\n"
    dice = package / "games/pickomino/rules/dice.py"
    dice.write_text(dice.read_text().replace("DICE: Final = 8", "DICE: Final = 10"))
    assert python(code, **variables) == "10 True\n"

    # A file in a folder's place stops even root.
    cache = package / "games/pickomino/compiled/__pycache__"
    shutil.rmtree(cache)
    cache.touch()
    home.touch()
    assert python(code, **variables) == "10 False\n"


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_record_gives_the_same_arrays_on_both_engines(variant, monkeypatch):
    from tourney.envs import _compiled_records

    records = [variant.record(seed) for seed in range(2 if variant.game.name == "pickomino" else 6)]
    expected = list(map(_records.moves_of, records))
    monkeypatch.delattr(_records, "moves_of")
    for record, moves in zip(records, expected, strict=True):
        for ours, theirs in zip(_compiled_records.moves_of(record), moves, strict=True):
            assert ours.dtype == theirs.dtype
            assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("game", games.NAMES)
def test_a_record_with_a_step_out_of_place_is_refused(game):
    from tourney.envs import _compiled_records

    engine, whole = games.get(game), random_record(game)
    steps = [
        at for at, event in enumerate(whole.events) if engine.step_of(engine.event_in(event)) is not None
    ]
    for at in steps[: len(steps) // 2 : len(steps) // 20]:
        record = random_record(game)
        record.events.insert(at, whole.events[at])
        with pytest.raises(ReplayError):
            _compiled_records.moves_of(record)


@pytest.mark.parametrize("game", ["balloon-cup", "trio"])
def test_an_export_is_the_same_on_both_engines(run, here, monkeypatch, game):
    export = ("export", run, "--per", "move", "--format", "npz", "--game", game, "--out")
    cli(*export, "referee.npz")
    monkeypatch.setattr(npz, "_MOVES_WORTH_COMPILING", 0)
    monkeypatch.delattr(_records, "moves_of")
    cli(*export, "compiled.npz")
    with np.load("referee.npz") as expected, np.load("compiled.npz") as found:
        assert found.files == expected.files
        assert all(np.array_equal(found[name], expected[name]) for name in expected)


def test_the_pages_listing_runs(capsys):
    exec(listings("docs/pettingzoo.md")[0], {})
    assert re.fullmatch(r"Wins by seat: \[\d{3} \d{3}\]\n", capsys.readouterr().out)


def test_the_self_play_example_trains_a_bot_that_beats_random(here):
    example = shutil.copytree(ROOT / "examples" / "self_play", here / "example")
    subprocess.run(
        [sys.executable, example / "train.py", "--updates", "400"],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        check=True,
    )
    bot = str(example / "bot.py")
    run = play("run", "random", bot, games=["pickomino"], matches=10, seed=1, luck=False, limits={"move": 30})
    assert not run.matches(faults=True)
    assert len(run.matches(bot="random", lost=True)) >= 8
