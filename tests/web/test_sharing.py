"""No file that is meant for sharing holds source, env, output or a student's name, unless it is asked for."""

import csv
import json
import re
import shutil
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.ladder import GAME
from tests.config.packing import zipped
from tests.config.writing import write
from tests.store.making import cli, config_of, play, store
from tests.tuning.throwing import KEPT
from tests.web.helpers import replays_of, setup_of, text_of
from tourney.config.model import Bot, LeftOut, Receipt, Schedule
from tourney.model import Fixture
from tourney.store import RunReader, aliases

NAMES = ("Annika Lee", "Bobby Ray", "Cyrus Doe")
SECRET = "zq-source-line"
PLAIN = "protocol: stdio\ncommand: [sh, -c, 'while read -r line; do echo 0; done']\n"
COURSE = """
contest: true
sandbox: false
games: ./higher.py
bots: in/*
schedule: round-robin
matches: 2
workers: 1
"""


def contest(path, **keys):
    """Annika has a receipt, and Bobby only the sender that older runs store. Cyrus is left out."""
    config = config_of((*NAMES[:2], "random"), contest=True, sandbox=False, seed=2**100, **keys)
    games = config.bots[0].games
    bots = (
        Bot(NAMES[0], command=("a",), games=games, receipt=Receipt("moodle", "zq-id"), env={"K": "zq-env"}),
        Bot(NAMES[1], command=("b",), games=games, sender="72"),
        config.bots[2],
    )
    left_out = (LeftOut(NAMES[2], SECRET, "build", sender="73"),)
    config = replace(config, bots=bots, left_out=left_out, schedule=Schedule("gauntlet", NAMES[:2]))
    played = [
        play(config, Fixture(1, 0, 0, (1, 0)), {0: ("error", f"Traceback:\n  {SECRET}")}),
        play(config, Fixture(2, 0, 1, (1, 0)), {4: ("timeout", "late")}, notes={1: "zq-note"}),
    ]
    withdrawn = [{"game": "pickomino", "bot": NAMES[1], "after": 2}]
    return store(path, config, played, withdrawn=withdrawn, copied=NAMES[:2], changed=NAMES[:1])


def contents(path):
    """All the text in a file or a folder, with names of files, replays, records and arrays."""
    text = ""
    for file in [path] if path.is_file() else filter(Path.is_file, path.rglob("*")):
        text += file.name + (own := file.read_bytes().decode(errors="replace"))
        if '"replays":' in own:
            text += json.dumps(replays_of(own))
        if file.suffix == ".npz":
            text += str(dict(np.load(file)))
        if file.suffix == ".sqlite":
            with closing(sqlite3.connect(file)) as database:
                text += str(
                    [zlib.decompress(row) for (row,) in database.execute("SELECT record FROM records")]
                )
    return text


def leaks(text):
    return set(re.findall(r"zq-[a-z-]+|Annika|Bobby|Cyrus", text))


def aliases_of(run):
    rows = json.loads(cli("grades", run, "--format", "json").stdout)["rows"]
    return {row["entrant"]: row["alias"] for row in rows if row["alias"]}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return contest(tmp_path_factory.mktemp("sharing") / "run")


@pytest.mark.parametrize(
    "command",
    [
        "report RUN --out out.html",
        "report RUN --public --out out.html",
        "publish RUN out",
        "export RUN",
        "export RUN --per move",
        "export RUN --per move --format npz --out out.npz",
    ],
)
def test_what_a_contest_shares_has_aliases_and_nothing_private(here, run, command):
    printed = cli(*(run if word == "RUN" else word for word in command.split())).stdout
    text = printed + "".join(map(contents, here.glob("out*")))
    assert leaks(text) == set()
    assert aliases_of(run)[NAMES[1]] in text


def test_the_organiser_gets_everything_by_asking(run):
    cli("report", run, "--private")
    assert leaks(contents(run / "private.html")) == {"Annika", "Bobby", "Cyrus", SECRET, "zq-note"}
    assert leaks(cli("export", run, "--private").stdout) == {"Annika", "Bobby", SECRET, "zq-note"}
    for form in ("table", "csv"):
        lines = cli("grades", run, "--format", form).stdout.splitlines()
        assert all(any(n in line and alias in line for line in lines) for n, alias in aliases_of(run).items())


