"""Win chances, move values and luck, from the network."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from io import BytesIO
from typing import NamedTuple
from zlib import crc32

import numpy as np

from tourney.games.balloon_cup.moves import Move, Place
from tourney.games.balloon_cup.state import AFTER_EXCHANGE, TURN, State
from tourney.games.balloon_cup.value import rows
from tourney.games.balloon_cup.value.features import features_of
from tourney.games.balloon_cup.value.network import Weights, forward
from tourney.games.balloon_cup.value.rows import ROW, next_to_place, row_of
from tourney.games.interface import OVER

WEIGHTS = files(__package__) / "weights.npz"

Row = bytes | bytearray


class Prospect(NamedTuple):
    """A position that a move leads to."""

    move: int
    seat: int
    """Whose row it is; or, with no row, the winner, or OVER for a draw."""
    row: Row | None


class Judge:
    def __init__(self, weights: Weights, version: int = 0) -> None:
        self.weights = weights
        self.version = version

    def evaluate(self, positions: Sequence[Row]) -> list[float]:
        """The chance to win of the seat whose row it is."""
        if not positions:
            return []
        features = features_of(np.frombuffer(b"".join(positions), ROW))
        chances: list[float] = forward(self.weights, features).win_chance.tolist()
        return chances

    def win_chances(self, state: State) -> list[float]:
        prospect = _prospect(0, state)
        chances = iter(self.evaluate([prospect.row] if prospect.row else []))
        [first] = best_by_move([prospect], chances, seat=0)
        return [first, 1 - first]

    def move_values(self, state: State) -> list[float]:
        found = prospects(state)
        chances = self.evaluate([prospect.row for prospect in found if prospect.row])
        return best_by_move(found, iter(chances), state.seat)

    def luck(self, state: State, outcome: int) -> list[float]:
        pieces, probabilities = zip(*state.outcomes(), strict=True)
        if len(pieces) == 1:
            return [0.0, 0.0]
        seat = next_to_place(state)
        row = row_of(state, seat)
        if state.unfilled:
            afters = [rows.after_adding_cube(row, state.unfilled[0], colour) for colour in pieces]
        else:
            hand = rows.OWN_HAND if state.drawer() == seat else rows.OTHER_HAND
            afters = [rows.after_moving(row, (card,), rows.DECK, hand) for card in pieces]
        chances = self.evaluate(afters)
        gain = chances[pieces.index(outcome)] - float(np.dot(chances, probabilities))
        return [-gain, gain] if seat else [gain, -gain]


def prospects(state: State, look_further: bool = True) -> list[Prospect]:
    """Where each legal move leads. After a trade or a claim the same seat may move on, so several may follow."""
    seat, moves = state.seat, state.legal_moves()
    found: list[Prospect] = []
    shortcut = _Shortcut(state)
    for index, move in enumerate(moves):
        if prospect := shortcut.prospect(index, move):
            found.append(prospect)
            continue
        after = state.copy()
        after.play(move)
        if after.to_move == seat and look_further:
            found += [further._replace(move=index) for further in prospects(after, look_further=False)]
        else:
            found.append(_prospect(index, after))
    return found


class _Shortcut:
    """Gives the rows of most moves without playing them."""

    def __init__(self, state: State) -> None:
        self._state = state
        first = state.legal_moves()[0]
        self._seat = 1 - state.seat if isinstance(first, Place) else state.seat
        begun = state.copy()
        if isinstance(first, Place):
            begun.phase, begun.idle_turns = TURN, 0
        else:
            begun.phase = AFTER_EXCHANGE
        self._row = row_of(begun, self._seat)

    def prospect(self, index: int, move: Move) -> Prospect | None:
        if self._state.rules.has_twins:
            return None
        if isinstance(move, Place):
            first, second = self._state.tiles[move.tile - 1].sides
            if len(first) + len(second) + 1 < 2 * move.tile:
                return Prospect(index, self._seat, rows.after_placing(self._row, self._seat, move))
        elif type(move) is tuple and move:
            pile = rows.DISCARDS if self._state.deck else rows.DECK
            return Prospect(index, self._seat, rows.after_moving(self._row, move, rows.OWN_HAND, pile))
        return None


def _prospect(move: int, state: State) -> Prospect:
    if state.to_move == OVER:
        first, second = state.standing().ranks
        return Prospect(move, OVER if first == second else int(second < first), None)
    seat = next_to_place(state)
    return Prospect(move, seat, row_of(state, seat))


def best_by_move(found: Sequence[Prospect], chances: Iterator[float], seat: int) -> list[float]:
    """The seat's best chance after each move. It takes one of `chances` for each prospect with a row."""
    values = [0.0] * (found[-1].move + 1)
    for move, whose, row in found:
        chance = next(chances) if row else 0.5 if whose == OVER else 1.0
        values[move] = max(values[move], chance if whose == seat else 1 - chance)
    return values


@cache
def load() -> Judge:
    stored = WEIGHTS.read_bytes()
    with np.load(BytesIO(stored)) as arrays:
        return Judge({name: array.astype(np.float32) for name, array in arrays.items()}, crc32(stored))
