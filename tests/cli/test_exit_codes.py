"""Exit code 0 means that the work was done and passed, whatever happens to stdout and stderr."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from click.testing import CliRunner

import tourney
from tests.runner.playing import config_file, said, unruly, wait_until
from tests.store.making import cli, mixed_run
from tests.support import TOURNEY
from tourney.cli import main

slow = pytest.mark.slow
needs_dev_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
DUEL = "duel random greedy --game pickomino --workers 1 --seed 1 --require stronger"


@pytest.fixture
def run(here):
    mixed_run(here / "run")
    return here / "run"


def shell(line, **options):
    """Run `tourney LINE` through sh, for its redirections."""
    done = subprocess.run(["sh", "-c", f'exec "$@" {line}', "sh", *TOURNEY], capture_output=True, **options)
    assert b"Traceback" not in done.stderr and b"Exception ignored" not in done.stderr, done.stderr.decode()
    return done.returncode, done.stderr.decode()


@contextmanager
def without_a_reader(line, **options):
    """Start a command whose stdout and stderr are a pipe that is already closed, as after `2>&1 | head`."""
    reading, writing = os.pipe()
    os.close(reading)
    with subprocess.Popen([*TOURNEY, *line.split()], stdout=writing, stderr=writing, **options) as process:
        os.close(writing)
        try:
            yield process
        finally:
            process.kill()


def unread(line):
    with without_a_reader(line) as process:
        return process.wait()


def test_a_damaged_run_fails_verify_unread(run):
    with closing(sqlite3.connect(run / "run.sqlite")) as file, file:
        file.execute("UPDATE records SET record = (SELECT record FROM records WHERE id = 1) WHERE id = 2")
    assert unread("verify run") == 1


@slow
def test_a_duel_that_fails_its_requirement_fails_unread(here):
    assert unread(DUEL) == 1
    assert tourney.open_run("last").matches()
    assert unread("resume last") == 1


@slow
def test_a_failed_check_fails_unread(here):
    (here / "broken.py").write_text("raise SystemExit(3)")
    assert unread("check broken.py") == 1


@slow
def test_a_run_is_finished_unread(here):
    config_file(here, "greedy", "random")
    assert unread("run config.yaml") == 0
    assert tourney.open_run("last").complete


@slow
def test_ctrl_c_is_told_unread(here):
    config_file(here, "greedy", unruly("deep", "hang", at=1), limits={"move": 60})
    with without_a_reader("run config.yaml --out run", start_new_session=True) as runner:
        wait_until(lambda: said("run", "pondering"))
        os.killpg(runner.pid, signal.SIGINT)
        assert runner.wait() == 130


@slow
@pytest.mark.parametrize("loss", ["2>&-", "<&- 2>&-", pytest.param("2>/dev/full", marks=needs_dev_full)])
def test_losing_stderr_stops_no_run(here, loss):
    config_file(here, "greedy", "random")
    assert shell(f"run config.yaml --format json >summary.json {loss}")[0] == 0
    assert json.loads((here / "summary.json").read_text())["complete"]
    assert shell(f"run missing.yaml {loss}")[0] == 2


@slow
@pytest.mark.parametrize("loss", ["2>&-", pytest.param("2>/dev/full", marks=needs_dev_full)])
def test_losing_stderr_stops_no_run_from_python(here, loss):
    config_file(here, "greedy", "random")
    program = "import tourney; print(tourney.run('config.yaml').complete, flush=True)"
    command = ["sh", "-c", f'exec "$@" {loss}', "sh", sys.executable, "-c", program]
    assert subprocess.run(command, stdout=subprocess.PIPE).stdout == b"True\n"


@needs_dev_full
@pytest.mark.parametrize(
    "line",
    ["export run", *(pytest.param(line, marks=slow) for line in ("--help", "log run 1", "verify run"))],
)
def test_a_full_stdout_is_an_error(run, line):
    assert shell(f"{line} >/dev/full") == (
        1,
        "Error: cannot write to standard output: No space left on device.\n",
    )


@pytest.mark.parametrize("line", ["--version", "export run", DUEL])
def test_a_closed_stdout_is_an_error(here, line):
    code, error = shell(f"{line} >&-")
    assert code == 1 and "standard output is closed" in error
    assert not list(here.iterdir())


@slow
def test_a_pipe_that_does_not_block_gets_everything(run):
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with (
        subprocess.Popen([*TOURNEY, "export", "run", "--per", "move"], stdout=writing),
        os.fdopen(reading) as pipe,
    ):
        os.close(writing)
        assert "".join(iter(lambda: pipe.read(100), "")) == cli("export", "run", "--per", "move").stdout


@slow
def test_redirected_output_is_utf8_in_any_locale(run):
    env = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    shell("ratings run >table.txt", env=env)
    assert "─".encode() in (run.parent / "table.txt").read_bytes()


@pytest.mark.parametrize("line", [pytest.param(DUEL, marks=slow), "new bot", "ratings last"])
def test_a_deleted_working_directory_is_named(here, line):
    (here / "gone").mkdir()
    code, error = shell(line, cwd=here / "gone", preexec_fn=(here / "gone").rmdir)
    assert code and "the working directory has been deleted" in error


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "run config.yaml --out {}",
        "run {}",
        "rerun run 1 --out {}",
        "report run --out {}.html",
        "ratings {}",
        "resume {}",
        "new {}",
        "proto {}",
        "freeze bot.py {}",
        "check {}",
    ],
)
def test_a_name_that_is_too_long_is_an_error(run, line):
    config_file(run.parent, "greedy", "random")
    (run.parent / "bot.py").touch()
    done = CliRunner().invoke(main, line.format("n" * 300).split(), catch_exceptions=False)
    assert done.exit_code and done.stderr.startswith("Error: ") and "n" * 30 in done.stderr


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("resume run --matches {}", "at most"),
        ("log run {}", "no match"),
        ("log run 1 --seat {}", "no seat"),
        ("rerun run {}", "no match"),
        ("duel greedy random --game pickomino --players {}", "players"),
        ("duel greedy random --game pickomino --error 1e-320", "too small"),
        ("duel greedy random --game pickomino --margin 1e-320", "too small"),
        ("duel greedy random --game pickomino --error nan", "nan"),
    ],
)
def test_an_extreme_number_is_refused(run, line, complaint):
    assert complaint in cli(*line.format(10**22).split(), code=2).stderr


@slow
@pytest.mark.parametrize("room", [0, 5000])
def test_the_advice_for_a_disk_that_is_full_at_the_start_works(here, room):
    config_file(here, "greedy", "random")
    line = "run config.yaml --out run"
    code, error = shell(line, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert code == 1 and "give the same command again" in error and "resume" not in error
    assert shell(line)[0] == 0
