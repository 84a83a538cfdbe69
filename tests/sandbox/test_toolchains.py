"""The sandbox holds what each starter's language needs, or the machine is told what it lacks."""

import asyncio
import os
import shutil
import subprocess
import sys

import pytest

from tests.process.bots import in_a_loop, output_of, shell_bot, write
from tourney._errors import TourneyError
from tourney.config.model import Bot
from tourney.process.build import build, require_sandbox

PROGRAMS = {
    "node": (
        {"package.json": '{"name": "bot", "version": "1.0.0"}', "bot.js": "console.log('played')"},
        ["npm pack"],
        "node bot.js",
    ),
    "javac": (
        {"Bot.java": 'class Bot { public static void main(String[] a) { System.out.print("played"); } }'},
        ["javac Bot.java"],
        "java Bot",
    ),
    "go": (
        {"go.mod": "module bot", "bot.go": 'package main\nfunc main() { print("played") }'},
        ["go build -o build/ ."],
        "build/bot",
    ),
    "cargo": (
        {
            "Cargo.toml": '[package]\nname = "bot"\nversion = "0.1.0"',
            "src/main.rs": 'fn main() { print!("played") }',
        },
        ["cargo build"],
        "target/debug/bot",
    ),
    "cmake": (
        {
            "CMakeLists.txt": "project(bot CXX)\nadd_executable(bot bot.cc)",
            "bot.cc": '#include <cstdio>\nint main() { std::puts("played"); }',
        },
        ["cmake -B build", "cmake --build build"],
        "build/bot",
    ),
    "python3": (
        {"bot.py": "print('played')"},
        ["python3 -m venv --without-pip env"],
        "env/bin/python bot.py",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("tool", PROGRAMS)
def test_a_program_builds_and_runs_in_the_sandbox(tmp_path, sandbox, tool):
    if not shutil.which(tool):
        pytest.skip(f"needs {tool}")
    files, steps, command = PROGRAMS[tool]
    steps = tuple(tuple(step.split()) for step in steps)
    bot = Bot(
        tool, dir=str(write(tmp_path, files)), build=steps, command=tuple(command.split()), owns_dir=True
    )
    build(bot, sandbox=True, network=False)
    assert asyncio.run(output_of(bot, sandbox=sandbox)) == "played"


@pytest.mark.parametrize(
    "command",
    ["node -e 0", "java -version", "mvn -version", "go version", "cargo -V", "cmake --version", "g++ -v"],
)
@in_a_loop
async def test_toolchains_start_under_the_default_limits(tmp_path, sandbox, command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"needs {command.split()[0]}")
    await output_of(shell_bot(tmp_path, command), sandbox=sandbox)


@pytest.mark.parametrize(
    ("bwrap", "fix"),
    [
        (None, "apt install bubblewrap"),
        (
            "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1",
            "Permission denied.*profile.*/bwrap.*apparmor_parser",
        ),
        ("echo 'bwrap: Unknown option --disable-userns' >&2; exit 1", r"0\.8 or later.*conda-forge"),
    ],
)
def test_a_machine_without_a_sandbox_is_told_the_fix(tmp_path, sandbox, monkeypatch, bwrap, fix):
    if bwrap:
        write(tmp_path, {"bwrap": f"#!/bin/sh\n{bwrap}"})
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(TourneyError, match=f"(?s){fix}.*sandbox: false"):
        require_sandbox.__wrapped__()


def test_there_is_no_sandbox_on_the_portable_path():
    program = "from tourney.process.build import require_sandbox; require_sandbox()"
    env = {**os.environ, "TOURNEY_PORTABLE": "1"}
    done = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True)
    assert "The sandbox needs Linux" in done.stderr
