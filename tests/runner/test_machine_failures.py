"""A failure of the machine is reported once, with its true cause, and blames no bot."""

from unittest.mock import Mock

import pytest

import tourney
from tests.runner.playing import config, config_file
from tests.support import tourney as command
from tourney.intake.loading import load
from tourney.runner.options import Options
from tourney.runner.supervisor import Supervisor
from tourney.worker.messages import Died, Tried


@pytest.fixture
def in_each_worker(here, monkeypatch):
    """Run some code when a worker starts. The file `starts` gets a dot each time."""

    def prepare(code):
        lines = [
            "import os, sys",
            "if 'tourney.worker' in sys.orig_argv:",
            "    open('starts', 'a').write('.')",
        ]
        (here / "sitecustomize.py").write_text("\n".join([*lines, f"    {code}"]))
        monkeypatch.setenv("PYTHONPATH", str(here))
        return config_file(here, "greedy", "random")

    return prepare


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("sys.modules['grpc'] = None", "import of grpc halted"),
        ("os._exit(3)", "exited with code 3 at its start"),
        ("import subprocess; subprocess.Popen.__init__ = lambda *_, **__: os.read(-1, 1)", "Bad file"),
        ("os.environ['TOURNEY_PORTABLE'] = '1'; sys.modules['psutil'] = None", "import of psutil halted"),
    ],
)
@pytest.mark.slow
def test_a_lasting_failure_stops_the_run_at_once(here, in_each_worker, code, cause):
    error = command("run", in_each_worker(code), code=1).stderr
    assert error.count(cause) == 1 and "no bot is blamed" in error and "memory" not in error
    assert (here / "starts").read_text() == "."


@pytest.mark.slow
def test_a_worker_that_is_always_killed_draws_one_warning(in_each_worker):
    warning, error = command("run", in_each_worker("os.kill(os.getpid(), 9)"), code=1).stderr.splitlines()
    assert "A worker died" in warning and "8 times" in error and "SIGKILL" in error


def test_a_worker_with_guests_that_dies_in_every_unit_stops_the_run():
    reports = [(0, Died("it crashed")), (0, Tried({}))] * 8
    options = Options(Mock(), pool=Mock(size=1, next_report=Mock(side_effect=reports)))
    supervisor = Supervisor(load(config("random", {"name": "far", "remote": True})), None, options)
    with pytest.raises(tourney.TourneyError, match="8 times in a row"):
        for _ in reports:
            supervisor.next_report()
    assert options.observer.warn.call_count == 1


@pytest.mark.slow
def test_a_python_that_prints_when_it_starts_plays(in_each_worker):
    command("run", in_each_worker("print('Welcome', flush=True)"))
    assert tourney.open_run("last").complete
