"""A bot that spends the seconds given in its params: in each move, or on each end. It notes its process."""

import os
import threading
import time

from tourney.sdk import run


def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


class Timed:
    def __init__(self, match):
        self.params = match.params
        self.moves = 0
        match.note(PROCESS)

    def choose(self, view, match):
        self.moves += 1
        assert self.moves != self.params.get("give_up_at")
        burn(self.params.get("burn", 0))
        if seconds := self.params.get("sleep"):
            time.sleep(seconds)
        for _ in range(self.params.get("threads", 0)):
            thread = threading.Thread(target=burn, args=[0.005])
            thread.start()
            thread.join()
        match.metric("bank", match.bank)
        return 0

    def end(self, result):
        if (seconds := self.params.get("end")) and result.match_id >= self.params.get("first_end", 1):
            print("saving", flush=True)
            time.sleep(seconds)
            print("saved", flush=True)


PROCESS = os.urandom(8).hex()
run(Timed, max_matches=int(os.environ.get("MAX_MATCHES", 1)))
