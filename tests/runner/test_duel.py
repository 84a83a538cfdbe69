import json
import signal

import pytest

import tourney
from tests.runner.playing import running, stored, timeless, wait_until
from tests.store.making import bare, cli, config_of, store
from tourney.report.duel import verdict_sentence
from tourney.runner.duel import Duel
from tourney.store import RunReader, RunWriter
from tourney.store.facts import DuelSettings

GAME = ("--game", "balloon-cup", "--seed", 1)
ALONE = ("--workers", 1)


@pytest.fixture(autouse=True)
def _own_sigterm():
    """The commands run in this process, and take the signal over."""
    handler = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, handler)


def duel(*arguments, code=0):
    return json.loads(cli("duel", *arguments, *ALONE, "--format", "json", code=code).stdout)


@pytest.mark.slow
def test_rules_reach_the_game_and_params_reach_new_alone(here):
    (here / "bot.py").write_text(
        "from tourney.sdk import run\n"
        "def choose(view, match):\n"
        "    assert view.rules.short_game\n"
        "    return 0\n"
        "run(choose)\n"
    )
    given = ("--game", "pickomino", "--rule", "short=true", "--param", "depth=3", "--no-luck")
    duel("bot.py", "bot.py", *given, "--max-matches", 2, "--out", "run")
    run = tourney.open_run("run")
    assert not run.matches(faults=True)
    with RunReader(here / "run") as reader:
        assert [bot.params for bot in reader.config.bots] == [{"depth": 3}, {}]


def followed(path, played, luck=False, total=None, edition=2, measured=False):
    """A duel that has read these made-up results, and its sentence."""
    config = config_of(luck=measured)
    test = Duel(DuelSettings(0.02, 0.05, luck, edition=edition))
    with RunWriter.open(store(path / "run", config, played, total)) as writer:
        any(map(test.follow(writer), writer.results()))
        return test, verdict_sentence(test, writer)


