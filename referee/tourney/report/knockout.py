"""Reads a knockout's bracket from a run, and ranks its bots by the round that they reached."""

from collections.abc import Mapping
from dataclasses import replace

from tourney.ratings import Ratings
from tourney.ratings.table import ranks_of
from tourney.schedule.knockout import Bracket
from tourney.schedule.timeline import Timeline
from tourney.store import RunReader

_LAST_ROUNDS = ("Final", "Semi-finals", "Quarter-finals")


def bracket_of(run: RunReader) -> Bracket | None:
    """Return the bracket as far as it is played, or None if the run is no knockout."""
    return Timeline(run).follow().bracket if run.config.schedule.kind == "knockout" else None


def round_names(bracket: Bracket) -> list[str]:
    """Return the name of every round, the first round first."""
    early = [f"Round {number}" for number in range(1, bracket.depth - len(_LAST_ROUNDS) + 1)]
    return [*early, *reversed(_LAST_ROUNDS[: bracket.depth])]


def rounds_reached(run: RunReader) -> dict[int, int] | None:
    """Return how many rounds each bot that is not banned has come through, or None if it is no knockout."""
    if not (bracket := bracket_of(run)):
        return None
    banned = run.catalogue.banned()
    return {bot: rounds for bot, rounds in bracket.rounds_survived().items() if bot not in banned}


def ranks_by_round(run: RunReader, reached: Mapping[int, int], *, graded: bool) -> dict[int, int]:
    """Return each bot's rank. Those that went out in one round share it. `graded` gives house bots none."""
    bots = run.config.bots
    return ranks_of({bot: rounds for bot, rounds in reached.items() if not (graded and bots[bot].house)}, 0)


def in_knockout_order(run: RunReader, ratings: Ratings, reached: Mapping[int, int]) -> Ratings:
    """Return ratings whose rows are ranked by the bracket. Neighbours then have no gap to be settled."""
    ranks = ranks_by_round(run, reached, graded=ratings.graded)
    rows = sorted(ratings.rows, key=lambda row: (-reached[row.bot], row.bot))
    ranked = tuple(replace(row, rank=ranks.get(row.bot), gap=None) for row in rows)
    return replace(ratings, rows=ranked, settled=False, matches_to_settle=None)
