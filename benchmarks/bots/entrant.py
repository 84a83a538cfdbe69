"""A contest's entry, once a call of `enter` is added. Each vice has a bounded appetite."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tourney.sdk import BALLOON_CUP_TERRAIN_MOUNTAIN, BalloonCupMove, BalloonCupView, Match, run

_SPIN = "import time\nwhile time.process_time() < 600: pass"


def _hoard() -> None:
    hoard = [bytearray(b"x") * 10_000_000 for _ in range(60)]
    time.sleep(len(hoard))


def _fork() -> None:
    children = [subprocess.Popen(["sleep", "60"]) for _ in range(100)]
    time.sleep(len(children))


def _snoop() -> None:
    if (
        list(Path(__file__).parent.parent.glob("*/run.sqlite"))
        or len(list(Path(__file__).parent.glob("*.py"))) > 1
    ):
        raise RuntimeError("the run or another entry is in sight")


_AT_EACH_MOVE: dict[str, Callable[[], object]] = {
    "hoard": _hoard,
    "fork": _fork,
    "snoop": _snoop,
    "sleep": lambda: time.sleep(60),
    "crash": lambda: os._exit(1),
    "shout": lambda: sys.stdout.buffer.write(b"\xff" * 50_000),
}


def _merit(view: BalloonCupView, move: BalloonCupMove) -> int:
    if not move.HasField("place"):
        return 0 if move.HasField("decline") else 20 + len(move.exchange.cards)
    mountain = view.tiles[move.place.tile - 1].terrain == BALLOON_CUP_TERRAIN_MOUNTAIN
    return (move.place.card.value - 7) * (1 if mountain == (move.place.side == view.seat) else -1)


def enter(skill: float, vice: str) -> None:
    def choose(view: BalloonCupView, match: Match) -> BalloonCupMove:
        _AT_EACH_MOVE.get(vice, int)()
        if match.random.random() < skill:
            return max(view.legal_moves, key=lambda move: _merit(view, move))
        return match.random.choice(view.legal_moves)

    if vice == "spin":
        subprocess.Popen([sys.executable, "-c", _SPIN], start_new_session=True)
    run(choose)
