"""Reads the steps of a record into compiled code."""

from tourney.engine.base import CHANCE
from tourney.games.balloon_cup.arrays import ACTIONS_OF_SEAT
from tourney.games.balloon_cup.codec import step_of
from tourney.games.balloon_cup.compiled.match import ACTION_COUNT, CARDS, COLOURS, DISCARDED, FIRST_EXCHANGE
from tourney.games.balloon_cup.compiled.rules import drawable_cubes
from tourney.games.balloon_cup.rules.moves import MOST_DISCARDS, Claim, Decline, Placement, Trade
from tourney.games.balloon_cup.rules.pieces import EVERY_CARD, HAND_SIZE
from tourney.games.compiling import Match, inner
from tourney.v1.balloon_cup_pb2 import BalloonCupEvent

_CARD_BITS = 6


def read_step(event: BalloonCupEvent) -> tuple[int, int] | None:
    """Return an event's step: CHANCE and an outcome, or a seat and the code of its move.

    Return None if the event only follows from a step.

    A move's code is its action. An exchange's action depends on the hand, so its code lists the cards.
    """
    step = step_of(event)
    if step is None:
        return None
    if isinstance(step, int):
        return CHANCE, step - 1 if event.HasField("drew_cube") else EVERY_CARD.index(step)
    if isinstance(step, Placement | Trade | Claim | Decline):
        return event.seat, ACTIONS_OF_SEAT[event.seat][step]
    if len(step) > MOST_DISCARDS:
        raise ValueError("no exchange has so many cards")
    cards = sum((EVERY_CARD.index(card) + 1) << _CARD_BITS * place for place, card in enumerate(step))
    return event.seat, ACTION_COUNT + cards


@inner
def action_of(match: Match, code: int) -> int:
    """Return the action for a move's code, or -1. It may not be legal."""
    if code < ACTION_COUNT:
        return code
    cards, slots = code - ACTION_COUNT, 0
    for slot in range(HAND_SIZE):
        if cards % (1 << _CARD_BITS) == match.hands[match.seat, slot] + 1:
            cards >>= _CARD_BITS
            slots |= 1 << slot
    for exchange in range(len(DISCARDED)):
        if DISCARDED[exchange] == slots and not cards:
            return FIRST_EXCHANGE + exchange
    return -1


@inner
def is_possible(match: Match, outcome: int) -> bool:
    if match.filling < match.filled_to:
        return outcome < COLOURS and drawable_cubes(match, outcome) > 0
    return outcome < CARDS and match.deck[outcome] > 0
