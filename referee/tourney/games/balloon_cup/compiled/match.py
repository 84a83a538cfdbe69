"""Defines a match as one numpy record, and what the numbers of cards and actions stand for.

Cards, colours and tiles are counted from 0, in the order of an observation. A heap holds how many there are
of each card or colour.
"""

import numpy as np

from tourney.games.balloon_cup import arrays
from tourney.games.balloon_cup.rules import pieces
from tourney.games.balloon_cup.rules.moves import DECLINE, Claim, Trade
from tourney.games.balloon_cup.rules.pieces import EVERY_CARD, HAND_SIZE

CARDS = len(EVERY_CARD)
COLOURS = len(pieces.COLOURS)
WILD = COLOURS
TILES = len(pieces.TILE_SIZES)

COLOUR = np.array([pieces.COLOUR[card] - 1 for card in EVERY_CARD])
VALUE = np.array([pieces.VALUE[card] for card in EVERY_CARD])
TROPHY_COST = np.array([pieces.TROPHY_COST[colour] for colour in pieces.COLOURS])
CUBES = np.array([pieces.CUBES.count(colour) for colour in pieces.COLOURS])

MATCH = np.dtype(
    [
        ("rng", np.uint64),
        ("to_move", np.int64),
        # Who is asked next, and what, once chance has filled the tiles and the hands.
        ("seat", np.int64),
        ("phase", np.int8),
        ("idle_turns", np.int8),
        # The tiles in `range(filling, filled_to)` wait for cubes.
        ("filling", np.int8),
        ("filled_to", np.int8),
        ("after_jam", np.int8),
        # The options, and the heap of all cards in the game.
        ("trade", np.int8),
        ("placement", np.int8),
        ("no_ties", np.int8),
        ("cards", np.int8, CARDS),
        ("deck", np.int8, CARDS),
        ("deck_size", np.int8),
        ("discards", np.int8, CARDS),
        ("bag", np.int8, COLOURS),
        # By seat. A hand lists its cards in order.
        ("hands", np.int8, (2, HAND_SIZE)),
        ("hand_sizes", np.int8, 2),
        ("shown", np.int8, (2, CARDS)),
        ("cubes", np.int8, (2, COLOURS)),
        ("trophies", np.int8, (2, COLOURS)),
        # By tile.
        ("mountains", np.int8, TILES),
        ("tile_cubes", np.int8, (TILES, COLOURS)),
        # By tile and seat: the list of its cards, its length, and the sum of their values.
        ("sides", np.int8, (TILES, 2, TILES)),
        ("placed", np.int8, (TILES, 2)),
        ("totals", np.int8, (TILES, 2)),
        # By tile, seat and colour: the cubes that no card matches yet. Under WILD, the free places.
        ("room", np.int8, (TILES, 2, COLOURS + 1)),
    ],
    align=True,
)

# The actions are places, exchanges, the pass, trades and claims, in that order.
ACTION_COUNT = arrays.ACTION_COUNT
FIRST_EXCHANGE = arrays.FIRST_EXCHANGE
_TRADES = [move for move in arrays.SPENDING if isinstance(move, Trade)]
_CLAIMS = [move for move in arrays.SPENDING if isinstance(move, Claim)]
PASS = arrays.AFTER_EXCHANGES + arrays.SPENDING.index(DECLINE)
FIRST_TRADE = PASS + 1
FIRST_CLAIM = FIRST_TRADE + len(_TRADES)

# For each exchange, a bit for each slot of the hand that it discards.
DISCARDED = np.array([sum(1 << slot for slot in slots) for slots in arrays.SLOTS])
GIVEN = np.array([trade.give - 1 for trade in _TRADES])
TAKEN = np.array([trade.take - 1 for trade in _TRADES])
CLAIMED = np.array([claim.trophy - 1 for claim in _CLAIMS])
TRIPLES_PAID = np.array([[claim.triples.count(colour) for colour in pieces.COLOURS] for claim in _CLAIMS])
