from hashlib import sha256

import pytest

from tests.games.pickomino.positions import position, view_of
from tests.games.playing import play_record
from tests.games.variants import VARIANTS
from tourney.games.pickomino import PICKOMINO
from tourney.sdk import Match
from tourney.v1.session_pb2 import ENDING_FINISHED
from tourney_bots.pickomino import expert, greedy, planner
from tourney_bots.pickomino.best import best_move


def index_chosen(bot, state):
    view = view_of(state)
    move = bot.choose(view, Match(seed=1))
    return move if isinstance(move, int) else list(view.legal_moves).index(move)


def choice(bot, state):
    return PICKOMINO.describe_move(view_of(state).legal_moves[index_chosen(bot, state)], state.active)


def match(bots, seed, options=None):
    def choose(state):
        return state.legal_moves()[index_chosen(bots[state.to_move], state)]

    return play_record(PICKOMINO, choose, len(bots), options, seed)


def test_greedy_keeps_the_face_that_adds_most_and_worms_among_equals():
    assert choice(greedy, position("", "4441WW23")) == "keep three 4s and roll again"
    assert choice(greedy, position("", "5511WW23")) == "keep two worms and roll again"


def test_greedy_stops_at_the_first_tile_and_planner_rolls_on_when_that_is_safe():
    state = position("WWWW", "1WWW")
    assert choice(greedy, state) == "keep a 1 and take 21"
    assert choice(planner, state) == "keep a 1 and roll again"


def test_planner_does_not_risk_a_rich_top_tile():
    assert choice(planner, position("WWWW1", "2WW")) == "keep a 2 and roll again"
    assert choice(planner, position("WWWW1", "2WW", stacks=[[36], []])) == "keep a 2 and take 23"


def test_planner_counts_what_a_steal_takes_from_the_opponent():
    assert (
        choice(planner, position("WWW55", "144", stacks=[[36], [26]], grill=[29])) == "keep a 1 and steal 26"
    )


def test_expert_does_not_end_a_match_that_it_would_lose():
    state = position("WWWW1", "2WW", stacks=[[29], [35, 25]], grill=[21])
    assert choice(planner, state) == "keep a 2 and take 21"
    assert choice(expert, state) == "keep a 2 and roll again"


def test_noise_does_not_break_a_tie():
    assert best_move([0.3, 0.1 + 0.2, 0.3, 0.2]) == 2


@pytest.mark.parametrize("variant", [variant for variant in VARIANTS if variant.game is PICKOMINO], ids=str)
def test_the_bots_finish_a_match_under_every_option(variant):
    bots = ([expert, planner, greedy] * 3)[: variant.players]
    assert match(bots, 1, variant.options).ending == ENDING_FINISHED


@pytest.mark.parametrize(("bot", "digest"), [(greedy, "8a9550f245adcb77"), (planner, "615cadf483a496cf")])
def test_the_play_of_greedy_and_planner_never_changes(bot, digest):
    """People grade against these two. Never write a new digest here."""
    moves = []
    for seed, (players, options) in enumerate(
        [(2, {}), (2, {"lower_tile": "any"}), (3, {"steal": "optional"}), (4, {"short": True}), (7, {})] * 2
    ):
        events = [event.pickomino for event in match([bot] * players, seed, options).events]
        moves += [
            (event.moved.face, event.moved.action, event.moved.tile) for event in events if event.moved.face
        ]
    assert sha256(repr(moves).encode()).hexdigest()[:16] == digest
