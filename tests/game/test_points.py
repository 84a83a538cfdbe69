"""Game entries that are rated by points, from the config to the tables and pages."""

import csv
import json
import re

import pytest

import tourney as api
from tests.game.writing import nim, randoms, run
from tests.support import tourney
from tourney import InputError
from tourney.config import Bot, Config, game_entry
from tourney.config.game_entries import changed_entry
from tourney.engine.base import OVER, GameError
from tourney.intake.loading import load
from tourney.model import Fixture, PointRange, Result
from tourney.referee.encoding import GameCodec
from tourney.referee.match import RefereedMatch
from tourney.schedule.swiss import EarlierRounds

# Move 0 beats move 1 by a chip in five matches of six, and else loses twenty.
BETS = """\
from tourney.game import CHANCE, OVER, Game

class Bets(Game):
    name = "bets"
    players = range(2, 4)
    rate = "points"
    least_points, most_points = -40, 40
    bots = {"often": lambda view: 0, "rarely": lambda view: 1}
    def __init__(self, players, options):
        self.seats, self.steps = players, []
    def to_move(self):
        done = len(self.steps)
        return done if done < self.seats else CHANCE if done == self.seats else OVER
    def legal_moves(self):
        return [0, 1]
    def outcomes(self):
        return [(-1, 5), (20, 1)]
    def play(self, step):
        self.steps.append(step)
    def view(self, seat):
        return {}
    def scores(self):
        *moves, gain = self.steps
        return [gain * (self.seats * move - sum(moves)) for move in moves]
"""
KUHN = """\
from tourney.sdk import run

def choose(view, match):
    return int(match.params["style"] == "maniac" or view.state["information_state"][0] != "0")

run(choose)
"""


@pytest.fixture
def bets(here):
    (here / "bets.py").write_text(BETS)
    return "./bets.py"


def entry_of(**keys):
    return load({"games": [keys], "bots": randoms(3)}).games[0]


def as_json(*arguments):
    return json.loads(tourney(*arguments, "--format", "json").stdout)


def test_an_entry_takes_its_games_way_of_rating_unless_it_says_another(here, bets):
    assert entry_of(game=bets).points == PointRange(-40, 40)
    assert changed_entry(entry_of(game=bets, rate="wins"), 3, {}).points is None
    assert entry_of(game="pickomino").points is None
    assert entry_of(game="pickomino", rate="Points").points == PointRange(0, 40)
    with pytest.raises(InputError, match="least_points"):
        entry_of(game=str(nim(here)), rate="points")
    with pytest.raises(InputError, match="the least below the most"):
        entry_of(game=str(nim(here, "least_points, most_points = 3, 3")), rate="points")
    with pytest.raises(InputError, match='"wins" or "points"'):
        entry_of(game=str(nim(here, "rate = 'chips'")))


@pytest.mark.parametrize("rate", ["0.05", "'fast'"])
def test_a_game_whose_rate_means_something_else_plays_and_replays_by_wins(here, rate):
    run(here, games=[{"game": str(nim(here, f"rate = {rate}")), "rate": "wins"}], bots=randoms(2), matches=2)
    tourney("verify", here / "run")


def scores_after(entry, faults):
    config = Config("test", (entry,), tuple(map(Bot, "abc")), seed=1)
    match = RefereedMatch(config, GameCodec(entry), Fixture(1, 0, 0, tuple(range(entry.players))), 0)
    for seat in faults:
        match.fault(seat, "crash", "")
    match.advance()
    while match.to_move != OVER:
        match.play(match.to_move % 2, 0)
    return match.played().result.scores


def test_a_fault_gets_the_least_and_a_winner_by_forfeit_the_most(bets):
    assert scores_after(game_entry(bets), [1]) == (40, -40)
    assert scores_after(game_entry(bets), [0, 1]) == (-40, -40)
    assert scores_after(game_entry(bets, 3), [0, 2]) == (-40, 40, -40)
    faulted, *others = scores_after(game_entry(bets, 3), [0])
    assert faulted == -40 and others[0] != others[1]
    assert scores_after(entry_of(game=bets, rate="wins"), [1]) == (0, 0)


def test_a_score_outside_the_declared_range_is_the_games_bug(here):
    (here / "bets.py").write_text(BETS.replace("-40, 40", "0, 40"))
    with pytest.raises(GameError, match="outside the range from 0 to 40"):
        scores_after(game_entry("./bets.py"), [])


def test_swiss_rounds_go_by_points():
    rounds = EarlierRounds("points")
    for ranks, scores in [((1, 2), (1, -1)), ((1, 2), (1, -1)), ((2, 1), (-20.5, 20.5))]:
        rounds.add(Result(1, 0, 0, (0, 1), ranks, scores, (1, 1), (0, 0), "finished"))
    assert rounds.score(1) > rounds.score(0)


