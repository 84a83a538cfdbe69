"""Configs as people save and type them."""

import json
from operator import attrgetter

import pytest

from tests.config.writing import BASE, bot, loaded, write
from tourney.config import Schedule

pytestmark = pytest.mark.usefixtures("here")

CLEAN = "games:\n  - Piñata\nbots:\n  - greedy\n  - {name: José, house: random}\nseed: 0\n"
AS_DATA = {"games": ["Piñata"], "bots": ["greedy", {"name": "José", "house": "random"}], "seed": 0}
SAVED = {
    **{code: CLEAN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "decomposed": CLEAN.replace("ñ", "n\u0303").replace("é", "e\u0301"),
    "no-break spaces": CLEAN.replace("  - ", "\xa0\xa0-\xa0").replace("seed: ", "seed:\xa0"),
    "document markers": f"%YAML 1.1\n---\n{CLEAN}---\n",
    "empty keys": CLEAN + "limits:\nschedule: ~\nworkers: null\n",
    "json": json.dumps(AS_DATA),
    "json with tabs": json.dumps(AS_DATA, indent="\t"),
}

KEYS = [
    ("matches: 1e3", "matches", 1000),
    ("matches: 1_000", "matches", 1000),
    ("matches: 1,000,000", "matches", 10**6),
    ("matches: '200.0'", "matches", 200),
    ("matches: 010", "matches", 10),
    ("seed: 0", "seed", 0),
    ("seed: 0xFF", "seed", 255),
    (f"seed: {2**128 - 1}", "seed", 2**128 - 1),
    ("name: 2024-05-01", "name", "2024-05-01"),
    ("limits: {move: 500ms}", "limits.move", 0.5),
    ("limits: {move: 0.5}", "limits.move", 0.5),
    ("limits: {move: 1.5 Seconds}", "limits.move", 1.5),
    ("limits: {startup: 1m30s}", "limits.startup", 90),
    ("limits: {bank: 0}", "limits.bank", 0),
    ("limits: {memory: 512MiB}", "limits.memory", 512 * 2**20),
    ("limits: {memory: 1.5 gb}", "limits.memory", 1_500_000_000),
    ("limits: {faults_in_a_row: 0}", "limits.faults_in_a_row", 0),
    ("workers: Auto", "workers", None),
    ("luck: auto", "luck", None),
    ("luck: yes", "luck", True),
    ("sandbox: On", "sandbox", True),
    ("schedule: Round Robin", "schedule", Schedule()),
    ("schedule: {round_robin: {}}", "schedule", Schedule()),
    ("schedule: {gauntlet: greedy}", "schedule", Schedule("gauntlet", ("greedy",))),
    ("schedule: {swiss: {rounds: 9}}", "schedule", Schedule("swiss", rounds=9)),
    ("schedule: {sample: {matches_per_bot: 5e2}}", "schedule", Schedule("sample", matches_per_bot=500)),
]
GAMES = [
    ("Balloon Cup", "balloon-cup"),
    ("[balloon_cup]", "balloon-cup"),
    ("PIÑATA", "pinata"),
    ("{game: Pickomino, rules: {short: yes, steal: Optional}}", "pickomino"),
    ("{game: pinata, rules: {wild_values: 1 2 3, placement: own_first}}", "pinata"),
]


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved(way):
    assert loaded(SAVED[way]) == loaded(CLEAN)


@pytest.mark.parametrize(("line", "field", "value"), KEYS)
def test_values(line, field, value):
    assert attrgetter(field)(loaded(BASE + line)) == value


@pytest.mark.parametrize(("written", "game"), GAMES)
def test_games(written, game):
    (entry,) = loaded(f"games: {written}\nbots: [greedy, random]").games
    assert (entry.name, entry.game) == (game, game)


@pytest.mark.parametrize("name", ["no", "007", "1.10", "true", "null", "1e3", "=cmd()", "<b>"])
def test_a_name_is_what_was_typed(name):
    assert bot(f"{{name: {name}, house: greedy}}").name == name


def test_variables_are_text_and_params_are_json():
    values = "{a: 007, b: 1.10, c: true, d: no, e: '3', f: , g: 2024-05-01}"
    found = bot(f"{{house: greedy, env: {values}, params: {values}}}")
    assert list(found.env.values()) == ["007", "1.10", "true", "no", "3", "", "2024-05-01"]
    assert json.dumps(list(found.params.values())) == '[7, 1.1, true, "no", "3", null, "2024-05-01"]'


def test_escapes_in_double_quotes():
    found = bot(r'{house: greedy, params: {a: "\u00e9\n\\\"\U0001F600\ud83d\ude00", b: "C:\Users\me"}}')
    assert found.params == {"a": 'é\n\\"😀😀', "b": r"C:\Users\me"}


@pytest.mark.parametrize("path", [r"bots\new.py", r"'.\bots\new.py'", r'"bots\new.py"', r'"bots\\new.py"'])
def test_windows_paths(path, here):
    write("bots/new.py")
    assert bot(path).script == bot(f"{{script: {path}}}").script == str(here / "bots/new.py")


def test_anchors_and_merges():
    config = loaded("""
        games: pinata
        bots:
          - &first {name: a, house: greedy, params: &shared {x: 1, y: 2}}
          - {name: b, <<: *first, params: {<<: *shared, y: 3}}
    """)
    assert [(bot.name, bot.house, bot.params["y"]) for bot in config.bots] == [
        ("a", "greedy", 2),
        ("b", "greedy", 3),
    ]
