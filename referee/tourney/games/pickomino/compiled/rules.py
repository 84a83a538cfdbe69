"""Applies moves and dice to a match in compiled code.

It follows `rules/state.py`, `rules/moves.py` and `rules/table.py`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.engine.base import CHANCE, OVER
from tourney.games.compiling import Match, below, compiled, inner
from tourney.games.pickomino.arrays import FIRST_LESSER_TILE, ROLLING, STOPPING
from tourney.games.pickomino.compiled.match import (
    FACES,
    HIGHEST,
    IN_STACK,
    LOWEST,
    MATCH,
    ON_GRILL,
    POINTS,
    TURNED,
    WORM,
)
from tourney.games.pickomino.rules.dice import DICE
from tourney.games.pickomino.rules.state import MAX_TURNS
from tourney.v1.pickomino_pb2 import PickominoRules

_NOBODY = -1


def new_matches(rules: PickominoRules, players: int, seeds: NDArray[np.uint64]) -> NDArray[Any]:
    matches = np.zeros(len(seeds), MATCH)
    matches["rng"], matches["players"] = seeds, players
    for option in ("any_lower_tile", "optional_steal", "short_game"):
        matches[option] = getattr(rules, option)
    return matches


@compiled
def set_up(match: Match) -> None:
    for tile in range(LOWEST, HIGHEST + 1):
        match.places[tile - LOWEST] = ON_GRILL
    for seat in range(match.players):
        match.heights[seat] = 0
    match.active = match.turns = 0
    _begin_turn(match)


# The dice


@compiled
def draw(match: Match) -> int:
    """Roll the dice not yet kept.

    The result has a hexadecimal digit for each face, which counts the dice that show it.
    """
    outcome = 0
    for _ in range(dice_left(match)):
        outcome += 1 << 4 * below(match, FACES)
    return outcome


@compiled
def resolve(match: Match, outcome: int) -> None:
    """Apply a roll. The turn fails if the dice show only faces that have been kept."""
    for face in range(FACES):
        match.roll[face] = outcome >> 4 * face & 15
        if match.roll[face] and not match.kept[face]:
            match.to_move = match.active
    if match.to_move == CHANCE:
        _fail(match)


@inner
def dice_left(match: Match) -> int:
    left = DICE
    for face in range(FACES):
        left -= match.kept[face]
    return left


# Moves


@compiled
def legal_actions(match: Match, found: NDArray[Any]) -> int:
    """Write the legal actions into `found`, and return their number.

    For each new face: roll again, stop for the best tile or to fail, and stop for each lesser tile.
    """
    count = faces_left = 0
    for face in range(FACES):
        faces_left += not match.kept[face]
    for face in range(FACES):
        if match.kept[face] or not match.roll[face]:
            continue
        if match.roll[face] < dice_left(match) and faces_left > 1:
            found[count] = FACES * ROLLING + face
            count += 1
        found[count] = FACES * STOPPING + face
        count += 1
        tile = _next_offer(match, face, best_offer(match, face))
        while tile:
            found[count] = FACES * (FIRST_LESSER_TILE + tile - LOWEST) + face
            count += 1
            tile = _next_offer(match, face, tile)
    return count


@inner
def _total_with(match: Match, face: int) -> int:
    return int(match.total + match.roll[face] * POINTS[face])


@inner
def best_offer(match: Match, face: int) -> int:
    """Return the highest tile that the seat may take if it keeps this face and stops, or 0.

    It needs a worm.
    """
    if face != WORM and not match.kept[WORM]:
        return 0
    total = _total_with(match, face)
    if _shown_by(match, total) not in (_NOBODY, match.active):
        return total
    return _on_grill_below(match, total + 1)


@inner
def _next_offer(match: Match, face: int, tile: int) -> int:
    """Return the highest tile that the seat may take instead of this one, or 0."""
    if tile != _total_with(match, face):
        may_take_less = match.any_lower_tile
    else:
        may_take_less = match.optional_steal if _shown_by(match, tile) != _NOBODY else 0
    return _on_grill_below(match, tile) if may_take_less else 0


@compiled
def move(match: Match, action: int) -> None:
    """Keep all dice of one face, then roll again or stop."""
    row, face = action // FACES, action % FACES
    if row == ROLLING:
        match.total = _total_with(match, face)
        match.kept[face] = match.roll[face]
        for each in range(FACES):
            match.roll[each] = 0
        match.to_move = CHANCE
    elif row >= FIRST_LESSER_TILE:
        _take(match, LOWEST + row - FIRST_LESSER_TILE)
    elif best_offer(match, face):
        _take(match, best_offer(match, face))
    else:
        _fail(match)


@inner
def _take(match: Match, tile: int) -> None:
    victim = _shown_by(match, tile)
    if victim != _NOBODY:
        match.heights[victim] -= 1
    match.places[tile - LOWEST] = IN_STACK
    match.stacks[match.active, match.heights[match.active]] = tile
    match.heights[match.active] += 1
    _end_turn(match)


@inner
def _fail(match: Match) -> None:
    """End the turn as a failure.

    The top tile goes back and the highest is turned. With no tile to lose, nothing happens.
    """
    returned = _top(match, match.active)
    if returned:
        match.heights[match.active] -= 1
        match.places[returned - LOWEST] = ON_GRILL
        highest = _on_grill_below(match, HIGHEST + 1)
        if highest != returned or match.short_game:
            match.places[highest - LOWEST] = TURNED
    _end_turn(match)


@inner
def _end_turn(match: Match) -> None:
    """Pass the turn to the next seat. Turns go round in seat order, until the grill is empty."""
    match.turns += 1
    match.active = (match.active + 1) % match.players
    _begin_turn(match)


@inner
def _begin_turn(match: Match) -> None:
    for face in range(FACES):
        match.roll[face] = match.kept[face] = match.total = 0
    match.to_move = CHANCE if _on_grill_below(match, HIGHEST + 1) and match.turns < MAX_TURNS else OVER


# The tiles


@inner
def _top(match: Match, seat: int) -> int:
    """Return the seat's top tile, or 0."""
    return int(match.stacks[seat, match.heights[seat] - 1]) if match.heights[seat] else 0


@inner
def _shown_by(match: Match, tile: int) -> int:
    """Return the seat that has this tile on top."""
    for seat in range(match.players):
        if _top(match, seat) == tile:
            return seat
    return _NOBODY


@inner
def _on_grill_below(match: Match, limit: int) -> int:
    """Return the highest tile on the grill that is lower than `limit`, or 0."""
    for tile in range(min(limit - 1, HIGHEST), LOWEST - 1, -1):
        if match.places[tile - LOWEST] == ON_GRILL:
            return tile
    return 0


@inner
def merit(match: Match, seat: int) -> tuple[int, int]:
    """Return a seat's worms and its highest tile, by which seats are ranked in that order."""
    worms = highest = 0
    for place in range(match.heights[seat]):
        tile = match.stacks[seat, place]
        worms += (tile - LOWEST) // 4 + 1
        highest = max(highest, tile)
    return worms, highest


@compiled
def reward(match: Match, seat: int) -> float:
    own, lead = merit(match, seat), 0
    for other in range(match.players):
        lead += (own > merit(match, other)) - (own < merit(match, other))
    return float(lead / (match.players - 1))
