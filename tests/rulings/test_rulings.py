"""`ban` and `void`, in runs and in leagues, with real bots."""

import json
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import pytest

from tests.league.picking import configure, needs_a_shell, picker
from tests.rulings.event import contest, grades, ranks, ratings, results
from tests.store.making import bare, cli, config_of, prose, store
from tests.support import TOURNEY
from tourney import open_run
from tourney.config.model import Person, Receipt
from tourney.league.retiring import broken_versions
from tourney.model import Fault
from tourney.store import RunReader, RunWriter
from tourney.store.catalogue import Catalogue, Version
from tourney.store.facts import LedgerPosition
from tourney.store.public import PublicReader
from tourney.store.rulings import Ruling

pytestmark = [needs_a_shell, pytest.mark.usefixtures("here")]

PICKS = {"ann": 9, "bob": 3, "cat": 0}


def test_a_void_match_is_kept_and_replaced_on_a_new_secret_seed():
    cli("run", contest(PICKS), "--out", "run")
    before = results("run")
    assert "tourney resume run" in cli("void", "run", 3, 2, "-m", "The machine stalled.").stdout
    with RunReader("run") as run:
        assert run.hides_seed
        hidden = run.current_seed
    shown = ratings("run")
    assert (shown["complete"], shown["matches"], shown["tables"][0]["matches"]) == (False, 6, 4)
    assert str(hidden) not in cli("ratings", "run").stdout
    cli("publish", "run", "early", code=2)

    cli("resume", "run")
    after = results("run")
    assert after[:6] == before
    assert [(each.id, each.bots) for each in after[6:]] == [(7, before[1].bots), (8, before[2].bots)]
    with RunReader("run") as run:
        assert run.complete
        assert run.seed_of(7) == hidden != run.seed_of(2)
    assert [row["pick_matches"] for row in grades("run").values()] == ["4", "4", "4"]
    cli("publish", "run", "copy")
    assert "Matches 2 and 3 are void. Reason: The machine stalled." in prose(cli("verify", "copy").stdout)
    assert grades("copy") == grades("run")

    cli("league", "new", "ladder", "--from", "run")
    cli("league", "play", "ladder")
    assert len(results("ladder")) == 8
    assert ratings("ladder")["tables"][0]["matches"] == 6


@pytest.fixture
def stored():
    """A contest whose entrants a platform has named. Each beats those after it."""
    config = config_of(["ann-lee", "bob", "cat"], contest=True, matches=2)
    bots = tuple(replace(bot, house=None, command=("x",), receipt=Receipt("moodle")) for bot in config.bots)
    seatings = [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1)]
    played = [
        bare(n, seats, (1, 2) if seats[0] < seats[1] else (2, 1), n) for n, seats in enumerate(seatings, 1)
    ]
    store(Path("run"), replace(config, bots=bots), played)
    return "run"


def test_a_banned_entrants_matches_count_for_nobody_until_the_ban_is_lifted(stored):
    before = grades(stored)
    alias = before["ann-lee"]["alias"]
    cli("ban", stored, alias, "-m", f"Ann Lee copied <b>{before['bob']['alias']}</b>.")
    now = grades(stored)
    assert [(row["rank"], row["score"]) for row in now.values()] == [("1", "1.0"), ("2", "0.0"), ("", "0.0")]
    assert now["ann-lee"]["left_out"] == "It is banned."
    assert len(results(stored)) == 6

    cli("report", stored, "--out", "public.html", "--replays", 0)
    page = Path("public.html").read_text()
    assert f"{alias} is banned." in page
    assert f"{alias} copied &lt;b&gt;{before['bob']['alias']}&lt;/b&gt;." in page
    assert "Ann Lee" not in page and "ann-lee" not in page

    cli("ban", stored, "ANN-LEE", "--undo", "-m", "The appeal is upheld.")
    assert grades(stored) == before
    assert [ruling["kind"] for ruling in ratings(stored)["rulings"]] == ["ban", "unban"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ban", "run", "bub", "-m", "x"], "Did you mean"),
        (["ban", "run", "bob", "--undo", "-m", "x"], "not banned"),
        (["ban", "run", "bob", "-m", " "], "needs a reason"),
        (["ban", "run", "bob", "-m", "x" * 5000], "5,000 characters"),
        (["ban", "run", "ann-lee", "-m", "Ann copied."], '"ann"'),
        (["void", "run", 1, "-m", "Ann's machine stalled."], '"ann"'),
        (["admit", "run", "ann-lee", "-m", "Ms Lee was ill."], '"lee"'),
        (["void", "run", 1, 7, "-m", "x"], "no match 7"),
        (["void", "run", 10**30, "-m", "x"], "no match"),
        (["void", "duel", 1, "-m", "x"], "takes no rulings"),
    ],
)
def test_a_refused_ruling_changes_nothing(stored, arguments, cause):
    store(Path("duel"), config_of(), [bare(1)], duel={"margin": 0.02, "error": 0.05, "luck": False})
    assert cause in cli(*arguments, code=2).stderr
    with RunReader(stored) as run:
        assert (run.catalogue.rulings, run.complete) == ((), True)


