"""A run of each format is kept, and every later version must open, list and replay it."""

import json
import shutil

import pytest

from tests.store.make_kept_run import KEPT
from tests.store.making import cli
from tests.support import tourney
from tourney.store.schema import FORMAT


@pytest.fixture(params=range(1, FORMAT + 1))
def run(request, here):
    return shutil.copytree(KEPT / f"format-{request.param}", here / "run")


def test_it_lists_the_matches_that_it_had(run):
    then = list(map(json.loads, (run / "matches.jsonl").read_text().splitlines()))
    now = list(map(json.loads, cli("matches", run, "--format", "jsonl").stdout.splitlines()))
    assert [{key: match[key] for key in then[0]} for match in now] == then
    assert {match["game"] for match in then} >= {"balloon-cup", "pinata", "pickomino"}


def test_it_is_rated_with_its_luck(run):
    summary = json.loads(cli("ratings", run, "--format", "json").stdout)
    assert (summary["seed"], summary["complete"]) == ("1", True)
    built_in = summary["tables"][:3]
    assert [len(table["rows"]) for table in built_in] == [2, 2, 3]
    assert all(row["adjusted_score"] is not None for table in built_in for row in table["rows"])


def test_it_replays(run):
    # In a process of its own, since a game file that is named holds for the rest of the process.
    files = [word for file in run.glob("games/*.py") for word in ("--game-file", file)]
    count = len((run / "matches.jsonl").read_text().splitlines())
    assert f"Verified {count} matches" in tourney("verify", run, *files).stdout
    faulted = cli("matches", run, "--game", "trio", "--faults", "--format", "jsonl").stdout
    log = cli("log", run, json.loads(faulted)["id"]).stdout
    assert all(part in log for part in ('Note: "¡Hola!"', "zoë crashes", "[Stand-in]"))
