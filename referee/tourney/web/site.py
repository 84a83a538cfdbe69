"""Writes a static site: the public page, and a private one for each entrant.

DIR/index.html            the public page
DIR/private/ADDRESS.html  an entrant's page
RUN/site.key              the secret from which the addresses and the aliases come
RUN/addresses.csv         each entrant's address

Every page stands alone and replaces its earlier self in one step, so the site is whole at any moment.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tourney._atomic import replacing
from tourney._errors import InputError, TourneyError
from tourney._file_names import ADDRESSES, SITE_LOCK
from tourney._outputs import is_page
from tourney.report.leaderboard import leaderboards
from tourney.report.standing import Standing
from tourney.reviews.cores import keeping_workers
from tourney.store import RunReader
from tourney.store.aliases import site_key
from tourney.store.lock import wait_for_lock
from tourney.store.public import PublicReader
from tourney.web.addresses import require_own_sheet, write_addresses
from tourney.web.feedback import NO_REVIEW, Review, feedback_page, own_ids, review
from tourney.web.seeds import with_current_seeds
from tourney.web.single_file import Report, Room, report

_NO_LISTING = "<!doctype html><title>Private pages</title><p>Ask the organiser for the address of your page."


class Site:
    """Writes the pages of a run or a league into a folder, once or again and again."""

    def __init__(self, run: Path, folder: Path, room: Room, most_reviewed: int, served_at: str = "") -> None:
        """Check the folders. A page has `room` for replays, and profiles `most_reviewed` matches a game.

        `served_at` is the address under which `serve` sends the pages. They then have room for its form.
        """
        if run.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{folder} holds the run itself, which is private. Give --site another folder.")
        for index in (folder / "index.html", folder / "private" / "index.html"):
            if index.exists() and not is_page(index):
                cause = f"{index.parent} holds an index.html of another site"
                raise InputError(f"{cause}. Give --site another folder.")
        require_own_sheet(run)
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Give --site a folder.")
        self.run, self._folder, self._served_at = run, folder, served_at
        self._room, self._most_reviewed = room, most_reviewed
        self._reviews: dict[str, Review] = {}
        """Each entrant's last review, the oldest first."""
        self._public: Report | None = None
        """The last public page. Replays take most of the time, so each writing reuses its replays."""
        self._written: object = None
        self.problem = ""
        """Why some replays could not be made, if so."""

    @property
    def addresses(self) -> Path:
        return self.run / ADDRESSES

    def begin(self) -> None:
        """Write what a league's site needs before its first writing: the addresses, and a public page."""
        with PublicReader(self.run) as reader, self._writing():
            write_addresses(reader, self._served_at)
        self.announce_seeds()

    def announce_seeds(self) -> None:
        """Put the league's seed hashes on the public page now, and leave the rest of that page as it is."""
        with self._writing():
            self._put_public_page(None)

    def write(
        self,
        advance: Callable[[int], None] = lambda pages: None,
        seconds: float = math.inf,
        must_hurry: Callable[[], bool] = lambda: False,
    ) -> None:
        """Write every page, unless nothing has changed since this object last did.

        After so many `seconds`, or once it `must_hurry`, pages keep their earlier profile and replays.
        """
        with PublicReader(self.run) as reader, self._writing(), keeping_workers():
            if (state := _state(reader)) != self._written:
                is_fresh = self._write(reader, advance, seconds, must_hurry)
                self._written = state if is_fresh else None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            (self._folder / "private").mkdir(parents=True, exist_ok=True)
            yield
        except OSError as error:
            where = error.filename or self._folder
            raise TourneyError(f"cannot write the site: {where}: {error.strerror}.") from None

    def _write(
        self,
        reader: PublicReader,
        advance: Callable[[int], None],
        seconds: float,
        must_hurry: Callable[[], bool],
    ) -> bool:
        """Write every page, and return whether there was time for every review."""
        write_addresses(reader, self._served_at)
        key, tables = site_key(self.run), leaderboards(reader)
        standing = Standing.of(reader, tables)
        self._public = public = report(reader, self._room, tables, self._public)
        self.problem = public.problem
        self._put("private/index.html", _NO_LISTING)  # A web server would otherwise list the addresses.
        for address in key.closed:
            (self._folder / "private" / f"{address}.html").unlink(missing_ok=True)
        is_fresh = True
        turns = {entrant: turn for turn, entrant in enumerate(self._reviews)}
        for entrant in sorted(reader.entrants, key=lambda entrant: turns.get(entrant, -1)):
            reader.reveal(entrant)
            ids, reviewed = own_ids(reader, tables), self._reviews.get(entrant, NO_REVIEW)
            if reviewed.ids != ids and (seconds < 0 or must_hurry()):
                reviewed, is_fresh = reviewed._replace(ids=ids), False
            elif reviewed.ids != ids:
                began = time.monotonic()
                reviewed = review(reader, tables, self._room, self._most_reviewed, reviewed)
                self._reviews.pop(entrant, None)
                self._reviews[entrant] = reviewed
                seconds -= time.monotonic() - began
            html = feedback_page(
                reader, entrant, standing, reviewed, in_site=True, takes_uploads=bool(self._served_at)
            )
            self._put(f"private/{key.address(entrant)}.html", html)
            advance(1)
        if reader.catalogue.is_league:
            self._put_public_page(public.html)
        else:
            self._put("index.html", public.html)
        return is_fresh

    def _put_public_page(self, html: str | None) -> None:
        """Write a league's public page, or renew the written one, with the seeds as they are at this moment.

        The lock keeps the process that writes pages from hiding a hash that the playing one has just shown.
        """
        index = self._folder / "index.html"
        with wait_for_lock(self.run / SITE_LOCK), RunReader(self.run) as league:
            if html is None:
                html = index.read_text(encoding="utf-8") if index.exists() else ""
            self._put(index.name, with_current_seeds(html, league))

    def _put(self, name: str, html: str) -> None:
        """Replace a page. Its draft lies beside the site if it can, where no mirror of the site meets it."""
        file = self._folder / name
        try:
            _write_page(file, html, self._folder.resolve().parent)
        except OSError:
            _write_page(file, html, file.parent)


def _write_page(file: Path, html: str, drafts: Path) -> None:
    with replacing(file, durable=False, drafts=drafts) as draft:
        draft.write_bytes(html.encode())


def _state(reader: PublicReader) -> object:
    """Return all that a page depends on, down to what only one entrant may see."""
    config, catalogue = reader.whole
    return reader.count(), config, replace(catalogue, orders={}), site_key(reader.path)
