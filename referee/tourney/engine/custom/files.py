"""Loads a game that is one Python file, and finds that file again by its hash.

A run keeps a copy of its game's file, but a run may come from a stranger. So a file runs only if the user
names it, or has named it before: each that is played with is kept among the user's own data.
"""

import linecache
import os
import re
import sys
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from hashlib import sha256
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from tourney._errors import InputError
from tourney._files import data_home
from tourney.engine.custom.blame import explain, last_line_in
from tourney.game import Game

MAX_BYTES = 500_000
"""The largest size of a game's file.

The file reaches a bot's process in its environment, which holds a megabyte.

The file reaches a bot's process in its environment, which holds a megabyte.
"""

_CHARACTERS_A_VARIABLE = 30_000  # Windows takes 32,767.


class GameFile(NamedTuple):
    """The source of a game that is one Python file, with its path."""

    path: str
    """The path that the file was read from, for messages."""
    source: bytes

    @property
    def hash(self) -> str:
        """The SHA-256 of the file, with the line ends of Unix."""
        return sha256(self.source.replace(b"\r\n", b"\n")).hexdigest()


def read(path: Path) -> GameFile:
    try:
        # Opening a named pipe would wait for ever.
        if not path.is_file():
            raise InputError(f"There is no game file {path}.")
        with path.open("rb") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the game file {path}: {error.strerror}.") from None
    if len(source) > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes. Install so large a game as a plug-in.")
    return GameFile(str(path), source)


def run(file: GameFile) -> type[Game]:
    """Run the file, and return the game that it defines."""
    module = ModuleType(f"_tourney_game_{file.hash[:16]}")
    module.__file__ = file.path
    sys.modules[module.__name__] = module
    try:
        code = compile(file.source, file.path, "exec", dont_inherit=True)
        # Messages quote the lines that ran, even if the file has changed since, or is on another machine.
        lines = decode_source(file.source).splitlines(keepends=True)
        linecache.cache[file.path] = (len(file.source), None, lines, file.path)
        exec(code, vars(module))
    except (Exception, SystemExit) as error:
        where = last_line_in(module.__name__, error.__traceback__)
        where = where or (file.path, getattr(error, "lineno", None) or 1, "<module>")
        is_import = isinstance(error, ModuleNotFoundError)
        fix = "\nA game's file can import only what is installed beside tourney." if is_import else ""
        raise InputError(explain(error, *where) + fix) from None
    return only_game_in(module, file.path)


def only_game_in(module: ModuleType, place: str) -> type[Game]:
    """Return the game that a module defines. A class from which another there derives does not count."""
    classes = {
        value for value in vars(module).values() if isinstance(value, type) and issubclass(value, Game)
    }
    games = [game for game in classes if not any(game in other.__mro__[1:] for other in classes)]
    if games in ([], [Game]):
        raise InputError(f"{place} defines no subclass of tourney.game.Game. `tourney game new` writes one.")
    if len(games) > 1:
        names = ", ".join(sorted(game.__name__ for game in games))
        raise InputError(f"{place} defines several games ({names}). Give each a file of its own.")
    return games[0]


def remember(file: GameFile) -> None:
    """Keep a file that the user plays with, so that its runs replay even after it has been edited."""
    # Without a home to write to, only `--game-file` finds it later.
    with suppress(OSError, RuntimeError):
        if not remembered(file.hash):
            kept = _kept(file.hash)
            kept.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = kept.with_suffix(f".{os.getpid()}")
            draft.write_bytes(file.source)
            draft.replace(kept)


def remembered(game_hash: str) -> GameFile | None:
    with suppress(InputError, RuntimeError):
        if re.fullmatch("[0-9a-f]{64}", game_hash) and (file := read(_kept(game_hash))).hash == game_hash:
            return file
    return None


def _kept(game_hash: str) -> Path:
    return data_home() / "games" / f"{game_hash}.py"


def as_variables(name: str, file: GameFile) -> dict[str, str]:
    """Encode the file as environment variables, which reach a bot in a sandbox and on a cluster alike."""
    text = b64encode(zlib.compress(file.source)).decode()
    starts = range(0, len(text), _CHARACTERS_A_VARIABLE)
    return {
        _variable(name, part): text[start : start + _CHARACTERS_A_VARIABLE]
        for part, start in enumerate(starts)
    }


def from_variables(name: str) -> GameFile | None:
    parts: list[str] = []
    while part := os.environ.get(_variable(name, len(parts))):
        parts.append(part)
    return GameFile(f"{name}.py", zlib.decompress(b64decode("".join(parts)))) if parts else None


def _variable(name: str, part: int) -> str:
    return f"TOURNEY_GAME_{name.encode().hex().upper()}_{part}"
