"""The terms of a sandbox, and whether this machine can give one. `bubblewrap` loads only when needed."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tourney._errors import TourneyError
from tourney.config.model import Bot
from tourney.process.keeper.messages import Job
from tourney.process.keeper.system import LINUX
from tourney.process.keeper_client import Kept

WAY_OUT = "To play without a sandbox, set `sandbox: false`; bots can then read and change all that you can."


@dataclass(frozen=True)
class Sandbox:
    socket: Path | None
    """The referee's socket, which must exist. It has the same path inside."""
    hidden: tuple[Path, ...] = ()
    """What must stay unseen even if it lies within a toolchain or the bot's own folder."""
    network: bool = False


@cache
def require_sandbox() -> None:
    """Run a command in a real sandbox. Raises TourneyError, with the fix, if that fails."""
    if not LINUX:
        raise TourneyError(f"The sandbox needs Linux, or a Linux virtual machine. {WAY_OUT}")
    from tourney.sandbox.bubblewrap import enclose

    job = Job(argv=["/bin/sh", "-c", ":"], cwd="/", env={}, processes=16)
    enclose(job, Bot("probe"), Sandbox(None), building=False)
    kept = Kept("probe", job)
    ending = kept.ended.result()
    if ending.code != 0:
        said = kept.tail() or ending.describe()
        raise TourneyError(f"The sandbox does not work here: {said}\n{_mend(said)}\n{WAY_OUT}")


def _mend(complaint: str) -> str:
    if "Unknown option" in complaint:
        return "Install bubblewrap 0.8 or later."
    return (
        "Bubblewrap needs user namespaces. On Ubuntu 24.04 and later, allow them with "
        "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; elsewhere check that "
        "`sysctl user.max_user_namespaces` is not 0. A container must be started with leave to make them."
    )
