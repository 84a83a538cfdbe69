import asyncio
import os
import resource
import subprocess
import sys
from dataclasses import replace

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
from tourney.config.model import Bot, Config, GameEntry, Limits
from tourney.process import capacity
from tourney.process.capacity import max_live_bots, max_workers, usable_cores

MB = 1_000_000
CONFIG = Config("run", (GameEntry("four", "pickomino", 4, {}),), (Bot("a"), Bot("b")), seed=1)


@in_a_loop
async def test_a_memory_eater_is_stopped(tmp_path, system):
    source = "held = [b'x' * 10_000_000 for _ in range(30)]; time.sleep(120)"
    process = await start(python_bot(tmp_path, source, limits={"memory": 50 * MB}))
    ending = await process.exited
    assert ending.out_of_memory and not ending.machine_failure
    assert ending.describe() == "used more than its 50 MB of memory"
    assert process.peak_memory > 45 * MB


@in_a_loop
async def test_the_peak_includes_memory_that_was_just_taken(tmp_path, system):
    source = "held = b'x' * 30_000_000; print('ready', flush=True); time.sleep(120)"
    process = await start(python_bot(tmp_path, source))
    await said(process, "ready")
    peak = process.peak_memory
    await process.stop(0)
    assert peak > 30 * MB


@pytest.mark.slow
@pytest.mark.parametrize("eater", ["True", "os.fork() == 0"])
@in_a_loop
async def test_a_bot_that_has_long_been_idle_is_still_watched(tmp_path, eater):
    source = f"time.sleep(1); held = {eater} and b'x' * 100_000_000; time.sleep(120)"
    process = await start(python_bot(tmp_path, source, limits={"memory": 50 * MB}))
    assert (await process.exited).out_of_memory


@in_a_loop
async def test_memory_counts_over_the_whole_tree(tmp_path, system):
    source = """
        for _ in range(3):
            if os.fork() == 0:
                os.setsid()
                held = b"x" * 30_000_000
                break
        time.sleep(120)
    """
    process = await start(python_bot(tmp_path, source, limits={"memory": 70 * MB}))
    assert (await process.exited).out_of_memory


@in_a_loop
async def test_shared_and_untouched_memory_is_not_held_against_a_bot(tmp_path, system):
    source = """
        import mmap
        reserved = mmap.mmap(-1, 1_000_000_000, flags=mmap.MAP_PRIVATE)
        shared = b"x" * 40_000_000
        for _ in range(4):
            if os.fork() == 0:
                time.sleep(120)
        time.sleep(0.4)
    """
    process = await start(python_bot(tmp_path, source, limits={"memory": 120 * MB}))
    assert (await process.exited).describe() == "exited with code 0"


async def check_pausing(bot, sandbox=None):
    process = await start(bot, sandbox=sandbox)
    await said(process, "ready")
    tree = working_in(bot.dir)
    assert len(tree) >= 4
    for _ in range(2):
        process.pause()
        process.pause()
        eventually(lambda: all(member.status() == psutil.STATUS_STOPPED for member in tree))
        process.resume()
        eventually(lambda: all(member.status() != psutil.STATUS_STOPPED for member in tree))
    process.pause()
    await process.stop(0)
    assert working_in(bot.dir) == []
    process.pause()
    process.resume()


@in_a_loop
async def test_a_pause_covers_the_whole_tree(tmp_path, system):
    await check_pausing(python_bot(tmp_path, SCATTERS + "    time.sleep(120)"))


@in_a_loop
async def test_a_pause_reaches_into_the_sandbox(tmp_path, sandbox):
    await check_pausing(python_bot(tmp_path, SCATTERS + "    time.sleep(120)"), sandbox)


@in_a_loop
async def test_a_pause_covers_a_child_started_since_the_last(tmp_path, system):
    source = "echo ready; until [ -e go ]; do sleep 0.01; done; sleep 120 & echo forked; wait"
    process = await start(shell_bot(tmp_path, source))
    await said(process, "ready")
    process.pause()
    process.resume()
    (tmp_path / "go").touch()
    await said(process, "forked")
    process.pause()
    eventually(lambda: [member.status() for member in working_in(tmp_path)] == [psutil.STATUS_STOPPED] * 2)
    await process.stop(0)


@in_a_loop
async def test_usage_sums_the_time_on_a_core_and_the_wait_for_one(tmp_path, system):
    source = """
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        name = "parent" if os.fork() else "child"
        began = time.process_time()
        while time.process_time() < began + 0.1:
            pass
        print(name)
        time.sleep(120)
    """
    process = await start(python_bot(tmp_path, source))
    await asyncio.gather(said(process, "parent"), said(process, "child"))
    usage = process.usage()
    assert usage.cpu_seconds >= 0.17
    # The two shared one core, so each waited for the other.
    assert usage.starved_seconds > 0.03 if system == "linux" else usage.starved_seconds == 0
    await process.stop(0)
    assert process.usage() == usage


@pytest.mark.parametrize(
    ("limit", "expected"),
    [((30, 30), "needs 56. Raise the limit"), ((64, 64), "4 6"), ((30, 200), "26 40")],
)
def test_open_files_cap_workers_and_bots(limit, expected):
    program = f"""if True:
        import resource
        from tourney.config.model import Config, GameEntry
        from tourney.process import capacity
        capacity._memory = lambda: 10**12
        resource.setrlimit(resource.RLIMIT_NOFILE, {limit})
        config = Config("run", (GameEntry("four", "pickomino", 4, {{}}),), (), seed=1)
        print(capacity.max_workers(config), capacity.max_live_bots(1, config))
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert expected in done.stdout + done.stderr


def test_a_containers_quotas_count(tmp_path, monkeypatch):
    monkeypatch.setattr(capacity, "_CGROUP", tmp_path)
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (10_000, 10_000))
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert usable_cores() == (len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count())
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    (tmp_path / "memory.max").write_text(f"{2000 * MB}\n")
    assert (usable_cores(), max_workers(CONFIG), max_live_bots(1, CONFIG)) == (1, 2, 9)
    hungry = replace(CONFIG, bots=(Bot("net", limits=Limits(memory=8000 * MB)),))
    assert (max_workers(hungry), max_live_bots(1, hungry)) == (1, 4)


@in_a_loop
async def test_a_move_runs_only_the_bots_own_processes_and_a_full_resume_reports_its_exit(tmp_path, sandbox):
    process = await start(
        shell_bot(tmp_path, "echo ready; until [ -e go ]; do :; done; echo leaving; exit 7"), sandbox=sandbox
    )
    await said(process, "ready")
    for _ in range(2):
        process.pause()
        process.resume_for_a_move()
    (tmp_path / "go").touch()
    await said(process, "leaving")
    assert not process.exited.done()
    process.resume()
    assert (await process.exited).describe() == "exited with code 7"


@in_a_loop
async def test_a_resting_bot_that_gets_out_of_its_pause_is_still_held_to_its_limits(tmp_path):
    source = (
        "print('ready')\nwhile not os.path.exists('go'): pass\nheld = b'x' * 100_000_000\ntime.sleep(120)"
    )
    process = await start(python_bot(tmp_path, source, limits={"memory": 40 * MB}))
    await said(process, "ready")
    process.rest()
    await asyncio.sleep(0.2)
    (tmp_path / "go").touch()
    for member in working_in(tmp_path):
        member.resume()
    assert (await process.exited).out_of_memory
