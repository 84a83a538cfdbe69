"""Defines the value function: a learned value of positions between turns, and exact play within a turn."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter, sub
from typing import Any, NamedTuple

import numpy as np

from tourney.engine.base import CHANCE, OVER
from tourney.games.pickomino.rules.dice import Dice, groups
from tourney.games.pickomino.rules.moves import ROLL, kept_after
from tourney.games.pickomino.rules.state import MAX_TURNS, Pickomino
from tourney.games.pickomino.rules.table import TILES, Table, Tiles
from tourney.games.pickomino.value import network, solver
from tourney.games.pickomino.value.batch_solver import solve_all
from tourney.games.pickomino.value.features import features
from tourney.games.pickomino.value.network import SHARES, WINS, Network
from tourney.games.pickomino.value.solver import FAILURE, MAX_TOTAL, OPEN_TURNS, Floats
from tourney.model import share_beaten

_TOTALS = range(TILES[0], MAX_TOTAL + 1)
# Most matches of two fit, and a match of a thousand turns needs no more memory than they do.
_TURNS_AT_ONCE = 40


def final_values(table: Table) -> Floats:
    """Return each seat's WINS and SHARES if the match ends with this table."""
    ranks = table.ranks()
    wins = [(rank == 1) / ranks.count(1) for rank in ranks]
    return np.array([wins, [share_beaten(ranks, seat) for seat in range(len(ranks))]])


class Turn(NamedTuple):
    """All that stays the same throughout a turn."""

    table: Table
    seat: int
    is_last: bool

    @classmethod
    def of(cls, state: Pickomino) -> "Turn":
        return cls(state.table, state.active, state.turns + 1 >= MAX_TURNS)


class Endings:
    """Each way in which some turns of one match can end, and what it is worth."""

    def __init__(self, net: Network, turns: Sequence[Turn]) -> None:
        self.seats = [turn.seat for turn in turns]
        self.rows: list[dict[int, int]] = []
        """For each turn, by the tile taken or FAILURE, the ending's row of `values`."""
        self._offers = [[table.offers(seat, total) for total in _TOTALS] for table, seat, _ in turns]
        players = len(turns[0].table.stacks)
        tables: list[Table] = []
        movers: dict[int, int] = {}
        for (table, seat, is_last), offers in zip(turns, self._offers, strict=True):
            self.rows.append({})
            for tile in (*set().union(*offers), FAILURE):
                after = table.after_failing(seat) if tile == FAILURE else table.after_taking(seat, tile)
                self.rows[-1][tile] = len(tables)
                if after.grill and not is_last:
                    movers[len(tables)] = (seat + 1) % players
                tables.append(after)

        self.values = np.empty((len(tables), 2, players))
        """What each ending is worth: by row, then WINS and SHARES, then by seat."""
        if movers:
            described = features([tables[row] for row in movers], list(movers.values()))
            self.values[list(movers)] = net.values(described)
        for row in range(len(tables)):
            if row not in movers:
                self.values[row] = final_values(tables[row])

    def payoffs(self, measure: int) -> Floats:
        """Return what stopping is worth: by seat from the mover on, then by total, then by turn.

        The mover picks the best tile on offer.
        """
        values = self.values[:, measure]
        worths = values.T.tolist()
        reached = []
        for seat, rows, offers in zip(self.seats, self.rows, self._offers, strict=True):
            failure = rows[FAILURE]
            reached.append([failure] * TILES[0] + [_best(tiles, rows, worths[seat]) for tiles in offers])
        players = len(worths)
        seats = (np.arange(players)[:, None, None] + self.seats) % players
        payoffs: Floats = values[np.array(reached).T, seats]
        return payoffs


def _best(tiles: Tiles, rows: Mapping[int, int], worths: Sequence[float]) -> int:
    """Return the row of the tile that is worth the most, or of failure if there is none."""
    if len(tiles) > 1:
        return max(map(rows.__getitem__, tiles), key=worths.__getitem__)
    return rows[tiles[0] if tiles else FAILURE]


