"""Applies moves and chance to a match in compiled code. It follows `rules/state.py`, function by function."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.engine.base import CHANCE, OVER
from tourney.games.balloon_cup.codec import read_rules
from tourney.games.balloon_cup.compiled import moves
from tourney.games.balloon_cup.compiled.match import (
    CARDS,
    CLAIMED,
    COLOUR,
    COLOURS,
    CUBES,
    DISCARDED,
    FIRST_CLAIM,
    FIRST_EXCHANGE,
    FIRST_TRADE,
    GIVEN,
    MATCH,
    PASS,
    TAKEN,
    TILES,
    TRIPLES_PAID,
    TROPHY_COST,
    VALUE,
    WILD,
)
from tourney.games.balloon_cup.rules.moves import TRIPLE, WILD_TRADING
from tourney.games.balloon_cup.rules.pieces import EVERY_CARD, HAND_SIZE, TROPHIES_TO_WIN
from tourney.games.balloon_cup.rules.state import (
    AFTER_EXCHANGE,
    ENDED,
    LOSER_CLAIM,
    STALL_TURNS,
    TRADE,
    TURN,
    WINNER_CLAIM,
)
from tourney.games.compiling import Match, below, compiled, inner
from tourney.v1.balloon_cup_pb2 import BalloonCupRules


def new_matches(rules: BalloonCupRules, players: int, seeds: NDArray[np.uint64]) -> NDArray[Any]:
    matches = np.zeros(len(seeds), MATCH)
    matches["rng"] = seeds
    matches["trade"], matches["placement"], matches["no_ties"] = rules.trade, rules.placement, rules.no_ties
    matches["cards"] = [read_rules(rules).cards.count(card) for card in EVERY_CARD]
    return matches


@compiled
def set_up(match: Match) -> None:
    match.deck_size = 0
    for card in range(CARDS):
        match.deck[card] = match.cards[card]
        match.deck_size += match.cards[card]
        match.discards[card] = match.shown[0, card] = match.shown[1, card] = 0
    for colour in range(COLOURS):
        match.bag[colour] = CUBES[colour]
        for seat in range(2):
            match.cubes[seat, colour] = match.trophies[seat, colour] = match.hand_sizes[seat] = 0
    for tile in range(TILES):
        _empty(match, tile)
        match.mountains[tile] = tile % 2
    match.filling, match.filled_to, match.after_jam, match.idle_turns = 0, TILES, False, 0
    match.seat, match.phase, match.to_move = 0, TURN, CHANCE


@compiled
def legal_actions(match: Match, found: NDArray[Any]) -> int:
    if match.to_move < 0:
        return 0
    if match.phase in (TURN, AFTER_EXCHANGE):
        count = moves.list_places(match, found, 0) or moves.list_exchanges(match, found, 0)
        return moves.list_trades(match, found, count)
    trading = match.phase == TRADE
    count = moves.list_trades(match, found, 0) if trading else moves.list_claims(match, found, 0)
    found[count] = PASS
    return count + 1


# Moves


@compiled
def move(match: Match, action: int) -> None:
    if action < FIRST_EXCHANGE:
        _place(match, action // (2 * TILES), action // 2 % TILES, (match.seat + action) % 2)
    elif action < PASS:
        _exchange(match, DISCARDED[action - FIRST_EXCHANGE])
    elif action == PASS:
        _decline(match)
    elif action < FIRST_CLAIM:
        _trade(match, GIVEN[action - FIRST_TRADE], TAKEN[action - FIRST_TRADE])
    else:
        _claim(match, action - FIRST_CLAIM)
    _go_on(match)


@inner
def _place(match: Match, card: int, tile: int, side: int) -> None:
    seat = match.seat
    match.hand_sizes[seat] -= 1
    for slot in range(HAND_SIZE - 1):
        if match.hands[seat, slot] >= card:
            match.hands[seat, slot] = match.hands[seat, slot + 1]
    if match.shown[seat, card]:
        match.shown[seat, card] -= 1
    match.idle_turns = 0
    match.sides[tile, side, match.placed[tile, side]] = card
    match.placed[tile, side] += 1
    match.totals[tile, side] += VALUE[card]
    match.room[tile, side, WILD] -= 1
    if COLOUR[card] != WILD:
        match.room[tile, side, COLOUR[card]] -= 1
    if match.room[tile, 0, WILD] or match.room[tile, 1, WILD]:
        match.seat, match.phase = 1 - seat, TURN
    else:
        _score(match, tile)


@inner
def _score(match: Match, tile: int) -> None:
    """Score a full tile.

    The higher sum wins a mountain and the lower a plain. The last to place wins a tie.
    """
    first, second = match.totals[tile, 0], match.totals[tile, 1]
    winner = match.seat if first == second else int((second > first) == match.mountains[tile])
    for colour in range(COLOURS):
        match.cubes[winner, colour] += match.tile_cubes[tile, colour]
    _take_trophies(match, winner)
    _discard_sides(match, tile)
    _empty(match, tile)
    match.mountains[tile] = 1 - match.mountains[tile]
    if match.phase != ENDED:
        match.filling, match.filled_to = tile, tile + 1
        _check_supply(match)
        match.seat, match.phase = winner, WINNER_CLAIM if match.trade == WILD_TRADING else TRADE


@inner
def _discard_sides(match: Match, tile: int) -> None:
    for side in range(2):
        for place in range(match.placed[tile, side]):
            match.discards[match.sides[tile, side, place]] += 1


@inner
def _empty(match: Match, tile: int) -> None:
    for side in range(2):
        match.placed[tile, side] = match.totals[tile, side] = match.room[tile, side, WILD] = 0
        for colour in range(COLOURS):
            match.tile_cubes[tile, colour] = match.room[tile, side, colour] = 0


@inner
def _exchange(match: Match, slots: int) -> None:
    seat, kept = match.seat, 0
    for slot in range(HAND_SIZE):
        card = match.hands[seat, slot]
        if slots >> slot & 1:
            match.discards[card] += 1
        else:
            match.hands[seat, kept] = card
            kept += 1
    match.hand_sizes[seat] = kept
    _show_hand(match)
    match.phase = AFTER_EXCHANGE


@inner
def _show_hand(match: Match) -> None:
    for card in range(CARDS):
        match.shown[match.seat, card] = 0
    for slot in range(match.hand_sizes[match.seat]):
        match.shown[match.seat, match.hands[match.seat, slot]] += 1


@inner
def _trade(match: Match, give: int, take: int) -> None:
    match.cubes[match.seat, give] -= TRIPLE
    match.bag[give] += TRIPLE
    match.bag[take] -= 1
    match.cubes[match.seat, take] += 1
    _take_trophies(match, match.seat)


@inner
def _claim(match: Match, claim: int) -> None:
    for colour in range(COLOURS):
        match.cubes[match.seat, colour] -= TRIPLE * TRIPLES_PAID[claim, colour]
    _take_trophy(match, match.seat, CLAIMED[claim])
    if match.phase == LOSER_CLAIM:
        match.seat, match.phase = 1 - match.seat, WINNER_CLAIM


@inner
def _decline(match: Match) -> None:
    """Pass on spending cubes.

    After the winner's pass the loser may claim, and then it is the loser's turn.
    """
    if match.phase != LOSER_CLAIM:
        match.seat = 1 - match.seat
    match.phase = LOSER_CLAIM if match.phase == WINNER_CLAIM else TURN


@inner
def _take_trophies(match: Match, seat: int) -> None:
    """Take every trophy that the seat's cubes pay for, cheapest first."""
    for colour in range(COLOURS - 1, -1, -1):
        affordable = match.cubes[seat, colour] >= TROPHY_COST[colour]
        if affordable and not moves.is_taken(match, colour) and match.phase != ENDED:
            _take_trophy(match, seat, colour)


