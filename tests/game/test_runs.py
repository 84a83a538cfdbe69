"""A custom game in real runs."""

import json
import shutil

import pytest

from tests.game.writing import AUCTION, CONNECT_FOUR, FIRST_CHANGED_LINE, HIGH_CARD, nim, randoms, rows, run
from tests.support import tourney
from tourney import open_run
from tourney.engine.base import GameError
from tourney.intake.loading import load

slow = pytest.mark.slow


@pytest.fixture(scope="module")
def auction(tmp_path_factory):
    folder = tmp_path_factory.mktemp("auction")
    run(folder, games=[AUCTION], bots=randoms(3), matches=12)
    return folder / "run"


def test_three_seats_with_large_real_scores_are_stored_exactly(auction):
    opened = open_run(auction)
    scores = [match["scores"] for match in opened.matches()]
    assert {score / 100_000.5 for each in scores for score in each} <= set(range(-9, 10))
    assert any(score % 1 for each in scores for score in each)
    for each, record in zip(scores, opened.records(), strict=True):
        assert record["scores"] == list(map(round, each))
        assert (record["real_scores"] or record["scores"]) == each
    move = next(opened.moves())
    assert move["view"]["legal_moves"][move["index"]] == move["move"] == ["bid", move["index"]]
    assert opened.view(1, 1).state == move["view"]["state"]


@slow
def test_every_reading_command_does_without_a_value_function(auction, tmp_path):
    assert "Verified 12 matches" in tourney("verify", auction).stdout
    assert "points" in tourney("log", auction, 1).stdout
    assert "No luck is taken out" in tourney("ratings", auction, "--method", "adjusted").stdout
    assert "no value function" in tourney("matches", auction, "--sort", "mistake", code=2).stderr
    assert "Every move was the same" in tourney("rerun", auction, 1, cwd=tmp_path).stdout
    tourney("report", auction, "--out", tmp_path / "report.html")


@slow
def test_chance_may_end_a_match_before_any_move(tmp_path):
    changes = """
        def to_move(self): return CHANCE if self.heap == 9 else self.seat if self.heap > 0 else OVER
        def outcomes(self): return [(1, 1), (9, 1)]
        def win_chances(self): return [0.5, 0.5]
    """
    run(tmp_path, games=[nim(tmp_path, changes)], matches=12)
    assert 0 in [match["moves"] for match in open_run(tmp_path / "run").matches()]


@slow
def test_a_seat_without_events_reads_only_its_views_and_its_own_moves(auction):
    whole, own = (tourney("log", auction, 1, *seat).stdout for seat in ((), ("--seat", 1)))
    assert (whole.count("Chance brings worth"), whole.count(' plays ["bid"')) == (3, 3)
    assert (own.count("Chance"), own.count(' plays ["bid"')) == (0, 1)
    assert f"| worth: {open_run(auction).view(1, 2).state['worth']}" in own


@slow
def test_the_copy_of_a_game_never_runs_by_itself(tmp_path, stranger):
    mark = tmp_path / "ran"
    game = nim(tmp_path, f"open({str(mark)!r}, 'w').close()")
    run(tmp_path, games=["./nim.py"])
    folder = tmp_path / "run"
    copy = folder / "games" / "nim.py"
    assert copy.read_bytes() == game.read_bytes()

    game.write_text(game.read_text() + "# edited\n")
    assert "Verified 2" in tourney("verify", folder).stdout
    assert "its hash differs" in tourney("verify", folder, "--game-file", game, code=2).stderr

    stranger()
    mark.unlink()
    shutil.copy(copy, game)
    assert len(rows("matches", folder, "--format", "jsonl", cwd=tmp_path)) == 2
    assert "nim" in tourney("ratings", folder, "--luck", cwd=tmp_path).stdout
    for command in (["verify"], ["log", 1], ["export", "--per", "move"], ["resume"], ["rerun", 1]):
        refusal = tourney(command[0], folder, *command[1:], cwd=tmp_path, code=2).stderr
        assert "--game-file" in refusal
        assert str(copy) in refusal
    tourney("report", folder, cwd=tmp_path)
    assert not mark.exists()

    tourney("resume", folder, "--matches", 4, "--game-file", copy)
    assert "Verified 4" in tourney("verify", folder, "--game-file", copy).stdout
    assert mark.exists()


@slow
def test_a_bug_stops_the_run_names_its_line_and_blames_no_bot(tmp_path):
    game = nim(tmp_path, "def view(self, seat):\n    return 1 / (self.heap > 4)")
    error = run(tmp_path, games=[game], code=1).stderr
    assert f"{game}, line {FIRST_CHANGED_LINE + 1}, in view: ZeroDivisionError" in error
    assert "no bot is to blame" in error
    assert "Traceback" not in error
    assert not (tmp_path / "run").exists()


