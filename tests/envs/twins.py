"""One match on the referee's engine and on the compiled rules, which are fed the same steps."""

from array import array

import numpy as np

from tests.games.playing import rules_of
from tourney.engine.base import CHANCE, OVER
from tourney.envs._arrays import reward_of
from tourney.games.balloon_cup.rules.pieces import EVERY_CARD
from tourney.games.compiling import modules_of


class Twins:
    def __init__(self, variant, match=None, seed=0):
        """`match` is a compiled one to copy, of which only the options and the state of chance count."""
        self.game, self.players, self.arrays = variant.game, variant.players, variant.game.arrays()
        self.rules, self._observation, *_ = modules_of(self.game.field)
        options = rules_of(self.game, variant.options)
        matches = self.rules.new_matches(options, self.players, np.array([seed], np.uint64))
        if match is not None:
            matches[0] = match
        self.match, self.state = matches[0], variant.start()
        self.rules.set_up(self.match)

    def code_of(self, outcome):
        """The compiled rules' number for an outcome of the pending chance step."""
        if isinstance(outcome, bytes):
            return sum(16 ** (face - 1) for face in outcome)
        return outcome - 1 if self.state.unfilled else EVERY_CARD.index(outcome)

    def draw(self):
        """The engine's name for an outcome that the compiled rules pick."""
        code = self.rules.draw(self.match)
        if self.game.field == "pickomino":
            return b"".join(bytes([face + 1]) * (code // 16**face % 16) for face in range(6))
        return code + 1 if self.state.unfilled else EVERY_CARD[code]

    def resolve(self, outcome):
        assert self.state.is_possible(outcome)
        self.rules.resolve(self.match, self.code_of(outcome))
        self.state.resolve(outcome)

    def play_chance(self):
        while self.state.to_move == CHANCE:
            self.resolve(self.draw())

    def move(self, index):
        self.rules.move(self.match, self.arrays.actions(self.state)[index])
        self.state.play(self.state.legal_moves()[index])

    def rewards(self):
        return [reward_of(self.state.placings().ranks, seat) for seat in range(self.players)]

    def compare(self):
        assert self.match["to_move"] == self.state.to_move
        found = np.zeros(self.arrays.action_count, np.int16)
        assert found[: self.rules.legal_actions(self.match, found)].tolist() == self.arrays.actions(
            self.state
        )
        for seat in {0, self.players - 1, max(self.state.to_move, 0)}:
            numbers = np.zeros(self.arrays.size, np.float32)
            self._observation.observe(self.match, seat, numbers)
            expected = array(self.arrays.typecode, bytes(self.arrays.numbers(self.state, seat)))
            assert np.array_equal(numbers, expected)
        if self.state.to_move == OVER:
            assert np.allclose(
                [self.rules.reward(self.match, seat) for seat in range(self.players)], self.rewards()
            )
