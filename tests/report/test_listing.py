import csv
import io
import json
import subprocess

import pytest

from tests.store.making import bare, cli, config_of, prose, store
from tests.support import TOURNEY
from tourney import open_run
from tourney.engine.review import mistakes
from tourney.reviews.cache import review


def lines(*arguments):
    return [json.loads(line) for line in cli(*arguments).stdout.splitlines()]


def matches(run, *arguments):
    return lines("matches", run, "--format", "jsonl", *arguments)


def test_a_match_as_json(run):
    assert matches(run)[1] == {
        **{"id": 2, "name": "balloon-cup", "game": "balloon-cup", "deal": 0, "bots": ["bob", "ann"]},
        **{"ranks": [2, 1], "scores": [0, 0], "moves": 4, "ending": "forfeit"},
        "faults": [{"seat": 0, "kind": "crash", "detail": "exit code 3\nbob's secret output"}],
        "not_counted": None,
    }


def test_the_table_names_the_best_first(run):
    assert "2 balloon-cup 0 4 ann (0) > bob (0, crash)" in prose(cli("matches", run).stdout)
    assert "no such matches" in cli("matches", run, "--bot", "ann", "--faults").stderr


def test_csv_has_a_row_for_each_seat(run):
    rows = list(csv.DictReader(io.StringIO(cli("matches", run, "--format", "csv").stdout)))
    assert [(int(row["id"]), row["bot"], int(row["rank"])) for row in rows] == [
        (match["id"], *seat)
        for match in matches(run)
        for seat in zip(match["bots"], match["ranks"], strict=True)
    ]
    assert [row["fault"] for row in rows[2:4]] == ["crash", ""]


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ("--bot cy", [5, 6, 7]),
        ("--faults", [2, 5, 7]),
        ("--bot bob --faults", [2, 7]),
        ("--bot cy --lost --game pickomino", [5]),
        ("--game trio --limit 1", [6]),
        ("--limit 0", []),
    ],
)
def test_matches_and_export_take_the_same_filters(run, filters, ids):
    assert [match["id"] for match in matches(run, *filters.split())] == ids
    assert [record["id"] for record in lines("export", run, *filters.split())] == ids


@pytest.mark.parametrize(
    ("filters", "advice"),
    [
        ("--bot Bobb", "no bot called 'Bobb'. Did you mean 'bob'? It has 'ann', 'bob' and 'cy'."),
        ("--game chess", "no game called 'chess'. It has 'balloon-cup', 'pickomino' and 'trio'."),
        ("--lost", "with --bot NAME"),
    ],
)
def test_a_wrong_filter_prints_only_advice(run, filters, advice):
    done = cli("matches", run, "--format", "csv", *filters.split(), code=2)
    assert advice in done.stderr
    assert not done.stdout


def test_sorting_by_mistake_finds_the_bots_costliest_choice_which_the_log_marks(run):
    listed = matches(run, "--bot", "ann", "--game", "pickomino", "--sort", "mistake")
    assert (listed[-1]["id"], listed[-1]["mistake"]) == (5, None)
    assert listed[0]["mistake"]["cost"] >= listed[1]["mistake"]["cost"] > 0
    worst, seat = listed[0], listed[0]["bots"].index("ann")
    found = mistakes(review(open_run(run).record(worst["id"])).decisions)
    assert worst["mistake"] == max((m for m in found if m.seat == seat), key=lambda m: m.cost)._asdict()

    sentence = "Move {move_number} cost ann {cost:.1%}: {played}. Better: {better}."
    table = cli(
        "matches", run, "--bot", "ann", "--game", "pickomino", "--sort", "mistake", "--limit", 1
    ).stdout
    assert table.count("Better") == 1
    assert sentence.format(**worst["mistake"]) in prose(table)
    assert sentence.format(**worst["mistake"]) in prose(cli("log", run, worst["id"]).stdout)


def test_records_keep_zero_fields_and_name_enums(run):
    record = lines("export", run, "--limit", 2)[1]
    assert (record["deal"], record["notes"], record["ending"]) == (0, [], "ENDING_FORFEIT")
    assert (record["faults"][0]["seat"], record["faults"][0]["after_moves"]) == (0, 4)


def test_each_move_comes_with_its_seats_view(run):
    moves = lines("export", run, "--per", "move", "--limit", 1)
    assert [move["move_number"] for move in moves] == list(range(1, matches(run)[0]["moves"] + 1))
    assert all(move["view"]["seat"] == move["seat"] for move in moves)
    events = [event["balloon_cup"] for event in lines("export", run, "--limit", 1)[0]["events"]]
    assert [move["move"] for move in moves] == [event["moved"] for event in events if "moved" in event]
    assert [move["note"] for move in moves[:3]] == ["ann's plan", "bob's plan", ""]


def test_a_stand_ins_moves_are_flagged(run):
    moves = lines("export", run, "--per", "move", "--game", "trio", "--faults")
    assert all(move["stand_in"] == (move["bot"] == "bob" and move["move_number"] > 1) for move in moves)


def test_a_closed_pipe_ends_the_listing_quietly(here):
    run = store(here / "run", config_of(), [bare(id_) for id_ in range(1, 3000)])
    command = [*TOURNEY, "matches", run, "--format", "jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["id"] == 1
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
