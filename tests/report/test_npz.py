"""`export --format npz` holds the moves of `export --per move`, as the environments would give them."""

import json
import sys

import numpy as np
import pytest
from google.protobuf.json_format import ParseDict

from tests.store.making import bare, cli, config_of, entry, play, store
from tourney import envs
from tourney.engine import registry as games
from tourney.model import Fixture
from tourney.report import npz

NPZ = ("--per", "move", "--format", "npz")


def exported(run, *arguments):
    cli("export", run, *NPZ, "--out", "moves.npz", *arguments)
    with np.load("moves.npz") as arrays:
        return dict(arrays)


@pytest.mark.parametrize(
    "arguments",
    [
        ("--game", "balloon-cup"),
        ("--game", "trio", "--faults"),
        pytest.param(("--game", "pickomino", "--cost"), marks=pytest.mark.slow),
    ],
)
def test_each_row_is_a_line_of_the_json(run, here, arguments):
    arrays = exported(run, *arguments)
    lines = list(map(json.loads, cli("export", run, "--per", "move", *arguments).stdout.splitlines()))
    for key in ("match", "move_number", "seat", "stand_in"):
        assert arrays[key].tolist() == [line[key] for line in lines]
    assert arrays["bot_names"][arrays["bot"]].tolist() == [line["bot"] for line in lines]
    assert list(arrays.get("cost", [])) == pytest.approx([line["cost"] for line in lines if "cost" in line])
    players = arrays["rewards"].shape[1]
    assert arrays["final_reward"].tolist() == [1 - 2 * (line["rank"] - 1) / (players - 1) for line in lines]
    for row, line in list(enumerate(lines))[::9]:
        view = ParseDict(line["view"], games.get(line["game"]).view_type())
        for name, expected in envs.observe(view).items():
            assert arrays[name].dtype == expected.dtype
            assert np.array_equal(arrays[name][row], expected)
        assert arrays["action"][row] == envs.action_of(view, line["index"])


def test_tables_of_two_sizes_share_a_file_and_rewards_come_with_a_matchs_last_move(here, monkeypatch):
    # Without Numba even a large export is the referee's engine's work.
    monkeypatch.setattr(npz, "_MOVES_WORTH_COMPILING", 0)
    monkeypatch.setitem(sys.modules, "tourney.envs._compiled_records", None)
    monkeypatch.delattr(envs, "_compiled_records", raising=False)
    config = config_of(("ann", "bob", "cy"), [entry(), entry(players=3, name="trio")])
    crash = ("crash", "")
    played = [
        play(config, Fixture(1, 0, 0, (0, 1)), faults={0: crash}),
        play(config, Fixture(2, 0, 0, (0, 1)), faults={1: crash}),
        play(config, Fixture(3, 1, 0, (0, 1, 2))),
    ]
    arrays = exported(store(here / "run", config, played))
    moves = sum(played[2].result.moves)
    assert arrays["match"].tolist() == [2] + [3] * moves
    assert arrays["done"].nonzero()[0].tolist() == [0, moves]
    assert not arrays["rewards"][1:-1].any()
    assert [each.result.ranks for each in played[1:]] == [(1, 2), (2, 1, 3)]
    assert arrays["rewards"][[0, -1]].tolist() == [[1, -1, 0], [0, 1, -1]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--format", "npz", "--out", "moves.npz"), "needs --per move"),
        (NPZ, "such as --out moves.npz"),
        ((*NPZ, "--out", "moves.txt"), "ends in .npz"),
        (("--per", "move", "--out", "moves.npz"), "--out is for --format npz"),
        ((*NPZ, "--out", "moves.npz"), "balloon-cup, pickomino and trio do not fit in one array. Choose one"),
        ((*NPZ, "--out", "moves.npz", "--limit", 0), "no match is chosen"),
        ((*NPZ, "--out", "moves.npz/inside.npz", "--limit", 1), "cannot write moves.npz/inside.npz"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_an_earlier_file(run, here, arguments, words):
    np.savez(here / "moves.npz", bot_names=["earlier"], observation=[])
    earlier = (here / "moves.npz").read_bytes()
    assert words in cli("export", run, *arguments, code=2).stderr
    assert [(file.name, file.read_bytes()) for file in here.iterdir()] == [("moves.npz", earlier)]


@pytest.mark.parametrize("wrong", ["moves", "rules"])
def test_a_record_that_disagrees_with_its_result_leaves_no_file(here, wrong):
    config = config_of(entries=[entry("pinata")])
    other = config_of(entries=[entry("pinata", placement="free")])
    played = play(other if wrong == "rules" else config, Fixture(1, 0, 0, (0, 1)), faults={3: ("crash", "")})
    store(here / "run", config, [played._replace(result=bare(1).result) if wrong == "moves" else played])
    assert "match 1 disagrees" in cli("export", "run", *NPZ, "--out", "moves.npz", code=2).stderr
    assert [file.name for file in here.iterdir()] == ["run"]


@pytest.mark.parametrize("game", ["pinata", "balloon-cup"])
def test_a_run_with_options_is_written(here, game):
    rules = {"wild_values": (9, 3, 3)} if game == "pinata" else {"trade": "wild"}
    config = config_of(entries=[entry(game, **rules)])
    played = play(config, Fixture(1, 0, 0, (0, 1)), faults={3: ("crash", "")})
    assert exported(store(here / "run", config, [played]))["observation"].shape == (3, 837)
