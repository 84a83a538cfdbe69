"""Reads and writes position files, and reads a POSITION argument.

A file may come from a stranger. It is data, and every step is replayed through the rules before it is used.
"""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tourney._errors import InputError
from tourney._text import shortened, spelt_like
from tourney._values import BadValue, from_python
from tourney.config import paths
from tourney.config.model import GameEntry
from tourney.config.places import short_path
from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER, Engine, State
from tourney.engine.options import table_and_rules
from tourney.engine.starts import choice_at, choices, take
from tourney.intake.positions import SavedPosition, SavedSeat, position_in, starter_of
from tourney.store import RunReader, find_run
from tourney.store.public import PublicReader, has_private_entries

FORMAT, VERSION = "tourney-position", 1
_MOST_BYTES = 5_000_000
_IN_A_RUN = re.compile(r"(.+):([0-9]{1,18}):([0-9]{1,18})")
_WITHOUT_MOVE = re.compile(r"(.+:[0-9]{1,18}):?")
_Seconds = Annotated[float, Field(ge=0, le=1e9)]


class _Keys(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)


class _LimitKeys(_Keys):
    move: _Seconds
    bank: _Seconds


class _SeatKeys(_Keys):
    bot: str
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    params: dict[str, Any]
    limits: _LimitKeys


class _FileKeys(_Keys):
    version: Literal[1]
    game: str
    game_hash: str
    rules: dict[str, Any]
    seats: list[_SeatKeys]
    start_steps: Annotated[int, Field(ge=0)]
    played: dict[str, Any] | None
    steps: list[dict[str, Any]]


def read_position(word: str, folder: Path | None = None, game: Engine | None = None) -> SavedPosition:
    """Return the position that `RUN:MATCH:MOVE` or a file's name stands for, relative to `folder`.

    A file of `game` is replayed by that engine, even if another version of the game was played.
    """
    folder = folder or Path.cwd()
    file = paths.located(word, folder)
    if paths.is_file(file):
        return _read_file(file, game)
    if not (parts := _IN_A_RUN.fullmatch(word)):
        if match := _WITHOUT_MOVE.fullmatch(word):
            raise InputError(
                f"the move number is missing in {shortened(word)}. A position is RUN:MATCH:MOVE, such as "
                f"{shortened(match[1])}:20. `tourney log RUN MATCH` shows the numbers."
            )
        raise InputError(
            f"There is no position file {short_path(file)}.{paths.nearest_file(file)} "
            "A position is a file, or RUN:MATCH:MOVE, such as last:3:20."
        )
    run = find_run(parts[1]) if parts[1] == "last" else Path(short_path(paths.located(parts[1], folder)))
    with PublicReader(run) if has_private_entries(run) else RunReader(run) as reader:
        return position_in(reader, int(parts[2]), int(parts[3]))


def is_position_file(file: Path) -> bool:
    """Tell whether a file begins as `file_text` begins it."""
    with file.open("rb") as stream:
        return f'"format": "{FORMAT}"'.encode() in stream.read(64)


def file_text(position: SavedPosition) -> str:
    """Return a position as the JSON of its file, with a line for each seat and each step."""
    game, entry, state = position.game, position.entry, position.starter.after(())
    steps = [_taken(game, state, index) for index in position.steps]
    seats = [
        {
            "bot": seat.bot,
            "seed": seat.seed,
            "params": seat.params,
            "limits": {"move": seat.move_time, "bank": seat.bank},
        }
        for seat in position.seats
    ]
    keys = {
        "format": FORMAT,
        "version": VERSION,
        "game": entry.game,
        "game_hash": entry.game_hash,
        "rules": entry.rules,
        "seats": seats,
        "start_steps": position.start_steps,
        "played": None if position.played is None else _taken(game, state, position.played),
        "steps": steps,
    }
    return "{\n" + ",\n".join(f'  "{key}": {_laid_out(value)}' for key, value in keys.items()) + "\n}\n"


