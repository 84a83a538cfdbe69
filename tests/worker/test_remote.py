"""Remote bots, on loopback."""

import os
import shutil
import subprocess
import sys

import pytest

import tourney
from tests.runner.playing import BOTS, config_file, faults_of, invitation, running, stored, wait_until

ALICE = {"name": "alice", "remote": True}


def start(env, **changes):
    command = [sys.executable, BOTS / "unruly.py"]
    return subprocess.Popen(command, env=os.environ | env | changes, stderr=subprocess.PIPE, text=True)


@pytest.mark.slow
def test_others_play_on_until_it_joins_and_it_may_return_after_a_drop(here):
    with running(
        "run", config_file(here, ALICE, "greedy", "random", limits={"bank": 100}), "--out", "run"
    ) as runner:
        env = invitation(runner, 3)
        wait_until(lambda: stored("run") == 2)
        assert "UNAUTHENTICATED" in start(env, TOURNEY_TOKEN="a guess").communicate()[1]
        with start(env, TOURNEY_PARAMS='{"does": "hang"}', PYTHONUNBUFFERED="1") as first:
            assert first.stderr.readline() == "pondering\n"
            assert "UNAUTHENTICATED" in start(env).communicate()[1]
            first.kill()
        assert "Waiting for alice to connect again" in next(
            line for line in runner.stderr if "Waiting" in line
        )
        with start(env) as second:
            assert (second.wait(100), runner.wait(100)) == (0, 0)
    assert [fault["kind"] for fault in faults_of(tourney.open_run("run"), "alice")] == ["crash"]
    assert stored("run") == 6


@pytest.mark.slow
def test_one_that_does_not_return_forfeits(here):
    alice = ALICE | {"limits": {"startup": "300ms"}}
    with running("run", config_file(here, alice, "greedy", matches=4), "--out", "run") as runner:
        start(invitation(runner, 3), TOURNEY_PARAMS='{"does": "crash"}').communicate()
        assert runner.wait(100) == 0
    details = [fault["detail"] for fault in faults_of(tourney.open_run("run"), "alice")]
    assert len(details) == 4
    assert "did not come back" in details[-1]


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
@pytest.mark.slow
def test_over_tls_the_sdk_connects_again_by_itself(here):
    make_certificate = (
        "openssl req -x509 -newkey rsa:2048 -nodes -days 30 -keyout server.key -out server.pem -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    )
    subprocess.run(make_certificate.split(), check=True, capture_output=True)
    listen = {"address": "127.0.0.1:0", "certificate": "server.pem", "key": "server.key"}
    alice = ALICE | {"limits": {"move": "200ms", "bank": 0}}
    with running("run", config_file(here, alice, "greedy", listen=listen), "--out", "run") as runner:
        env = invitation(runner, 4)
        assert "set TOURNEY_TLS" in start(env, TOURNEY_TLS="").communicate()[1]
        assert "must be its certificate" in start(env, TOURNEY_TLS="system").communicate()[1]
        with start(env, TOURNEY_PARAMS='{"does": "dawdle"}') as bot:
            assert "Connecting again after ABORTED" in bot.stderr.readline()
            assert runner.wait(100) == 0
            bot.kill()
    assert [fault["kind"] for fault in faults_of(tourney.open_run("run"), "alice")] == ["timeout"] * 2
