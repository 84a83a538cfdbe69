"""Where a sandboxed or remote bot plays, no deal serves twice and the seed is secret."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tourney
from tests.runner.playing import invitation, running, stored, wait_until
from tests.support import tourney as command
from tourney.intake.loading import load
from tourney.store import RunReader
from tourney.store.folder import output_files

REMOTE = {"name": "far", "remote": True}
# It prints each ticket, and answers one that it has seen before with an illegal move.
SHELL_BOT = """
while read -r line; do
  ticket=${line#*<}; ticket="<${ticket%%>*}>"
  [ -n "$seen" ] && echo "$ticket" >&2  # The first line is the same trial for every process.
  case "$seen" in *"$ticket"*) echo 9;; *) echo 1;; esac
  seen="$seen$ticket"
done
"""
# It prints each ticket, and exits at the first that comes while it has several matches open.
PYTHON_BOT = """
import os, re
from tourney.sdk import run

open_matches = set()


class Bot:
    def choose(self, view, match):
        print(re.search("<[0-9]+>", str(view))[0], flush=True)
        open_matches.add(self)
        if len(open_matches) > 1 and "CRASH" in os.environ:
            os._exit(1)
        return 0

    def end(self, result):
        open_matches.discard(self)


run(Bot)
"""


def remembering(name="ann", sandbox=True):
    Path(name).mkdir()
    Path(name, "bot.sh").write_text(SHELL_BOT)
    Path(name, "bot.yaml").write_text(
        json.dumps({"protocol": "stdio", "command": "sh bot.sh", "sandbox": sandbox})
    )
    return name


def settings(*bots, **keys):
    return {"games": "./lottery.py", "bots": list(bots), "matches": 10, "workers": 1, **keys}


def config_file(*bots, **keys):
    Path("config.yaml").write_text(json.dumps(settings(*bots, **keys)))
    return "config.yaml"


def assert_no_ticket_twice(text, at_least):
    tickets = re.findall("<[0-9]{12}>", text)
    assert len(set(tickets)) == len(tickets) >= at_least


def output_of(folder, bot):
    return "".join(log.read_text() for log in output_files(Path(folder), bot).values())


@pytest.mark.parametrize(("sandbox", "repeats"), [(True, 0), (False, 5)])
def test_only_a_trusted_bot_meets_a_deal_twice(lottery, sandbox, repeats):
    run = tourney.run(settings(remembering(sandbox=sandbox), "random"), progress=False)
    assert len(run.matches(faults=True)) == repeats


@pytest.mark.parametrize(
    "keys", [{"sandbox": True}, {"contest": True, "sandbox": False}, {"bots": [REMOTE, "random"]}]
)
def test_a_seed_that_can_be_guessed_is_refused(keys):
    source = {"games": "pickomino", "bots": ["greedy", "random"], **keys}
    assert load(source).seed >= 2**64
    assert load(source, seed=2**64).seed == 2**64
    for seed in (0, 2**64 - 1):
        with pytest.raises(tourney.InputError, match="could guess the seed"):
            load(source, seed=seed)
        with pytest.raises(tourney.InputError, match=r"seed: .*could guess the seed"):
            load({**source, "seed": seed})


@pytest.mark.slow
def test_every_command_refuses_a_seed_that_can_be_guessed(lottery):
    bot, game = remembering(), ("--game", "lottery.py")
    for words in (
        ("duel", "random", bot, *game, "--seed", 5),
        ("tune", "random", "--against", bot, *game, "--param", "x=0..9", "--seed", 5),
        ("play", "lottery.py", bot, "--no-browser", "--seed", 5),
        ("league", "new", "league", "--config", config_file(bot, "random", sandbox=True, seed=5)),
    ):
        assert "could guess the seed 5" in command(*words, code=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("start", [("run",), ("duel", "ann", "bob", "--margin", 0.0001, "--config")])
def test_a_killed_run_shows_no_seed_and_goes_on_with_new_deals(lottery, start):
    config = config_file(remembering("ann"), remembering("bob"), matches=40_000)
    with running(*start, config, "--out", "run") as runner:
        wait_until(lambda: stored("run"))
        runner.kill()
        shown = runner.stderr.read()
    again = command("resume", "run", "--for", "0.1s", "--format", "json")
    shown += again.stdout + again.stderr
    for words in (("ratings",), ("ratings", "--format", "json"), ("verify",), ("export",), ("log",)):
        shown += command(words[0], "run", *words[1:], *[1] * (words == ("log",))).stdout
    command("report", "run", "--out", "report.html")
    command("rerun", "run", 1, code=2)
    command("publish", "run", "--out", "public", code=2)
    with RunReader("run") as run:
        assert str(run.config.seed) not in shown + Path("report.html").read_text()
    assert_no_ticket_twice(output_of("run", "ann"), at_least=stored("run") // 2)


@pytest.mark.slow
def test_a_run_whose_seed_was_shown_grows_under_a_new_one(lottery):
    tourney.run(settings(remembering(), "random"), out="run", progress=False)
    command("resume", "run", "--matches", 20)
    with RunReader("run") as run:
        assert run.seed_of(10) != run.seed_of(11) >= 2**64
    command("verify", "run")


@pytest.mark.slow
def test_a_batch_that_is_played_again_gets_new_deals(lottery):
    Path("crasher.py").write_text(PYTHON_BOT)
    crasher = {"script": "crasher.py", "env": {"CRASH": "1"}}
    tourney.run(settings(crasher, "random", sandbox=True, matches=100), out="run", progress=False)
    with RunReader("run") as run:
        assert run.incidents()
    assert_no_ticket_twice(output_of("run", "crasher"), at_least=101)
    command("verify", "run")


@pytest.mark.slow
def test_a_remote_bot_meets_no_deal_twice(lottery):
    Path("far.py").write_text(PYTHON_BOT)
    with running("run", config_file(REMOTE, "random"), "--out", "run") as runner:
        env = os.environ | invitation(runner, 2)
        bot = subprocess.run([sys.executable, "far.py"], env=env, capture_output=True, text=True, timeout=90)
        assert runner.wait(90) == 0
    assert_no_ticket_twice(bot.stdout, at_least=10)


@pytest.mark.slow
def test_an_arena_repeats_no_deal_even_for_the_same_seed(lottery):
    ann, bob = remembering("ann"), remembering("bob")
    with tourney.Arena("lottery.py", workers=1) as arena:
        for against in ("random", "random", bob):
            assert not arena.score(ann, against=against, deals=3, seed=2**100).faults


@pytest.mark.slow
def test_a_tuning_repeats_no_deal(lottery):
    options = (
        "--game",
        "lottery.py",
        "--param",
        "x=0..9",
        "--matches",
        40,
        "--workers",
        1,
        "--format",
        "json",
    )
    done = command("tune", remembering("ann"), "--against", remembering("bob"), *options, "--out", "tuning")
    again = command("resume", "tuning", "--matches", 80, "--format", "json")
    for summary in map(json.loads, (done.stdout, again.stdout)):
        assert not summary["tuning_faults"]
        assert summary["faults"] == [0, 0]


@pytest.mark.slow
def test_a_league_repeats_no_deal_once_a_sandboxed_bot_has_joined(lottery):
    few = ("--max-matches", 10, "--workers", 1)
    command("league", "new", "league", "--config", config_file("random", seed=5))
    command("league", "add", "league", remembering("own", sandbox=False), *few)
    command("league", "add", "league", remembering("ann"), *few)
    command("league", "add", "league", "ann", "--param", "x=1", *few)
    command("league", "play", "league", "--matches", 20, "--workers", 1)
    for version in ("ann@1", "ann@2"):
        assert_no_ticket_twice(output_of("league", version), at_least=10)
    command("verify", "league")
