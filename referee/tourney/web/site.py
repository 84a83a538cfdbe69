"""A static site: the public page, and a private one for each entrant.

DIR/index.html            the public page
DIR/private/ADDRESS.html  an entrant's page
RUN/site.key              the secret from which the addresses come
RUN/addresses.csv         each entrant's address

Every page stands alone and replaces its earlier self in one step, so the site is whole at any moment.
"""

import hmac
import io
import math
import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tourney._errors import InputError, TourneyError
from tourney.config.names import folded
from tourney.report.formats import write_csv
from tourney.report.grades import grades
from tourney.report.leaderboard import leaderboards
from tourney.store.folder import SITE_KEY
from tourney.store.public import PublicReader, open_public
from tourney.web.feedback import NO_REVIEW, Review, feedback_page, own_ids, review
from tourney.web.single_file import Report, Room, report

ADDRESSES = "addresses.csv"

_OURS = b'<meta name="generator" content="tourney '
_NO_LISTING = "<!doctype html><title>Private pages</title><p>Ask the organiser for the address of your page."
_TIMES_THE_WRITING = 3
"""Between two writings, play goes on for so many times as long as the last one took."""
_SECONDS_FOR_REVIEWS = 5.0
"""In one writing of a ladder. All could take minutes, and ranks and refusals must not wait for that."""


class Site:
    def __init__(self, run: Path, folder: Path, room: Room, most_reviewed: int) -> None:
        """Each page has this `room` for replays. A profile reviews `most_reviewed` matches a game."""
        if run.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{folder} holds the run itself, which is private. Give --site another folder.")
        with suppress(FileNotFoundError, NotADirectoryError), (folder / "index.html").open("rb") as index:
            if _OURS not in index.read(2000):
                raise InputError(f"{folder} holds an index.html of another site. Give --site another folder.")
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Give --site a folder.")
        self._run, self._folder = run, folder
        self._room, self._most_reviewed = room, most_reviewed
        self._reviews: dict[str, Review] = {}
        """The oldest comes first."""
        self._public: Report | None = None
        """Replays and profiles take most of the time, so each writing reuses those of the last."""
        self._written: object = None
        self._written_at, self._seconds_taken = -math.inf, 0.0
        self.problem = ""
        """Why some replays could not be made, if so."""

    @property
    def addresses(self) -> Path:
        return self._run / ADDRESSES

    def write(self, advance: Callable[[int], None] = lambda pages: None, seconds: float = math.inf) -> None:
        """Write every page, unless nothing has changed since this object last did.

        After so many `seconds`, pages keep the profile and replays that they had, until a later call.
        """
        with open_public(self._run) as reader:
            try:
                if (state := _state(reader)) != self._written:
                    is_fresh = self._write(reader, advance, seconds)
                    self._written = state if is_fresh else None
            except OSError as error:
                where = error.filename or self._folder
                raise TourneyError(f"cannot write the site: {where}: {error.strerror}.") from None

    def keep_fresh(self, is_idle: bool) -> None:
        """Write the site if that leaves most of the time to play, or if there is nothing to play."""
        rest = 0.0 if is_idle else _TIMES_THE_WRITING * self._seconds_taken
        if (began := time.monotonic()) >= self._written_at + max(rest, 1.0):
            try:
                self.write(seconds=_SECONDS_FOR_REVIEWS)
            finally:
                self._written_at = time.monotonic()
                self._seconds_taken = self._written_at - began

    def _write(self, reader: PublicReader, advance: Callable[[int], None], seconds: float) -> bool:
        """Return whether there was time for every review."""
        key, tables = self._key(), leaderboards(reader)
        graded = grades(reader, tables)
        self._public = public = report(reader, self._room, tables, self._public)
        self.problem = public.problem
        pages = {name: f"private/{_address(key, name)}.html" for name in reader.entrants}
        (self._folder / "private").mkdir(parents=True, exist_ok=True)
        self._put("private/index.html", _NO_LISTING)  # A web server would otherwise list the addresses.
        is_fresh = True
        turns = {entrant: turn for turn, entrant in enumerate(self._reviews)}
        for entrant in sorted(pages, key=lambda entrant: turns.get(entrant, -1)):
            reader.reveal(entrant)
            ids, reviewed = own_ids(reader, tables), self._reviews.get(entrant, NO_REVIEW)
            if reviewed.ids != ids and seconds < 0:
                reviewed, is_fresh = reviewed._replace(ids=ids), False
            elif reviewed.ids != ids:
                began = time.monotonic()
                reviewed = review(reader, tables, self._room, self._most_reviewed, reviewed)
                self._reviews.pop(entrant, None)
                self._reviews[entrant] = reviewed
                seconds -= time.monotonic() - began
            self._put(pages[entrant], feedback_page(reader, entrant, graded, reviewed, in_site=True))
            advance(1)
        sheet = io.StringIO()
        write_csv(("bot", "address"), ({"bot": name, "address": at} for name, at in pages.items()), sheet)
        _replace(self.addresses, sheet.getvalue().encode("utf-8-sig"), self._run, 0o600)
        self._put("index.html", public.html)
        return is_fresh

    def _put(self, name: str, html: str) -> None:
        """The draft lies beside the site if it can, so that a tool that mirrors the site never meets one."""
        file = self._folder / name
        try:
            _replace(file, html.encode(), self._folder.resolve().parent)
        except OSError:
            _replace(file, html.encode(), file.parent)

    def _key(self) -> bytes:
        file = self._run / SITE_KEY
        if not file.exists():
            _replace(file, secrets.token_hex(32).encode(), self._run, 0o600)
        if len(key := file.read_bytes().strip()) < 32:
            raise InputError(f"{file} is damaged. Restore it, or delete it to give everyone a new address.")
        return key


def _state(reader: PublicReader) -> object:
    """Return all that a page depends on, down to what only one entrant may see."""
    config, league = reader.whole
    return reader.count(), config, league and replace(league, orders={})


def _address(key: bytes, entrant: str) -> str:
    return hmac.new(key, folded(entrant).encode(errors="backslashreplace"), "sha256").hexdigest()[:32]


def _replace(file: Path, content: bytes, drafts: Path, mode: int = 0o666) -> None:
    draft = drafts / f".{secrets.token_hex(16)}.partial"
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as stream:
            stream.write(content)
        draft.replace(file)
    finally:
        with suppress(OSError):
            draft.unlink()
