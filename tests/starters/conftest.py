import fcntl
import os

import pytest

from tests.starters.workshop import Workshop, language_cases


@pytest.fixture(scope="session")
def shared_workshop(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    root = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "the workshop"
    root.mkdir(exist_ok=True)
    return Workshop(root)


@pytest.fixture
def workshop(shared_workshop):
    """Held by one test at a time, even under xdist, since a build must not change a bot that is playing."""
    with (shared_workshop.root / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield shared_workshop


@pytest.fixture(params=language_cases())
def starter(request, workshop):
    """Each language's starter, as `tourney new` writes it, built."""
    return workshop.built(request.param)