def deals(count, ranks_of_ann, luck_of_ann=0.0, **fields):
    """Both seatings of each deal. Ann's ranks are taken in turn."""
    played = []
    for number in range(2 * count):
        rank, turn = ranks_of_ann[number % len(ranks_of_ann)], -1 if number % 2 else 1
        bots, ranks, luck = (0, 1)[::turn], (rank, 3 - rank)[::turn], (luck_of_ann, -luck_of_ann)[::turn]
        played.append(bare(number + 1, bots, ranks, number // 2, luck=luck, **fields))
    return played


@pytest.mark.slow
def test_a_duel_decides_the_same_with_any_workers_and_after_a_kill(here):
    arguments = ("planner", "greedy", *GAME, "--no-luck", "--error", 1e-4)
    alone = duel(*arguments, "--out", "alone", "--require", "stronger")
    with running("duel", *arguments, *ALONE, "--out", "broken") as runner:
        wait_until(lambda: stored("broken"))
        runner.kill()
    resumed = json.loads(cli("resume", "broken", "--workers", 2, "--format", "json").stdout)
    assert alone["verdict"] == "first"
    assert 0.5 < alone["score_low"] <= alone["score"] <= alone["score_high"]
    assert resumed == alone | {"run": "broken"}
    assert timeless(tourney.open_run("broken")) == timeless(tourney.open_run("alone"))
    assert stored("alone") == alone["matches"]


@pytest.mark.slow
def test_twins_are_even_once_the_cap_is_raised(here):
    options = ("--no-luck", "--margin", 0.3, "--max-matches", 2, "--require", "not-weaker")
    capped = duel("greedy", "greedy", *GAME, *options, code=1)
    assert (capped["verdict"], capped["matches"], capped["bots"]) == ("undecided", 2, ["greedy", "greedy-2"])
    (sentence,) = cli("resume", "last", "--matches", 1000, *ALONE).stdout.splitlines()
    assert "are even to within 30 points" in sentence


@pytest.mark.slow
def test_other_seats_are_filled_and_luck_is_taken_out(here):
    table = ("--game", "pickomino", "--players", 4, "--fill", "greedy", "--seed", 1)
    summary = duel("greedy", "random", *table, "--luck", "--max-matches", 4)
    assert summary["luck_taken_out"]
    assert 0.6 < summary["raw_score"] != summary["score"]
    seated = tourney.open_run("last").matches()[0]["bots"]
    assert sorted(seated) == ["greedy", "greedy-2", "greedy-3", "random"]


def test_two_broken_bots_get_no_verdict_and_resume_keeps_the_requirement(here):
    (here / "broken.py").write_text("from tourney.sdk import run\nrun(lambda view: 1 / 0)\n")
    summary = duel("broken.py", "broken.py", *GAME, "--require", "not-weaker", code=1)
    assert (summary["verdict"], summary["faults"]) == ("undecided", [6, 6])
    assert cli("resume", "last", code=1).stdout.startswith(
        "There is no verdict: both broken and broken-2 fault"
    )


def test_a_duel_needs_a_game(here):
    assert "--game" in cli("duel", "greedy", "random", code=2).stderr


def test_the_sentence_takes_the_winners_side(tmp_path):
    test, sentence = followed(tmp_path, deals(100, [2, 2, 2, 1]))
    assert test.verdict.verdict == "second"
    assert sentence.startswith("bob is stronger than ann: it scores 76.")
    assert "Elo, and we are 95% sure that its true score is between 50." in sentence


def test_an_interval_that_rules_nothing_out_is_not_given(tmp_path):
    _, sentence = followed(tmp_path, deals(1, [1]))
    assert sentence.endswith("over 2 matches, which is too few to tell its true score.")


def test_no_score_is_said_to_pass_100_percent(tmp_path):
    test, sentence = followed(tmp_path, deals(50, [1], luck_of_ann=-0.05), luck=True)
    assert test.verdict.score_low < test.verdict.score == test.verdict.score_high == 1
    assert "it scores 100.0% with luck taken out (100.0% raw)" in sentence
    assert sentence.endswith("and 100.0%.")


@pytest.mark.parametrize(("total", "opening"), [(4, "The cap on matches ran out"), (9, "The duel stopped")])
def test_no_verdict_says_why(tmp_path, total, opening):
    assert followed(tmp_path, deals(2, [1]), total=total)[1].startswith(opening)


def lucky(count, ranks, explained, **fields):
    """Deals in which luck accounts for so much of each result."""
    return [
        bare(
            r.id, r.bots, r.ranks, r.deal, luck=tuple(explained * (1.5 - rank) for rank in r.ranks), **fields
        )
        for r, _ in deals(count, ranks)
    ]


@pytest.mark.parametrize("us_a_move", [100, 10_000])
@pytest.mark.parametrize(
    ("ranks", "explained", "taken_out"),
    [([1, 1, 2, 2], 0.8, True), ([1, 1, 2, 2], 0.2, False), ([1, 2], 0.8, False)],
    ids=["mostly luck", "little luck", "level deals"],
)
def test_luck_is_taken_out_if_it_saves_enough_whatever_the_clock_says(
    tmp_path, ranks, explained, taken_out, us_a_move
):
    played = lucky(20, ranks, explained, thinking_us=(10 * us_a_move,) * 2)
    assert followed(tmp_path, played, luck=None)[0].verdict.luck_taken_out is taken_out


@pytest.mark.parametrize(("measured", "score"), [(False, 0.5), (True, 0.45)])
def test_a_stored_duel_of_the_first_edition_takes_luck_out_where_it_did(tmp_path, measured, score):
    played = deals(24, [1, 2], luck_of_ann=0.1, thinking_us=(100_000,) * 2)
    test, _ = followed(tmp_path, played, luck=None, edition=1, measured=measured)
    assert test.verdict.score == pytest.approx(score)


@pytest.mark.parametrize(("edition", "matches"), [(1, 32), (2, 20)])
def test_a_whitewash_ends_within_twenty_matches_unless_it_was_stored_longer(tmp_path, edition, matches):
    verdict = followed(tmp_path, deals(50, [1]), edition=edition)[0].verdict
    assert (verdict.verdict, verdict.matches) == ("first", matches)


def test_bots_that_make_the_same_moves_are_said_to(here):
    done = cli("duel", "greedy", "greedy", *GAME, *ALONE, "--max-matches", 20)
    assert "So far the two have played every deal identically" in done.stderr
    assert done.stdout.endswith("nothing tells these bots apart.\n")
