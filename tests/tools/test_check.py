"""`tourney check`, with a bot that breaks each step."""

import json
import re
import sys

import pytest

from tests.game.writing import nim
from tests.runner.playing import BOTS
from tests.support import tourney

STEPS = [
    "builds",
    "connects",
    "plays Balloon Cup",
    "plays Piñata",
    "plays Pickomino",
    "meets the rare positions",
    "keeps batched matches apart",
    "ignores unknown fields",
    "gives the same moves for the same seed",
    "exits when the stream closes",
    "time and memory",
]


def outcomes(output):
    return {
        step: outcome
        for outcome, step in re.findall(r"^(ok|warning|failed) +([^:\n]+)", output, re.MULTILINE)
    }


@pytest.mark.slow
def test_a_sound_bot_passes_every_step():
    output = tourney("check", "greedy").stdout
    assert outcomes(output) == dict.fromkeys(STEPS, "ok")
    assert "claim, exchange, jam, last die, steal, trade" in output
    assert "at tables of 2 to 7" in output
    assert re.search(r"ms a move .* MB of 2,000", output)


@pytest.mark.slow
def test_a_check_of_one_move_gives_sound_figures(here):
    game = nim(here, "def play(self, step): self.heap -= 5; self.seat = 1 - self.seat")
    output = tourney("check", "random", "--game", game).stdout
    assert "1 move in 1 match" in output
    assert "rare positions: none is known" in output
    mean, most = map(float, re.search(r"(\S+) ms a move and (\S+) ms", output).groups())
    assert mean <= most


@pytest.mark.slow
def test_players_and_rules_fix_what_is_played(here):
    (here / "fussy.py").write_text(
        "from tourney.sdk import run\n"
        "def choose(view, match):\n"
        "    assert view.rules.short_game and match.players == 3\n"
        "    return 0\n"
        "run(choose)\n"
    )
    fixed = ["--players", "3", "--rule", "short=yes", "--rule", "steal=optional"]
    output = tourney("check", "fussy.py", "--game", "pickomino", *fixed).stdout
    assert "moves in 2 matches\n" in output
    assert "fussy is ready to play" in output


@pytest.mark.parametrize(
    ("flaw", "keys", "troubles", "said"),
    [
        ("", {"build": [[sys.executable, "-c", "exit('no compiler')"]]}, {"builds": "failed"}, "no compiler"),
        ("silent", {}, {"connects": "failed"}, "before it said Hello"),
        (
            "seven",
            {"games": "pickomino"},
            {"plays Pickomino": "failed"},
            "In Pickomino for 7 players, at its move 1",
        ),
        ("short", {"games": "pickomino"}, {"plays Pickomino": "failed"}, "(short: True)"),
        ("wilds", {"games": "pinata"}, {"plays Piñata": "failed"}, "(wild_values: ())"),
        (
            "slow",
            {"limits": {"move": 0.1, "bank": 0.5}},
            {"plays Balloon Cup": "failed"},
            "left of a bank of 0.5 s",
        ),
        ("jam", {}, {"meets the rare positions": "failed"}, "rare position (jam)"),
        ("shared", {}, {"keeps batched matches apart": "failed"}, "side by side"),
        ("strict", {}, {"ignores unknown fields": "failed"}, "Later versions add fields"),
        ("unseeded", {}, {"gives the same moves for the same seed": "warning"}, "match's seed"),
        ("clingy", {}, {"exits when the stream closes": "failed"}, "still running"),
    ],
)
@pytest.mark.slow
def test_a_flaw_fails_its_own_step_only(here, flaw, keys, troubles, said):
    entry = {"script": str(BOTS / "flawed.py"), "params": {"flaw": flaw}, "games": "balloon-cup", **keys}
    (here / "bot.yaml").write_text(json.dumps(entry))
    output = tourney("check", ".", code=int("failed" in troubles.values())).stdout
    assert {step: outcome for step, outcome in outcomes(output).items() if outcome != "ok"} == troubles
    assert said in output
    assert "Fix: " in output