def _taken(game: Engine, state: State, index: int) -> Any:
    """Take a step, and return its own event as JSON."""
    known = len(state.events)
    take(state, choice_at(state, index))
    return game.json_value(game.events(state, known)[0])


def _laid_out(value: object) -> str:
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"
    return json.dumps(value)


def _read_file(file: Path, game: Engine | None) -> SavedPosition:
    try:
        with file.open("rb") as stream:
            keys = _parsed(stream.read(_MOST_BYTES + 1))
        return _replayed(keys, _entry(keys, game))
    except OSError as error:
        raise InputError(f"cannot read {short_path(file)}: {error.strerror}.") from None
    except (InputError, BadValue) as error:
        raise InputError(f"{short_path(file)}: {error}") from None


def _parsed(content: bytes) -> _FileKeys:
    fix = "Make one with `tourney position`."
    if len(content) > _MOST_BYTES:
        raise InputError(f"it has over {_MOST_BYTES:,} bytes, which is too much for a position. {fix}")
    try:
        value = json.loads(content, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is no position file, as it is not JSON ({error!s:.200}). {fix}") from None
    if not isinstance(value, dict) or value.get("format") != FORMAT:
        raise InputError(f"it is no position file. {fix}")
    if type(version := value.get("version")) is int and version > VERSION:
        raise InputError(
            f"it is a position of version {version!s:.20}, and this tourney reads version "
            f"{VERSION}. Upgrade with `pip install --upgrade tourney-referee`."
        )
    try:
        return _FileKeys.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"`{shortened('.'.join(map(str, first['loc'])))}` is wrong: {first['msg']}."
        ) from None


def _refuse_constant(word: str) -> None:
    raise ValueError(f"{word} is no number")


def _entry(keys: _FileKeys, game: Engine | None) -> GameEntry:
    """Find the file's game. A file never names code: its game is installed, or is one that the user gave."""
    name = spelt_like(keys.game, games.NAMES) or keys.game
    played = GameEntry(name, name, len(keys.seats), {}, keys.game_hash)
    if not game or game.name != name:
        try:
            game = games.find(played) or games.get(name)
        except InputError as error:
            raise InputError(
                f"{error} If it is a game of your own, name its file with --game-file."
            ) from None
    players, rules = table_and_rules(game, played.players, from_python(keys.rules))
    return GameEntry(game.name, game.name, players, rules, game.game_hash)


def _replayed(keys: _FileKeys, entry: GameEntry) -> SavedPosition:
    game, state = games.of(entry), starter_of(entry).after(())
    steps = []
    for number, event in enumerate(keys.steps, 1):
        steps.append(_take_event(game, state, event, f"step {number}"))
    if state.to_move in (CHANCE, OVER):
        why = "the match is over" if state.to_move == OVER else "chance is next"
        raise InputError(f"after its last step, step {len(steps)}, no seat is to move: {why}.")
    if keys.start_steps > len(steps):
        raise InputError(f"`start_steps` is {keys.start_steps!s:.20}, but it has only {len(steps)} steps.")
    played = None if keys.played is None else _take_event(game, state, keys.played, "`played`")
    seats = (SavedSeat(s.bot, s.seed, s.params, s.limits.move, s.limits.bank) for s in keys.seats)
    return SavedPosition(entry, tuple(seats), tuple(steps), keys.start_steps, played)


def _take_event(game: Engine, state: State, event: dict[str, Any], label: str) -> int:
    """Take the step that an event records, and return its index. Refuse a step that breaks the rules."""
    seat = state.to_move
    if seat == OVER:
        cause = "comes after the end of the match"
    elif (index := game.find_step(event, choices(state))) is None:
        cause = (
            "is nothing that chance can bring there" if seat == CHANCE else f"is no legal move of seat {seat}"
        )
    elif (own := _taken(game, state, index).get("seat")) != event.get("seat"):
        cause = f"names the wrong seat: the rules give {json.dumps(own)}"
    else:
        return index
    raise InputError(f"{label} {cause}. It reads {shortened(json.dumps(event))}.")
