"""Win chances, move values and luck, from the networks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from operator import itemgetter, mul
from typing import Any, NamedTuple

import numpy as np

from tourney.game._engine import CHANCE, OVER
from tourney.games.balloon_cup.rules.moves import Claim, Decline, Place, Trade
from tourney.games.balloon_cup.rules.pieces import ONE, Card
from tourney.games.balloon_cup.rules.state import AFTER_EXCHANGE, TURN, State
from tourney.games.balloon_cup.value import network, rows
from tourney.games.balloon_cup.value.network import Networks, Weights
from tourney.games.balloon_cup.value.rows import ROW, next_to_place, row_of

Row = bytes | bytearray


class Prospect(NamedTuple):
    """A position that a move leads to."""

    move: int
    seat: int
    """Whose row it is; or, with no row, the winner, or OVER for a draw."""
    row: Row | None


class Draw(NamedTuple):
    """All that a step of chance could have brought, as rows of one seat, and the index of what came."""

    seat: int
    afters: Sequence[Row]
    probabilities: Sequence[float]
    came: int


_NO_LUCK = Draw(0, [], (), 0)


class Judge:
    def __init__(self, networks: Networks, version: int = 0) -> None:
        self._open, self._blind = networks
        self.version = version

    def win_chances(self, state: State) -> list[float]:
        [[first]] = _best_by_move(self._open, [(0, [_prospect(0, state)])])
        return [first, 1 - first]

    def move_values(self, state: State) -> list[float]:
        return _best_by_move(self._open, [(state.seat, prospects(state))])[0]

    move_scores = move_values

    def choice_values(self, states: Iterable[State]) -> list[list[float]]:
        return _best_by_move(self._blind, [(state.seat, blind_prospects(state)) for state in states])

    def luck(self, state: State, outcome: int) -> list[float]:
        return self.lucks([(state, outcome)])[0]

    def lucks(self, steps: Iterable[tuple[State, Any]]) -> list[list[float]]:
        draws = _draws(steps)
        all_chances = _evaluate(self._open, (after for draw in draws for after in draw.afters))
        found = []
        for draw in draws:
            chances = list(islice(all_chances, len(draw.afters)))
            gain = chances[draw.came] - sum(map(mul, chances, draw.probabilities)) if chances else 0.0
            found.append([-gain, gain] if draw.seat else [gain, -gain])
        return found


def _evaluate(weights: Weights, positions: Iterable[Row]) -> Iterator[float]:
    return iter(network.evaluate(weights, np.frombuffer(b"".join(positions), ROW)).tolist())


def _best_by_move(weights: Weights, choices: Sequence[tuple[int, Sequence[Prospect]]]) -> list[list[float]]:
    """For each seat with its prospects: its best chance after each move."""
    chances = _evaluate(weights, (row for _, found in choices for _, _, row in found if row))
    all_values = []
    for seat, found in choices:
        values = [0.0] * (found[-1].move + 1)
        for move, whose, row in found:
            chance = next(chances) if row else 0.5 if whose == OVER else 1.0
            values[move] = max(values[move], chance if whose == seat else 1 - chance)
        all_values.append(values)
    return all_values


def _draws(steps: Iterable[tuple[State, Any]]) -> list[Draw]:
    """One for each step of chance.

    If the other seat places right after a draw, the card is judged after that placement, when more is known
    of its use. That seat has not seen the card, so its choice favours none, and the mean stays zero.
    """
    draws: list[Draw] = []
    unseen = None
    for state, step in steps:
        if unseen and isinstance(step, Place):
            draws[-1] = _draw_in_hindsight(state, step, *unseen)
        unseen = None
        if state.to_move == CHANCE:
            outcomes = state.outcomes()
            draws.append(_draw(state, outcomes, step) if len(outcomes) > 1 else _NO_LUCK)
            if len(outcomes) > 1 and not state.unfilled and state.drawer() != next_to_place(state):
                unseen = outcomes, step
    return draws


def _draw(state: State, outcomes: Sequence[tuple[int, float]], came: int) -> Draw:
    pieces, probabilities = zip(*outcomes, strict=True)
    seat = next_to_place(state)
    row = row_of(state, seat)
    if state.unfilled:
        afters = [rows.after_adding_cube(row, state.unfilled[0], colour) for colour in pieces]
    else:
        afters = _after_drawing(row, pieces, is_own=state.drawer() == seat)
    return Draw(seat, afters, probabilities, pieces.index(came))


def _draw_in_hindsight(state: State, place: Place, outcomes: Sequence[tuple[int, float]], came: Card) -> Draw:
    """The draw before this position, as if the placement had come first."""
    cards, probabilities = zip(*outcomes, strict=True)
    after, drawer = state.copy(), 1 - state.seat
    after.hands[drawer].remove(came)
    after.deck += ONE[came]
    after.play(place)
    if after.to_move == OVER:
        return _NO_LUCK
    seat = next_to_place(after)
    return Draw(
        seat, _after_drawing(row_of(after, seat), cards, drawer == seat), probabilities, cards.index(came)
    )


def _after_drawing(row: bytes, cards: Sequence[Card], is_own: bool) -> list[bytearray]:
    hand = rows.OWN_HAND if is_own else rows.OTHER_HAND
    return [rows.after_moving(row, (card,), rows.DECK, hand) for card in cards]


def blind_prospects(state: State) -> list[Prospect]:
    """`prospects` as the mover knows them. With an empty deck, it can tell what the other seat holds."""
    found, other = prospects(state, viewer=state.seat), 1 - state.seat
    if not state.deck:
        return found
    hand, shown = bytes(state.hands[other]), state.shown[other]
    return [Prospect(move, seat, row and rows.blinded(row, hand, shown)) for move, seat, row in found]


def prospects(state: State, viewer: int | None = None, look_further: bool = True) -> list[Prospect]:
    """Where each legal move leads. If the same seat then moves on, as after a trade, where that can lead.

    The rows are the viewer's, or by default those of the seat that places next.
    """
    found = _without_playing(state, viewer)
    known = {prospect.move for prospect in found}
    for index, move in enumerate(state.legal_moves()):
        if index not in known:
            after = state.copy()
            after.play(move)
            if after.to_move == state.seat and look_further:
                found += [each._replace(move=index) for each in prospects(after, viewer, look_further=False)]
            else:
                found.append(_prospect(index, after, viewer))
    return sorted(found, key=itemgetter(0))


def _without_playing(state: State, viewer: int | None) -> list[Prospect]:
    """Most moves only shift cards, and their rows follow from that of the position."""
    if state.rules.has_twins:  # A row has one bit for both.
        return []
    moves, begun = state.legal_moves(), state.copy()
    if isinstance(moves[0], Place):
        begun.seat, begun.phase, begun.idle_turns = 1 - state.seat, TURN, 0
        seat = begun.seat if viewer is None else viewer
        row, hand = row_of(begun, seat), rows.OWN_HAND if seat == state.seat else rows.OTHER_HAND
        is_last = [tile.cards_missing() == 1 for tile in state.tiles]
        return [
            Prospect(index, seat, rows.after_placing(row, seat, move, hand))
            for index, move in enumerate(moves)
            if isinstance(move, Place) and not is_last[move.tile - 1]
        ]
    begun.phase = AFTER_EXCHANGE
    row, pile = row_of(begun, state.seat), rows.DISCARDS if state.deck else rows.DECK
    return [
        Prospect(index, state.seat, rows.after_moving(row, move, rows.OWN_HAND, pile))
        for index, move in enumerate(moves)
        if move and not isinstance(move, Place | Trade | Claim | Decline)
    ]


def _prospect(move: int, state: State, viewer: int | None = None) -> Prospect:
    if state.to_move == OVER:
        first, second = state.standing().ranks
        return Prospect(move, OVER if first == second else int(second < first), None)
    seat = next_to_place(state) if viewer is None else viewer
    return Prospect(move, seat, row_of(state, seat))


@cache
def load() -> Judge:
    return Judge(network.load(), network.version())
