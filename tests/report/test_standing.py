"""A contest has one standing, which its table, JSON, pages and grades all show."""

import csv
import html
import io
import json
import re
from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from random import Random
from statistics import fmean

import pytest
from pytest import approx

from tests.config.writing import write
from tests.store.making import bare, cli, config_of, entry, prose, store
from tests.support import tourney
from tests.test_course import GAME, PLAIN
from tourney.config.model import Bot
from tourney.model import Verdict
from tourney.report.leaderboard import leaderboards
from tourney.report.league import place_sentence
from tourney.report.standing import Standing
from tourney.store import RunReader, RunWriter
from tourney.store.catalogue import Catalogue, Trial, Version
from tourney.store.public import PublicReader
from tourney.web.feedback import NO_REVIEW, feedback_page
from tourney.web.overview import overview

ADDED = "2026-03-01T09:30:00+00:00"


class Ladder:
    """A stored league of made-up matches, in which a version's strength is a number from 0 to 1."""

    def __init__(self, path, schedule="round-robin", seed=0, games=("pickomino",), contest=True):
        self.path, self.random, self.strengths = path, Random(seed), [0.5]
        entries = [entry(name=name) for name in games]
        config = config_of(["random@1"], entries, contest=contest, matches=20, luck=False)
        path.mkdir()
        catalogue = Catalogue(schedule, "random@1", (Version("random", 1, ADDED),))
        RunWriter.create_league(path, config, catalogue).close()

    def hand_in(self, entrant, strength):
        with RunWriter.open(self.path) as league, league.editing():
            catalogue, config = league.catalogue, league.config
            version = Version(entrant, len(catalogue.of_entrant(entrant)) + 1, ADDED, has_files=False)
            bot = Bot(version.name, command=("true",), games=config.bots[0].games)
            league.update(replace(config, bots=(*config.bots, bot)))
            league.set_catalogue(replace(catalogue, versions=(*catalogue.versions, version)))
        self.strengths.append(strength)

    def retire(self, index):
        with RunWriter.open(self.path) as league, league.editing():
            versions = list(league.catalogue.versions)
            versions[index] = replace(versions[index], retired=not versions[index].retired)
            league.set_catalogue(replace(league.catalogue, versions=tuple(versions)))

    def play(self, killed_after=None, chance=None):
        """Bring every table of the playing versions to 20 matches, unless a kill comes first."""
        chance = chance or (lambda a, b: 0.5 + (self.strengths[a] - self.strengths[b]) / 2)
        with RunWriter.open(self.path) as league:
            so_far, fixtures = defaultdict(int), []
            for result in league.results():
                so_far[result.game, *sorted(result.bots)] += 1
            for game in range(len(league.config.games)):
                for pair in combinations(league.catalogue.playing(league.config, game), 2):
                    fixtures += [(n, game, pair[:: (-1) ** n]) for n in range(so_far[game, *pair], 20)]
            played = []
            for id_, (_, game, seats) in enumerate(sorted(fixtures)[:killed_after], league.count() + 1):
                ranks = (1, 2) if self.random.random() < chance(*seats) else (2, 1)
                played.append(bare(id_, seats, ranks, deal=id_, game=game))
            league.add(played)


def words_of(markup):
    return prose(html.unescape(re.sub(r"<[^>]+>", " ", str(markup)))).replace(" @", "@")


def shown_everywhere(path):
    """Return each bot's rank and score as a one-game contest shows them, once every place agrees."""

    def cell(rank, score):
        return str(rank or ""), f"{float(score):.1%}"

    (table,) = json.loads(cli("ratings", path, "--format", "json").stdout)["tables"]
    shown = {row["bot"]: cell(row["rank"], row["score"]) for row in table["rows"]}
    grades = json.loads(cli("grades", path, "--format", "json").stdout)["rows"]
    graded = [row for row in grades if row["score"] is not None and not row["left_out"]]
    assert [(row["bot"], cell(row["rank"], row["score"])) for row in graded] == list(shown.items())
    sheet = csv.DictReader(io.StringIO(cli("grades", path, "--format", "csv").stdout.lstrip("\ufeff")))
    assert {row["bot"]: row["rank"] for row in sheet if row["rank"]} == {
        bot: rank for bot, (rank, _) in shown.items() if rank
    }
    for command in ("ratings", "grades"):
        lines = re.findall(r"^ *(\d*) +([\w@]+) .*?(\d+\.\d%)", cli(command, path).stdout, re.MULTILINE)
        assert {bot: (rank, score) for rank, bot, score in lines if bot in shown} == shown

    with PublicReader(path) as reader:
        tables = leaderboards(reader)
        rows = re.findall(r'<tr data-key="bot-.*?</tr>', overview(reader, tables), re.DOTALL)
        on_page = (re.match(r"(\d*) ?(\S+) .*?(\d+\.\d%)", words_of(row)).groups() for row in rows)
        assert {bot: (rank, score) for rank, bot, score in on_page} == shown
        standing = Standing.of(reader, tables)
        ranked = sum(bool(rank) for rank, _ in shown.values())
        for row in (row for row in grades if not row["house"] and not row["left_out"]):
            reader.reveal(row["entrant"])
            page = words_of(feedback_page(reader, row["entrant"], standing, NO_REVIEW, in_site=False))
            rank, score = shown.get(row["bot"], (None, None))
            assert (f"Rank {rank} of {ranked} score {score}" if rank else "Not ranked yet") in page
    return shown


