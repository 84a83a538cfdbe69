"""Serves the pages of `tourney view`: a run or a league of any size, read as it grows."""

import threading
import time
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from tourney._errors import InputError
from tourney._text import printable
from tourney.model import Result
from tourney.report.leaderboard import Leaderboard, leaderboards
from tourney.report.profile import Profiler
from tourney.store import RunReader
from tourney.web.entrants import successions
from tourney.web.frames import Json
from tourney.web.match_list import PAGE_SIZE, filter_choices, match_row
from tourney.web.overview import overview
from tourney.web.page import page
from tourney.web.profile import profile_page
from tourney.web.replays import replay_of
from tourney.web.routes import Query, Routes, digest, whole_number
from tourney.web.version_diff import version_diff

# After rating the run, rest so many times as long, to leave the cores to its bots.
_REST_RATIO = 4
_MATCHES_IN_A_PROFILE = 100


class LiveRun:
    """Answers the questions of a page about a run or a league, which may still be growing."""

    def __init__(self, reader: RunReader) -> None:
        self._reader = reader
        self._rating = threading.Lock()
        self._tables: Sequence[Leaderboard] = ()
        self._revision: int | None = None
        self._edition = self._markup = ""
        self._rested_at = 0.0

    def routes(self, plays_on: str = "") -> Routes:
        """Return the routes. `plays_on` is the address of the page that plays on from a replay, if any."""
        plays_on = "" if self._reader.is_public else plays_on
        setup = {"served": True, "playing": False, "plays_on": plays_on}
        return {
            "GET /": lambda _: page(
                self._reader.config.name, {**filter_choices(self._reader.config), **setup}
            ),
            "GET /profile": lambda query: self._profile(query, plays_on),
            "GET /data/overview": self._overview,
            "GET /data/matches": self._matches,
            "GET /data/changes": self._changes,
            "GET /data/replay": lambda query: replay_of(
                self._reader, self._reader.result(whole_number(query, "id"))
            ),
        }

    def _profile(self, query: Query, plays_on: str) -> str:
        profiler = Profiler(self._reader, query.get("bot", ""), query.get("name"), _MATCHES_IN_A_PROFILE)
        return profile_page(self._reader, profiler.bot, profiler.profiles(), served=True, plays_on=plays_on)

    def _overview(self, query: Query) -> Json:
        """Return the overview's markup, or nothing if the page has it already."""
        with self._rating:
            if time.monotonic() >= self._rested_at:
                self._rate()
            if query.get("known") == self._edition:
                return {}
            return {
                "edition": self._edition,
                "markup": self._markup,
                "choices": filter_choices(self._reader.config),
            }

    def _rate(self) -> None:
        reader, started = self._reader, time.monotonic()
        if (revision := reader.revision()) != self._revision:
            reader.refresh()
            self._tables = leaderboards(reader)
            self._markup = overview(reader, self._tables)
            self._revision, self._edition = revision, digest(self._markup)
        self._rested_at = started + (1 + _REST_RATIO) * (time.monotonic() - started)

    def _changes(self, query: Query) -> Json:
        """Compare a version with the one named by `since`, or else with the one before it."""
        if not (league := self._reader.catalogue).is_league:
            raise InputError("Only a league has versions to compare.")
        if (new := self._chosen(query, "version", "bots")) is None:
            raise InputError("The address names no version.")
        if (old := self._chosen(query, "since", "bots")) is None:
            old = next((old for old, later in successions(league) if later == new), new)
        versions = filter_choices(self._reader.config)["bots"]
        return {**version_diff(self._reader, old, new), "versions": versions}

    def _matches(self, query: Query) -> Json:
        game, bot = self._chosen(query, "name", "games"), self._chosen(query, "bot", "bots")
        first, only = whole_number(query, "from", 1), query.get("only")
        if bot is None or only == "faults":
            results = self._reader.results(first, game=game, bot=bot, faults=only == "faults")
        else:
            results = self._matches_of(bot, game, first, lost=only == "lost")
        found = list(islice(results, PAGE_SIZE + 1))
        return {
            "rows": [match_row(self._reader, result) for result in found[:PAGE_SIZE]],
            "next": found[PAGE_SIZE].id if len(found) > PAGE_SIZE else None,
        }

    def _matches_of(self, bot: int, game: int | None, first: int, lost: bool) -> Iterator[Result]:
        """Return a bot's matches, found in the rated arrays.

        The store would read a million rows to find that a bot never lost.
        """
        if not self._tables:
            self._overview({})
        ids = []
        for table in self._tables if game is None else [self._tables[game]]:
            seated = table.results.bots == bot
            if lost:
                seated &= table.results.ranks > 1
            ids.append(table.ids[seated.any(axis=1) & (table.ids >= first)][: PAGE_SIZE + 1])
        return map(self._reader.result, np.sort(np.concatenate(ids)).tolist())

    def _chosen(self, query: Query, key: str, kind: str) -> int | None:
        """Return the index among the config's "bots" or "games" of the one that the query names, if any."""
        names = [printable(each.name) for each in getattr(self._reader.config, kind)]
        if key not in query:
            return None
        if query[key] not in names:
            folder = "league" if self._reader.catalogue.is_league else "run"
            raise InputError(f"{query[key]!r} is not one of this {folder}'s {kind}.")
        return names.index(query[key])
