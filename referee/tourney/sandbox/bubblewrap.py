"""Wraps a command in bubblewrap. docs/sandbox.md says what that stops."""

import os
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tourney._errors import TourneyError
from tourney.config.model import Bot
from tourney.sandbox.downloads import (
    GATEWAY_PORT,
    download_paths,
    download_settings,
    download_variables,
    maven_settings,
)
from tourney.sandbox.mounts import mounts
from tourney.sandbox.seccomp import seccomp_filter
from tourney.sandbox.settings import WITHOUT_A_SANDBOX, Sandbox
from tourney.sandbox.toolchains import toolchain_search_path, toolchain_settings

_HOME = "/tmp"
_SCRATCH = 64_000_000
_BUILD_SCRATCH = 4_000_000_000
_LARGEST_FILE = 4_000_000_000
_USER = "1000"
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--uid", _USER, "--gid", _USER, "--hostname", "sandbox"),
    *("--die-with-parent", "--new-session"),
)
_STATUS_FILE = 100
_OPEN_PORT = Path(__file__).with_name("_open_port.py")


class Wrapped(NamedTuple):
    """The bubblewrap command that runs another command inside the sandbox."""

    argv: list[str]
    files: dict[int, bytes]
    """The content of each file descriptor that bubblewrap reads."""
    status_file: int
    """The file descriptor to which bubblewrap writes whether the command ran."""


def inner_environment(sandbox: Sandbox) -> dict[str, str]:
    """Return the environment that a sandboxed command gets in place of the runner's."""
    env = {"PATH": toolchain_search_path(), "HOME": _HOME, "USER": "bot", "LANG": "C.UTF-8"}
    # .NET would otherwise map its code through a file of 2 TB, which the limit on file size forbids.
    env["DOTNET_EnableWriteXorExecute"] = "0"
    return env | toolchain_settings() | (download_variables() if sandbox.gateway else {})


def wrap(
    bot: Bot,
    sandbox: Sandbox,
    argv: Sequence[str],
    *,
    cwd: str,
    env: Mapping[str, str],
    processes: int,
    building: bool,
) -> Wrapped:
    """Wrap a command of this bot. The result must be run with an empty environment."""
    bwrap, prlimit = _tool("bwrap", "bubblewrap"), _tool("prlimit", "util-linux")
    files: dict[int, bytes] = {}

    def descriptor(content: bytes) -> str:
        number = _STATUS_FILE + 1 + len(files)
        files[number] = content
        return str(number)

    options = [*_ISOLATION, "--json-status-fd", str(_STATUS_FILE)]
    options += ["--proc", "/proc", "--dev", "/dev", "--size", str(_SCRATCH), "--tmpfs", "/dev/shm"]
    options += ["--size", str(_BUILD_SCRATCH if building else _SCRATCH), "--tmpfs", _HOME]
    outside = [*download_paths(), sandbox.gateway] if sandbox.gateway else []
    outside += [sandbox.sockets.absolute()] if sandbox.sockets else []
    options += mounts(bot, outside, sandbox.hidden, building=building)
    for path, text in _generated_files(sandbox, building=building).items():
        options += ["--file", descriptor(text.encode()), path]
    options += ["--dir", cwd, "--chdir", cwd, "--remount-ro", "/dev", "--remount-ro", "/"]
    if program := seccomp_filter(building=building):
        options += ["--seccomp", descriptor(program)]
    # The bot's variables take effect only inside: LD_PRELOAD must not reach bubblewrap itself.
    options.append("--clearenv")
    for name, value in env.items():
        options += ["--setenv", name, value]

    limits = ["--core=0", f"--fsize={_LARGEST_FILE}"]
    if _kernel_counts_each_sandbox():
        # One more for the sandbox's own first process.
        limits.append(f"--nproc={_within_our_own_limit(processes + 1)}")
    # Options go through a file, since anyone on the machine can read a command line.
    arguments = descriptor(b"".join(os.fsencode(option) + b"\0" for option in options))
    command = [prlimit, *limits, "--", *argv]
    if sandbox.gateway:
        command = [
            sys.executable,
            "-I",
            "-S",
            str(_OPEN_PORT),
            str(GATEWAY_PORT),
            str(sandbox.gateway),
            *command,
        ]
    return Wrapped([bwrap, "--args", arguments, "--", *command], files, _STATUS_FILE)


def kernel_counts_processes() -> bool:
    """Tell whether the kernel holds a sandbox to its number of processes. It exempts the machine's root."""
    assert sys.platform == "linux"
    # In a user namespace, root can go by another number. The files of /proc are root's under any.
    return _kernel_counts_each_sandbox() and os.getuid() not in (0, Path("/proc/version").stat().st_uid)


def fix_for(complaint: str) -> str:
    """Say what to do about an error that bubblewrap printed when it started."""
    if "Unknown option" in complaint:
        return (
            "Install bubblewrap 0.8 or later. Where it is older, as on Ubuntu 22.04, take conda-forge's:\n"
            "  micromamba create -y -p ~/bubblewrap -c conda-forge bubblewrap  # or conda create\n"
            "  sudo ln -s ~/bubblewrap/bin/bwrap /usr/local/bin/bwrap"
        )
    bwrap = os.path.realpath(_tool("bwrap", "bubblewrap"))
    profile = f'abi <abi/4.0>, profile tourney-bwrap "{bwrap}" flags=(unconfined) {{ userns, }}'
    return (
        "Bubblewrap needs user namespaces. On Ubuntu 24.04 and later, allow them for it alone:\n"
        f"  echo {shlex.quote(profile)} | sudo tee /etc/apparmor.d/tourney-bwrap\n"
        "  sudo apparmor_parser -r /etc/apparmor.d/tourney-bwrap\n"
        "Elsewhere `user.max_user_namespaces` must not be 0. A container must be allowed to make them."
    )


def _generated_files(sandbox: Sandbox, *, building: bool) -> dict[str, str]:
    # Java, among others, looks up its user and its host.
    files = {"/etc/passwd": f"bot:x:{_USER}:{_USER}::{_HOME}:/bin/sh\n", "/etc/group": f"bot:x:{_USER}:\n"}
    files["/etc/hosts"] = "127.0.0.1 localhost sandbox\n"
    if sandbox.gateway:
        files |= {os.path.join(_HOME, name): text for name, text in download_settings().items()}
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
        raise TourneyError(f"The sandbox needs `{name}`, which is missing. {fix} {WITHOUT_A_SANDBOX}")
    return str(Path(found).absolute())


def _kernel_counts_each_sandbox() -> bool:
    """Tell whether the kernel limits each sandbox's processes by themselves.

    Before Linux 5.14 the limit covers all of a user's, outside the sandbox too.
    """
    assert sys.platform == "linux"
    major, minor, *_ = os.uname().release.replace("-", ".").split(".")
    return (int(major), int(minor)) >= (5, 14)
