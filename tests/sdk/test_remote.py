"""A remote bot in a real run, behind a network that fails."""

import asyncio
import os
import sys

import pytest

import tourney
from tests.runner.playing import config_file, faults_of, invitation, running
from tests.starters.scripted import self_signed
from tests.transport.relay import Relay

# Its first move waits until the test has cut the line.
BOT = """
import sys
from tourney.sdk import run

def choose(view):
    print("thinking", flush=True)
    sys.stdin.read()
    return 0

run(choose, max_matches=1)
"""


@pytest.mark.slow
def test_a_silent_drop_in_a_match_costs_that_match_alone(here):
    async def play_through_a_relay(env):
        async with Relay(env["TOURNEY_ADDRESS"]) as relay:
            env = os.environ | env | {"TOURNEY_ADDRESS": relay.address}
            pipes = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE)
            bot = await asyncio.create_subprocess_exec(sys.executable, "-c", BOT, env=env, **pipes)
            await bot.stdout.readline()
            relay.swallow()
            await bot.communicate(b"go on")
            return bot.returncode

    listen = {"address": "127.0.0.1:0", **{name: str(path) for name, path in self_signed(here).items()}}
    alice = {"name": "alice", "remote": True, "limits": {"move": 100, "startup": 100}}
    with running(
        "run", config_file(here, alice, "greedy", listen=listen, matches=4), "--out", "run"
    ) as runner:
        assert (asyncio.run(play_through_a_relay(invitation(runner, 4))), runner.wait(100)) == (0, 0)
    run = tourney.open_run("run")
    assert (len(run.matches()), [fault["kind"] for fault in faults_of(run, "alice")]) == (4, ["crash"])