def test_an_entrant_learns_its_own_alias_and_no_other_name(here, run):
    known = aliases_of(run)
    assert set(known) == set(NAMES)
    cli("report", run, "--site", "site")
    assert leaks(contents(here / "site" / "index.html") + str(list(here.rglob("*")))) == set()
    with (run / "addresses.csv").open(encoding="utf-8-sig") as sheet:
        pages = {row["bot"]: here / "site" / row["address"] for row in csv.DictReader(sheet)}
    own = [{"Annika"}, {"Bobby", SECRET, "zq-note"}, {"Cyrus", SECRET}]
    assert [leaks(contents(pages[name])) for name in NAMES] == own
    for name, page in pages.items():
        assert f"Your alias is {known[name]}." in text_of(page.read_text(encoding="utf-8"))
    assert "Rank " in text_of(pages[NAMES[0]].read_text(encoding="utf-8"))
    for name in (NAMES[0], known[NAMES[0]]):
        cli("report", run, "--bot", name, "--out", "own.html")
        cli("profile", run, "--bot", name, "--out", "profile.html")
        assert (leaks(contents(here / "own.html")), leaks(contents(here / "profile.html"))) == (own[0], set())


def test_a_published_copy_verifies_and_keeps_the_aliases(here, run):
    cli("publish", run, "copy")
    cli("verify", "copy")
    rows = json.loads(cli("grades", "copy", "--format", "json").stdout)["rows"]
    assert {row["bot"] for row in rows} == {*aliases_of(run).values(), "random"}
    assert not (here / "copy" / "site.key").exists()


def test_an_alias_cannot_be_worked_out_from_the_name_and_the_seed(tmp_path, run):
    assert not set(aliases_of(contest(tmp_path / "twin")).values()) & set(aliases_of(run).values())


def test_public_names_shows_the_real_ones(tmp_path):
    run = contest(tmp_path / "run", public_names=True)
    cli("report", run)
    assert (leaks(contents(run / "report.html")), aliases_of(run)) == ({"Annika", "Bobby", "Cyrus"}, {})


def test_a_folder_that_cannot_keep_a_key_still_hides_the_names(tmp_path, monkeypatch):
    run = contest(tmp_path / "run")
    monkeypatch.setattr(aliases, "SITE_KEY", "missing/site.key")  # Permissions would not stop root.
    cli("report", run)
    assert (leaks(contents(run / "report.html")), aliases_of(run)) == (set(), {})


def test_a_site_does_not_overwrite_the_users_own_addresses(tmp_path):
    run = contest(tmp_path / "run")
    (run / "addresses.csv").write_text("name,street\n")
    assert "did not write it" in cli("report", run, "--site", tmp_path / "site", code=2).stderr
    assert (run / "addresses.csv").read_text() == "name,street\n"


@pytest.mark.parametrize("command", ["report", "profile --bot bob"])
def test_the_page_of_any_other_run_has_nothing_that_a_bot_printed(tmp_path, command):
    config = config_of(left_out=(LeftOut("cy", f"its build failed. Its output ends:\n{SECRET}"),))
    details = [("crash", f"exited with code 3. Its output ends:\n{SECRET}"), ("error", SECRET)]
    played = [play(config, Fixture(n, 0, n, (0, 1)), {6: fault}) for n, fault in enumerate(details, 1)]
    name, *options = command.split()
    cli(name, store(tmp_path / "run", config, played), *options, "--out", tmp_path / "out.html")
    text = contents(tmp_path / "out.html")
    assert leaks(text) == set()
    assert "exited with code 3." in text or "The details are private." in text


def test_a_tunings_page_has_no_env(here):
    settings = Path(shutil.copytree(KEPT, here / "kept"), "tuning.json")
    settings.write_text(settings.read_text().replace('"env": {}', '"env": {"KEY": "zq-env"}'))
    cli("report", "kept")
    assert (leaks(contents(settings)), leaks(contents(here / "kept" / "report.html"))) == ({"zq-env"}, set())


@pytest.mark.slow
def test_aliases_last_into_a_league_and_the_order_of_play_does_not_give_them_away(here):
    def hand_in(names):
        write(
            "in/all.zip",
            zipped({f"{name}_{name[-2:]}_assignsubmission_file/bot.yaml": PLAIN for name in names}),
        )

    def order(folder):
        with RunReader(folder) as reader:
            return [version.entrant for version in reader.catalogue.versions]

    names = [f"Annika {number}" for number in range(10, 22)]  # They stay in order once in 12! runs.
    write("higher.py", GAME)
    write(
        "course.yaml",
        COURSE,
    )
    hand_in(names)
    cli("run", "course.yaml", "--out", "run")
    cli("league", "new", "ladder", "--config", "course.yaml")
    cli("league", "play", "ladder", "--matches", 2)
    for folder in ("run", "ladder"):
        assert order(folder) != sorted(order(folder)) == names
    cli("league", "new", "final", "--from", "run")
    hand_in([*names, "Bobby 50"])
    cli("league", "play", "final", "--matches", 2)
    assert aliases_of("run").items() < aliases_of("final").items()
    cli("report", "final", "--out", "final.html")
    cli("publish", "final", "copy")
    cli("verify", "copy")
    assert leaks(contents(here / "copy") + contents(here / "final.html")) == set()
    listed = setup_of((here / "final.html").read_text(encoding="utf-8"))["bots"]
    assert listed == sorted(f"{alias}@1" for alias in aliases_of("final").values())
