import glob
import hashlib
import os
import shutil
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from tests.process.bots import write
from tourney._errors import BotFailure
from tourney.botfiles import behaviour, references, walk
from tourney.botfiles.manifest import by_name, manifest_of
from tourney.botfiles.versions import fingerprint, program_hashes, version
from tourney.botfiles.watch import CodeWatch
from tourney.config.model import Bot, Limits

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
    "runs/.last": "",
    "runs/first/run.sqlite": "",
    "runs/first/output/x.py": "",
    "runs/training/best.pt": "",
    "arena/league.sqlite": "",
    "arena/bots/.work/crab@1/main.rs": "",
    "elsewhere/run.sqlite": "",
    "old/bot.yaml": "",
    "old/src/main.rs": "",
    "src/__pycache__/x.pyc": "",
}


def bot_files(bot, trust="own"):
    return manifest_of(bot, trust).files


def fingerprinted_files(bot):
    manifest = manifest_of(bot)
    return manifest.sources | manifest.tools


def built_programs(bot):
    return by_name(bot, references.built_programs(bot))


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
    assert set(bot_files(bot, "sandboxed")) == {"mine.py"}


def test_a_folder_is_its_sources(tmp_path):
    bot = crab(tmp_path)
    sources = {"Cargo.toml", "src/main.rs", "src/build/plan.rs"}
    assert set(fingerprinted_files(bot)) == sources
    others = {".gitignore", "data/book.json", "runs/training/best.pt", "gen/stubs.rs"}
    assert set(bot_files(bot)) == sources | others
    manifest = manifest_of(bot)
    assert (set(manifest.products), set(manifest.data)) == ({"gen/stubs.rs"}, others - {"gen/stubs.rs"})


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


def test_house_bots_have_no_files():
    greedy = Bot("a", house="greedy")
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
    assert set(bot_files(replace(bot, build=steps), "sandboxed")) == {"bot.py", "nul.py"}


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
    watch = CodeWatch(bot, fingerprint(bot), {})
    assert not watch.changed()
    change(tmp_path / "crab")
    assert watch.changed() == counts


def test_a_large_file_is_read_once_however_often_its_neighbour_is_written(tmp_path, monkeypatch):
    bot = replace(crab(tmp_path), files=("data",))
    write(tmp_path, {"data/large.bin": "weights"})
    time.sleep(0.05)
    read, digest = [], hashlib.file_digest
    monkeypatch.setattr(
        hashlib, "file_digest", lambda file, kind: read.append(file.name) or digest(file, kind)
    )
    watch = CodeWatch(bot, fingerprint(bot), {})
    version(bot, ())
    for number in range(5):
        write(tmp_path, {"data/book.json": "", f"state{number}": ""})
        assert not watch.changed()
    assert read.count(str(tmp_path / "data/large.bin")) == 1
    write(tmp_path, {"data/large.bin": "WEIGHTS"})
    assert watch.changed() and watch.changed()


@pytest.mark.parametrize(
    ("files", "keys", "counts"),
    [
        ({"data/book.json": "1"}, {}, True),
        ({"runs/training/best.pt": "1"}, {}, True),
        ({"gen/weights.bin": "git ignores it"}, {}, True),
        ({}, {"params": {"risk": 1}}, True),
        ({}, {"env": {"CFLAGS": "-O3"}}, True),
        ({}, {"command": ("target/release/crab", "--fast")}, True),
        ({}, {"build": (("cargo", "build", "--release"),)}, True),
        (
            {"moves.log": "1", "src/__pycache__/x.pyc": "1", "env/lib/site.py": "1", "bot.yaml": "#"},
            {},
            False,
        ),
        ({"target/out.rs": "1", "gen/stubs.rs": "1", "src/main.o": "1", "Cargo.lock": "1"}, {}, False),
        ({"runs/.last": "1", "runs/first/run.sqlite": "1", "arena/league.yaml": "1"}, {}, False),
        ({}, {"name": "other", "limits": Limits(move=9)}, False),
    ],
)
def test_a_version_is_all_that_decides_how_a_bot_plays(tmp_path, files, keys, counts):
    before = version(crab(tmp_path / "here"), ())
    bot = replace(crab(tmp_path / "there"), **keys)
    write(tmp_path / "there", files)
    assert (version(bot, ()) != before) == counts


