"""OpenSpiel's Monte Carlo tree search as an entrant, for any of its games with perfect information.

tourney duel examples/openspiel_mcts.py random --game openspiel:connect_four --param simulations=200
"""

from functools import cache
from typing import Any

import numpy as np
import pyspiel
from open_spiel.python.algorithms.mcts import MCTSBot, RandomRolloutEvaluator

from tourney.sdk import Match, run


@cache
def load(name: str, rules: tuple[tuple[str, Any], ...]) -> Any:
    defaults = next(kind for kind in pyspiel.registered_games() if kind.short_name == name)
    changed = {key: value for key, value in rules if value != defaults.parameter_specification[key]}
    return pyspiel.load_game(name, changed)


def choose(view: Any, match: Match) -> int:
    game = load(view.game.removeprefix("openspiel:"), tuple(view.rules.items()))
    state = game.new_initial_state()
    for action in view.state["history"]:
        state.apply_action(action)
    random = np.random.RandomState(match.random.getrandbits(32))
    simulations = match.params.get("simulations", 100)
    bot = MCTSBot(game, 2.0, simulations, RandomRolloutEvaluator(1, random), random_state=random)
    return [move["action"] for move in view.legal_moves].index(bot.step(state))


if __name__ == "__main__":
    run(choose, accepts_params=True)
