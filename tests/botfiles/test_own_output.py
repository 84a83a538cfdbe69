"""tourney takes nothing that it wrote for a bot's file, and overwrites or deletes nothing of a user's."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.process.bots import write
from tests.support import tourney
from tourney._errors import BotFailure, InputError
from tourney._outputs import is_output
from tourney.botfiles.copies import Copies
from tourney.botfiles.manifest import manifest_of
from tourney.botfiles.versions import version
from tourney.cli import page_file
from tourney.config.model import Bot
from tourney.intake.loading import load
from tourney.web.single_file import Room
from tourney.web.site import Site

PAGE = '<meta name="generator" content="tourney 0.1.0">'
SHELL_BOT = {
    "bot.yaml": "{protocol: stdio, command: sh bot.sh}",
    "bot.sh": "while read -r line; do echo move >> moves.txt; echo 0; done\n",
}
OUTPUT = {
    "nohup.out": "1",
    "report.html": PAGE,
    "site/index.html": PAGE,
    "site/private/index.html": "<!doctype html><title>Private pages</title>",
    "site/private/0a.html": PAGE,
    ".0a.tourney-draft": "1",
    "runs/.last": "1",
    "runs/duel-1/run.sqlite": "1",
    "arena/league.sqlite": "1",
    "tuned/tuning.json": "1",
    "tuned/generations.jsonl": "1",
}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux marks files")


def shell_bot(folder):
    return Bot(
        "mine", str(write(folder, SHELL_BOT)), command=("sh", "bot.sh"), protocol="stdio", owns_dir=True
    )


def shell(line):
    subprocess.run(line.replace("tourney", f"'{sys.executable}' -m tourney"), shell=True, check=True)


def copies_in(folder):
    return Copies(folder, load({"games": "pickomino", "bots": ["random", "greedy"]}))


def test_output_is_no_part_of_a_bot(here):
    bot = shell_bot(here)
    write(here, OUTPUT)
    np.savez("moves.npz", bot_names=["a"], observation=[1])
    assert all(map(is_output, set(here.iterdir()) - {here / name for name in SHELL_BOT}))
    assert list(manifest_of(bot).files) == list(manifest_of(replace(bot, files=("*",))).files) == ["bot.sh"]


def test_files_that_only_look_like_output_count(here):
    bot, own = (
        shell_bot(here),
        {"index.html": "<p>", "data/tuning.json": "{}", "league.yaml": "", "a.npz": "x"},
    )
    write(here, own)
    assert not any(map(is_output, here.iterdir()))
    assert manifest_of(bot).data.keys() == own.keys()


def test_an_export_that_the_bot_reads_counts(here):
    bot = shell_bot(here)
    np.savez("book.npz", bot_names=["a"], observation=[1])
    assert "book.npz" in manifest_of(replace(bot, params={"book": "book.npz"})).data
    write(here, {"load.lua": 'open("book.npz")'})
    assert "book.npz" in manifest_of(bot).data


@on_linux
def test_redirected_output_is_known_to_later_commands(here):
    bot = shell_bot(here)
    shell("tourney --version > out.txt 2> err.txt; tourney --version | tee tee.txt | cat > other.txt")
    assert list(manifest_of(bot).data) == ["other.txt"]


@on_linux
@pytest.mark.slow
@pytest.mark.parametrize("league", ["arena", "."])
def test_a_league_in_its_bots_folder_makes_one_version(here, league):
    shell_bot(here)
    tourney("game", "new", "tiny")
    bots = f"[{{name: mine, dir: {here}}}, random]"
    write(here / league, {"league.yaml": f"games: {here / 'tiny.py'}\nbots: {bots}"})
    shell(f"tourney league play {league} --watch --site site --for 5s > said.txt 2>&1")
    shell(f"tourney report {league} --out page.html > nohup.out")
    shell(f"tourney export {league} > moves.jsonl; tourney publish {league} shared")
    shell(f"tourney league play {league} --matches 2 > said.txt")
    assert [copy.name for copy in (here / league).glob("bots/[!.]*")] == ["mine@1"]
    assert not (here / "moves.txt").exists()


def test_out_replaces_only_what_tourney_wrote(here):
    write(here, {"mine.html": "<p>Mine", "empty.html": "", "report.html": PAGE})
    with pytest.raises(InputError, match="tourney did not write it"):
        page_file.write(here / "mine.html", PAGE)
    assert (here / "mine.html").read_text() == "<p>Mine"
    for name in ("empty.html", "report.html"):
        page_file.write(here / name, "new")
        assert (here / name).read_text() == "new"


@pytest.mark.parametrize("name", ["index.html", "private/index.html"])
def test_a_site_replaces_no_page_of_the_users(here, name):
    write("site", {name: "<p>Mine"})
    with pytest.raises(InputError, match="of another site"):
        Site(here / "run", here / "site", Room(1), 1)


def test_a_users_folder_among_the_copies_is_left_alone(here):
    bot, copies = shell_bot(here / "mine"), copies_in(here)
    write(here, {"bots/mine/notes.txt": "precious"})
    with pytest.raises(InputError, match="is in the way"):
        copies.add(bot)
    copies.remove(bot)
    assert (here / "bots/mine/notes.txt").read_text() == "precious"


def test_line_ends_that_git_changed_make_no_other_version(here):
    bot, copies = shell_bot(here / "mine"), copies_in(here)
    stored, unix = copies.add(bot), SHELL_BOT["bot.sh"].encode()
    for folder in ("mine", "bots/mine"):
        (here / folder / "bot.sh").write_bytes(unix.replace(b"\n", b"\r\n"))
    assert version(bot, ()) != stored.version
    assert copies.is_version_of(stored, bot)
    assert not copies.is_version_of(stored, replace(bot, params={"a": 1}))
    copies.stored(stored)
    assert (here / "bots/mine/bot.sh").read_bytes() == unix
    for folder in ("mine", "bots/mine"):
        (here / folder / "bot.sh").write_text("edited")
    assert not copies.is_version_of(stored, bot)
    with pytest.raises(BotFailure, match="was altered"):
        copies.stored(stored)


def test_a_version_that_was_stored_with_a_report_in_it_stays(here, monkeypatch):
    bot, copies = shell_bot(here / "mine"), copies_in(here)
    write(here / "mine", {"report.html": PAGE, "book.txt": "1"})
    with monkeypatch.context() as patch:
        patch.setattr("tourney.botfiles.kinds.is_page", lambda file: False)
        stored = copies.add(bot)
    assert version(bot, ()) != stored.version
    assert copies.is_version_of(stored, bot)
    (here / "mine/book.txt").unlink()
    assert not copies.is_version_of(stored, bot)


@pytest.mark.slow
def test_a_league_goes_on_in_a_clone_with_windows_line_ends(here):
    source = "from tourney.sdk import run\nrun(lambda view: 0)\n"
    write("ours", {"mine.py": source, "league.yaml": "games: pickomino\nbots: [mine.py, random]\n"})
    tourney("league", "play", "ours", "--matches", 2)
    for attributes in here.glob("ours/.gitattributes"):
        attributes.unlink()
    shell("cd ours; git init -q; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm a")
    shell("git -c core.autocrlf=true clone -q ours clone")
    assert b"\r\n" in (here / "clone/bots/mine@1/mine.py").read_bytes()
    assert not (here / "clone/bots/.work").exists()
    tourney("league", "play", "clone", "--matches", 2)
    assert [copy.name for copy in here.glob("clone/bots/[!.]*")] == ["mine@1"]


def test_a_copy_of_another_version_is_never_overwritten(here):
    bot, copies = shell_bot(here / "mine"), copies_in(here)
    first = copies.add(bot)
    write("mine", {"bot.sh": "edited"})
    copies.add(replace(bot, version=version(bot, ())))
    assert (here / f"bots/.replaced/mine-{first.version}/bot.sh").read_text() == SHELL_BOT["bot.sh"]
