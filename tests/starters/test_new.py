import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.starters.workshop import LANGUAGES
from tests.support import ROOT
from tourney.cli import main
from tourney.intake.loading import load
from tourney.tools import scaffold

SHELF = ROOT / "bots" / "starters"
BUILD_PRODUCTS = ["build/bot", "gen/a.go", "target/bot.jar", "node_modules/a/a.js", "Cargo.lock"]


def command(*arguments, code=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def protos():
    return {path: content for path, content in contents(ROOT / "proto").items() if path.suffix == ".proto"}


def built_in_place(root):
    """A copy of the starters' sources, with what builds leave behind."""
    shelf = root / "bots" / "starters"
    products = shutil.ignore_patterns("build", "gen", "target", "node_modules")
    shutil.copytree(SHELF, shelf, symlinks=True, ignore=products)
    shutil.copytree(ROOT / "proto", root / "proto")
    for product in BUILD_PRODUCTS:
        (shelf / "rust" / product).parent.mkdir(parents=True, exist_ok=True)
        (shelf / "rust" / product).write_text("left by a build")


@pytest.mark.parametrize("starter", scaffold.STARTERS, ids=lambda starter: starter.folder)
def test_a_new_folder_stands_alone(here, starter):
    folder = Path("my bots", "greedy")
    said = command("new", str(folder), "--lang", starter.title, "--protocol", starter.protocol).stdout
    assert starter.strategy in said
    assert not any(path.is_symlink() for path in folder.rglob("*"))
    assert contents(folder / "proto") == protos()
    assert starter.batching in (folder / starter.strategy).read_text()
    assert starter.strategy in (folder / "README.md").read_text()
    assert "/runs/" in (folder / ".gitignore").read_text()
    mine, *others = load(folder / "tournament.yaml").bots
    assert (mine.dir, mine.params) == (str(here / folder), {"noise": 0})
    assert [bot.house for bot in others] == ["random", "greedy"]


@pytest.mark.parametrize("language", [name for name in LANGUAGES if name != "python"])
def test_a_starter_in_the_checkout_builds_from_the_one_copy_of_the_protocol(language):
    assert (SHELF / language / "proto").resolve() == ROOT / "proto"


def test_build_products_are_not_copied(here, monkeypatch):
    command("new", "clean", "--lang", "rust")
    built_in_place(here)
    monkeypatch.setattr(scaffold, "shipped", lambda folder: here / folder)
    command("new", "after", "--lang", "rust")
    assert contents("after") == contents("clean")


@pytest.mark.slow
def test_the_wheel_holds_the_starters_sources_and_no_build_products(here):
    if not shutil.which("uv"):
        pytest.skip("building the wheel needs uv")
    built_in_place(here)
    for folder in ("referee", "bots/tourney_bots", "examples"):
        shutil.copytree(ROOT / folder, here / folder)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, here)
    subprocess.run(["uv", "build", "--quiet", "--wheel"], check=True)
    with zipfile.ZipFile(next(here.glob("dist/*.whl"))) as wheel:
        wheel.extractall("installed")
    for starter in scaffold.STARTERS:
        command("new", starter.folder, "--lang", starter.name, "--protocol", starter.protocol)
        shipped = contents(f"installed/tourney/_shipped/bots/starters/{starter.folder}")
        shared = {Path("README.md"), Path("tournament.yaml"), *("proto" / path for path in protos())}
        assert shipped.keys() == contents(starter.folder).keys() - shared


@pytest.mark.parametrize("precious", ["strategy.py", "notes.txt", ".gitignore"])
def test_new_never_overwrites(here, precious):
    (here / precious).write_text("mine")
    assert f"already holds {precious}" in command("new", ".", code=2).stderr
    assert contents(here) == {Path(precious): b"mine"}


def test_new_takes_a_fresh_repository(here):
    (here / ".git").mkdir()
    command("new", ".")
    assert (here / "strategy.py").is_file()


@pytest.mark.parametrize("name", ["new", "proto"])
@pytest.mark.parametrize("target", ["file", "file/below"])
def test_a_file_in_the_way_is_refused(here, name, target):
    (here / "file").write_text("mine")
    assert "a file is in the way" in command(name, target, code=2).stderr


def test_an_unknown_language_gets_the_choices(here):
    error = command("new", "bot", "--lang", "cobol", code=2).stderr
    assert all(language in error for language in LANGUAGES)
    assert "on stdio. Choose --lang cpp" in command("new", "bot", "--protocol", "stdio", code=2).stderr
    assert not (here / "bot").exists()


def test_the_help_names_every_language():
    assert all(language in command("new", "--help").stdout for language in LANGUAGES)


def test_a_missing_toolchain_is_named(here, monkeypatch):
    monkeypatch.setenv("PATH", os.fspath(here))
    warning = command("new", "crab", "--lang", "rust").stderr
    assert "not on the PATH: cargo. Install Rust" in warning
    assert (here / "crab" / "Cargo.toml").is_file()


def test_proto_writes_the_protocol_and_may_be_repeated(here):
    for _ in range(2):
        assert "session.proto" in command("proto", "out").stdout
        assert contents("out") == protos()


def test_proto_keeps_a_file_that_differs(here):
    edited = here / "tourney" / "v1" / "session.proto"
    edited.parent.mkdir(parents=True)
    edited.write_text("mine")
    assert "session.proto differs" in command("proto", ".", code=2).stderr
    assert list(contents(here).values()) == [b"mine"]
