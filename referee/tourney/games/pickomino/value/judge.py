"""The value function: a learned value of positions between turns, and exact play within a turn."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from tourney.game._engine import CHANCE, OVER
from tourney.games.pickomino.rules.dice import Dice, groups
from tourney.games.pickomino.rules.moves import ROLL, kept_after
from tourney.games.pickomino.rules.state import MAX_TURNS, Pickomino
from tourney.games.pickomino.rules.table import TILES, Table
from tourney.games.pickomino.value import network, solver
from tourney.games.pickomino.value.features import features
from tourney.games.pickomino.value.network import SHARES, WINS, Network
from tourney.games.pickomino.value.solver import FAILURE, MAX_TOTAL, OPEN_TURNS, Floats
from tourney.model import share_beaten


def final_values(table: Table) -> Floats:
    """WINS and SHARES, by seat, if the match ends with this table."""
    ranks = table.ranks()
    wins = [(rank == 1) / ranks.count(1) for rank in ranks]
    return np.array([wins, [share_beaten(ranks, seat) for seat in range(len(ranks))]])


class Endings:
    """Each way in which a turn can end, by the tile taken or FAILURE, and what it is worth."""

    def __init__(self, net: Network, table: Table, seat: int, is_last: bool) -> None:
        self.seat = seat
        self._offers = {total: table.offers(seat, total) for total in range(TILES[0], MAX_TOTAL + 1)}
        tables = {tile: table.after_taking(seat, tile) for tile in set().union(*self._offers.values())}
        tables[FAILURE] = table.after_failing(seat)

        going_on = {tile: after for tile, after in tables.items() if after.grill and not is_last}
        self.values = {tile: final_values(after) for tile, after in tables.items() if tile not in going_on}
        if going_on:
            described = features(list(going_on.values()), mover=(seat + 1) % len(table.stacks))
            self.values.update(zip(going_on, net.values(described), strict=True))

    def payoffs(self, measure: int) -> Floats:
        """For the solver: a row for each seat from the mover on, who picks the best tile on offer."""
        worth = {tile: values[measure, self.seat] for tile, values in self.values.items()}
        taken = [FAILURE] * TILES[0]
        taken += [max(tiles, key=worth.__getitem__, default=FAILURE) for tiles in self._offers.values()]
        by_seat = np.array([self.values[tile][measure] for tile in taken]).T
        return np.concatenate([by_seat[self.seat :], by_seat[: self.seat]])


class Outlook:
    """One measure for every seat, throughout a turn in which the mover makes the most of it."""

    def __init__(self, endings: Endings, measure: int) -> None:
        payoffs = endings.payoffs(measure)
        self._seat = endings.seat
        # The seats' values have a fixed sum, so the last row needs no solving.
        self._sum = 1 if measure == WINS else len(payoffs) / 2
        self._rolling, self._best = solver.solve(payoffs[:-1])

    def before_roll(self, kept: Dice) -> list[float]:
        return self._by_seat(self._rolling[:, solver.index(kept)])

    def after_roll(self, kept: Dice, roll: Dice) -> list[float]:
        keeps = [kept_after(kept, group[0], len(group)) for group in groups[roll] if group[0] not in kept]
        # Ties go as in the solver, or the onlookers' luck would not average zero.
        _, hand = max(((self._best[0, hand], hand) for hand in map(solver.index, keeps)), default=(0, -1))
        return self._by_seat(self._best[:, hand])

    def _by_seat(self, from_mover: Floats) -> list[float]:
        values: list[float] = from_mover.tolist()
        values.append(self._sum - sum(values))
        return values[-self._seat :] + values[: -self._seat]


class PickominoJudge:
    def __init__(self, networks: Mapping[str, Network] | None = None) -> None:
        self.version = 0 if networks else network.version()
        self._networks = networks or network.load()
        self._endings = lru_cache(maxsize=8)(self._find_endings)
        self._outlook = lru_cache(maxsize=16)(self._find_outlook)
        self._plan = lru_cache(maxsize=OPEN_TURNS)(self._find_plan)

    def win_chances(self, state: Pickomino) -> Sequence[float]:
        return self.values(state, WINS)

    def values(self, state: Pickomino, measure: int) -> Sequence[float]:
        """WINS or SHARES, by seat."""
        if state.to_move == OVER:
            return [float(value) for value in final_values(state.table)[measure]]
        outlook = self._outlook(*_turn(state), measure)
        chance = state.to_move == CHANCE
        values = outlook.before_roll(state.kept) if chance else outlook.after_roll(state.kept, state.roll)
        return [min(max(value, 0.0), 1.0) for value in values]

    def move_values(self, state: Pickomino) -> Sequence[float]:
        return self._after_each_move(state, WINS)

    def move_scores(self, state: Pickomino) -> Sequence[float]:
        return self._after_each_move(state, WINS if len(state.table.stacks) == 2 else SHARES)

    def _after_each_move(self, state: Pickomino, measure: int) -> Sequence[float]:
        rolling, stopping = self._plan(*_turn(state), measure)
        return [
            rolling.item(solver.index(kept_after(state.kept, move.face, move.dice)))
            if move.action == ROLL
            else stopping[move.tile]
            for move in state.legal_moves()
        ]

    def luck(self, state: Pickomino, outcome: Dice) -> Sequence[float]:
        outlook = self._outlook(*_turn(state), SHARES)
        before, after = outlook.before_roll(state.kept), outlook.after_roll(state.kept, outcome)
        return [now - then for now, then in zip(after, before, strict=True)]

    def lucks(self, steps: Iterable[tuple[Pickomino, Dice]]) -> list[Sequence[float]]:
        return [self.luck(state, outcome) for state, outcome in steps]

    def _find_endings(self, table: Table, seat: int, is_last: bool) -> Endings:
        return Endings(self._networks[network.kind_for(len(table.stacks))], table, seat, is_last)

    def _find_outlook(self, table: Table, seat: int, is_last: bool, measure: int) -> Outlook:
        return Outlook(self._endings(table, seat, is_last), measure)

    def _find_plan(
        self, table: Table, seat: int, is_last: bool, measure: int
    ) -> tuple[Floats, dict[int, float]]:
        """Only the mover's value, which is cheaper: by hand if it rolls, by tile if it stops."""
        endings = self._endings(table, seat, is_last)
        stopping = {tile: values.item(measure, seat) for tile, values in endings.values.items()}
        return solver.solve(endings.payoffs(measure)[:1]).rolling[0], stopping


def _turn(state: Pickomino) -> tuple[Table, int, bool]:
    return state.table, state.active, state.turns + 1 >= MAX_TURNS
