"""Windows builds of Python, gRPC, numpy and psutil, under Wine."""

import csv
import shutil
import subprocess
import warnings
from contextlib import suppress
from functools import wraps
from pathlib import Path

import psutil
import pytest

import tourney
from tests.platforms.installs import under_wine
from tests.runner.playing import (
    BOTS,
    alive,
    config_file,
    faults_of,
    liner,
    play,
    said,
    timeless,
    unruly,
    wait_until,
)

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

_MOST_CRASHES = 6


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    with under_wine(tmp_path_factory.mktemp("wine")) as install:
        yield install


def again_if_wine_crashes(test):
    """Repeat a failed test only if Wine's own server died during it, which says nothing about tourney."""

    @wraps(test)
    def attempts(here, wine, **arguments):
        for _ in range(_MOST_CRASHES):
            try:
                return test(here, wine, **arguments)
            except Exception:
                if not wine.server.has_crashed:
                    raise
            warnings.warn("Wine's server crashed, so the test begins again.", stacklevel=1)
            wine.server.stop()
            wine.server.start()
            for path in here.iterdir():
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
        return test(here, wine, **arguments)

    return attempts


def local(folder, *arguments, **keys):
    """An unruly bot by a relative path, which means the same on both systems."""
    shutil.copy(BOTS / "unruly.py", folder)
    return unruly(*arguments, **keys) | {"script": "unruly.py"}


def pythons(wine):
    """The Pythons of this Wine. To Linux they are nobody's children."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if (
                process.name() == "python.exe"
                and process.environ().get("WINEPREFIX") == wine.env["WINEPREFIX"]
            ):
                found.append(process)
    return alive(found)


@again_if_wine_crashes
def test_the_quickstart(here, wine):
    wine.plays_the_quickstart()


@again_if_wine_crashes
def test_a_duel_with_luck(here, wine):
    wine.plays_a_duel_with_luck()


@again_if_wine_crashes
def test_a_crashing_and_a_hanging_bot_lose_and_the_run_can_be_read(here, wine):
    bots = local(here, "猫", "crash"), local(here, "piñata", "hang", limits={"move": 2, "bank": 0})
    config_file(here, "greedy", *bots, schedule={"gauntlet": "greedy"})
    wine.tourney("run", "config.yaml", "--out", "run")
    run = tourney.open_run("run")
    assert [fault["kind"] for fault in faults_of(run, "piñata")] == ["timeout"] * 2
    crashes = [fault["detail"] for fault in faults_of(run, "猫")]
    assert len(crashes) == 2 and all("code 7" in each and "last words" in each for each in crashes)
    assert not faults_of(run, "greedy")
    wait_until(lambda: not pythons(wine))

    rows = csv.DictReader(wine.tourney("matches", "run", "--format", "csv").splitlines())
    assert {row["bot"] for row in rows} == {"greedy", "猫", "piñata"}
    wine.tourney("report", "run")
    assert "猫" in (here / "run/report.html").read_text()
    with wine.start("export", "run", "--per", "move") as export:
        export.stdout.close()
        assert (export.stderr.read(), export.wait()) == (b"", 0)


@again_if_wine_crashes
def test_stdio_bots_play_crash_and_hang(here, wine):
    shutil.copy(BOTS / "liner.py", here)
    bots = (
        liner("steady"),
        liner("crashing", does="crash"),
        liner("hanging", does="hang", limits={"move": 2, "bank": 0}),
    )
    config_file(
        here, "greedy", *(bot | {"script": "liner.py"} for bot in bots), schedule={"gauntlet": "greedy"}
    )
    wine.tourney("run", "config.yaml", "--out", "run")
    faults = {bot["name"]: faults_of(tourney.open_run("run"), bot["name"]) for bot in bots}
    kinds = {name: [fault["kind"] for fault in each] for name, each in faults.items()}
    assert kinds == {"steady": [], "crashing": ["crash"] * 2, "hanging": ["timeout"] * 2}, str(faults)
    assert "last words" in faults["crashing"][0]["detail"]
    wait_until(lambda: not pythons(wine))


FAILS_TO_START = """
import os, subprocess, sys
from tourney.process.keeper.messages import MARK, Job
from tourney.process.keeper.windows import Child

def refuse(*arguments, **options):
    raise OSError(0, "Refused", None, int(sys.argv[1]))

subprocess.Popen = refuse
try:
    Child(Job(argv=["bot"], cwd=".", env={MARK: os.urandom(8).hex()}, stdio=None), 2)
except Exception as error:
    print(type(error).__name__, error, flush=True)
"""


@pytest.mark.parametrize(
    ("code", "raised"),
    [(216, "OSError [WinError 216]"), (1359, "RuntimeError Windows could not start it: [WinError 1359]")],
)
@again_if_wine_crashes
def test_only_a_program_for_another_machine_is_blamed_for_an_unknown_error(here, wine, code, raised):
    (here / "start.py").write_text(FAILS_TO_START)
    done = subprocess.run([*wine.python, "start.py", str(code)], env=wine.env, input=b"", capture_output=True)
    assert done.stdout.decode().startswith(raised)


@again_if_wine_crashes
def test_a_killed_runner_leaves_no_process_and_resumes_on_a_network_share(here, wine):
    share = wine.prefix / "dosdevices/unc/server/share"
    share.parent.mkdir(parents=True, exist_ok=True)
    share.unlink(missing_ok=True)
    share.symlink_to(here)
    bots = local(here, "clingy", "linger", at=1), local(here, "waiting", "wait", at=5)
    config_file(here, *bots, limits={"move": 600})
    with wine.start("run", "config.yaml", "--out", r"\\server\share\run"):
        wait_until(lambda: said("run", "waiting"), 600)
        # A launcher and its Python each: the runner, a worker, two keepers, two bots and a bot's child.
        wait_until(lambda: len(pythons(wine)) == 14)
        # The first kill makes the others leave, so none is looked at after it.
        for process in [each for each in pythons(wine) if "config.yaml" in each.cmdline()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    wait_until(lambda: not pythons(wine))
    assert not tourney.open_run("run").complete

    (here / "go").touch()
    wine.tourney("resume", r"\\server\share\run")
    wait_until(lambda: not pythons(wine))
    assert timeless(tourney.open_run("run")) == timeless(play("on-linux", *bots, limits={"move": 600}))