@pytest.fixture
def ladder(tmp_path):
    ladder = Ladder(tmp_path / "ladder")
    for entrant, strength in {"ann": 0.8, "bob": 0.6, "cat": 0}.items():
        ladder.hand_in(entrant, strength)
    ladder.play()
    return ladder


def test_a_resubmission_and_its_retirement_leave_one_standing(ladder):
    before = shown_everywhere(ladder.path)
    ladder.hand_in("cat", 1.4)
    ladder.play()
    after = shown_everywhere(ladder.path)
    assert (after["cat@2"][0], after["random@1"][0], "cat@1" in after) == ("1", "", False)
    assert "Not counted: 60 matches of replaced or retired versions." in cli("ratings", ladder.path).stdout
    ladder.retire(4)
    assert shown_everywhere(ladder.path) == before


def test_a_version_that_has_not_played_is_not_ranked_yet(ladder):
    ladder.hand_in("cat", 1)
    assert {bot for bot, (rank, _) in shown_everywhere(ladder.path).items() if rank} == {"ann@1", "bob@1"}
    assert "cat@2 is not ranked yet" in cli("grades", ladder.path).stdout
    assert "\ncat@2,cat,,," in cli("grades", ladder.path, "--format", "csv").stdout


def test_a_version_is_not_ranked_until_it_has_played_each_game(tmp_path):
    ladder = Ladder(tmp_path / "ladder", games=("one", "two"))
    ladder.hand_in("ann", 0.5)
    ladder.play()
    ladder.hand_in("bob", 1)
    ladder.play(killed_after=1)
    with RunReader(ladder.path) as reader:
        bob = Standing.of(reader).rows[-1]
    assert (bob.bot, bob.rank, bob.score, bob.games["one"].matches) == ("bob@1", None, None, 1)


