"""Plays Balloon Cup at random, but in the share `rate` of its matches goes wrong at some move."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable

from tourney.sdk import BalloonCupView, Match, run


def eat_memory() -> None:
    hoard = [bytearray(b"x") * 10_000_000 for _ in range(40)]
    time.sleep(len(hoard))


def leave_a_child() -> None:
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=True)
    os._exit(1)


def shout() -> int:
    sys.stdout.buffer.write(b"\xff" * 5_000_000)
    return -1


MISDEEDS: list[Callable[[], object]] = [
    lambda: os._exit(3),
    lambda: os.kill(os.getpid(), signal.SIGSEGV),
    lambda: time.sleep(600),
    lambda: 1 // 0,
    lambda: 999,
    eat_memory,
    leave_a_child,
    shout,
]


class Chaotic:
    def __init__(self, match: Match) -> None:
        self._random = match.random
        self._random.seed(f"{match.seed}/{match.params['salt']}")
        doomed = self._random.random() < match.params["rate"]
        self._moves_left = self._random.randrange(20) if doomed else sys.maxsize

    def choose(self, view: BalloonCupView) -> object:
        self._moves_left -= 1
        if self._moves_left < 0:
            return self._random.choice(MISDEEDS)()
        return self._random.randrange(len(view.legal_moves))


run(Chaotic)
