"""A download's late entries are kept, and each plays only after its own admission, under every schedule."""

import csv
import io
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from tests.league.picking import configure, needs_a_shell
from tests.league.serving import grades, packed
from tests.store.making import cli
from tourney.store import RunReader, RunWriter

pytestmark = [needs_a_shell, pytest.mark.slow]

HANDED_IN = {"ann": [(16, 1), (18, 9)], "bob": [(16, 4)], "cyd": [(19, 7)], "dee": [(20, 6)], "eve": [(9, 2)]}
"""The hour of each attempt, and the number that its bot picks. The deadline is at 17:00."""


def course(**keys):
    Path("course/in").mkdir(parents=True)
    with zipfile.ZipFile("course/in/download.zip", "w") as download:
        for user, attempts in HANDED_IN.items():
            for hour, number in attempts:
                download.writestr(f"HW_{user}_attempt_2026-11-06-{hour:02}-00-00_bot.zip", packed(number))
    people = "".join(f"{user.title()} Smith;{user}\n" for user in [*HANDED_IN, "fay"])
    Path("course/roster.csv").write_text(f"Name;ID\n{people}")
    usual = {"contest": True, "sandbox": False, "bots": ["in/*", "random"], "matches": 6}
    event = {"roster": "roster.csv", "deadline": "2026-11-06T17:00+09:00"}
    return configure("course/course.yaml", **usual | event | keys)


def ranked(folder):
    return {row["id"]: row["bot"] for row in grades(folder).values() if row["rank"]}


@pytest.mark.parametrize(
    "schedule", ["round-robin", {"swiss": {"rounds": 2}}, {"sample": {"matches_per_bot": 12}}]
)
def test_a_run_admits_one_entry_at_a_time(here, schedule):
    cli("run", course(schedule=schedule), "--out", "run")
    shutil.rmtree("course/in")
    in_time = {"ann": "Ann Smith", "bob": "Bob Smith", "eve": "Eve Smith"}
    assert ranked("run") == in_time
    with RunReader("run") as run:
        before = list(run.results())

    cli("admit", "run", "Cyd Smith")
    cli("admit", "run", "Ann Smith", "-m", "The platform was down.")
    assert "admitted already" in cli("admit", "run", "Cyd Smith", code=2).stderr
    assert "nothing to admit" in cli("admit", "run", "Fay Smith", code=2).stderr
    cli("resume", "run")
    assert ranked("run") == in_time | {"ann": "Ann Smith@2", "cyd": "Cyd Smith"}
    with RunReader("run") as run:
        assert list(run.results())[: len(before)] == before
    sheet = csv.DictReader(
        io.StringIO(cli("grades", "run", "--format", "csv", "--no-plays-like").stdout.lstrip("\ufeff"))
    )
    rows = {row["id"]: row for row in sheet}
    assert {id_: (rows[id_]["submitted"][11:13], rows[id_]["late"]) for id_ in [*HANDED_IN, "fay"]} == {
        "ann": ("18", "yes"),
        "bob": ("16", "no"),
        "cyd": ("19", "yes"),
        "dee": ("20", "yes"),
        "eve": ("09", "no"),
        "fay": ("", "no"),
    }
    assert "is not admitted" in rows["dee"]["note"] and "no entry" in rows["fay"]["note"]
    if schedule != "round-robin":
        return

    assert {row["pick_matches"] for row in rows.values() if row["rank"]} == {"24"}
    cli("report", "run", "--site", "site")
    assert len(list(Path("site/private").glob("?" * 32 + ".html"))) == 6
    cli("publish", "run", "copy")
    cli("verify", "copy")
    public = Path("site/index.html").read_bytes()
    assert b"The platform was down." in public and rows["ann"]["alias"].encode() in public
    assert b"Smith" not in public + Path("copy/run.sqlite").read_bytes()
    assert rows["fay"]["alias"] in grades("copy")


def test_verify_finds_a_late_entry_that_played_without_a_ruling(here):
    cli("run", course(), "--out", "run")
    with RunWriter.open(Path("run")) as run:
        bots = (replace(bot, late=True, admitted=True) if bot.house else bot for bot in run.config.bots)
        run.update(replace(run.config, bots=tuple(bots)))
    assert "random was late, and had not been admitted" in cli("verify", "run", code=1).stderr


@pytest.mark.parametrize("begins_as_a_run", [False, True])
def test_a_league_keeps_late_entries_until_an_admission_or_a_later_deadline(here, begins_as_a_run):
    config = course(schedule="round-robin", matches=2)
    if begins_as_a_run:
        cli("run", config, "--out", "run")
    cli("league", "new", "arena", *(["--from", "run"] if begins_as_a_run else ["--config", config]))
    cli("league", "play", "arena")
    in_time = {"ann": "Ann Smith@1", "bob": "Bob Smith@1", "eve": "Eve Smith@1"}
    assert ranked("arena") == in_time
    assert "tourney admit" in cli("league", "retire", "arena", "Dee Smith", "--undo", code=2).stderr

    cli("admit", "arena", "Ann Smith")
    roster, keys = Path("course/roster.csv"), Path("arena/league.yaml")
    roster.write_text(roster.read_text().replace("Bob Smith", "Robert Smith"))
    keys.write_text(keys.read_text().replace("T17:00", "T19:30"))
    cli("league", "play", "arena")
    assert ranked("arena") == in_time | {"ann": "Ann Smith@2", "cyd": "Cyd Smith@1"}
    cli("verify", "arena")


def test_a_final_keeps_the_leagues_notes_on_late_entries(here):
    cli("league", "new", "ladder", "--config", course(schedule="round-robin", matches=2))
    cli("league", "play", "ladder", "--for", "0.001s")
    cli("admit", "ladder", "Cyd Smith")
    final = configure("final.yaml", bots=[{"league": "ladder"}], matches=2)
    cli("run", final, "--out", "final", "--no-sandbox")
    notes, in_the_league = (
        {row["id"]: row["note"] for row in grades(each).values()} for each in ("final", "ladder")
    )
    assert notes["cyd"] == "Its late entry was admitted." and "is not admitted" in notes["ann"]
    assert notes == {id_: note for id_, note in in_the_league.items() if id_}
    cli("verify", "final")
