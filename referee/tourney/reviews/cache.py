"""Gives the review of a record, and keeps it in the user's data folder for the next command.

Each part of a review is one file, whose name is a hash of all that the part depends on: the match's steps,
the judge's version and the installed code. So a file is never stale. One that is damaged is made again, and
a cache that cannot be written is done without.

A custom game's reviews are not cached. Its judge may read any file, so no version says when it has changed.
"""

import json
import os
import zlib
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tourney._atomic import replacing
from tourney._files import data_home
from tourney.botfiles.behaviour import code_stamp, judge_version
from tourney.engine import registry
from tourney.engine.base import Engine
from tourney.engine.review import LUCKS, WIN_CHANCES, Decision, MatchReview, ReviewPart, review_parts
from tourney.v1.record_pb2 import MatchRecord

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

_FILES_IN_A_FOLDER = 400
"""The most files in one folder of the cache.

There are 256 folders, and most files fit in one block of a disk. So the cache stays near 400 MB.
"""
_NO_CACHE = (OSError, RuntimeError)  # There may be no home folder.


def review(record: MatchRecord) -> MatchReview:
    """Return the whole review of a match. Raises InputError if its game has no value function."""
    lucks, win_chances, *by_seat = _parts(record, [LUCKS, WIN_CHANCES, *range(len(record.bots))])
    return MatchReview(lucks, win_chances, _in_order(by_seat))


def decisions(record: MatchRecord, seats: Sequence[int] | None = None) -> list[Decision]:
    """Return the decisions of some seats, or of all. That is less work than a whole review."""
    return _in_order(_parts(record, range(len(record.bots)) if seats is None else seats))


def lucks(record: MatchRecord) -> Sequence[Sequence[float]]:
    """Return the luck of each step of a match, by seat."""
    return _parts(record, [LUCKS])[0]


def one_thread(game: Engine) -> AbstractContextManager[object]:
    """Keep a game's judge to one thread within a block.

    Its networks are small, so more threads would only spin. They would also round differently.
    """
    limit: AbstractContextManager[object] = _thread_pools(game).limit(limits=1, user_api="blas")
    return limit


def _in_order(by_seat: Iterable[list[Any]]) -> list[Decision]:
    return sorted(map(Decision._make, chain(*by_seat)))


def _parts(record: MatchRecord, parts: Sequence[ReviewPart]) -> list[list[Any]]:
    game = registry.of(record)
    if game.name not in registry.BUILT_IN:
        with one_thread(game):
            fresh = review_parts(record, parts)
        return [fresh[part] for part in parts]
    match = sha256(_judge_key(game) + _course(record)).hexdigest()
    names = {part: sha256(f"{match} {part}".encode()).hexdigest() for part in parts}
    found = {part: stored for part, name in names.items() if (stored := _read(name)) is not None}
    if lacking := [part for part in parts if part not in found]:
        with one_thread(game):
            found |= review_parts(record, lacking)
        for part in lacking:
            _write(names[part], found[part])
    return [found[part] for part in parts]


@cache
def _judge_key(game: Engine) -> bytes:
    return f"{judge_version(game)} {code_stamp()}".encode()


@cache
def _thread_pools(game: Engine) -> "ThreadpoolController":
    """Find the thread pools of the libraries that a game's judge loads."""
    from threadpoolctl import ThreadpoolController

    game.load_judge()
    return ThreadpoolController()


def _course(record: MatchRecord) -> bytes:
    """Encode all of a record that its review depends on, which is nothing that names or quotes a bot."""
    course = MatchRecord(
        game=record.game,
        game_hash=record.game_hash,
        rules=record.rules,
        bots=[""] * len(record.bots),
        events=record.events,
        faults=[{"seat": fault.seat, "after_moves": fault.after_moves} for fault in record.faults],
        start_steps=record.start_steps,
        start_moves=record.start_moves,
    )
    return course.SerializeToString(deterministic=True)


def _file(name: str) -> Path:
    return data_home() / "reviews" / name[:2] / name


def _read(name: str) -> list[Any] | None:
    """Return a stored part, unless zlib's checksum or the name inside the file is wrong."""
    with suppress(*_NO_CACHE, zlib.error):
        text = zlib.decompress(_file(name).read_bytes())
        if text.startswith(name.encode()):
            part: list[Any] = json.loads(text[len(name) :])
            return part
    return None


def _write(name: str, part: list[Any]) -> None:
    with suppress(*_NO_CACHE):
        file = _file(name)
        file.parent.mkdir(parents=True, exist_ok=True)
        if len(kept := list(os.scandir(file.parent))) >= _FILES_IN_A_FOLDER:
            kept.sort(key=lambda entry: entry.stat().st_mtime)
            for old in kept[: len(kept) // 4 + 1]:
                Path(old).unlink()
        with replacing(file, mode=0o600, durable=False) as draft:
            draft.write_bytes(zlib.compress((name + json.dumps(part, separators=(",", ":"))).encode(), 1))
