"""A game that is built and installed as a wheel of its own."""

import shutil
import subprocess
import sys

import pytest

from tests.game.writing import HIGH_CARD, run
from tests.support import tourney

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")]

PROJECT = """
[project]
name = "card-games"
version = "1.0"

[project.entry-points."tourney.games"]
high-card = "card_games.high_card:HighCard"
broken = "card_games.missing:Game"

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
"""


def test_an_installed_game_is_listed_played_and_replayed(here, monkeypatch):
    (here / "source" / "card_games").mkdir(parents=True)
    (here / "source" / "pyproject.toml").write_text(PROJECT)
    (here / "source" / "card_games" / "__init__.py").touch()
    shutil.copy(HIGH_CARD, here / "source" / "card_games")
    subprocess.run(["uv", "build", "--wheel", "--out-dir", here, here / "source"], check=True)
    install = ["uv", "pip", "install", "--python", sys.executable, "--target", here / "site"]
    subprocess.run([*install, *here.glob("*.whl")], check=True)
    monkeypatch.setenv("PYTHONPATH", str(here / "site"))

    listed = tourney("game", "list")
    assert "high-card 3 to 5 hand random greedy" in " ".join(listed.stdout.split())
    assert "Cannot load the plug-in broken" in listed.stderr
    run(here, games=["High Card"], bots=["random", "greedy", {"name": "twin", "house": "greedy"}], matches=3)
    assert tourney("matches", "run", "--faults", "--format", "jsonl").stdout == ""
    assert "Verified 3 matches" in tourney("verify", "run").stdout

    (here / "site" / "card_games" / "__init__.py").write_text("# version 2\n")
    assert "is not the version that was played" in tourney("verify", "run", code=2).stderr
    monkeypatch.delenv("PYTHONPATH")
    assert "is not installed" in tourney("log", "run", 1, code=2).stderr
    assert "high-card for 3 players" in tourney("ratings", "run").stdout
