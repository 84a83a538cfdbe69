"""Writes stored moves as the arrays of an .npz file. docs/pettingzoo.md lists them."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from gzip import GzipFile
from io import BytesIO
from typing import IO, Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from tourney._errors import InputError
from tourney._text import listed
from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.engine.base import Engine
from tourney.envs import _records
from tourney.envs._arguments import checked_rules
from tourney.envs._arrays import reward_of
from tourney.model import Result
from tourney.reviews.cache import decisions
from tourney.reviews.cores import on_all_cores
from tourney.store import RunReader
from tourney.store.database import damaged
from tourney.store.selection import replayable
from tourney.v1.record_pb2 import MatchRecord

_Columns = Mapping[str, NDArray[Any]]

# Loading Numba takes as long as the referee's engine takes for about so many moves.
_MOVES_WORTH_COMPILING = 20_000


def write_moves(
    reader: RunReader, results: Sequence[Result], out: BinaryIO, cost: bool, advance: Callable[[int], None]
) -> int:
    """Write a row for each move of these matches, and return how many."""
    entries = {result.game: reader.config.games[result.game] for result in results}
    _check_layouts([entry for _, entry in sorted(entries.items())])
    checked = {index: _game_and_rules(entry) for index, entry in entries.items()}
    count = sum(sum(result.moves) for result in results)
    seats = max(entry.players for entry in entries.values())
    moves_of = _converter_for(count)

    def matches() -> Iterator[_Columns]:
        costs = on_all_cores(partial(_costs, replayable(reader, result)) for result in results)
        for result in results:
            record = replayable(reader, result)
            # Compiled code trusts the options, and the header of each array trusts the count.
            game, options = checked[result.game]
            is_sound = record.game == game.name and getattr(record.rules, game.field) == options
            moves = moves_of(record) if is_sound else None
            if moves is None or len(moves.seat) != record.start_moves + sum(result.moves):
                raise damaged(reader.path, f"the record of match {result.id} disagrees with its result")
            columns = _columns(result, record, moves, seats) | ({"cost": next(costs)} if cost else {})
            yield {name: column[record.start_moves :] for name, column in columns.items()}
            advance(1)

    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        _write_columns(archive, matches(), count)
        with archive.open("bot_names.npy", "w") as member:
            np.save(member, [bot.name for bot in reader.config.bots])
    return count


def _check_layouts(entries: Sequence[GameEntry]) -> None:
    if not entries:
        raise InputError("no match is chosen, so there is nothing to write.")
    layouts = set()
    for entry in entries:
        if not (game := games.find(entry)) or not game.has_arrays:
            raise InputError(f"{entry.name} has no layout of arrays, which only the built-in games have.")
        layouts.add(game.field)
    if len(layouts) > 1:
        names = listed([entry.name for entry in entries])
        raise InputError(f"the moves of {names} do not fit in one array. Choose one with --game NAME.")


def _game_and_rules(entry: GameEntry) -> tuple[Engine, Any]:
    game = games.of(entry)
    return game, checked_rules(game, entry.rules)


def _converter_for(count: int) -> Callable[[MatchRecord], _records.Moves]:
    if count >= _MOVES_WORTH_COMPILING:
        # Numba may be missing, or refuse the installed numpy.
        with suppress(ImportError):
            from tourney.envs import _compiled_records

            return _compiled_records.moves_of
    return _records.moves_of


def _columns(
    result: Result, record: MatchRecord, moves: _records.Moves, seats: int
) -> dict[str, NDArray[Any]]:
    numbers = np.arange(1, len(moves.seat) + 1)
    done = numbers == len(numbers)
    rewards = np.zeros(seats, np.float32)
    rewards[: len(result.ranks)] = [reward_of(result.ranks, seat) for seat in range(len(result.ranks))]
    stand_in = np.zeros(len(numbers), np.bool_)
    for fault in record.faults:
        stand_in |= (moves.seat == fault.seat) & (numbers > fault.after_moves)
    return moves._asdict() | {
        "rewards": np.where(done[:, None], rewards, np.float32(0)),
        "done": done,
        "final_reward": rewards[moves.seat],
        "match": np.full(len(numbers), result.id),
        "move_number": numbers,
        "bot": np.array(result.bots)[moves.seat],
        "stand_in": stand_in,
    }


def _costs(record: MatchRecord) -> NDArray[np.float32]:
    return np.array([decision.cost for decision in decisions(record)], np.float32)


def _write_columns(archive: ZipFile, blocks: Iterable[_Columns], count: int) -> None:
    """Join blocks of rows into arrays of `count` rows.

    A zip file takes one member at a time. So the observations go straight in, and the other arrays, which
    are far smaller, wait compressed in memory.
    """
    waiting: dict[str, BytesIO] = {}
    with archive.open("observation.npy", "w", force_zip64=True) as observations:
        streams: dict[str, Any] = {}
        for block in blocks:
            for name, rows in block.items():
                if name not in streams:
                    if name == "observation":
                        streams[name] = observations
                    else:
                        waiting[name] = BytesIO()
                        streams[name] = GzipFile(fileobj=waiting[name], mode="wb", compresslevel=1)
                    _write_header(streams[name], rows, count)
                streams[name].write(rows.tobytes())
    for name, compressed in waiting.items():
        streams[name].close()
        compressed.seek(0)
        with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
            shutil.copyfileobj(GzipFile(fileobj=compressed, mode="rb"), member)


def _write_header(stream: IO[bytes], rows: NDArray[Any], count: int) -> None:
    header = npy.header_data_from_array_1_0(rows) | {"shape": (count, *rows.shape[1:])}
    npy.write_array_header_1_0(stream, header)
