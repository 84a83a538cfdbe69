"""Makes the files by which a new bot is played as in an event. They hold nothing else of its config."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from tourney.botfiles.freeze import differing_limits
from tourney.config.game_entries import game_keys
from tourney.config.model import Config, GameEntry, Limits
from tourney.engine import registry as games
from tourney.store.folder import file_name

_HEADING = "# This bot with the event's games and limits. Play it with: tourney run tournament.yaml\n"


def kit_files(config: Config) -> dict[Path, bytes]:
    """Return a tournament.yaml with the event's games and limits, and the files of its custom games."""
    files: dict[Path, bytes] = {}
    entries = []
    for entry in config.games:
        file = None
        if games.trusted_file(entry.game_hash) and (source := games.of(entry).source):
            file = f"./games/{file_name(entry.game)}.py"
            files[Path(file)] = source
        entries.append(_with_start(game_keys(entry, file), entry))
    keys = {"games": entries, "bots": [{"name": "mine", "dir": "."}, *_opponents(config)], "matches": 20}
    if limits := differing_limits(config.limits, Limits()):
        keys["limits"] = limits
    YAML(typ="rt").dump(keys, text := io.StringIO())
    return files | {Path("tournament.yaml"): (_HEADING + text.getvalue()).encode()}


def _with_start(keys: Any, entry: GameEntry) -> Any:
    """Add the entry's start to its keys. An organiser's saved positions stay private."""
    if not entry.start or entry.start.positions:
        return keys
    start = {"random_moves": entry.start.random_moves} if entry.start.random_moves else "initial"
    return (keys if isinstance(keys, dict) else {"game": keys}) | {"start": start}


def _opponents(config: Config) -> list[Any]:
    """Return house bots that play every game, enough to fill the largest table."""
    name = "greedy" if all("greedy" in games.of(entry).house_bots for entry in config.games) else "random"
    seats = max(entry.players for entry in config.games)
    return [name, *({"name": f"{name}-{number}", "house": name} for number in range(2, seats))]
