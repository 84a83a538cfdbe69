"""`tourney profile`, and metrics on their way from a bot to every output."""

import json
from dataclasses import replace

import pytest

import tourney
from tests.runner.playing import config_file, play, timed
from tests.store.making import bare, cli, config_of, entry, prose, store
from tests.support import ROOT
from tests.support import tourney as command
from tourney.model import Course, PointRange, Start

WEAK_SPOTS = str(ROOT / "examples" / "weak_spots.py")


def profiles(run, bot, *options):
    printed = json.loads(cli("profile", run, "--bot", bot, "--format", "json", *options).stdout)
    return {game["name"]: game for game in printed["games"]}


def test_the_figures_agree_with_the_matches_and_the_moves(run):
    opened = tourney.open_run(run)
    printed = json.loads(cli("profile", run, "--bot", "ann", "--format", "json").stdout)
    for profile in printed["games"]:
        matches = opened.matches(bot="ann", game=profile["name"])
        moves = opened.moves(bot="ann", game=profile["name"], cost=True)
        own = [move for move in moves if move["bot"] == "ann" and not move["stand_in"]]
        assert (
            profile["overall"]["matches"]
            == len(matches)
            == sum(s["matches"] for s in profile["seats"].values())
        )
        assert set(profile["opponents"]) == {bot for match in matches for bot in match["bots"]} - {"ann"}
        assert profile["times"]["moves"] == len(own)

        costs, total = profile["costs"], sum(move["cost"] for move in own) / profile["reviewed_matches"]
        assert costs["total"]["cost"] == pytest.approx(total)
        assert sum(costs["total"]["by_stage"].values()) == pytest.approx(total)
        assert sum(kind["cost"] for kind in costs["kinds"]) == pytest.approx(total)
        assert sum(mistake["cost"] for mistake in costs["mistakes"]) == pytest.approx(total, abs=0.02)
        by_number = {(move["match"], move["move_number"]): move["cost"] for move in own}
        for example in (example for mistake in costs["mistakes"] for example in mistake["examples"]):
            assert by_number[example["match"], example["move_number"]] == pytest.approx(
                example["cost"], abs=1e-6
            )


def table_and_profile(here, game, played):
    """Return ann's row of the table, and her profile. She makes no moves, so none is reviewed."""
    played = [each._replace(result=each.result._replace(moves=(0, 0))) for each in played]
    run = store(here / "run", config_of(("ann", "bob", "cy"), [game]), played)
    row = next(row for row in tourney.open_run(run).ratings() if row["bot"] == "ann")
    return row, profiles(run, "ann")["pickomino"]


def test_an_entry_that_is_rated_by_points_is_profiled_by_them(here):
    # Against bob, ann wins most matches but gets few points. Against cy she loses, with many.
    got = {(0, 1): [(3, 2), (3, 2), (0, 30)], (0, 2): [(20, 21)] * 3, (1, 2): [(5, 5)] * 3}
    played = []
    for deal in range(30):
        for pair, scores in got.items():
            for turn in (1, -1):
                own = scores[deal % 3][::turn]
                ranks = tuple(1 + (score < max(own)) for score in own)
                played.append(bare(len(played) + 1, pair[::turn], ranks, deal, scores=own))
    row, profile = table_and_profile(here, replace(entry(), points=PointRange(0, 40)), played)
    for key in ("points", "score"):
        assert profile["overall"][key] == pytest.approx(row[key])
    assert profile["overall"]["points_low"] < 11 < profile["overall"]["points_high"]
    assert [(name, met["points"]) for name, met in profile["opponents"].items()] == [("bob", 2), ("cy", 20)]
    text = prose(cli("profile", "run", "--bot", "ann", "--out", "ann.html").stdout)
    assert "ann gets 11.0 points a match" in text and "against points 95% range" in text
    assert '">Points</th>' in (here / "ann.html").read_text(encoding="utf-8")


