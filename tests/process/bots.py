"""Small real bots, and ways to watch them that do not depend on the machine's speed."""

import asyncio
import functools
import os
import time
from pathlib import Path
from textwrap import dedent

import psutil

from tourney.config.model import Bot, Limits
from tourney.process.bot_process import launch

PATIENCE = 60


def in_a_loop(test):
    """Lets a test be a coroutine."""

    @functools.wraps(test)
    def run(*arguments, **fixtures):
        asyncio.run(test(*arguments, **fixtures))

    return run


def write(folder, files):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text), encoding="utf-8")
    return folder


def python_bot(folder, source, *, limits=None, **keys):
    """The modules os, signal, sys and time are imported for it."""
    write(folder, {"bot.py": "import os, signal, sys, time\n" + dedent(source)})
    keys = {"owns_dir": True, "limits": Limits(**limits or {}), **keys}
    return Bot(folder.name, dir=str(folder), script=str(folder / "bot.py"), **keys)


def shell_bot(folder, source, **keys):
    folder.mkdir(parents=True, exist_ok=True)
    return Bot(folder.name, dir=str(folder), command=("sh", "-c", dedent(source)), owns_dir=True, **keys)


async def start(bot, *, log=None, sandbox=None, echo=False):
    return await launch(bot, env={"TOURNEY_TOKEN": "token"}, log=log, sandbox=sandbox, echo=echo)


async def output_of(bot, **options):
    """What a bot prints, which must end well."""
    process = await start(bot, **options)
    ending = await process.exited
    assert ending.code == 0, (ending, process.tail())
    return process.tail()


async def said(process, word):
    while word not in process.tail():
        assert not process.exited.done(), (process.exited.result(), process.tail())
        await asyncio.sleep(0.01)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def working_in(folder):
    """The live processes whose working directory this is, wherever they are in the tree."""
    found = []
    for process in psutil.process_iter():
        try:
            if process.cwd() == os.path.realpath(folder) and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
        except psutil.Error:
            continue
    return found


SCATTERS = """
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    done, report = os.pipe()
    for kind in ("child", "new session", "orphan"):
        if os.fork() == 0:
            if kind != "child":
                os.setsid()
            if kind == "orphan" and os.fork():
                os._exit(0)
            os.write(report, b".")
            time.sleep(120)
            os._exit(0)
        os.read(done, 1)
    os.write(1, b"ready\\n")
"""
"""Leaves three more processes that ignore SIGTERM."""
