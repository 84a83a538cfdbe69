"""The teacher's path, from a download to grades, private pages and a late entry, with real bots."""

import csv
import json
import os
import re
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.ladder import GAME, term
from tests.config.packing import BOT, notebook, zipped
from tests.config.writing import write
from tests.support import tourney
from tests.web.helpers import replays_of, setup_of
from tourney.store import output_file

pytestmark = pytest.mark.slow

CONFIG = """
contest: true
sandbox: false
games: [{game: ./higher.py, name: first, weight: 3}, {game: ./higher.py, name: second}]
bots: [{glob: in/*, limits: {move: 30s}}, random]
matches: 2
workers: 1
limits: {startup: 5m, faults_in_a_row: 0}
"""
TALKER = """
import json, os, sys  # MARK-source
for number, line in enumerate(sys.stdin):
    asked = json.loads(line)
    print("MARK-output", asked["params"], os.environ["SECRET"], file=sys.stderr)
    answer = {"index": asked["legal_move_count"] - 1, "note": "MARK-note", "metrics": {"MARK-metric": 1}}
    print(json.dumps({"error": "MARK-error"} if number == 3 else answer), flush=True)
"""
KEYS = "protocol: stdio\nscript: bot.py\nparams: {p: MARK-param}\nenv: {SECRET: MARK-env}\nMARK-key: 1\n"
PLAIN = "protocol: stdio\ncommand: [sh, -c, 'while read -r line; do echo 0; done']\n"


def talker(mark):
    return zipped({"x/bot.py": TALKER.replace("MARK", mark), "x/bot.yaml": KEYS.replace("MARK", mark)})


def download(**changed):
    entries = {
        "김민준": ("a.zip", talker("zq1")),
        "Bob": ("b.zip", talker("zq2")),
        "Cy": ("c.zip", zipped({"bot.yaml": PLAIN + "games: first"})),
        "Di": ("d.zip", zipped({"bot.yaml": PLAIN + "games: first"})),
        "Ed": ("e.ipynb", notebook("%pip install x", "raise SystemExit('zq3-start')")),
        "=Fi": ("zq4-name.pdf", ""),
    } | changed
    files = {f"{name}_7_assignsubmission_file/{file}": data for name, (file, data) in entries.items()}
    write("in/download.zip", zipped(files))


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home := tmp_path_factory.mktemp("course"))
        write("course.yaml", CONFIG)
        write("higher.py", GAME)
        download()
        return home, tourney("run", "course.yaml", "--out", "run")


@pytest.fixture
def course(played, monkeypatch):
    monkeypatch.chdir(played[0])
    return played[1]


def marks(path):
    """The markers in a file, or in all of a folder's, with replays and records unpacked."""
    found = set()
    for file in [path] if path.is_file() else filter(Path.is_file, path.rglob("*")):
        text = file.read_bytes().decode(errors="replace")
        if 'id="setup"' in text:
            text += json.dumps(replays_of(text))
            assert not setup_of(text).get("changes")
        if file.suffix == ".sqlite":
            with closing(sqlite3.connect(file)) as database:
                text += str(
                    [zlib.decompress(row) for (row,) in database.execute("SELECT record FROM records")]
                )
        found.update(
            re.findall(r"zq\d-(?:source|output|note|metric|error|param|env|key|start|name|message|why)", text)
        )
    return found


def grades(run, *options):
    return {
        row["entrant"]: row
        for row in json.loads(tourney("grades", run, "--format", "json", *options).stdout)["rows"]
    }


def pages(run, site):
    with Path(run, "addresses.csv").open(encoding="utf-8-sig") as file:
        return {row["bot"].lstrip("'"): Path(site, row["address"]) for row in csv.DictReader(file)}


def test_the_run_names_what_is_odd(course):
    said = " ".join((course.stdout + course.stderr).split())
    for words in ("Cy and Di are identical", "Cy: It skips second", "no key 'zq1-key'", "=Fi is left out"):
        assert words in said


def test_grades_weigh_the_games_and_list_everyone(course):
    rows = grades("run", "--against", "random")
    tables = json.loads(tourney("ratings", "run", "--format", "json").stdout)["tables"]
    first, second = ({row["bot"]: row["score"] for row in table["rows"]} for table in tables)
    for name, row in rows.items():
        assert row["score"] == pytest.approx((3 * first.get(name, 0) + second.get(name, 0)) / 4)
    assert {name for name, row in rows.items() if not row["rank"]} == {"random", "Ed", "=Fi"}
    played, skipped = (game["beats"] for game in rows["Cy"]["games"].values())
    # Whether so few matches show Cy to be the weaker depends on the secret seed.
    assert played in ("undecided", "no")
    assert skipped == "no"
    assert rows["Ed"]["left_out"] == "It did not start."
    sheet = tourney("grades", "run", "--format", "csv", encoding="utf-8").stdout
    assert sheet.startswith("\ufeffbot,rank,score,first_score")
    assert "\n김민준," in sheet
    assert "\n'=Fi,,0.0," in sheet
    assert "zq" not in sheet + json.dumps(rows) + tourney("grades", "run").stdout


