"""Writes a new league's league.yaml: for some games, from another config, or from a stored run's."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.tag import Tag

from tourney._atomic import replacing
from tourney._file_names import LEAGUE_CONFIG
from tourney._values import Unquoted, from_python
from tourney.botfiles.freeze import bot_keys, differing_limits
from tourney.config import paths
from tourney.config.game_entries import game_keys, house_bots
from tourney.config.model import Bot, Config, GameEntry, Limits
from tourney.engine import registry as games
from tourney.league.settings import LeagueSettings
from tourney.store.folder import game_file

_FIRST_BOTS = ("greedy", "planner", "expert")
_RUN_KEYS = (
    "matches",
    "workers",
    "luck",
    "method",
    "contest",
    "build_network",
    "public_names",
    "deadline",
    "quota",
)
_WORD = re.compile(r"(?!(?i:true|false|null|yes|no|on|off|nan|inf\w*)$)(\.*/|[A-Za-z])[\w./*-]*")
"""Matches text that YAML still reads as text when it has no quotes."""


def write(folder: Path, keys: Mapping[str, Any]) -> None:
    with replacing(folder / LEAGUE_CONFIG) as draft, draft.open("w", encoding="utf-8") as stream:
        start, end = [events.StreamStartEvent(), events.DocumentStartEvent()], [events.DocumentEndEvent()]
        YAML().emit([*start, *_events(from_python(keys)), *end, events.StreamEndEvent()], stream)


def for_games(folder: Path, entries: Sequence[GameEntry], words: Sequence[str]) -> dict[str, Any]:
    """Return the keys of a league of the house bots, with enough of them that one more bot fills a table."""
    offered = house_bots(entries)
    bots: list[Any] = [name for name in _FIRST_BOTS if name in offered]
    if any(not set(_FIRST_BOTS) & set(games.of(entry).house_bots) for entry in entries):
        bots.append("random")
    lacking = max(
        entry.players - 1 - sum(name in games.of(entry).house_bots for name in bots) for entry in entries
    )
    filler = "greedy" if all("greedy" in games.of(entry).house_bots for entry in entries) else "random"
    bots += [{"name": f"{filler}-{number}", "house": filler} for number in islice(count(2), max(lacking, 0))]
    written = [
        _path_from(folder, Path(word).absolute()) if games.is_file_name(word) else None for word in words
    ]
    return {"games": list(map(game_keys, entries, written)), "bots": bots, "schedule": "adaptive"}


def from_config(folder: Path, settings: LeagueSettings) -> dict[str, Any]:
    """Return the keys of another config, with its paths as they must be written in `folder`."""
    keys, form, home = dict(settings.place.value), settings.form, settings.place.folder
    house = house_bots(settings.config.games)

    def path(written: str) -> str:
        is_absolute = os.path.isabs(paths.native(written))  # noqa: PTH117
        return written if is_absolute else _path_from(folder, paths.located(written, home))

    def if_there(word: str) -> str:
        return path(word) if word and paths.existing(word, [home]) else word

    keys["games"] = []
    for item, game in zip(_items(settings.place.value["games"]), form.games, strict=True):
        word = path(game.game) if games.is_file_name(game.game) else game.game
        start = {"start": list(map(path, game.start))} if isinstance(game.start, tuple) else {}
        keys["games"].append({**item, "game": word, **start} if isinstance(item, dict) else word)
    keys["bots"] = []
    for item, bot in zip(_items(settings.place.value.get("bots")), form.bots, strict=False):
        if isinstance(bot, str):
            keys["bots"].append(bot if bot.lower() in house else path(bot))
            continue
        moved: dict[str, Any] = {key: path(bot.given[key]) for key in ("dir", "glob") if key in bot.given}
        if bot.build and not moved:
            moved["dir"] = path(".")
        elif bot.command and not moved:
            moved["command"] = [if_there(word) for word in bot.command]
        moved |= {key: if_there(bot.given[key]) for key in ("script", "python") if key in bot.given}
        keys["bots"].append({**item, **moved})
    if form.roster:
        keys["roster"] = path(form.roster)
    return keys | {"schedule": form.schedule}


def from_run(folder: Path, config: Config) -> dict[str, Any]:
    """Return the keys of a stored run's config. A bot whose files are gone is not listed.

    A contest's patterns stay patterns, so that they find late entries.
    """
    usual = Config(config.name, (), (), 0)
    listed = [bot for bot in config.bots if not (bot.is_match and config.patterns)]
    patterns = [{**each, "glob": _path_from(folder, Path(each["glob"]))} for each in config.patterns]
    keys: dict[str, Any] = {
        "games": [game_keys(entry, _game_file(folder, entry)) for entry in config.games],
        "bots": [*(_listed_bot(folder, bot, config) for bot in listed if _is_at_hand(bot)), *patterns],
        "schedule": "round-robin",
        "matches": config.matches,
    }
    keys |= {key: getattr(config, key) for key in _RUN_KEYS if getattr(config, key) != getattr(usual, key)}
    if config.roster_file:
        keys["roster"] = _path_from(folder, Path(config.roster_file))
    if config.sandbox != config.contest or config.no_sandbox:
        keys["sandbox"] = config.sandbox
    if limits := differing_limits(config.limits, Limits()):
        keys["limits"] = limits
    return keys


def _game_file(folder: Path, entry: GameEntry) -> str | None:
    """Return the league's own copy of a game that was played from a file that this user trusts."""
    games.of(entry)
    file = games.trusted_file(entry.game_hash)
    return file and f"./{game_file(folder, entry).relative_to(folder).as_posix()}"


