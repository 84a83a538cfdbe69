"""Makes an entrant's private page: its grade, refusals, faults, output, profile and replays."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from tourney._errors import TourneyError
from tourney.config.model import GameEntry
from tourney.model import FaultKind, Result
from tourney.report.grade_sheet import about_score
from tourney.report.leaderboard import Leaderboard
from tourney.report.profile import GameProfile, Profiler
from tourney.report.standing import Standing
from tourney.report.words import faults_aside
from tourney.store.public import PublicReader
from tourney.store.uploads import Uploads
from tourney.web.match_list import PAGE_SIZE, filter_choices, match_row
from tourney.web.page import page, render
from tourney.web.profile import linked_matches, profile_markup
from tourney.web.redact import redactor
from tourney.web.single_file import MOST_LISTED, Room, embed, in_turn

UPLOADS_MARK = "<!--uploads-->"
"""Where `serve` puts the upload form into a page."""

_OUTPUT_BYTES = 20_000
_MOST_OUTPUT_FILES = 8
_MOST_VERSIONS = 3
"""How many of an entrant's newest versions have their faults and output shown."""
_MOST_REASONS = 30
_GROWTH_FOR_A_NEW_PROFILE = 1.25
"""The factor by which a bot's matches must grow before its profile is made again.

In a ladder, all bots keep playing.
"""


class Profiles(NamedTuple):
    """One bot's profile in each game entry that it has played."""

    bot: int
    games: list[tuple[GameEntry, GameProfile]]
    rulings: int
    """How many rulings there were when the profiles were made."""


class AlikeFaults(NamedTuple):
    """A bot's faults in one game entry that have the same kind and detail."""

    bot: int
    game: int
    kind: FaultKind
    detail: str
    ids: list[int]
    not_counted: int
    """How many of them are in matches that the tables leave out."""


class Review(NamedTuple):
    """The slow parts of a page. They change only with the entrant's own matches."""

    ids: list[int]
    profiles: Profiles | None
    replays: dict[int, str]
    problem: str
    """Why the profile or some replays are lacking, if so."""


NO_REVIEW = Review([], None, {}, "")


def _own_versions(reader: PublicReader) -> list[int]:
    """Return the revealed entrant's versions: the one that plays, and then the others from the latest."""
    playing = reader.catalogue.newest()
    return sorted(reader.own, key=lambda bot: (bot in playing, bot), reverse=True)


def own_ids(reader: PublicReader, tables: Sequence[Leaderboard]) -> list[int]:
    """Return the revealed entrant's matches, the latest first: version by version, each game in turn."""
    return [
        int(id_)
        for bot in _own_versions(reader)
        for id_ in in_turn(table.ids[(table.results.bots == bot).any(axis=1)][::-1] for table in tables)
    ]


def review(
    reader: PublicReader,
    tables: Sequence[Leaderboard],
    room: Room,
    most_reviewed: int,
    earlier: Review = NO_REVIEW,
) -> Review:
    """Make the revealed entrant's profile and replays, reusing what still serves of an `earlier` review."""
    if not (ids := own_ids(reader, tables)):
        return NO_REVIEW
    bot = next(bot for bot in _own_versions(reader) if bot in reader.result(ids[0]).bots)
    profiles, rulings = earlier.profiles, len(reader.catalogue.rulings)
    if not profiles or (profiles.bot, profiles.rulings) != (bot, rulings) or _is_outgrown(profiles, tables):
        profiler = Profiler(reader, reader.config.bots[bot].name, None, most_reviewed)
        try:
            profiles = Profiles(bot, profiler.profiles(), rulings)
        except TourneyError as error:
            return Review(ids, None, {}, str(error))
    faults = in_turn(alike.ids for alike in _faults(reader) if alike.kind != "withdrawn")
    linked = [id_ for _, profile in profiles.games for id_ in linked_matches(profile)]
    wanted: Iterator[Result] = map(reader.result, chain(faults, linked, ids))
    replays, problem = embed(reader, wanted, room, redactor(reader), earlier.replays, with_rotations=False)
    return Review(ids, profiles, replays, problem)


