"""Win chances, move values and luck, from the network."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from io import BytesIO
from itertools import chain, islice
from operator import itemgetter, mul
from typing import NamedTuple
from zlib import crc32

import numpy as np

from tourney.game._engine import OVER
from tourney.games.balloon_cup.rules.moves import Claim, Decline, Place, Trade
from tourney.games.balloon_cup.rules.state import AFTER_EXCHANGE, TURN, State
from tourney.games.balloon_cup.value import rows
from tourney.games.balloon_cup.value.features import features_of
from tourney.games.balloon_cup.value.network import Weights, forward
from tourney.games.balloon_cup.value.rows import ROW, next_to_place, row_of

WEIGHTS = files(__package__) / "weights.npz"

# Enough rows to repay numpy's cost for each call, and few enough to stay in the cache.
_BATCH = 256

Row = bytes | bytearray


class Prospect(NamedTuple):
    """A position that a move leads to."""

    move: int
    seat: int
    """Whose row it is; or, with no row, the winner, or OVER for a draw."""
    row: Row | None


class Draw(NamedTuple):
    """All that a chance step could have brought, as rows of one seat, and the index of what came."""

    seat: int
    afters: Sequence[Row]
    probabilities: Sequence[float]
    came: int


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

    move_scores = move_values

    def luck(self, state: State, outcome: int) -> list[float]:
        return self.lucks([(state, outcome)])[0]

    def lucks(self, steps: Iterable[tuple[State, int]]) -> list[list[float]]:
        draws = [_draw(state, outcome) for state, outcome in steps]
        afters = [after for draw in draws for after in draw.afters]
        batches = (afters[first : first + _BATCH] for first in range(0, len(afters), _BATCH))
        all_chances = chain.from_iterable(map(self.evaluate, batches))
        found = []
        for draw in draws:
            chances = list(islice(all_chances, len(draw.afters)))
            gain = chances[draw.came] - sum(map(mul, chances, draw.probabilities)) if chances else 0.0
            found.append([-gain, gain] if draw.seat else [gain, -gain])
        return found


def _draw(state: State, outcome: int) -> Draw:
    pieces, probabilities = zip(*state.outcomes(), strict=True)
    if len(pieces) == 1:
        return Draw(0, [], (), 0)
    seat = next_to_place(state)
    row = row_of(state, seat)
    if state.unfilled:
        afters = [rows.after_adding_cube(row, state.unfilled[0], colour) for colour in pieces]
    else:
        hand = rows.OWN_HAND if state.drawer() == seat else rows.OTHER_HAND
        afters = [rows.after_moving(row, (card,), rows.DECK, hand) for card in pieces]
    return Draw(seat, afters, probabilities, pieces.index(outcome))


def prospects(state: State, look_further: bool = True) -> list[Prospect]:
    """Where each legal move leads. If the same seat then moves on, as after a trade, where that can lead."""
    found = _without_playing(state)
    known = {prospect.move for prospect in found}
    for index, move in enumerate(state.legal_moves()):
        if index not in known:
            after = state.copy()
            after.play(move)
            if after.to_move == state.seat and look_further:
                found += [further._replace(move=index) for further in prospects(after, look_further=False)]
            else:
                found.append(_prospect(index, after))
    return sorted(found, key=itemgetter(0))


def _without_playing(state: State) -> list[Prospect]:
    """Most moves only shift cards, and their rows follow from that of the position."""
    if state.rules.has_twins:  # A row has one bit for both.
        return []
    moves, begun = state.legal_moves(), state.copy()
    if isinstance(moves[0], Place):
        seat, begun.phase, begun.idle_turns = 1 - state.seat, TURN, 0
        row = row_of(begun, seat)
        is_last = [tile.cards_missing() == 1 for tile in state.tiles]
        return [
            Prospect(index, seat, rows.after_placing(row, seat, move))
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
