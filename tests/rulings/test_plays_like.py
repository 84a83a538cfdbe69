"""`plays_like` in the grades."""

from pathlib import Path
from random import Random

import pytest

from tests.rulings.event import grades
from tests.store.making import cli, prose
from tests.support import ROOT
from tourney.ratings.likeness import NO_ANSWER, likenesses

SIMPLE = """
from tourney.sdk import *

def choose(view, match):
    tiles = [move for move in view.legal_moves if move.action == PICKOMINO_ACTION_TAKE]
    return max(tiles, key=lambda move: move.tile) if tiles else max(view.legal_moves, key=lambda move: KEY)

run(choose)
"""


@pytest.mark.slow
def test_copies_are_found_and_independent_bots_are_not_accused(here, sandbox, monkeypatch):
    starter = (ROOT / "bots/starters/python/strategy.py").read_text()
    escaped = here / "escaped"
    sources = {
        "ann": starter,
        "bob": starter.replace("gain", "profit").replace("values", "worths").replace("best(", "top("),
        "cat": "from tourney.sdk import run\nfrom tourney_bots.pickomino.expert import choose\nrun(choose)\n",
        "dan": SIMPLE.replace("KEY", "move.face"),
        "eve": SIMPLE.replace("KEY", "(move.face == PICKOMINO_FACE_WORM, move.total)"),
        "fay": f"import os; os.system('touch {escaped}')\nfrom tourney.sdk import run\nrun(lambda view: 0)\n",
        "gus": "from tourney.sdk import run\nrun(lambda position: 0)\n",
    }
    Path("entries").mkdir()
    for name, source in sources.items():
        Path("entries", f"{name}.py").write_text(source)
    keys = "games: [pickomino]\nbots: [entries/*]\nschedule: {swiss: {rounds: 1}}\nmatches: 2\nworkers: 1"
    Path("contest.yaml").write_text(f"contest: true\nsandbox: false\nlimits: {{move: 60s}}\n{keys}\n")
    cli("run", "contest.yaml", "--out", "run")
    escaped.unlink()
    outputs = {file: file.read_bytes() for file in Path("run/output").glob("*")}

    sheet = grades("run")
    alike = {
        name: (row["plays_like"], row["plays_like_share"]) for name, row in sheet.items() if row["plays_like"]
    }
    assert alike == {"ann": ("bob", "1.0"), "bob": ("ann", "1.0"), "cat": ("expert", "1.0")}
    assert "no proof" in sheet["cat"]["plays_like_note"]
    assert not escaped.exists()
    assert {file: file.read_bytes() for file in Path("run/output").glob("*")} == outputs

    monkeypatch.setattr("tourney.tools.same_positions._choices", None)  # No bot is asked twice.
    with monkeypatch.context() as patch:
        patch.setattr("tourney.tools.same_positions.alike_in", None)  # Nor is a match replayed again.
        table = prose(cli("grades", "run").stdout)
    assert "cat chose the same move as expert in 100% of" in table
    assert "no proof" in table
    assert "same move" not in cli("grades", "run", "--no-plays-like").stdout
    Path("run/plays_like.json").write_text("damaged")
    assert grades("run") == sheet


def made_up(random, like=None, share=0.0, positions=200):
    return [like[n] if random.random() < share else random.randrange(4) for n in range(positions)]


def test_only_a_near_copy_is_named():
    random = Random(1)
    good, plain = made_up(random), [[0] * 200, made_up(random)]
    choices = {f"sound-{n}": made_up(random, good, 0.8) for n in range(30)}
    choices |= {"house": made_up(random, good, 0.9), "first": [0] * 200, "first-too": [0] * 200}
    choices |= {"copy": choices["house"], "copy-too": choices["house"], "own": made_up(random)}
    choices["changed"] = made_up(random, choices["own"], 0.98)
    choices["crashed"] = choices["own"][:20] + [NO_ANSWER] * 180
    found = {name: each.other for name, each in likenesses(choices, ["house"], plain).items()}
    assert found == {"copy": "house", "copy-too": "house", "own": "changed", "changed": "own"}
