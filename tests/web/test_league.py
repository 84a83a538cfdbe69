"""`view` and `report` on a league."""

import json
import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.store.making import bare, cli, config_of, play, store
from tests.web.helpers import HOSTILE, fetch, setup_of, text_of, unpack, viewing
from tourney.botfiles.copies import Copies
from tourney.config.model import Bot
from tourney.model import Fixture, Verdict
from tourney.store import RunReader, RunWriter
from tourney.store.catalogue import Catalogue, Trial, Version
from tourney.web.version_diff import version_diff

SOURCE = "".join(f"line_{number} = {number}\n" for number in range(1, 21))
EDITED = SOURCE.replace("line_10 = 10", f"fear = '{HOSTILE}'")
ADDED = "2026-03-01T09:30:00+00:00"


def new_league(path, **keys):
    """Make a league of Pickomino whose only version is greedy@1."""
    path.mkdir()
    config = config_of(["greedy@1"], name="arena", **keys)
    RunWriter.create_league(
        path, config, Catalogue("adaptive", "greedy@1", (Version("greedy", 1, ADDED),))
    ).close()
    return path


def add(path, files, message="", entrant="mine", **keys):
    """Store the next version of an entrant, without starting it."""
    with RunWriter.open(path) as league, league.editing():
        version = Version(entrant, len(league.catalogue.of_entrant(entrant)) + 1, ADDED, message)
        folder = path.parent / "sources" / version.name
        folder.mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        bot = Bot(
            version.name, str(folder), script=str(folder / "bot.py"), owns_dir=True, games=("pickomino",)
        )
        bot = Copies(path, league.config).add(replace(bot, **keys))
        league.update(replace(league.config, bots=(*league.config.bots, bot)))
        league.set_catalogue(replace(league.catalogue, versions=(*league.catalogue.versions, version)))


