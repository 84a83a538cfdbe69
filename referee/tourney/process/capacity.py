"""Works out how many workers and bots this machine can hold."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

from tourney._errors import TourneyError
from tourney._text import counted
from tourney.config.model import Config

_FILES_OF_A_PROCESS = 40
"""How many files a runner or a worker has open before any bot or worker is counted, with room to spare."""
_FILES_FOR_A_BOT = 4
_FILES_FOR_A_WORKER = 6
_MEMORY_OF_A_WORKER = 150_000_000
_USUAL_BOT_MEMORY = 150_000_000
"""The memory that a bot is assumed to need.

Few bots come near their limit. To plan with the limit would keep most of a machine idle.
"""
_MOST_LIVE_BOTS = 128
_WANTED_FILES = 4096
_CGROUP = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """Count the cores that this process may use, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for quota in (_numbers("cpu.max"), _numbers("cpu/cpu.cfs_quota_us") + _numbers("cpu/cpu.cfs_period_us")):
        if len(quota) == 2:
            cores = min(cores, math.ceil(quota[0] / quota[1]))
    return max(1, cores)


def max_workers(config: Config) -> int:
    """Return how many workers can each seat the largest table. Raises TourneyError if not even one can."""
    seats = _seats(config)
    by_files = (_open_files(seats) - _FILES_OF_A_PROCESS) // _FILES_FOR_A_WORKER
    by_memory = _memory() // (_MEMORY_OF_A_WORKER + seats * _bot_memory(config))
    return max(1, min(by_files, by_memory))


def max_live_bots(workers: int, config: Config) -> int:
    """Return how many bot processes each worker may keep. It is at least the largest table's seats.

    Raises TourneyError if the limit on open files is too low for one table.
    """
    seats = _seats(config)
    by_files = (_open_files(seats) - _FILES_OF_A_PROCESS) // _FILES_FOR_A_BOT
    by_memory = (_memory() // workers - _MEMORY_OF_A_WORKER) // _bot_memory(config)
    return max(seats, min(by_files, by_memory, _MOST_LIVE_BOTS))


def _seats(config: Config) -> int:
    return max(game.players for game in config.games)


def _bot_memory(config: Config) -> int:
    """Estimate the mean memory that a bot needs.

    A bot that was given more than the tournament's limit is taken to need half of what it was given.
    """
    needs = [
        limit // 2 if limit > config.limits.memory else min(limit, _USUAL_BOT_MEMORY)
        for limit in (bot.limits.memory for bot in config.bots)
    ]
    return max(1, sum(needs) // max(1, len(needs)))


def allow_many_files() -> int:
    """Raise the limit on open files if that is allowed, and return it."""
    if sys.platform == "win32":
        return _WANTED_FILES
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _WANTED_FILES if hard == resource.RLIM_INFINITY else min(hard, _WANTED_FILES)
    if soft == resource.RLIM_INFINITY:
        return wanted
    if soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            soft = wanted
    return soft


def _open_files(seats: int) -> int:
    soft = allow_many_files()
    needed = _FILES_OF_A_PROCESS + seats * _FILES_FOR_A_BOT
    if soft < needed:
        raise TourneyError(
            f"A process may have only {counted(soft, 'file')} open, and a table of {seats} needs {needed}. "
            f"Raise the limit, for example with `ulimit -n {_WANTED_FILES}`."
        )
    return soft


def _memory() -> int:
    """Return the bytes that a run may plan with: most of the machine's memory, or of a container's."""
    try:
        total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    except (AttributeError, ValueError, OSError):  # Windows lacks the function, and some builds the name.
        import psutil

        total = psutil.virtual_memory().total
    return min([total, *_numbers("memory.max"), *_numbers("memory/memory.limit_in_bytes")]) * 3 // 4


def _numbers(name: str) -> list[int]:
    """Read the numbers in a file of the control group. There are none for "max", for -1, or off Linux."""
    try:
        return [int(word) for word in (_CGROUP / name).read_text().split() if word.isdigit()]
    except OSError:
        return []
