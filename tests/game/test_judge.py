"""The value function of a custom game."""

from random import Random

from tests.game.writing import HIGH_CARD
from tourney.engine import registry as games
from tourney.engine.base import CHANCE


def test_a_choice_is_judged_alike_whatever_the_others_hold():
    game, random = games.named(str(HIGH_CARD)), Random(1)
    state = game.start(game.rules({name: option.default for name, option in game.options.items()}), 3)
    while state.to_move == CHANCE:
        state.resolve(state.draw_at_random(random))
    judge, guess = game.load_judge(), game.sample(game.view(state, state.to_move), random)
    assert judge.move_values(state) != judge.move_values(guess)
    first, second = judge.choice_values([state, guess])
    assert first == second and len(first) == len(state.legal_moves())
