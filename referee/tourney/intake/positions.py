"""Defines a saved position, which needs no run, and takes one from a stored match."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tourney._errors import InputError
from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER, Engine, State
from tourney.engine.chance import bot_seed
from tourney.engine.starts import StartMaker, choice_at, choices, take
from tourney.model import Start

if TYPE_CHECKING:
    from tourney.store import RunReader


@dataclass(frozen=True)
class SavedSeat:
    """What the bot of one seat was told beside its views."""

    bot: str
    seed: int
    params: Mapping[str, Any]
    move_time: float
    bank: float


@dataclass(frozen=True)
class SavedPosition:
    """The moment before a move, with all that led there."""

    entry: GameEntry
    seats: tuple[SavedSeat, ...]
    steps: tuple[int, ...]
    """The moves and outcomes so far, each as its index among the `choices` of its moment."""
    start_steps: int = 0
    """How many of the steps are the start of the match, for which no bot was asked."""
    played: int | None = None
    """The index of the move that the bot made here, if it made one."""

    @property
    def game(self) -> Engine:
        return games.of(self.entry)

    @property
    def starter(self) -> StartMaker:
        return starter_of(self.entry)

    def state(self) -> State:
        """Return the position itself, made anew."""
        return self.starter.after(self.steps)

    @cached_property
    def mover(self) -> int:
        """The seat to move."""
        return self.state().to_move

    @cached_property
    def move_number(self) -> int:
        """The number of the move that is next, counted from 1 over all seats."""
        state, number = self.starter.after(()), 1
        for index in self.steps:
            number += state.to_move != CHANCE
            take(state, choice_at(state, index))
        return number

    def as_start(self) -> Start:
        return Start.from_steps([self.steps])


def starter_of(entry: GameEntry) -> StartMaker:
    game = games.of(entry)
    return StartMaker(game, game.rules(entry.rules), entry.players)


def position_in(run: "RunReader", match: int, move: int) -> SavedPosition:
    """Return the position before a move of a stored match. Moves count from 1, over all seats.

    It has the names and the params that `run` shows. After a forfeit, the move that was never made counts.
    """
    # Whatever reads a config imports this module, and seldom needs protobuf or the store.
    from tourney.engine.replay import Replay
    from tourney.store.selection import replayable

    result = run.result(match)
    record = replayable(run, result)
    replay, steps, played = Replay(record), [], None
    for step in replay:
        index = choices(replay.state).index(step.choice)
        if step.seat != CHANCE and step.move_number == move:
            has_faulted = any(each.seat == step.seat and each.after_moves < move for each in record.faults)
            played = None if has_faulted or step.in_start else index
            break
        steps.append(index)
    else:
        last = len(record.thinking_us) + (replay.state.to_move not in (CHANCE, OVER))
        if move != last or move == len(record.thinking_us):
            moves = f"Its moves count from 1 to {last}" if last else "It has no moves"
            raise InputError(f"match {match} has no move {move}. {moves}.")
    seed, bots = run.seed_of(match), [run.config.bots[bot] for bot in result.bots]
    seats = (
        SavedSeat(
            bot.name,
            bot_seed(seed, record.deal, seat, record.redeal),
            bot.params,
            bot.limits.move,
            bot.limits.bank,
        )
        for seat, bot in enumerate(bots)
    )
    entry = replace(run.config.games[result.game], start=None)
    return SavedPosition(entry, tuple(seats), tuple(steps), min(record.start_steps, len(steps)), played)
