"""The tables of a run's file, and how a result is packed into a row."""

from functools import cache
from struct import Struct
from typing import get_args
from zlib import crc32

from tourney.model import Ending, Result, exact_score

APPLICATION_ID = int.from_bytes(b"trny")
FORMAT = 2
"""Raised with any change to this file. Every earlier format must still open."""

# Results are apart from records, so that rating a run reads only a few dozen bytes for each match.
TABLES = f"""
PRAGMA page_size = 8192;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
BEGIN;
CREATE TABLE facts (key TEXT PRIMARY KEY, json BLOB NOT NULL, crc INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE results (id INTEGER PRIMARY KEY, game INTEGER NOT NULL, packed BLOB NOT NULL, luck BLOB);
CREATE TABLE records (id INTEGER PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE faults (
    id INTEGER, position INTEGER, seat INTEGER NOT NULL, bot INTEGER NOT NULL,
    kind TEXT NOT NULL, detail TEXT NOT NULL, PRIMARY KEY (id, position)
) WITHOUT ROWID;
CREATE TABLE incidents (bot INTEGER NOT NULL, kind TEXT NOT NULL, detail TEXT NOT NULL);
COMMIT;
"""

FactRow = tuple[str, bytes, int]

ENDINGS: tuple[Ending, ...] = get_args(Ending)

# A packed row is little-endian and unpadded. These codes mean the same to `struct` and to numpy.
MATCH_FIELDS = {"id": "I", "deal": "I", "ending": "B"}


def seat_fields(run_format: int) -> dict[str, str]:
    """Format 1 has room only for small whole scores, and differs in nothing else."""
    scores = "h" if run_format == 1 else "d"
    return {"bots": "H", "ranks": "B", "scores": scores, "moves": "I", "thinking_us": "q"}


@cache
def row_layout(run_format: int, players: int) -> Struct:
    codes = [*MATCH_FIELDS.values(), *(code * players for code in seat_fields(run_format).values())]
    return Struct("<" + "".join(codes))


@cache
def luck_layout(players: int) -> Struct:
    return Struct(f"<{players}d")


def fact_row(key: str, text: str) -> FactRow:
    """With a checksum, since damage to a seed or a name would otherwise pass for data."""
    return key, text.encode(), crc32(text.encode())


def pack_row(run_format: int, result: Result) -> tuple[int, int, bytes, bytes | None]:
    id_, game, deal, bots, ranks, scores, moves, thinking_us, ending, _, luck = result
    players = len(bots)
    packed = row_layout(run_format, players).pack(
        id_, deal, ENDINGS.index(ending), *bots, *ranks, *scores, *moves, *thinking_us
    )
    return id_, game, packed, None if luck is None else luck_layout(players).pack(*luck)


def unpack_row(run_format: int, game: int, players: int, packed: bytes, luck: bytes | None) -> Result:
    """The result, without its faults."""
    values = row_layout(run_format, players).unpack(packed)
    ranks, scores, moves, thinking_us = range(3 + players, len(values), players)
    return Result(
        values[0],
        game,
        values[1],
        values[3:ranks],
        values[ranks:scores],
        tuple(map(exact_score, values[scores:moves])),
        values[moves:thinking_us],
        values[thinking_us:],
        ENDINGS[values[2]],
        (),
        None if luck is None else luck_layout(players).unpack(luck),
    )
