"""Each refusal names the file, the line and the cause."""

import pytest

from tests.config.writing import BASE, refusal, with_bot, write
from tourney._errors import InputError
from tourney.intake.loading import load

pytestmark = pytest.mark.usefixtures("here")

THIRD_LINES = {
    "games: [pinata]": "Duplicate key 'games': it is on line 1 too",
    "limits: {move: 1s, 'move': 2s}": "Duplicate key 'move'",
    "mathces: 3": "Did you mean 'matches'?",
    "limits: {Open-Matches: 3}": "Did you mean 'open_matches'?",
    "zzz:": "Choose from: name, games, bots",
    "matches: .nan": "matches: Expected a whole number",
    "matches: true": "not 'true'",
    "matches: 2.5": "not '2.5'",
    "matches: 0": "from 1 to 1,000,000,000",
    "matches: 1e9999": "from 1 to",
    "matches: [3]": "not a list",
    "seed: -1": "from 0 to 2^128 - 1",
    "workers: many": "It may also be auto",
    "contest: 1": "Expected true or false",
    "limits: 5s": "Expected keys and values",
    "limits: {move: .inf}": "limits.move: Expected a time",
    "limits: {move: 0}": "from 1ms",
    "limits: {move: -1s}": "Expected a time",
    "limits: {move: 1s1s}": "Expected a time",
    "limits: {move: 0,5}": "'5' is read as a key with no value",
    "limits: {move:1s}": "Put a space after each colon",
    "limits: {memory: 512}": "without a unit counts bytes",
    "limits: {memory: 2 gigs}": "such as 512MiB",
    "schedule: swis": "Did you mean 'swiss'?",
    "schedule: swiss": "as in `schedule: {swiss: {rounds: 9}}`",
    "schedule: {swiss: {rounds: 1}, gauntlet: greedy}": "Give one schedule",
    "schedule: {sample: {matches_per_bot: }}": "'matches_per_bot' is missing",
    "schedule: {gauntlet: [gredy]}": "Did you mean 'greedy'?",
    "listen: localhost:70000": "Expected HOST:PORT",
    "listen: {certificate: c.pem}": "both `certificate` and `key`",
    "\tseed: 1": "tab",
    "seed:1\nmatches: 2": "valid YAML",
    "name: 'open\nseed: 1": "Close the quote",
    "limits: {move: 1s": "Close the bracket",
    "name: a\x07": "control character U+0007",
    'name: "\\0"': "holds a null",
    f"name: {'x' * 101}": "1 to 100 characters",
    "name: !!python/object:os.system x": "is not allowed",
    "name: *.py": "If it is a pattern, quote it",
    "name: &a [*a]": "no finished anchor",
    "[a]: 1": "A key must be text",
    "<<: 3": "merges sets of keys",
    "--- {seed: 1}": "A second document",
    "```": "Remove the ``` lines",
    "name: " + "[" * 100: "nested more than 20 levels",
}
BOTS = {
    "gredy": "Did you mean 'greedy'?",
    "{house: exprt}": "Did you mean 'expert'?",
    "greedy, planner": "A list needs brackets",
    "mine": "Did you mean 'mine.py'?",
    "mien.py": "There is no file mien.py. Did you mean 'mine.py'?",
    "notes.txt": "not a Python file or a folder",
    "empty": "empty has no bot.yaml",
    "{dir: emtpy, command: x}": "There is no folder emtpy. Did you mean 'empty'?",
    "{dir: mine.py}": "give it as `script`",
    "{script: empty}": "give it as `dir`",
    "{name: x}": "how to run this bot",
    "{command: ./x}": "Give it a `name`",
    "{script: mine.py, command: x}": "both `script` and `command`",
    "{house: greedy, build: make}": "`build` does nothing",
    "{name: x, remote: true, env: {A: 1}}": "`env` does nothing",
    "{script: mine.py, python: .venv}": "not a Python interpreter",
    "{house: greedy, games: [pikomino]}": "Did you mean 'pickomino'?",
    "{house: greedy, games: [pinata]}": "plays none of: pickomino",
    "{house: greedy, params: {a: [.nan]}}": "params.a: Params travel as JSON",
    "{house: greedy, params: {a: 1e999}}": "finite number",
    "{house: greedy, params: {a: " + "x" * 30_000 + "}}": "over the limit of 30,000",
    "{house: greedy, env: {A: [1]}}": "env.A: Expected text",
    "{house: greedy, env: {A=B: 1}}": "cannot be empty or hold =",
    "{house: greedy, env: {TOURNEY_TOKEN: 1}}": "sets this variable itself",
    "{house: greedy, limits: {mvoe: 1}}": "bots.limits.mvoe: There is no key",
    "{glob: '*.py', name: x}": "cannot go with `glob`",
    "nowhere/*": "No Python file or folder matches",
    "empty/**/*.py": "any depth",
    "x" * 300 + ".py": "There is no file",
}
GAMES = {
    "baloon-cup": "Did you mean 'balloon-cup'?",
    "chess": "Choose from: balloon-cup, pinata, pickomino",
    "{players: 3}": "'game' is missing",
    "{game: pickomino, players: 8}": "for 2 to 7 players",
    "{game: pickomino, players: 3}": "3 seats but only 2 bots",
    "{game: pickomino, rules: {shrot: true}}": "Did you mean 'short'?",
    "{game: pickomino, rules: {steal: never}}": "Choose from: forced, optional",
    "{game: pickomino, rules: {short: 1}}": "true or false",
    "{game: pinata, name: p, rules: {wild_values: [14]}}": "from 1 to 13",
    "{game: pickomino, name: Pinata}": "Two game entries",
}


