"""Finds a game: by what a user calls it, or by the name and hash that a run recorded.

The code for custom games is imported only when one is played, which keeps start-up short.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from tourney._errors import InputError
from tourney._text import spelt_like, unknown
from tourney.engine.base import Engine
from tourney.engine.custom.messages import CustomView
from tourney.engine.custom.printing import printing_to_stderr

if TYPE_CHECKING:
    from tourney.engine.custom.files import GameFile

# The entry points of pyproject.toml. Reading them from the metadata would slow every process's start, and a
# bot's Python may have none.
BUILT_IN = {
    "balloon-cup": "tourney.games.balloon_cup:BALLOON_CUP",
    "pinata": "tourney.games.balloon_cup:PINATA",
    "pickomino": "tourney.games.pickomino:PICKOMINO",
}
NAMES = tuple(BUILT_IN)
OPENSPIEL = "openspiel:"

_loaded: dict[str, Engine] = {}
"""The games of the files that this process has run, by hash."""
_files: dict[str, "GameFile"] = {}
"""The files that this process may run, by hash."""
_offered: dict[str, Path] = {}


class NamesGame(Protocol):
    """Anything that names a game and its hash: a game entry or a record."""

    @property
    def game(self) -> str: ...

    @property
    def game_hash(self) -> str: ...


class MissingGame(InputError):
    """Raised when the code of a run's game is not available.

    The run's results can be read, but not replayed.
    """


def named(word: str) -> Engine:
    """Return the game that a user asks to play: a name, `openspiel:NAME`, or the path of a Python file."""
    if not is_file_name(word):
        return get(spelt_like(word, NAMES) or word)
    from tourney.engine.custom import files

    game = _run(file := files.read(Path(word)))
    files.remember(file)
    return game


def is_file_name(word: str) -> bool:
    return word.lower().endswith(".py")


@cache
def get(name: str) -> Engine:
    """Return the built-in, installed or OpenSpiel game of that name."""
    if name in BUILT_IN:
        module, _, attribute = BUILT_IN[name].partition(":")
        game: Engine = getattr(import_module(module), attribute)
        return game
    from tourney.engine.custom import engine, openspiel, plugins

    if name.lower().startswith(OPENSPIEL):
        return openspiel.OpenSpielEngine(name.lower())
    points = plugins.installed()
    if not (spelling := spelt_like(name, points)):
        raise InputError(unknown("game", name, {**BUILT_IN, **points}))
    game_class, game_hash, file = printing_to_stderr(plugins.load, points[spelling])
    engine.check_class(game_class, f"the plug-in {spelling}")
    return engine.CustomEngine(game_class, game_hash, file and file.source)


def of(played: NamesGame) -> Engine:
    """Return the game of an entry or a record. A file runs only if the user has vouched for it."""
    name, game_hash = played.game, played.game_hash
    if not game_hash and name in BUILT_IN:
        return get(name)
    game = _loaded.get(game_hash) or _installed_or_trusted(name, game_hash)
    if game.name != name:
        raise MissingGame(f"the game with the hash {game_hash} is {game.name}, not {name}.")
    return game


def find(played: NamesGame) -> Engine | None:
    """Return the game of an entry or a record, or None if the game is not at hand."""
    try:
        return of(played)
    except InputError:
        return None


def is_unknown(played: NamesGame) -> bool:
    """Say whether an entry plays a built-in game that this release does not have."""
    return not played.game_hash and played.game not in BUILT_IN


def _installed_or_trusted(name: str, game_hash: str) -> Engine:
    from tourney.engine.custom import files

    is_openspiel = name.startswith(OPENSPIEL)
    if game_hash in _files:
        return _run(_files[game_hash])
    if is_openspiel or (file := files.remembered(game_hash)) is None:
        try:
            if (game := get(name)).game_hash == game_hash:
                return game
            cause = f"the installed {name} is not the version that was played."
        except InputError as error:
            cause = (
                str(error) if is_openspiel else f"{name} is not installed, nor a file that you have played."
            )
        fix = "Install the version that was played, or name its file with --game-file."
        raise MissingGame(f"{cause} {f'It was played with {game_hash}.' if is_openspiel else fix}")
    return _run(file)


def _run(file: "GameFile") -> Engine:
    from tourney.engine.custom import engine, files

    if file.hash not in _loaded:
        game = printing_to_stderr(files.run, file)
        engine.check_class(game, file.path)
        if spelt_like(game.name, NAMES):
            raise InputError(f"{file.path}: {game.name} is the name of a built-in game. Choose another.")
        _loaded[file.hash] = engine.CustomEngine(game, file.hash, file.source)
        trust(file)
    return _loaded[file.hash]


def trust(file: "GameFile") -> None:
    """Let this process run a file, should a game with its hash be needed."""
    _files.setdefault(file.hash, file)


def offer(path: Path) -> None:
    """Trust the file of a `--game-file`. It runs only if its hash is that of a game which a run played."""
    from tourney.engine.custom import files

    trust(file := files.read(path))
    _offered[file.hash] = path


def check_offers(entries: Iterable[NamesGame]) -> None:
    """Refuse a file that was offered for these entries, and is the game of none."""
    for game_hash in _offered.keys() - {entry.game_hash for entry in entries}:
        raise InputError(f"{_offered[game_hash]} is not a game that was played here: its hash differs.")


def trusted_file(game_hash: str) -> "GameFile | None":
    return _files.get(game_hash)


def trusted_files() -> list["GameFile"]:
    return list(_files.values())


def bot_variables(entries: Iterable[NamesGame], is_house_bot: bool) -> dict[str, str]:
    """Return the environment variables that bring a bot the games' files, for house bots and `sample`."""
    variables: dict[str, str] = {}
    for game in (of(entry) for entry in entries if entry.game_hash in _files):
        from tourney.engine.custom import files

        if game.has_sample or is_house_bot:
            variables |= files.as_variables(game.name, _files[game.game_hash])
    return variables


@cache
def in_bot(name: str) -> Engine:
    """Return the custom game of that name, in a bot's process."""
    from tourney.engine.custom import files

    if file := files.from_variables(name):
        return _run(file)
    with suppress(InputError):
        return next((game for game in reversed(_loaded.values()) if game.name == name), None) or get(name)
    raise LookupError(f"{name} has no forward model here: it defines no sample(), or it is not installed")


def of_view(view: Any) -> Engine:
    """Return the game that a bot's view belongs to.

    Built-in games that share a view get the same engine, which reads the rules from the view.
    """
    return in_bot(view.game) if isinstance(view, CustomView) else _of_view_type(view.__class__)


@cache
def _of_view_type(view_type: type) -> Engine:
    for game in map(get, NAMES):
        if game.view_type is view_type:
            return game
    raise TypeError(f"Expected a built-in game's view, not a {view_type.__name__}.")
