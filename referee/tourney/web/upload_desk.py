"""Decides what an entrant may send to `tourney serve`, stores it, and makes the upload panel of its page."""

import threading
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from pathlib import Path
from typing import BinaryIO, NamedTuple

from markupsafe import Markup

from tourney._text import counted
from tourney.config.model import Config, Receipt
from tourney.config.names import folded
from tourney.store import RunReader
from tourney.store.aliases import SiteKey, site_key
from tourney.store.catalogue import Catalogue, Version, all_entrants
from tourney.store.rulings import banned_entrants
from tourney.store.uploads import Upload, Uploads
from tourney.web.page import event_time, render
from tourney.web.redact import redactor

_QUOTA_PERIOD = timedelta(hours=24)
_MOST_GOINGS_BACK = 50
_MOST_SHOWN = 5
_BANNED = "You are banned, so nothing that you send is kept. The public page gives the reason."


class Refusal(Exception):
    """Raised to say why a request was not accepted. Nothing of the request is stored."""

    def __init__(self, text: str, status: HTTPStatus) -> None:
        super().__init__(text)
        self.status = status


class _Snapshot(NamedTuple):
    config: Config
    catalogue: Catalogue
    entrants: dict[str, str]
    """The entrants, by their private addresses."""
    withdrawn: set[str]
    """The names of the versions that are withdrawn from some game."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


class UploadDesk:
    """Applies a league's rules for uploads. Threads may share it. Each method may wait for the disk."""

    def __init__(self, league: Path) -> None:
        self._reader, self._uploads = RunReader(league), Uploads(league)
        self._refreshing = threading.Lock()
        self._storing: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._seen: tuple[int, SiteKey] | None = None
        self._refresh()

    @property
    def config(self) -> Config:
        return self._league.config

    def entrant_at(self, address: str) -> str | None:
        """Return whose private address this is, by the league as it is now."""
        self._refresh()
        return self._league.entrants.get(address)

    def too_large(self) -> Refusal:
        return Refusal(f"The file is larger than {self._most_size()}.", HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

    def accept(self, upload: Upload, content: BinaryIO | None) -> str:
        """Store an upload, and return the words that acknowledge it. Raises Refusal."""
        with self._storing[upload.entrant]:
            own = self._uploads.of_entrant(upload.entrant)
            if refusal := self._closed(upload.entrant, own) if content else self._no_way_back(upload, own):
                raise refusal
            upload = self._uploads.keep(upload, content)
        late = " It is late, and plays only if the organiser admits it." * self._is_late(upload.arrived)
        if not upload.file:
            return f"You asked to go back to version {upload.revision}. Your page will show the verdict."
        return f"Upload {upload.number} arrived at {upload.arrived}.{late} Your page will show the verdict."

    def panel(self, entrant: str, problem: str = "") -> tuple[Markup, bool]:
        """Return the panel of an entrant's page, and whether one of its uploads waits for a verdict."""
        own, is_late = self._uploads.of_entrant(entrant), self._is_late(now())
        self._refresh()  # The league must be no older than the verdicts.
        markup = render(
            "templates/uploads.html",
            problem=problem,
            deadline=self.config.deadline,
            is_late=is_late,
            closed=str(self._closed(entrant, own) or ""),
            most_size=self._most_size(),
            quota=self.config.quota,
            left=self.config.quota - sum(bool(upload.file) for upload in _recent(own)),
            uploads=[self._as_of_now(upload, is_last=upload is own[0]) for upload in own[:_MOST_SHOWN]],
            earlier=[] if is_late or self._is_banned(entrant) else self._playable(entrant)[1:],
        )
        return markup, any(not upload.verdict for upload in own[:_MOST_SHOWN])

    def _as_of_now(self, upload: Upload, *, is_last: bool) -> Upload:
        """Return an upload whose verdict also says what plays now, which rulings and other uploads change."""
        if not (verdict := upload.verdict) or self._is_banned(upload.entrant):
            return upload
        league = self._league
        playable = [version.name for version in self._playable(upload.entrant)]
        playing = [name for name in playable[:1] if name not in league.withdrawn]
        bots = (league.config.bots[index] for index in sorted(league.catalogue.of_entrant(upload.entrant)))
        admissible = [bot for bot in bots if bot.late][-1:]
        sentence, _, details = verdict.text.partition("\n")
        if verdict.version in playing:
            sentence = f"It plays as {verdict.version}." if upload.file else f"{verdict.version} plays again."
        else:
            if any(bot.name == verdict.version and bot.is_held for bot in admissible):
                sentence = "It is late. It is kept, and plays only if the organiser admits it."
            elif is_last and verdict.version and verdict.version not in playable[1:]:
                state = "withdrawn for its faults" if verdict.version in playable else "retired"
                sentence, verdict = f"{sentence} That version is {state}.", replace(verdict, is_refusal=True)
                details = redactor(self._reader)(league.catalogue.refused.get(upload.entrant, ""))
            if is_last and playing:
                sentence += f" {playing[0]} plays on."
        return replace(upload, verdict=replace(verdict, text=f"{sentence}\n{details}"))

    def _is_banned(self, entrant: str) -> bool:
        return folded(entrant) in banned_entrants(self._league.catalogue.rulings)

    def _closed(self, entrant: str, own: list[Upload]) -> Refusal | None:
        """Return why the entrant may send no file now, if so."""
        if self._is_banned(entrant):
            return Refusal(_BANNED, HTTPStatus.FORBIDDEN)
        files, quota = [upload for upload in _recent(own) if upload.file], self.config.quota
        if len(files) < quota:
            return None
        free = datetime.fromisoformat(files[quota - 1].arrived) + _QUOTA_PERIOD + timedelta(minutes=1)
        text = f"You have used your {counted(quota, 'upload')} of 24 hours."
        text += f" The next is free at {event_time(free.isoformat(), self.config.deadline)}."
        return Refusal(text, HTTPStatus.TOO_MANY_REQUESTS)

    def _no_way_back(self, upload: Upload, own: list[Upload]) -> Refusal | None:
        """Return why the entrant may not go back to the version that it asks for, if so."""
        if self._is_banned(upload.entrant):
            return Refusal(_BANNED, HTTPStatus.FORBIDDEN)
        if self._is_late(upload.arrived):
            return Refusal("The deadline has passed, so your version stays.", HTTPStatus.FORBIDDEN)
        if all(version.revision != upload.revision for version in self._playable(upload.entrant)):
            return Refusal(f"You have no version {upload.revision} that can play.", HTTPStatus.BAD_REQUEST)
        if sum(not each.file for each in _recent(own)) >= _MOST_GOINGS_BACK:
            text = f"You have gone back {_MOST_GOINGS_BACK} times in 24 hours, which is the limit."
            return Refusal(text, HTTPStatus.TOO_MANY_REQUESTS)
        return None

    def _playable(self, entrant: str) -> list[Version]:
        """Return an entrant's versions that are not retired. The first is the one that plays."""
        catalogue = self._league.catalogue
        versions = (catalogue.versions[index] for index in reversed(catalogue.of_entrant(entrant)))
        return [version for version in versions if not version.retired]

    def _is_late(self, time: str) -> bool:
        return Receipt("", submitted=time).is_late(self.config.deadline)

    def _most_size(self) -> str:
        return f"{self.config.limits.size / 1e6:,g} MB"

    def _refresh(self) -> None:
        with self._refreshing:
            reader, key = self._reader, site_key(self._reader.path)
            if (state := (reader.revision(), key)) != self._seen:
                reader.refresh()
                entrants = {key.address(name): name for name in all_entrants(reader.config, reader.catalogue)}
                withdrawn = {each.bot for each in reader.facts.withdrawn}
                self._league = _Snapshot(reader.config, reader.catalogue, entrants, withdrawn)
                self._seen = state


def _recent(uploads: list[Upload]) -> list[Upload]:
    """Return the uploads that count against the quota."""
    since = datetime.now(UTC) - _QUOTA_PERIOD
    return [upload for upload in uploads if datetime.fromisoformat(upload.arrived) > since]
