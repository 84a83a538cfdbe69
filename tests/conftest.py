import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.store.making import mixed_run

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
# The tests start thousands of processes, and each would compile all its modules again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell's background job ignores Ctrl-C, and so would every process that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that build or install things")
    parser.addoption("--no-skips", action="store_true", help="fail a test that lacks a tool it needs")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
        report.longrepr = f"--no-skips: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def data_home(tmp_path_factory):
    """Tourney keeps the game files that a user plays with, and the tests' must not end up among those."""
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def sandbox():
    """The settings of a plain sandbox. The test is skipped on a machine that has none."""
    from tourney._errors import TourneyError
    from tourney.process.build import require_sandbox
    from tourney.sandbox.settings import Sandbox

    try:
        require_sandbox()
    except TourneyError as error:
        pytest.skip(str(error))
    return Sandbox(None)


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """A stored run of several games, for reading only."""
    return mixed_run(tmp_path_factory.mktemp("reading") / "run")
