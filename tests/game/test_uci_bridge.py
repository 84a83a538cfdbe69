"""The example that enters a UCI engine, with the real Stockfish."""

import shutil

import pytest

import tourney
from tests.support import ROOT

pytestmark = pytest.mark.slow
pytest.importorskip("pyspiel")


def played(first, second):
    """The two matches of one opening, between bridges with these params."""
    script = str(ROOT / "examples" / "uci_bridge.py")
    bots = [
        {"name": name, "script": script, "params": params} for name, params in (("a", first), ("b", second))
    ]
    config = {"games": ["openspiel:chess"], "bots": bots, "matches": 2, "limits": {"move": "60s"}}
    return tourney.run(config, out="run", seed=1, workers=1, progress=False)


@pytest.fixture
def stockfish():
    if not (shutil.which("stockfish") or shutil.which("/usr/games/stockfish")):
        pytest.skip("Stockfish is not installed")


def test_stockfish_with_more_nodes_wins_from_both_sides(here, stockfish):
    options = {"Hash": 1, "Ponder": False}
    rows = played({"nodes": 20, "options": options}, {"nodes": 3000, "options": options}).ratings()
    assert [(row["bot"], row["wins"], row["faults"]) for row in rows] == [("b", 2, 0), ("a", 0, 0)]


def test_a_missing_engine_is_named(here):
    run = played({"engine": "no-such-engine"}, {"engine": ["no-such-engine", "--uci"]})
    assert all("There is no engine no-such-engine" in run.record(match).faults[0].detail for match in (1, 2))