def test_a_program_that_the_build_left_among_the_sources_is_no_new_version(tmp_path):
    bot = replace(crab(tmp_path), command=("./crab",))
    before = version(bot, ())
    write(tmp_path, {"crab": "ELF\0"})
    (tmp_path / "crab").chmod(0o755)
    assert version(bot, ()) == before
    assert set(built_programs(bot)) == {"crab"}


def test_house_bots_keep_their_versions_and_expert_follows_its_weights(monkeypatch):
    def of(name, *games):
        return version(Bot(name, house=name), games)

    assert [of(name, "pickomino") for name in ("random", "greedy", "planner")] == [
        "4d98b26a4519e159",
        "865065ebe8c97b3f",
        "9573fdbe85fd32a0",
    ]
    before = of("expert", "pickomino"), of("expert", "balloon-cup")
    real = behaviour.content_hash
    monkeypatch.setattr(behaviour, "content_hash", lambda f: b"new" if "pickomino" in f.parts else real(f))
    assert of("expert", "pickomino") != before[0]
    assert of("expert", "balloon-cup") == before[1]


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ("java -jar target/bot.jar", {"target/bot.jar"}),
        ("java -cp out:lib Main", {"out/Main.class"}),
        ("node dist/main.js", {"dist/main.js", "dist/plan.js"}),
        ("sh start.sh", {"target/bot.jar", "out/Main.class"}),
    ],
)
def test_the_built_program_is_found_however_it_is_started(tmp_path, command, programs):
    names = "start.sh target/bot.jar out/Main.class dist/main.js dist/plan.js node_modules/x/y.so"
    write(tmp_path, dict.fromkeys(names.split(), ""))
    bot = Bot("a", str(tmp_path), command=tuple(command.split()), build=(("make",),), owns_dir=True)
    assert set(built_programs(bot)) == programs


def test_a_jar_that_is_built_again_later_is_the_same_program(tmp_path):
    def hashes(year, code):
        with zipfile.ZipFile(tmp_path / "bot.jar", "w") as jar:
            jar.writestr(zipfile.ZipInfo("Main.class", (year, 1, 1, 0, 0, 0)), code)
        return program_hashes(Bot("a", str(tmp_path), command=("java", "bot.jar"), build=(("mvn",),)))

    assert hashes(2020, "a") == hashes(2021, "a") != hashes(2021, "b")


def test_a_gitignore_is_read_as_git_reads_it_but_for_runs_without_versions(tmp_path):
    bot = crab(tmp_path)
    write(tmp_path, {".gitignore": "gen/*\n!gen/kept.rs\n**/plan.rs\n!\n\\\n", "gen/kept.rs": ""})
    assert set(fingerprinted_files(bot)) == {"Cargo.toml", "src/main.rs", "gen/kept.rs"}
    assert not CodeWatch(bot, "8be74d7ce13a481f", {}).changed()
    write(tmp_path, {"src/main.rs": "new"})
    assert CodeWatch(bot, "8be74d7ce13a481f", {}).changed()


@pytest.mark.parametrize(
    "pattern",
    ["**", "**/*.rs", "*/", "*/*", ".*", "src/**/", "**/build/*", "../*/src", "[dg]*/*.?s", "none/**"],
)
def test_patterns_match_as_those_of_the_standard_library(tmp_path, pattern):
    bot = crab(tmp_path / "crab")
    expected = {Path(bot.dir, name) for name in glob.glob(pattern, root_dir=bot.dir, recursive=True)}  # noqa: PTH207
    found = set(walk.Walk(bot).glob(pattern))
    assert found - {Path(bot.dir)} == set(filter(Path.exists, expected))


def test_links_that_loop_do_not_hang_ones_own_bot(tmp_path):
    bot = replace(crab(tmp_path), files=("**/*.rs",))
    before = fingerprint(bot)
    for name, target in {"a": ".", "b": ".", "src/up": ".."}.items():
        (tmp_path / name).symlink_to(target)
    assert fingerprint(bot) == before


def test_a_stranger_may_have_only_so_many_files(tmp_path, monkeypatch):
    monkeypatch.setattr("tourney.botfiles.manifest.MOST_FILES", 30)
    bot = Bot("a", str(write(tmp_path, dict.fromkeys(map(str, range(30)), ""))), owns_dir=True)
    assert len(bot_files(bot, "stranger")) == 30
    write(tmp_path, {"one more": ""})
    with pytest.raises(BotFailure, match="more than 30 files"):
        manifest_of(bot, "stranger")
