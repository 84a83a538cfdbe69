"""Plays moves out to the end of the match, which checks the value function by other means."""

from collections.abc import Callable, Sequence
from importlib import import_module
from math import sqrt
from random import Random
from statistics import fmean, stdev
from typing import NamedTuple

from tourney.engine.base import CHANCE, OVER, Engine, State
from tourney.engine.chance import DealRng
from tourney.sdk import Match
from tourney.sdk._answering import index_of

_Policy = Callable[[State, Random], int]
_Z_95 = 1.96


class PlayedOut(NamedTuple):
    """What the playouts of one move gave. The fields are JSON keys."""

    wins: float
    """The share of the playouts that the mover won. A shared win is split."""
    gap: float
    """This move's share of wins, minus the share of the first move that was played out."""
    gap_error: float
    """Half the width of the gap's 95% interval."""


def playout_bot(game: Engine) -> str:
    """Name the house bot that makes every further move of a playout."""
    return "greedy" if game.events_tell_all and "greedy" in game.house_bots else "random"


def play_out(
    game: Engine, state: State, indexes: Sequence[int], count: int, advance: Callable[[int], None]
) -> list[PlayedOut]:
    """Play each of the moves out `count` times, at least twice. All moves meet the same chance.

    What the mover cannot see is dealt anew for each playout, if the game can do that.
    """
    seat, policy = state.to_move, _policy(game)
    view = game.view(state, seat)
    wins: list[list[float]] = [[] for _ in indexes]
    for number in range(count):
        world = game.sample(view, Random(number)) if game.has_sample else state
        luck = DealRng(0, "playout", number)
        for own, index in zip(wins, indexes, strict=True):
            after = world.copy()
            after.play(after.legal_moves()[index])
            ranks = _ranks_at_the_end(after, policy, luck, Random(f"moves/{number}"))
            own.append((ranks[seat] == 1) / ranks.count(1))
        advance(1)
    gaps = [[mine - first for mine, first in zip(own, wins[0], strict=True)] for own in wins]
    return [
        PlayedOut(fmean(own), fmean(gap), _Z_95 * stdev(gap) / sqrt(count))
        for own, gap in zip(wins, gaps, strict=True)
    ]


def _policy(game: Engine) -> _Policy:
    if playout_bot(game) == "random":
        return lambda state, random: random.randrange(len(state.legal_moves()))
    choose, match = import_module(f"tourney_bots.{game.field}.greedy").choose, Match()

    def greedy(state: State, random: Random) -> int:
        view = game.view(state, state.to_move)
        return index_of(choose(view, match), view)

    return greedy


def _ranks_at_the_end(state: State, policy: _Policy, luck: DealRng, random: Random) -> tuple[int, ...]:
    while state.to_move != OVER:
        if state.to_move == CHANCE:
            state.resolve(state.draw(luck))
        else:
            state.play(state.legal_moves()[policy(state, random)])
    return state.placings().ranks
