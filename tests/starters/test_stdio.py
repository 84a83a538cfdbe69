"""The C++ starter on stdio, written and built once."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.starters.workshop import BUILD_TIMEOUT, Built, play, rows, write_config
from tests.support import ROOT, tourney
from tourney.process.build import build
from tourney.tools.scaffold import starter_for

pytestmark = [pytest.mark.slow, BUILD_TIMEOUT]

GAMES = ["balloon-cup", "pinata", "pickomino"]


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    """The starter, built in the sandbox without a network."""
    if not all(map(shutil.which, ("cmake", "bwrap"))) or not Path("/usr/include/nlohmann").is_dir():
        pytest.skip("this needs cmake, bubblewrap and nlohmann-json3-dev")
    starter = Built("cpp", tmp_path_factory.mktemp("stdio") / "mine")
    tourney("new", starter.folder, "--lang", "cpp", "--protocol", "stdio")
    build(starter.bot, sandbox=True, network=False)
    return starter


def answers(mine, *questions):
    lines = "".join(json.dumps(question) + "\n" for question in questions)
    printed = subprocess.check_output([mine.folder / "build" / "bot"], input=lines, text=True)
    return list(map(json.loads, printed.splitlines()))


def test_it_plays_as_the_python_starter_does(mine, tmp_path):
    tourney("new", tmp_path / "python")
    config = write_config(tmp_path, games=GAMES, bots=[mine.entry(), "./python"], matches=6)
    assert {(row["score"], row["faults"]) for row in rows(play(config, tmp_path))} == {(0.5, 0)}
    lines = tourney("matches", tmp_path / "run", "--format", "jsonl").stdout.splitlines()
    courses = {(m["game"], m["deal"], m["moves"], *m["scores"]) for m in map(json.loads, lines)}
    assert len(courses) == len(lines) / 2


def test_it_passes_the_check_in_a_custom_game(mine, tmp_path):
    done = tourney("check", mine.folder, "--game", ROOT / "examples" / "nim.py", cwd=tmp_path)
    assert "warning" not in (done.stdout + done.stderr).lower()


def test_each_match_is_seeded_anew_and_an_exception_costs_only_one(mine):
    custom = {"game": "nim", "seed": 2**32 - 1, "legal_move_count": 10**6}
    broken = {"game": "pickomino", "seed": 1, "match_id": 2, "view": {}}
    first, second, error, again = answers(
        mine, *[custom | {"match_id": 1}] * 2, broken, custom | {"match_id": 3}
    )
    assert first == again != second
    assert "legal_moves" in error["error"]


@pytest.mark.parametrize("line", starter_for("cpp", "stdio").lint)
def test_it_is_clean_under_the_linters_that_its_readme_names(mine, line):
    if not shutil.which(linter := line.split()[0]):
        pytest.skip(f"linting needs {linter}")
    done = subprocess.run(line, shell=True, cwd=mine.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
