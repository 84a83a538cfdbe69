"""Runs the commands that come before play: a bot's build steps, and a test of the sandbox."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path

from tourney._errors import BotFailure, TourneyError
from tourney._text import command_line
from tourney.botfiles.manifest import check_folder_size
from tourney.config.model import Bot
from tourney.process.exits import with_output
from tourney.process.jobs import build_job, confine
from tourney.process.keeper.messages import Job
from tourney.process.keeper.system import MISSING
from tourney.process.keeper_client import KeeperClient
from tourney.sandbox.settings import WITHOUT_A_SANDBOX, Sandbox

_SECONDS_BETWEEN_MEASUREMENTS = 0.5
_INTERRUPTIBLE_WAIT = 0.2
"""The longest single wait for a build, in seconds.

It is short since Ctrl-C does not end a wait on Windows.
"""


def build(
    bot: Bot,
    *,
    sandbox: bool,
    network: bool,
    hidden: Sequence[Path] = (),
    abandoned: Callable[[], bool] = lambda: False,
) -> None:
    """Run the steps in order, within `limits.build` for all together. Nothing that they start is left.

    `network` and `hidden` matter only in a sandbox. Raises BotFailure if the bot is at fault, and
    TourneyError if the machine is.
    """
    deadline = time.monotonic() + bot.limits.build
    measure_at = time.monotonic() + _SECONDS_BETWEEN_MEASUREMENTS if sandbox else math.inf
    for step in bot.build:
        with _gateway_if(sandbox and network) as gateway:
            settings = Sandbox(None, tuple(hidden), gateway) if sandbox else None
            keeper = KeeperClient(bot.name, build_job(bot, step, settings))
            try:
                while not keeper.ended.done() and time.monotonic() < deadline and not abandoned():
                    wait([keeper.ended], _INTERRUPTIBLE_WAIT)
                    if time.monotonic() > measure_at:
                        measure_at = _check_growth(bot)
            finally:
                keeper.kill()
                ending = keeper.ended.result()
        keeper.started.result()
        subject = f"build step `{command_line(*step)}`"
        if ending.machine_failure:
            raise TourneyError(with_output(f"Bot {bot.name}: {subject} {ending.describe()}", keeper.tail()))
        if ending.code == 0 and not ending.stopped:
            continue
        late = ending.stopped and not (ending.memory_limit or ending.process_limit)
        outcome = f"passed `limits.build`, {bot.limits.build:g} s" if late else ending.describe()
        if sandbox and not network and not late:
            outcome += " (downloads would need `build_network: true`)"
        raise BotFailure(bot.name, with_output(f"{subject} {outcome}", keeper.tail()), "build")


def _check_growth(bot: Bot) -> float:
    """Raise BotFailure if a running build is filling the disk. Otherwise return when to measure again."""
    began = time.thread_time()
    try:
        check_folder_size(bot)
    except BotFailure as failure:
        raise BotFailure(bot.name, f"during its build, {failure.reason}", "build") from None
    # Measuring a large folder may take at most a tenth of a core.
    return time.monotonic() + max(_SECONDS_BETWEEN_MEASUREMENTS, 10 * (time.thread_time() - began))


def _gateway_if(wanted: bool) -> AbstractContextManager[Path | None]:
    if not wanted:
        return nullcontext()
    from tourney.sandbox.gateway import gateway

    return gateway()


@cache
def require_sandbox() -> None:
    """Run a command in a real sandbox. Raises TourneyError, with the fix, if that fails."""
    if MISSING:
        raise TourneyError(f"The sandbox needs {MISSING}. {WITHOUT_A_SANDBOX}")
    from tourney.sandbox.bubblewrap import fix_for

    job = Job(argv=["/bin/sh", "-c", ":"], cwd="/", env={})
    confine(job, Bot("probe"), Sandbox(None), processes=16, building=False)
    keeper = KeeperClient("probe", job)
    ending = keeper.ended.result()
    if ending.code != 0:
        said = keeper.tail() or ending.describe()
        raise TourneyError(f"The sandbox does not work here: {said}\n{fix_for(said)}\n{WITHOUT_A_SANDBOX}")
