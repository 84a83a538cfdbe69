"""Installs tourney into other Pythons: conda-forge's, and its build for Windows under Wine.

It needs uv, micromamba, and Debian's `wine`, `wine64` and `gcc-mingw-w64-x86-64-win32`.
"""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from tests.runner.playing import wait_until
from tests.support import ROOT

# Wine 8 lacks this library of Windows 10, which pydantic's core and other Rust code load.
BCRYPT_PRIMITIVES = """
int __stdcall SystemFunction036(void *buffer, unsigned long size);
__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long size) {
  return (char)SystemFunction036(buffer, size) != 0;
}
"""
MINGW = "x86_64-w64-mingw32-gcc"
# Debian's Wine does not reserve the addresses that Windows programs need. If Linux places the heap at random,
# it now and then takes one of them, and that process cannot start.
WINE = ["setarch", "--addr-no-randomize", "wine"]


class WineServer:
    """The process that is Windows to all programs of one Wine prefix.

    If it crashes, those programs wait for ever. So they are then killed.
    """

    def __init__(self, env):
        self._env = env

    def start(self):
        quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        self._process = subprocess.Popen(
            ["wineserver", "--foreground", "--persistent"], env=self._env, **quiet
        )
        # A program that finds no server would start its own.
        wait_until(
            lambda: any(each.laddr for each in psutil.Process(self._process.pid).net_connections("unix"))
        )
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()
        # The first program also starts Wine's services, which must not inherit a test's pipes.
        call(*WINE, "winecfg", "-v", "win10", env=self._env)

    @property
    def has_crashed(self):
        return self._process.returncode is not None

    def stop(self):
        subprocess.run(["wineserver", "--kill"], env=self._env)
        self._watcher.join()

    def _watch(self):
        self._process.wait()
        mark = f"WINEPREFIX={self._env['WINEPREFIX']}".encode()
        # By thread, since a program whose first thread has ended shows no environment.
        for pid in psutil.pids():
            with suppress(OSError):
                for thread in Path(f"/proc/{pid}/task").iterdir():
                    with suppress(OSError):
                        if mark in (thread / "environ").read_bytes().split(b"\0"):
                            os.kill(pid, signal.SIGKILL)


@dataclass
class Install:
    python: list[str]
    env: dict[str, str]
    server: WineServer | None = None

    @property
    def prefix(self):
        return Path(self.env["WINEPREFIX"])

    def start(self, *arguments):
        """Start tourney. Its streams are pipes, since Wine's Python cannot use a file of Linux as one."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen([*self.python, "-m", "tourney", *map(str, arguments)], env=self.env, **pipes)

    def tourney(self, *arguments, code=0):
        """Run tourney, check its exit code, and return its stdout, which must be UTF-8."""
        with self.start(*arguments) as process:
            try:
                output, errors = process.communicate(timeout=900)
            finally:
                process.kill()
        assert process.returncode == code, (output + errors).decode()
        assert b"Warning" not in errors and b"Traceback" not in errors, errors.decode()
        return output.decode()

    def plays_the_quickstart(self):
        # Only Linux credits a bot for load, and this test must not depend on the machine's speed.
        config = (ROOT / "tournaments/quickstart.yaml").read_text() + "limits: {bank: 120s}\n"
        Path("quickstart.yaml").write_text(config)
        summary = self.json("run", "quickstart.yaml")
        assert summary["complete"]
        assert [table["rows"][-1]["bot"] for table in summary["tables"]] == ["random", "random"]
        assert not any(row["faults"] for table in summary["tables"] for row in table["rows"])

    def plays_a_duel_with_luck(self):
        options = "--game", "pickomino", "--luck", "--seed", 1, "--workers", 1, "--require", "stronger"
        assert self.json("duel", "greedy", "random", *options)["luck_taken_out"]

    def json(self, *arguments):
        return json.loads(self.tourney(*arguments, "--format", "json"))


def need(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"needs {', '.join(missing)}")


def call(*command, **options):
    # Not a pipe: Wine's own services would inherit it, and hold it open.
    with tempfile.TemporaryFile() as output:
        done = subprocess.run(list(map(str, command)), stdout=output, stderr=output, **options)
        output.seek(0)
        assert done.returncode == 0, output.read().decode(errors="replace")


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_"))}


def conda_python(folder, version, *options):
    call("micromamba", "create", "--yes", "--prefix", folder, "--channel", "conda-forge", *options, version)


def install_tourney(*options):
    call("uv", "pip", "install", "--constraints", ROOT / ".ci/constraints.txt", *options, ROOT)


def on_conda(folder):
    need("micromamba", "uv")
    conda_python(folder, "python=3.14")
    install_tourney("--python", folder / "bin/python")
    return Install([str(folder / "bin/python")], clean_environment())


@contextmanager
def under_wine(folder: Path):
    """tourney in a virtualenv, as most have it. There python.exe is a launcher, and Python its child."""
    need("micromamba", "uv", "setarch", "wine", "wineserver", MINGW)
    base, venv, prefix = folder / "python", folder / "venv", folder / "wine"
    env = clean_environment() | {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "LC_ALL": "C.UTF-8",
        # No .NET, browser or debugger; and conda's C library, which numpy needs, in place of Wine's.
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b",
    }
    conda_python(base, "python=3.12", "--platform", "win-64")
    prefix.mkdir()
    server = WineServer(env)
    try:
        server.start()
        library = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
        call(MINGW, "-shared", "-x", "c", "-", "-o", library, "-ladvapi32", input=BCRYPT_PRIMITIVES.encode())
        make_venv = [*WINE, base / "python.exe", "-m", "venv", "--without-pip", windows_path(venv)]
        subprocess.run(make_venv, env=env, input=b"", capture_output=True, check=True)
        for_windows = ["--python-platform", "windows", "--python-version", "3.12"]
        install_tourney("--target", venv / "Lib/site-packages", *for_windows)
        yield Install([*WINE, str(venv / "Scripts/python.exe")], env, server)
    finally:
        server.stop()


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")
