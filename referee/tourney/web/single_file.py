"""The report: one HTML file, with as many replays as fit."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeVar

from tourney._errors import TourneyError
from tourney._text import printable
from tourney.model import Result
from tourney.report.leaderboard import Leaderboard, leaderboards
from tourney.store import RunReader
from tourney.web.entrants import successions
from tourney.web.match_list import PAGE_SIZE, filter_choices, match_row, rotations
from tourney.web.overview import greatest_upsets, overview
from tourney.web.packing import pack
from tourney.web.page import page, render
from tourney.web.redact import redactor
from tourney.web.replays import replay_of
from tourney.web.version_diff import version_diff

_Item = TypeVar("_Item")

MOST_LISTED = 2000
# A run with so many records that do not replay is not searched for one that does.
_MOST_FAILURES = 100
_ROOM_FOR_CHANGES = 1_000_000


class Room(NamedTuple):
    """What a page may hold of replays."""

    megabytes: float
    replays: float = math.inf


class Report(NamedTuple):
    html: str
    replays: Mapping[int, str]
    """They are packed, and go by their matches' ids."""
    matches: int
    problem: str
    """Why some replays could not be made, if so."""


def report(
    reader: RunReader, room: Room, rated: Sequence[Leaderboard] = (), earlier: Report | None = None
) -> Report:
    """Make the report. The replays of an `earlier` one are reused."""
    config, redact = reader.config, redactor(reader)
    rated = rated or leaderboards(reader)
    stored = sum(len(table.ids) for table in rated)
    ready = earlier.replays if earlier else {}
    replays, problem = embed(reader, _by_interest(reader, rated), room, redact, ready)
    listed = _listed(reader, rated, replays)
    report_note = render(
        "templates/report_note.html",
        league=bool(reader.league),
        replays=len(replays),
        stored=stored,
        listed=len(listed),
        megabytes=room.megabytes if len(replays) < room.replays else None,
        faults_left_out=sum(result.id not in replays for result in reader.results(faults=True)),
        unreadable=bool(problem),
    )
    setup = {
        **filter_choices(config),
        "served": False,
        "playing": False,
        "page_size": PAGE_SIZE,
        "matches": [match_row(config, result) for result in listed],
        "replays": replays,
        "changes": _changes(reader, redact),
    }
    html = page(
        config.name, setup, overview=overview(reader, rated, replays, redact), report_note=report_note
    )
    return Report(html, replays, stored, problem)


def _by_interest(reader: RunReader, rated: Sequence[Leaderboard]) -> Iterator[Result]:
    """Yield each bot's first fault of each kind, upsets and faults in turn, then all. Some come twice."""
    yield from (reader.result(count.first_id) for count in reader.fault_counts())
    upsets = (reader.result(id_) for id_, _ in in_turn(map(greatest_upsets, rated)))
    faults = (result for result in reader.results(faults=True) if result.faults[0].kind != "withdrawn")
    yield from in_turn([upsets, faults])
    if reader.league:
        yield from _latest_of_each_version(reader, rated)
    else:
        yield from in_turn(reader.results(game=game) for game in range(len(rated)))


def _latest_of_each_version(league: RunReader, rated: Sequence[Leaderboard]) -> Iterator[Result]:
    """Yield each version's matches from its last one back, in turn, beginning with the newest version."""
    queues = (
        table.ids[(table.results.bots == version).any(axis=1)][::-1]
        for version in reversed(range(len(league.config.bots)))
        for table in rated
    )
    return (league.result(int(id_)) for id_ in in_turn(queues))


def in_turn(queues: Iterable[Iterable[_Item]]) -> Iterator[_Item]:
    return (item for items in zip_longest(*queues) for item in items if item is not None)


def embed(
    reader: RunReader,
    wanted: Iterator[Result],
    room: Room,
    redact: Callable[[str], str],
    ready: Mapping[int, str],
    *,
    with_rotations: bool = True,
) -> tuple[dict[int, str], str]:
    """Pack replays, each followed by its deal's other seatings, until one does not fit. Return them by id.

    Those that are `ready` are not made again.
    """
    replays: dict[int, str] = {}
    tried, problem, failures, spare = set(), "", 0, room.megabytes * 1e6
    if with_rotations:
        wanted = chain.from_iterable([first, *rotations(reader, first)] for first in wanted)
    for result in wanted:
        if spare <= 0 or len(replays) >= room.replays or failures == _MOST_FAILURES:
            break
        if result.id in tried:
            continue
        tried.add(result.id)
        try:
            packed = ready.get(result.id) or pack(replay_of(reader, result, redact))
        except TourneyError as error:
            problem, failures = problem or str(error), failures + 1
            continue
        spare -= len(packed)
        if spare >= 0:
            replays[result.id] = packed
    return replays, problem


def _listed(reader: RunReader, rated: Sequence[Leaderboard], replays: Iterable[int]) -> list[Result]:
    listed = {id_: reader.result(id_) for id_ in replays}
    rest = _latest_of_each_version(reader, rated) if reader.league else reader.results()
    for result in chain(islice(reader.results(faults=True), MOST_LISTED // 2), rest):
        if len(listed) >= MOST_LISTED:
            break
        listed[result.id] = result
    return sorted(listed.values())


def _changes(reader: RunReader, redact: Callable[[str], str]) -> dict[str, str]:
    """Pack what changed in each version of a league, the newest first, until one does not fit."""
    if not reader.league or reader.config.contest or reader.is_public:
        return {}
    changes, room = {}, _ROOM_FOR_CHANGES
    for old, new in successions(reader.league):
        packed = pack(version_diff(reader, old, new, redact))
        if (room := room - len(packed)) < 0:
            break
        changes[printable(reader.config.bots[new].name)] = packed
    return changes
