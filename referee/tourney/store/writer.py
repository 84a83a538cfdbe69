"""Writes a run or a league. Each method is one transaction."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from tourney._errors import InputError
from tourney._file_names import DATABASE, LEAGUE_DATABASE
from tourney._version import __version__
from tourney.config import to_json
from tourney.config.model import Config, secret_seed
from tourney.model import Incident, Played
from tourney.store import folder, schema
from tourney.store.batches import seed_hash, whole_rotations
from tourney.store.catalogue import Catalogue
from tourney.store.database import unwritable
from tourney.store.facts import Facts, LaterSeed
from tourney.store.lock import locked
from tourney.store.matches import MAX_ID
from tourney.store.migration import migrate
from tourney.store.new_file import create_file
from tourney.store.reader import RunReader, database_file
from tourney.store.rulings import Ruling

# A league's reader hides `results` and `faults` behind views, so they are written by their full names.
_MOVE_RESULT = "UPDATE main.results SET id = ?, packed = CAST(? || substr(packed, 5) AS BLOB) WHERE id = ?"
_MATCHES_AT_ONCE = 5000


class RunWriter(RunReader):
    """Reads and writes one folder. Get it from `create`, `create_league` or `open`.

    A run's writer holds the folder's lock until it is closed. A league has any number of writers. They make
    each change inside `editing`, and only the one whose command has taken the lock adds matches.
    """

    def __init__(self, path: Path, lock: ExitStack, *, half_made: bool = False) -> None:
        self._in_batch = False
        super().__init__(path, half_made=half_made)
        self._lock = lock.pop_all()

    @classmethod
    def create(
        cls,
        out: Path | None,
        config: Config,
        fingerprints: Mapping[str, str],
        total: int,
        *,
        facts: Facts | None = None,
        remember: bool = True,
    ) -> Self:
        """Start a run in `out`, or in a new folder under runs/. With `remember`, it becomes `last`."""
        facts = replace(facts or Facts(), secret_seed=config.policy.secret_seed)
        values = {
            **_differences(facts, Facts()),
            "fingerprints": dict(fingerprints),
            "total": total,
        }
        try:
            path = folder.numbered_folder(config.name) if out is None else out
            folder.require_unused(path)
            path.mkdir(parents=True, exist_ok=True)
            if config.policy.secret_seed:
                path.chmod(0o700)
            with locked(path) as lock:
                folder.require_unused(path)  # Another process may have been quicker to the lock.
                create_file(path / DATABASE, config, values)
                writer = cls(path, lock)
        except OSError as error:
            raise unwritable(out or Path("runs"), error) from None
        if remember:
            folder.remember_as_last(path)
        return writer

    @classmethod
    def create_league(cls, path: Path, config: Config, catalogue: Catalogue) -> Self:
        """Start a league's file in a folder that exists. Raises OSError."""
        if config.policy.secret_seed:
            path.chmod(0o700)
        create_file(path / LEAGUE_DATABASE, config, _catalogue_rows(catalogue))
        return cls(path, ExitStack(), half_made=True)

    @classmethod
    def open(cls, path: Path) -> Self:
        """Open a folder for writing, and migrate it if it has an earlier format."""
        file = database_file(path)
        migrate(file)
        with ExitStack() if file.name == LEAGUE_DATABASE else locked(path) as lock:
            writer = cls(path, lock)
        return writer._if_writable()

    @classmethod
    def open_league(cls, path: Path) -> Self:
        """Open a folder for writing, and refuse it unless it is a league."""
        if not folder.is_league(path):
            raise InputError(
                f"{path} is not a league: it holds no {LEAGUE_DATABASE}. Make one with `tourney league new`."
            )
        return cls.open(path)

    def _if_writable(self) -> Self:
        """Refuse a read-only file now, and not after the first matches have been played."""
        try:
            self._set_rows({"last_written_by": __version__})
        except BaseException:
            self.close()
            raise
        return self

    def close(self) -> None:
        with self._lock:
            super().close()

    def add(self, played: Sequence[Played], incidents: Sequence[Incident] = ()) -> None:
        """Store matches and incidents. A match whose id is stored already is passed over."""
        new = {match.result.id: match for match in reversed(played)}
        with self._database.transaction() as file:
            stored = self.stored_ids(range(min(new, default=0), max(new, default=0) + 1))
            matches = [new[id_] for id_ in sorted(new.keys() - stored)]
            self._add_to_count(len(matches))
            file.executemany(
                "INSERT INTO main.results VALUES (?, ?, ?, ?)",
                [schema.pack_row(m.result) for m in matches],
            )
            file.executemany("INSERT INTO records VALUES (?, ?)", [(m.result.id, m.record) for m in matches])
            file.executemany(
                "INSERT INTO main.faults VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (result.id, position, seat, result.bots[seat], kind, _storable(detail))
                    for result, _ in matches
                    for position, (seat, kind, detail) in enumerate(result.faults)
                ],
            )
            file.executemany(
                "INSERT INTO incidents VALUES (?, ?, ?)",
                [(bot, kind, _storable(detail)) for bot, kind, detail in incidents],
            )

    def add_many(self, played: Iterable[Played]) -> None:
        """Store any number of matches, without holding them all in memory."""
        waiting = iter(played)
        while some := list(islice(waiting, _MATCHES_AT_ONCE)):
            self.add(some)

    def remove(self, ids: Iterable[int]) -> None:
        self._remove("id = ?", [(id_,) for id_ in ids])

    def remove_from(self, first_id: int) -> None:
        self._remove("id >= ?", [(first_id,)])

    def update(
        self,
        config: Config | None = None,
        fingerprints: Mapping[str, str] | None = None,
        total: int | None = None,
    ) -> None:
        """Replace what is given. Results name games and bots by their places, which must stay."""
        values = {"fingerprints": fingerprints and dict(fingerprints), "total": total}
        with self._database.transaction():
            if config is not None:
                self._database.set_facts({"config": to_json(config)})
            self._set_rows({key: value for key, value in values.items() if value is not None})
        self.config = config or self.config
        if not self.catalogue.is_league:
            catalogue = Catalogue.of_run(self.config, fingerprints or self.fingerprints)
            self.catalogue = replace(catalogue, rulings=self.catalogue.rulings)

    def set_facts(self, facts: Facts) -> None:
        self._set_rows(_differences(facts, self.facts))

    def set_version(self, version: str) -> None:
        """Name the tourney that played the matches, in a copy that another one writes."""
        self._set_rows({"version": version})

    def set_luck(self, luck: Mapping[int, Sequence[float]]) -> None:
        """Store the luck of matches, which is given by match id and then by seat."""
        rows = [(schema.luck_layout(len(by_seat)).pack(*by_seat), id_) for id_, by_seat in luck.items()]
        with self._database.transaction() as file:
            file.executemany("UPDATE main.results SET luck = ? WHERE id = ?", rows)

    def clear_luck(self, game: int) -> None:
        with self._database.transaction() as file:
            file.execute("UPDATE main.results SET luck = NULL WHERE game = ? AND luck IS NOT NULL", (game,))

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Make one transaction, which starts from the league as it is now."""
        try:
            with self._database.transaction():
                self.refresh()
                yield
        finally:
            self.refresh()

    def set_catalogue(self, catalogue: Catalogue) -> None:
        if catalogue != self.catalogue:
            self._set_rows({"catalogue": _catalogue_rows(catalogue)["catalogue"]})
            self.catalogue = replace(catalogue, rulings=self.catalogue.rulings)

    def add_rulings(self, *rulings: Ruling) -> None:
        """Store rulings after the earlier ones. `tools/rulings.py` makes a ruling with all its effects."""
        with self.editing():
            self._set_rows({"rulings": list(map(asdict, (*self.catalogue.rulings, *rulings)))})

    def renew_seed(self) -> None:
        """Deal a run's remaining matches on a new secret seed."""
        with suppress(OSError):  # The folder may be another user's, who has let this one write.
            self.path.chmod(0o700)
        facts = self.facts
        later = LaterSeed(facts.redeal + 1, secret_seed())
        self.set_facts(replace(facts, redeal=later.first_redeal, later_seeds=[*facts.later_seeds, later]))

    def add_batch(self, seed: int, played: Iterable[Played]) -> None:
        """Store a league's batch that was played elsewhere. Its matches must have the league's next ids."""
        with self.editing():
            before = self.count()
            self.add_many(played)
            values = seed_hash(seed), str(seed), before + 1, self.count() - before
            self._database.rows("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?)", *values)

    def open_batch(self, seed: int) -> None:
        """Commit a league to the seed of its next matches. Only this writer sees them until `close_batch`."""
        with self.editing():
            first_id, facts = self.count() + 1, self.facts
            self._database.rows("INSERT INTO runs VALUES (NULL, ?, NULL, ?, 0)", seed_hash(seed), first_id)
            self.set_facts(replace(facts, ledger=replace(facts.ledger, next_id=first_id)))
        self._enter_batch()

    def open_seed_hash(self) -> str | None:
        """Return the hash of the open batch's seed, or None if no batch is open."""
        found: str | None = self._database.value("SELECT seed_hash FROM runs WHERE seed IS NULL")
        return found

    def close_batch(self, seed: int | None, *, keep_all: bool = False) -> None:
        """Reveal the open batch's seed, and show its whole rotations to all, under ids without a gap.

        Without the seed nobody could verify the matches, so with None the batch is dropped.
        `keep_all` is for replacements of void matches, each of which completes an earlier rotation.
        """
        try:
            with self._database.transaction() as file:
                self._enter_batch()
                self.refresh()
                before, facts = int(self._required("count")), self.facts
                kept = []
                if keep_all and seed is not None:
                    kept = sorted(self.stored_ids(range(before + 1, MAX_ID)))
                elif seed is not None:
                    deal_per_match = self.is_secret(seed) or bool(facts.later_seeds)
                    kept = list(whole_rotations(self.results(before + 1), deal_per_match=deal_per_match))
                self._keep_only(kept, before + 1)
                if seed is None:
                    file.execute("DELETE FROM runs WHERE seed IS NULL")
                file.execute(
                    "UPDATE runs SET seed = ?, matches = ? WHERE seed IS NULL", (str(seed), len(kept))
                )
                withdrawn = [
                    replace(each, after=min(each.after, before + bisect_right(kept, each.after)))
                    for each in facts.withdrawn
                ]
                self.set_facts(replace(facts, withdrawn=withdrawn))
                self._set_rows({"count": before + len(kept)})
        finally:
            self._in_batch = False
            self.refresh()

    def _enter_batch(self) -> None:
        self._in_batch = True
        self._database.rows("UPDATE snapshot SET last_id = ?", MAX_ID)

    def _show_matches(self, count: int) -> None:
        if not self._in_batch:
            super()._show_matches(count)

    def _keep_only(self, kept: Sequence[int], first_id: int) -> None:
        """Remove the other matches from `first_id` on, and close the gaps that they leave."""
        self.remove(self.stored_ids(range(first_id, MAX_ID)).difference(kept))
        moves = [(new, old) for new, old in enumerate(kept, first_id) if new != old]
        with self._database.transaction() as file:
            file.executemany(_MOVE_RESULT, [(new, new.to_bytes(4, "little"), old) for new, old in moves])
            for table in ("records", "faults"):
                file.executemany(f"UPDATE main.{table} SET id = ? WHERE id = ?", moves)

    def _add_to_count(self, matches: int) -> None:
        count = self.count() + matches
        if not self._in_batch:
            self._set_rows({"count": count})
        if self.catalogue.is_league:
            self._count = count

    def _set_rows(self, values: Mapping[str, Any]) -> None:
        if values:
            self._database.set_facts({key: json.dumps(value) for key, value in values.items()})

    def _remove(self, condition: str, values: Sequence[tuple[int]]) -> None:
        with self._database.transaction() as file:
            removed = file.executemany(f"DELETE FROM main.results WHERE {condition}", values).rowcount
            self._add_to_count(-removed)
            for table in ("records", "faults"):
                file.executemany(f"DELETE FROM main.{table} WHERE {condition}", values)


def _catalogue_rows(catalogue: Catalogue) -> dict[str, Any]:
    """Return the rows of `facts` that hold a league's catalogue."""
    stored = asdict(catalogue)
    return {"rulings": stored.pop("rulings"), "catalogue": stored}


def _differences(new: Facts, old: Facts) -> dict[str, Any]:
    return {name: value for name, value in asdict(new).items() if getattr(new, name) != getattr(old, name)}


def _storable(text: str) -> str:
    """Escape the lone surrogates that stand for bytes which were not UTF-8, since SQLite refuses them."""
    return text.encode(errors="backslashreplace").decode()
