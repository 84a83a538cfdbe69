"""Defines the tables of a run's or a league's database, and how a result is packed into a row."""

from functools import cache
from struct import Struct
from typing import get_args
from zlib import crc32

from tourney.model import Course, Ending, Result, exact_score

APPLICATION_ID = int.from_bytes(b"trny")
FORMAT = 3
"""The number of today's format.

It is increased with any change that store/migration.py must make to what was stored before.
"""
TUNING_FORMAT = 2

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

MATCH_TABLES = ("results", "records", "faults", "incidents")
BATCHES_TABLE = """
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, seed_hash TEXT NOT NULL, seed TEXT, first_id INTEGER NOT NULL,
    matches INTEGER NOT NULL
);
"""

FactRow = tuple[str, bytes, int]

ENDINGS: tuple[Ending, ...] = get_args(Ending)

# A packed row is little-endian and unpadded. These codes mean the same to `struct` and to numpy.
MATCH_FIELDS = {"id": "I", "deal": "I", "ending": "B"}
SEAT_FIELDS = {"bots": "H", "ranks": "B", "scores": "d", "moves": "I", "thinking_us": "q"}
COURSE_FIELDS = {"start": "I", "beginning": "q", "steps": "q"}
"""The fields that end a result's row if its game entry has a start."""
_COURSE = Struct("<" + "".join(COURSE_FIELDS.values()))


@cache
def row_layout(players: int) -> Struct:
    codes = [*MATCH_FIELDS.values(), *(code * players for code in SEAT_FIELDS.values())]
    return Struct("<" + "".join(codes))


@cache
def luck_layout(players: int) -> Struct:
    return Struct(f"<{players}d")


def may_seat(bot: int, most_players: int) -> str:
    """Return an SQL test that every result of a bot passes. A few others from smaller tables pass too."""
    first, index = Struct("<" + "".join(MATCH_FIELDS.values())).size + 1, Struct("<" + SEAT_FIELDS["bots"])
    seats = (f"substr(packed, {first + seat * index.size}, {index.size})" for seat in range(most_players))
    return f"X'{index.pack(bot).hex()}' IN ({', '.join(seats)})"


def fact_row(key: str, text: str) -> FactRow:
    """Return a row of `facts`. It has a checksum, since a damaged seed would otherwise pass for data."""
    return key, text.encode(), crc32(text.encode())


def pack_row(result: Result) -> tuple[int, int, bytes, bytes | None]:
    id_, game, deal, bots, ranks, scores, moves, thinking_us, ending, _, luck, course = result
    players = len(bots)
    packed = row_layout(players).pack(
        id_, deal, ENDINGS.index(ending), *bots, *ranks, *scores, *moves, *thinking_us
    )
    if course:
        packed += _COURSE.pack(*course)
    return id_, game, packed, None if luck is None else luck_layout(players).pack(*luck)


def unpack_row(game: int, players: int, packed: bytes, luck: bytes | None) -> Result:
    """Return the result that a row holds, without its faults."""
    layout = row_layout(players)
    values, rest = layout.unpack_from(packed), packed[layout.size :]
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
        Course(*_COURSE.unpack(rest)) if rest else None,
    )