@inner
def _take_trophy(match: Match, seat: int, colour: int) -> None:
    match.cubes[seat, colour] = max(match.cubes[seat, colour] - TROPHY_COST[colour], 0)
    match.trophies[seat, colour] = 1
    if _merit(match, seat)[0] == TROPHIES_TO_WIN:
        match.phase = ENDED


# What comes next


@inner
def _go_on(match: Match) -> None:
    """Advance the match to what comes next: a cube, a card, a question to a seat, or the end."""
    while match.phase != ENDED:
        if match.filling < match.filled_to:
            match.to_move = CHANCE
            return
        if match.hand_sizes[0] + match.hand_sizes[1] < 2 * HAND_SIZE:
            match.to_move = CHANCE
            if not match.deck_size:
                _reshuffle(match)
            return
        if _has_turn(match) if match.phase in (TURN, AFTER_EXCHANGE) else _has_offer(match):
            match.to_move = match.seat
            return
    match.to_move = OVER


@inner
def _reshuffle(match: Match) -> None:
    for card in range(CARDS):
        match.deck[card], match.discards[card] = match.discards[card], 0
        match.deck_size += match.deck[card]


@inner
def _has_turn(match: Match) -> bool:
    """Tell whether the seat can place or exchange. If it cannot, move the position on."""
    if match.idle_turns == STALL_TURNS:
        match.phase = ENDED
    elif moves.can_place(match):
        return True
    elif match.phase == AFTER_EXCHANGE:
        _show_hand(match)
        match.idle_turns += 1
        match.seat, match.phase = 1 - match.seat, TURN
    elif moves.is_jammed(match):
        _clear_table(match)
    else:
        return True
    return False


