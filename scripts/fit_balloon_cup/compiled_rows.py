"""Steps many compiled matches, and writes their rows as `value/rows.py` does for the referee's positions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scripts.fit_balloon_cup.jit import jit
from tourney.game._engine import OVER
from tourney.games.balloon_cup.compiled import rules
from tourney.games.balloon_cup.compiled.match import (
    ACTION_COUNT,
    CARDS,
    COLOUR,
    COLOURS,
    FIRST_EXCHANGE,
    PASS,
    TILES,
    VALUE,
    WILD,
)
from tourney.games.balloon_cup.compiled.moves import fits, is_taken
from tourney.games.balloon_cup.rules.moves import BAG_TRADING, FULL_SIDE, OWN_FIRST, TRIPLE, WILD_TRADING
from tourney.games.balloon_cup.rules.state import AFTER_EXCHANGE, LOSER_CLAIM, TRADE, WINNER_CLAIM
from tourney.games.balloon_cup.value.rows import DECK, DISCARDS, EVEN, MIDDLE, OTHER_HAND, OWN_HAND
from tourney.games.compiling import Match, below

Array = NDArray[Any]

PROSPECT = np.dtype([("action", np.int64), ("exact", np.float32)])
"""A move, with the mover's score if it ends the match, and otherwise NaN."""

_ONE_UNLIKELY_MOVE_IN = 6


@jit
def set_up(matches: Array) -> None:
    for match in matches:
        rules.set_up(match)


@jit
def take_chance(matches: Array, chosen: Array) -> None:
    for index in chosen:
        rules.resolve(matches[index], rules.draw(matches[index]))


@jit
def make_moves(matches: Array, chosen: Array, actions: Array) -> None:
    for place, index in enumerate(chosen):
        rules.move(matches[index], actions[place])


@jit
def first_seats_scores(matches: Array) -> Array:
    return np.array([(rules.reward(match, 0) + 1) / 2 for match in matches], np.float32)


@jit
def write_open_rows(matches: Array, chosen: Array, rows: Array, seats: Array) -> None:
    for place, index in enumerate(chosen):
        seats[place] = _next_to_place(matches[index])
        _write_row(matches[index], seats[place], False, rows[place])


@jit
def write_prospects(matches: Array, chosen: Array, rows: Array, prospects: Array) -> Array:
    """Write the mover's blind row after each move of each chosen match. Return where each match's begin."""
    starts, count = np.zeros(len(chosen) + 1, np.int64), 0
    actions, after = np.empty(ACTION_COUNT, np.int64), matches[:1].copy()
    for place, index in enumerate(chosen):
        match = matches[index]
        for action in actions[: rules.legal_actions(match, actions)]:
            if _is_unlikely(match, action) and below(match, _ONE_UNLIKELY_MOVE_IN):
                continue
            after[0] = match
            rules.move(after[0], action)
            _write_row(after[0], match.seat, match.deck_size > 0, rows[count])
            prospects[count].action, prospects[count].exact = action, np.nan
            if after[0].to_move == OVER:
                prospects[count].exact = (rules.reward(after[0], match.seat) + 1) / 2
            count += 1
        starts[place + 1] = count
    return starts


@jit
def _is_unlikely(match: Match, action: int) -> bool:
    """Weighing all of these would double the time.

    They are the 162 ways to exchange, and a card that harms its player and would help on the other side.
    """
    if action >= FIRST_EXCHANGE:
        return bool(FIRST_EXCHANGE < action < PASS)
    card, tile, side = action // (2 * TILES), action // 2 % TILES, (match.seat + action) % 2
    is_high_side = (side == match.seat) == match.mountains[tile]
    harms = VALUE[card] < MIDDLE - 1 if is_high_side else VALUE[card] > MIDDLE + 1
    return bool(harms and match.placement not in (OWN_FIRST, FULL_SIDE) and fits(match, card, tile, 1 - side))


@jit
def _next_to_place(match: Match) -> int:
    return int(1 - match.seat if match.phase in (TRADE, WINNER_CLAIM) else match.seat)


@jit
def _write_row(match: Match, seat: int, is_blind: bool, row: Any) -> None:
    _write_cards(match, seat, is_blind, row.cards)
    for tile in range(TILES):
        _write_tile(match, seat, tile, row.tiles[tile])
    has_triple = False
    for colour in range(COLOURS):
        row.bag[colour] = match.bag[colour]
        has_triple |= is_taken(match, colour) and match.cubes[match.seat, colour] >= TRIPLE
        for whose in range(2):
            row.cubes[whose, colour] = match.cubes[seat ^ whose, colour]
            row.trophies[whose, colour] = match.trophies[seat ^ whose, colour]
    row.rules[0] = match.no_ties
    row.rules[1], row.rules[2] = match.trade == BAG_TRADING, match.trade == WILD_TRADING
    row.rules[3], row.rules[4] = match.placement == OWN_FIRST, match.placement == FULL_SIDE
    is_asked = has_triple and match.phase in (TRADE, WINNER_CLAIM, LOSER_CLAIM)
    row.phase[0], row.phase[1] = is_asked and match.seat == seat, is_asked and match.seat != seat
    row.phase[2], row.phase[3] = match.phase == AFTER_EXCHANGE, _next_to_place(match) != seat
    row.phase[4] = match.idle_turns


@jit
def _write_cards(match: Match, seat: int, is_blind: bool, heaps: Array) -> None:
    heaps[:] = 0
    for card in range(CARDS):
        colour, bit = COLOUR[card] + 1, 1 << VALUE[card]
        heaps[DECK, colour] |= bit * (match.deck[card] > 0)
        heaps[DISCARDS if match.deck_size else DECK, colour] |= bit * (match.discards[card] > 0)
    for whose in range(2):
        for slot in range(match.hand_sizes[whose]):
            card = match.hands[whose, slot]
            is_hidden = is_blind and not match.shown[whose, card]
            heap = OWN_HAND if whose == seat else DECK if is_hidden else OTHER_HAND
            heaps[heap, COLOUR[card] + 1] |= 1 << VALUE[card]


@jit
def _write_tile(match: Match, seat: int, tile: int, written: Any) -> None:
    cubes = match.placed[tile, 0] + match.room[tile, 0, WILD]
    size = tile + 1 if cubes or match.filling <= tile < match.filled_to else 0
    high = seat if match.mountains[tile] else 1 - seat
    more_cards = match.placed[tile, high] - match.placed[tile, 1 - high]
    written.mountain, written.cubes_to_come = match.mountains[tile], size - cubes
    written.lead = EVEN + match.totals[tile, high] - match.totals[tile, 1 - high] - MIDDLE * more_cards
    for side in range(2):
        written.cards_to_come[side] = size - match.placed[tile, high ^ side]
        for colour in range(COLOURS):
            written.cubes[colour] = match.tile_cubes[tile, colour]
            written.lacking[side, colour] = match.room[tile, high ^ side, colour]
