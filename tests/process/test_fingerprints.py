import os
import shutil
from dataclasses import replace

import pytest

from tests.process.bots import write
from tourney.botfiles import fingerprints
from tourney.botfiles.fingerprints import FileWatch, fingerprint
from tourney.botfiles.sources import bot_files, fingerprinted_files
from tourney.config.model import Bot

SHARED = {
    "mine.py": """
        import random, helper
        from brain import deep
        def load():
            import importlib
            importlib.import_module("late")
            return open("weights.bin")
    """,
    "helper.py": "import mine",
    "late.py": "",
    "brain/__init__.py": "",
    "brain/deep.py": "from . import deeper",
    "brain/deeper.py": "",
    "brain/unused.py": "",
    "random.py": "",
    "other_bot.py": "",
    "tournament.yaml": "",
    "weights.bin": "",
    "book.txt": "",
}
MODULES = {"mine.py", "helper.py", "late.py", "brain/__init__.py", "brain/deep.py", "brain/deeper.py"}

OWN = {
    "bot.yaml": "",
    ".gitignore": "/gen/\n",
    "Cargo.toml": "",
    "src/main.rs": "",
    "src/build/plan.rs": "",
    "data/book.json": "",
    "moves.log": "",
    "gen/stubs.rs": "",
    "target/release/crab": "",
    "target/out.rs": "",
    "node_modules/x/index.js": "",
    "env/pyvenv.cfg": "",
    "env/lib/site.py": "",
    "runs/first/output/x.py": "",
    "elsewhere/run.sqlite": "",
    "old/bot.yaml": "",
    "old/src/main.rs": "",
    "src/__pycache__/x.pyc": "",
}


def lone(folder, **keys):
    return Bot("mine", dir=str(write(folder, SHARED)), script=str(folder / "mine.py"), **keys)


def crab(folder):
    keys = {"command": ("target/release/crab", "moves.log"), "build": (("cargo", "build"),), "owns_dir": True}
    bot = Bot("crab", dir=str(write(folder, OWN)), **keys)
    (folder / "target/release/crab").chmod(0o755)
    return bot


def test_a_lone_script_is_itself_and_what_it_imports(tmp_path):
    bot = lone(tmp_path, params={"books": ["book.txt"]})
    assert set(fingerprinted_files(bot)) == MODULES
    assert set(bot_files(bot)) == MODULES | {"weights.bin", "book.txt"}
    assert set(bot_files(bot, confined=True)) == {"mine.py"}


def test_a_folder_is_its_sources(tmp_path):
    bot = crab(tmp_path)
    sources = {"Cargo.toml", "src/main.rs", "src/build/plan.rs"}
    assert set(fingerprinted_files(bot)) == sources
    others = {"bot.yaml", ".gitignore", "data/book.json", "moves.log", "gen/stubs.rs"}
    assert set(bot_files(bot)) == sources | others


def test_a_program_that_nothing_builds_counts_itself(tmp_path):
    bot = replace(crab(tmp_path), build=(), owns_dir=False)
    assert set(fingerprinted_files(bot)) == {"target/release/crab"}


def test_files_replaces_the_default(tmp_path):
    bot = replace(crab(tmp_path), files=("data", "**/main.rs", "target/release/crab"))
    assert set(fingerprinted_files(bot)) == {"data/book.json", "src/main.rs", "target/release/crab"}
    assert set(fingerprinted_files(lone(tmp_path / "lone", files=("*.bin",)))) == {"mine.py", "weights.bin"}


@pytest.mark.parametrize("make", [lone, crab])
def test_a_fingerprint_does_not_depend_on_the_place(tmp_path, make):
    assert fingerprint(make(tmp_path / "runs/build")) == fingerprint(make(tmp_path / "ñ [2]"))


def test_house_bots_are_their_own_sources():
    greedy = Bot("a", house="greedy")
    assert {"balloon_cup/greedy.py", "pickomino/greedy.py"} <= set(fingerprinted_files(greedy))
    assert fingerprint(greedy) == fingerprint(replace(greedy, name="b"))
    assert fingerprint(greedy) != fingerprint(Bot("a", house="random"))
    assert bot_files(greedy) == {}


def test_odd_files_are_no_trouble(tmp_path):
    folder = write(tmp_path / "entry", {"bot.py": "(" * 10_000, "nul.py": "\0", "../secret/key.py": ""})
    os.mkfifo(folder / "pipe.py")
    for name, target in {"loop": ".", "up": "..", "self.py": "self.py", "linked": "../secret"}.items():
        (folder / name).symlink_to(target)
    steps = (("cat", "../secret/key.py"),)
    bot = Bot("entry", dir=str(folder), script=str(folder / "bot.py"), owns_dir=True)
    assert set(fingerprinted_files(bot)) == {"bot.py", "nul.py", "linked/key.py"}
    assert set(bot_files(replace(bot, build=steps), confined=True)) == {"bot.py", "nul.py"}


@pytest.mark.parametrize(
    ("change", "counts"),
    [
        (lambda folder: write(folder, {"src/main.rs": "new"}), True),
        (lambda folder: write(folder, {"src/more/new.rs": ""}), True),
        (lambda folder: (folder / "src/main.rs").rename(folder / "src/lib.rs"), True),
        (shutil.rmtree, True),
        (lambda folder: write(folder, {"src/main.rs": ""}), False),
        (lambda folder: write(folder, {"moves.log": "1", "learnt.json": "1", "target/new.rs": "1"}), False),
    ],
    ids=["edited", "added", "renamed", "deleted", "saved unchanged", "played"],
)
def test_a_watch_sees_a_new_version_and_nothing_else(tmp_path, change, counts):
    bot = crab(tmp_path / "crab")
    watch = FileWatch(bot, fingerprint(bot))
    assert not watch.changed()
    change(tmp_path / "crab")
    assert watch.changed() == counts


def test_a_watch_reads_only_when_something_was_touched(tmp_path, monkeypatch):
    bot = crab(tmp_path)
    watch = FileWatch(bot, fingerprint(bot))
    monkeypatch.setattr(fingerprints, "_COARSEST_CLOCK_NS", -(10**9))
    assert not watch.changed()
    with monkeypatch.context() as patch:
        patch.setattr(fingerprints, "fingerprinted_files", None)
        assert not watch.changed()
    write(tmp_path, {"src/main.rs": "new"})
    assert watch.changed() and watch.changed()
