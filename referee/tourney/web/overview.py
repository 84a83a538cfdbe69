"""Makes the front page: ratings, their charts, and faults. It needs no script, so a mail reader shows it."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from tourney._text import gist
from tourney.ratings import Estimate, HeadToHead, Upset, history, upsets
from tourney.report.grade_sheet import about_score
from tourney.report.leaderboard import Leaderboard
from tourney.report.rulings import describe_ruling, ruling_time
from tourney.report.standing import Standing
from tourney.report.words import (
    SHARE_OF_THE_RANGE,
    about_run,
    about_seed,
    about_table,
    describe_entry,
    faults_aside,
    without_luck,
)
from tourney.store import FaultCount, RunReader
from tourney.web import charts
from tourney.web.bracket import shown_bracket
from tourney.web.entrants import entrants
from tourney.web.page import render
from tourney.web.seeds import seeds_panel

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
    diffs: Collection[str] | None = None,
) -> Markup:
    """Return the overview, with `redact` applied to what bots wrote.

    It links to the matches in `replays` and the versions in `diffs`. None stands for all.
    """
    config = reader.config
    left_out = [(entry.name, redact(entry.reason)) for entry in config.notably_left_out]
    # Those on left-out entries come first, and get a panel of their own.
    remarks = about_run(reader, with_rulings=False)[len(left_out) :]
    if reader.catalogue.is_league:  # Its seeds have a panel too.
        remarks = [remark for remark in remarks if remark.text != about_seed(reader)]
    return render(
        "templates/overview.html",
        config=config,
        stored=reader.count(),
        total=reader.total,
        played_with=reader.version,
        remarks=[redact(remark.text) for remark in remarks if remark.is_warning],
        footnotes=[redact(remark.text) for remark in remarks if not remark.is_warning],
        overall=Standing.of(reader, tables) if config.policy.ranks_entrants and len(tables) > 1 else None,
        about_score=about_score,
        without_luck=without_luck,
        share_of_the_range=SHARE_OF_THE_RANGE,
        league=reader.catalogue if reader.catalogue.is_league else None,
        entrants=entrants(reader, tables),
        sections=[_section(reader, game, table) for game, table in enumerate(tables)],
        left_out=[(name, gist(reason), reason) for name, reason in left_out],
        faults=[faults_in_detail(reader, count, redact) for count in reader.fault_counts()],
        faults_not_counted=reader.faults_not_counted(),
        faults_aside=faults_aside,
        bracket=shown_bracket(reader),
        rulings=reader.catalogue.rulings,
        describe_ruling=describe_ruling,
        ruling_time=ruling_time,
        replays=replays,
        diffs=diffs,
        seed=reader.public_seed,
        seeds=seeds_panel(reader),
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
    snapshots = () if reader.catalogue.is_league else history(table.counted, ratings.method, points)
    matches = reader.columns(game)
    move_times = charts.move_times(matches[np.isin(matches["id"], table.ids[table.counted_rows])])
    return _Section(
        title=describe_entry(table.entry),
        table=table,
        sentences=about_table(table),
        upsets=greatest_upsets(table),
        rating_axis=charts.Axis.around(end for row in ratings.rows for end in row.strength),
        meetings={(meeting.bot, meeting.opponent): meeting for meeting in ratings.head_to_head},
        history=charts.history_chart(snapshots, [row.bot for row in ratings.rows]),
        seats=ratings.seats,
        seat_axis=charts.Axis.around([0.48, 0.52, *(end for seat in ratings.seats for end in seat)]),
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
