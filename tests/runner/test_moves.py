"""A run or a tuning that was moved along with its bots goes on."""

import json
import shutil
import sys
from dataclasses import replace

import pytest

from tests.runner.playing import config_file
from tests.support import tourney
from tests.tuning.throwing import DARTS, thrower, tuned
from tourney.botfiles.versions import fingerprint
from tourney.intake.loading import load
from tourney.runner.moves import after_moves, find_moves


def project(folder):
    """Write bots of each kind, and return their config."""
    (folder / "bots" / "own").mkdir(parents=True)
    for script in ("lone.py", "bots/own/main.py"):
        (folder / script).write_text(f"print({script!r})")
    (folder / "bots/own/bot.yaml").write_text(json.dumps({"command": [sys.executable, "main.py"]}))
    return load(config_file(folder, "lone.py", "bots/own", "random"))


@pytest.mark.parametrize("new", ["renamed", "deep/er/old"])
def test_each_kind_of_bot_is_found_by_its_contents(here, new):
    config = project(here / "old")
    fingerprints = {bot.name: fingerprint(bot) for bot in config.bots}
    assert not find_moves(config, fingerprints, here / "old/runs/1")
    (here / new).parent.mkdir(parents=True, exist_ok=True)
    (here / "old").rename(here / new)

    found = after_moves(config, find_moves(config, fingerprints, here / new / "runs/1"))
    assert found == replace(load(here / new / "config.yaml"), name=config.name)
    (here / new / "lone.py").write_text("another bot")
    assert (
        after_moves(config, find_moves(config, fingerprints, here / new / "runs/1")).bots[0] == config.bots[0]
    )


@pytest.mark.slow
def test_a_run_goes_on(here):
    (here / "old").mkdir()
    thrower(here / "old")
    tourney("run", config_file(here / "old", "thrower", "random", games=str(DARTS)), "--out=old/run")
    shutil.move("old", "new")
    assert json.loads(tourney("resume", "new/run", "--matches=8", "--format=json").stdout)["complete"]


@pytest.mark.slow
def test_a_tuning_goes_on(here, monkeypatch):
    (here / "old").mkdir()
    thrower(here / "old")
    monkeypatch.chdir("old")
    tuned("--out=tuning", "--workers=1", matches=40)
    (here / "old").rename(here / "new")
    longer = json.loads(tourney("resume", "tuning", "--matches=80", "--workers=1", "--format=json").stdout)
    assert (longer["tuning_matches"], longer["complete"]) == (80, True)
    assert "/old/" not in (here / "new/tuning/tuning.json").read_text()
