"""Whole tunings, with real bots."""

import json
import math
import os
import re
import signal
from contextlib import suppress
from pathlib import Path
from statistics import pvariance

import pytest

import tourney
from benchmarks.tuning import real
from tests.runner.playing import alive, descendants, running, wait_until
from tests.support import tourney as command
from tests.tuning.throwing import DARTS, arguments, run_printed_commands, search_of, thrower, tuned
from tourney.botfiles.walk import remove_tree
from tourney.intake.loading import load
from tourney.runner.options import Options
from tourney.runner.unstored import UnstoredMatches
from tourney.store import RunReader


def test_each_kind_of_param_is_tuned_in_one_process_and_confirmed_on_fresh_deals(here):
    thrower(
        here, tune={"hand": ["left", "foot", "right"], "idle": "1..1000:log"}, STARTS=str(here / "starts")
    )
    result = tourney.tune(
        "thrower", game=str(DARTS), params={"aim": (0, 100), "held": 3}, matches=601, seed=1, workers=1
    )
    assert result.start == {"hand": "foot", "idle": 32, "aim": 20}
    assert result.params["hand"] == "right"
    assert result.params["aim"] in range(63, 78)
    assert "aim" in result.mattered
    assert "idle" not in result.mattered
    assert (result.verdict, result.tuning_matches, result.luck_taken_out) == ("first", 600, False)
    assert str(result).startswith("The tuned thrower is stronger")
    assert result.seed != result.tuning_seed == 1
    with RunReader(result.run.path) as duel:
        played = [bot.params for bot in duel.config.bots]
    assert played == [{"held": 3} | result.params, {"held": 3} | result.start]
    assert len((here / "starts").read_text().split()) <= 4  # Two for the search, and two for the duel.


@pytest.mark.slow
@pytest.mark.parametrize("lost", [["generations.jsonl"], ["generations.jsonl", "duel-60"]])
def test_new_params_never_get_the_verdict_of_earlier_ones(here, lost, monkeypatch):
    thrower(here)
    first, _ = tuned("--out=tuning", "--workers=1", matches=60)
    for name in lost:
        remove_tree(here / "tuning" / name)
    monkeypatch.setenv("WIND", "45")  # The search now goes another way, as one that stops by the clock may.
    second = json.loads(command("resume", "tuning", "--workers=1", "--format=json").stdout)
    assert second["params"] != first["params"]
    assert second["run"] != first["run"]
    with RunReader(Path(second["run"])) as duel:
        assert duel.config.bots[0].params == second["params"]
    assert json.loads(command("resume", "tuning", "--format=json").stdout) == second


@pytest.mark.slow
def test_the_largest_ranges_are_tuned(here):
    thrower(here, tune={f"idle{number}": list(range(100)) for number in range(199)})
    result, _ = tuned("--workers=1", matches=100)
    assert (len(result["params"]), result["complete"]) == (200, True)
    command("report", "last", "--out=report.html")


@pytest.mark.slow
def test_the_printed_commands_keep_the_result(here):
    thrower(here, tune={"aim": "0..9"})
    output = command(*arguments("--players=3", "--rule=target=40", "--param=note='007'")).stdout
    assert "The tuned thrower is stronger" in output
    *_, added = run_printed_commands(output, "freeze", "league")
    assert "thrower@1" in added
    (copy, _) = load({"games": str(DARTS), "bots": ["thrower-tuned", "random"]}).bots
    assert 33 < copy.params["aim"] < 47
    assert (copy.params["note"], copy.tune) == ("007", {"aim": "0..9"})
    assert "target: 40" in (here / "league" / "league.yaml").read_text()
    again = command("resume", "last").stdout
    assert "tourney league add league " in again
    assert "league new" not in again
    assert "is a tuning" in command("ratings", "last", code=2).stderr
    assert "already holds a tuning" in command(*arguments("--out=runs/tune-thrower-1"), code=2).stderr


@pytest.mark.slow
def test_a_bot_of_a_config_is_tuned_against_others_and_kept_with_its_keys(here):
    script = str(thrower(here) / "thrower.py")
    bots = [{"name": name, "script": script, "env": {"SIGN": name}} for name in ("mine", "rival")]
    (here / "config.yaml").write_text(json.dumps({"games": {"game": str(DARTS), "players": 4}, "bots": bots}))
    done = command(
        *("tune", "mine", "--config=config.yaml", "--param=aim=0.0..100.0", "--matches=600", "--seed=1"),
        *("--against=rival", "--against=random"),
    )
    assert "against rival and random" in done.stderr
    run_printed_commands(done.stdout, "freeze")
    (copy, _) = load({"games": str(DARTS), "bots": ["mine-tuned", "random"]}).bots
    assert 62 < copy.params["aim"] < 78
    assert copy.env == {"SIGN": "mine"}


@pytest.mark.slow
def test_a_killed_or_interrupted_tuning_resumes_to_the_same_search_with_other_workers(here):
    thrower(here)
    unbroken, _ = tuned("--out=unbroken", "--workers=1", matches=800)

    def stored():
        with suppress(FileNotFoundError):
            return (here / "broken" / "generations.jsonl").read_bytes().count(b"\n")
        return 0

    with running(*arguments("--out=broken", "--workers=2", matches=800)) as runner:
        wait_until(lambda: stored() > 4)
        family = descendants(runner.pid)
        runner.send_signal(signal.SIGSTOP)
        assert "another process" in command("resume", "broken", code=1).stderr
    wait_until(lambda: not alive(family))
    with (here / "broken" / "generations.jsonl").open("a") as file:
        file.write('{"pairs":[{"fir')
    before = stored()
    with running("resume", "broken") as runner:
        wait_until(lambda: stored() > before)
        os.killpg(runner.pid, signal.SIGINT)
        output, _ = runner.communicate()
    assert (runner.returncode, "tourney resume broken" in output) == (130, True)

    resumed = json.loads(command("resume", "broken", "--format=json").stdout)
    assert search_of(here / "broken") == search_of(here / "unbroken")
    assert resumed | {"tuning": "", "run": ""} == unbroken | {"tuning": "", "run": ""}