def check_privacy(run):
    tourney("report", run, "--site", site := Path(f"{run}-site"), "--replays", 0.1)
    tourney("report", run, "--public", "--replays", 0.1)
    tourney("publish", run, copy := Path(f"{run}-copy"))
    assert marks(site / "index.html") | marks(Path(run, "public.html")) | marks(copy) == set()
    assert (copy / "games" / "higher.py").is_file()
    assert "No deal served twice" in tourney("verify", copy).stdout
    published = grades(copy)
    for name, row in grades(run).items():
        shown = row["alias"] or name
        assert published.pop(shown) == row | {
            "bot": row["bot"].replace(name, shown),
            "entrant": shown,
            "alias": None,
            "id": "",
        }
    assert not published
    own = {name: marks(page) for name, page in pages(run, site).items()}
    assert own["김민준"] >= {"zq1-note", "zq1-metric", "zq1-error", "zq1-key"}
    assert own["Ed"] == {"zq3-start"}
    for name, found in own.items():
        assert {mark[:3] for mark in found} <= {
            {"김민준": "zq1", "Bob": "zq2", "Ed": "zq3", "=Fi": "zq4"}.get(name)
        }
    assert not any(page.stem in (site / "index.html").read_text() for page in pages(run, site).values())
    return own


def test_nothing_private_reaches_another(course):
    assert {"zq1-note", "zq2-metric", "zq1-param", "zq2-env", "zq3-start"} <= marks(Path("run/run.sqlite"))
    own = check_privacy("run")
    assert {"zq2-output", "zq2-param"} <= own["Bob"]
    tourney("report", "run", "--bot", "bob", "--out", "bob.html", "--replays", 0.1)
    assert marks(Path("bob.html")) == own["Bob"]
    assert "no entrant 'Zed'" in tourney("report", "run", "--bot", "Zed", code=2).stderr
    assert "holds the run itself" in tourney("report", "run", "--site", ".", code=2).stderr
    assert "nothing is overwritten" in tourney("publish", "run", "in", code=2).stderr
    assert "published copy" in tourney("rerun", "run-copy", 1, code=2).stderr


def test_a_late_entry_plays_only_what_is_lacking(course):
    tourney("report", "run", "--site", "early", "--replays", 0)
    download(Cy=("c.zip", zipped({"bot.yaml": PLAIN + "games: first\nparams: {v: 2}"})))
    write("in/Gu/bot.yaml", PLAIN + "games: first")
    tourney("league", "new", "final", "--from", "run")
    tourney("league", "play", "final")
    tourney("league", "add", "final", "random", "--name", "spare", "-m", "zq9-message", "--no-play")
    tourney("league", "retire", "final", "spare")
    before, after = (
        tourney("matches", run, "--format", "jsonl").stdout.splitlines() for run in ("run", "final")
    )
    fresh = [set(json.loads(line)["bots"]) for line in after[len(before) :]]
    assert len(fresh) == 2 * 9
    assert all(bots & {"Cy@2", "Gu@1"} for bots in fresh)
    rows = grades("final")
    assert (rows["Cy"]["bot"], rows["Bob"]["games"]["first"]["matches"]) == ("Cy@2", 2 * 5)
    assert "zq2-output" in check_privacy("final")["Bob"]
    assert pages("final", "")["Bob"] == pages("run", "")["Bob"]


def test_an_entrant_keeps_its_name_when_a_namesake_comes_or_goes(here):
    def hand_in(*senders):
        files = {f"{sender}_assignsubmission_file/bot.yaml": PLAIN for sender in senders if sender != "Ed_3"}
        write("in/all.zip", zipped(files | {"Ed_3_assignsubmission_file/a.pdf": ""}))

    def entrants():
        tourney("league", "play", "final")
        return {name: row["bot"] for name, row in grades("final").items()}

    write("course.yaml", CONFIG.replace(", {game: ./higher.py, name: second}", ""))
    write("higher.py", GAME)
    write("in/cy/bot.yaml", PLAIN)
    hand_in("Ann_1", "Bo_2", "Bo_4", "Di_5")
    tourney("run", "course.yaml", "--out", "run")
    tourney("league", "new", "final", "--from", "run")
    hand_in("Ann_0", "Ann_1", "Bo_4", "Di_6", "Ed_7")
    write("in/cy.tar.gz", "")
    write("in/CY.zip", zipped({"bot.yaml": PLAIN}))
    names = ["random", "cy", "CY.zip", "Ann", "Ann 0", "Bo 2", "Bo 4", "Di", "Di 6", "Ed 7"]
    versions = {name: f"{name}@1" for name in names} | {"Ed": "Ed", "cy.tar.gz": "cy.tar.gz"}
    assert entrants() == versions

    shutil.copy("in/all.zip", "in/all (1).zip")
    assert "Keep only the download that counts" in " ".join(tourney("league", "play", "final").stderr.split())
    assert entrants() == versions


# Without chance these bots would repeat their matches, and repeats show nothing.
WITH_A_LOT = """
from tourney.game import CHANCE

Higher.to_move = lambda self: (0, 1, CHANCE, OVER)[len(self.picks)]
Higher.outcomes = lambda self: [(lot, 1) for lot in range(1000)]
Higher.scores = lambda self: self.picks[:2]
"""


