import pytest

from tourney.process import keeper_client
from tourney.process.keeper import portable
from tourney.process.keeper.system import LINUX


@pytest.fixture(params=["linux", "portable"])
def system(request, monkeypatch):
    """Runs a test with each side of the seam."""
    if request.param == "portable":
        monkeypatch.setenv("TOURNEY_PORTABLE", "1")
        # This process chose its side when it started.
        monkeypatch.setattr(keeper_client, "LINUX", False)
        monkeypatch.setattr(keeper_client, "Tree", portable.Tree)
    elif not LINUX:
        pytest.skip("needs Linux")
    return request.param
