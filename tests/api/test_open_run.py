import json
import pickle
import shutil

import pandas
import psutil
import pytest

from tests.store.making import cli
from tests.support import tourney
from tourney import open_run
from tourney._errors import InputError
from tourney.engine.message_json import message_dict
from tourney.v1.balloon_cup_pb2 import BalloonCupView


def test_it_gives_what_the_commands_print(run):
    opened = open_run(run)
    assert opened.complete
    assert opened.summary("online") == json.loads(
        cli("ratings", run, "--format=json", "--method=online").stdout
    )
    for rows, command in [
        (opened.matches(faults=True), "matches --faults --format=jsonl"),
        (opened.records(bot="cy", lost=True), "export --bot=cy --lost"),
        (opened.moves(faults=True, game="balloon-cup"), "export --faults --game=balloon-cup --per=move"),
    ]:
        assert list(rows) == [json.loads(line) for line in cli(*command.split(), run).stdout.splitlines()]


def test_pandas_takes_it_all(run):
    opened = open_run(str(run))
    assert pandas.DataFrame(opened.ratings()).groupby("name").size().tolist() == [2, 3, 3]
    assert pandas.DataFrame(opened.records(game="trio")).id.tolist() == [6, 7]
    assert len(pandas.DataFrame(opened.moves(game="balloon-cup", faults=True))) == 4
    forfeits = pandas.DataFrame(opened.matches()).query("ending == 'forfeit'")
    assert opened.record(forfeits.id.iloc[0]).faults[0].after_moves == 4


def test_the_typed_view_at_any_move(run):
    opened = open_run(run)
    for move in opened.moves(faults=True, game="balloon-cup"):
        view = opened.view(2, move["move_number"])
        assert isinstance(view, BalloonCupView)
        assert message_dict(view) == move["view"]


def test_the_view_on_which_a_bot_failed(run):
    view = open_run(run).view(2, 5)
    assert view.seat == 0
    assert view.legal_moves


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda run: run.view(2, 6), "match 2 has no move 6"),
        (lambda run: run.view(2, 0), "counted from 1"),
        (lambda run: run.record(99), "no match 99"),
        (lambda run: run.records(bot="an"), "Did you mean 'ann'"),
        (lambda run: run.matches(sort="cost"), "Choose from id, mistake"),
        (lambda run: run.ratings("elo"), "Choose from trueskill"),
        (lambda run: open_run(run.path / "nothing"), "is not a run"),
    ],
)
def test_a_wrong_argument_fails_at_the_call(run, call, cause):
    with pytest.raises(InputError, match=cause):
        call(open_run(run))


def test_it_holds_no_file_open_and_outlives_a_change_of_directory(run, here, monkeypatch):
    shutil.copytree(run, "copy")
    opened = open_run("copy")
    monkeypatch.chdir(here.parent)
    assert len(pickle.loads(pickle.dumps(opened)).matches()) == len(list(opened.records())) == 7
    assert not [file for file in psutil.Process().open_files() if file.path.startswith(str(here))]


@pytest.mark.slow
def test_costs_agree_between_moves_matches_and_the_command(run):
    opened = open_run(run)
    moves = list(opened.moves(bot="ann", cost=True))
    exported = tourney("export", run, "--per", "move", "--cost", "--bot", "ann").stdout.splitlines()
    assert list(map(json.loads, exported)) == moves
    assert min(move["cost"] for move in moves) == 0
    assert "cost" not in next(opened.moves())

    matches = opened.matches(bot="ann", sort="mistake")
    costs = [match["mistake"]["cost"] for match in matches if match["mistake"]]
    assert costs == sorted(costs, reverse=True)
    worst = max((move for move in moves if move["bot"] == "ann"), key=lambda move: move["cost"])
    assert (matches[0]["id"], costs[0]) == (worst["match"], worst["cost"])
    assert "needs --per move" in tourney("export", run, "--cost", code=2).stderr
