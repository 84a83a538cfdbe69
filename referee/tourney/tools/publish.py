"""Copies a run or a league without anything private, so that anyone can verify it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from tourney._errors import InputError
from tourney._file_names import LOCK
from tourney._text import command_line
from tourney.model import Played, Result
from tourney.runner.discard import discard
from tourney.store import RunWriter, seed_hash
from tourney.store.database import damaged
from tourney.store.public import PublicReader


def publish(reader: PublicReader, out: Path) -> None:
    """Write the copy into a new or empty folder. If that fails, nothing is left.

    It is written afresh, since a database keeps what was deleted from it in its free pages.
    """
    if reader.hides_seed:
        finish = command_line("tourney", "resume", reader.path)
        raise InputError(f"this run is not complete, so its seed is secret. Finish it with `{finish}`.")
    existed = out.exists()
    if existed and not (out.is_dir() and not any(out.iterdir())):
        raise InputError(f"{out} already exists, and nothing is overwritten. Name a new or empty folder.")
    reader.require_same_rules()
    out.mkdir(parents=True, exist_ok=True)
    mode = out.stat().st_mode
    try:
        with (
            _copy_of_league(reader, out) if reader.catalogue.is_league else _copy_of_run(reader, out) as copy
        ):
            copy.add([], reader.incidents())
            copy.set_facts(replace(reader.facts, published=True))
            copy.set_version(reader.version)
        (out / LOCK).unlink(missing_ok=True)
        out.chmod(mode)  # A contest's own folder is closed to other users.
    except BaseException:
        discard(out, keep_folder=existed)
        raise


def _copy_of_run(run: PublicReader, out: Path) -> RunWriter:
    copy = RunWriter.create(out, run.config, run.fingerprints, run.total, remember=False)
    copy.add_many(_played(run, run.results()))
    copy.add_rulings(*run.catalogue.rulings)
    return copy


def _copy_of_league(league: PublicReader, out: Path) -> RunWriter:
    copy, results = RunWriter.create_league(out, league.config, league.catalogue), league.results()
    with copy.editing():
        for batch in league.batches():
            # The seed of an open batch is secret, and one may have closed since the league was opened.
            if batch.seed is not None and batch.first_id + batch.matches - 1 <= league.count():
                if seed_hash(batch.seed) != batch.seed_hash:
                    raise damaged(league.path, f"its run {batch.number} was committed to another seed")
                copy.add_batch(batch.seed, _played(league, islice(results, batch.matches)))
    return copy


def _played(reader: PublicReader, results: Iterable[Result]) -> Iterator[Played]:
    return (Played(result, reader.packed_record(result.id)) for result in results)
