"""A small program in each starter's language is built and run in the sandbox, under the default limits."""

import asyncio
import shutil

import pytest

from tests.processes.bots import output_of, write
from tourney.config.model import Bot
from tourney.processes import build

PROGRAMS = {
    "node": (
        {"package.json": '{"name": "bot"}', "bot.js": "console.log('played')"},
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
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(bot CXX)\nadd_executable(bot bot.cc)",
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
