"""The page's listings run, and a policy plays the same matches as a bot and in an environment."""

import runpy

import pytest

from tests.runner.playing import play
from tests.support import ROOT
from tests.test_docs import listings
from tourney import envs

EXAMPLE = ROOT / "examples" / "policy_bot.py"

WITHOUT_PETTINGZOO = f"""
import runpy, sys
sys.modules.update(dict.fromkeys(["pettingzoo", "gymnasium", "scipy", "pydantic"]))
runpy.run_path({str(EXAMPLE)!r}, run_name="__main__")
"""


def test_the_listings_run(capsys):
    # The first compiles, so test_compiled.py runs it.
    for listing in listings("docs/pettingzoo.md")[1:]:
        exec(listing, {})
    printed = capsys.readouterr().out
    assert printed.count("'rank'") == 3
    assert printed.endswith("player_1\n")


@pytest.mark.slow
def test_the_example_plays_the_same_matches_in_a_run_and_in_an_environment(here):
    (here / "policy.py").write_text(WITHOUT_PETTINGZOO)
    (here / "last.py").write_text("from tourney.sdk import run\nrun(lambda view: view.legal_moves[-1])\n")
    run = play("run", "policy.py", "last.py", games=["pickomino"], matches=4, seed=5, limits={"move": 30})
    assert not run.matches(faults=True)

    choose_all = runpy.run_path(EXAMPLE)["choose_all"]
    bots = {"policy": lambda view: choose_all([view])[0], "last": lambda view: view.legal_moves[-1]}
    env = envs.env("pickomino")
    first_of_each_deal = run.matches()[::2]
    assert [match["deal"] for match in first_of_each_deal] == [0, 1]
    for match in first_of_each_deal:
        env.reset(seed=None if match["deal"] else 5)
        moves = 0
        while not env.terminations["player_0"]:
            view = env.view(env.agent_selection)
            env.step(envs.action_of(view, bots[match["bots"][view.seat]](view)))
            moves += 1
        assert moves == match["moves"]
        assert [info["score"] for info in env.infos.values()] == match["scores"]
        assert list(env.rewards.values()) == [1 if rank == 1 else -1 for rank in match["ranks"]]


@pytest.mark.slow
@pytest.mark.parametrize("house", ["random", "greedy", "planner", "expert"])
def test_a_house_bot_plays_in_an_environment_as_it_does_in_a_run(here, house):
    (here / "last.py").write_text("from tourney.sdk import run\nrun(lambda view: view.legal_moves[-1])\n")
    games = ["pinata", "pickomino"]
    run = play("run", house, "last.py", games=games, matches=2, seed=5, luck=False, limits={"move": 30})
    assert [match["ending"] for match in run.matches()] == ["finished"] * 4
    for match in run.matches():
        seat = match["bots"].index("last")
        agent, env = f"player_{seat}", envs.env(match["game"], opponent=house, seat=seat)
        env.reset(seed=5)
        while not env.terminations[agent]:
            view = env.view(agent)
            env.step(envs.action_of(view, view.legal_moves[-1]))
        assert env.rewards == {agent: 1 if match["ranks"][seat] == 1 else -1}
        assert env.infos[agent]["score"] == match["scores"][seat]
        assert len(env.unwrapped._state.events) == len(run_record(run, match["id"])["events"])


def run_record(run, id_):
    return next(record for record in run.records() if record["id"] == id_)
