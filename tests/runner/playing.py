"""Real runs for tests: configs, misbehaving bots, and what is left behind."""

import json
import os
import shlex
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

import tourney
from tests.support import TOURNEY

BOTS = Path(__file__).parent / "bots"


def unruly(name, does="nothing", *, limits=None, env=None, **params):
    script = str(BOTS / "unruly.py")
    return {
        "name": name,
        "script": script,
        "params": {"does": does, **params},
        "limits": limits or {},
        "env": env or {},
    }


def timed(name, **params):
    return {"name": name, "script": str(BOTS / "timed.py"), "params": params}


def raw(sends, **keys):
    return {"name": sends, "script": str(BOTS / "raw.py"), "params": {"sends": sends}, **keys}


def liner(name="liner", *, limits=None, **params):
    script = str(BOTS / "liner.py")
    return {"name": name, "protocol": "stdio", "script": script, "params": params, "limits": limits or {}}


def config(*bots, **keys):
    untrusted = keys.get("sandbox") or any(isinstance(bot, dict) and bot.get("remote") for bot in bots)
    return {
        "games": ["balloon-cup"],
        "bots": list(bots),
        "matches": 2,
        "seed": 2**64 if untrusted else 1,
        "luck": False,
        "workers": 1,
        **keys,
    }


def play(out, *bots, **keys):
    return tourney.run(config(*bots, **keys), out=out, progress=False)


def config_file(folder, *bots, **keys):
    path = Path(folder, "config.yaml")
    path.write_text(json.dumps(config(*bots, **keys)))
    return path


def faults_of(run, bot):
    return [f for match in run.matches(bot=bot) for f in match["faults"] if match["bots"][f["seat"]] == bot]


def timeless(run):
    """The records without what depends on a clock: thinking times, and the times and output in details."""
    records = [run.record(match["id"]) for match in run.matches()]
    for record in records:
        del record.thinking_us[:]
        for fault in record.faults:
            fault.detail = ""
    return records


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def stored(folder):
    try:
        return len(tourney.open_run(folder).matches())
    except tourney.TourneyError:
        return 0


def said(folder, text):
    return any(text in log.read_text(errors="replace") for log in Path(folder).glob("output/*"))


@contextmanager
def running(*arguments, **options):
    """The real command in the background, in a process group of its own as at a terminal."""
    command = [*TOURNEY, *map(str, arguments)]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdout=pipe, stderr=pipe, text=True, start_new_session=True, **options
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def invitation(runner, variables):
    """The environment that the runner prints for a bot that it does not start."""
    exports = (shlex.split(line)[1] for line in runner.stderr if line.startswith("  export "))
    return dict(next(exports).split("=", 1) for _ in range(variables))


def descendants(pid=None):
    return psutil.Process(pid or os.getpid()).children(recursive=True)


def workers_of(process):
    return psutil.Process(process.pid).children()


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            living += [process] if process.is_running() and process.status() != psutil.STATUS_ZOMBIE else []
    return living


def processes_of(run):
    """How many processes of each `timed` bot played."""
    noted = {(move["bot"], move["note"]) for move in run.moves() if move["note"]}
    return Counter(bot for bot, _ in noted)
