"""Whatever reads matches either leaves out those that the standing leaves out, or marks them."""

import csv
import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.store.making import bare, cli, config_of, entry, play, prose, store
from tourney import open_run
from tourney.model import Fault, Fixture
from tourney.ratings import Results, rate, upsets
from tourney.report.leaderboard import leaderboards
from tourney.report.standing import Standing
from tourney.runner.ledger import Ledger
from tourney.store import RunReader, RunWriter
from tourney.store.catalogue import Catalogue, Version
from tourney.store.public import PublicReader
from tourney.store.rulings import Ruling
from tourney.tools.rulings import void
from tourney.web.feedback import NO_REVIEW, feedback_page, review
from tourney.web.overview import overview
from tourney.web.single_file import Room

pytestmark = pytest.mark.usefixtures("here")

ANN, OLD_BOB, CAT, BOB = range(4)
VERSIONS = tuple(
    Version(entrant, revision, added="2027-01-01", handed_in=revision)
    for entrant, revision in [("ann", 1), ("bob", 1), ("cat", 1), ("bob", 2)]
)
REASONS = ["void", "banned", "replaced", None, None]


def timeout(id_):
    return bare(id_, (0, 1), (2, 1), id_, ending="forfeit", faults=(Fault(0, "timeout", "too slow"),))


def withdrawing_after_three(names):
    config = config_of(names, matches=8)
    bots = tuple(replace(bot, limits=replace(bot.limits, faults_in_a_row=3)) for bot in config.bots)
    return replace(config, bots=bots)


def test_a_fault_in_a_void_match_is_no_part_of_a_streak():
    store(Path("run"), withdrawing_after_three(("ann", "bob")), [], total=8)
    with RunWriter.open(Path("run")) as run:

        def withdrawn_after(*ids):
            run.add(list(map(timeout, ids)))
            ledger = Ledger(run)
            ledger.catch_up()
            ledger.save()
            return ledger.withdrawn(0)

        assert withdrawn_after(1, 2) == {}
        void(run, [2], "The machine stalled.")
        assert withdrawn_after(3) == {}
        assert withdrawn_after(4) == {0: 4}
        void(run, [1], "It stalled then too.")
        assert not run.facts.withdrawn


def test_a_ruling_shortens_a_streak_while_a_league_plays(here):
    config = withdrawing_after_three([each.name for each in VERSIONS])
    with RunWriter.create_league(here, config, Catalogue(versions=VERSIONS)) as league:
        league.add_batch(config.seed, [timeout(1), timeout(2)])
        ledger = Ledger(league)
        ledger.catch_up()
        league.open_batch(config.seed)
        cli("void", here, 2, "-m", "The machine stalled.")
        for id_, withdrawn in [(3, {}), (4, {ANN: 4})]:
            league.add([timeout(id_)])
            ledger.catch_up()
            assert ledger.withdrawn(0) == withdrawn


def make_league(played_by):
    config = config_of([each.name for each in VERSIONS], [entry(short=True)], contest=True, matches=2)
    bots = tuple(replace(bot, house=None, command=("x",)) for bot in config.bots)
    config = replace(config, bots=bots, public_names=True)
    Path("ladder").mkdir()
    with RunWriter.create_league(Path("ladder"), config, Catalogue("round-robin", versions=VERSIONS)) as made:
        made.add_batch(config.seed, played_by(config))
        made.add_rulings(Ruling("ban", "2027-01-01", "", "cat"))
    return Path("ladder")


@pytest.fixture
def ladder():
    """A contest whose matches count or not as `REASONS` says. Ann faults in all but the last."""
    tables = [(ANN, BOB), (ANN, CAT), (ANN, OLD_BOB), (ANN, BOB), (BOB, ANN)]

    def played_by(config):
        return [
            play(config, Fixture(id_, 0, id_, table), faults={0: ("timeout", "slow")} if id_ < 5 else {})
            for id_, table in enumerate(tables, 1)
        ]

    with RunWriter.open(folder := make_league(played_by)) as league:
        league.add_rulings(Ruling("void", "2027-01-01", "", voided=(1,)))
    return folder


def test_lists_of_matches_mark_those_that_do_not_count(ladder):
    run = open_run(ladder)
    assert [row["not_counted"] for row in run.matches()] == REASONS
    assert run.summary()["tables"][0]["matches"] == REASONS.count(None)
    seats = csv.DictReader(io.StringIO(cli("matches", ladder, "--format", "csv").stdout))
    assert [row["not_counted"] or None for row in seats][::2] == REASONS
    listing = prose(cli("matches", ladder).stdout)
    assert listing.count("not counted") == 3 and "[not counted: void]" in listing
    assert "does not count, since it is void" in prose(cli("log", ladder, 1).stdout)
    assert "does not count" not in prose(cli("log", ladder, 4).stdout)
    assert "3 of these matches do not count" in cli("export", ladder).stderr
    assert not cli("export", ladder, "--match", 4).stderr

    cli("report", ladder, "--out", "page.html")
    assert Path("page.html").read_text().count('"not_counted"') == len(REASONS)


def test_counts_of_faults_say_how_many_the_table_leaves_out(ladder):
    assert {row["bot"]: row["faults"] for row in open_run(ladder).ratings()}["ann@1"] == 1
    said = "(3 in matches that do not count)"
    assert "had 4 faults (timeout), 3 in matches that do not count" in prose(cli("ratings", ladder).stdout)
    with PublicReader(ladder) as reader:
        assert said in overview(reader, leaderboards(reader))
        reader.reveal("ann")
        assert said in feedback_page(reader, "ann", Standing.of(reader), NO_REVIEW, in_site=False)


def test_a_profile_says_how_many_of_its_matches_the_table_leaves_out(ladder):
    [game] = json.loads(cli("profile", ladder, "--bot", "ann", "--format", "json").stdout)["games"]
    assert (game["overall"]["matches"], game["not_counted"]) == (3, 1)
    assert "The table leaves out 1 of these matches" in " ".join(game["findings"])


def test_a_private_page_makes_its_profile_anew_after_a_ruling(ladder):
    def reviewed(earlier):
        with PublicReader(ladder) as reader:
            reader.reveal("ann")
            return review(reader, leaderboards(reader), Room(0, 0), 1, earlier)

    before = reviewed(NO_REVIEW)
    with RunWriter.open(ladder) as league:
        league.add_rulings(Ruling("void", "2027-01-01", "", voided=(4,)))
    assert [each.profiles.games[0][1].overall.matches for each in (before, reviewed(before))] == [3, 2]


def test_a_grade_beats_a_rival_only_by_matches_that_count():
    chain = [(ANN, OLD_BOB)] * 200 + [(OLD_BOB, BOB)] * 200 + [(ANN, BOB), (BOB, ANN)]
    folder = make_league(lambda _: [bare(id_, table, deal=id_) for id_, table in enumerate(chain, 1)])
    with RunReader(folder) as reader:
        against_new, against_old = (
            {row.bot: row.games["pickomino"].beats for row in Standing.of(reader, against=rival).rows}
            for rival in ("bob@2", "bob@1")
        )
    assert (against_new["ann@1"], against_old["ann@1"]) == ("undecided", "yes")


def test_a_repeat_of_an_upset_is_not_another_upset():
    ranks = [(2, 1)] * 3 + [(1, 2)] * 9
    results = Results.of([(0, 1)] * 12, ranks, range(12), players=2)
    results = replace(results, repeats=np.isin(range(12), (1, 2)))
    assert [upset.row for upset in upsets(results, rate(results))] == [0]
