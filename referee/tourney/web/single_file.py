"""Makes the report: one HTML file, with as many replays as fit."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple, TypeVar

from tourney._errors import TourneyError
from tourney._text import printable
from tourney.model import Result
from tourney.report.leaderboard import Leaderboard, leaderboards
from tourney.reviews.cores import on_all_cores
from tourney.store import RunReader
from tourney.web.bracket import ids_by_tie
from tourney.web.entrants import successions
from tourney.web.match_list import PAGE_SIZE, filter_choices, match_row, rotations
from tourney.web.overview import greatest_upsets, overview
from tourney.web.packing import pack
from tourney.web.page import page, render
from tourney.web.redact import redactor
from tourney.web.replays import PackedReplay, packing_job, try_to_pack
from tourney.web.version_diff import version_diff

_Item = TypeVar("_Item")

MOST_LISTED = 2000
# A run with so many records that do not replay is not searched for one that does.
_MOST_FAILURES = 100
_ROOM_FOR_CHANGES = 1_000_000


class Room(NamedTuple):
    """The limits on the replays that a page may hold."""

    megabytes: float
    replays: float = math.inf


class Report(NamedTuple):
    """A finished report: its HTML, and the replays that it holds."""

    html: str
    replays: Mapping[int, str]
    """The packed replays, by their matches' ids."""
    matches: int
    problem: str
    """Why some replays could not be made, if so."""


def report(
    reader: RunReader,
    room: Room,
    rated: Sequence[Leaderboard] = (),
    earlier: Report | None = None,
    *,
    with_source: bool = False,
    advance: Callable[[int], None] = lambda _: None,
) -> Report:
    """Make the report, reusing the replays of an `earlier` one. `with_source` adds a league's diffs."""
    config, redact = reader.config, redactor(reader)
    rated = rated or leaderboards(reader)
    stored = reader.count()
    ready = earlier.replays if earlier else {}
    replays, problem = embed(reader, _by_interest(reader, rated), room, redact, ready, advance=advance)
    listed = _listed(reader, rated, replays)
    report_note = render(
        "templates/report_note.html",
        league=reader.catalogue.is_league,
        replays=len(replays),
        stored=stored,
        listed=len(listed),
        megabytes=room.megabytes if len(replays) < room.replays else None,
        faults_left_out=sum(result.id not in replays for result in reader.results(faults=True)),
        for_entrants=reader.is_public,
        unreadable=bool(problem),
    )
    changes = _changes(reader) if with_source else {}
    setup = {
        **filter_choices(config),
        "served": False,
        "playing": False,
        "for_entrants": reader.is_public,
        "page_size": PAGE_SIZE,
        "matches": [match_row(reader, result) for result in listed],
        "replays": replays,
        "changes": changes,
    }
    html = page(
        config.name,
        setup,
        overview=overview(reader, rated, replays, redact, changes),
        report_note=report_note,
    )
    return Report(html, replays, stored, problem)


def _by_interest(reader: RunReader, rated: Sequence[Leaderboard]) -> Iterator[Result]:
    """Yield a knockout's ties, each bot's first faults, upsets and faults, then all. Some come twice."""
    yield from map(reader.result, in_turn(ids_by_tie(reader)))
    yield from (reader.result(count.first_id) for count in reader.fault_counts())
    upsets = (reader.result(id_) for id_, _ in in_turn(map(greatest_upsets, rated)))
    faults = (result for result in reader.results(faults=True) if result.faults[0].kind != "withdrawn")
    yield from in_turn([upsets, faults])
    if reader.catalogue.is_league:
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
    advance: Callable[[int], None] = lambda _: None,
) -> tuple[dict[int, str], str]:
    """Pack replays, each followed by its deal's other seatings, until one does not fit. Return them by id.

    Those that are `ready` are not made again. `advance` counts the bytes.
    """
    replays: dict[int, str] = {}
    problems: list[str] = []
    spare = room.megabytes * 1e6
    if spare <= 0 or room.replays <= 0:
        return replays, ""
    if with_rotations:
        wanted = chain.from_iterable([first, *rotations(reader, first)] for first in wanted)
    with closing(on_all_cores(_packing_jobs(reader, wanted, redact, ready))) as made:
        for id_, packed, problem in made:
            if problem:
                problems.append(problem)
            elif (spare := spare - len(packed)) >= 0:
                replays[id_] = packed
                advance(len(packed))
            if spare <= 0 or len(replays) >= room.replays or len(problems) == _MOST_FAILURES:
                break
    return replays, next(iter(problems), "")


def _packing_jobs(
    reader: RunReader, wanted: Iterator[Result], redact: Callable[[str], str], ready: Mapping[int, str]
) -> Iterator[Callable[[], PackedReplay]]:
    """Yield one job for each match, however often it is wanted."""
    seen = set()
    for result in wanted:
        if result.id in seen:
            continue
        seen.add(result.id)
        try:
            if result.id in ready:
                yield partial(PackedReplay, result.id, ready[result.id])
            else:
                yield partial(try_to_pack, result.id, packing_job(reader, result, redact))
        except TourneyError as error:
            yield partial(PackedReplay, result.id, problem=str(error))


def _listed(reader: RunReader, rated: Sequence[Leaderboard], replays: Iterable[int]) -> list[Result]:
    listed = {id_: reader.result(id_) for id_ in replays}
    rest = _latest_of_each_version(reader, rated) if reader.catalogue.is_league else reader.results()
    for result in chain(islice(reader.results(faults=True), MOST_LISTED // 2), rest):
        if len(listed) >= MOST_LISTED:
            break
        listed[result.id] = result
    return sorted(listed.values())


def _changes(reader: RunReader) -> dict[str, str]:
    """Pack what changed in each version of a league, the newest first, until one does not fit."""
    changes, room = {}, _ROOM_FOR_CHANGES
    for old, new in successions(reader.catalogue):
        packed = pack(version_diff(reader, old, new, for_sharing=True))
        if (room := room - len(packed)) < 0:
            break
        changes[printable(reader.config.bots[new].name)] = packed
    return changes
