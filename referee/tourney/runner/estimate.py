"""Estimates from a config alone how many matches each schedule has, and the most time that they can take."""

from collections.abc import Iterator
from math import ceil, comb, gcd, log2
from statistics import fmean
from time import monotonic
from typing import NamedTuple

from tourney._errors import InputError
from tourney.config.model import Bot, Config, GameEntry, Limits, Schedule
from tourney.engine import registry as games
from tourney.model import Fixture
from tourney.runner.options import Options
from tourney.runner.unstored import UnstoredMatches
from tourney.schedule.pairings import laps_in
from tourney.schedule.plans import MAX_TABLES

_SAMPLED_MATCHES, _SAMPLE_SECONDS = 127, 10.0
_SAMPLE_SIZES = (500, 200, 100, 50, 20)


class Cost(NamedTuple):
    """What one schedule costs. Times are CPU seconds, if every move takes its whole time."""

    schedule: Schedule
    matches: int
    seconds: float
    seconds_with_banks: float
    """The time if every bot also uses up its bank in every match."""
    is_possible: bool
    """Whether a run can have this schedule. It cannot if the schedule has too many tables."""


class Estimate(NamedTuple):
    """What the schedules cost for one number of bots."""

    bots: int
    moves: dict[str, float]
    """For each game entry, the mean number of moves in a match between house bots."""
    costs: list[Cost]
    """The config's own schedule comes first, unless that is adaptive."""
    is_adaptive: bool
    """Whether the config is of a league that chooses its matches, and so has no number of them."""

    def largest_within(self, cpu_seconds: float) -> Cost | None:
        """Return the schedule with most matches that fits into the time. A knockout ranks too few."""
        ranking = (cost for cost in self.costs if cost.is_possible and cost.schedule.kind != "knockout")
        fitting = (cost for cost in ranking if cost.seconds <= cpu_seconds)
        return max(fitting, key=lambda cost: cost.matches, default=None)


def estimate(config: Config, own: Schedule | None, bots: int) -> Estimate:
    """Estimate the config's `own` schedule and the usual others, for bots that all play every game."""
    if bots < (seats := max(entry.players for entry in config.games)):
        raise InputError(f"a table has {seats} seats, so --entrants must make at least {seats} bots.")
    moves = {entry.name: _moves_in_a_match(entry) for entry in config.games}
    limits, costs = config.limits, []
    for schedule in dict.fromkeys([*filter(None, [own]), *_usual_schedules(config, bots)]):
        sizes = [_size(schedule, entry.players, bots, config.matches) for entry in config.games]
        parts = [(entry, matches) for entry, (_, matches) in zip(config.games, sizes, strict=True)]
        seconds = sum(matches * moves[entry.name] * limits.move for entry, matches in parts)
        banks = sum(matches * entry.players * limits.bank for entry, matches in parts)
        is_possible = all(tables <= MAX_TABLES for tables, _ in sizes)
        costs.append(Cost(schedule, sum(n for _, n in parts), seconds, seconds + banks, is_possible))
    return Estimate(bots, moves, costs, is_adaptive=own is None)


def _usual_schedules(config: Config, bots: int) -> Iterator[Schedule]:
    yield Schedule()
    yield Schedule("swiss", rounds=ceil(log2(bots)) + 2)
    yield from (Schedule("sample", matches_per_bot=size) for size in _SAMPLE_SIZES)
    if [entry.players for entry in config.games] == [2]:
        yield Schedule("knockout")


def _size(schedule: Schedule, seats: int, bots: int, matches: int) -> tuple[int, int]:
    """Return the tables that one game entry must list beforehand, and the most matches that it has."""
    of_a_table = seats * laps_in(matches, seats)
    if schedule.kind == "swiss":
        return 0, schedule.rounds * laps_in(bots, seats) * of_a_table
    if schedule.kind == "sample":
        sweeps = seats // gcd(bots, seats)
        return 0, bots * sweeps * laps_in(schedule.matches_per_bot, sweeps * seats)
    if schedule.kind == "knockout":
        return 0, (bots - 1) * 2 * of_a_table
    others = max(0, bots - len(schedule.challengers)) if schedule.kind == "gauntlet" else 0
    tables = comb(bots, seats) - comb(others, seats)
    return tables, tables * of_a_table


def _moves_in_a_match(entry: GameEntry) -> float:
    """Play a few matches between house bots, and return their mean number of moves.

    Random play would not do: in Pickomino it takes eight times as many.
    """
    offered = games.of(entry).house_bots
    name = "planner" if "planner" in offered else offered[-1]
    limits = Limits(move=_SAMPLE_SECONDS)
    bots = tuple(
        Bot(f"{name}-{n}", house=name, games=(entry.name,), limits=limits) for n in range(entry.players)
    )
    lengths: list[int] = []
    with UnstoredMatches(Config("", (entry,), bots, 0, workers=1), Options(), luck=False) as matches:
        enough_at = monotonic() + _SAMPLE_SECONDS
        while not lengths or (len(lengths) < _SAMPLED_MATCHES and monotonic() < enough_at):
            ids = range(len(lengths), 2 * len(lengths) + 1)
            matches.add(Fixture(id_ + 1, 0, id_, tuple(range(entry.players))) for id_ in ids)
            lengths += [sum(played.result.moves) for played in matches.take([id_ + 1 for id_ in ids])]
    return fmean(lengths)
