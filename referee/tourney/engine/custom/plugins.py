"""Loads the games that are installed as plug-ins, under the entry point `tourney.games`."""

import sys
from hashlib import sha256
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from tourney._errors import InputError
from tourney.engine.custom import files
from tourney.engine.custom.blame import explain, last_line_in
from tourney.engine.custom.files import GameFile
from tourney.game import Game

GROUP = "tourney.games"


def installed() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=GROUP)}


def load(point: EntryPoint) -> tuple[type[Game], str, GameFile | None]:
    """Return the game, the hash of its code, and its file if that is all of it."""
    place = f"the plug-in {point.name} ({point.value})"
    try:
        game = point.load()
    except (Exception, SystemExit) as error:
        where = last_line_in(point.module, error.__traceback__)
        cause = explain(error, *where) if where else f"{type(error).__name__}: {error}"
        raise InputError(f"Cannot load {place}.\n{cause}") from None
    if isinstance(game, ModuleType):
        game = files.only_game_in(game, place)
    if not (isinstance(game, type) and issubclass(game, Game)):
        raise InputError(f"Cannot load {place}: it is not a subclass of tourney.game.Game.")
    if (name := getattr(game, "name", None)) != point.name:
        raise InputError(f"Cannot load {place}: its entry point must have the game's `name`, {name!r}.")
    top = sys.modules[game.__module__.partition(".")[0]]
    if folders := list(getattr(top, "__path__", ())):
        return game, _package_hash(list(map(Path, folders))), None
    path = Path(top.__file__ or "")
    file = GameFile(str(path), path.read_bytes())
    return game, file.hash, file if path.suffix == ".py" else None


def _package_hash(folders: list[Path]) -> str:
    """Hash a package's Python files.

    Other files, such as compiled ones, would differ from one machine to the next.
    """
    hashes = sorted(
        (path.relative_to(folder).as_posix(), GameFile("", path.read_bytes()).hash)
        for folder in folders
        for path in folder.rglob("*.py")
    )
    return sha256(ascii(hashes).encode()).hexdigest()
