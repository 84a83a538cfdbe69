"""`open_position`, `analyse`, and the commands that go to one move."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import tourney as api
from tests.game.writing import nim, rows
from tests.positions.searcher import Searcher
from tests.runner.playing import invitation, running
from tests.support import tourney
from tourney.config import game_entry
from tourney.intake.position_file import file_text, read_position
from tourney.intake.positions import SavedPosition, SavedSeat
from tourney.tools.analyse.analysis import Analysis
from tourney.tools.analyse.asking import stdio_line

HERE = Path(__file__).parent
SEARCHER = {"script": str(HERE / "searcher.py"), "params": {"tries": 2}}
_LOGGING_BOT = 'while read -r line; do echo "$line" >> "$0"; echo 0; done'


def played(folder, game, bot, matches=2):
    config = {
        "games": [game],
        "bots": [bot, "random"],
        "matches": matches,
        "seed": 5,
        "workers": 1,
        "luck": False,
    }
    return api.run(config | {"limits": {"move": "60s"}}, out=folder / "run", progress=False)


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    return played(tmp_path_factory.mktemp("searched"), "balloon-cup", SEARCHER)


@pytest.fixture(scope="module")
def piped(tmp_path_factory):
    """A run of a bot on stdio, which keeps the lines that it reads in lines.txt beside the run."""
    folder = tmp_path_factory.mktemp("piped")
    command = ["sh", "-c", _LOGGING_BOT, str(folder / "lines.txt")]
    bot = {"name": "piped", "command": command, "protocol": "stdio", "params": {"a": 1}}
    return played(folder, str(nim(folder)), bot)


def moves_of(run, bot):
    return [move for move in run.moves() if move["bot"] == bot]


def name_of(run, move):
    return f"{run.path}:{move['match']}:{move['move_number']}"


def assert_same_moves(run, moves):
    for move in moves:
        position = api.open_position(name_of(run, move))
        assert position.ask(Searcher) == position.played == position.view.legal_moves[move["index"]]


def test_a_search_bot_with_state_makes_the_played_move_again(searched):
    assert_same_moves(searched, moves_of(searched, "searcher")[::6])


@pytest.mark.slow
@pytest.mark.parametrize("game", ["balloon-cup", {"game": "pickomino", "start": {"random_moves": 9}}])
def test_it_does_so_at_every_move(tmp_path, game):
    run = played(tmp_path, game, SEARCHER, matches=4)
    moves = [move for move in moves_of(run, "searcher") if move["move_number"] < 100]
    assert len(moves) > 140
    assert_same_moves(run, moves)


def test_a_saved_position_is_asked_without_its_run(searched, tmp_path):
    move = moves_of(searched, "searcher")[20]
    (tmp_path / "saved.json").write_text(file_text(read_position(name_of(searched, move))))
    position = api.open_position(tmp_path / "saved.json")
    assert position.view == searched.view(move["match"], move["move_number"])
    assert position.ask(Searcher) == position.played
    assert (
        position.ask(lambda view, match: match.params["pick"], params={"pick": 0})
        == position.view.legal_moves[0]
    )


def test_a_bot_that_fails_on_the_way_raises_with_the_move(searched):
    position = api.open_position(name_of(searched, moves_of(searched, "searcher")[3]))
    with pytest.raises(api.TourneyError, match=r"(?s)error at the earlier move 1: .*ZeroDivisionError"):
        position.ask(lambda view: 1 // 0)


@pytest.mark.slow
def test_the_line_for_stdio_is_the_one_that_the_bot_read(piped):
    def without_id(line):
        return re.sub(r'"match_id": \d+', "", line)

    read = (piped.path.parent / "lines.txt").read_text().splitlines(keepends=True)
    written = [stdio_line(read_position(name_of(piped, move))) for move in moves_of(piped, "piped")]
    assert len(written) > 3
    assert set(map(without_id, written)) <= set(map(without_id, read))


def test_playouts_rank_the_moves_of_a_game_without_a_value_function(tmp_path):
    entry = game_entry(str(nim(tmp_path)), rules={"heap": 2})
    analysis = Analysis(SavedPosition(entry, (SavedSeat("ann", 0, {}, 1, 1),) * 2, steps=()), [])
    analysis.add_playouts(10, lambda steps: None)
    moves = analysis.as_json()["moves"]
    assert [(move["move"], move["value"], move["playouts"]["wins"]) for move in moves] == [
        (2, None, 1),
        (1, None, 0),
    ]


def test_every_move_is_listed_best_first_and_the_leading_ones_are_played_out():
    position = read_position(str(HERE / "kept" / "pickomino-1.json"))
    analysis = Analysis(position, [])
    analysis.add_playouts(20, lambda steps: None)
    moves = analysis.as_json()["moves"]
    assert sorted(move["index"] for move in moves) == list(range(len(position.state().legal_moves())))
    assert [move["value"] for move in moves] == sorted((move["value"] for move in moves), reverse=True)
    assert [move["index"] for move in moves if move["played"]] == [position.played]
    assert all(move["playouts"] for move in moves[:3])
    for move in moves[:3]:
        assert move["playouts"]["gap"] == pytest.approx(
            move["playouts"]["wins"] - moves[0]["playouts"]["wins"]
        )


@pytest.mark.slow
def test_analyse_asks_real_bots(searched, here):
    move = moves_of(searched, "searcher")[10]
    (here / "broken.py").write_text("from tourney.sdk import run\nrun(lambda view: 1 // 0)\n")
    arguments = ["analyse", name_of(searched, move), "--bot", SEARCHER["script"], "--bot", "broken.py"]
    found = json.loads(tourney(*arguments, "--format", "json", code=1).stdout)
    assert [(each["index"], each["chosen_by"]) for each in found["moves"] if each["played"]] == [
        (move["index"], ["searcher"])
    ]
    searcher, broken = found["bots"]
    assert (found["view"], searcher["note"], searcher["metrics"]) == (
        move["view"],
        move["note"],
        move["metrics"],
    )
    assert "ZeroDivisionError" in broken["fault"]
    text = tourney(*arguments[:4], "--playouts", 4).stdout
    assert "[played, searcher]" in text
    assert f'Note: "{move["note"]}"' in text


@pytest.mark.slow
def test_log_and_export_are_cut_to_one_move(piped):
    move = moves_of(piped, "piped")[-1]
    match, number = move["match"], move["move_number"]
    assert rows("export", piped.path, "--match", match, "--move", number) == [move]
    assert [record["id"] for record in rows("export", piped.path, "--match", match)] == [match]
    assert "has no move 1." in tourney("export", piped.path, "--match", match, "--move", 1, code=2).stderr
    lines = tourney("log", piped.path, match, "--move", number).stdout.splitlines()
    assert [line.split()[0] for line in lines if line[:4].strip().isdigit()] == [str(number)]
    assert any(f"heap: {move['view']['state']['heap']}" in line for line in lines)


def said_until(runner, words):
    said = []
    for line in runner.stderr:
        said.append(line)
        if words in line:
            return "".join(said)
    raise AssertionError("".join(said))


@pytest.mark.slow
def test_a_rerun_pauses_before_the_move_and_names_the_pid_of_a_bot_on_stdio(piped, here):
    *earlier, move = [each for each in moves_of(piped, "piped") if each["match"] == 1]
    (lines := piped.path.parent / "lines.txt").rename(here / "first lines.txt")
    options = ["--attach", "piped", "--pause-at", move["move_number"]]
    with running("rerun", piped.path, 1, *options, stdin=subprocess.PIPE) as runner:
        said = said_until(runner, f"Paused before move {move['move_number']}.")
        assert "not the stored position" not in said
        assert str(lines) in psutil.Process(int(re.search(r"process (\d+) \(", said)[1])).cmdline()
        # Its first line is the question that stands in for a Hello.
        assert len(lines.read_text().splitlines()) == 1 + len(earlier)
        assert "Every move was the same" in runner.communicate("\n", timeout=100)[0]
    assert len(lines.read_text().splitlines()) == 2 + len(earlier)
    shutil.move(here / "first lines.txt", lines)


@pytest.mark.slow
def test_a_pause_says_that_a_changed_bot_has_left_the_stored_match(here):
    (index := here / "index").write_text("0\n")
    command = ["sh", "-c", 'while read -r line; do cat "$0"; done', str(index)]
    run = played(
        here,
        {"game": str(nim(here)), "start": "initial"},
        {"name": "piped", "command": command, "protocol": "stdio"},
    )
    index.write_text("1\n")
    options = ["--attach", "piped", "--pause-at", 3]
    with running("rerun", run.path, 1, *options, stdin=subprocess.PIPE) as runner:
        said = said_until(runner, "Paused before move 3.")
        assert "not the stored position" in said
        assert f"open_position('{run.path}:1:3').ask(bot)" in said
        assert "first differ at move" in runner.communicate("\n", timeout=100)[0]


@pytest.mark.slow
def test_a_rerun_pauses_for_a_bot_that_the_user_starts(searched, here):
    options = ["--attach", "searcher", "--pause-at", 1]
    with running("rerun", searched.path, 1, *options, stdin=subprocess.PIPE) as runner:
        with subprocess.Popen(
            [sys.executable, SEARCHER["script"]], env=os.environ | invitation(runner, 3)
        ) as bot:
            assert "not the stored position" not in said_until(runner, "Paused before move 1.")
            assert "Every move was the same" in runner.communicate("\n", timeout=100)[0]
        assert bot.returncode == 0