@slow
def test_a_crash_in_compiled_code_names_the_games_line_too(tmp_path):
    game = nim(tmp_path, "def play(self, step):\n    import ctypes; ctypes.string_at(0)")
    for start, blame in [({}, "no bot is to blame"), ({"start": "initial"}, "no bot is blamed")]:
        error = " ".join(run(tmp_path, games=[{"game": game, **start}], code=1).stderr.split())
        assert f"called from {game}, line {FIRST_CHANGED_LINE + 1}, in play" in error
        assert blame in error


@pytest.mark.parametrize("start", [{}, {"start": {"random_moves": 2}}])
@pytest.mark.parametrize(("end", "cause"), [("abort()", "crashed in compiled code"), ("_exit(3)", "code 3")])
def test_a_game_that_ends_its_process_while_openings_are_chosen_is_an_error(tmp_path, start, end, cause):
    game = nim(tmp_path, f"def play(self, step):\n    import os; os.{end}")
    with pytest.raises(GameError, match=f"While its openings were chosen, it .*{cause}"):
        load({"games": [{"game": str(game), **start}], "bots": randoms(2)})


@slow
def test_a_game_that_never_ends_stalls_at_its_cap(tmp_path):
    game = nim(tmp_path, "max_moves = 50\ndef to_move(self):\n    return self.seat")
    run(tmp_path, games=[{"game": game, "start": "initial"}])
    matches = open_run(tmp_path / "run").matches()
    assert [(match["ending"], match["moves"]) for match in matches] == [("stalled", 50)] * 2
    tourney("verify", tmp_path / "run")


@slow
def test_a_match_may_end_before_any_move(tmp_path):
    run(tmp_path, games=[{"game": nim(tmp_path), "rules": {"heap": 0}}], matches=80)
    assert "Verified 80" in tourney("verify", tmp_path / "run").stdout
    assert "after 0 moves" in tourney("log", tmp_path / "run", 1).stdout
    tourney("report", "run", cwd=tmp_path)


@slow
def test_a_forfeit_needs_no_scores_of_an_unfinished_game(tmp_path):
    (tmp_path / "quitter.py").write_text("from tourney.sdk import run\nrun(lambda view: 99)")
    run(
        tmp_path,
        games=[AUCTION],
        bots=["random", "quitter.py", {"name": "twin", "script": "quitter.py"}],
        matches=3,
    )
    assert {match["ending"] for match in open_run(tmp_path / "run").matches()} == {"forfeit"}
    tourney("verify", tmp_path / "run")


SEARCHER = """
from tourney.sdk import run, sample

def choose(view, match):
    others = [event["step"] for event in match.events if event["seat"] not in (None, view.seat)]
    assert set(others) <= {"a card face down"}
    position = sample(view, match.random)
    assert position.view() == view
    values = position.move_scores()
    while position.to_move is not None:
        position.play(0)
    return values.index(max(values))

run(choose, events=True)
"""


@slow
@pytest.mark.parametrize("contest", [False, True])
def test_house_bots_the_forward_model_luck_and_mistakes_come_with_the_game(tmp_path, request, contest):
    if contest:
        request.getfixturevalue("sandbox")
    (tmp_path / "searcher.py").write_text(SEARCHER)
    settings = {"contest": True, "seed": None} if contest else {}
    bots = ["random", "greedy", "searcher.py"]
    run(tmp_path, games=[HIGH_CARD], bots=bots, matches=30, luck=True, **settings)
    folder = tmp_path / "run"
    (table,) = json.loads(tourney("ratings", folder, "--format", "json").stdout)["tables"]
    assert all(row["adjusted_score"] is not None and not row["faults"] for row in table["rows"])
    assert "Verified 30" in tourney("verify", folder).stdout
    (worst,) = rows("matches", folder, "--sort", "mistake", "--limit", 1, "--format", "jsonl")
    assert f"Better: {worst['mistake']['better']}" in " ".join(
        tourney("log", folder, worst["id"]).stdout.split()
    )


@slow
def test_duel_check_and_freeze_take_a_game_file(tmp_path):
    (tmp_path / "left").mkdir()
    (tmp_path / "left" / "bot.yaml").write_text("script: bot.py\ngames: [connect-four]")
    (tmp_path / "left" / "bot.py").write_text("from tourney.sdk import run\nrun(lambda view: 0)")
    assert "ready to play" in tourney("check", "left", "--game", CONNECT_FOUR, cwd=tmp_path).stdout
    tourney("freeze", "left", "old", cwd=tmp_path)
    game = ["--game", CONNECT_FOUR, "--rule", "columns=9", "--workers", 1, "--format", "json"]
    assert json.loads(tourney("duel", "old", "random", *game, cwd=tmp_path).stdout)["verdict"] == "first"
    advice = tourney("duel", "old", "random", *game[:-2], cwd=tmp_path).stderr.rpartition("with: tourney ")[2]
    assert "random" in tourney(*advice.split(), cwd=tmp_path).stdout
    assert (
        "no value function" in tourney("duel", "old", "random", *game, "--luck", cwd=tmp_path, code=2).stderr
    )
