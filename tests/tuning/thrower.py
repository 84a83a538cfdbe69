"""Aims where its params say. READS is when it reads them, and CLAIMS whether it says that it accepts them."""

import json
import os

from tourney.sdk import run

AT_START = json.loads(os.environ["TOURNEY_PARAMS"])
print("started", file=open(os.environ.get("STARTS", os.devnull), "a"), flush=True)  # noqa: PTH123, SIM115


def choose(view, match):
    params = {"match": match.params, "start": AT_START, "never": {}}[os.environ.get("READS", "match")]
    aim = params.get("aim", 50)
    if aim > float(os.environ.get("BREAKS_ABOVE", "inf")):
        raise ValueError("too far")
    if params.get("hand", "right") != "right":
        return match.random.randrange(101)
    return min(round(aim) + int(os.environ.get("WIND", 0)), 100)


run(choose, accepts_params=os.environ.get("CLAIMS", "yes") == "yes")
