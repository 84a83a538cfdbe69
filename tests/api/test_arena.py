"""`tourney.Arena` and `tourney.duel`, with real bots."""

import pytest

import tourney
from tests.runner.playing import alive, descendants, said, wait_until

# Each process leaves a line, and plays the move that its params say: the first, the last, or none.
BOT = """
import json, os
from pathlib import Path
from tourney.sdk import run

with Path("starts.log").open("a") as starts:
    print(os.getpid(), file=starts)
AT_START = json.loads(os.environ["TOURNEY_PARAMS"])
ACCEPTS = {accepts}

def choose(view, match):
    params = match.params if ACCEPTS else AT_START
    return {{"first": 0, "last": len(view.legal_moves) - 1}}[params["move"]]

run(choose, accepts_params=ACCEPTS)
"""


def write_bot(folder, accepts):
    (folder / "bot.py").write_text(BOT.format(accepts=accepts))
    return lambda: len((folder / "starts.log").read_text().split())


@pytest.fixture(scope="module")
def arena():
    with tourney.Arena("balloon-cup", workers=1, luck=False) as arena:
        yield arena


@pytest.mark.parametrize(("accepts", "starts"), [(True, 1), pytest.param(False, 3, marks=pytest.mark.slow)])
def test_params_change_the_play_and_restart_only_a_bot_that_needs_it(here, arena, accepts, starts):
    started = write_bot(here, accepts)
    first, wrong, again, same = (
        arena.score("bot.py", params={"move": move}, against="random", deals=3, seed=7)
        for move in ("first", "none", "first", "first")
    )
    assert first == again == same
    assert (first.matches, first.faults, first.seed) == (6, [], 7)
    assert wrong.raw_score == 0
    assert len(wrong.faults) == 6
    assert "KeyError" in wrong.faults[0]
    assert started() == starts
    assert not (here / "runs").exists()


@pytest.mark.slow
def test_an_edited_bot_is_started_anew_and_a_broken_one_is_refused(here, arena):
    started = write_bot(here, accepts=True)

    def score():
        return arena.score("bot.py", params={"move": "first"}, against="random", deals=1)

    score()
    text = (here / "bot.py").read_text()
    (here / "bot.py").write_text("raise SystemExit('no model')")
    with pytest.raises(tourney.InputError, match="no model"):
        score()
    (here / "bot.py").write_text(text.replace('"first": 0', '"first": 999'))
    assert "illegal_move" in score().faults[0]
    assert started() == 2


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
def test_a_score_is_that_of_a_run_with_the_same_seed(here, players):
    with tourney.Arena("pickomino", players=players, workers=2) as arena:
        result = arena.score("planner", against="greedy", deals=6, seed=3)
        processes = descendants()
    assert result.matches == 6 * players
    assert result.score_low < result.score < result.score_high
    assert result.score != result.raw_score
    assert len(alive(processes)) < len(processes)
    if players == 2:
        keys = {"games": "pickomino", "bots": ["planner", "greedy"], "matches": 12, "seed": 3}
        run = tourney.run(keys, progress=False)
        assert result.raw_score == pytest.approx(
            next(r["score"] for r in run.ratings() if r["bot"] == "planner")
        )


@pytest.mark.slow
def test_duels_on_an_arena_share_its_processes_and_each_keeps_its_own_output(here, arena):
    started = write_bot(here, accepts=True)
    text = (here / "bot.py").read_text()
    (here / "bot.py").write_text(text.replace("    params =", "    print(match.game)\n    params ="))
    games = ["balloon-cup", "pinata"]
    results = [
        tourney.duel("bot.py", "greedy", game=game, params={"move": "last"}, arena=arena) for game in games
    ]
    assert started() == 1
    for game, result in zip(games, results, strict=True):
        assert (result.verdict, result.run.complete) == ("second", True)
        assert len(result.run.matches()) == result.matches
        assert str(result).startswith("greedy is stronger than bot")
        wait_until(lambda path=result.run.path, game=game: said(path, game))
    assert not said(results[0].run.path, "pinata")


def test_what_is_no_name_or_path_is_bad_input(here, arena):
    for call, cause in [
        (lambda: arena.score("greedy", against=["random"]), "`against` must be one bot"),
        (lambda: arena.score(max, against="random"), "`bot` must be one bot"),
        (lambda: tourney.duel(max, "random", game="pickomino"), "`new` must be one bot"),
        (lambda: tourney.tune("greedy", against=max, game="pickomino"), "`against` must be one bot"),
        (lambda: tourney.run(["greedy", "random"]), "`config` must be a path or a dict"),
    ]:
        with pytest.raises(tourney.InputError, match=cause):
            call()


def test_bad_input_names_its_cause(here, arena):
    for wrong, cause in [({"deals": 0}, "`deals`"), ({"against": "gredy"}, "greedy"), ({"seed": -1}, "seed")]:
        with pytest.raises(tourney.InputError, match=cause):
            arena.score("greedy", **{"against": "random", **wrong})
    with pytest.raises(tourney.InputError, match="margin"):
        tourney.duel("greedy", "random", game="pickomino", margin=2)
    closed = tourney.Arena("pickomino", luck=False)
    closed.close()
    with pytest.raises(tourney.InputError, match="closed"):
        closed.score("greedy", against="random")
