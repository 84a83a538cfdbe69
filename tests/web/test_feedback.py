"""What an entrant's page shows, and what it reuses when a ladder writes it again."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from benchmarks.ladder import GAME
from tests.config.writing import write
from tests.store.making import cli, config_of, entry, play, store
from tests.web.helpers import setup_of, text_of
from tourney.model import Fixture
from tourney.report.leaderboard import leaderboards
from tourney.store.public import PublicReader
from tourney.web.feedback import NO_REVIEW, review
from tourney.web.single_file import Room
from tourney.web.site import Site


@pytest.mark.slow
def test_replays_are_made_once_and_a_profile_when_it_is_outgrown(tmp_path):
    config = config_of(("ann", "bob"), [entry(short=True)])
    played = [play(config, Fixture(id_, 0, id_, (0, 1))) for id_ in range(1, 7)]

    def reviewed(matches, earlier, room):
        with PublicReader(store(tmp_path / str(matches), config, played[:matches])) as reader:
            reader.reveal("ann")
            return review(reader, leaderboards(reader), room, 1, earlier)

    first = reviewed(4, NO_REVIEW, Room(1))
    second = reviewed(5, first, Room(1))
    assert sorted(second.replays) == [1, 2, 3, 4, 5]
    assert all(second.replays[id_] is packed for id_, packed in first.replays.items())
    assert second.profiles is first.profiles
    third = reviewed(6, second, Room(1, replays=2))
    assert ([profile.overall.matches for _, profile in third.profiles.games], len(third.replays)) == ([6], 2)


@pytest.mark.slow
def test_a_hurried_site_writes_every_page_and_reviews_in_turn(tmp_path):
    config = config_of(("ann", "bob"), [entry(short=True)])
    config = replace(config, bots=tuple(replace(bot, house=None, remote=True) for bot in config.bots))
    run = store(tmp_path / "run", config, [play(config, Fixture(1, 0, 0, (0, 1)))])
    site = Site(run, tmp_path / "site", Room(1), 1)
    for replays in ([0, 1], [1, 1]):
        site.write(seconds=0)
        pages = [setup_of(page.read_text()) for page in tmp_path.glob("site/private/" + "?" * 32 + ".html")]
        assert [len(page["matches"]) for page in pages] == [1, 1]
        assert sorted(len(page["replays"]) for page in pages) == replays


@pytest.mark.slow
def test_each_fault_has_its_reason_and_a_replay_before_any_other_match(page, tmp_path):
    config = config_of(("ann", "bob"), [entry(short=True)], contest=True, sandbox=False)
    reasons = {2: "KeyError: 7", 3: "wins /losses/ 3 /4/ 5", 4: "KeyError: 7"}
    played = [
        play(config, Fixture(id_, 0, id_, (0, 1)), {0: ("error", reasons[id_])} if id_ in reasons else {})
        for id_ in range(1, 6)
    ]
    run = store(tmp_path / "run", config, played)
    with PublicReader(run) as reader:
        reader.reveal("ann")
        assert sorted(review(reader, leaderboards(reader), Room(1, replays=3), 5).replays) == [2, 3, 4]
    cli("report", run, "--bot", "ann", "--replays", 0.004)
    page.goto((run / "report-ann.html").as_uri())
    summaries = [
        re.compile(r"2 times,.*KeyError: 7", re.DOTALL),
        re.compile(r"once,.*wins /losses/ 3 /4/ 5", re.DOTALL),
    ]
    expect(page.locator("#faults summary")).to_have_text(summaries)
    assert not re.search("tourney [a-z]", page.locator("main").inner_text())
    page.goto(f"{page.url}#match=5")
    expect(page.locator("#stage .notice")).to_have_text("This report holds no replay of match 5.")


@pytest.mark.slow
def test_the_output_of_a_refused_upload_is_not_the_next_versions(here):
    write("arena/higher.py", GAME)
    write("arena/league.yaml", "contest: true\nsandbox: false\ngames: ./higher.py\nbots: [../in/*, random]")
    for script in (
        "echo refused-output >&2; exit 1",
        "echo good-output >&2; while read -r a; do echo 0; done",
    ):
        write("in/ann/bot.yaml", f"protocol: stdio\ncommand: [sh, -c, '{script}']")
        cli("league", "add", "arena", "in/ann", "--no-play", code=2 * ("exit" in script))
    cli("report", "arena", "--bot", "ann")
    text = text_of((here / "arena" / "report-ann.html").read_text(encoding="utf-8"))
    assert ("good-output" in text, "refused-output" in text) == (True, False)
