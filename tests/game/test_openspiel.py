"""OpenSpiel's games, against OpenSpiel itself."""

import json
import re
from random import Random

import pytest

from tests.game.writing import run
from tests.games.playing import NAMES
from tests.store.making import cli
from tests.support import ROOT, tourney
from tourney import InputError, open_run
from tourney.config import Bot, Config, game_entry
from tourney.config.game_entries import changed_entry
from tourney.engine import registry
from tourney.engine.base import OVER
from tourney.engine.custom import openspiel
from tourney.engine.custom.openspiel_secrets import masked
from tourney.engine.replay import Replay
from tourney.model import Fixture, unpack
from tourney.referee.encoding import GameCodec
from tourney.referee.match import RefereedMatch
from tourney.v1.record_pb2 import MatchRecord
from tourney.web.replays import frames_of

pytestmark = pytest.mark.slow

# These cannot be loaded without parameters.
NEEDED = {
    "openspiel:efg_game": {"filename": "kuhn.efg"},
    "openspiel:nfg_game": {"filename": "pennies.nfg"},
    "openspiel:normal_form_extensive_game": {"game": {"name": "kuhn_poker"}},
    "openspiel:pathfinding": {"players": 2, "grid": "A.b\n...\na.B\n"},
    "openspiel:repeated_game": {"stage_game": {"name": "matrix_rps"}, "num_repetitions": 5},
    "openspiel:repeated_poker": {
        "universal_poker_game_string": {"name": "universal_poker"},
        "max_num_hands": 2,
        "reset_stacks": True,
        "rotate_dealer": True,
    },
}
PENNIES = 'NFG 1 R "Pennies"\n{ "one" "two" } { 2 2 }\n\n1 -1 -1 1 -1 1 1 -1\n'
NO_LIMIT = {
    **{"betting": "nolimit", "numRounds": 2, "numSuits": 4, "numRanks": 13, "numHoleCards": 2},
    **{"numBoardCards": "0 3", "firstPlayer": "2 1", "blind": "100 50", "stack": "20000 20000"},
    "bettingAbstraction": "fullgame",
}


@pytest.fixture
def pyspiel():
    return pytest.importorskip("pyspiel")


def played(entry, views=None):
    """The record of a match of random moves. The movers' views are added to `views`."""
    config = Config("test", (entry,), tuple(Bot(name) for name in NAMES[: entry.players]), seed=1)
    match = RefereedMatch(config, GameCodec(entry), Fixture(1, 0, 0, tuple(range(entry.players))), 0)
    random = Random(0)
    match.advance()
    while match.to_move != OVER:
        if views is not None:
            views.append(match.codec.game.view(match.state, match.to_move))
        match.play(random.randrange(len(match.legal_moves)), 0)
    return MatchRecord.FromString(unpack(match.played().record))


def actions_of(record):
    steps = [json.loads(event.custom)["step"] for event in record.events]
    return [step["action"] if isinstance(step, dict) else step for step in steps]


@pytest.mark.timeout(600)
def test_a_match_of_every_game_goes_as_openspiels_own_replay(pyspiel, here):
    (here / "kuhn.efg").write_text(pyspiel.get_kuhn_poker_efg_data())
    (here / "pennies.nfg").write_text(PENNIES)
    names = openspiel.playable()
    assert len(names) >= 90
    for name in names:
        entry, views = game_entry(name, rules=NEEDED.get(name)), []
        needed = registry.of(entry).changed_rules(entry.rules)
        assert name in NEEDED or not needed, name
        assert game_entry(name, rules=needed) == entry, name
        record = played(entry, views)
        game = pyspiel.load_game(name.removeprefix("openspiel:"), NEEDED.get(name, {}))
        if game.get_type().dynamics.name == "SIMULTANEOUS":
            game = pyspiel.convert_to_turn_based(game)
        state, kind = game.new_initial_state(), game.get_type()
        views.reverse()
        for action in actions_of(record):
            if state.is_chance_node():
                assert action in dict(state.chance_outcomes()), name
            else:
                view = views.pop()
                assert view.seat == state.current_player(), name
                assert [move["action"] for move in view.legal_moves] == state.legal_actions(), name
                if kind.provides_observation_string:
                    text = masked(kind.short_name, state.observation_string(view.seat), state, view.seat)
                    assert view.state["observation"] == text, name
                if kind.information.name != "PERFECT_INFORMATION":
                    assert view.state.keys() <= {"observation", "information_state"}, name
            state.apply_action(action)
        assert state.is_terminal() or len(record.thinking_us) == game.max_game_length(), name
        assert list(record.real_scores or record.scores) == state.returns(), name
        assert len(list(Replay(record))) == len(record.events), name


