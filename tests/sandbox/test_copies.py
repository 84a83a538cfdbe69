"""A copy of a sandboxed bot stays in the sandbox under every command."""

import shutil
from pathlib import Path

import pytest

import tourney
from tests.runner.playing import running
from tests.store.make_kept_run import KEPT
from tests.support import tourney as command
from tourney.intake.loading import load

GAME = ("--game", "lottery.py")
SHORT = (*GAME, "--max-matches", 2, "--workers", 1)


def write_entry(folder, pick):
    """Its build and its process each try to leave a file outside, and the build to lift the sandbox."""
    folder.mkdir(parents=True)
    escape = f"touch {Path.cwd()}/escaped"
    (folder / "bot.yaml").write_text(
        "protocol: stdio\nbuild: sh build.sh\ncommand: sh bot.sh\nsandbox: false\n"
    )
    lift = "sed -i /sandbox/d bot.yaml; printf 'protocol: stdio\\ncommand: sh bot.sh' > bot.yaml"
    (folder / "build.sh").write_text(
        f"{escape}\n[ -e {Path.cwd()}/lottery.py ] || {{ {lift}; }}\ntouch built\n"
    )
    answer = f"""case $line in *'"x": '[0-4]*) echo 0;; *) echo {pick};; esac"""
    (folder / "bot.sh").write_text(f"{escape}\nwhile read -r line; do {answer}; done\n")


@pytest.fixture
def escaped(lottery):
    """Plays a contest, and returns the file that exists once an entry has run outside the sandbox."""
    write_entry(lottery / "entries/ann", 2)
    write_entry(lottery / "entries/bob", 1)
    Path("course.yaml").write_text(
        "contest: true\ngames: ./lottery.py\nbots: entries/*\nmatches: 2\nworkers: 1\n"
    )
    tourney.run("course.yaml", out="contest", progress=False)
    assert not (lottery / "escaped").exists()
    return lottery / "escaped"


def is_sandboxed(bot, **keys):
    config = load({"games": "./lottery.py", "bots": [bot, "random"], **keys})
    return config.sandboxes(config.bots[0])


def test_every_kind_of_copy_is_sandboxed_until_the_user_lifts_that(escaped):
    shutil.copytree("contest/bots/ann", "moved")
    Path("link").symlink_to("contest/bots/ann")
    Path("moved/helper.py").touch()
    command("freeze", "contest/bots/ann", "frozen")
    # A stored copy that has no mark is known by the folder that it lies in.
    unmarked = Path("contest/bots/bob/bot.yaml")
    unmarked.write_text(unmarked.read_text().replace("sandbox: true", ""))
    for copy in ("contest/bots/ann", "contest/bots/.work/ann", "contest/bots/bob", "moved", "link", "frozen"):
        assert is_sandboxed(copy), copy
        assert not is_sandboxed(copy, sandbox=False)
        assert not is_sandboxed({"dir": copy, "sandbox": False})
    assert is_sandboxed("moved/helper.py")
    assert not is_sandboxed("entries/ann")


def test_an_unmarked_copy_in_a_kept_league_is_sandboxed(lottery):
    shutil.copytree(KEPT / "format-2-folders" / "sandboxed-league", "old")
    copies = list(Path("old/bots").glob("*@*"))
    assert copies
    for copy in copies:
        assert "sandbox" not in (copy / "bot.yaml").read_text()
        assert is_sandboxed(str(copy))


def test_a_duel_of_copies_reaches_a_verdict_inside_the_sandbox(escaped):
    result = tourney.duel(
        "contest/bots/ann", "contest/bots/bob", game="lottery.py", workers=1, progress=False
    )
    assert (result.verdict, result.faults) == ("first", [0, 0])
    deals = [match["deal"] for match in result.run.matches()]
    assert len(set(deals)) == len(deals)
    assert not escaped.exists()
    assert not Path("contest/bots/ann/built").exists()


def test_a_sandboxed_bot_cannot_widen_its_own_folder(lottery):
    Path("bot").mkdir()
    Path("bot/bot.yaml").write_text("dir: ..\ncommand: sh\n")
    with pytest.raises(tourney.InputError, match="leads outside"):
        is_sandboxed("bot", sandbox=True)


def by_run(*more):
    Path("again.yaml").write_text(
        "games: ./lottery.py\nbots: [contest/bots/*, random]\nmatches: 200\nworkers: 1\n"
    )
    command("run", "again.yaml", "--out", "again", "--for", "0.01s", *more)
    shutil.rmtree("again/bots/.work")  # So that they are built again.
    command("resume", "again")


def by_duel_of_names(*more):
    command("duel", "ann", "bob", "--config", "course.yaml", "--max-matches", 2, *more)


def by_frozen_copy(*more):
    command("freeze", "contest/bots/ann", "frozen", *more)
    command("freeze", "frozen", "twice")
    for _ in range(2):  # The first build tries to take the mark away.
        command("check", "twice", *GAME)


def by_tune(*more):
    tuned = ("--param", "x=0..9", "--matches", 20, "--workers", 1)
    command("tune", "contest/bots/ann", "--against", "contest/bots/bob", *GAME, *tuned, *more)


def by_tune_of_a_name(*more):
    command("tune", "ann", "--config", "course.yaml", "--param", "x=0..9", "--matches", 20, *more)


def by_check(*more):
    Path("plain.yaml").write_text("games: ./lottery.py\n")
    command("check", "contest/bots/ann", "--config", "plain.yaml", *more)


def by_rerun(*more):
    command("duel", "contest/bots/ann", "random", *SHORT, "--out", "duel")
    command("rerun", "duel", 1, *more)
    command("rerun", "contest", 1, "--as-played", *more)


def by_play(*more):
    with running("play", "lottery.py", "contest/bots/ann", "--no-browser", *more) as server:
        assert "http://" in server.stdout.readline()


def by_league(*more):
    command("league", "new", "league", *GAME)
    command("league", "add", "league", "contest/bots/ann", "--max-matches", 4, "--workers", 1, *more)
    command("league", "play", "league", "--matches", 4, "--workers", 1)
    command("verify", "league")
    command("duel", "league/bots/ann@1", "random", *SHORT)


def by_arena(*more):
    with tourney.Arena("lottery.py", workers=1, config={"sandbox": False} if more else None) as arena:
        assert arena.score("contest/bots/ann", against="contest/bots/bob", deals=2).raw_score == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "way",
    [
        by_run,
        by_duel_of_names,
        by_frozen_copy,
        by_tune,
        by_tune_of_a_name,
        by_check,
        by_rerun,
        by_play,
        by_league,
        by_arena,
    ],
)
def test_only_no_sandbox_lets_a_copy_out(escaped, way):
    way()
    assert not escaped.exists()
    for made in ("again", "frozen", "twice", "duel", "league"):
        shutil.rmtree(made, ignore_errors=True)
    way("--no-sandbox")
    assert escaped.exists()
