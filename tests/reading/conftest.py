import pytest

from tests.store.making import mixed_run


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """For reading only."""
    return mixed_run(tmp_path_factory.mktemp("reading") / "run")
