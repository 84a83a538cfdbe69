"""Plays many matches in step, and turns them into lessons."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from scripts.fit_balloon_cup import compiled_rows
from scripts.fit_balloon_cup.compiled_features import features_of
from scripts.fit_balloon_cup.compiled_rows import PROSPECT, Array
from scripts.fit_balloon_cup.learning import Lessons
from tourney.game import _registry as games
from tourney.game._engine import CHANCE, OVER
from tourney.games.balloon_cup.compiled import rules
from tourney.games.balloon_cup.value.features import Floats
from tourney.games.balloon_cup.value.network import Weights, evaluate
from tourney.games.balloon_cup.value.rows import ROW

_MOST_MOVES = 200

Policy = Callable[[Array, Array], tuple[Array, Array]]
"""For the matches and the indexes of those that wait for a move: the actions, and their blind rows."""


class Moves(NamedTuple):
    seats: Array
    rows: Array
    """Each mover's blind row after its move."""
    winners: Array
    """By tile: the seat that the move gave it to, or NaN."""


class Step(NamedTuple):
    """A move or a step of chance in some of the matches, with the open rows after it."""

    matches: Array
    seats: Array
    rows: Array
    moves: Moves | None = None


def rules_of(name: str, options: Mapping[str, Any]) -> Any:
    game = games.get(name)
    return game.rules({key: option.default for key, option in game.options.items()} | dict(options))


def new_matches(name: str, options: Mapping[str, Any], count: int, generator: np.random.Generator) -> Array:
    seeds = generator.integers(2**64, size=count, dtype=np.uint64)
    matches = rules.new_matches(rules_of(name, options), 2, seeds)
    compiled_rows.set_up(matches)
    return matches


def best_play(blind: Weights, exploration: float, generator: np.random.Generator) -> Policy:
    """The move that the blind network likes best; or any move, with the chance `exploration`."""

    def choose(matches: Array, chosen: Array) -> tuple[Array, Array]:
        rows, prospects = (np.empty(len(chosen) * _MOST_MOVES, kind) for kind in (ROW, PROSPECT))
        starts = compiled_rows.write_prospects(matches, chosen, rows, prospects)
        exact, counts = prospects["exact"][: starts[-1]], np.diff(starts)
        values = np.where(np.isnan(exact), evaluate(blind, rows[: starts[-1]], features_of), exact)
        best = np.flatnonzero(values == np.maximum.reduceat(values, starts[:-1]).repeat(counts))
        picks = best[np.searchsorted(best, starts[:-1])]
        explores = generator.random(len(chosen)) < exploration
        picks = np.where(explores, starts[:-1] + generator.integers(counts), picks)
        return prospects["action"][picks], rows.take(picks)

    return choose


def play(matches: Array, policy: Policy) -> Iterator[Step]:
    """Play all the matches to their ends. Their moves come together, so that a network gets large batches."""
    while (matches["to_move"] != OVER).any():
        if len(chosen := np.flatnonzero(matches["to_move"] == CHANCE)):
            compiled_rows.take_chance(matches, chosen)
            yield Step(chosen, *_open_rows(matches, chosen))
            continue
        chosen = np.flatnonzero(matches["to_move"] != OVER)
        movers, terrains, cubes = (matches[field][chosen] for field in ("seat", "mountains", "cubes"))
        actions, blind_rows = policy(matches, chosen)
        compiled_rows.make_moves(matches, chosen, actions)
        winners = (matches["cubes"][chosen, 1] != cubes[:, 1]).any(axis=1, keepdims=True)
        tile_winners = np.where(matches["mountains"][chosen] != terrains, winners, np.nan)
        yield Step(chosen, *_open_rows(matches, chosen), Moves(movers, blind_rows, tile_winners))


def _open_rows(matches: Array, chosen: Array) -> tuple[Array, Array]:
    rows, seats = np.empty(len(chosen), ROW), np.empty(len(chosen), np.int64)
    compiled_rows.write_open_rows(matches, chosen, rows, seats)
    return seats, rows


def lessons_of(
    matches: Array, steps: list[Step], weights: Weights, trace: float, generator: np.random.Generator
) -> tuple[Lessons, Lessons]:
    """The lessons of finished matches for the open network, and for the blind one.

    Both learn the open network's TD(lambda) returns (Sutton, 1988), with `trace` as lambda. They are worked
    out for seat 0 from the last step back, and then turned to the seat of each row. Neighbouring steps teach
    much the same, so the open network sees only half of them.
    """
    seen = [generator.random(len(step.rows)) < 0.5 for step in steps]
    rows = [step.rows.compress(is_seen) for step, is_seen in zip(steps, seen, strict=True)]
    forecasts = np.split(evaluate(weights, joined_rows(rows), features_of), np.cumsum(list(map(len, rows))))[
        :-1
    ]
    ahead = compiled_rows.first_seats_scores(matches)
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
    """Seat 0's chances as those of the given seats, or the reverse."""
    turned: Floats = np.abs(seats.astype(np.float32) - chances)
    return turned


def joined(lessons: list[Lessons]) -> Lessons:
    rows, wins, tile_wins = zip(*lessons, strict=True)
    return Lessons(joined_rows(list(rows)), np.concatenate(wins), np.concatenate(tile_wins))


def joined_rows(rows: list[Array]) -> Array:
    """As bytes, since numpy would copy them field by field."""
    return np.concatenate([some.view(np.uint8) for some in rows]).view(ROW)
