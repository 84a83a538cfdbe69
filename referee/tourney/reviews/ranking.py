"""Sorts matches by their costliest mistake."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial

from tourney.engine import registry
from tourney.engine.review import Mistake, mistakes
from tourney.model import Result
from tourney.reviews.cache import decisions
from tourney.reviews.cores import on_all_cores
from tourney.store import RunReader
from tourney.store.selection import replayable
from tourney.v1.record_pb2 import MatchRecord


def by_mistake(
    reader: RunReader,
    results: Sequence[Result],
    bot: str | None,
    limit: int | None = None,
    advance: Callable[[int], None] = lambda _: None,
) -> list[tuple[Result, Mistake | None]]:
    """Return each match with the costliest choice of the bot, or of any bot, the costliest first."""
    bot = bot and reader.full_name(bot)

    def jobs() -> Iterator[Callable[[], Mistake | None]]:
        for result in results:
            record = replayable(reader, result)
            # If no game of the run has a value function, the job fails and says so.
            is_skipped = not registry.of(record).has_judge and any(
                registry.of(entry).has_judge for entry in reader.config.games
            )
            seats = [seat for seat, name in enumerate(record.bots) if bot in (None, name) and not is_skipped]
            yield partial(_worst, record, seats)

    found = []
    with closing(on_all_cores(jobs())) as worst:
        for result, mistake in zip(results, worst, strict=True):
            found.append((result, mistake))
            advance(1)
    most = len(found) if limit is None else limit
    return heapq.nlargest(most, found, key=lambda each: each[1].cost if each[1] else 0.0)


def _worst(record: MatchRecord, seats: Sequence[int]) -> Mistake | None:
    return next(iter(mistakes(decisions(record, seats))), None) if seats else None