def test_predicted_grades_say_who_beats_the_yardstick(here):
    write("higher.py", GAME + WITH_A_LOT)
    for pick in (0, 1, 4, 8, 9):
        write(f"in/p{pick}/bot.yaml", PLAIN.replace("echo 0", f"echo {pick}"))
    config = "games: ./higher.py\nbots: in/*\nworkers: 1\nlimits: {startup: 5m, move: 30s}\nseed: 1\n"
    write("swiss.yaml", config + "matches: 20\nschedule: {swiss: {rounds: 4}}")
    write("arena/league.yaml", config.replace("./", "../").replace("in/", "../in/"))
    tourney("run", "swiss.yaml", "--out", "swiss")
    tourney("league", "play", "arena", "--matches", 400)
    for run in ("swiss", "arena"):
        rows = grades(run, "--against", "p4")
        assert list(rows) == ["p9", "p8", "p4", "p1", "p0"]
        beats = [row["games"]["higher"]["beats"] for row in rows.values()]
        assert beats == ["yes", "yes", None, "no", "no"]
        assert sum(row["score"] for row in rows.values()) == pytest.approx(2.5)


def test_a_ladder_takes_whole_versions_and_outlives_broken_ones(here, sandbox):
    first, last = term(here, entrants=3, versions=5, days=2)
    assert (first.versions, last.versions) == (3, 5)
    assert "cut short" not in (here / "log").read_text()
    assert output_file(here / "arena", "student-02@1", 0).read_text() == "version 3\n", "it was started again"


def test_a_new_version_that_only_faults_gives_way_to_the_old(here):
    write("arena/higher.py", GAME)
    write(
        "arena/league.yaml",
        "contest: true\nsandbox: false\ngames: ./higher.py\nbots: ../in/*\nschedule: round-robin\nmatches: 4",
    )
    for name in ("ann", "ben"):
        write(f"in/{name}/bot.yaml", PLAIN)
    tourney("league", "play", "arena")
    write(
        "in/ann/bot.yaml", "protocol: stdio\ncommand: [sh, -c, 'read -r a; echo 0; read -r a; echo zq1-why']"
    )
    for _ in range(2):
        tourney("league", "play", "arena", "--site", "site")
    assert grades("arena")["ann"]["bot"] == "ann@1"
    assert "ann@2 faulted in 4 matches" in pages("arena", "site")["ann"].read_text()
    assert [marks(page) for page in pages("arena", "site").values()] == [{"zq1-why"}, set()]


WRITER = "open('cache.bin', 'w').close()\n" + BOT


def test_a_rehearsal_fails_where_the_contest_would(here, sandbox):
    write("course.yaml", "contest: true\ngames: pinata\nbots: [missing/*]\nlimits: {startup: 5m, move: 30s}")
    write("writer.zip", zipped({"x/main.py": WRITER}))
    assert (
        "its folder is read-only" in tourney("check", "writer.zip", "--config", "course.yaml", code=1).stdout
    )
    write("good/bot.yaml", PLAIN + "author: me")
    assert "no key 'author'" in tourney("check", "good", "--config", "course.yaml").stdout
    write("two.zip", zipped({"a.py": BOT, "b.py": BOT}))
    assert "ambiguous" in tourney("check", "two.zip", "--config", "course.yaml", code=1).stdout
    assert sorted(path.name for path in here.iterdir()) == ["course.yaml", "good", "two.zip", "writer.zip"]


def test_without_a_sandbox_a_rehearsal_says_so_and_warns_of_writes(here):
    write("course.yaml", "contest: true\ngames: pinata\nlimits: {startup: 5m, move: 30s}")
    write("writer.py", WRITER)
    said = tourney(
        "check", "writer.py", "--config", "course.yaml", env=os.environ | {"PATH": str(here)}
    ).stdout
    assert "could not try" in said
    assert "it gets one match at a time" in said
    assert "It wrote cache.bin" in said
    assert not (here / "cache.bin").exists()


def test_requirements_are_installed_and_stored_once(here, sandbox):
    wheel = {
        "tiny.py": "ANSWER = 0",
        "tiny-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1\nRequires-Dist: numpy",
        "tiny-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        "tiny-1.dist-info/RECORD": "",
    }
    write("in/ann/tiny-1-py3-none-any.whl", zipped(wheel))
    write("in/ann/requirements.txt", "--no-index\n--find-links .\ntiny\nnumpy")
    write("in/ann/main.py", "import sys, tiny\nfor line in sys.stdin: print(tiny.ANSWER, flush=True)")
    write("in/ann/bot.yaml", "protocol: stdio")
    shutil.copytree("in/ann", "in/ben")
    write("course.yaml", "contest: true\nbuild_network: true\ngames: pinata\nbots: in/*\nmatches: 2")
    assert "left out" not in tourney("run", "course.yaml", "--out", "run").stderr
    first, second = here.glob("run/bots/.work/*/.libraries/tiny.py")
    assert first.samefile(second)
    assert not list(here.glob("run/**/numpy"))