@pytest.mark.slow
def test_a_timed_tuning_is_extended_with_a_new_duel_unless_its_bot_has_changed(here):
    folder = thrower(here, aim=70)
    done = command("tune", "thrower", "--game", DARTS, "--param=aim=60..80", "--for=1ms", "--format=json")
    first = json.loads(done.stdout)
    assert 0 < first["tuning_matches"] < 100
    with (folder / "thrower.py").open("a") as file:
        file.write("# changed\n")
    assert "have changed" in command("resume", "last", "--matches=200", code=1).stderr
    assert "No gain was shown" in command("resume", "last", "--matches=200", "--allow-changed").stdout
    second = json.loads(command("resume", "last", "--format=json").stdout)
    assert (second["tuning_matches"], second["complete"]) == (200, True)
    assert second["seed"] != first["seed"]


@pytest.mark.slow
def test_a_timed_search_does_not_wait_for_the_generation_that_is_open(here, monkeypatch):
    thrower(here)
    play = UnstoredMatches.play

    def time_is_up_after_one_generation(unstored, ids, until=math.inf):
        # A deadline in the past, for matches that nobody plays.
        return play(unstored, ids) if until == math.inf else play(unstored, [-1], 0)

    monkeypatch.setattr(UnstoredMatches, "play", time_is_up_after_one_generation)
    result = tourney.tune(
        "thrower", game=str(DARTS), params={"aim": (0, 100)}, seconds=3600, seed=1, workers=1
    )
    assert (len(search_of(result.tuning)), result.complete) == (1, True)
    again = json.loads(command("resume", "last", "--format=json").stdout)
    assert again["tuning_matches"] == result.tuning_matches


@pytest.mark.slow
def test_a_closing_duel_without_time_for_a_match_still_gives_a_result(here, monkeypatch):
    thrower(here)
    monkeypatch.setattr("tourney.runner.rounds._play_rounds", lambda *_: None)
    result = tourney.tune("thrower", game=str(DARTS), params={"aim": (0, 100)}, seconds=0.001, workers=1)
    assert (result.matches, result.verdict, result.complete) == (0, "undecided", False)
    assert "no duel has tested them yet" in str(result)


@pytest.mark.slow
def test_a_bot_that_reads_its_params_only_at_its_start_is_restarted(here):
    thrower(here, READS="start", CLAIMS="no", STARTS=str(here / "starts"))
    result, said = tuned("--workers=1", matches=200)
    assert "run(bot, accepts_params=True)" in said
    assert re.search(r"takes \d+\.\d seconds\. For 26 candidates that is about \d+ \w+", said)
    assert 58 < result["params"]["aim"] < 82
    assert len((here / "starts").read_text().split()) < 40


@pytest.mark.slow
def test_a_bot_that_wrongly_says_that_it_accepts_params_is_restarted_too(here):
    thrower(here, READS="start")
    result, said = tuned("--workers=2", "--against=random", matches=36)
    assert "heeds only those that it is started with" in said
    assert result["params"]["aim"] > 20


@pytest.mark.slow
@pytest.mark.parametrize(
    ("env", "cause"),
    [({"READS": "never"}, "played the same in"), ({"BREAKS_ABOVE": -1}, "ValueError: too far")],
)
@pytest.mark.parametrize("budget", [20, 400])
def test_a_bot_that_cannot_be_tuned_is_refused_within_the_budget_and_leaves_nothing(here, env, cause, budget):
    thrower(here, **env)
    said = command(*arguments("--workers=1", matches=budget), code=2).stderr
    assert cause in said
    assert int(re.search(r"(\d+) matches", said)[1]) <= budget
    assert ("give --matches more" in said) == (budget == 20 and "READS" in env)
    assert not (here / "runs").exists()


@pytest.mark.slow
def test_other_moves_with_the_same_result_show_that_params_are_read(here):
    thrower(here)
    (here / "level.py").write_text(DARTS.read_text().replace("-abs(aim + wobble - self.target)", "0"))
    output = command("tune", "thrower", "--game=level.py", "--param=aim=0..100", "--matches=40").stdout
    assert "No gain was shown" in output
    assert "No param was shown to matter" in output


@pytest.mark.slow
def test_a_candidate_that_faults_has_lost_even_if_all_near_the_start_do(here):
    thrower(here, aim=190, BREAKS_ABOVE=100)
    result, said = tuned(aim="0.0..200.0", matches=800)
    assert "A candidate faulted" in said
    assert result["tuning_faults"] > 0
    assert 55 < result["params"]["aim"] < 85
    assert (result["verdict"], result["faults"][0]) == ("first", 0)


@pytest.mark.slow
def test_luck_is_taken_out_where_the_game_has_a_value_function(here):
    tuning = real.tuned(here / "tuning", 40, 1, Options(workers=1))
    pairs = [pair for generation in search_of(tuning.path) for pair in generation["pairs"]]
    left = [lead - luck for pair in pairs for lead, luck in zip(pair["leads"], pair["luck"], strict=True)]
    raw = [lead for pair in pairs for lead in pair["leads"]]
    assert pvariance(left) < pvariance(raw) / 2
    assert tuning.params["steal"] > tuning.settings.start["steal"]
