"""Measures the luck of stored matches. Luck from two versions of a value function is never mixed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import chain
from time import monotonic

from tourney._errors import TourneyError
from tourney.game import _registry
from tourney.game._review import match_luck
from tourney.model import Result
from tourney.store import RunReader, RunWriter
from tourney.store.league import LeagueWriter
from tourney.store.selection import replayable

Advance = Callable[[int], None]
"""Is told how many more matches are done."""
Progress = Callable[[str, int], AbstractContextManager[Advance]]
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
    progress: Progress = lambda *_: nullcontext(lambda _: None),
    warn: Callable[[str], None] = lambda _: None,
) -> dict[int, tuple[float, ...]] | None:
    """Measure and store the luck that a run lacks. If it cannot be written, return all its luck instead."""
    if not (missing := sum(1 for _ in _unmeasured(reader, _lacking_luck(reader)))):
        return None
    try:
        writer = (LeagueWriter if reader.league else RunWriter).open(reader.path)
    except TourneyError as error:
        warn(f"The luck is shown but not stored: {error}")
        with progress("Measuring luck", missing) as advance:
            return measure_luck(reader, advance)
    with writer, progress("Measuring luck", missing) as advance:
        fill_luck(writer, advance)
    return None


def measurable(reader: RunReader) -> list[int]:
    """The game entries whose game is at hand and has a value function, which measures luck."""
    return [
        place for place, game in enumerate(map(_registry.find, reader.config.games)) if game and game.judge
    ]


def fill_luck(
    writer: RunWriter, advance: Advance = lambda _: None, games: Iterable[int] | None = None
) -> None:
    """Measure and store the missing luck of some game entries, or of all. It stores as it goes."""
    games = _lacking_luck(writer, games)
    align_judges(writer, games)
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
    outdated = _outdated(reader).intersection(_lacking_luck(reader))
    luck = {}
    for result in chain.from_iterable(reader.results(game=game) for game in measurable(reader)):
        if result.luck is None or result.game in outdated:
            luck[result.id] = match_luck(replayable(reader, result))
            advance(1)
        else:
            luck[result.id] = result.luck
    return luck


def _unmeasured(reader: RunReader, games: Iterable[int]) -> Iterator[Result]:
    outdated = _outdated(reader)
    for game in games:
        yield from reader.results(game=game, without_luck=game not in outdated)


def _lacking_luck(reader: RunReader, games: Iterable[int] | None = None) -> list[int]:
    """The entries with luck to measure. Another version's luck is kept as long as none is lacking."""
    entries, outdated = reader.config.games, _outdated(reader)
    wanted = measurable(reader) if games is None else games
    lacking = [game for game in wanted if any(True for _ in reader.results(game=game, without_luck=True))]
    names = {entries[game].game for game in lacking}
    return sorted({*lacking, *(game for game in outdated if entries[game].game in names)})


def _judge_versions(reader: RunReader) -> dict[str, int]:
    entries = [reader.config.games[game] for game in measurable(reader)]
    return {entry.game: _registry.of(entry).load_judge().version for entry in entries}


def _outdated(reader: RunReader) -> set[int]:
    """The game entries whose stored luck comes from another version."""
    stored, current = reader.facts.judges, _judge_versions(reader)
    return {
        game
        for game, entry in enumerate(reader.config.games)
        if entry.game in stored and entry.game in current and stored[entry.game] != current[entry.game]
    }