def contest_of(path, chance, names, matches=20):
    """A stored round robin, whose first bot is a house bot."""
    config, random, played = config_of(names, contest=True), Random(1), []
    bots = (config.bots[0], *(replace(bot, house=None, command=("true",)) for bot in config.bots[1:]))
    for pair in combinations(range(len(names)), 2):
        for seats in (pair, pair[::-1]) * (matches // 2):
            ranks = (1, 2) if random.random() < chance(*seats) else (2, 1)
            played.append(bare(len(played) + 1, seats, ranks, deal=len(played)))
    return store(path / "run", replace(config, bots=bots), played)


def test_a_house_bot_stands_between_entrants_without_a_rank(tmp_path):
    strength = [1, 2, 0]
    run = contest_of(tmp_path, lambda a, b: strength[a] > strength[b], ["greedy", "ann", "bob"])
    expected = {"ann": ("1", "100.0%"), "greedy": ("", "50.0%"), "bob": ("2", "0.0%")}
    assert list(shown_everywhere(run).items()) == list(expected.items())


def test_equal_entrants_get_ranges_and_a_warning_and_all_beat_a_weaker_yardstick(tmp_path):
    names = ["yardstick", *(f"s{number}" for number in range(10))]
    run = contest_of(tmp_path, lambda a, b: 0.5 + 0.17 * ((b == 0) - (a == 0)), names)
    rows = json.loads(cli("grades", run, "--against", "yardstick", "--format", "json").stdout)["rows"][:10]
    assert [row["games"]["pickomino"]["beats"] for row in rows] == ["yes"] * 10
    assert sum(row["score_low"] < 0.517 < row["score_high"] for row in rows) >= 9
    assert "could be chance" in prose(cli("grades", run).stdout)


def test_a_clear_record_against_the_yardstick_overrules_the_ratings(tmp_path):
    def chance(a, b):
        """The best bot loses to the yardstick, which loses to all the others."""
        return a == 0 if {a, b} == {0, 1} else a == 1 or b == 0 if {a, b} & {0, 1} else 0.5

    run = contest_of(tmp_path, chance, ["yardstick", *"abcde"])
    rows = json.loads(cli("grades", run, "--against", "yardstick", "--format", "json").stdout)["rows"]
    assert (rows[0]["bot"], rows[0]["games"]["pickomino"]["beats"]) == ("a", "no")


def test_a_leagues_table_never_doubts_a_trials_verdict(tmp_path):
    ladder = Ladder(tmp_path / "league", "adaptive", contest=False)
    ladder.hand_in("mine", 0.9)
    ladder.play()
    assert "could be chance" in prose(cli("ratings", ladder.path).stdout)
    with RunWriter.open(ladder.path) as league, league.editing():
        trial = Trial(0, 1, 0, 1, 0.02, 0.05, 100, outcome=Verdict(verdict="first"))
        league.set_catalogue(replace(league.catalogue, trials=(trial,)))
    assert "The order is settled" in prose(cli("ratings", ladder.path).stdout)


def test_a_new_versions_place_names_a_lower_version_that_beats_it(tmp_path):
    ladder = Ladder(tmp_path / "league", "adaptive", contest=False)
    for _ in ("rock", "paper", "paper", "scissors"):
        ladder.hand_in("mine", 0)
    wins = {(2, 1), (3, 1), (4, 2), (4, 3), (1, 4), (3, 2)}
    ladder.play(chance=lambda a, b: b == 0 or (a, b) in wins)
    with RunReader(ladder.path) as reader:
        (table,) = leaderboards(reader)
    assert place_sentence(table, 4).endswith("But mine@1 beats it: it scores 0% over their 20 matches.")
    assert "But" not in place_sentence(table, 2)


def scores_by_hand(path):
    """Return the share of its matches against playing versions that each playing version won."""
    with RunReader(path) as reader:
        playing, wins = set(reader.catalogue.newest()), defaultdict(list)
        for result in (result for result in reader.results() if playing.issuperset(result.bots)):
            for bot, rank in zip(result.bots, result.ranks, strict=True):
                wins[reader.config.bots[bot].name].append(rank == 1)
    return {bot: fmean(own) for bot, own in wins.items()}


@pytest.mark.parametrize("schedule", ["round-robin", "adaptive"])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_one_standing_through_resubmissions_retirements_and_kills(tmp_path, schedule, seed):
    ladder, random = Ladder(tmp_path / "ladder", schedule, seed), Random(seed)
    for entrant in ("ann", "bob"):
        ladder.hand_in(entrant, random.random())
    for step in random.sample(["hand in", "hand in", "retire", "kill"] * 2, 8):
        if step == "hand in":
            ladder.hand_in(random.choice(["ann", "bob", "cat", "dan"]), random.random())
        elif step == "retire":
            ladder.retire(random.randrange(len(ladder.strengths)))
        is_played_out = step != "kill" and random.random() < 0.5
        ladder.play(None if is_played_out else random.choice([0, 1, 7, 25]))

        shown = shown_everywhere(ladder.path)
        with RunReader(ladder.path) as reader:
            standing, versions = Standing.of(reader), reader.catalogue.versions
        playing = {version.entrant: version.name for version in versions if not version.retired}
        assert set(shown) <= set(playing.values())
        ranked = [row for row in standing.rows if row.rank]
        assert not any(row.house for row in ranked)
        for row in ranked:
            assert row.rank == 1 + sum(other.score > row.score + 1e-9 for other in ranked)
            assert row.score_low <= row.score <= row.score_high
        if is_played_out and schedule == "round-robin":
            scores = {row.bot: row.score for row in standing.rows if row.bot in shown}
            assert scores == approx(scores_by_hand(ladder.path))


@pytest.mark.slow
def test_real_bots_have_one_standing_after_a_resubmission_and_a_retirement(here):
    def hand_in(entrant, pick):
        write(f"in/{entrant}/bot.yaml", PLAIN.replace("echo 0", f"echo {pick}"))

    write("higher.py", GAME)
    for entrant, pick in {"ann": 6, "bob": 5, "cat": 0}.items():
        hand_in(entrant, pick)
    keys = "contest: true\nsandbox: false\nschedule: round-robin\nmatches: 10\nworkers: 1\n"
    write("course.yaml", keys + "games: ./higher.py\nbots: [in/*, random]\nlimits: {startup: 5m, move: 30s}")
    tourney("league", "new", "ladder", "--config", "course.yaml")
    tourney("league", "play", "ladder")
    before = shown_everywhere(here / "ladder")
    hand_in("cat", 9)
    tourney("league", "play", "ladder")
    after = shown_everywhere(here / "ladder")
    assert (after["cat@2"][0], after["random@1"][0], "cat@1" in after) == ("1", "", False)
    tourney("league", "retire", "ladder", "cat@2")
    assert shown_everywhere(here / "ladder") == before