@pytest.mark.slow
def test_tables_grades_and_pages_go_by_points_and_a_table_by_wins_says_that_they_disagree(here, bets):
    games = [{"game": bets, "name": "chips"}, {"game": bets, "name": "hands", "rate": "wins"}]
    said = " ".join(run(here, games=games, bots=["often", "rarely"], matches=600).stdout.split())
    assert "# bot points 95% range" in said and said.count("The points disagree: rarely gets more") == 1
    chips, hands = as_json("ratings", "run")["tables"]
    best = chips["rows"][0]
    assert (best["bot"], chips["rate"], chips["settled"]) == ("rarely", "points", True)
    assert 0 < best["points_low"] < 2.5 < best["points_high"]
    assert (hands["rows"][0]["bot"], hands["points_favour"]) == ("often", {"bot": "rarely", "over": "often"})
    grades = {
        row["bot"]: row
        for row in csv.DictReader(
            tourney("grades", "run", "--format", "csv").stdout.lstrip("\ufeff").splitlines()
        )
    }
    assert float(grades["rarely"]["chips_points"]) == pytest.approx(best["points"], abs=1e-4)
    assert float(grades["rarely"]["chips_score"]) == pytest.approx((best["points"] + 40) / 80, abs=1e-4)
    assert "points" in tourney("grades", "run").stdout
    tourney("report", "run", "--out", "report.html")
    assert f"<strong>{best['points']:.1f}</strong>" in (here / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_duel_an_arena_and_a_tuning_go_by_points(here, bets):
    with api.Arena(bets, workers=1) as arena:
        score = arena.score("rarely", against="often", deals=200, seed=1)
        duel = api.duel("often", "rarely", game=bets, seed=1, arena=arena, progress=False)
    assert score.score < 0.5 and 0 < score.points_low < 2.5 < score.points_high
    assert duel.verdict == "second" and duel.points_high < 0.5 < duel.score
    assert str(duel).startswith("rarely is stronger than often: it gets ") and "Elo" not in str(duel)

    (here / "bot.py").write_text(
        "from tourney.sdk import run\nrun(lambda view, match: match.params['move'], accepts_params=True)"
    )
    tuned = api.tune(
        "bot.py", game=bets, params={"move": [0, 1]}, matches=600, seed=1, workers=1, progress=False
    )
    assert (tuned.params, tuned.verdict) == ({"move": 1}, "first") and "points a match" in str(tuned)


@pytest.mark.slow
def test_a_league_goes_by_points_and_keeps_its_way_of_rating(here, bets):
    run(here, games=[bets], bots=["often", "random"], matches=400)
    tourney("league", "new", "league", "--from", "run")
    said = " ".join(tourney("league", "add", "league", "rarely").stdout.split())
    assert re.search(r"1 rarely@1 .* 2 random@1 .* 3 often@1 .* rarely@1 gets .* points a match", said)
    (here / "league" / "league.yaml").write_text(
        json.dumps({"games": [{"game": "../bets.py", "rate": "wins"}]})
    )
    assert "is rated by points" in tourney("league", "play", "league", code=2).stderr


@pytest.mark.slow
def test_openspiels_games_with_amounts_are_rated_by_points():
    pytest.importorskip("pyspiel")
    for name in ("kuhn_poker", "leduc_poker", "hearts", "skat", "matrix_pd"):
        assert game_entry(f"openspiel:{name}").rate == "points", name
    for name in ("chess", "backgammon", "maedn", "goofspiel", "matrix_rps"):
        assert game_entry(f"openspiel:{name}").rate == "wins", name
    assert game_entry("openspiel:chinese_checkers", 3).rate == "wins"
    assert changed_entry(game_entry("openspiel:kuhn_poker"), 3, {}).points == PointRange(-2, 4)
    assert changed_entry(game_entry("openspiel:goofspiel"), 2, {"returns_type": "point_difference"}).points


@pytest.mark.slow
def test_kuhn_pokers_ranges_hold_openspiels_exact_values(here):
    pyspiel = pytest.importorskip("pyspiel")
    start = pyspiel.load_game("kuhn_poker").new_initial_state()
    # The chance of a bet with each card. OpenSpiel's Python package would register games for later tests.
    policies = {"sound": (0, 1, 1), "maniac": (1, 1, 1), "random": (0.5, 0.5, 0.5)}

    def value(state, names, seat):
        if state.is_terminal():
            return state.returns()[seat]
        if state.is_chance_node():
            steps = state.chance_outcomes()
        else:
            bets = policies[names[state.current_player()]][int(state.information_state_string()[0])]
            steps = [(0, 1 - bets), (1, bets)]
        return sum(chance * value(state.child(step), names, seat) for step, chance in steps)

    def exact(name):
        pairs = [(name, other) for other in policies if other != name]
        return sum(value(start, pair, 0) + value(start, pair[::-1], 1) for pair in pairs) / 4

    (here / "poker.py").write_text(KUHN)
    bots = [
        {"name": style, "script": "poker.py", "params": {"style": style}} for style in ("sound", "maniac")
    ]
    run(here, games=["openspiel:kuhn_poker"], bots=[*bots, "random"], matches=1000)
    (table,) = as_json("ratings", "run")["tables"]
    assert [row["bot"] for row in table["rows"]] == sorted(policies, key=exact, reverse=True)
    assert table["settled"]
    for row in table["rows"]:
        assert row["points_low"] < exact(row["bot"]) < row["points_high"] < row["points_low"] + 0.15
    tourney("verify", "run")