def test_repeats_make_no_range_narrower(here):
    played = [
        bare(1 + 2 * deal + seat, (seat, 1 - seat), (1 + seat, 2 - seat), deal, course=Course(deal, 5, 9))
        for deal in range(50)
        for seat in (0, 1)
    ]
    _, profile = table_and_profile(here, replace(entry(), start=Start(random_moves=1)), played)
    assert profile["overall"]["matches"] == 100 and profile["overall"]["score_low"] < 0.5


def test_a_limit_samples_the_moves_and_not_the_results(run):
    text = prose(cli("profile", run, "--bot", "ann", "--game", "balloon-cup", "--limit", 1).stdout)
    assert "A cost is" in text and "sample()" not in text
    assert "from 1 of the matches" in text
    assert f"Balloon Cup: {len(tourney.open_run(run).matches(bot='ann', game='balloon-cup'))} matches" in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--bot", "an"], "Did you mean 'ann'"),
        (["--bot", "ann", "--game", "go"], "no game called 'go'"),
        (["--bot", "ann", "--out", "page.txt"], "end --out with .html"),
    ],
)
@pytest.mark.slow
def test_bad_input_is_named(run, options, cause):
    assert cause in command("profile", run, *options, code=2).stderr


@pytest.mark.slow
def test_it_tells_another_weakness_from_the_first(here):
    play("run", {"script": WEAK_SPOTS, "params": {"balloon_cup": "polite"}}, "planner", matches=6)
    assert (
        profiles("run", "weak_spots")["balloon-cup"]["costs"]["mistakes"][0]["name"]
        == "neglecting the opponent's side"
    )


@pytest.mark.slow
def test_it_finds_the_weakness_that_was_planted_in_each_game(here):
    play("run", WEAK_SPOTS, "planner", games=["pickomino", "balloon-cup"], matches=30)
    found = profiles("run", "weak_spots")
    assert "loses most by stopping too early, late in the match" in " ".join(found["pickomino"]["findings"])
    assert "loses most by helping the opponent on a plain" in " ".join(found["balloon-cup"]["findings"])
    tiles = next(each for each in found["pickomino"]["metrics"] if each["name"] == "tiles left")["by_stage"]
    assert tiles["early"] > tiles["middle"] > tiles["late"]

    example = found["pickomino"]["costs"]["mistakes"][0]["examples"][0]
    assert len(tourney.open_run("run").view(example["match"], example["move_number"]).grill) <= 8
    assert f"Better: {example['better']}." in prose(cli("log", "run", example["match"]).stdout)


@pytest.mark.slow
def test_bad_metrics_draw_one_warning_and_the_rest_stay_text_and_numbers(here):
    (here / "odd.py").write_text(
        "from tourney.sdk import run\n"
        "def choose(view, match):\n"
        "    match.metric('\\x1b[2J<b>', 1.5e308)\n"
        "    match.metric('nan', float('nan'))\n"
        "    match.metric('depth', 7)\n"
        "    return 0\n"
        "run(choose)\n"
    )
    config = config_file(here, "odd.py", "random", "greedy", games=["balloon-cup", "pickomino"], workers=2)
    errors = command("run", config, "--out", "run").stderr
    assert errors.count("Some metrics of odd are dropped") == 1
    run = tourney.open_run("run")
    assert not run.matches(faults=True)
    for move in run.moves():
        assert move["metrics"] == ({"\x1b[2J<b>": 1.5e308, "depth": 7} if move["bot"] == "odd" else {})

    match = run.matches(bot="odd")[0]
    assert r"Metrics: \x1b[2J<b> 1.5e+308, depth 7" in cli("log", "run", match["id"]).stdout
    assert "Metrics" not in cli("log", "run", match["id"], "--seat", 1 - match["bots"].index("odd")).stdout
    assert [each["mean"] for each in profiles("run", "odd")["pickomino"]["metrics"]] == [1.5e308, 7]
    table = cli("profile", "run", "--bot", "odd", "--out", "odd.html").stdout
    assert "\x1b" not in table + (here / "odd.html").read_text()
    assert r"\x1b[2J&lt;b&gt;" in (here / "odd.html").read_text()
    cli("verify", "run")


