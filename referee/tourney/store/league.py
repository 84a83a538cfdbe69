"""Reads and writes a league's file: the tables of a run, holding every match ever played, and a catalogue.

Bots are the league's versions. Match ids have no gaps, and a stored match is never taken back.
"""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

from tourney._errors import InputError
from tourney._text import did_you_mean, listed
from tourney.config.model import Config, from_json
from tourney.model import Incident, Played
from tourney.store.catalogue import Catalogue, LeagueRun
from tourney.store.database import damaged
from tourney.store.folder import LEAGUE_DATABASE, is_league
from tourney.store.reader import UPGRADE, RunReader, seed_hash
from tourney.store.writer import RunWriter, create_file

if TYPE_CHECKING:
    from tourney.v1.record_pb2 import MatchRecord

LEAGUE_FORMAT = 1
"""Raised with any change to what a league stores. Every earlier format must still open."""

_RUNS = """
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, seed_hash TEXT NOT NULL, seed TEXT, first_id INTEGER NOT NULL,
    matches INTEGER NOT NULL
);
"""
# These hide the tables of the same names, so that no query meets a version that `config` lacks.
_SNAPSHOT = """
PRAGMA temp_store = MEMORY;
CREATE TEMP TABLE snapshot (last_id INTEGER);
INSERT INTO snapshot VALUES (0);
CREATE TEMP VIEW results AS SELECT * FROM main.results WHERE id <= (SELECT last_id FROM snapshot);
CREATE TEMP VIEW faults AS SELECT * FROM main.faults WHERE id <= (SELECT last_id FROM snapshot);
"""
_MATCHES_AT_ONCE = 5000
_MOST_NAMED = 12


def open_reader(path: Path | str) -> RunReader:
    """Open a run or a league."""
    return LeagueReader(path) if is_league(Path(path)) else RunReader(path)


class LeagueReader(RunReader):
    """It shows the league as it was on opening, or at the last `refresh`."""

    league: Catalogue

    def __init__(self, path: Path | str) -> None:
        self._configs: dict[str, Config] = {}
        super().__init__(path)
        try:
            if (found := self._required("league_format")) > LEAGUE_FORMAT:
                raise InputError(
                    f"the league in {self.path} has format {found}, from a newer tourney; this one reads up "
                    f"to format {LEAGUE_FORMAT}. {UPGRADE}"
                )
            self._database.script(_SNAPSHOT)
            self.refresh()
        except BaseException:
            self._database.close()
            raise

    def _file(self) -> Path:
        if not is_league(self.path):
            raise InputError(
                f"{self.path} is not a league: it holds no {LEAGUE_DATABASE}. "
                "Make one with `tourney league new`."
            )
        return self.path / LEAGUE_DATABASE

    def refresh(self) -> None:
        # One query, so that the three agree.
        texts = self._fact_texts("config", "catalogue", "count")
        try:
            config = self._configs.get(texts["config"]) or from_json(texts["config"])
            catalogue, count = Catalogue.from_json(json.loads(texts["catalogue"])), int(texts["count"])
        except (KeyError, TypeError, ValueError):
            raise damaged(self.path, "its catalogue cannot be read") from None
        self.config, self.league, self._count = config, catalogue, count
        self._configs = {texts["config"]: config}
        self._runs: list[LeagueRun] | None = None
        self._database.rows("UPDATE snapshot SET last_id = ?", count)

    def count(self) -> int:
        return self._count

    def last_id(self) -> int:
        return self._count

    @property
    def total(self) -> int:
        return self._count

    @property
    def complete(self) -> bool:
        return True

    @property
    def fingerprints(self) -> dict[str, str]:
        return {version.name: version.fingerprint for version in self.league.versions}

    @property
    def public_seed(self) -> int | None:
        """Each run of a contest has a seed of its own."""
        return None if self.config.contest else self.config.seed

    def runs(self) -> list[LeagueRun]:
        if self._runs is None:
            rows = self._database.rows("SELECT * FROM runs ORDER BY number")
            try:
                self._runs = [LeagueRun._make((*row[:2], row[2] and int(row[2]), *row[3:])) for row in rows]
            except ValueError:
                raise damaged(self.path, "the seed of a run cannot be read") from None
        return self._runs

    def seed_of(self, id_: int) -> int:
        runs = self.runs()
        run = runs[bisect_right(runs, id_, key=lambda run: run.first_id) - 1] if runs else None
        if not run or run.seed is None or seed_hash(run.seed) != run.seed_hash:
            raise damaged(self.path, f"the seed of match {id_} is not the one that its run was committed to")
        return run.seed

    def full_name(self, bot: str) -> str:
        index = self.league.find(bot)
        return bot if index is None else self.league.versions[index].name

    def version_called(self, name: str) -> int:
        if (index := self.league.find(name)) is None:
            newest = list({version.entrant: version.name for version in self.league.versions}.values())
            known = f"The newest versions are {listed(newest, _MOST_NAMED)}." if newest else "It has no bots."
            raise InputError(f"this league has no bot called {name!r}.{did_you_mean(name, newest)} {known}")
        return index

    def record(self, id_: int) -> "MatchRecord":
        """A record is stored as its run wrote it, so the league's id and names are put in here."""
        self.result(id_)
        record = super().record(id_)
        record.id = id_
        if id_ <= self.league.taken_over:
            record.bots[:] = [f"{name}@1" for name in record.bots]
        return record

    def incidents(self) -> list[Incident]:
        return [incident for incident in super().incidents() if incident.bot < len(self.config.bots)]


class LeagueWriter(RunWriter, LeagueReader):
    """Any number of processes may hold one. Each change belongs inside `editing`."""

    @classmethod
    def make(cls, path: Path, config: Config, catalogue: Catalogue) -> Self:
        """Start a league's file in a folder that exists. Raises OSError."""
        if config.contest:
            path.chmod(0o700)
        values = {"league_format": LEAGUE_FORMAT, "catalogue": asdict(catalogue)}
        create_file(path / LEAGUE_DATABASE, config, values, more_tables=_RUNS)
        return cls.open(path)

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path, ExitStack())._if_writable()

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
        if catalogue != self.league:
            self._set_rows({"catalogue": asdict(catalogue)})
            self.league = catalogue

    def open_run(self, seed: int) -> None:
        """Commit to the seed of the next matches."""
        query = "INSERT INTO runs VALUES (NULL, ?, NULL, ?, 0)"
        self._database.rows(query, seed_hash(seed), self.count() + 1)

    def has_open_run(self) -> bool:
        return bool(self._database.rows("SELECT 1 FROM runs WHERE seed IS NULL"))

    def close_run(self, seed: int, matches: Iterable[Played], incidents: list[Incident]) -> None:
        """Give the open run's matches the next ids, and reveal its seed."""
        before, waiting = self._count, iter(matches)
        while some := list(islice(waiting, _MATCHES_AT_ONCE)):
            numbered = enumerate(some, self._count + 1)
            self.add([Played(match.result._replace(id=id_), match.record) for id_, match in numbered])
            self._count += len(some)
        self.add([], incidents)
        query = "UPDATE runs SET seed = ?, matches = ? WHERE seed IS NULL"
        self._database.rows(query, str(seed), self._count - before)

    def drop_open_run(self) -> None:
        self._database.rows("DELETE FROM runs WHERE seed IS NULL")
