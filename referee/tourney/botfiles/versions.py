"""Hashes a bot, to tell one version of it from another."""

import hashlib
import json
import os
import time
import zipfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from tourney._errors import BotFailure
from tourney.botfiles import kinds
from tourney.botfiles.relocate import Relocation
from tourney.botfiles.sources import Contents, Trust, built_programs, contents, fingerprinted_files, trust_in
from tourney.config.model import Bot, Config
from tourney.game._registry import BUILT_IN

Stamp = tuple[int, int, int, int] | None
"""What changes when a file is written. None for a file that is not there."""

_NOTHING = b"nothing"
_FINE_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
"""Two writes this close together can leave a file with the same times."""
_MOST_REMEMBERED = 200_000
_HASHES: dict[Path, tuple[Stamp, bytes]] = {}


def version(bot: Bot, games: Collection[str], trust: Trust = "own") -> str:
    """Hash all of a bot's files, with its params, env, command and build. A copy has the same version.

    `games` are those that it plays, such as "pickomino". A bot that is too large to be copied is known by
    its fingerprint in place of its files.
    """
    if bot.remote:
        return ""
    if bot.house:
        return version_of(bot, _weights(games) if bot.house == "expert" else {})
    try:
        found = contents(bot, trust)
        return version_of(Relocation(bot, found).bot, file_hashes(found))
    except BotFailure:
        return version_of(bot, {"": fingerprint(bot, trust)} if trust == "own" else {})


def version_in(config: Config, bot: Bot) -> str:
    return version(bot, {entry.game for entry in config.games if entry.name in bot.games}, trust_in(config))


def version_of(relocated: Bot, hashes: Mapping[str, str]) -> str:
    """Settings that are empty stay out of the hash, so that adding a key to bots changes no version."""
    settings = {
        "house": relocated.house,
        "script": relocated.script and Path(os.path.relpath(relocated.script, relocated.dir)).as_posix(),
        "python": relocated.python and Path(relocated.python).name,
        "command": relocated.command,
        "protocol": relocated.protocol if relocated.protocol != "grpc" else None,
        "build": relocated.build,
        "env": dict(relocated.env),
        "params": dict(relocated.params),
        "files": dict(hashes),
    }
    text = json.dumps({key: value for key, value in settings.items() if value}, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def file_hashes(found: Contents) -> dict[str, str]:
    """Return the hash of each file that counts towards a version, by its name."""
    files = {name: file for name, file in found.files.items() if name not in found.generated}
    links = {name: f"link to {os.readlink(link)}" for name, link in found.links.items()}
    return {name: content_hash(file).hex() for name, file in files.items()} | links


def fingerprint(bot: Bot, trust: Trust = "own") -> str:
    """Hash the names and contents of a bot's sources. It is the same wherever the folder lies."""
    return _fingerprint_of(bot, fingerprinted_files(bot, trust))


def program_hashes(bot: Bot) -> dict[str, str]:
    return {name: _program_hash(file) for name, file in built_programs(bot).items()}


class FileWatch:
    """Notices when a bot that plays in place has other sources or other built programs than it had."""

    def __init__(self, bot: Bot, fingerprint: str, programs: Mapping[str, str]) -> None:
        self._bot = bot
        self._fingerprint = fingerprint
        self._programs = {Path(bot.dir, name): digest for name, digest in programs.items()}
        self._stamps: dict[Path, Stamp] | None = None
        self._changed = False

    def changed(self) -> bool:
        """It lists the files again only if one of them, or of their folders, was touched."""
        if self._stamps is None or self._stamps != _stamps(self._stamps):
            now = time.time_ns()
            files = self._sources()
            stamps = _stamps({*files.values(), *self._programs, *self._folders(files.values())})
            self._changed = _fingerprint_of(self._bot, files) != self._fingerprint or any(
                _program_hash(program) != digest for program, digest in self._programs.items()
            )
            self._stamps = stamps if all(_is_settled(each, now) for each in stamps.values()) else None
        return self._changed

    def _sources(self) -> dict[str, Path]:
        ignored = None if self._bot.version else kinds.ignored_by_plain_patterns(Path(self._bot.dir))
        return fingerprinted_files(self._bot, ignored=ignored)

    def _folders(self, files: Iterable[Path]) -> set[Path]:
        """Return the folders in which a new file would show."""
        top = Path(self._bot.dir)
        return {top, *(folder for file in files for folder in file.parents if folder.is_relative_to(top))}


def content_hash(path: Path) -> bytes:
    """Hash a file. It is read only if it was written since this process last read it."""
    now, before = time.time_ns(), stamp(path)
    if path in _HASHES and _HASHES[path][0] == before:
        return _HASHES[path][1]
    digest = _NOTHING
    with suppress(FileNotFoundError, PermissionError):
        if os.path.isfile(path) and os.path.getsize(path):  # A link to a pipe or into /proc could block.
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").digest()
    if _is_settled(before, now):
        if len(_HASHES) >= _MOST_REMEMBERED:
            _HASHES.clear()
        _HASHES[path] = before, digest
    return digest


def stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ctime_ns, status.st_mtime_ns, status.st_size, status.st_ino


def _stamps(paths: Iterable[Path]) -> dict[Path, Stamp]:
    return {path: stamp(path) for path in paths}


def _is_settled(found: Stamp, now: int) -> bool:
    """Tell whether any write after `now` is sure to change the stamp."""
    if found is None:
        return True
    # On Windows the first of the two times is that of the file's creation.
    written = found[1] if os.name == "nt" else found[0]
    return written < now - (_FINE_TICK_NS if written % 10_000_000 else _COARSE_TICK_NS)


def _fingerprint_of(bot: Bot, files: Mapping[str, Path]) -> str:
    digest = hashlib.sha256((bot.house or "").encode())
    for name in sorted(files):
        digest.update(name.encode(errors="surrogatepass") + b"\0" + content_hash(files[name]))
    return digest.hexdigest()[:16]


def _program_hash(path: Path) -> str:
    """A jar is known by its members, since each build writes the time into it."""
    if path.suffix == ".jar":
        with suppress(OSError, ValueError, zipfile.BadZipFile), zipfile.ZipFile(path) as jar:
            members = sorted((member.filename, member.CRC) for member in jar.infolist())
            return hashlib.sha256(ascii(members).encode()).hexdigest()[:16]
    return content_hash(path).hex()[:16]


def _weights(games: Collection[str]) -> dict[str, str]:
    """Hash the weights of the games' value functions, wherever in a game's folder they lie."""
    packages = {BUILT_IN[game].partition(":")[0] for game in games if game in BUILT_IN}
    folders = (Path(__file__).parents[2].joinpath(*package.split(".")) for package in packages)
    return {
        f"{folder.name}/{file.name}": content_hash(file).hex()
        for folder in folders
        for file in folder.rglob("*.npz")
    }