class Outlooks:
    """Holds every seat's expected WINS or SHARES throughout some turns, if the mover plays best for it."""

    def __init__(self, endings: Endings, measure: int) -> None:
        payoffs = endings.payoffs(measure)
        self._seats = endings.seats
        # The seats' values have a fixed sum, so the last row needs no solving.
        self._sum = 1 if measure == WINS else len(payoffs) / 2
        self._rolling, self._best, self._merits = solve_all(payoffs[:-1])

    def before_roll(self, turn: int, kept: Dice) -> list[float]:
        return self._by_seat(turn, self._rolling[:, solver.index(kept), turn])

    def after_roll(self, turn: int, kept: Dice, roll: Dice) -> list[float]:
        keeps = [kept_after(kept, group[0], len(group)) for group in groups[roll] if group[0] not in kept]
        # Ties go as in the solver, or the onlookers' luck would not average zero.
        hand = max(map(solver.index, keeps), key=self._merits[:, turn].item, default=-1)
        return self._by_seat(turn, self._best[:, hand, turn])

    def luck(self, turn: int, kept: Dice, roll: Dice) -> list[float]:
        return list(map(sub, self.after_roll(turn, kept, roll), self.before_roll(turn, kept)))

    def _by_seat(self, turn: int, from_mover: Floats) -> list[float]:
        values: list[float] = from_mover.tolist()
        values.append(self._sum - sum(values))
        seat = self._seats[turn]
        return values[-seat:] + values[:-seat]


class PickominoJudge:
    """The value function of Pickomino."""

    def __init__(self, networks: Mapping[str, Network] | None = None) -> None:
        self.version = 0 if networks else network.version()
        self._networks = networks or network.load()
        self._endings = lru_cache(maxsize=8)(self._find_endings)
        self._outlook = lru_cache(maxsize=16)(self._find_outlook)
        self._plan = lru_cache(maxsize=OPEN_TURNS)(self._find_plan)

    def win_chances(self, state: Pickomino) -> Sequence[float]:
        return self.values(state, WINS)

    def all_win_chances(self, states: Iterable[Pickomino]) -> Iterable[Sequence[float]]:
        return map(self.win_chances, states)

    def values(self, state: Pickomino, measure: int) -> Sequence[float]:
        """Return each seat's expected WINS or SHARES in a position."""
        if state.to_move == OVER:
            return [float(value) for value in final_values(state.table)[measure]]
        outlook = self._outlook(Turn.of(state), measure)
        if state.to_move == CHANCE:
            values = outlook.before_roll(0, state.kept)
        else:
            values = outlook.after_roll(0, state.kept, state.roll)
        return [min(max(value, 0.0), 1.0) for value in values]

    def move_values(self, state: Pickomino) -> Sequence[float]:
        return self._after_each_move(state, WINS)

    def all_move_values(self, states: Iterable[Pickomino]) -> Iterable[Sequence[float]]:
        return map(self.move_values, states)

    def move_scores(self, state: Pickomino) -> Sequence[float]:
        return self._after_each_move(state, WINS if len(state.table.stacks) == 2 else SHARES)

    def choice_values(
        self, states: Iterable[Pickomino], played: Sequence[int] = ()
    ) -> Iterable[Sequence[float]]:
        return map(self.move_values, states)

    def _after_each_move(self, state: Pickomino, measure: int) -> Sequence[float]:
        rolling, stopping = self._plan(Turn.of(state), measure)
        return [
            rolling.item(solver.index(kept_after(state.kept, move.face, move.dice)))
            if move.action == ROLL
            else stopping[move.tile]
            for move in state.legal_moves()
        ]

    def luck(self, state: Pickomino, outcome: Dice) -> Sequence[float]:
        return self._outlook(Turn.of(state), SHARES).luck(0, state.kept, outcome)

    def lucks(self, steps: Iterable[tuple[Pickomino, Any]]) -> list[Sequence[float]]:
        rolls = [(Turn.of(state), state.kept, outcome) for state, outcome in steps if state.to_move == CHANCE]
        by_turn = [(turn, list(its_rolls)) for turn, its_rolls in groupby(rolls, itemgetter(0))]
        lucks: list[Sequence[float]] = []
        for first in range(0, len(by_turn), _TURNS_AT_ONCE):
            turns, their_rolls = zip(*by_turn[first : first + _TURNS_AT_ONCE], strict=True)
            outlooks = Outlooks(self._find_endings(*turns), SHARES)
            for number, its_rolls in enumerate(their_rolls):
                lucks += [outlooks.luck(number, kept, outcome) for _, kept, outcome in its_rolls]
        return lucks

    def _find_endings(self, *turns: Turn) -> Endings:
        return Endings(self._networks[network.kind_for(len(turns[0].table.stacks))], turns)

    def _find_outlook(self, turn: Turn, measure: int) -> Outlooks:
        return Outlooks(self._endings(turn), measure)

    def _find_plan(self, turn: Turn, measure: int) -> tuple[Floats, dict[int, float]]:
        """Solve a turn for the mover alone, which is cheaper.

        Return its value by hand if it rolls, and by tile if it stops.
        """
        endings = self._endings(turn)
        (rows,) = endings.rows
        stopping = {tile: endings.values.item(row, measure, turn.seat) for tile, row in rows.items()}
        return solver.solve(endings.payoffs(measure)[0, :, 0]), stopping
