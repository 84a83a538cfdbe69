"""An SDK bot that does `does` at its third move, in the share `rate` of its matches."""

import os
import signal
import subprocess
import sys
import time

from tourney.sdk import run


def crash():
    print("last words before the crash")
    os._exit(7)


def eat_memory():
    hoard = []
    for _ in range(60):
        hoard.append(bytearray(b"x") * 10_000_000)
        time.sleep(0.01)
    time.sleep(60)


def shout():
    for _ in range(200):
        sys.stdout.buffer.write(b"\xff\xfe" * 500_000)
    sys.stdout.buffer.write(b"the very end")
    sys.stdout.buffer.flush()


def linger():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    stubborn = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(100)"
    subprocess.Popen([sys.executable, "-S", "-c", stubborn], start_new_session=True)


def ponder():
    print("pondering", file=sys.stderr)
    time.sleep(60)


def wait_for_go():
    print("waiting", file=sys.stderr)
    while not os.access("go", os.F_OK):
        time.sleep(0.1)


def burn(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass


DEEDS = {
    "nothing": lambda: None,
    "crash": crash,
    "segfault": lambda: os.kill(os.getpid(), signal.SIGSEGV),
    "hang": ponder,
    "wait": wait_for_go,
    "raise": lambda: 1 / 0,
    "illegal": lambda: 999,
    "none": lambda: "a string",
    "memory": eat_memory,
    "shout": shout,
    "linger": linger,
    "dawdle": lambda: time.sleep(1),
    "burn": lambda: burn(0.3),
}


class Unruly:
    def __init__(self, match):
        self.match = match
        self.moves = 0
        self.misbehaves = match.random.random() < match.params.get("rate", 1)

    def choose(self, view):
        self.moves += 1
        if note := self.match.params.get("note"):
            self.match.note(note)
        due = self.misbehaves and self.moves == self.match.params.get("at", 3)
        if due and (choice := DEEDS[self.match.params.get("does", "nothing")]()):
            return choice
        time.sleep(self.match.params.get("sleep", 0))
        moves = view.legal_moves
        if self.match.game != "pickomino":
            return moves[self.match.random.randrange(len(moves))]
        return max(moves, key=lambda move: (move.worms, move.action == 1, move.face))


time.sleep(float(os.environ.get("LOAD_SECONDS", 0)))
run(Unruly)
time.sleep(float(os.environ.get("STAY_SECONDS", 0)))
