"""Wraps a job in bubblewrap. docs/sandbox.md says what that stops."""

import os
import shutil
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tourney._errors import TourneyError
from tourney.config.model import Bot
from tourney.processes.keeper.messages import SANDBOX_STATUS, Job
from tourney.processes.keeper.system import LINUX
from tourney.processes.keeping import Kept
from tourney.processes.mounts import mounts
from tourney.processes.toolchains import toolchain_paths, toolchain_settings

HOME = "/tmp"
SCRATCH = 64_000_000
BUILD_SCRATCH = 4_000_000_000
_USER = 1000
_BUBBLEWRAPS_OWN_PROCESSES = 2
_WAY_OUT = "To play without a sandbox, set `sandbox: false`; bots can then read and change all that you can."


@dataclass(frozen=True)
class Sandbox:
    socket: Path | None
    """The referee's socket, which must exist. It has the same path inside."""
    hidden: tuple[Path, ...] = ()
    """What must stay unseen even if it lies within a toolchain or the bot's own folder."""
    network: bool = False


@cache
def require_sandbox() -> None:
    """Run a command in a real sandbox. Raises TourneyError, with the mend, if that fails."""
    if not LINUX:
        raise TourneyError(f"The sandbox needs Linux, or a Linux virtual machine. {_WAY_OUT}")
    job = Job(argv=["/bin/sh", "-c", ":"], cwd="/", env={}, processes=16)
    enclose(job, Bot("probe"), Sandbox(None), building=False)
    kept = Kept("probe", job)
    ending = kept.ended.result()
    if ending.code != 0:
        said = kept.tail() or ending.describe()
        raise TourneyError(f"The sandbox does not work here: {said}\n{_mend(said)}\n{_WAY_OUT}")


def inner_environment(sandbox: Sandbox) -> dict[str, str]:
    """All that a sandboxed command gets in place of the runner's environment."""
    shown = toolchain_paths()
    path = [
        str(folder)
        for folder in map(Path, [*os.get_exec_path(), "/usr/local/bin", "/usr/bin", "/bin"])
        if any(folder.is_relative_to(tool) or folder == tool.parent for tool in shown)
    ]
    env = {"PATH": os.pathsep.join(dict.fromkeys(path)), "HOME": HOME, "USER": "bot", "LANG": "C.UTF-8"}
    if sandbox.network:
        from tourney.processes.downloads import download_variables

        env |= download_variables()
    return env | toolchain_settings()


def enclose(job: Job, bot: Bot, sandbox: Sandbox, *, building: bool) -> None:
    """Change the job into one that runs the same command inside."""
    from tourney.processes.system_calls import forbidden_calls

    bwrap, prlimit = _tool("bwrap", "bubblewrap"), _tool("prlimit", "util-linux")
    files: dict[int, bytes] = {}

    def descriptor(content: bytes) -> str:
        number = SANDBOX_STATUS + 1 + len(files)
        files[number] = content
        return str(number)

    options = ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
    options += ["--uid", str(_USER), "--gid", str(_USER), "--hostname", "sandbox"]
    options += ["--die-with-parent", "--new-session", "--json-status-fd", str(SANDBOX_STATUS)]
    options += ["--proc", "/proc", "--dev", "/dev", "--size", str(SCRATCH), "--tmpfs", "/dev/shm"]
    options += ["--size", str(BUILD_SCRATCH if building else SCRATCH), "--tmpfs", HOME]
    made_up, outside = _identity(), []
    if sandbox.network:
        from tourney.processes.downloads import download_paths, download_settings

        options.append("--share-net")
        made_up |= {f"{HOME}/{name}": text for name, text in download_settings().items()}
        outside = download_paths()
        del made_up["/etc/hosts"]
    if sandbox.socket:
        outside.append(sandbox.socket.absolute())
    options += mounts(bot, outside, sandbox.hidden, building=building)
    for path, text in made_up.items():
        options += ["--file", descriptor(text.encode()), path]
    options += ["--dir", job.cwd, "--chdir", job.cwd, "--remount-ro", "/dev", "--remount-ro", "/"]
    if program := forbidden_calls(building=building):
        options += ["--seccomp", descriptor(program)]
    # The bot's variables take effect only inside: LD_PRELOAD must not reach bubblewrap itself.
    options.append("--clearenv")
    for name, value in job.env.items():
        options += ["--setenv", name, value]

    assert job.processes
    limits = ["--core=0", *([f"--nproc={job.processes + 1}"] if _kernel_counts_each_sandbox() else [])]
    # Options go through a file, since anyone on the machine can read a command line.
    arguments = descriptor(b"".join(os.fsencode(option) + b"\0" for option in options))
    job.argv = [bwrap, "--args", arguments, "--", prlimit, *limits, "--", *job.argv]
    job.cwd, job.env, job.sandbox_files = "/", {}, files
    job.processes += _BUBBLEWRAPS_OWN_PROCESSES


def _identity() -> dict[str, str]:
    """Java, among others, looks up its user and its host."""
    return {
        "/etc/passwd": f"bot:x:{_USER}:{_USER}::{HOME}:/bin/sh\n",
        "/etc/group": f"bot:x:{_USER}:\n",
        "/etc/hosts": "127.0.0.1 localhost sandbox\n",
    }


def _tool(name: str, package: str) -> str:
    # `prlimit` runs inside, where only the system's own is sure to be seen.
    found = shutil.which(name) if name == "bwrap" else shutil.which(name, path=os.defpath)
    if not found:
        mend = f"Install it, for example with `sudo apt install {package}`."
        raise TourneyError(f"The sandbox needs `{name}`, which is missing. {mend} {_WAY_OUT}")
    return str(Path(found).absolute())


def _kernel_counts_each_sandbox() -> bool:
    """Before Linux 5.14 the limit on processes covers all of a user's, outside the sandbox too."""
    assert sys.platform == "linux"
    major, minor, *_ = os.uname().release.replace("-", ".").split(".")
    return (int(major), int(minor)) >= (5, 14)


def _mend(complaint: str) -> str:
    if "Unknown option" in complaint:
        return "Install bubblewrap 0.8 or later."
    return (
        "Bubblewrap needs user namespaces. On Ubuntu 24.04 and later, allow them with "
        "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`; elsewhere check that "
        "`sysctl user.max_user_namespaces` is not 0. A container must be started with leave to make them."
    )
