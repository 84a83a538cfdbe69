from hashlib import sha256

import pytest

from tests.games.balloon_cup.positions import mountain, plain, position, view_of
from tests.games.playing import play_record
from tests.games.variants import VARIANTS
from tourney.games.balloon_cup import BALLOON_CUP
from tourney.sdk import Match
from tourney.v1.session_pb2 import ENDING_FINISHED
from tourney_bots.balloon_cup import expert, greedy, planner


def choice(bot, state):
    view = view_of(state)
    return BALLOON_CUP.describe_move(view.legal_moves[bot.choose(view, Match(seed=1))], view.seat)


def match(bots, seed, game="balloon-cup", options=None):
    seats = [Match(seed=seed), Match(seed=seed + 1)]

    def choose(state):
        return state.legal_moves()[bots[state.to_move].choose(view_of(state), seats[state.to_move])]

    return play_record(game, choose, 2, options, seed)


@pytest.mark.parametrize(
    ("tile", "hand", "side"),
    [(mountain, "b5 b13", "your own"), (plain, "b5 b13", "the opponent's"), (plain, "b1 b9", "your own")],
)
def test_greedy_plays_its_most_extreme_card_where_it_helps(tile, hand, side):
    extreme = "blue 13" if "b13" in hand else "blue 1"
    assert (
        choice(greedy, position(tile("bb"), hands=(hand, ""))) == f"place {extreme} on {side} side of tile 2"
    )


def test_greedy_exchanges_its_four_dullest_cards():
    assert choice(greedy, position(plain("e"))) == "discard red 5, red 6, red 7 and red 8"


def test_greedy_trades_for_the_nearest_trophy():
    state = position(plain("b"), hands=("b1", ""), held=("rrrgggg", ""), trophies=("r", ""))
    assert choice(greedy, state) == "trade 3 red cubes for a green one from the bag"


def test_planner_takes_a_tile_that_greedy_leaves_for_a_better_card():
    state = position(plain("b"), mountain("ee", "e10", "e1 e13"), hands=("b1 e4", ""))
    assert choice(greedy, state) == "place blue 1 on your own side of tile 1"
    assert choice(planner, state) == "place grey 4 on your own side of tile 2"


def test_expert_takes_the_small_tile_that_wins_the_match():
    tiles = mountain("e", "e4"), mountain("bbb", "b13 b1", "b3 b5 b11")
    state = position(*tiles, hands=("e1 b9", ""), held=("ee", "bbb"), trophies=("ry", ""))
    assert choice(planner, state) == "place blue 9 on your own side of tile 3"
    assert choice(expert, state) == "place grey 1 on the opponent's side of tile 1"


@pytest.mark.parametrize("variant", [each for each in VARIANTS if each.game.field == "balloon_cup"], ids=str)
def test_the_bots_finish_a_match_under_every_option(variant):
    for bots in [(expert, planner), (greedy, planner)]:
        assert match(bots, 1, variant.game, variant.options).ending == ENDING_FINISHED


def test_expert_is_deterministic_for_a_seed():
    assert match((expert, greedy), 3) == match((expert, greedy), 3)


@pytest.mark.parametrize(("bot", "digest"), [(greedy, "8194cf1c59fc1a08"), (planner, "96a45eb7259602f5")])
def test_the_play_of_greedy_and_planner_never_changes(bot, digest):
    """People grade against these two. Never write a new digest here."""
    games = [
        ("balloon-cup", {}),
        ("balloon-cup", {"trade": "wild"}),
        ("pinata", {}),
        ("pinata", {"placement": "full-side", "wild_values": (1, 7, 7)}),
    ]
    played = sha256()
    for seed, (game, options) in enumerate(games * 8):
        for event in match((bot, bot), seed, game, options).events:
            if event.balloon_cup.HasField("moved"):
                played.update(event.balloon_cup.moved.SerializeToString())
    assert played.hexdigest()[:16] == digest
