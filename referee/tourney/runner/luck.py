"""Measures the luck of stored matches. Luck from two versions of a value function is never mixed."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from time import monotonic

from tourney.game import _registry
from tourney.game._review import match_luck
from tourney.model import Result
from tourney.store import RunReader, RunWriter
from tourney.store.selection import replayable

Advance = Callable[[int], None]
"""Is told how many more matches are done."""

_SECONDS_BETWEEN_WRITES = 2


def align_judges(writer: RunWriter) -> None:
    """Drop the luck that another version of a value function measured. Call it before storing any luck."""
    for game in _outdated(writer):
        writer.clear_luck(game)
    writer.set_facts(replace(writer.facts, judges=_judge_versions(writer)))


def count_unmeasured(reader: RunReader) -> int:
    return sum(1 for _ in _unmeasured(reader))


def fill_luck(
    writer: RunWriter, advance: Advance = lambda _: None, games: Iterable[int] | None = None
) -> None:
    """Measure and store the missing luck of some game entries, or of all. It stores as it goes."""
    align_judges(writer)
    measured: dict[int, tuple[float, ...]] = {}
    written = monotonic()
    try:
        for result in _unmeasured(writer, games):
            measured[result.id] = match_luck(replayable(writer, result))
            advance(1)
            if monotonic() - written > _SECONDS_BETWEEN_WRITES:
                writer.set_luck(measured)
                measured, written = {}, monotonic()
    finally:
        writer.set_luck(measured)


def measure_luck(reader: RunReader, advance: Advance = lambda _: None) -> dict[int, tuple[float, ...]]:
    """The luck of every match by id, for a run that cannot be written."""
    outdated = _outdated(reader)
    luck = {}
    for result in reader.results():
        if result.luck is None or result.game in outdated:
            luck[result.id] = match_luck(replayable(reader, result))
            advance(1)
        else:
            luck[result.id] = result.luck
    return luck


def _unmeasured(reader: RunReader, games: Iterable[int] | None = None) -> Iterator[Result]:
    outdated = _outdated(reader)
    for game in range(len(reader.config.games)) if games is None else games:
        yield from reader.results(game=game, without_luck=game not in outdated)


def _judge_versions(reader: RunReader) -> dict[str, int]:
    return {entry.game: _registry.of(entry).load_judge().version for entry in reader.config.games}


def _outdated(reader: RunReader) -> set[int]:
    """The game entries whose stored luck comes from another version."""
    stored, current = reader.facts.judges, _judge_versions(reader)
    return {
        game
        for game, entry in enumerate(reader.config.games)
        if stored.get(entry.game) not in (None, current[entry.game])
    }