def meet(path, bot, other, wins, deals=10):
    """Store both seatings of some deals, of which `bot` wins the first so many matches. The last is real."""
    with RunWriter.open(path) as league, league.editing():
        first, played = league.count(), []
        for number in range(2 * deals):
            seats = (other, bot) if number % 2 else (bot, other)
            ranks = tuple(1 if (seated == bot) == (number < wins) else 2 for seated in seats)
            played.append(bare(first + number + 1, seats, ranks, first + number // 2))
        record = play(league.config, Fixture(*played[-1].result[:4]), {4: ("crash", "")}).record
        league.add_batch(7, [*played[:-1], played[-1]._replace(record=record)])


def grown(path, **keys):
    new_league(path, **keys)
    add(path, {"bot.py": SOURCE, "old.txt": "gone\n"}, params={"risk": 0.3}, env={"TOKEN": "first secret"})
    add(
        path,
        {"bot.py": EDITED},
        f"fear less {HOSTILE}",
        params={"risk": 0.75},
        env={"TOKEN": "second secret"},
    )
    meet(path, 1, 0, wins=6)
    meet(path, 2, 1, wins=17)
    with RunWriter.open(path) as league, league.editing():
        won = Verdict(verdict="first", matches=20, score=0.85, score_low=0.6, score_high=0.95, raw_score=0.85)
        trial = Trial(0, 2, 1, 21, 0.02, 0.05, 100, outcome=won)
        league.set_catalogue(replace(league.catalogue, trials=(trial,)))
    return path


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    return grown(tmp_path_factory.mktemp("league") / "arena")


def written(league, *arguments):
    cli("report", league, *arguments)
    return (league / "report.html").read_text(encoding="utf-8")


def diff_of(path, old=1, new=2):
    with RunReader(path) as reader:
        return json.loads(json.dumps(version_diff(reader, old, new)))


def test_a_report_has_each_version_with_its_rating_message_and_changes(league):
    html = written(league, "--replays", 0, "--source")
    [table] = json.loads(cli("ratings", league, "--format", "json").stdout)["tables"]
    text = text_of(html)
    for row in table["rows"]:
        span = f"{row['mu_low']:.2f} to {row['mu_high']:.2f}"
        in_table = "held fixed" if row["bot"] == "greedy@1" else span
        assert f"{row['rank']} {row['bot']} {row['mu']:.2f} {in_table}" in text
        assert (f"Rated {row['mu']:.2f} ({span}) over {row['matches']} matches" in text) == (
            "mine" in row["bot"]
        )
    assert f"mine@2 stronger than mine@1 2026-03-01 09:30 UTC fear less {HOSTILE}" in text
    assert "mine@2 is stronger than mine@1: it scores 85.0% over 20 matches" in text
    assert "Changes since mine@1: bot.py changed; old.txt removed; param risk 0.3 -> 0.75" in text
    assert "<img" not in html

    [(name, changes)] = [(name, unpack(packed)) for name, packed in setup_of(html)["changes"].items()]
    assert (name, changes["params"]) == ("mine@2", [["risk", "0.3", "0.75"]])
    [hunk], [[removed]] = (file["hunks"] for file in changes["files"])
    assert hunk[2:6] == [
        [" ", 9, 9, "line_9 = 9"],
        ["-", 10, None, "line_10 = 10"],
        ["+", None, 10, f"fear = '{HOSTILE}'"],
        [" ", 11, 11, "line_11 = 11"],
    ]
    assert removed == ["-", 1, None, "gone"]
    assert changes["remarks"] == ["Its env TOKEN changed."]
    assert not re.search("(first|second) secret", html + json.dumps(changes))


def test_a_report_has_diffs_only_when_asked(league):
    html = written(league, "--replays", 0)
    assert (setup_of(html)["changes"], "#changes=" in html) == ({}, False)
    assert "Changes since mine@1: bot.py changed" in text_of(html)


def test_a_report_never_has_a_line_of_a_file_that_git_ignores(tmp_path):
    path = new_league(tmp_path / "arena")
    add(path, {"bot.py": SOURCE})
    (tmp_path / "sources" / ".gitignore").write_text("keys.py\n")
    hidden = {"credentials.json": "tok-own", "keys.py": "TOKEN = 'tok-above'"}
    add(path, {"bot.py": EDITED, ".gitignore": "cred*\n", **hidden})

    def shared():
        return json.dumps(unpack(setup_of(written(path, "--source"))["changes"]["mine@2"]))

    assert ("fear" in shared(), "tok-" in shared()) == (True, False)
    assert "tok-own" in json.dumps(diff_of(path)), "`view` is for the owner"
    shutil.rmtree(tmp_path / "sources" / "mine@2")
    assert "tok-" not in shared()


def test_params_that_are_paths_stay_unchanged(tmp_path):
    path = new_league(tmp_path / "arena")
    for folder in ("/data/a", tmp_path):
        add(path, {"bot.py": SOURCE}, params={"weights": f"{folder}/w.bin"})
    html = written(path, "--source")
    [[_, *values]] = unpack(setup_of(html)["changes"]["mine@2"])["params"]
    assert list(map(json.loads, values)) == ["/data/a/w.bin", f"{tmp_path}/w.bin"]
    assert "/data/a/w.bin" in text_of(html)


def test_a_contests_pages_tell_nothing_of_what_is_in_a_bot(tmp_path):
    contest = grown(tmp_path / "contest", contest=True, sandbox=False)
    html = written(contest, "--replays", 0)
    assert "never hold source" in cli("report", contest, "--source", code=2).stderr
    assert setup_of(html)["changes"] == {}
    assert not re.search(r"risk|TOKEN|old\.txt|Changes since|line_10", text_of(html))
    assert text_of(html).count("Rated ") == 2, "an earlier version has no row in the table, but has a rating"
    assert str(tmp_path) not in html
    with viewing(contest) as address:
        assert "risk" not in fetch(address, "/data/overview")[1]["markup"]
        assert fetch(address, "/data/changes?version=mine@2") == (
            400,
            "A contest's pages never show what is in a bot.",
        )


@pytest.mark.parametrize(
    ("name", "old", "new", "note"),
    [
        ("weights.bin", b"\0\1", b"\0\2", "It is not text."),
        ("table.csv", "1\n", "1\n" * 7000, "It is too large to compare line by line."),
        ("prod.env", "KEY=1", "KEY=2", "Its lines are not shown, since such a file can hold secrets."),
        ("notes.txt", "a\nb\n", "a\r\nb\r\n", "Only its line endings changed."),
    ],
)
def test_a_file_whose_lines_are_not_shown_says_why(tmp_path, name, old, new, note):
    path = new_league(tmp_path / "arena")
    for content in (old, new):
        add(path, {"bot.py": SOURCE, name: content})
    assert diff_of(path)["files"] == [{"name": name, "status": "changed", "hunks": [], "note": note}]


def test_a_diff_is_bounded_and_needs_no_copies(tmp_path):
    path = new_league(tmp_path / "arena")
    add(path, {"bot.py": SOURCE})
    add(
        path,
        {"bot.py": SOURCE, "a.txt": b"\xff\x1b" + b"x" * 9000 + b"\n" * 4000, "b.txt": "b"},
        params={"n": 1},
    )
    long, late = diff_of(path)["files"]
    [lines] = long["hunks"]
    assert (len(lines), lines[0][3][:9], len(lines[0][3]) < 600) == (3000, r"\xff\x1bx", True)
    assert ("left out" in long["note"], "left out" in late["note"], late["hunks"]) == (True, True, [])

    shutil.rmtree(path / "bots")
    bare_diff = diff_of(path)
    assert (bare_diff["files"], bare_diff["params"]) == ([], [["n", None, "1"]])
    assert "The league has no files of mine@2 to compare." in bare_diff["remarks"]
    assert "It has not played." in written(path)


def test_a_league_without_bots_of_its_own_has_pages(tmp_path):
    assert "No bot has been added yet." in written(new_league(tmp_path / "arena"))


@pytest.mark.slow
def test_a_report_leads_from_a_version_to_its_changes_matches_and_replays(page, league):
    written(league, "--source")
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((league / "report.html").as_uri())
    expect(page.locator(".points b").last).to_have_attribute("title", re.compile(r"mine@2: .*, fear less"))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("link", name="Changes since").click()
    expect(page.locator(".diff .added")).to_contain_text(HOSTILE)
    assert page.evaluate("[document.documentElement.scrollWidth, document.images.length]") == [360, 0]
    page.get_by_role("link", name="Back to the league").click()
    page.get_by_role("link", name="20 matches").click()
    expect(page.get_by_label("Bot", exact=True)).to_have_value("mine@2")
    expect(page.locator("#match-list tbody tr")).to_have_count(20)
    page.get_by_label("Replay of match 40").click()
    expect(page.locator(".costly h3")).to_have_text("Costliest moves of mine@2")


@pytest.mark.slow
def test_a_view_takes_in_new_versions_and_compares_any_two(page, tmp_path):
    path = grown(tmp_path / "arena")
    with viewing(path) as address:
        page.goto(address)
        expect(page.locator(".ratings tbody tr")).to_have_count(3)
        for number in range(3, 23):
            add(path, {"bot.py": f"{EDITED}step = {number}\n"}, f"step {number}")
            meet(path, number, number - 1, wins=1, deals=1)
        expect(page.locator(".ratings tbody tr")).to_have_count(23)
        expect(page.locator(".ratings tbody tr:visible")).to_have_count(20)
        page.get_by_label("Show all 23 versions").check()
        expect(page.locator(".ratings tbody tr:visible")).to_have_count(23)
        expect(page.locator(".points b")).to_have_count(22)

        page.get_by_label("Bot", exact=True).select_option("mine@22")
        page.get_by_label("Replay of match 80").click()
        expect(page.locator(".board")).to_contain_text("mine@22")
        page.go_back()
        page.get_by_role("link", name="Changes since mine@21").click()
        expect(page.locator(".diff .added")).to_have_text([re.compile("step = 22")])
        page.get_by_label("Since").select_option("mine@1")
        expect(page.locator(".diff .added")).to_have_text([re.compile("fear"), re.compile("step = 22")])
        page.get_by_label("Since").select_option("greedy@1")
        expect(page.locator(".changes")).to_contain_text("greedy@1 is the house bot")


@pytest.mark.slow
def test_an_open_trial_shows_and_the_row_being_read_stays_when_versions_arrive(page, tmp_path):
    path = grown(tmp_path / "arena")
    with RunWriter.open(path) as league, league.editing():
        league.set_catalogue(replace(league.catalogue, trials=(Trial(0, 1, 0, 1, 0.02, 0.05, 100),)))
    row = page.locator("[id='entrant-mine'] [data-key=version-1]")
    with viewing(path) as address:
        page.goto(address)
        expect(row).to_contain_text("on trial against greedy@1")
        expect(row.locator(".trial")).to_contain_text(re.compile("scores (30|70).0% over 20 matches"))

        row.evaluate("row => scrollBy(0, row.getBoundingClientRect().top - innerHeight / 2)")
        page.mouse.move(0, 0)
        top = row.bounding_box()["y"]
        # These push the row among the folded versions, and its entrant below another.
        for number in range(3, 8):
            add(path, {"bot.py": f"step = {number}\n"})
        add(path, {"bot.py": SOURCE}, entrant="other")
        expect(page.locator(".lineage")).to_have_count(2)
        assert row.bounding_box()["y"] == pytest.approx(top, abs=1)

        rated = page.locator(".ratings tr", has_text="mine@1")
        rated.hover()
        top = rated.bounding_box()["y"]
        meet(path, 3, 2, wins=19)
        expect(page.locator(".ratings tbody tr").first).to_contain_text("mine@3")
        assert rated.bounding_box()["y"] == pytest.approx(top, abs=1)


@pytest.mark.slow
def test_the_list_and_the_replay_mark_a_void_match(page, tmp_path):
    config = config_of(matches=2)
    played = [play(config, Fixture(id_, 0, 0, seats)) for id_, seats in enumerate([(0, 1), (1, 0)], 1)]
    run = store(tmp_path / "run", config, played)
    cli("void", run, 2, "-m", "The machine stalled.")
    cli("report", run, "--out", run / "report.html")
    page.goto((run / "report.html").as_uri())
    mark = page.locator(".tag:visible", has_text="not counted: void")
    expect(page.locator("tr[data-key=match-2]")).to_contain_text("not counted: void")
    expect(mark).to_have_count(1)
    page.get_by_label("Replay of match 2").click()
    expect(page.locator("tr[data-key=match-2]")).to_be_hidden()
    expect(mark).to_have_count(1)
