"""Each starter under the real referee."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.starters.scripted import closed_port, finish, proxy_settings, self_signed, started
from tests.starters.workshop import BUILD_TIMEOUT, LANGUAGES, inviting, play, rows, write_config
from tests.support import ROOT, tourney
from tourney.tools.scaffold import starter_for

GAMES = ["balloon-cup", "pinata", "pickomino"]


@pytest.mark.slow
def test_it_clearly_beats_random_in_spite_of_a_proxy(starter, tmp_path):
    config = write_config(tmp_path, games=GAMES, bots=[starter.entry(), "random"], matches=30)
    with closed_port() as port:
        summary = play(config, tmp_path, env=os.environ | proxy_settings(port))
    assert [(row["score"] > 0.7, row["faults"]) for row in rows(summary, "mine")] == [(True, 0)] * len(GAMES)


@pytest.mark.slow
def test_it_passes_the_check(starter):
    done = tourney("check", ".", cwd=starter.folder)
    assert "warning" not in (done.stdout + done.stderr).lower()


@pytest.mark.slow
def test_it_is_clean_under_the_linter_that_its_readme_names(starter):
    # Python's linters lie beside the interpreter.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for line in starter_for(starter.language).lint:
        if not shutil.which(linter := line.split()[0], path=path):
            pytest.skip(f"linting the {starter.language} starter needs {linter}")
        done = subprocess.run(
            line,
            shell=True,
            cwd=starter.folder,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_it_builds_and_plays_in_the_sandbox(starter, tmp_path):
    if not shutil.which("bwrap"):
        pytest.skip("the sandbox needs bubblewrap")
    # A folder of its own, since the shared build could hide a download or a tool that is out of reach.
    tourney("new", tmp_path / "mine", "--lang", starter.language)
    config = write_config(
        tmp_path, games=GAMES, bots=["./mine", "random"], matches=4, sandbox=True, build_network=True
    )
    assert [(row["matches"], row["faults"]) for row in rows(play(config, tmp_path), "mine")] == [(4, 0)] * 3


@pytest.mark.slow
@BUILD_TIMEOUT
def test_the_polyglot_tournament_has_no_fault_and_all_six_play_alike(workshop, tmp_path):
    for language in LANGUAGES:
        workshop.built(language)
    shutil.copytree(ROOT / "tournaments", workshop.root / "tournaments", dirs_exist_ok=True)
    summary = play(workshop.root / "tournaments" / "polyglot.yaml", tmp_path)
    assert [table["game"] for table in summary["tables"]] == ["balloon-cup", "pickomino"]
    assert {row["bot"] for row in rows(summary)} == set(LANGUAGES)
    assert {(row["matches"], row["faults"], row["score"]) for row in rows(summary)} == {(100, 0, 0.5)}

    courses = {}
    for line in tourney("matches", tmp_path / "run", "--format", "jsonl").stdout.splitlines():
        match = json.loads(line)
        courses.setdefault((match["game"], match["deal"]), set()).add((match["moves"], *match["scores"]))
    assert {len(course) for course in courses.values()} == {1}


@pytest.mark.slow
def test_it_joins_from_afar_over_tls(starter, tmp_path):
    tls = {key: str(path) for key, path in self_signed(tmp_path).items()}
    bots = [{"name": "mine", "remote": True}, "random"]
    config = write_config(
        tmp_path, games=GAMES, bots=bots, matches=4, listen={"address": "127.0.0.1:0", **tls}
    )
    with inviting("run", config, "--format", "json", cwd=tmp_path) as (runner, env):
        with started(starter, env["TOURNEY_ADDRESS"], **env | {"TOURNEY_TLS": tls["certificate"]}) as bot:
            finish(bot)
        summary = json.load(runner.stdout)
    assert [(row["matches"], row["faults"]) for row in rows(summary, "mine")] == [(4, 0)] * len(GAMES)
