"""`tourney game`."""

import json
from collections import defaultdict

import pytest

from tests.game.writing import AUCTION, CONNECT_FOUR, FIRST_CHANGED_LINE, HIGH_CARD, nim
from tests.store.making import cli, prose
from tests.support import tourney

slow = pytest.mark.slow

DICE = """
def to_move(self):
    return CHANCE if self.heap == 9 else self.seat if self.heap > 0 else OVER
def outcomes(self):
    return {}
"""
BROKEN = [
    ("def legal_moves(self): return []", "legal_moves() gave no move, though seat 0 is to move"),
    ("def legal_moves(self): return {1, 2}", "whose order is not fixed"),
    ("def legal_moves(self): return [1, 2, 1]", "lists the move 1 more than once"),
    ("def legal_moves(self): return [object]", "legal_moves() gave <class 'object'>, which is not JSON"),
    ("def view(self, seat): return {'heap': {3}}", "view() gave {'heap': {3}}, which is not JSON"),
    ("def view(self, seat): return float('nan')", "view() gave nan, which is not JSON"),
    ("def view(self, seat): return 'x' * 10**6", "over 990,000"),
    ("def to_move(self): return 2", "to_move() must give a seat from 0 to 1, CHANCE or OVER, not 2"),
    ("def to_move(self): return None", "to_move() must give a seat"),
    ("def scores(self): return [1]", "scores() must give a finite number for each of the 2 seats"),
    ("def scores(self): return 'ann'", "scores() must give a list"),
    ("def play(self, step): self.heap = [][step]", "in play: IndexError"),
    ("def to_move(self): return 0\nmax_moves = 30", "to_move() never gave OVER"),
    ("def play(self, step): self.heap -= 1 + __import__('random').random()", "play() is not repeatable"),
    ("def __init__(self, *_): self.heap, self.seat = 5 + __import__('random').random(), 0", "not repeatable"),
]
SLOWLY_BROKEN = [
    (DICE.format("[(1, -1), (2, 3)]"), "gave 1 the weight -1, which is not a number from 0 up"),
    (DICE.format("[(1, 'half')]"), "gave 1 the weight 'half'"),
    (DICE.format("[(1, float('inf'))]"), "gave 1 the weight inf"),
    (DICE.format("[(1, 0)]"), "gave no outcome with a weight above 0"),
    (DICE.format("[1, 2]"), "must give (outcome, weight) pairs"),
    ("def to_move(self): return CHANCE", "outcomes() is missing"),
    ("def to_move(self): return CHANCE\ndef outcomes(self): return [(1, 1)]", "CHANCE 10,000 times in a row"),
    (
        "def view(self, seat):\n    self.looks = getattr(self, 'looks', 0) + 1\n    return self.looks",
        "changes the position",
    ),
    (
        "log = []\ndef __init__(self, *_): self.log.clear(); self.heap, self.seat = 9, 0\n"
        "def play(self, step): self.log.append(step); self.heap -= step\n"
        "def view(self, seat): return self.log",
        "does not survive deepcopy",
    ),
    (
        "def legal_moves(self): return [len(word) for word in {'a', 'bb', 'ccc', 'dddd', 'eeeee'}]",
        "second process",
    ),
    (
        "options = dict.fromkeys('abcde', False)\n"
        "def __init__(self, players, options): self.heap, self.seat = 9, 0.5 if options['a'] else 0",
        "not 0.5",
    ),
    (
        "rounds = []\ndef to_move(self): return self.seat if len(self.rounds) < 9 else OVER\n"
        "def play(self, step): self.rounds.append(step)",
        "keep the whole position in the instance",
    ),
    ("rate, least_points, most_points = 'points', 0, 0.5", "outside the range from 0 to 0.5"),
    (
        "least_points, most_points, ones = 0, 39, 0\noptions = {'heap': 40}\n"
        "def play(self, step): self.heap -= 1; self.ones += step == 1\n"
        "def scores(self): return [self.ones, 0]",
        "gave [40, 0], outside the range from 0 to 39",
    ),
    ("def sample(self, view, random): return self", "does not have the view"),
    ("def win_chances(self): return [1, 1]", "that add up to 1"),
    ("def draw(self, view): return '<svg><g></svg>'", "not well-formed XML"),
    ("def describe(self, step): return step", "describe() must give text"),
]


@pytest.mark.parametrize(
    ("changes", "said"), BROKEN + [pytest.param(*each, marks=slow) for each in SLOWLY_BROKEN]
)
def test_check_says_which_law_a_game_breaks_and_where(here, changes, said):
    nim(here, changes)
    code = 2 if "to_move() must" in said else 1
    output = prose(cli("game", "check", "nim.py", code=code).output)
    assert said in output
    assert "nim.py" in output
    if (changes, said) in BROKEN:
        assert f"nim.py, line {FIRST_CHANGED_LINE}" in output


