import asyncio
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from tests.process.bots import output_of, write
from tourney.botfiles.versions import fingerprint
from tourney.cli import main
from tourney.config import Limits, game_entry
from tourney.intake.arguments import bots_from_arguments
from tourney.process.build import build

GAMES = [game_entry("balloon-cup"), game_entry("pickomino")]


def freeze(*arguments, code=0):
    result = CliRunner().invoke(main, ["freeze", *arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def read(argument):
    return bots_from_arguments([argument], GAMES, Limits())[0]


def play(bot):
    build(bot, sandbox=False, network=False)
    return asyncio.run(output_of(bot))


def test_a_lone_script_is_copied_with_what_it_needs(here):
    source = "import helper; print(helper.WORD, open('book.txt').read())"
    write(here / "work", {"mine.py": source, "helper.py": "WORD = 'old'", "book.txt": "book", "other.py": ""})
    before = fingerprint(read("work/mine.py"))
    assert "tourney duel work/mine.py ./v1" in freeze("work/mine.py", "v1")
    shutil.rmtree("work")
    assert {file.name for file in (here / "v1").iterdir()} == {"bot.yaml", "mine.py", "helper.py", "book.txt"}
    assert fingerprint(read("v1")) == before
    assert play(read("v1")) == "old book"


def test_a_folder_keeps_its_settings_and_may_hold_its_own_copies(here):
    settings = """
        name: crab
        build: [mkdir -p build, cp source.sh build/crab]
        command: [build/crab, "two words", "007"]
        env: {N: 1, EMPTY: ""}
        params: {risk: 0.3, word: "1e3", nested: [{a: null}], lines: "a\\nñ: b"}
        games: [pickomino]
        limits: {move: 250ms, memory: 512MiB, faults_in_a_row: 0}
        max_processes: 1
    """
    write(here, {"bot.yaml": settings, "source.sh": '#!/bin/sh\necho "$@"', "build/stale": ""})
    (here / "source.sh").chmod(0o755)
    before = fingerprint(read("."))
    freeze(".", "old/v1")
    freeze(".", "old/v2")
    assert {file.name for file in (here / "old/v2").iterdir()} == {"bot.yaml", "source.sh"}
    assert read("old/v2") == replace(read("."), name="v2", dir=str(here / "old/v2"))
    assert fingerprint(read(".")) == fingerprint(read("old/v2")) == before
    assert play(read("old/v2")) == "two words 007"


@pytest.mark.parametrize("runs", ["script: ../lib/main.py", "command: [{python}, {here}/work/lib/main.py]"])
def test_files_outside_the_folder_come_along(here, runs):
    settings = runs.format(python=sys.executable, here=here)
    write(here / "work", {"bot/bot.yaml": settings, "bot/a.txt": "a", "lib/main.py": "print(*open('a.txt'))"})
    freeze("work/bot", "v1")
    shutil.rmtree("work")
    assert play(read("v1")) == "a"


def test_a_virtualenv_is_shared_and_that_is_said(here):
    write(here / "net", {"bot.yaml": "{script: net.py, python: .venv}", "net.py": ""})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "net/.venv"], check=True)
    assert f"still uses {here / 'net/.venv'}" in freeze("net", "v1")
    assert read("v1").python == read("net").python
    assert not (here / "v1/.venv").exists()


def test_nothing_is_overwritten(here):
    write(here, {"mine.py": "new", "v1/mine.py": "old", "file": "kept"})
    assert "already exists" in freeze("mine.py", "v1", code=2)
    assert "already exists" in freeze("mine.py", "file", code=2)
    assert "Cannot make" in freeze("mine.py", "file/v1", code=2)
    assert "no files of its own" in freeze("greedy", "v2", code=2)
    assert [(here / name).read_text() for name in ("v1/mine.py", "file")] == ["old", "kept"]
    assert not (here / "v2").exists()
