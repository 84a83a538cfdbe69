"""A bot with the one `flaw` that a step of `tourney check` must find."""

import json
import os
import random
import time

from google.protobuf.unknown_fields import UnknownFieldSet

from tourney.sdk import run

flaw = json.loads(os.environ["TOURNEY_PARAMS"])["flaw"]
moves_in_all_matches = 0


class Flawed:
    def __init__(self, match):
        global moves_in_all_matches
        moves_in_all_matches = 0

    def choose(self, view, match):
        global moves_in_all_matches
        moves_in_all_matches += 1
        assert not (flaw == "seven" and match.players == 7)
        assert not (flaw == "strict" and len(UnknownFieldSet(view)))
        assert not (flaw == "short" and view.rules.short_game)
        assert not (flaw == "wilds" and len(view.rules.wild_values) != 9)
        time.sleep(0.4 if flaw == "slow" else 0)
        if flaw == "jam" and moves_in_all_matches == 1:
            assert not any(event.balloon_cup.HasField("jammed") for event in match.events)
        number = {"shared": moves_in_all_matches, "unseeded": random.getrandbits(20)}.get(flaw, 0)
        return number % len(view.legal_moves)


if flaw != "silent":
    run(Flawed, events=True)
time.sleep(100 if flaw == "clingy" else 0)
