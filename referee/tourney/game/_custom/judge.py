"""Luck and the worth of moves, from a game's `win_chances` and one step of looking ahead."""

from collections.abc import Iterable
from zlib import crc32

from tourney.game._custom.blame import shown, wrong
from tourney.game._custom.state import CustomState
from tourney.game._engine import OVER
from tourney.model import share_beaten

_TOLERANCE = 1e-3


class CustomJudge:
    def __init__(self, game_hash: str) -> None:
        self.version = crc32(game_hash.encode())

    def win_chances(self, state: CustomState) -> list[float]:
        if state.to_move == OVER:
            ranks = state.standing().ranks
            return [(rank == 1) / ranks.count(1) for rank in ranks]
        chances = state.numbers("win_chances")
        if min(chances) < -_TOLERANCE or abs(sum(chances) - 1) > _TOLERANCE:
            problem = f"must give chances from 0 to 1 that add up to 1, not {shown(chances)}"
            raise wrong(state.game, "win_chances", problem)
        return chances

    def move_values(self, state: CustomState) -> list[float]:
        return [self.win_chances(_after(state, move))[state.to_move] for move in state.legal_moves()]

    def move_scores(self, state: CustomState) -> list[float]:
        return [self._shares(_after(state, move))[state.to_move] for move in state.legal_moves()]

    def luck(self, state: CustomState, outcome: str) -> list[float]:
        outcomes = state.outcomes()
        shares = {each: self._shares(_after(state, each)) for each, _ in outcomes}
        return [
            share - sum(shares[each][seat] * probability for each, probability in outcomes)
            for seat, share in enumerate(shares[outcome])
        ]

    def lucks(self, steps: Iterable[tuple[CustomState, str]]) -> list[list[float]]:
        return [self.luck(state, outcome) for state, outcome in steps]

    def _shares(self, state: CustomState) -> list[float]:
        """Each seat's share of opponents beaten, if the places after the first are equally likely."""
        if state.to_move == OVER:
            ranks = state.standing().ranks
            return [share_beaten(ranks, seat) for seat in range(state.players)]
        without_a_win = (state.players - 2) / (state.players - 1) / 2
        return [chance + (1 - chance) * without_a_win for chance in self.win_chances(state)]


def _after(state: CustomState, step: str) -> CustomState:
    after = state.copy()
    after.keeps_events = False
    after.play(step)
    return after