@pytest.mark.parametrize(
    ("name", "rules", "reason"),
    [
        ("matrix_coordination", {}, "cooperative"),
        ("hanabi", {}, "cooperative"),
        ("tarok", {}, "samples its own chance"),
        ("2048", {}, "one player"),
        ("chesss", {}, "Did you mean 'openspiel:chess'?"),
        ("go(board_size=9)", {}, "under `rules`"),
        ("go", {"size": 9}, "Did you mean 'board_size'?"),
        ("efg_game", {}, "cannot start"),
    ],
)
def test_the_rest_are_refused_with_the_reason(pyspiel, name, rules, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        game_entry(f"openspiel:{name}", rules=rules)


def test_the_table_is_set_by_players_or_by_the_games_own_parameter(pyspiel):
    assert game_entry("openspiel:kuhn_poker", 3) == game_entry("openspiel:kuhn_poker", rules={"players": 3})
    assert game_entry("openspiel:crazy_eights").players == 5


@pytest.mark.parametrize(
    ("name", "given", "in_force"),
    [
        ("quoridor", {"wall_count": 0}, {"wall_count": 0}),
        ("quoridor", {}, {"wall_count": 10}),
        ("quoridor", {"board_size": 5}, {"wall_count": 3}),
        ("hex", {"board_size": 4}, {"num_cols": 4, "num_rows": 4}),
        ("hex", {"board_size": 4, "num_cols": 11}, {"num_cols": 11, "num_rows": 4}),
        ("go", {"board_size": 5}, {"max_game_length": 50}),
        ("dark_chess", {"board_size": 4}, {"fen": "r1kr/pppp/PPPP/R1KR w - - 0 1"}),
    ],
)
def test_a_given_rule_is_passed_on_and_bots_are_told_what_is_in_force(pyspiel, name, given, in_force):
    entry, views = game_entry(f"openspiel:{name}", rules=given), []
    played(entry, views)
    assert views[0].rules == entry.rules and in_force.items() <= entry.rules.items()
    start = pyspiel.load_game(name, given).new_initial_state()
    assert [move["action"] for move in views[0].legal_moves] == start.legal_actions()
    assert views[0].state["observation"] == start.observation_string(views[0].seat)
    assert registry.of(entry).changed_rules(entry.rules) == given


def test_a_rule_that_follows_from_another_follows_when_that_one_is_changed(pyspiel):
    small = game_entry("openspiel:hex", rules={"board_size": 4})
    assert changed_entry(small, None, {"board_size": 6}).rules["num_cols"] == 6


def test_an_old_folders_rules_become_those_that_were_in_force(pyspiel):
    stored = {"ansi_color_output": False, "board_size": 9, "players": 2, "wall_count": 0}
    in_force = openspiel.rules_without_dropped_defaults("openspiel:quoridor", stored)
    assert in_force == stored | {"wall_count": 10}
    assert openspiel.rules_without_dropped_defaults("openspiel:quoridor", in_force) == in_force


RECORDER = """
import json
from tourney.sdk import run

def choose(view, match):
    print(json.dumps([view.seat, view.state, view.legal_moves[:3], len(view.legal_moves), match.events]))
    return next(move for move in view.legal_moves if move["action"] == 1)

run(choose, events=True)
"""


def test_no_hidden_card_reaches_a_bot_its_log_or_its_replay_in_no_limit_poker(pyspiel, here):
    (here / "caller.py").write_text(RECORDER)
    bots = [{"name": name, "script": "caller.py"} for name in ("ann", "bob")]
    run(here, games=[{"game": "openspiel:universal_poker", "rules": NO_LIMIT}], bots=bots, matches=1)
    record = open_run("run").record(1)
    state = pyspiel.load_game("universal_poker", NO_LIMIT).new_initial_state()
    for action in actions_of(record)[:4]:
        state.apply_action(action)
    hands = [re.search(r"\[Private: (\w+)\]", state.observation_string(seat))[1] for seat in (0, 1)]
    sent = [json.loads(line) for log in here.glob("run/output/*") for line in log.read_text().splitlines()]
    assert max(count for *_, count, _ in sent) > 19_000
    frames = frames_of(record)["frames"]
    for seat in (0, 1):
        told = [
            json.dumps([line for line in sent if line[0] == seat]),
            cli("log", "run", 1, "--seat", seat).stdout,
            json.dumps([[frame["changes"][seat], frame["seen"].get(seat)] for frame in frames]),
        ]
        other = hands[1 - seat]
        for text in told:
            assert hands[seat] in text
            assert other[:2] not in text and other[2:] not in text
        assert all(seat in frame["seen"] for frame in frames if frame["events"])


@pytest.mark.parametrize("name", ["kuhn_poker", "leduc_poker"])
def test_a_seat_of_the_small_pokers_gets_nothing_but_its_own_strings_and_moves(pyspiel, name):
    record = played(game_entry(f"openspiel:{name}"))
    state, frames = pyspiel.load_game(name).new_initial_state(), frames_of(record)["frames"]
    own = {0: [], 1: []}
    for action in actions_of(record):
        state.apply_action(action)
        for seat in own if not state.is_chance_node() else ():
            strings = {
                "observation": state.observation_string(seat),
                "information_state": state.information_state_string(seat),
            }
            own[seat].append({"custom": {"state": strings}})
    for seat, views in own.items():
        assert all(frame["changes"][seat] in [*views, {}] for frame in frames)
        for frame in (frame for frame in frames if frame["events"]):
            own_moves = [event for event in frame["events"] if event["seat"] == seat]
            assert frame["seen"][seat]["events"] == own_moves
            assert len(frame["seen"][seat]["words"]) == len(own_moves)


def test_partners_draw_a_warning(pyspiel, here):
    bots = [{"name": name, "house": "random"} for name in NAMES[:4]]
    assert "partners tie" in run(here, games=["openspiel:euchre"], bots=bots, matches=1).stderr


def test_the_mcts_example_beats_random(pyspiel, here):
    words = [
        "random",
        "--game",
        "openspiel:tic_tac_toe",
        "--param",
        "simulations=50",
        "--workers",
        "1",
        "--format",
        "json",
    ]
    assert (
        json.loads(tourney("duel", ROOT / "examples" / "openspiel_mcts.py", *words).stdout)["verdict"]
        == "first"
    )
