import pytest


@pytest.fixture
def stranger(tmp_path, monkeypatch):
    """From here on, commands run as a user who has played with no game file."""
    return lambda: monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another user"))
