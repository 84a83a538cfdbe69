"""Gives game entries their starts, as a config's `start` or a command's --start asks."""

import glob
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from tourney._errors import InputError
from tourney.config import paths
from tourney.config.field_types import WrittenStart
from tourney.config.forms import ConfigForm
from tourney.config.model import Config, GameEntry
from tourney.config.places import Place
from tourney.engine import registry as games
from tourney.engine.base import Engine
from tourney.engine.starts import StartMaker
from tourney.intake.openings import random_start
from tourney.intake.positions import SavedPosition
from tourney.model import Start

MOST_POSITIONS = 5000


def with_starts(config: Config, form: ConfigForm, place: Place) -> Config:
    """Return the config of a new folder, with a start for each game entry."""
    entries = [
        with_start(entry, written.start, place / "games" / index / "start")
        for index, (entry, written) in enumerate(zip(config.games, form.games, strict=True))
    ]
    return replace(config, games=tuple(entries))


def with_start(entry: GameEntry, written: WrittenStart | None, place: Place) -> GameEntry:
    """Return the entry with the start that was written, or else with the game's usual one."""
    try:
        if isinstance(written, tuple):
            return with_positions(entry, read_positions(written, place.folder, games.of(entry)))
        return replace(entry, start=random_start(entry, written))
    except InputError as error:
        if written is None:
            raise
        raise place.error(str(error)) from None


def read_positions(words: Sequence[str], folder: Path, game: Engine | None) -> dict[str, SavedPosition]:
    """Return the positions that POSITION arguments and patterns of files stand for, by what to call each."""
    from tourney.intake.position_file import read_position

    names = [name for word in words for name in _matches(word, folder)]
    if len(names) > MOST_POSITIONS:
        raise InputError(f"These are {len(names):,} positions, and the limit is {MOST_POSITIONS:,}.")
    return {name: read_position(name, folder, game) for name in names}


def with_positions(entry: GameEntry, positions: dict[str, SavedPosition]) -> GameEntry:
    """Return the entry with these positions as its start. Each must be of its game, table and rules."""
    for name, position in positions.items():
        own = position.entry
        if (own.game, own.players, own.rules) != (entry.game, entry.players, entry.rules):
            raise InputError(
                f"{name} is a position of {_described(own)}, so it cannot start {_described(entry)}."
            )
        if own.game_hash != entry.game_hash:
            raise InputError(
                f"{name} was played by another version of {own.game}. Save it with `tourney position`, and "
                "give that file."
            )
    return replace(entry, start=Start.from_steps(position.steps for position in positions.values()))


def refuse_hidden_starts(config: Config) -> None:
    """Refuse a position that fixes hidden things if an untrusted bot plays, since it could remember them."""
    if not config.policy.deal_per_match:
        return
    for entry in config.games:
        if not (entry.start and entry.start.positions):
            continue
        if number := _first_that_hides(games.of(entry), json.dumps(entry.rules), entry.players, entry.start):
            raise InputError(
                f"Position {number} of the start of {entry.name} fixes things that a seat cannot see. "
                "Sandboxed bots, remote bots and a contest's entries could remember them from one match "
                "to the next. Start from {random_moves: N} or from `initial`."
            )


@lru_cache(maxsize=8)  # A league asks before each batch.
def _first_that_hides(game: Engine, rules: str, players: int, start: Start) -> int | None:
    starter = StartMaker(game, game.rules(json.loads(rules)), players)
    numbers = range(len(start.positions))
    return next((number + 1 for number in numbers if starter.hides(starter.steps(start, 0, number))), None)


def _matches(word: str, folder: Path) -> list[str]:
    if glob.escape(word) == word or paths.exists(paths.located(word, folder)):
        return [word]
    found = sorted(glob.glob(paths.native(word), root_dir=folder))  # noqa: PTH207
    if not found:
        raise InputError(f"No position file matches {word!r}.")
    return found


def _described(entry: GameEntry) -> str:
    rules = games.of(entry).changed_rules(entry.rules)
    return f"{entry.game} for {entry.players} players" + (
        f" with the rules {json.dumps(rules)}" if rules else ""
    )
