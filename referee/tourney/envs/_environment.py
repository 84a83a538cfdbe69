"""Puts a game's engine behind PettingZoo's AEC interface."""

import secrets
import warnings
from collections.abc import Mapping
from importlib import import_module
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from tourney._errors import InputError
from tourney._text import counted
from tourney.engine import registry as games
from tourney.engine.arrays import Arrays
from tourney.engine.base import CHANCE, OVER, Engine
from tourney.engine.chance import DealRng, bot_seed
from tourney.envs._arguments import checked_players, checked_rules, checked_seat, checked_seed, one_of
from tourney.envs._arrays import Observation, highs, index_among, observation_of, reward_of
from tourney.sdk import Match

_RENDER_MODES = ("ansi", "human")


class Environment(AECEnv):  # type: ignore[misc]  # PettingZoo does not publish its types.
    """A PettingZoo AEC environment that plays a built-in game."""

    agent_selection: str

    def __init__(
        self,
        game: str,
        players: int,
        rules: Mapping[str, Any],
        render_mode: str | None,
        opponent: str | None,
        seat: int | None,
    ) -> None:
        super().__init__()
        # An Engine cannot be pickled, and training libraries pickle environments.
        self._game_name = one_of(games.NAMES, game, "game")
        self._rules = checked_rules(self._game, rules)
        self._names = [f"player_{seat}" for seat in range(checked_players(self._game, players))]
        if opponent is None:
            if seat is not None:
                raise InputError("`seat` is the seat that a house bot leaves free, so it needs `opponent`.")
            self._opponent, self.possible_agents = None, self._names[:]
        else:
            self._opponent = one_of(self._game.house_bots, opponent, "house bot")
            self.possible_agents = [self._names[checked_seat(0 if seat is None else seat, len(self._names))]]
        self.render_mode = None if render_mode is None else one_of(_RENDER_MODES, render_mode, "render mode")
        self.metadata = {"name": game, "render_modes": list(_RENDER_MODES), "is_parallelizable": False}
        # Each agent has spaces of its own, since a space holds a random generator.
        arrays = self._game.arrays()
        self.observation_spaces = {agent: _observation_space(arrays) for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(arrays.action_count) for agent in self.possible_agents}
        self._seed: int | None = None
        self._deal = 0

    @property
    def _game(self) -> Engine:
        return games.get(self._game_name)

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start deal 0 of the seed, or with no seed the next deal. `options` is not used."""
        if seed is not None:
            self._seed, self._deal = checked_seed(seed), 0
        elif self._seed is None:
            # Not drawn sooner, or the copies of a new environment would all play the same deals.
            self._seed = secrets.randbits(64)
        else:
            self._deal += 1
        self._luck = DealRng(self._seed, self._game_name, self._deal)
        self._state = self._game.start(self._rules, len(self._names))
        self._house_matches = {
            seat: Match(
                game=self._game_name,
                seat=seat,
                players=len(self._names),
                seed=bot_seed(self._seed, self._deal, seat),
            )
            for seat, name in enumerate(self._names)
            if name not in self.possible_agents
        }
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self.agent_selection = self.agents[0]
        self._advance()

    def view(self, agent: str) -> Any:
        """Return the view that a bot in the agent's seat would get."""
        if self._seed is None:
            raise RuntimeError("Call reset() before view().")
        return self._game.view(self._state, self._seat_of(agent))

    def observe(self, agent: str) -> Observation:
        seat = self._seat_of(agent)
        legal = self._legal if seat == self._state.to_move else []
        return observation_of(self._game.arrays(), self._state, seat, legal)

    def _seat_of(self, agent: str) -> int:
        return self._names.index(one_of(self.possible_agents, agent, "agent"))

    def step(self, action: SupportsIndex | None) -> None:
        """Play the selected agent's action. A masked action raises ValueError and changes nothing."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        index = index_among(self._legal, action, self._state.to_move)
        self._state.play(self._state.legal_moves()[index])
        self._advance()

    def _advance(self) -> None:
        state = self._state
        while state.to_move == CHANCE or state.to_move in self._house_matches:
            if state.to_move == CHANCE:
                state.resolve(state.draw(self._luck))
            else:
                state.play(state.legal_moves()[self._house_choice(state.to_move)])
        self._legal = self._game.arrays().actions(state)
        if state.to_move == OVER:
            self._finish()
        else:
            self.agent_selection = self._names[state.to_move]
        if self.render_mode == "human":
            self.render()

    def _house_choice(self, seat: int) -> int:
        """Return the index of the move that the house bot makes, which is the one that it makes in a run."""
        folder = "" if self._opponent == "random" else f".{self._game.field}"
        choose = import_module(f"tourney_bots{folder}.{self._opponent}").choose
        view = self._game.view(self._state, seat)
        choice = choose(view, self._house_matches[seat])
        return choice if isinstance(choice, int) else list(view.legal_moves).index(choice)

    def _finish(self) -> None:
        """Give every agent its reward, and end the episode.

        A stall is an ending of the rules, with a result, so it terminates and does not truncate.
        """
        ranks, scores, stalled = self._state.placings()
        ending = "stalled" if stalled else "finished"
        for agent in self.agents:
            seat = self._seat_of(agent)
            self.rewards[agent] = reward_of(ranks, seat)
            self.terminations[agent] = True
            self.infos[agent] = {"rank": ranks[seat], "score": scores[seat], "ending": ending}
        self._accumulate_rewards()

    def render(self) -> str | None:
        """Show the position as the selected agent sees it."""
        if self.render_mode is None:
            warnings.warn('There is nothing to render without render_mode="ansi" or "human".', stacklevel=2)
            return None
        position = self._game.describe_view(self.view(self.agent_selection), self._names)
        text = f"{position}\n{self._status()}"
        if self.render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None

    def _status(self) -> str:
        if self._state.to_move != OVER:
            return f"{self.agent_selection} is to move"
        ranks, scores, stalled = self._state.placings()
        places = (
            f"{rank}. {agent} with {counted(score, *self._game.score_unit)}"
            for rank, agent, score in sorted(zip(ranks, self._names, scores, strict=True))
        )
        return f"{'Stalled' if stalled else 'Finished'}: {', '.join(places)}"

    def close(self) -> None:
        """Do nothing.

        There is nothing to release, but PettingZoo wants this method of every environment that renders.
        """


def _observation_space(arrays: Arrays) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(0, highs(arrays), dtype=np.float32),
        action_mask=spaces.Box(0, 1, (arrays.action_count,), np.int8),
    )
