import pytest

from scripts.write_golden import FOLDER, playthrough
from tourney.engine import registry as games


@pytest.mark.parametrize("name", games.NAMES)
def test_a_match_goes_as_its_golden_playthrough(name):
    """If only the words changed, run scripts/write_golden.py."""
    golden = (FOLDER / f"{name}.txt").read_text(encoding="utf-8")
    assert playthrough(games.get(name)).splitlines() == golden.splitlines()
