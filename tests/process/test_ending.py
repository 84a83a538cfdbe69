import asyncio
import os
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from tests.process.bots import (
    SCATTERS,
    eventually,
    in_a_loop,
    python_bot,
    said,
    shell_bot,
    start,
    working_in,
)
from tourney.config.model import Bot
from tourney.process.build import build

LINGERS = SCATTERS + "    open('ready', 'w').close()\n    time.sleep(120)\n"

OWNER = """
import asyncio, signal, sys, time
from pathlib import Path
from tourney.config.model import Bot
from tourney.sandbox.settings import Sandbox
from tourney.process.build import build
from tourney.process.bot_process import launch

folder, job = sys.argv[1:]
bot = Bot("bot", dir=folder, script=f"{folder}/bot.py", build=((sys.executable, "bot.py"),), owns_dir=True)

async def main():
    signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
    sandbox = Sandbox(None) if job == "sandboxed" else None
    process = await launch(bot, env={}, log=Path(folder, "log"), sandbox=sandbox)
    while "ready" not in process.tail():
        await asyncio.sleep(0.01)
    if job != "playing":
        process.pause()
    print("started", flush=True)
    input()
    print((await process.stop(0)).describe())

build(bot, sandbox=False, network=False) if job == "building" else asyncio.run(main())
"""


def owner_of(folder, job):
    """A process in the place of a worker, with a session of its own like a terminal's."""
    python_bot(folder, LINGERS if job == "building" else SCATTERS + "    time.sleep(120)\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    owner = subprocess.Popen([sys.executable, "-c", OWNER, folder, job], start_new_session=True, **pipes)
    if job == "building":
        eventually((folder / "ready").exists)
    else:
        assert owner.stdout.readline() == "started\n"
    assert len(working_in(folder)) >= 4
    return owner


@pytest.mark.parametrize(
    ("source", "words"),
    [("exit 3", "exited with code 3"), ("kill -SEGV $$", "was killed by SIGSEGV"), ("kill 0", "SIGTERM")],
)
@in_a_loop
async def test_an_exit_is_told_with_the_end_of_the_output(tmp_path, system, source, words):
    process = await start(shell_bot(tmp_path, f"echo out; echo err >&2; {source}"))
    ending = await process.exited
    assert words in ending.describe()
    assert not (ending.machine_failure or ending.stopped or ending.out_of_memory)
    assert process.tail() == "out\nerr"
    assert await process.stop(1) == ending


@in_a_loop
async def test_what_a_bot_started_is_gone_when_it_is(tmp_path, system):
    process = await start(python_bot(tmp_path, SCATTERS))
    assert (await process.exited).code == 0
    assert working_in(tmp_path) == []


@in_a_loop
async def test_stop_ends_processes_that_ignore_sigterm(tmp_path, system):
    process = await start(python_bot(tmp_path, LINGERS))
    await said(process, "ready")
    assert len(working_in(tmp_path)) == 4
    assert (await process.stop(0.05)).describe() == "was stopped"
    assert working_in(tmp_path) == []


@in_a_loop
async def test_a_paused_bot_is_given_its_grace(tmp_path, system):
    process = await start(shell_bot(tmp_path, "echo ready; until [ -e done ]; do sleep 0.01; done"))
    await said(process, "ready")
    process.pause()
    (tmp_path / "done").touch()
    assert (await process.stop(120)).code == 0


@pytest.mark.parametrize("job", ["paused", "building"])
def test_nothing_outlives_a_killed_owner(tmp_path, system, job):
    with owner_of(tmp_path, job) as owner:
        keepers = psutil.Process(owner.pid).children()
        os.killpg(owner.pid, signal.SIGKILL)
    eventually(lambda: not working_in(tmp_path))
    eventually(lambda: not any(map(is_alive, keepers)))
    assert job == "building" or (tmp_path / "log").read_text() == "ready\n"


def test_nothing_in_a_sandbox_outlives_a_killed_owner(tmp_path, sandbox):
    with owner_of(tmp_path, "sandboxed") as owner:
        owner.kill()
    eventually(lambda: not working_in(tmp_path))


def test_ctrl_c_does_not_reach_bots(tmp_path):
    with owner_of(tmp_path, "playing") as owner:
        os.killpg(owner.pid, signal.SIGINT)
        assert owner.stdout.readline() == "interrupted\n"
        assert owner.communicate("\n")[0] == "was stopped\n"
    assert (tmp_path / "log").read_text() == "ready\n"


def test_ctrl_c_ends_a_build(tmp_path):
    with owner_of(tmp_path, "building") as owner:
        os.killpg(owner.pid, signal.SIGINT)
    assert working_in(tmp_path) == []


def test_a_finished_build_leaves_no_daemon(tmp_path, system):
    python_bot(tmp_path, SCATTERS)
    build(Bot("bot", dir=str(tmp_path), build=((sys.executable, "bot.py"),)), sandbox=False, network=False)
    assert working_in(tmp_path) == []


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@in_a_loop
async def test_a_lost_keeper_leaves_nothing_and_blames_no_bot(tmp_path, system, number):
    process = await start(python_bot(tmp_path, "    print(os.getppid())\n" + LINGERS))
    await said(process, "ready")
    os.kill(int(process.tail().split()[0]), number)
    assert number.name in (await process.exited).machine_failure
    eventually(lambda: not working_in(tmp_path))


@in_a_loop
async def test_a_cancelled_launch_leaves_nothing(tmp_path):
    before = psutil.Process().children()
    launching = asyncio.ensure_future(start(shell_bot(tmp_path, "sleep 120")))
    await asyncio.sleep(0)
    launching.cancel()
    with pytest.raises(asyncio.CancelledError):
        await launching
    eventually(lambda: set(psutil.Process().children()) <= set(before))
    assert working_in(tmp_path) == []


@in_a_loop
async def test_restarts_leak_no_file_or_thread(tmp_path):
    files, threads = psutil.Process().num_fds(), threading.active_count()
    for _ in range(5):
        process = await start(shell_bot(tmp_path, "sleep 120"))
        process.exited.cancel()
        await process.stop(0)
    assert psutil.Process().num_fds() <= files
    eventually(lambda: threading.active_count() <= threads)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