NIM = """
from tourney.game import OVER, Game

class Nim(Game):
    name = "nim"
    players = range(2, 4)

    def __init__(self, players, options):
        self.seats, self.heap, self.moves = players, 10, 0
    def to_move(self): return self.moves % self.seats if self.heap else OVER
    def legal_moves(self): return list(range(1, min(3, self.heap) + 1))
    def play(self, step): self.heap, self.moves = self.heap - step, self.moves + 1
    def view(self, seat): return {"heap": self.heap}
    def scores(self): return [float(seat == (self.moves - 1) % self.seats) for seat in range(self.seats)]
"""
WIN_CHANCES = """
    def win_chances(self):
        winner = (self.moves + (self.heap % 4 == 0)) % 2
        return [float(seat == winner) for seat in range(2)]
"""


@pytest.mark.slow
@pytest.mark.parametrize(("source", "players"), [(NIM, 3), (NIM + WIN_CHANCES, 2)], ids=["plain", "valued"])
def test_a_custom_game_has_costs_only_with_a_value_function(here, source, players):
    (here / "nim.py").write_text(source)
    others = [{"name": f"other{number}", "house": "random"} for number in range(1, players)]
    run = play("run", timed("ones"), *others, games=[{"game": "./nim.py", "players": players}], matches=6)
    profile = profiles("run", "ones")["nim"]
    assert (len(profile["seats"]), len(profile["opponents"])) == (players, players - 1)
    assert [metric["name"] for metric in profile["metrics"]] == ["bank"]
    text = prose(cli("profile", "run", "--bot", "ones", "--out", "ones.html").stdout)
    costs = {move["cost"] for move in run.moves(cost=True)}
    if source == NIM:
        assert (profile["costs"], costs) == (None, {None})
        assert "no value function" in text
        assert "no value function" in (here / "ones.html").read_text()
    else:
        assert costs == {0, 1}
        assert [kind["name"] for kind in profile["costs"]["kinds"]] == ['playing "1"']
        assert 'loses most by playing "1" instead of "2"' in text
        assert "defines no sample()" in text
        assert "defines no sample()" in (here / "ones.html").read_text()
        worst = run.matches(sort="mistake")[0]
        log = ["log", "run", worst["id"]]
        for arguments in (
            ["matches", "run", "--sort", "mistake"],
            log,
            [*log, "--move", worst["mistake"]["move_number"]],
        ):
            assert "defines no sample()" in prose(cli(*arguments).stdout)


@pytest.mark.slow
def test_in_a_league_a_bare_name_is_the_newest_version(here):
    (here / "start.yaml").write_text("{games: balloon-cup, bots: [greedy], workers: 1, luck: false}")
    command("league", "new", "arena", "--config", "start.yaml")
    for weakness in ("climber", "polite"):
        options = "--name", "mine", "--param", f"balloon_cup={weakness}", "--no-play"
        command("league", "add", "arena", WEAK_SPOTS, *options)
    command("league", "play", "arena", "--matches", 24)
    newest, first = profiles("arena", "mine")["balloon-cup"], profiles("arena", "mine@1")["balloon-cup"]
    assert newest["findings"][0].startswith("mine@2 scores")
    assert newest["overall"]["matches"] == len(tourney.open_run("arena").matches(bot="mine@2"))
    assert "mine@1" in newest["opponents"]
    assert newest["costs"]["mistakes"][0]["name"] == "neglecting the opponent's side"
    assert first["costs"]["mistakes"][0]["name"] == "helping the opponent on a plain"
    example = first["costs"]["mistakes"][0]["examples"][0]
    assert f"Better: {example['better']}." in prose(cli("log", "arena", example["match"]).stdout)
    cli("profile", "arena", "--bot", "mine", "--limit", 1, "--out", "mine.html")
    assert "bot=mine%402" in (here / "mine.html").read_text()
