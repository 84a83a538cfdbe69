"""Plays many matches in step, and turns them into lessons."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scripts.fit_balloon_cup.learning import Lessons
from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER
from tourney.games.balloon_cup import codec
from tourney.games.balloon_cup.rules.events import WonTile
from tourney.games.balloon_cup.rules.state import State
from tourney.games.balloon_cup.value.features import Floats
from tourney.games.balloon_cup.value.judge import best_by_move
from tourney.games.balloon_cup.value.network import Weights, evaluate
from tourney.games.balloon_cup.value.prospects import ProspectSet, blind_choice, question_of
from tourney.games.balloon_cup.value.rows import ROW, next_to_place, row_of
from tourney.model import share_beaten

Array = NDArray[Any]

Policy = Callable[[Sequence[State]], tuple[list[int], Array]]
"""Chooses the index of a move in each position, and returns those with the movers' blind rows after them."""


class Moves(NamedTuple):
    seats: Array
    rows: Array
    """Each mover's blind row after its move."""
    winners: Array
    """By tile: the seat that the move gave it to, or NaN."""


class Moment(NamedTuple):
    """A move or a step of chance in some of the matches, with the open rows after it."""

    matches: Array
    seats: Array
    rows: Array
    moves: Moves | None = None


def new_matches(name: str, options: Mapping[str, Any], count: int) -> list[State]:
    game = games.get(name)
    rules = game.rules(game.complete_rules(options))
    return [codec.start(rules, 2) for _ in range(count)]


def best_play(blind: Weights, exploration: float, generator: np.random.Generator) -> Policy:
    """Make the policy that plays the blind network's best move, or any move with the chance `exploration`."""

    def choose(states: Sequence[State]) -> tuple[list[int], Array]:
        choices = [blind_choice(question_of(state, look_further=False)) for state in states]
        picks = [
            int(generator.integers(len(values)))
            if generator.random() < exploration
            else max(values, key=values.__getitem__)
            for values in best_by_move(partial(evaluate, blind), choices)
        ]
        rows = map(_row_after, choices, picks)
        return picks, np.frombuffer(b"".join(rows), ROW)

    return choose


def _row_after(choice: ProspectSet, move: int) -> bytes:
    """Return the row of a move. A move that ends the match teaches nothing, and gets a row of zeros."""
    if not choice.prospects[move].row:
        return bytes(ROW.itemsize)
    start = ROW.itemsize * sum(bool(prospect.row) for prospect in choice.prospects[:move])
    return choice.rows[start : start + ROW.itemsize]


def play(matches: Sequence[State], policy: Policy, generator: np.random.Generator) -> Iterator[Moment]:
    """Play all the matches to their ends. Their moves come together, so that a network gets large batches."""
    random = Random(int(generator.integers(2**63)))
    while running := [index for index, state in enumerate(matches) if state.to_move != OVER]:
        drawing = [index for index in running if matches[index].to_move == CHANCE]
        states = [matches[index] for index in drawing or running]
        for state in states if drawing else ():
            state.resolve(state.draw_at_random(random))
        moves = None if drawing else _make_moves(states, policy)
        seats = list(map(next_to_place, states))
        rows = np.frombuffer(b"".join(map(row_of, states, seats)), ROW)
        yield Moment(np.array(drawing or running), np.array(seats), rows, moves)


def _make_moves(states: Sequence[State], policy: Policy) -> Moves:
    movers, (picks, rows) = np.array([state.seat for state in states]), policy(states)
    winners = np.full((len(states), 4), np.nan)
    for state, pick, of_tiles in zip(states, picks, winners, strict=True):
        state.events.clear()
        state.play(state.legal_moves()[pick])
        for event in state.events:
            if isinstance(event, WonTile):
                of_tiles[event.tile - 1] = event.seat
    return Moves(movers, rows, winners)


def first_seats_scores(matches: Sequence[State]) -> Floats:
    return np.array([share_beaten(state.placings().ranks, 0) for state in matches], np.float32)


def lessons_of(
    matches: Sequence[State],
    steps: list[Moment],
    weights: Weights,
    trace: float,
    generator: np.random.Generator,
) -> tuple[Lessons, Lessons]:
    """Return the lessons of finished matches for the open network, and for the blind one.

    Both learn the open network's TD(lambda) returns (Sutton, 1988), with `trace` as lambda. They are worked
    out for seat 0 from the last step back, and then turned to the seat of each row. Neighbouring steps teach
    much the same, so the open network sees only half of them.
    """
    seen = [generator.random(len(step.rows)) < 0.5 for step in steps]
    rows = [step.rows.compress(is_seen) for step, is_seen in zip(steps, seen, strict=True)]
    forecasts = np.split(evaluate(weights, joined_rows(rows)), np.cumsum(list(map(len, rows))))[:-1]
    ahead = first_seats_scores(matches)
    tiles_ahead = np.full((len(matches), 4), np.nan, np.float32)
    goes_on = np.zeros(len(matches), bool)
    for_open, for_blind = [], []
    for step, is_seen, forecast in reversed(list(zip(steps, seen, forecasts, strict=True))):
        chosen, teaches = step.matches, goes_on[step.matches]
        for_open.append(
            _lessons(step.rows, step.seats, ahead[chosen], tiles_ahead[chosen], is_seen & teaches)
        )
        error = _turned(forecast, step.seats[is_seen]) - ahead[chosen[is_seen]]
        ahead[chosen[is_seen]] += (1 - trace) * error * teaches[is_seen]
        if moves := step.moves:
            for_blind.append(_lessons(moves.rows, moves.seats, ahead[chosen], tiles_ahead[chosen], teaches))
            tiles_ahead[chosen] = np.where(np.isnan(moves.winners), tiles_ahead[chosen], 1 - moves.winners)
        goes_on[chosen] = True
    return joined(for_open), joined(for_blind)


def _lessons(rows: Array, seats: Array, wins: Floats, tile_wins: Floats, kept: Array) -> Lessons:
    return Lessons(rows.compress(kept), _turned(wins, seats)[kept], _turned(tile_wins, seats[:, None])[kept])


def _turned(chances: Floats, seats: Array) -> Floats:
    """Turn seat 0's chances into those of the given seats, or the reverse."""
    turned: Floats = np.abs(seats.astype(np.float32) - chances)
    return turned


def joined(lessons: list[Lessons]) -> Lessons:
    rows, wins, tile_wins = zip(*lessons, strict=True)
    return Lessons(joined_rows(list(rows)), np.concatenate(wins), np.concatenate(tile_wins))


def joined_rows(rows: list[Array]) -> Array:
    """Join arrays of rows as bytes, since numpy would copy them field by field."""
    return np.concatenate([some.view(np.uint8) for some in rows]).view(ROW)
