"""Copies a run or a league without anything private, so that anyone can verify it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tourney._errors import InputError
from tourney._text import command_line
from tourney.botfiles.walk import remove_tree
from tourney.model import Played, Result
from tourney.store import RunWriter
from tourney.store.folder import LOCK
from tourney.store.league import LeagueWriter
from tourney.store.public import PublicReader

_MATCHES_AT_ONCE = 5000


def publish(reader: PublicReader, out: Path) -> None:
    """Write the copy into a new or empty folder. If that fails, nothing is left.

    It is written afresh, since a database keeps what was deleted from it in its free pages.
    """
    if reader.config.contest and not reader.complete:
        finish = command_line("tourney", "resume", reader.path)
        raise InputError(f"this contest is not complete, so its seed is secret. Finish it with `{finish}`.")
    existed = out.exists()
    if existed and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} already exists, and nothing is overwritten. Name a new or empty folder.")
    reader.require_same_rules()
    out.mkdir(parents=True, exist_ok=True)
    mode = out.stat().st_mode
    try:
        with _copy_of_league(reader, out) if reader.league else _copy_of_run(reader, out) as copy:
            copy.add([], reader.incidents())
            copy.set_facts(replace(reader.facts, published=True))
            copy.set_version(reader.version)
        (out / LOCK).unlink(missing_ok=True)
        out.chmod(mode)  # A contest's own folder is closed to other users.
    except BaseException:
        with suppress(OSError):
            for path in list(out.iterdir()) if existed else [out]:
                remove_tree(path)
        raise


def _copy_of_run(run: PublicReader, out: Path) -> RunWriter:
    copy = RunWriter.create(out, run.config, run.fingerprints, run.total, remember=False)
    matches = _played(run, run.results())
    while some := list(islice(matches, _MATCHES_AT_ONCE)):
        copy.add(some)
    return copy


def _copy_of_league(league: PublicReader, out: Path) -> LeagueWriter:
    assert league.league
    copy, results = LeagueWriter.make(out, league.config, league.league), league.results()
    with copy.editing():
        for run in league.runs():
            # The seed of an open run is secret, and a run may have closed since the league was opened.
            if run.seed is not None and run.first_id + run.matches - 1 <= league.count():
                copy.open_run(league.seed_of(run.first_id) if run.matches else run.seed)
                copy.close_run(run.seed, _played(league, islice(results, run.matches)), [])
    return copy


def _played(reader: PublicReader, results: Iterable[Result]) -> Iterator[Played]:
    return (Played(result, reader.packed_record(result.id)) for result in results)
