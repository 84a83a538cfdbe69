"""Writes the estimate of what each schedule costs, for a terminal and as JSON."""

from collections.abc import Iterator
from typing import Any

from tourney._text import counted, duration, listed
from tourney.config.model import Config, Schedule
from tourney.report import layout
from tourney.report.words import figure
from tourney.runner.estimate import Cost, Estimate

_HOUR = 3600
_A_NIGHT = 12 * _HOUR


def as_json(estimate: Estimate, workers: int) -> dict[str, Any]:
    fits = estimate.largest_within(workers * _A_NIGHT)
    schedules = [
        {
            "schedule": _written(cost.schedule),
            "matches": cost.matches,
            "cpu_seconds": cost.seconds,
            "cpu_seconds_with_banks": cost.seconds_with_banks,
            "possible": cost.is_possible,
        }
        for cost in estimate.costs
    ]
    adaptive = dict.fromkeys(schedules[0]) | {"schedule": "adaptive", "possible": True}
    return (adaptive if estimate.is_adaptive else schedules[0]) | {
        "bots": estimate.bots,
        "workers": workers,
        "moves": estimate.moves,
        "schedules": schedules,
        "fits": fits and _written(fits.schedule),
    }


def lines(config: Config, estimate: Estimate, workers: int, width: int) -> Iterator[str]:
    on_workers = f"on {counted(workers, 'worker')}"
    yield from layout.paragraph(_opening(config, estimate, workers), width)
    yield ""
    header = ["matches", "schedule", "CPU hours", "with banks", on_workers]
    yield from layout.grid(header, [_cells(cost, workers) for cost in estimate.costs], width)
    yield ""
    yield from layout.paragraph(_advice(estimate, workers), width)
    lengths = listed([f"{moves:,.0f} moves in {name}" for name, moves in estimate.moves.items()])
    yield from layout.paragraph(
        f"Between house bots, a match has about {lengths}. Aimless bots may need many more. `with banks` is "
        "the time if every bot also uses up its bank. No entry was started, and nothing was stored.",
        width,
        dim=True,
    )


def _opening(config: Config, estimate: Estimate, workers: int) -> str:
    first, bots = estimate.costs[0], counted(estimate.bots, "bot")
    at_worst, on_workers = (
        f"If every move takes its {config.limits.move * 1000:,g} ms",
        f"on {counted(workers, 'worker')}",
    )
    if estimate.is_adaptive:
        rate = _rounded(workers * _HOUR * first.matches / first.seconds)
        return (
            f"This league chooses its matches, and plays as long as you let it. {at_worst}, it plays "
            f"about {rate} matches an hour {on_workers}. A final of {bots} would take:"
        )
    matches = counted(first.matches, "match", "matches")
    return (
        f"With {bots}, this config has up to {matches}. {at_worst}, that is about "
        f"{_hours(first.seconds)} CPU hours, or {duration(first.seconds / workers)} {on_workers}."
    )


def _cells(cost: Cost, workers: int) -> list[str]:
    time = duration(cost.seconds / workers) if cost.is_possible else "too many tables"
    hours = map(_hours, (cost.seconds, cost.seconds_with_banks))
    return [f"{cost.matches:,}", _written(cost.schedule), *hours, time]


def _advice(estimate: Estimate, workers: int) -> str:
    own, night = estimate.costs[0], f"{duration(_A_NIGHT)} on {counted(workers, 'worker')}"
    if not estimate.is_adaptive and own.is_possible and own.seconds <= workers * _A_NIGHT:
        return f"This config's schedule fits into {night}."
    if fits := estimate.largest_within(workers * _A_NIGHT):
        advice = f"`schedule: {_written(fits.schedule)}` fits into {night}."
        return advice if estimate.is_adaptive else f"{advice} This config's does not."
    return f"No schedule that ranks all bots fits into {night}. Lower `limits.move`, or use more workers."


def _hours(seconds: float) -> str:
    return _rounded(seconds / _HOUR)


def _rounded(number: float) -> str:
    """Write a number to two significant digits."""
    return figure(float(f"{number:.2g}"))


def _written(schedule: Schedule) -> str:
    """Return a schedule as a config writes it."""
    settings = {
        "swiss": f"{{rounds: {schedule.rounds}}}",
        "sample": f"{{matches_per_bot: {schedule.matches_per_bot}}}",
        "gauntlet": f"[{', '.join(schedule.challengers)}]",
    }
    return f"{{{schedule.kind}: {settings[schedule.kind]}}}" if schedule.kind in settings else schedule.kind
