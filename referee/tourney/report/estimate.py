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
    return schedules[0] | {
        "bots": estimate.bots,
        "workers": workers,
        "moves": estimate.moves,
        "schedules": schedules,
        "fits": fits and _written(fits.schedule),
    }


def lines(config: Config, estimate: Estimate, workers: int, width: int) -> Iterator[str]:
    own, on_workers = estimate.costs[0], f"on {counted(workers, 'worker')}"
    matches = counted(own.matches, "match", "matches")
    yield from layout.paragraph(
        f"With {counted(estimate.bots, 'bot')}, this config has up to {matches}. "
        f"If every move takes its {config.limits.move * 1000:,g} ms, that is about {_hours(own.seconds)} CPU "
        f"hours, or {duration(own.seconds / workers)} {on_workers}.",
        width,
    )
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


def _cells(cost: Cost, workers: int) -> list[str]:
    time = duration(cost.seconds / workers) if cost.is_possible else "too many tables"
    hours = map(_hours, (cost.seconds, cost.seconds_with_banks))
    return [f"{cost.matches:,}", _written(cost.schedule), *hours, time]


def _advice(estimate: Estimate, workers: int) -> str:
    own, night = estimate.costs[0], f"{duration(_A_NIGHT)} on {counted(workers, 'worker')}"
    if own.is_possible and own.seconds <= workers * _A_NIGHT:
        return f"This config's schedule fits into {night}."
    if fits := estimate.largest_within(workers * _A_NIGHT):
        return f"`schedule: {_written(fits.schedule)}` fits into {night}. This config's does not."
    return f"No schedule that ranks all bots fits into {night}. Lower `limits.move`, or use more workers."


def _hours(seconds: float) -> str:
    """Write seconds as hours, to two significant digits."""
    return figure(float(f"{seconds / _HOUR:.2g}"))


def _written(schedule: Schedule) -> str:
    """Return a schedule as a config writes it."""
    settings = {
        "swiss": f"{{rounds: {schedule.rounds}}}",
        "sample": f"{{matches_per_bot: {schedule.matches_per_bot}}}",
        "gauntlet": f"[{', '.join(schedule.challengers)}]",
    }
    return f"{{{schedule.kind}: {settings[schedule.kind]}}}" if schedule.kind in settings else schedule.kind
