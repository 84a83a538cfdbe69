import os
import sys
from pathlib import Path

import pytest

from tests.config.writing import bot, loaded, refusal, with_bot, write
from tourney._errors import InputError
from tourney.config import Limits, game_entry
from tourney.intake.arguments import bots_from_arguments, load_for_duel
from tourney.intake.loading import load

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def otter(here):
    write("otter/main.py")
    write(
        "otter/bot.yaml",
        """
        name: Otto
        script: main.py
        params: {a: 1, b: 1}
        env: {A: 1}
        limits: {move: 2s, bank: 9s}
        games: [pickomino, pinata]
        """,
    )
    return here / "otter"


@pytest.mark.parametrize("written", ["otter", "./otter/", "otter/bot.yaml", "{dir: otter}"])
def test_a_folder_with_a_bot_file(written, otter):
    found = bot(written)
    assert (found.name, found.dir, found.script) == ("Otto", str(otter), str(otter / "main.py"))
    assert (found.owns_dir, found.games, found.limits.move) == (True, ("pickomino",), 2)


def test_keys_beside_a_folder_override_and_merge(otter):
    found = bot("{dir: otter, name: o, command: ./fast, params: {b: 2}, env: {B: 2}, limits: {move: 3s}}")
    assert (found.name, found.script, found.command) == ("o", None, ("./fast",))
    assert (found.params, found.env) == ({"a": 1, "b": 2}, {"A": "1", "B": "2"})
    assert found.limits == Limits(move=3, bank=9)


def test_an_error_in_a_bot_file_names_that_file():
    write("otter/bot.yaml", "command: x\nprams: {}")
    assert refusal(with_bot("otter")).startswith(f"{Path('otter/bot.yaml')}, line 2: prams")


def test_paths_are_relative_to_the_file_even_through_a_link(otter, here):
    write("configs/club.yaml", with_bot("../otter"))
    Path("far/away").mkdir(parents=True)
    Path("far/away/link").symlink_to(here / "configs")
    assert load("far/away/link/club.yaml").bots[0].dir == str(otter)


def test_a_config_inside_its_bot(here):
    write("crab/bot.yaml", "command: ./crab")
    assert load(write("crab/club.yaml", with_bot("."))).bots[0].name == "crab"


def test_a_script_beside_a_folder_may_be_relative_to_either(otter):
    assert bot("{dir: otter, script: main.py}") == bot("{dir: otter, script: otter/main.py}")
    write("main.py")
    assert "Write otter/main.py or ../main.py" in refusal(with_bot("{dir: otter, script: main.py}"))


@pytest.mark.parametrize("written", [".venv", ".venv/bin/python"])
def test_a_virtualenv_keeps_its_symlink(written, here):
    write("net.py")
    Path(".venv/bin").mkdir(parents=True)
    Path(".venv/bin/python").symlink_to(sys.executable)
    assert bot(f"{{script: net.py, python: {written}}}").python == str(here / ".venv/bin/python")


def test_an_interpreter_on_the_path(monkeypatch):
    write("net.py")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    assert bot(f"{{script: net.py, python: {Path(sys.executable).name}}}").python == sys.executable


def test_a_build_may_make_the_script_and_the_virtualenv(here):
    found = bot("{script: made.py, python: .venv, build: make}")
    assert (found.script, found.python) == (str(here / "made.py"), str(here / ".venv/bin/python"))


def test_games_go_by_entry_or_by_game():
    config = loaded("""
        games: [pinata, {game: pickomino, name: calm}, {game: pickomino, name: wild}]
        bots: [greedy, random, {house: planner, games: Pickomino}, {house: expert, games: [wild, Piñata]}]
    """)
    assert [bot.games for bot in config.bots[2:]] == [("calm", "wild"), ("pinata", "wild")]