def assert_refused(text, line, cause):
    message = refusal(text)
    assert message.startswith(f"club.yaml, line {line}: "), message
    assert cause in message


def short(text):
    return ascii(text[:40])


@pytest.mark.parametrize("line", THIRD_LINES, ids=short)
def test_keys(line):
    assert_refused(BASE + line, 3, THIRD_LINES[line])


@pytest.mark.parametrize("keys", BOTS, ids=short)
def test_bots(keys):
    for path in ("mine.py", "notes.txt", "empty/.keep"):
        write(path)
    assert_refused(with_bot(keys), 3, BOTS[keys])


@pytest.mark.parametrize("entry", GAMES, ids=short)
def test_games(entry):
    assert_refused(f"games:\n  - pinata\n  - {entry}\nbots: [greedy, random]", 3, GAMES[entry])


@pytest.mark.parametrize(("one", "other"), [("A", "a"), ("é", "e\u0301"), ("ß", "SS"), ("a", "' a '")])
def test_names_that_look_alike(one, other):
    bots = f"- {{name: {one}, house: greedy}}\n- house: random\n  name: {other}"
    assert_refused(f"games: pinata\nbots:\n{bots}", 5, "the bot on line 3 has it too")


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("# nothing\n", 1, "The file is empty"),
        ("- greedy", 1, "Expected keys and values"),
        ("games: pinata", 1, "'bots' is missing"),
        ("games: pinata\nbots: []", 2, "This list is empty"),
        ("games: pinata\nbots: [" + "a," * 1001 + "]", 2, "the limit is 1,000"),
        ("bots: a\ngames: Piñata".encode("cp1252"), 2, "Save the file as UTF-8"),
        ('// mine\n{\n "games": "pinata"\n}', 1, "A comment cannot start with //"),
        ("%YAML 3.0\n---\na: 1", 1, "YAML"),
    ],
    ids=lambda value: short(str(value)),
)
def test_whole_files(text, line, cause):
    assert_refused(text, line, cause)


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity"])
def test_json_with_a_number_that_is_not_finite(number):
    text = '{"games": "pinata", "bots": ["random", {"house": "greedy", "params": {"a": NUMBER}}]}'
    with pytest.raises(InputError, match="Give a finite number"):
        load(write("club.json", text.replace("NUMBER", number)))


def test_a_large_file():
    assert "over the limit of 256 KiB" in refusal(BASE + "#" * 256 * 1024)


@pytest.mark.parametrize(
    "shape", ["[{0}, {0}, {0}, {0}, {0}, {0}]", "{{<<: [{0}, {0}, {0}, {0}, {0}, {0}]}}"]
)
def test_an_alias_bomb(shape):
    levels = [f"l{level}: &l{level} " + shape.format(f"*l{level - 1}") for level in range(1, 50)]
    assert "Aliases expand the file past the limit" in refusal("\n".join(["l0: &l0 {a: b}", *levels]))


def test_aliases_cannot_nest_past_the_limit():
    levels = [f"l{level}: &l{level} [*l{level - 1}]" for level in range(1, 500)]
    assert "nested more than 20" in refusal("\n".join(["l0: &l0 a", *levels]))


def test_several_wrong_values_are_listed_together():
    first, second = refusal(BASE + "matches: x\nworkers: y").splitlines()
    assert first.startswith("club.yaml, line 3: matches")
    assert second.startswith("club.yaml, line 4: workers")


def test_a_message_holds_no_terminal_escape():
    assert "\\x1b[2J" in refusal(BASE + '"\\e[2J": 1')
