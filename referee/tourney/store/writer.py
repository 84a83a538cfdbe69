"""Writes a run. Each method is one transaction."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from tourney._errors import TourneyError
from tourney._version import __version__
from tourney.config import to_json
from tourney.config.model import Config
from tourney.game import _registry as games
from tourney.model import Incident, Played
from tourney.store import folder, schema
from tourney.store.database import Database, unwritable
from tourney.store.facts import Facts
from tourney.store.reader import RunReader, database_file

# A league hides `results` and `faults` behind views, so they are written by their full names.
_SET_FACT = "INSERT OR REPLACE INTO facts VALUES (?, ?, ?)"


class RunWriter(RunReader):
    """Made by `create` or `open`. It holds the run's lock, which ends with it or with its process."""

    def __init__(self, path: Path, lock: ExitStack) -> None:
        super().__init__(path)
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
        values = {
            **_differences(facts or Facts(), Facts()),
            "fingerprints": dict(fingerprints),
            "total": total,
        }
        try:
            path = folder.numbered_folder(config.name) if out is None else out
            folder.require_unused(path)
            path.mkdir(parents=True, exist_ok=True)
            if config.contest:
                path.chmod(0o700)
            with locked(path) as lock:
                folder.require_unused(path)  # Another process may have been quicker to the lock.
                create_file(path / folder.DATABASE, config, values)
                writer = cls(path, lock)
        except OSError as error:
            raise unwritable(out or Path("runs"), error) from None
        if remember:
            folder.remember_as_last(path)
        return writer

    @classmethod
    def open(cls, path: Path) -> Self:
        database_file(path)
        with locked(path) as lock:
            writer = cls(path, lock)
        return writer._if_writable()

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
        """A match whose id is already there is ignored."""
        new = {match.result.id: match for match in reversed(played)}
        with self._database.transaction() as file:
            stored = self.stored_ids(range(min(new, default=0), max(new, default=0) + 1))
            matches = [new[id_] for id_ in sorted(new.keys() - stored)]
            file.execute(_SET_FACT, _fact_row("count", self.count() + len(matches)))
            file.executemany(
                "INSERT INTO main.results VALUES (?, ?, ?, ?)",
                [schema.pack_row(self.format, m.result) for m in matches],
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
        with self._database.transaction() as file:
            if config is not None:
                file.execute(_SET_FACT, _config_row(config))
            if fingerprints is not None:
                file.execute(_SET_FACT, _fact_row("fingerprints", dict(fingerprints)))
            if total is not None:
                file.execute(_SET_FACT, _fact_row("total", total))
        self.config = config or self.config

    def set_facts(self, facts: Facts) -> None:
        self._set_rows(_differences(facts, self.facts))

    def set_version(self, version: str) -> None:
        """Name the tourney that played the matches, in a copy that another one writes."""
        self._set_rows({"version": version})

    def set_luck(self, luck: Mapping[int, Sequence[float]]) -> None:
        """For each match id, the luck by seat."""
        rows = [(schema.luck_layout(len(by_seat)).pack(*by_seat), id_) for id_, by_seat in luck.items()]
        with self._database.transaction() as file:
            file.executemany("UPDATE main.results SET luck = ? WHERE id = ?", rows)

    def clear_luck(self, game: int) -> None:
        with self._database.transaction() as file:
            file.execute("UPDATE main.results SET luck = NULL WHERE game = ? AND luck IS NOT NULL", (game,))

    def _set_rows(self, values: Mapping[str, Any]) -> None:
        if values:
            with self._database.transaction() as file:
                file.executemany(_SET_FACT, [_fact_row(key, value) for key, value in values.items()])

    def _remove(self, condition: str, values: Sequence[tuple[int]]) -> None:
        with self._database.transaction() as file:
            removed = file.executemany(f"DELETE FROM results WHERE {condition}", values).rowcount
            file.execute(_SET_FACT, _fact_row("count", self.count() - removed))
            for table in ("records", "faults"):
                file.executemany(f"DELETE FROM {table} WHERE {condition}", values)


def try_lock(file: Path) -> ExitStack | None:
    """Take a lock that ends with the process, or return None if another holds it for more than a moment.

    An open transaction on an empty file is a lock on every system, and costs no import.
    """
    try:
        # Opening a file that is there, only to close it, would free this process's own lock on it.
        with suppress(FileExistsError):
            file.touch(exist_ok=False)
    except OSError as error:
        raise unwritable(file.parent, error) from None
    with ExitStack() as stack:
        return stack.pop_all() if stack.enter_context(closing(Database(file))).seize() else None


def create_file(file: Path, config: Config, values: Mapping[str, Any], more_tables: str = "") -> None:
    """Make a file without matches, with `values` among its facts. It gets its name only when it is whole."""
    values = {
        **values,
        "version": __version__,
        "rules_versions": {entry.game: games.of(entry).rules_version for entry in config.games},
        "count": 0,  # SQLite would count the matches by reading them all.
    }
    rows = [_config_row(config), *(_fact_row(key, value) for key, value in values.items())]
    draft = file.with_name(folder.UNFINISHED)
    draft.write_bytes(b"")
    with closing(Database(draft)) as database:
        database.script(f"PRAGMA journal_mode = MEMORY; {schema.TABLES}{more_tables}")
        with database.transaction() as connection:
            connection.executemany(_SET_FACT, rows)
    draft.replace(file)
    _copy_games(file.parent, config)


def locked(path: Path) -> ExitStack:
    if not (lock := try_lock(path / folder.LOCK)):
        raise TourneyError(
            f"another process is writing the run in {path}. Wait for it, or stop it; "
            "`tourney ratings` and `tourney matches` work meanwhile."
        )
    return lock


def _differences(new: Facts, old: Facts) -> dict[str, Any]:
    return {name: value for name, value in asdict(new).items() if getattr(new, name) != getattr(old, name)}


def _copy_games(path: Path, config: Config) -> None:
    for game in map(games.of, config.games):
        if game.source is not None:
            copy = folder.game_file(path, game.name)
            copy.parent.mkdir(exist_ok=True)
            copy.write_bytes(game.source)


def _fact_row(key: str, value: Any) -> schema.FactRow:
    return schema.fact_row(key, json.dumps(value))


def _config_row(config: Config) -> schema.FactRow:
    return schema.fact_row("config", to_json(config))


def _storable(text: str) -> str:
    """SQLite refuses the lone surrogates that stand for bytes which were not UTF-8."""
    return text.encode(errors="backslashreplace").decode()
