"""The front page: ratings, their charts, and faults. It needs no script, so a mail reader shows it too."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from tourney._text import gist
from tourney.ratings import Estimate, HeadToHead, Upset, history, upsets
from tourney.report.grade_sheet import about_score
from tourney.report.grades import grades
from tourney.report.leaderboard import Leaderboard
from tourney.report.words import about_run, about_table, describe_entry
from tourney.store import FaultCount, RunReader
from tourney.web import charts
from tourney.web.entrants import entrants
from tourney.web.page import render

_HISTORY_POINTS = 24
# Each point of the history rates its matches afresh, so a long run gets fewer.
_HISTORY_MATCHES = 3_000_000
_LEAST_HISTORY_POINTS = 6


def greatest_upsets(table: Leaderboard) -> list[tuple[int, Upset]]:
    """Return the upsets, each with its match's id."""
    return [(int(table.ids[upset.row]), upset) for upset in upsets(table.results, table.ratings)]


def overview(
    reader: RunReader,
    tables: Sequence[Leaderboard],
    replays: Collection[int] | None = None,
    redact: Callable[[str], str] = str,
) -> Markup:
    """Link to the matches in `replays`, or to all. Apply `redact` to what bots wrote."""
    config = reader.config
    left_out = [(entry.name, redact(entry.reason)) for entry in config.left_out]
    # Those on left-out entries come first, and get a panel of their own.
    remarks = about_run(reader)[len(left_out) :]
    return render(
        "templates/overview.html",
        config=config,
        stored=sum(len(table.ids) for table in tables),
        total=reader.total,
        played_with=reader.version,
        remarks=[redact(remark.text) for remark in remarks if remark.is_warning],
        footnotes=[redact(remark.text) for remark in remarks if not remark.is_warning],
        overall=grades(reader, tables) if config.contest and len(tables) > 1 else None,
        about_score=about_score,
        league=reader.league,
        entrants=entrants(reader, tables, redact),
        sections=[_section(reader, game, table) for game, table in enumerate(tables)],
        left_out=[(name, gist(reason), reason) for name, reason in left_out],
        faults=[faults_in_detail(reader, count, redact) for count in reader.fault_counts()],
        replays=replays,
    )


@dataclass(frozen=True)
class _Section:
    title: str
    table: Leaderboard
    sentences: list[str]
    upsets: list[tuple[int, Upset]]
    rating_axis: charts.Axis
    meetings: dict[tuple[int, int], HeadToHead]
    history: charts.History | None
    seats: Sequence[Estimate]
    seat_axis: charts.Axis
    move_times: list[charts.MoveTimes]
    time_axis: charts.TimeAxis | None


def _section(reader: RunReader, game: int, table: Leaderboard) -> _Section:
    ratings = table.ratings
    points = min(_HISTORY_POINTS, max(_LEAST_HISTORY_POINTS, _HISTORY_MATCHES // (ratings.matches or 1)))
    # A league is drawn by versions, since one that was added late has no history by matches.
    snapshots = () if reader.league else history(table.results, ratings.method, points)
    seats = [Estimate(*(min(max(end, 0), 1) for end in seat)) for seat in ratings.seats]
    move_times = charts.move_times(reader.columns(game))
    return _Section(
        title=describe_entry(table.entry),
        table=table,
        sentences=about_table(table),
        upsets=greatest_upsets(table),
        rating_axis=charts.Axis.around(end for row in ratings.standings for end in (row.mu_low, row.mu_high)),
        meetings={(meeting.bot, meeting.opponent): meeting for meeting in ratings.head_to_head},
        history=charts.history_chart(snapshots, [row.bot for row in ratings.standings]),
        seats=seats,
        seat_axis=charts.Axis.around([0.48, 0.52, *(end for seat in seats for end in seat)]),
        move_times=move_times,
        time_axis=charts.TimeAxis(move_times) if move_times else None,
    )


class Faults(NamedTuple):
    """A bot's faults of one kind in one game entry, with the detail of the first."""

    game: int
    bot: int
    kind: str
    times: int
    first_id: int
    summary: str
    detail: str


def faults_in_detail(reader: RunReader, count: FaultCount, redact: Callable[[str], str]) -> Faults:
    first = reader.result(count.first_id)
    detail = redact(next((fault.detail for fault in first.faults if first.bots[fault.seat] == count.bot), ""))
    return Faults(*count, gist(detail), detail)