def _faults(reader: PublicReader) -> list[AlikeFaults]:
    """Return the faults of the revealed entrant's newest versions, with each kind of fault in turn."""
    ids: dict[tuple[int, int, FaultKind], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    left_out = set()
    for bot in reader.own[::-1][:_MOST_VERSIONS]:
        for result in reader.results(bot=bot, faults=True):
            if reader.not_counted(result):
                left_out.add(result.id)
            for seat, kind, detail in result.faults:
                if result.bots[seat] == bot:
                    ids[bot, result.game, kind][detail].append(result.id)
    by_kind = (
        [
            AlikeFaults(*key, detail, alike, len(left_out.intersection(alike)))
            for detail, alike in by_detail.items()
        ]
        for key, by_detail in ids.items()
    )
    return list(in_turn(by_kind))


def _is_outgrown(profiles: Profiles, tables: Sequence[Leaderboard]) -> bool:
    profiled = {entry.name: profile.overall.matches for entry, profile in profiles.games}
    return any(
        (table.results.bots == profiles.bot).sum()
        > _GROWTH_FOR_A_NEW_PROFILE * profiled.get(table.entry.name, 0)
        for table in tables
    )


def feedback_page(
    reader: PublicReader,
    entrant: str,
    standing: Standing,
    reviewed: Review,
    *,
    in_site: bool,
    takes_uploads: bool = False,
) -> str:
    """Return an entrant's private page. The `reader` must have revealed the entrant."""
    config, league, redact, ids = reader.config, reader.catalogue, redactor(reader), reviewed.ids
    recent = reader.own[::-1][:_MOST_VERSIONS]
    public_name = reader.public_name(entrant)
    reasons = [entry.reason for entry in config.left_out if entry.name == public_name]
    late = [bot for bot in reader.own if config.bots[bot].late]
    faults = _faults(reader)
    listed = sorted({*reviewed.replays, *islice(ids, MOST_LISTED)})
    setup = {
        **(filter_choices(config) if ids else {}),  # Without them, the page has no list of matches.
        "served": False,
        "playing": False,
        "for_entrants": True,
        "uploads": takes_uploads,
        "page_size": PAGE_SIZE,
        "matches": [match_row(reader, reader.result(id_)) for id_ in listed],
        "replays": reviewed.replays,
    }
    profile = ""
    if profiles := reviewed.profiles:
        profile = profile_markup(config.bots[profiles.bot].name, profiles.games, held=reviewed.replays)
    overview = render(
        "templates/feedback.html",
        config=config,
        entrant=entrant,
        alias=reader.aliases.get(entrant),
        in_site=in_site,
        uploads=Markup(UPLOADS_MARK * takes_uploads),
        grade=next((row for row in standing.rows if row.entrant == public_name), None),
        standing=standing,
        about_score=about_score(standing),
        complete=reader.complete,
        refusal=redact("\n".join([*reasons, *league.refused.values()])),
        takes_uploads=takes_uploads,
        shows_uploads=takes_uploads and bool(Uploads(reader.path).of_entrant(entrant)),
        awaits_admission=any(config.bots[bot].is_held for bot in late[-1:] if bot not in league.banned()),
        warnings=[redact(warning) for bot in recent[:1] for warning in config.bots[bot].warnings],
        versions=[league.versions[bot] for bot in reversed(reader.own)] if league.is_league else [],
        faults=[alike._replace(detail=redact(alike.detail)) for alike in faults[:_MOST_REASONS]],
        faults_aside=faults_aside,
        faults_not_shown=sum(len(alike.ids) for alike in faults[_MOST_REASONS:]),
        outputs=[(title, redact(text)) for bot in recent for title, text in _outputs(reader, bot)],
        held=[config.bots[bot].name for bot in reader.own if config.bots[bot].is_held],
        has_bot=bool(recent),
        matches=len(ids),
        profile=profile,
        replays=reviewed.replays,
    )
    note = render(
        "templates/feedback_note.html", replays=len(reviewed.replays), matches=len(ids), listed=len(listed)
    )
    return page(f"{config.name} / {entrant}", setup, overview=overview, report_note=note)


def _outputs(reader: PublicReader, bot: int) -> Iterator[tuple[str, str]]:
    """Yield the end of what each of a bot's processes printed, with a title."""
    name = reader.config.bots[bot].name
    files = reader.output_files(bot)[:_MOST_OUTPUT_FILES]
    for number, file in enumerate(files, 1):
        if text := _tail(file):
            yield (f"{name}, process {number}" if len(files) > 1 else name), text


def _tail(file: Path) -> str:
    with suppress(OSError), file.open("rb") as stream:
        start = stream.seek(max(0, stream.seek(0, os.SEEK_END) - _OUTPUT_BYTES))
        return "…" * bool(start) + stream.read(_OUTPUT_BYTES).decode(errors="replace")
    return ""
