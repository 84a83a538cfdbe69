"""From a view back to a position."""

from random import Random

from tourney.games.balloon_cup.messages import read_cards
from tourney.games.balloon_cup.options import read_rules
from tourney.games.balloon_cup.pieces import without
from tourney.games.balloon_cup.state import State
from tourney.games.balloon_cup.tiles import Tile
from tourney.v1.balloon_cup_pb2 import BalloonCupTile, BalloonCupView


def sample(view: BalloonCupView, random: Random) -> State:
    """The other seat holds the cards that it has shown, and is dealt the rest from those unseen."""
    state = State(read_rules(view.rules))
    state.tiles = list(map(_read_tile, view.tiles))
    state.unfilled = ()
    state.discards = read_cards(view.discards)
    state.bag = bytes(view.bag)
    state.shown = [read_cards(player.shown) for player in view.players]
    state.cubes = [bytes(player.cubes) for player in view.players]
    state.trophies = [bytes(player.trophies) for player in view.players]
    state.seat, state.phase, state.idle_turns = view.active_seat, view.phase, view.idle_turns

    other = 1 - view.seat
    own, others = read_cards(view.hand), list(state.shown[other])
    on_table = b"".join(side for tile in state.tiles for side in tile.sides)
    unseen = list(without(state.rules.cards, own + state.shown[other] + on_table + state.discards))
    while len(others) < view.players[other].hand_size:
        others.append(unseen.pop(int(random.random() * len(unseen))))
    state.hands[view.seat], state.hands[other], state.deck = list(own), sorted(others), bytes(unseen)
    state.go_on()
    return state


def _read_tile(tile: BalloonCupTile) -> Tile:
    first, second = (read_cards(side.cards) for side in tile.sides)
    return Tile(tile.size, tile.terrain, bytes(tile.cubes), (first, second))
