"""Makes the page of a tuning: its verdict, which params mattered, and each param's path."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from tourney.config.ranges import Range, Span, is_number
from tourney.store.lock import is_locked
from tourney.tuning import folder
from tourney.tuning.folder import Tuning
from tourney.tuning.summary import Summary
from tourney.tuning.words import argument, opposition, range_text
from tourney.web.charts import Axis
from tourney.web.frames import Json
from tourney.web.page import page, render
from tourney.web.routes import Query, Routes, digest

_MOST_LEVELS = 10


class _Path(NamedTuple):
    """A param's chart. Heights are percentages."""

    levels: list[tuple[float, str]]
    line: str
    band: str
    """The band in which the candidates lay. It is empty for a choice."""


def routes(path: Path) -> Routes:
    """Return the routes of a page that follows the tuning in a folder."""
    folder.read(path)  # A damaged tuning is refused before anything is served.

    def news(query: Query) -> Json:
        markup = _overview(folder.read(path))
        return {} if query.get("known") == digest(markup) else {"edition": digest(markup), "markup": markup}

    return {"GET /": lambda _: tuning_page(folder.read(path), served=True), "GET /data/overview": news}


def tuning_page(tuning: Tuning, *, served: bool = False) -> str:
    """Return the whole page, which can be read without scripts. A `served` page follows the tuning."""
    setup = {"served": served, "playing": False}
    return page(f"Tuning of {tuning.name}", setup, overview=_overview(tuning))


def _overview(tuning: Tuning) -> Markup:
    settings, summary = tuning.settings, Summary(tuning)
    across = Axis(0, max(tuning.matches, 1))
    names = [*summary.mattered, *(name for name in settings.ranges if name not in summary.mattered)]
    params = [
        {
            "name": name,
            "range": range_text(settings.ranges[name]),
            "start": argument(settings.start[name]),
            "tuned": argument(tuning.params[name]),
            "effect": summary.effects[name],
            "path": _path(tuning, name, across),
        }
        for name in names
    ]
    return render(
        "templates/tuning.html",
        tuning=tuning,
        is_running=is_locked(tuning.path),
        summary=summary,
        opposition=opposition(settings),
        params=params,
        largest=max((summary.effects[name].size for name in summary.mattered), default=0) or 1,
        across=across,
    )


def _path(tuning: Tuning, name: str, across: Axis) -> _Path:
    values, index = tuning.settings.ranges[name], list(tuning.settings.ranges).index(name)

    def point(matches: int, value: object) -> str:
        return f"{across.place(matches)} {100 - _height(values, value):.2f}"

    matches, estimate = tuning.settings.probe_matches, tuning.settings.start[name]
    line, lows, highs = [point(0, estimate)], [], []
    for generation in tuning.generations:
        before, matches = matches, matches + 2 * generation.deals
        if not isinstance(values, Span) or values.whole:
            line.append(point(matches, estimate))  # It jumps, and takes no value between.
        line.append(point(matches, estimate := generation.estimate[index]))
        if isinstance(values, Span):
            tried = [each[index] for pair in generation.pairs for each in (pair.first, pair.second)]
            lows += [point(end, min(tried)) for end in (before, matches)]
            highs += [point(end, max(tried)) for end in (before, matches)]
    levels = [(_height(values, value), _label(value, values)) for value in _levels(values, estimate)]
    return _Path(levels, "M" + "L".join(line), "M" + "L".join(lows + highs[::-1]) if lows else "")


def _height(values: Range, value: Any) -> float:
    if isinstance(values, Span):
        return round(100 * (values.place(value) if is_number(value) else 0.5), 2)
    place = values.index(value if value in values else values.middle)
    return round(100 * (place + 0.5) / len(values.values), 2)


def _levels(values: Range, estimate: object) -> Sequence[Any]:
    if not isinstance(values, Span):
        return [each for each in values.values if len(values.values) <= _MOST_LEVELS or each == estimate]
    if values.log and values.high / values.low > 20:
        powers = Axis(math.log10(values.low), math.log10(values.high)).ticks()
        return [10**power for power in powers if power % 1 == 0]
    ticks = [tick for tick in Axis(values.low, values.high).ticks() if not (values.whole and tick % 1)]
    return ticks if len(set(ticks)) > 1 else [values.low, values.high]


def _label(value: Any, values: Range) -> str:
    return f"{value:g}" if isinstance(values, Span) else argument(value)