@slow
def test_a_call_that_never_returns_is_a_bug_of_its_line(here):
    hurry = "from tourney.engine.custom import watchdog; watchdog.LOOKS = 0"
    nim(here, f"{hurry}\ndef play(self, step):\n    while True: step += 1")
    output = tourney("game", "check", "nim.py", code=1).stdout
    assert f"line {FIRST_CHANGED_LINE + 2}, in play: EndlessCall" in output


@slow
def test_a_python_without_ctypes_runs_a_game(here, monkeypatch):
    (here / "sitecustomize.py").write_text("import sys; sys.modules['_ctypes'] = None")
    monkeypatch.setenv("PYTHONPATH", str(here))
    assert "is ready to play" in tourney("game", "check", nim(here)).stdout


@slow
@pytest.mark.parametrize(
    "game",
    ["balloon-cup", "pickomino", CONNECT_FOUR, HIGH_CARD],
    ids=lambda game: getattr(game, "stem", game),
)
def test_our_own_games_keep_the_laws(game):
    assert "is ready to play" in cli("game", "check", game).stdout


@slow
def test_a_new_game_works_and_overwrites_nothing(here):
    assert "tourney game check" in cli("game", "new", "My Game").stdout
    assert "my-game is ready to play" in cli("game", "check", "My Game.py", "--players", 3).stdout
    assert "exists already" in cli("game", "new", "My Game", code=2).stderr
    assert "cannot name a game" in cli("game", "new", "pinata", code=2).stderr


@slow
def test_the_list_has_each_games_table_options_and_house_bots():
    assert "pickomino 2 to 7 lower_tile steal short random greedy planner expert" in prose(
        cli("game", "list").stdout
    )


def vectors(*arguments):
    return list(map(json.loads, cli("game", "vectors", *arguments).stdout.splitlines()))


@slow
@pytest.mark.parametrize(
    ("arguments", "variants", "cases"),
    [
        (["pickomino"], 8, {"steal", "stall", "highest tile returned", "own top tile", "end"}),
        (["balloon-cup", "--rule", "trade=bag"], 1, {"exchange", "trade", "jam", "reshuffle", "stall"}),
        (["balloon-cup", "--rule", "trade=wild"], 1, {"exchange", "claim", "jam", "reshuffle", "stall"}),
        (["pinata", "--rule", "wild_values=[]"], 3, {"exchange", "jam", "reshuffle", "stall"}),
    ],
)
def test_vectors_have_every_rare_step_for_every_option(arguments, variants, cases):
    found = defaultdict(set)
    for vector in vectors(*arguments, "--matches", 0):
        found[str(vector["rules"])].update(vector["cases"])
    assert [cases - each for each in found.values()] == [set()] * variants


@slow
def test_the_vectors_of_pickomino_show_both_sides_of_the_turn_limit_and_how_ties_are_broken():
    found = defaultdict(list)
    for vector in vectors("pickomino", "--players", 4, "--rule", "short=false", "--matches", 0):
        for case in vector["cases"]:
            found[case].append(vector["next"])
    assert {(each["turns"], each["result"]) for each in found["one turn left"]} == {(999, None)}
    late_ends = found["end on the last turn"]
    assert {(each["turns"], each["result"]["stalled"]) for each in late_ends} == {(1000, False)}
    position = found["tie broken by a buried tile"][0]
    by_top_tile = [(player["worms"], player["stack"][-1:]) for player in position["players"]]
    ranks = [1 + sum(other > own for other in by_top_tile) for own in by_top_tile]
    assert ranks != position["result"]["ranks"]


@slow
def test_a_whole_match_of_vectors_leads_from_position_to_position_with_nothing_hidden():
    match = vectors("balloon-cup", "--rule", "trade=bag")
    match = match[: next(number for number, vector in enumerate(match, 1) if vector["next"]["result"])]
    assert [vector["next"] for vector in match[:-1]] == [vector["position"] for vector in match[1:]]
    for vector in match:
        position = vector["position"]
        on_table = [side["cards"] for tile in position["tiles"] for side in tile["sides"]]
        assert sum(map(len, [*position["hands"], position["deck"], position["discards"], *on_table])) == 45
        if position["to_move"] != "chance":
            assert vector["legal_moves"][vector["index"]] == vector["step"]["moved"]
        elif vector["outcomes"]:
            assert vector["step"] in [outcome["step"] for outcome in vector["outcomes"]]


def test_the_vectors_of_a_custom_game_hold_its_fields():
    first, *_, last = vectors(AUCTION)
    assert first["next"]["fields"]["worths"] == [int(first["step"][-1])]
    assert (last["step"], last["next"]["to_move"]) == (last["legal_moves"][last["index"]], "over")


@slow
def test_a_duel_of_faults_alone_leads_to_the_log_and_not_to_more_matches(here):
    (here / "bot.py").write_text("from tourney.sdk import run\nrun(lambda view: view.state['heap'])\n")
    assert "or a game's Python file" in tourney("duel", "bot.py", "random", code=2).stderr
    options = ["--game", "pickomino", "--max-matches", 4, "--workers", 1]
    said = tourney("duel", "bot.py", "random", *options).stderr
    assert "See what goes wrong with: tourney log" in said
    assert "resume" not in said
