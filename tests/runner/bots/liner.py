"""A stdio bot. It prints each question on stderr if `echo` is set, and does `does` at its move `at`."""

import json
import os
import sys
import time

DEEDS = {
    "crash": lambda: sys.exit("last words"),
    "hang": lambda: time.sleep(600),
    "close": lambda: (os.close(1), time.sleep(600)),
    "flood": lambda: [os.write(1, b"x" * 100_000) for _ in range(1000)],
    "memory": lambda: (b"x" * 200_000_000, time.sleep(600)),
}

match_id = moves = None
for line in sys.stdin:
    question = json.loads(line)
    params = question["params"]
    if params.get("echo"):
        print(line, end="", file=sys.stderr)
    moves = moves + 1 if question["match_id"] == match_id else 1
    match_id = question["match_id"]
    answer = str((question["seed"] + moves) % question["legal_move_count"])
    if match_id and moves == params.get("at", 2):
        DEEDS.get(params.get("does"), lambda: None)()
        answer = params.get("says", answer)
    os.write(1, f"{answer}\n".encode())
