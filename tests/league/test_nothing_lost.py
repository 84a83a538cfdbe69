"""A league deletes and overwrites only what it made, and goes on after damage or says what works."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.config.writing import write
from tests.league.making import assert_sound, matches, play
from tests.league.picking import GAME, configure, needs_a_shell, picker
from tests.store.making import bare, cli, config_of, mixed_run
from tests.support import tourney
from tourney import open_run
from tourney.model import Fault
from tourney.store import RunReader, RunWriter
from tourney.store.catalogue import Catalogue, Version
from tourney.store.facts import Facts, Withdrawal

pytestmark = needs_a_shell
slow = pytest.mark.slow


def versions(league="arena"):
    return [bot["name"] for bot in open_run(league).summary()["bots"]]


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def test_an_open_batch_is_hidden_and_only_its_whole_rotations_are_kept(here):
    catalogue = Catalogue(versions=(Version("ann", 1), Version("bob", 1)))
    fault = (Fault(0, "crash", "in 6"),)
    seatings = {id_: (0, 1) if id_ % 2 else (1, 0) for id_ in (1, 2, 4, 5, 6, 7)}
    with RunWriter.create_league(here, config_of(["ann@1", "bob@1"]), catalogue) as killed:
        killed.open_batch(7)
        for id_, bots in seatings.items():
            played = bare(id_, bots, deal=(id_ - 1) // 2, faults=fault if id_ == 6 else ())
            killed.add([played._replace(record=bytes([id_]))])
        killed.set_facts(Facts(withdrawn=[Withdrawal("pickomino", "bob@1", 7)]))
    with RunReader(here) as reader, RunWriter.open(here) as writer:
        assert (reader.count(), list(reader.results()), reader.fault_counts()) == (0, [], [])
        writer.close_batch(7)
        reader.refresh()
        kept = [(result.id, result.deal, result.faults) for result in reader.results()]
        assert kept == [(1, 0, ()), (2, 0, ()), (3, 2, ()), (4, 2, fault)]
        assert [reader.packed_record(id_)[0] for id_ in range(1, 5)] == [1, 2, 5, 6]
        assert (reader.facts.withdrawn[0].after, reader.batches()[0].matches) == (4, 4)


@slow
def test_a_league_in_the_users_own_folder_leaves_all_their_files_alone(here):
    configure("league.yaml", bots=["bots/*", "random"])
    picker("bots/mine", 5)
    for name in (
        "playing/notes.txt",
        "playing/run.sqlite",
        "games/pick.py",
        "output/a.log",
        "league.yaml.new",
    ):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("the user's")
    before = contents(here)
    Path(".gitignore").write_text("secret.txt")
    for _ in range(2):
        play("--matches", 2, league=".")
    assert contents(here).items() >= before.items()
    assert versions(".") == ["mine@1", "random@1"]
    assert {"secret.txt", "/site.key"} < set(Path(".gitignore").read_text().splitlines())
    assert [copy.read_text() for copy in here.glob("games/pick.*.py")] == [GAME]


@slow
def test_a_lost_or_older_database_costs_no_copy_of_a_version(here):
    configure(bots=["../" + picker("mine", 3), "random"])
    play("--matches", 2)
    older = Path("arena/league.sqlite").read_bytes()
    picker("mine", 4)
    play("--matches", 2)
    picker("mine", 8)
    Path("arena/league.sqlite").unlink()
    before = contents("arena")
    for words in (
        ["play", "arena"],
        ["add", "arena", "mine"],
        ["new", "arena", "--config", "arena/league.yaml"],
    ):
        assert "league.sqlite is missing" in cli("league", *words, code=2).stderr
    assert "holds no league.sqlite" in cli("grades", "arena", code=2).stderr
    Path("arena/league.sqlite").touch()
    assert "Restore league.sqlite" in cli("league", "play", "arena", code=2).stderr
    assert contents("arena/bots").items() <= before.items()

    Path("arena/league.sqlite").write_bytes(older)
    play("--matches", 2)
    scripts = b"".join(text for file, text in contents("arena/bots").items() if file.name == "bot.sh")
    assert all(b"echo %d" % number in scripts for number in (3, 4, 8))


def test_a_lost_league_yaml_can_be_written_again(here):
    cli("league", "new", "arena", "--game", "pinata")
    Path("arena/league.yaml").unlink()
    add = ["league", "add", "arena", "random", "--no-play"]
    assert "write one with the league's `games`" in cli(*add, code=2).stderr
    Path("arena/league.yaml").write_text("games: pinata")
    assert "Added random@1" in cli(*add).stdout


@pytest.mark.parametrize("junk", [b"junk", b"\0" * 5000, b"SQLite format 3\0 and no more"])
def test_junk_in_a_lock_is_no_obstacle(here, junk):
    run = mixed_run(here / "run")
    (run / "writer.lock").write_bytes(junk)
    with RunWriter.open(run) as writer:
        assert writer.count() == 7


KILLED_WHILE_TAKING_OVER = """
import os, sys
from tourney.cli import main
from tourney.league import create
owner = create.config_file if sys.argv[1] == "write" else create
setattr(owner, sys.argv[1], lambda *arguments: os._exit(9))
main(["league", "new", "arena", "--from", "run"])
"""


@slow
def test_a_league_that_was_half_made_is_refused_until_it_is_made_again(here):
    tourney("run", configure("config.yaml", bots=[picker("mine", 5), "random"], matches=4), "--out", "run")
    for step in ("_take_over", "write", "_take_over_matches"):
        assert subprocess.run([sys.executable, "-c", KILLED_WHILE_TAKING_OVER, step]).returncode == 9
        for words in (["grades"], ["ratings"], ["league", "play"]):
            assert "only half made" in cli(*words, "arena", code=2).stderr
    cli("league", "new", "arena", "--from", "run")
    assert (versions(), len(matches())) == (["mine@1", "random@1"], 4)
    assert "already holds a league" in cli("league", "new", "arena", "--from", "run", code=2).stderr
    assert_sound()


@slow
@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_league_goes_on_in_a_clone_with_other_line_ends(here):
    def git(*words):
        settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        done = subprocess.run(["git", *settings, *words], env=environment, capture_output=True, check=True)
        return done.stdout.decode()

    (here / "project/mine").mkdir(parents=True)
    Path("project/mine/bot.yaml").write_text("script: bot.py\nbuild: mkdir build\n")
    Path("project/mine/bot.py").write_text("from tourney.sdk import run\nrun(lambda view: 5)\n")
    configure("project/config.yaml", bots=["mine", "random"])
    tourney("league", "new", "project/arena", "--config", "project/config.yaml")
    play("--matches", 2, "--site", "site", league="project/arena")
    for served in (".site/private/address.html", ".uploads/ann/1", ".serving.lock"):
        write(f"project/arena/{served}", "")
    git("init", "project")
    git("-C", "project", "add", ".")
    git("-C", "project", "commit", "-m", "A league")
    private = (".lock", "site.key", "addresses.csv", ".work", ".built", ".log", ".site", ".uploads")
    assert [word for word in private if word in git("-C", "project", "ls-files")] == []
    git("clone", "-c", "core.autocrlf=true", "project", "clone")
    shutil.rmtree("project")
    assert b"\r\n" in Path("clone/pick.py").read_bytes()
    assert play("--matches", 2, league="clone/arena")["matches"] == 4
    assert versions("clone/arena") == ["mine@1", "random@1"]
    assert_sound("clone/arena")
