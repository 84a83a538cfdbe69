"""Defines the batches in which a league gains matches.

The hash of a batch's seed is stored before it is played.

The matches of the open batch are in the database already, but only the command that plays them sees them.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from tourney._atomic import replacing
from tourney._file_names import OPEN_SEED
from tourney.model import Result
from tourney.store.database import unwritable


class StoredBatch(NamedTuple):
    """One batch of a league's matches, as a row of the table `runs`. Users see a batch under that name."""

    number: int
    seed_hash: str
    seed: int | None
    """The batch's seed, or None while the batch is open."""
    first_id: int
    matches: int


def seed_hash(seed: int) -> str:
    """Return the SHA-256 of a seed's decimal digits, which is published before a secret seed is used."""
    return sha256(str(seed).encode()).hexdigest()


def keep_seed(league: Path, seed: int) -> None:
    """Keep the open batch's secret seed for after a kill. It is not in the database, which may be shared."""
    try:
        with replacing(league / OPEN_SEED, mode=0o600) as draft:
            draft.write_text(str(seed))
    except OSError as error:
        raise unwritable(league, error) from None


def kept_seed(league: Path) -> int | None:
    """Return the seed that `keep_seed` kept, or None if it is gone or garbled."""
    with suppress(OSError, ValueError):
        return int((league / OPEN_SEED).read_text())
    return None


def forget_seed(league: Path) -> None:
    (league / OPEN_SEED).unlink(missing_ok=True)


def whole_rotations(results: Iterable[Result], *, deal_per_match: bool) -> Iterator[int]:
    """Yield the ids of the matches whose table played in every seating. Any other would favour a seat."""
    rotation: list[Result] = []
    for result in results:
        if rotation and not _follows(rotation[-1], result, deal_per_match):
            rotation = []
        rotation.append(result)
        if len(rotation) == len(result.bots):
            yield from (match.id for match in rotation)
            rotation = []


def _follows(earlier: Result, later: Result, deal_per_match: bool) -> bool:
    turned = earlier.bots[1:] + earlier.bots[:1]
    is_next_seating = (earlier.id + 1, earlier.game, turned) == (later.id, later.game, later.bots)
    return is_next_seating and (deal_per_match or earlier.deal == later.deal)