def named_contest(**keys):
    """Store a contest with the kinds of names that platforms and rosters give."""
    platforms = {"José Núñez": "moodle", "Will": "moodle", "王小明": "moodle", "leeann": "canvas"}
    config = config_of([*platforms, "Team 1", "stock"], contest=True)
    bots = tuple(
        replace(bot, receipt=Receipt(platforms[bot.name])) if bot.name in platforms else bot
        for bot in config.bots
    )
    roster = (Person("Team 1", "Dee A. Park", "204817", "dpark@school.example", "Team 1"),)
    store(Path("run"), replace(config, bots=bots, roster=roster, **keys), [bare(1)])


@pytest.mark.parametrize(
    ("reason", "word"),
    [
        ("NUNEZ appealed.", "nunez"),
        ("Jose\N{COMBINING ACUTE ACCENT} appealed.", "jose"),
        ("Will appealed.", "will"),
        ("因为小明申诉了", "小明"),
        ("Ann appealed.", "ann"),
        ("Dee appealed.", "dee"),
        ("204817 appealed.", "204817"),
        ("dpark@school.example appealed.", "dpark"),
    ],
)
def test_a_reason_with_a_part_of_a_hidden_name_is_refused(reason, word):
    named_contest()
    assert f"--allow {word}" in prose(cli("void", "run", 1, "-m", reason, code=2).stderr).replace("'", "")


def test_an_ordinary_word_that_is_also_a_name_can_be_allowed_and_gets_no_alias():
    named_contest()
    reason = "A stock bot stalled at school, so match 1 will be replayed."
    assert '"dee"' in cli("void", "run", 1, "-m", f"Dee: {reason}", "--allow", "will", code=2).stderr
    cli("void", "run", 1, "-m", reason, "--allow", "Will")
    with PublicReader(Path("run")) as run:
        assert run.catalogue.rulings[0].reason == reason


def test_a_reason_may_hold_names_that_are_public():
    named_contest(public_names=True)
    cli("void", "run", 1, "-m", "Dee and Will appealed.")
    with PublicReader(Path("run")) as run:
        assert run.catalogue.rulings[0].reason == "Dee and Will appealed."


@pytest.mark.slow
def test_verify_finds_a_ruling_that_was_altered():
    cli("run", configure("plain.yaml", bots=[str(picker("a", 1)), "random"], matches=4), "--out", "run")
    cli("void", "run", 1, 2, "-m", "x")
    assert "void already: 2" in cli("void", "run", 2, 3, "-m", "x", code=2).stderr
    cli("resume", "run", "--matches", 6)
    assert [each.deal for each in results("run")] == [0, 0, 1, 1, 0, 0, 2, 2]
    cli("verify", "run")
    with RunWriter.open(Path("run")) as run:
        run.add_rulings(replace(run.catalogue.rulings[0], voided=(3,), after=8, added=()))
    assert "ruling 2 fails: it does not replace every void match" in cli("verify", "run", code=1).stderr


@pytest.mark.slow
def test_voiding_the_faults_that_withdrew_a_bot_lets_it_play_its_forfeits():
    broken = Path("broken").absolute()
    broken.touch()
    config = contest(PICKS, limits={"faults_in_a_row": 2, "move": "60s"})
    script = f"read -r line; echo 9\nwhile read -r line; do [ -e {broken} ] && echo no || echo 9; done\n"
    Path("entries/ann/bot.sh").write_text(script)
    cli("run", config, "--out", "run")
    assert ranks("run")["ann"] == "3"
    broken.unlink()
    assert "Matches 1, 2, 3 and 4 are void." in cli("void", "run", 1, 2, "-m", "Our disk was full.").stdout
    cli("resume", "run")
    assert (ranks("run")["ann"], grades("run")["ann"]["pick_faults"]) == ("1", "0")
    cli("verify", "run")


