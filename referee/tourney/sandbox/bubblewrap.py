"""Wraps a job in bubblewrap. docs/sandbox.md says what that stops."""

import os
import shutil
import sys
from pathlib import Path

from tourney._errors import TourneyError
from tourney.config.model import Bot
from tourney.process.keeper.messages import SANDBOX_STATUS, Job
from tourney.sandbox.downloads import download_paths, download_settings, download_variables, maven_settings
from tourney.sandbox.mounts import mounts
from tourney.sandbox.settings import WAY_OUT, Sandbox
from tourney.sandbox.system_calls import forbidden_calls
from tourney.sandbox.toolchains import toolchain_search_path, toolchain_settings

_HOME = "/tmp"
_SCRATCH = 64_000_000
_BUILD_SCRATCH = 4_000_000_000
_LARGEST_FILE = 4_000_000_000
_USER = "1000"
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--uid", _USER, "--gid", _USER, "--hostname", "sandbox"),
    *("--die-with-parent", "--new-session", "--json-status-fd", str(SANDBOX_STATUS)),
)


def inner_environment(sandbox: Sandbox) -> dict[str, str]:
    """All that a sandboxed command gets in place of the runner's environment."""
    env = {"PATH": toolchain_search_path(), "HOME": _HOME, "USER": "bot", "LANG": "C.UTF-8"}
    return env | toolchain_settings() | (download_variables() if sandbox.network else {})


def enclose(job: Job, bot: Bot, sandbox: Sandbox, *, building: bool) -> None:
    """Change the job into one that runs the same command inside."""
    bwrap, prlimit = _tool("bwrap", "bubblewrap"), _tool("prlimit", "util-linux")
    files: dict[int, bytes] = {}

    def descriptor(content: bytes) -> str:
        number = SANDBOX_STATUS + 1 + len(files)
        files[number] = content
        return str(number)

    options = [*_ISOLATION, *(["--share-net"] if sandbox.network else [])]
    options += ["--proc", "/proc", "--dev", "/dev", "--size", str(_SCRATCH), "--tmpfs", "/dev/shm"]
    options += ["--size", str(_BUILD_SCRATCH if building else _SCRATCH), "--tmpfs", _HOME]
    outside = download_paths() if sandbox.network else []
    outside += [sandbox.socket.absolute()] if sandbox.socket else []
    options += mounts(bot, outside, sandbox.hidden, building=building)
    for path, text in _made_up_files(sandbox, building=building).items():
        options += ["--file", descriptor(text.encode()), path]
    options += ["--dir", job.cwd, "--chdir", job.cwd, "--remount-ro", "/dev", "--remount-ro", "/"]
    if program := forbidden_calls(building=building):
        options += ["--seccomp", descriptor(program)]
    # The bot's variables take effect only inside: LD_PRELOAD must not reach bubblewrap itself.
    options.append("--clearenv")
    for name, value in job.env.items():
        options += ["--setenv", name, value]

    assert job.processes
    limits = ["--core=0", f"--fsize={_LARGEST_FILE}"]
    if _kernel_counts_each_sandbox():
        # One more for the sandbox's own first process.
        limits.append(f"--nproc={_within_our_own_limit(job.processes + 1)}")
    # Options go through a file, since anyone on the machine can read a command line.
    arguments = descriptor(b"".join(os.fsencode(option) + b"\0" for option in options))
    job.argv = [bwrap, "--args", arguments, "--", prlimit, *limits, "--", *job.argv]
    job.cwd, job.env, job.sandbox_files = "/", {}, files


def _made_up_files(sandbox: Sandbox, *, building: bool) -> dict[str, str]:
    # Java, among others, looks up its user and its host.
    files = {"/etc/passwd": f"bot:x:{_USER}:{_USER}::{_HOME}:/bin/sh\n", "/etc/group": f"bot:x:{_USER}:\n"}
    if sandbox.network:
        files |= {os.path.join(_HOME, name): text for name, text in download_settings().items()}
    else:
        files["/etc/hosts"] = "127.0.0.1 localhost sandbox\n"
    if building:
        files.setdefault(f"{_HOME}/.m2/settings.xml", maven_settings([]))
        files["/etc/maven/settings.xml"] = "<settings/>"  # Debian's Maven insists on one.
    return files


def _within_our_own_limit(processes: int) -> int:
    import resource

    hard = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    return processes if hard == resource.RLIM_INFINITY else min(processes, hard)


def _tool(name: str, package: str) -> str:
    # `prlimit` runs inside, where only the system's own is sure to be seen.
    found = shutil.which(name) if name == "bwrap" else shutil.which(name, path=os.defpath)
    if not found:
        fix = f"Install it, for example with `sudo apt install {package}`."
        raise TourneyError(f"The sandbox needs `{name}`, which is missing. {fix} {WAY_OUT}")
    return str(Path(found).absolute())


def _kernel_counts_each_sandbox() -> bool:
    """Before Linux 5.14 the limit on processes covers all of a user's, outside the sandbox too."""
    assert sys.platform == "linux"
    major, minor, *_ = os.uname().release.replace("-", ".").split(".")
    return (int(major), int(minor)) >= (5, 14)
