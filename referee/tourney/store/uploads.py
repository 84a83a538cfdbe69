"""Keeps what entrants send to `tourney serve`. Each file is written once, and none is deleted.

LEAGUE/.uploads/ENTRANT/N/FILE     the file of an entrant's Nth upload
LEAGUE/.uploads/ENTRANT/N.json     whose it is and when it arrived; with this, the upload is acknowledged
LEAGUE/.uploads/ENTRANT/N.verdict  what became of it
"""

import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import BinaryIO

from tourney._atomic import replacing
from tourney._file_names import UPLOADS
from tourney._stored import from_json_value
from tourney.config.names import folded
from tourney.store.folder import file_name

_LONGEST_FILE_NAME = 80


@dataclass(frozen=True)
class UploadVerdict:
    """What became of an upload once the league had tried it."""

    text: str
    """What happened, in words that stay true whichever version plays later. Details follow on more lines."""
    is_refusal: bool = False
    version: str = ""
    """The name of the version that the upload became, or went back to."""


@dataclass(frozen=True)
class Upload:
    """A file that an entrant has sent, or its request to go back to an earlier version."""

    entrant: str
    arrived: str
    """When the upload's last byte came, in UTC, as ISO 8601 writes it."""
    file: str = ""
    revision: int = 0
    """The N of the version NAME@N to go back to, if there is no file."""
    number: int = 0
    verdict: UploadVerdict | None = None


class Uploads:
    """The uploads of one league."""

    def __init__(self, league: Path) -> None:
        self.folder = league / UPLOADS

    def keep(self, upload: Upload, content: BinaryIO | None) -> Upload:
        """Store an upload under its entrant's next number, safe from a power cut. Raises OSError."""
        own = self._folder_of(upload.entrant)
        own.mkdir(parents=True, exist_ok=True)
        upload = replace(upload, number=max(_numbers(own, "json"), default=0) + 1)
        if content:
            upload = replace(upload, file=_plain_file_name(upload.file))
            file = self.file_of(upload)
            file.parent.mkdir(exist_ok=True)
            with replacing(file) as draft, draft.open("wb") as copy:
                shutil.copyfileobj(content, copy)
            _sync(file.parent)
        with replacing(own / f"{upload.number}.json") as draft:
            draft.write_text(json.dumps(asdict(upload)))
        for folder in (own, self.folder):
            _sync(folder)
        return upload

    def decide(self, upload: Upload, verdict: UploadVerdict) -> None:
        with replacing(self._folder_of(upload.entrant) / f"{upload.number}.verdict") as draft:
            draft.write_text(json.dumps(asdict(verdict)))

    def file_of(self, upload: Upload) -> Path:
        return self._folder_of(upload.entrant) / str(upload.number) / upload.file

    def of_entrant(self, entrant: str) -> list[Upload]:
        """Return an entrant's uploads, the newest first."""
        own = self._folder_of(entrant)
        return [_read(own, number) for number in sorted(_numbers(own, "json"), reverse=True)]

    def waiting(self) -> list[Upload]:
        """Return the uploads that have no verdict yet, the oldest first."""
        found = [
            _read(own, number)
            for own in self.folder.glob("*/")
            for number in _numbers(own, "json") - _numbers(own, "verdict")
        ]
        return sorted(found, key=lambda upload: (upload.arrived, upload.number))

    def _folder_of(self, entrant: str) -> Path:
        return self.folder / file_name(folded(entrant))


def _numbers(folder: Path, ending: str) -> set[int]:
    try:
        names = [name.partition(".") for name in os.listdir(folder)]  # noqa: PTH208 (it is polled, so quick)
    except (FileNotFoundError, NotADirectoryError):
        return set()
    return {int(number) for number, _, rest in names if rest == ending and number.isdecimal()}


def _read(folder: Path, number: int) -> Upload:
    stored = json.loads((folder / f"{number}.json").read_bytes())
    with suppress(FileNotFoundError):
        stored["verdict"] = json.loads((folder / f"{number}.verdict").read_bytes())
    return from_json_value(Upload, stored)


def _plain_file_name(sent: str) -> str:
    """Return a name that stays in its folder and keeps its ending, for one that a stranger has chosen."""
    name = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", sent)[-1], flags=re.ASCII)
    return name[-_LONGEST_FILE_NAME:].lstrip(".-") or "bot"


def _sync(folder: Path) -> None:
    """Wait until the names in a folder are on the disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
