"""Quick leagues for tests: the game is Nim, and a bot's skill is a param."""

import json
from pathlib import Path

from tests.game.writing import nim
from tests.support import tourney
from tourney import open_run

BOT = """
import time
from tourney.sdk import run

def choose(view, match):
    time.sleep(match.params.get("sleep", 0))
    heap = view.state["heap"]
    if heap % 3 and match.random.random() < match.params.get("skill", {skill}):
        return heap % 3 - 1
    return match.random.randrange(2)

run(choose)
"""


def write_bot(path="mine.py", skill=0.0):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(BOT.format(skill=skill))
    return path


def write_config(path="config.yaml", **keys):
    nim(".")
    usual = {"games": "nim.py", "bots": ["random"], "workers": 1, "limits": {"move": "60s"}}
    Path(path).write_text(json.dumps(usual | keys))
    return path


def new(**keys):
    return tourney("league", "new", "arena", "--config", write_config(**keys))


def add(*arguments, league="arena", code=0):
    return json.loads(tourney("league", "add", league, *arguments, "--format", "json", code=code).stdout)


def play(*arguments, league="arena"):
    return json.loads(tourney("league", "play", league, *arguments, "--format", "json").stdout)


def matches(league="arena"):
    return open_run(league).matches()


def rows(league="arena"):
    return {row["bot"]: row for row in open_run(league).ratings()}


def assert_sound(league="arena"):
    """Ids have no gaps, no seating has played a deal twice, and every match replays."""
    found = matches(league)
    assert [match["id"] for match in found] == list(range(1, len(found) + 1))
    assert len({(match["name"], match["deal"], *match["bots"]) for match in found}) == len(found)
    assert f"Verified {len(found):,} matches" in tourney("verify", league).stdout