@inner
def _has_offer(match: Match) -> bool:
    """Tell whether the seat can spend spare cubes after a scoring. If it cannot, the seat passes."""
    if moves.can_trade(match) if match.phase == TRADE else moves.can_claim(match):
        return True
    _decline(match)
    return False


@inner
def _clear_table(match: Match) -> None:
    for tile in range(TILES):
        for colour in range(COLOURS):
            match.bag[colour] += match.tile_cubes[tile, colour]
        _discard_sides(match, tile)
        _empty(match, tile)
    match.filling, match.filled_to, match.after_jam = 0, TILES, True
    _check_supply(match)


@inner
def _check_supply(match: Match) -> None:
    """Take the next tile out of the game, with the larger ones that wait, if the bag cannot fill it."""
    supply = 0
    for colour in range(COLOURS):
        supply += min(match.bag[colour], _allowance(match, colour))
    if match.filling == match.filled_to or supply <= match.filling:
        match.filling, match.filled_to, match.after_jam = 0, 0, False


@inner
def _allowance(match: Match, colour: int) -> int:
    """Return how many more cubes of a colour may be drawn.

    After a jam the tiles show fewer cubes of a colour than its trophy costs, so a card is left over.
    """
    if not match.after_jam:
        return int(CUBES[colour])
    allowance: int = TROPHY_COST[colour] - 1
    for tile in range(TILES):
        allowance -= match.tile_cubes[tile, colour]
    return allowance


# Chance


@inner
def drawable_cubes(match: Match, colour: int) -> int:
    """Return how many of the cubes that chance picks among have this colour."""
    return int(match.bag[colour]) if _allowance(match, colour) else 0


@compiled
def draw(match: Match) -> int:
    """Draw the outcome of chance: a cube's colour while a tile waits for cubes, and otherwise a card."""
    piece = 0
    if match.filling < match.filled_to:
        cubes = 0
        for colour in range(COLOURS):
            cubes += drawable_cubes(match, colour)
        place = below(match, cubes)
        while place >= drawable_cubes(match, piece):
            place -= drawable_cubes(match, piece)
            piece += 1
    else:
        place = below(match, match.deck_size)
        while place >= match.deck[piece]:
            place -= match.deck[piece]
            piece += 1
    return piece


@compiled
def resolve(match: Match, outcome: int) -> None:
    if match.filling < match.filled_to:
        _add_cube(match, match.filling, outcome)
    else:
        _add_card(match, 0 if match.hand_sizes[0] < HAND_SIZE else 1, outcome)
    _go_on(match)


@inner
def _add_card(match: Match, seat: int, card: int) -> None:
    match.deck[card] -= 1
    match.deck_size -= 1
    slot = match.hand_sizes[seat]
    while slot and match.hands[seat, slot - 1] > card:
        match.hands[seat, slot] = match.hands[seat, slot - 1]
        slot -= 1
    match.hands[seat, slot] = card
    match.hand_sizes[seat] += 1


@inner
def _add_cube(match: Match, tile: int, colour: int) -> None:
    match.bag[colour] -= 1
    match.tile_cubes[tile, colour] += 1
    for side in range(2):
        match.room[tile, side, colour] += 1
        match.room[tile, side, WILD] += 1
    if match.room[tile, 0, WILD] == tile + 1:
        match.filling += 1
        _check_supply(match)


# The result


@inner
def _merit(match: Match, seat: int) -> tuple[int, int]:
    """Return a seat's trophies and cubes, by which seats are ranked in that order."""
    trophies = cubes = 0
    for colour in range(COLOURS):
        trophies += match.trophies[seat, colour]
        cubes += match.cubes[seat, colour]
    return trophies, cubes


@compiled
def reward(match: Match, seat: int) -> float:
    own, other = _merit(match, seat), _merit(match, 1 - seat)
    return 1.0 if own > other else -1.0 if own < other else 0.0
