import pytest

from tourney._errors import TourneyError
from tourney.processes import Sandbox, keeping, require_sandbox
from tourney.processes.keeper import portable
from tourney.processes.keeper.system import LINUX


@pytest.fixture(params=["linux", "portable"])
def system(request, monkeypatch):
    """Runs a test with each side of the seam."""
    if request.param == "portable":
        monkeypatch.setenv("TOURNEY_PORTABLE", "1")
        # This process chose its side when it started.
        monkeypatch.setattr(keeping, "LINUX", False)
        monkeypatch.setattr(keeping, "Tree", portable.Tree)
    elif not LINUX:
        pytest.skip("needs Linux")
    return request.param


@pytest.fixture
def sandbox():
    try:
        require_sandbox()
    except TourneyError as error:
        pytest.skip(str(error))
    return Sandbox(None)
