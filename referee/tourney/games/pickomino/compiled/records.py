"""Reads the steps of a record into compiled code."""

from tourney.engine.base import CHANCE
from tourney.games.compiling import Match, inner
from tourney.games.pickomino.arrays import FIRST_LESSER_TILE, ROLLING, STOPPING
from tourney.games.pickomino.codec import step_of
from tourney.games.pickomino.compiled.match import FACES, LOWEST
from tourney.games.pickomino.compiled.rules import best_offer, dice_left
from tourney.games.pickomino.rules import dice
from tourney.games.pickomino.rules.moves import FAIL, ROLL
from tourney.games.pickomino.rules.table import TILES
from tourney.v1.pickomino_pb2 import PickominoEvent


def read_step(event: PickominoEvent) -> tuple[int, int] | None:
    """Return an event's step: CHANCE and an outcome, or a seat and the code of its move.

    Return None if the event only follows from a step.

    A move's code is its action, except that every tile counts as a lesser one.
    """
    step = step_of(event)
    if step is None:
        return None
    if isinstance(step, bytes):
        if len(step) > dice.DICE:
            raise ValueError("no roll has so many dice")
        return CHANCE, sum(1 << 4 * dice.FACES.index(face) for face in step)
    if step.action in (ROLL, FAIL):
        row = ROLLING if step.action == ROLL else STOPPING
    else:
        row = FIRST_LESSER_TILE + TILES.index(step.tile)
    return event.seat, FACES * row + dice.FACES.index(step.face)


@inner
def action_of(match: Match, code: int) -> int:
    """Return the action for a move's code, or -1. It may not be legal."""
    row, face = code // FACES, code % FACES
    best = best_offer(match, face)
    if row == STOPPING and best:
        return -1
    is_best = row >= FIRST_LESSER_TILE and LOWEST + row - FIRST_LESSER_TILE == best
    return FACES * STOPPING + face if is_best else code


@inner
def is_possible(match: Match, outcome: int) -> bool:
    rolled = 0
    for face in range(FACES):
        rolled += outcome >> 4 * face & 15
    return rolled == dice_left(match)
