"""The SDK's calls for search, in built-in and custom games."""

import shutil
import subprocess
import sys
from random import Random
from statistics import fmean

import pytest

from tests.games.variants import VARIANTS
from tests.sdk.test_position import TABLES, views
from tests.starters.workshop import play, rows, write_config
from tourney._files import shipped
from tourney.engine import registry
from tourney.engine.base import CHANCE
from tourney.engine.search import playout_leads
from tourney.sdk import Position, all_move_values, move_values, prepare, sample, win_chances

EXAMPLES = shipped("examples/nim.py").parent


def custom_position(name, players=2):
    game = registry.named(str(EXAMPLES / name))
    state, random = game.start(game.rules(game.complete_rules({})), players), Random(0)
    while state.to_move == CHANCE:
        state.resolve(state.draw_at_random(random))
    return Position(game, state, random)


def test_many_positions_of_several_games_get_the_values_that_each_gets_alone():
    positions = [sample(view, Random(1)) for table in TABLES for view in views(*table)[::5]]
    positions.append(custom_position("high_card.py"))
    alone = [pytest.approx(list(position.win_chances()), abs=1e-5) for position in positions]
    assert win_chances(iter(positions)) == alone
    assert win_chances([]) == []
    while positions[3].to_move is not None:
        positions[3].play(0)
    alone = [pytest.approx(list(position.move_values()), abs=1e-5) for position in positions]
    assert all_move_values(iter(positions)) == alone


@pytest.mark.parametrize("table", [*TABLES, None], ids=str)
def test_move_values_are_the_mean_over_sampled_worlds(table):
    view, random = views(*table)[2] if table else custom_position("high_card.py").view(), Random(1)
    by_world = [sample(view, random).move_values() for _ in range(3)]
    means = [fmean(of_move) for of_move in zip(*by_world, strict=True)]
    assert move_values(view, Random(1), worlds=3) == pytest.approx(means, abs=1e-5)


def test_a_move_has_the_same_key_in_every_world():
    view, words_of_key = views("balloon-cup", 2)[1], {}
    for seed in range(20):
        position = sample(view, Random(seed))
        position.play(0)
        for key, move in zip(position.move_keys(), position.legal_moves(), strict=True):
            assert words_of_key.setdefault(key, str(move)) == str(move)
    assert len(set(words_of_key.values())) == len(words_of_key) > position.legal_move_count()


@pytest.mark.parametrize("table", [*TABLES, None], ids=str)
def test_playouts_give_scores_and_a_position_is_readable_to_its_end(table):
    position = sample(views(*table)[-1], Random(1)) if table else custom_position("nim.py", 3)
    before, players = str(position), len(position.result().ranks)
    assert f"Seat {position.to_move} is to move:\n  0: " in before
    assert sum(position.playouts(5)) == pytest.approx(players / 2)
    assert str(position) == before
    while position.to_move is not None:
        position.play(len(position.move_keys()) - 1)
    ranks = position.result().ranks
    assert position.playouts(2)[ranks.index(1)] == 1 - (ranks.count(1) - 1) / (players - 1) / 2
    assert "The game is over" in str(position)
    assert position.move_keys() == []


def test_a_wrong_count_or_game_is_named():
    view = views("pickomino", 2)[0]
    with pytest.raises(ValueError, match="playouts must be at least 1, not 0"):
        sample(view, Random(1)).playouts(0)
    with pytest.raises(ValueError, match="`worlds` must be at least 1"):
        move_values(view, Random(1), worlds=0)
    with pytest.raises(LookupError, match="baloon"):
        prepare("baloon")


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_compiled_playouts_equal_those_of_the_referees_rules(variant):
    from tourney.games.playouts import CompiledPlayouts

    compiled = CompiledPlayouts(variant.game)
    for seed, state in enumerate(variant.snapshots(12)):
        seed = Random(seed).getrandbits(64)
        assert compiled.leads(state, 5, seed) == playout_leads(state, 5, seed)


@pytest.mark.slow
def test_only_prepare_compiles_and_playouts_are_the_same_without_numba():
    program = """if True:
        import random, sys
        if sys.argv[1:]:
            sys.modules["numba"] = None
        from tests.sdk.test_position import views
        from tourney import sdk
        view = views("pinata", 2)[9]
        before = sdk.sample(view, random.Random(1)).playouts(30)
        assert not sys.modules.get("numba")
        sdk.prepare("pinata")
        assert sdk.sample(view, random.Random(1)).playouts(30) == before
        print(bool(sys.modules.get("numba")), before)"""
    fast, plain = (
        subprocess.check_output([sys.executable, "-c", program, *words], text=True, cwd=EXAMPLES.parent)
        for words in ([], ["without"])
    )
    assert fast.startswith("True") and plain == fast.replace("True", "False")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bwrap"), reason="the sandbox needs bubblewrap")
def test_a_sandboxed_bot_compiles_its_playouts_while_it_starts(here):
    (here / "mine").mkdir()
    (here / "mine" / "bot.py").write_text(
        "import sys\n"
        "from tourney import sdk\n"
        "sdk.prepare('balloon-cup')\n"
        "def choose(view, match):\n"
        "    assert 'tourney.games.playouts' in sys.modules\n"
        "    return int(sdk.sample(view, match.random).playouts(100)[0] * (len(view.legal_moves) - 1))\n"
        "sdk.run(choose)\n"
    )
    bots = [{"name": "mine", "script": "mine/bot.py", "sandbox": True}, "random"]
    config = write_config(here, games=["balloon-cup"], bots=bots, matches=2, limits={"move": "10s"})
    assert [(row["matches"], row["faults"]) for row in rows(play(config, here), "mine")] == [(2, 0)]
