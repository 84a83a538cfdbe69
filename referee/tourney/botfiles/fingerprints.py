"""Tells one version of a bot from another."""

import hashlib
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from tourney.botfiles.sources import fingerprinted_files
from tourney.config.model import Bot

_COARSEST_CLOCK_NS = 2_000_000_000
"""Two writes this close together can leave a file with the same times."""

_Stamp = tuple[int, int, int, int] | None


def fingerprint(bot: Bot) -> str:
    """A hash of the names and contents of its files, the same wherever its folder lies."""
    return _digest(bot, fingerprinted_files(bot))


class FileWatch:
    """Notices when a bot no longer has the fingerprint that it had."""

    def __init__(self, bot: Bot, fingerprint: str) -> None:
        self._bot = bot
        self._fingerprint = fingerprint
        self._stamps: dict[Path, _Stamp] | None = None
        self._changed = False

    def changed(self) -> bool:
        """Reads the files only if they, or their folders, were touched since the last reading."""
        if self._stamps is None or self._stamps != _stamps(self._stamps):
            settled = time.time_ns() - _COARSEST_CLOCK_NS
            files = fingerprinted_files(self._bot)
            stamps = _stamps({*files.values(), *self._folders(files.values())})
            self._changed = _digest(self._bot, files) != self._fingerprint
            trusted = all(stamp is None or stamp[0] < settled for stamp in stamps.values())
            self._stamps = stamps if trusted else None
        return self._changed

    def _folders(self, files: Iterable[Path]) -> set[Path]:
        """Where a new file would show."""
        if not self._bot.dir:
            return set()
        top = Path(self._bot.dir)
        return {top, *(folder for file in files for folder in file.parents if folder.is_relative_to(top))}


def _digest(bot: Bot, files: Mapping[str, Path]) -> str:
    digest = hashlib.sha256((bot.house or "").encode())
    for name in sorted(files):
        digest.update(name.encode(errors="surrogatepass") + b"\0" + _content_hash(files[name]))
    return digest.hexdigest()[:16]


def _content_hash(path: Path) -> bytes:
    try:
        if path.is_file() and path.stat().st_size:  # A link to a pipe or into /proc could block.
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    except (FileNotFoundError, PermissionError):
        pass
    return b"nothing"


def _stamps(paths: Iterable[Path]) -> dict[Path, _Stamp]:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino
