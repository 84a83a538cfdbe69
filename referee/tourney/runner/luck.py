"""Measures the luck of stored matches. Luck from two versions of a value function is never mixed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from time import monotonic

from tourney._errors import TourneyError
from tourney.botfiles.behaviour import judge_version
from tourney.engine import registry
from tourney.engine.review import match_luck, total_luck
from tourney.model import Result
from tourney.reviews.cache import lucks, one_thread
from tourney.reviews.cores import on_all_cores
from tourney.store import RunReader, RunWriter
from tourney.store.selection import replayable
from tourney.v1.record_pb2 import MatchRecord

Advance = Callable[[int], None]
"""A callback that is told how many more matches are done."""
TrackProgress = Callable[[str, int], AbstractContextManager[Advance]]
"""Shows a task's progress, given its label and its number of matches."""

_SECONDS_BETWEEN_WRITES = 2


def align_judges(writer: RunWriter, games: Iterable[int] | None = None) -> None:
    """Drop the luck that another version of a value function measured, of some game entries or of all.

    Call it before storing any luck of theirs. Entries of one game share a version, so they go together.
    """
    entries = writer.config.games
    names = {entries[game].game for game in (measurable(writer) if games is None else games)}
    for game in _outdated(writer):
        if entries[game].game in names:
            writer.clear_luck(game)
    versions = {name: version for name, version in _judge_versions(writer).items() if name in names}
    writer.set_facts(replace(writer.facts, judges={**writer.facts.judges, **versions}))


def add_luck(
    reader: RunReader,
    progress: TrackProgress = lambda *_: nullcontext(lambda _: None),
    warn: Callable[[str], None] = lambda _: None,
) -> dict[int, tuple[float, ...]] | None:
    """Measure and store the luck that a run lacks. If it cannot be written, return all its luck instead."""
    if not (missing := sum(1 for _ in _unmeasured(reader, _lacking_luck(reader)))):
        return None
    try:
        writer = RunWriter.open(reader.path)
    except TourneyError as error:
        warn(f"The luck is shown but not stored: {error}")
        with progress("Measuring luck", missing) as advance:
            return measure_luck(reader, advance)
    with writer, progress("Measuring luck", missing) as advance:
        fill_luck(writer, advance)
    return None


def measurable(reader: RunReader) -> list[int]:
    """Return the game entries whose game is at hand and has a value function, which measures luck."""
    return [
        place for place, game in enumerate(map(registry.find, reader.config.games)) if game and game.has_judge
    ]


def fill_luck(
    writer: RunWriter, advance: Advance = lambda _: None, games: Iterable[int] | None = None
) -> None:
    """Measure and store the missing luck of some game entries, or of all. It stores as it goes."""
    games = _lacking_luck(writer, games)
    align_judges(writer, games)
    measured: dict[int, tuple[float, ...]] = {}
    written = monotonic()
    jobs = (partial(_measure, result.id, replayable(writer, result)) for result in _unmeasured(writer, games))
    try:
        for id_, luck in on_all_cores(jobs):
            measured[id_] = luck
            advance(1)
            if monotonic() - written > _SECONDS_BETWEEN_WRITES:
                writer.set_luck(measured)
                measured, written = {}, monotonic()
    finally:
        writer.set_luck(measured)


def measure_luck(reader: RunReader, advance: Advance = lambda _: None) -> dict[int, tuple[float, ...]]:
    """Return the luck of every match by id, for a run that cannot be written."""
    outdated = _outdated(reader).intersection(_lacking_luck(reader))
    results = list(chain.from_iterable(reader.results(game=game) for game in measurable(reader)))
    luck = {each.id: each.luck for each in results if each.luck is not None and each.game not in outdated}
    lacking = [result for result in results if result.id not in luck]
    for id_, found in on_all_cores(partial(_look_up, each.id, replayable(reader, each)) for each in lacking):
        luck[id_] = found
        advance(1)
    return luck


def _measure(id_: int, record: MatchRecord) -> tuple[int, tuple[float, ...]]:
    """Measure a match's luck for the store, which never takes anything from the cache."""
    with one_thread(registry.of(record)):
        return id_, match_luck(record)


def _look_up(id_: int, record: MatchRecord) -> tuple[int, tuple[float, ...]]:
    return id_, total_luck(lucks(record), len(record.bots))


def _unmeasured(reader: RunReader, games: Iterable[int]) -> Iterator[Result]:
    outdated = _outdated(reader)
    for game in games:
        yield from reader.results(game=game, without_luck=game not in outdated)


def _lacking_luck(reader: RunReader, games: Iterable[int] | None = None) -> list[int]:
    """Return the entries with luck to measure. Another version's luck is kept as long as none is lacking."""
    entries, outdated = reader.config.games, _outdated(reader)
    wanted = measurable(reader) if games is None else games
    lacking = [game for game in wanted if any(True for _ in reader.results(game=game, without_luck=True))]
    names = {entries[game].game for game in lacking}
    return sorted({*lacking, *(game for game in outdated if entries[game].game in names)})


def _judge_versions(reader: RunReader) -> dict[str, int]:
    entries = [reader.config.games[game] for game in measurable(reader)]
    return {entry.game: judge_version(registry.of(entry)) for entry in entries}


def _outdated(reader: RunReader) -> set[int]:
    """Return the game entries whose stored luck comes from another version."""
    stored, current = reader.facts.judges, _judge_versions(reader)
    return {
        game
        for game, entry in enumerate(reader.config.games)
        if entry.game in stored and entry.game in current and stored[entry.game] != current[entry.game]
    }
