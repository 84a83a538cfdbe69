"""What an organiser does before any entry is there: the estimate of the cost, and the kit."""

import json
from pathlib import Path

import pytest

from tests.league.picking import configure
from tests.schedule.planning import config_of, sample, swiss
from tests.store.making import cli, prose
from tourney.config import Schedule
from tourney.intake.loading import load
from tourney.runner.estimate import estimate
from tourney.schedule import plan

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.slow
def test_a_round_robin_of_120_takes_weeks_and_a_schedule_that_fits_is_named():
    keys = "games: [pickomino]\nbots: [not-yet/*]\nmatches: 20\nlimits: {move: 100ms}"
    Path("event.yaml").write_text(f"contest: true\n{keys}\n")
    said = cli("run", "event.yaml", "--dry-run", "--entrants", 120, "--workers", 4, "--format", "json")
    found = json.loads(said.stdout)
    assert found["matches"] == 142_800
    assert found["cpu_seconds"] / 3600 == pytest.approx(435, rel=0.15)
    fits = next(each for each in found["schedules"] if each["schedule"] == found["fits"])
    assert fits["cpu_seconds"] <= 4 * 12 * 3600
    assert [path.name for path in Path().iterdir()] == ["event.yaml"]


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_the_estimate_counts_the_matches_that_a_run_plans(seats, monkeypatch):
    monkeypatch.setattr("tourney.runner.estimate._moves_in_a_match", lambda entry: 10)
    for schedule in (Schedule("gauntlet", ("b0", "b1")), swiss(3), sample(25)):
        for cost in estimate(config_of(0, seats, matches=5), schedule, 10).costs:
            assert cost.matches == plan(config_of(10, seats, schedule=cost.schedule, matches=5)).total
            assert cost.seconds == 10 * cost.matches


@pytest.mark.slow
def test_the_estimate_in_words_counts_the_house_bots_too():
    config = configure("event.yaml", bots=["not-yet/*", "random"], matches=1000)
    said = prose(cli("run", config, "--dry-run", "--entrants", 9).stdout)
    assert "With 10 bots, this config has up to 45,000 matches." in said
    assert "about 1,500 CPU hours" in said
    assert "`schedule: {sample: {matches_per_bot: 50}}` fits into 12 hours on 1 worker." in said
    assert "Add --dry-run" in cli("run", config, "--entrants", 9, code=2).stderr


@pytest.mark.parametrize(
    ("keys", "matches"),
    [
        ({"schedule": "adaptive"}, None),
        ({"anchor": "a"}, None),
        ({"anchor": "a", "schedule": "round-robin"}, 90),
    ],
)
def test_a_leagues_config_is_estimated_too(keys, matches, monkeypatch):
    monkeypatch.setattr("tourney.runner.estimate._moves_in_a_match", lambda entry: 10)
    config = configure("event.yaml", bots=["not-yet/*"], matches=2, limits={"move": "1s"}, **keys)
    command = "run", config, "--dry-run", "--entrants", 10, "--workers", 2
    found = json.loads(cli(*command, "--format", "json").stdout)
    assert (found["matches"], found["schedules"][0]["matches"]) == (matches, 90)
    assert ("about 720 matches an hour on 2 workers" in prose(cli(*command).stdout)) == (matches is None)


@pytest.mark.parametrize("league_keys", [{}, {"schedule": "adaptive"}, {"anchor": "greedy"}])
def test_a_kit_has_the_events_games_and_limits_and_none_of_its_secrets(league_keys):
    games = ["./pick.py", {"game": "pickomino", "players": 3, "rules": {"lower_tile": "any"}}]
    keys = {
        "contest": True,
        "seed": 2**100,
        "bots": ["secret/*"],
        "limits": {"move": "100ms", "memory": "1GB"},
    }
    cli("new", "kit", "--config", configure("event/event.yaml", games=games, **keys, **league_keys))
    Path("event/pick.py").unlink()
    kit = load("kit/tournament.yaml")
    assert [(entry.game, entry.players) for entry in kit.games] == [("pick", 2), ("pickomino", 3)]
    assert kit.games[1].rules["lower_tile"] == "any"
    assert (kit.limits.move, kit.limits.memory, kit.limits.open_matches) == (0.1, 10**9, 1)
    text = Path("kit/tournament.yaml").read_text()
    assert "secret" not in text and str(2**100) not in text
