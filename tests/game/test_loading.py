"""How a config finds a game, and what it says of a file that is none."""

import pickle
import subprocess
import sys
import tomllib

import pytest

from tests.game.writing import CONNECT_FOUR, FIRST_CHANGED_LINE, HIGH_CARD, nim
from tests.support import ROOT
from tourney import InputError
from tourney.config import game_entry
from tourney.engine import registry as games
from tourney.intake.loading import load


def test_the_built_in_games_are_the_entry_points():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["entry-points"]["tourney.games"] == games.BUILT_IN


def test_connect_four_is_under_sixty_lines():
    assert len(CONNECT_FOUR.read_text(encoding="utf-8").splitlines()) < 60


def test_an_entry_has_the_smallest_table_and_options_of_their_defaults_types():
    entry = game_entry(str(HIGH_CARD), rules={"hand": "2"})
    assert (entry.name, entry.game, entry.players, entry.rules) == ("high-card", "high-card", 3, {"hand": 2})


@pytest.mark.parametrize("name", ["my_nim", "my-nim"])
def test_a_game_that_is_called_by_its_name_leads_to_its_file(here, name):
    with pytest.raises(InputError, match=r"pickomino\.$"):
        game_entry(name)
    nim(here).rename("my_nim.py")
    with pytest.raises(InputError, match=r"give its file: my_nim\.py$"):
        game_entry(name)


def test_a_hash_tells_versions_apart_but_not_line_ends(here):
    path = nim(here)
    first = game_entry("nim.py")
    path.write_bytes(path.read_bytes().replace(b"\r", b"").replace(b"\n", b"\r\n"))
    assert game_entry("nim.py") == first
    nim(here, "players = 3")
    second = game_entry("nim.py")
    assert [games.of(entry).players[0] for entry in (first, second)] == [2, 3]


def test_a_pickled_entry_brings_its_game_to_another_machine(here, stranger):
    entry = game_entry(str(nim(here, "players = 5")))
    (here / "nim.py").unlink()
    stranger()
    code = "import pickle, sys, tourney.engine.registry as games; "
    code += "print(games.of(pickle.load(sys.stdin.buffer)).players)"
    done = subprocess.run([sys.executable, "-c", code], input=pickle.dumps(entry), capture_output=True)
    assert done.stdout.strip() == b"range(5, 6)", done.stderr


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ("def play(self, step:", f"nim.py, line {FIRST_CHANGED_LINE}: SyntaxError"),
        ("x = 1 / 0", f"nim.py, line {FIRST_CHANGED_LINE}, in Nim: ZeroDivisionError"),
        ("import helpers", "only what is installed"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("name = 'My Game!'", "the `name` of Nim must be"),
        ("name = 'pickomino'", "name of a built-in game"),
        ("players = 1", "the `players` of Nim must be"),
        ("players = [2, 4]", "without gaps"),
        ("options = {'heap': {1, 2}}", "the `options` of Nim must be"),
        ("max_moves = 0", "the `max_moves` of Nim must be"),
        ("bots = {'greedy': 3}", "the `bots` of Nim must be"),
        ("view = Game.view", "lacks the method view()"),
        ("def __init__(self): pass", "__init__() failed with TypeError"),
        ("global Other\nclass Other(Game): pass", "several games (Nim, Other)"),
    ],
)
def test_a_file_that_is_no_game_is_refused_with_the_cause(here, changes, said):
    nim(here, changes)
    with pytest.raises(InputError) as raised:
        game_entry("nim.py")
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"games": ["nm.py"]}, "Did you mean 'nim.py'?"),
        ({"games": ["empty.py"]}, "defines no subclass"),
        ({"games": [{"game": "nim.py", "players": 3}]}, "nim is for 2 players"),
        ({"games": [{"game": "nim.py", "rules": {"heep": 3}}]}, "Did you mean 'heap'?"),
        ({"games": [{"game": str(HIGH_CARD), "rules": {"hand": 10}}]}, "the deck cannot give"),
        (
            {"games": ["nim.py"], "bots": ["random", "planner"]},
            "nim has no house bot 'planner'. It has: random.",
        ),
        (
            {"games": ["nim.py", {"game": "other/nim.py", "name": "b"}]},
            "Two different games are called 'nim'",
        ),
    ],
)
def test_a_wrong_config_is_refused_with_the_cause(here, config, said):
    nim(here)
    (here / "empty.py").touch()
    (here / "other").mkdir()
    nim(here / "other", "max_moves = 7")
    with pytest.raises(InputError) as raised:
        load({"bots": ["random", {"name": "twin", "house": "random"}]} | config)
    assert said in str(raised.value)


def test_a_house_bot_plays_the_games_that_have_it(here):
    nim(here, "bots = {'solver': lambda view: 0}")
    config = load({"games": ["nim.py", "pickomino"], "bots": ["random", "solver", "planner"]})
    assert [bot.games for bot in config.bots] == [("nim", "pickomino"), ("nim",), ("pickomino",)]
