"""Plays the small league that is kept for a format: `python -m tests.league.make_kept_league`.

Run it once for each new format. Never remake the league of a format that has been released.
"""

import shutil
from functools import partial
from pathlib import Path

from tests.store.make_kept_run import WORKSHOP
from tests.support import tourney
from tourney.store.schema import FORMAT

KEPT = Path(__file__).with_name("kept")

CONFIG = "{games: pickomino, bots: [greedy, random], matches: 2, seed: 1, luck: true, limits: {move: 60s}}"
BOT = """\
from tourney.sdk import run

run(lambda view, match: match.params.get("move", 0) % len(view.legal_moves))
"""


def main():
    WORKSHOP.mkdir()
    command = partial(tourney, cwd=WORKSHOP)
    try:
        (WORKSHOP / "kept.yaml").write_text(CONFIG)
        (WORKSHOP / "mine.py").write_text(BOT)
        command("run", "kept.yaml", "--out", "run")
        command("league", "new", "arena", "--from", "run")
        settings = WORKSHOP / "arena" / "league.yaml"
        settings.write_text(settings.read_text().replace("round-robin", "adaptive"))
        command("league", "add", "arena", "mine.py", "--max-matches", 2)
        command("league", "add", "arena", "mine.py", "--param", "move=1", "-m", "¡Hola!", "--max-matches", 2)
        command("league", "add", "arena", "mine.py", "--param", "move=2", "--no-play")
        command("league", "retire", "arena", "random")
        kept = KEPT / f"format-{FORMAT}"
        left_out = shutil.ignore_patterns("*.lock", "output", ".work", ".built")
        shutil.copytree(WORKSHOP / "arena", kept, ignore=left_out)
        (kept / "matches.jsonl").write_text(tourney("matches", kept, "--format", "jsonl").stdout)
    finally:
        shutil.rmtree(WORKSHOP)


if __name__ == "__main__":
    main()