def _is_at_hand(bot: Bot) -> bool:
    return bool(bot.house) or (bool(bot.dir) and paths.exists(bot.source or bot.script or bot.dir))


def _listed_bot(folder: Path, bot: Bot, config: Config) -> dict[str, Any]:
    """Return a bot's keys, without those that its bot.yaml gave, so that a change there takes effect."""
    keys = bot_keys(bot, bot.games if len(bot.games) < len(config.games) else (), config.limits)
    keys |= {"house": bot.house, "dir": None, "script": bot.script and _path_from(folder, Path(bot.script))}
    if bot.owns_dir and bot.source:
        keys = {key: _overridden(key, value, bot.overrides) for key, value in keys.items()}
    if bot.owns_dir or bot.build:
        keys["dir"] = _path_from(folder, Path(bot.source if bot.owns_dir and bot.source else bot.dir))
    elif bot.command:
        files = {word: paths.existing(word, [Path(bot.dir)]) for word in bot.command if word}
        keys["command"] = [_path_from(folder, files[w][0]) if files.get(w) else w for w in bot.command]
    return {"name": bot.name} | {key: value for key, value in keys.items() if value}


def _overridden(key: str, value: Any, overrides: Sequence[str]) -> Any:
    if isinstance(value, Mapping):
        return {name: part for name, part in value.items() if f"{key}.{name}" in overrides}
    return value if key in overrides else None


def _path_from(folder: Path, target: Path) -> str:
    """Return a path relative to the league, so that the league can move with the project around it."""
    try:
        relative = Path(os.path.relpath(target.parent.resolve() / target.name, folder.resolve())).as_posix()
    except ValueError:  # It is on another of Windows's drives.
        return str(target)
    return relative if relative.startswith(".") else f"./{relative}"


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _events(value: Any) -> Iterator[events.Event]:
    """Write a document as it was read: only a scalar without quotes can be a number, a boolean or null."""
    if isinstance(value, dict):
        yield events.MappingStartEvent(None, None, True, flow_style=False)
        for key, part in value.items():
            yield from chain(_events(Unquoted(key)), _events(part))
        yield events.MappingEndEvent()
    elif isinstance(value, list):
        yield events.SequenceStartEvent(None, None, True, flow_style=False)
        yield from chain.from_iterable(map(_events, value))
        yield events.SequenceEndEvent()
    else:
        style = None if isinstance(value, Unquoted) or _WORD.fullmatch(value) else "'"
        text = "null" if isinstance(value, Unquoted) and not value else str(value)
        yield events.ScalarEvent(
            None, Tag(suffix="tag:yaml.org,2002:str"), (True, True, True), text, style=style
        )
