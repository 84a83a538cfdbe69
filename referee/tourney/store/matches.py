"""Reads the matches in a folder's database: their results, records and faults."""

import struct
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from tourney._errors import InputError
from tourney._text import counted
from tourney.config.model import Config
from tourney.model import Fault, FaultKind, Incident, Result, unpack
from tourney.store import schema
from tourney.store.database import Database, damaged

if TYPE_CHECKING:
    from numpy import bool_, integer, void
    from numpy.typing import NDArray

    from tourney.v1.record_pb2 import MatchRecord

_PAGE = 2000
MAX_ID = 2**63 - 1


class FaultCount(NamedTuple):
    """A bot's faults of one kind in one game entry."""

    game: int
    bot: int
    kind: FaultKind
    faults: int
    first_id: int


class MatchReader(ABC):
    """The queries of `RunReader` that read matches. Games and bots are indexes into `config`."""

    path: Path
    config: Config
    _database: Database

    @abstractmethod
    def count(self) -> int:
        """Return how many matches are stored."""

    def stored_ids(self, ids: range) -> set[int]:
        rows = self._database.rows("SELECT id FROM results WHERE id >= ? AND id < ?", ids.start, ids.stop)
        return {id_ for (id_,) in rows}

    def last_id(self) -> int:
        """Return the highest id that is stored, or 0."""
        return int(self._database.value("SELECT max(id) FROM results") or 0)

    def first_fault_id(self, first_id: int = 1) -> int | None:
        found: int | None = self._database.value("SELECT min(id) FROM faults WHERE id >= ?", first_id)
        return found

    def results(
        self,
        first_id: int = 1,
        *,
        game: int | None = None,
        bot: int | None = None,
        lost: bool = False,
        faults: bool = False,
        without_luck: bool = False,
    ) -> Iterator[Result]:
        """Yield the results from `first_id` on that pass the filters, in id order.

        With a `bot`, `lost` keeps the matches where another ranked above it, and `faults` those where it
        faulted. Without one, `faults` keeps those where any seat faulted.
        """
        query = "SELECT id, game, packed, luck FROM results WHERE id >= ?1"
        if game is not None:
            query += f" AND game = {game:d}"
        if bot is not None:
            query += f" AND {schema.may_seat(bot, max(entry.players for entry in self.config.games))}"
        if without_luck:
            query += " AND luck IS NULL"
        if faults and bot is None:
            query += " AND EXISTS (SELECT 1 FROM faults WHERE faults.id = results.id)"
        elif faults:  # A site asks this for each entrant, so it must not read every match.
            query += f" AND id IN (SELECT id FROM faults WHERE id >= ?1 AND bot = {bot:d})"
        while rows := self._database.rows(f"{query} ORDER BY id LIMIT {_PAGE}", first_id):
            for result in self._results_of(rows):
                if bot is None or (bot in result.bots and not (lost and _won(result, bot))):
                    yield result
            first_id = self._id_after(rows, first_id)

    def result(self, id_: int) -> Result:
        rows = self._database.rows("SELECT id, game, packed, luck FROM results WHERE id = ?", _bounded(id_))
        if not rows:
            raise self._no_such_match(id_)
        return next(self._results_of(rows))

    def record(self, id_: int) -> "MatchRecord":
        from google.protobuf.message import DecodeError

        from tourney.v1.record_pb2 import MatchRecord

        try:
            return MatchRecord.FromString(unpack(self.packed_record(id_)))
        except (zlib.error, DecodeError, TypeError):
            raise damaged(self.path, f"the record of match {id_} cannot be read") from None

    def packed_record(self, id_: int) -> bytes:
        packed = self._database.value("SELECT record FROM records WHERE id = ?", _bounded(id_))
        if packed is None:
            self.result(id_)
        if not isinstance(packed, bytes):
            raise damaged(self.path, f"the record of match {id_} cannot be read")
        return packed

    def columns(self, game: int, first_id: int = 1) -> "NDArray[void]":
        """Return a game entry's results in id order, as a structured array.

        Its fields are `id`, `deal`, `ending` (an index into `ENDINGS`) and, by seat, `bots`, `ranks`,
        `scores`, `moves`, `thinking_us` and `luck`, which is NaN where it was not measured.
        If the entry has a start, the fields of a `Course` are there too.
        """
        import numpy as np

        players = self.config.games[game].players
        fields: list[Any] = [(name, f"<{code}") for name, code in schema.MATCH_FIELDS.items()]
        fields += [(name, f"<{code}", players) for name, code in schema.SEAT_FIELDS.items()]
        if self.config.games[game].start:
            fields += [(name, f"<{code}") for name, code in schema.COURSE_FIELDS.items()]
        fields.append(("luck", "<d", players))
        unmeasured = schema.luck_layout(players).pack(*[np.nan] * players)
        # `||` joins the bytes of two blobs, but calls the outcome text.
        query = f"""SELECT CAST(packed || coalesce(luck, ?) AS BLOB) FROM results
                    WHERE id >= ? AND game = ? ORDER BY id LIMIT {10 * _PAGE}"""
        joined = bytearray()
        while rows := self._database.rows(query, unmeasured, first_id, game):
            try:
                page = np.frombuffer(b"".join([row for (row,) in rows]), fields)
            except (ValueError, TypeError):
                raise damaged(self.path, f"a result from match {first_id} on cannot be read") from None
            in_range = (
                (page["bots"] < len(self.config.bots)) & (page["ranks"] >= 1) & (page["ranks"] <= players)
            )
            if len(page) != len(rows) or not in_range.all() or page["id"][-1] < first_id:
                raise damaged(self.path, f"a result from match {first_id} on makes no sense")
            joined += page.data
            first_id = int(page["id"][-1]) + 1
        return np.frombuffer(joined, fields)

    def fault_counts(self) -> list[FaultCount]:
        """Count the faults by game entry, bot and kind, in the order of their first matches."""
        query = """SELECT game, bot, kind, count(*), min(id) FROM faults CROSS JOIN results USING (id)
                   GROUP BY game, bot, kind ORDER BY min(id)"""
        counts = [FaultCount(*row) for row in self._database.rows(query)]
        if any(count.bot not in range(len(self.config.bots)) for count in counts):
            raise damaged(self.path, "a fault names no bot of the run")
        return counts

    def faulted(self, game: int, ids: "NDArray[integer[Any]]") -> "NDArray[bool_]":
        """Return whether each seat faulted, with a row for each of these matches of a game entry."""
        import numpy as np

        players = self.config.games[game].players
        seats = [
            np.isin(ids, self._database.rows("SELECT id FROM faults WHERE seat = ?", seat))
            for seat in range(players)
        ]
        return np.column_stack(seats)

    def incidents(self) -> list[Incident]:
        query = "SELECT * FROM incidents WHERE bot < ? ORDER BY rowid"
        return [Incident(*row) for row in self._database.rows(query, len(self.config.bots))]

    def _results_of(self, rows: list[Any]) -> Iterator[Result]:
        faults = defaultdict(list)
        query = "SELECT id, seat, kind, detail FROM faults WHERE id BETWEEN ? AND ? ORDER BY id, position"
        for id_, *fault in self._database.rows(query, rows[0][0], rows[-1][0]):
            faults[id_].append(Fault(*fault))
        entries, bots = self.config.games, len(self.config.bots)
        for id_, game, packed, luck in rows:
            try:
                result = schema.unpack_row(game, entries[game].players, packed, luck)
            except (struct.error, LookupError, TypeError):
                raise damaged(self.path, f"the result of match {id_} cannot be read") from None
            if result.id != id_ or max(result.bots) >= bots:
                raise damaged(self.path, f"the result of match {id_} makes no sense")
            yield result._replace(faults=tuple(faults[id_])) if id_ in faults else result

    def _id_after(self, rows: list[Any], first_id: int) -> int:
        if rows[-1][0] < first_id:
            raise damaged(self.path, "its matches are out of order")
        return int(rows[-1][0]) + 1

    def _no_such_match(self, id_: int) -> InputError:
        count = self.count()
        if not count:
            return InputError(f"{self.path} has no match {id_}: it holds no matches yet.")
        first, last = (self._database.value(f"SELECT {end}(id) FROM results") for end in ("min", "max"))
        ids = f"the id {first}" if count == 1 else f"ids from {first} to {last}"
        return InputError(
            f"{self.path} has no match {id_}. It holds {counted(count, 'match', 'matches')}, with {ids}; "
            "`tourney matches` lists them."
        )


def _won(result: Result, bot: int) -> bool:
    return any(seated == bot and rank == 1 for seated, rank in zip(result.bots, result.ranks, strict=True))


def _bounded(id_: int) -> int:
    return min(max(id_, 0), MAX_ID)