@pytest.mark.slow
def test_a_bot_that_is_banned_halfway_is_not_started_again_and_catches_up_once_unbanned():
    cli("run", contest(PICKS, matches=4), "--out", "run")
    with RunWriter.open(Path("run")) as run:
        run.remove_from(7)
        run.set_facts(replace(run.facts, ledger=LedgerPosition()))
    cli("ban", "run", "ann", "-m", "x")
    cli("resume", "run")
    assert {each.faults[0].detail for each in results("run")[6:] if 0 in each.bots} == {"it is banned"}
    cli("ban", "run", "ann", "--undo", "-m", "y")
    cli("resume", "run")
    row = grades("run")["ann"]
    assert (row["rank"], row["pick_matches"], row["pick_faults"]) == ("1", "8", "0")
    cli("verify", "run")


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.mark.slow
@pytest.mark.parametrize(("schedule", "is_contest"), [("round-robin", True), ("adaptive", False)])
def test_a_league_takes_rulings_while_it_plays(schedule, is_contest):
    picks = {"ann": 9, "bob": 5, "cat": 0}
    cli("league", "new", "ladder", "--config", contest(picks, schedule=schedule, contest=is_contest))
    cli("league", "play", "ladder")
    before = results("ladder")
    with subprocess.Popen(
        [*TOURNEY, "league", "play", "ladder", "--watch"], stderr=subprocess.DEVNULL
    ) as player:
        try:
            cli("void", "ladder", 1, 2, 3, "-m", "x")
            wait_until(lambda: len(results("ladder")) >= len(before) + 3)
            cli("ban", "ladder", "ann", "-m", "y")
            banned_at = len(results("ladder"))
            picker("entries/ann", 8)
            picker("entries/bob", 6)
            wait_until(lambda: grades("ladder")["bob"]["bot"] == "bob@2" and ranks("ladder")["bob"])
        finally:
            player.terminate()
    cli("league", "play", "ladder", "--matches", 2)
    after = results("ladder")
    replacements = after[len(before) : len(before) + 3]
    assert sorted(each.bots for each in replacements) == sorted(each.bots for each in before[:3])
    with RunReader("ladder") as league:
        assert all(league.is_secret(league.seed_of(each.id)) for each in replacements)
        anns = set(league.catalogue.of_entrant("ann"))
    assert len(anns) == 2
    assert all(anns.isdisjoint(each.bots) for each in after[banned_at + 64 * (not is_contest) :])
    assert ranks("ladder") == {"bob": "1", "cat": "2", "ann": ""}
    cli("publish", "ladder", "copy")
    assert "Verified 2 rulings" in cli("verify", "copy").stdout


def test_a_profile_counts_the_matches_that_the_table_counts():
    tables = [((0, 1), (1, 2)), ((1, 0), (1, 2)), ((0, 2), (2, 1)), ((2, 0), (1, 2))]
    played = [bare(id_, *table, moves=(0, 0)) for id_, table in enumerate(tables, 1)]
    store(Path("run"), config_of(("ann", "bob", "cat")), played)
    with RunWriter.open(Path("run")) as run:
        run.add_rulings(Ruling("void", "2027-01-01", "", voided=(2,)), Ruling("ban", "2027-01-01", "", "cat"))
    row = ratings("run")["tables"][0]["rows"][0]
    ann, cat = (
        json.loads(cli("profile", "run", "--bot", bot, "--format", "json").stdout)["games"][0]["overall"]
        for bot in ("ann", "cat")
    )
    assert (
        (row["bot"], row["matches"], row["score"]) == ("ann", ann["matches"], ann["score"]) == ("ann", 1, 1)
    )
    assert cat["matches"] == 2


def test_faults_in_void_matches_retire_no_version(here):
    versions = Version("ann", 1), Version("ann", 2), Version("bob", 1)
    config = config_of([each.name for each in versions], contest=True)
    timeouts = [
        bare(id_, (1, 2), (2, 1), id_, ending="forfeit", faults=(Fault(0, "timeout", "too slow"),))
        for id_ in range(1, 7)
    ]
    with RunWriter.create_league(here, config, Catalogue(versions=versions)) as league:
        league.add_batch(2**100, timeouts)
        league.add_rulings(Ruling("void", "", "", voided=(1,)))
        ((version, reason),) = broken_versions(league)
        assert version == 1 and "faulted in 5 matches" in reason and "In match 2:" in reason
        league.add_rulings(Ruling("void", "", "The machine stalled.", voided=(2, 3, 4, 5, 6)))
        assert not list(broken_versions(league))


def test_a_league_with_a_void_match_to_replace_is_not_complete(here):
    versions = Version("ann", 1), Version("bob", 1)
    rout = [
        bare(id_, *[((0, 1), (1, 2)), ((1, 0), (2, 1))][id_ % 2], (id_ - 1) // 2) for id_ in range(1, 101)
    ]
    config = config_of([each.name for each in versions])
    with RunWriter.create_league(here, config, Catalogue(versions=versions)) as league:
        league.add_batch(config.seed, rout)
        assert ratings(here)["complete"] and open_run(here).complete
        league.add_rulings(Ruling("void", "2027-01-01", "", voided=(1,)))
    assert not ratings(here)["complete"] and not open_run(here).complete
    assert "tourney league play" in cli("ratings", here).stdout