def test_a_gauntlet_needs_a_challenger_in_every_game():
    bots = "bots: [greedy, random, {house: expert, games: pinata}]"
    message = refusal(f"games: [pinata, pickomino]\n{bots}\nschedule: {{gauntlet: expert}}")
    assert "No bot of the gauntlet plays 'pickomino'" in message


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("java -jar 'my bot.jar' --name=\"a b\" ''", ("java", "-jar", "my bot.jar", "--name=a b", "")),
        (r"C:\bots\crab.exe \\server\share", (r"C:\bots\crab.exe", r"\\server\share")),
        (r"""'"C:\Program Files\x.exe" -v'""", (r"C:\Program Files\x.exe", "-v")),
        (r'"bin\run.exe"', (r"bin\run.exe",)),
        ("[./bot, --depth, 007, 'a|b']", ("./bot", "--depth", "007", "a|b")),
        ("sh -c 'a && b'", ("sh", "-c", "a && b")),
        ("java -cp lib;out Main", ("java", "-cp", "lib;out", "Main")),
        (r"node src\main.js", ("node", os.path.join("src", "main.js"))),  # noqa: PTH118
    ],
)
def test_commands_are_split_into_words(written, words):
    write("src/main.js")
    assert bot(f"name: x\n    command: {written}").command == words


OPERATORS = [
    "a && b",
    "a&&b",
    "a | b",
    "a > log",
    "a 2>&1",
    "a; b",
    "a &",
    "a $(b)",
    "a $HOME",
    "[a, '&&', b]",
]


@pytest.mark.parametrize("command", [*OPERATORS, "cd x", "A=1 bot", "source env"])
@pytest.mark.parametrize("key", ["command", "build"])
def test_what_needs_a_shell_is_refused(key, command):
    message = refusal(with_bot(f"name: x\n    {key}: {command}"))
    assert message.startswith(f"club.yaml, line 4: bots.{key}: No shell runs this command")


@pytest.mark.parametrize(
    ("written", "steps"),
    [
        ("|\n      npm ci\n\n      # why\n      npm run \\\n        build", ["npm ci", "npm run build"]),
        ("[npm ci, make]", ["npm ci", "make"]),
        ("[[npm, ci], make]", ["npm ci", "make"]),
        ("[cargo, build]", ["cargo build"]),
        (r'"npm ci\nmake"', ["npm ci", "make"]),
    ],
)
def test_build_steps(written, steps):
    found = bot(f"name: x\n    command: x\n    build: {written}")
    assert found.build == tuple(tuple(step.split()) for step in steps)


def test_arguments_of_one_name_are_told_apart():
    for path in ("old/bot.py", "new/bot.py", "mine.py"):
        write(path)
    arguments = ["old/bot.py", "./new/bot.py", "mine.py", "greedy", "greedy"]
    bots = bots_from_arguments(arguments, [game_entry("pinata")], Limits(move=3))
    assert [bot.name for bot in bots] == ["old/bot.py", "new/bot.py", "mine", "greedy", "greedy-2"]
    assert {(bot.games, bot.limits.move) for bot in bots} == {(("pinata",), 3)}


@pytest.mark.parametrize(("argument", "cause"), [("gredy", "Did you mean 'greedy'"), ("", "Expected a path")])
def test_a_wrong_argument(argument, cause):
    with pytest.raises(InputError, match=cause):
        bots_from_arguments([argument], [game_entry("pinata")], Limits())


def test_a_duel_needs_no_config():
    config = load_for_duel(None, ["greedy", "random"], game="Pickomino", players=4, seed=3)
    assert (config.name, config.seed, config.games) == ("duel", 3, (game_entry("pickomino", 4),))


def test_a_duel_takes_limits_rules_and_bots_from_a_config():
    path = write(
        "duel.yaml",
        """
        games: [pinata, {game: pickomino, name: quick, rules: {short: true}}]
        bots: [{name: bold, house: greedy, params: {risk: 1}}, {house: expert, games: pinata}]
        limits: {move: 7s}
        """,
    )
    config = load_for_duel(path, ["bold", "random"], game="pickomino", players=3)
    (entry,) = config.games
    assert (entry.name, entry.players, entry.rules["short"]) == ("quick", 3, True)
    assert [(bot.params, bot.limits.move) for bot in config.bots] == [({"risk": 1}, 7), ({}, 7)]
    with pytest.raises(InputError, match="--game: pinata, quick"):
        load_for_duel(path, ["bold", "random"])
    with pytest.raises(InputError, match="'expert' does not play 'quick'"):
        load_for_duel(path, ["bold", "expert"], game="quick")
