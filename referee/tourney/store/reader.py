"""Reads a run, also while it is being written."""

import json
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from tourney._errors import InputError, TourneyError
from tourney._text import counted
from tourney.config import from_json
from tourney.config.model import Config, GameEntry
from tourney.game import _registry as games
from tourney.game._engine import Engine
from tourney.model import Fault, FaultKind, Incident, Result, unpack
from tourney.store import schema
from tourney.store.database import Database, damaged
from tourney.store.facts import FACT_NAMES, Facts
from tourney.store.folder import DATABASE, TUNING, game_file, is_league

if TYPE_CHECKING:
    from numpy import bool_, integer, void
    from numpy.typing import NDArray

    from tourney.store.catalogue import Catalogue, LeagueRun
    from tourney.v1.record_pb2 import MatchRecord

UPGRADE = "Upgrade with `pip install --upgrade tourney-referee`."
_PAGE = 2000
_MAX_ID = 2**63 - 1


class FaultCount(NamedTuple):
    """A bot's faults of one kind in one game entry."""

    game: int
    bot: int
    kind: FaultKind
    faults: int
    first_id: int


def seed_hash(seed: int) -> str:
    """What a contest publishes at its start: the SHA-256 of the seed's decimal digits."""
    return sha256(str(seed).encode()).hexdigest()


class RunReader:
    """`config` is as it was on opening; all else is read afresh. Threads may share a reader."""

    league: "Catalogue | None" = None
    """Set if the folder is a league, whose bots are its versions."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self._database = Database(self._file())
        try:
            self.format = self._read_format()
            self.config = self._read_config()
        except BaseException:
            self._database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @property
    def fingerprints(self) -> dict[str, str]:
        return dict(self._required("fingerprints"))

    @property
    def total(self) -> int:
        """How many matches the run has when it is complete."""
        return int(self._required("total"))

    @property
    def rules_versions(self) -> dict[str, int]:
        """By game, such as "pickomino"."""
        return dict(self._required("rules_versions"))

    @property
    def version(self) -> str:
        """Of the tourney that started the run."""
        return str(self._required("version"))

    @property
    def complete(self) -> bool:
        """Whether all matches are stored, and none of them can still be taken back."""
        # Read first: a match that is taken back later lowers the count, and so cannot go unseen.
        known = self.facts
        if self.count() < (total := self.total):
            return False
        # Among the results that the ledger has not read, a fault may withdraw a bot, and any may end a duel.
        unread = known.ledger.next_id
        return unread > total or not (known.duel or self.first_fault_id(unread))

    @property
    def public_seed(self) -> int | None:
        """The seed, for output: a contest keeps it secret until it is complete."""
        return None if self.config.contest and not self.complete else self.config.seed

    @property
    def facts(self) -> Facts:
        return Facts.from_rows(self._facts(*FACT_NAMES))

    @property
    def is_public(self) -> bool:
        """Whether what the entrants wrote is hidden or gone."""
        return self.facts.published

    def refresh(self) -> None:
        """Take in a league's new versions and matches. A run is always read as it is."""

    def runs(self) -> "list[LeagueRun]":
        """Return the runs that a league is made of."""
        return []

    def seed_of(self, id_: int) -> int:
        """Return the seed of a match. Only `public_seed` tells whether a run's may be shown."""
        return self.config.seed

    def full_name(self, bot: str) -> str:
        """Return the name in `config` for a name that a user gave, such as "mine@3" for a league's "mine"."""
        return bot

    def revision(self) -> int:
        """Return a number that changes whenever another connection has written to the run."""
        return int(self._database.value("PRAGMA data_version"))

    def count(self) -> int:
        return int(self._required("count"))

    def stored_ids(self, ids: range) -> set[int]:
        rows = self._database.rows("SELECT id FROM results WHERE id >= ? AND id < ?", ids.start, ids.stop)
        return {id_ for (id_,) in rows}

    def last_id(self) -> int:
        """The highest id that is stored, or 0."""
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
        """In id order. With a `bot`, `lost` keeps the matches where another ranked above it, and `faults`
        those where it faulted; without one, `faults` keeps those where any seat did."""
        query = "SELECT id, game, packed, luck FROM results WHERE id >= ?1"
        if game is not None:
            query += f" AND game = {game:d}"
        if without_luck:
            query += " AND luck IS NULL"
        if faults:
            whose = "" if bot is None else f" AND bot = {bot:d}"
            query += f" AND EXISTS (SELECT 1 FROM faults WHERE faults.id = results.id{whose})"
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
        """A game entry's results in id order, as an array with the fields `id`, `deal`, `ending` (a place in
        `ENDINGS`) and, by seat, `bots`, `ranks`, `scores`, `moves`, `thinking_us` and `luck` (or NaN)."""
        import numpy as np

        players = self.config.games[game].players
        fields: list[Any] = [(name, f"<{code}") for name, code in schema.MATCH_FIELDS.items()]
        by_seat = {**schema.seat_fields(self.format), "luck": "d"}
        fields += [(name, f"<{code}", players) for name, code in by_seat.items()]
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
        """In the order of their first matches."""
        query = """SELECT game, bot, kind, count(*), min(id) FROM faults CROSS JOIN results USING (id)
                   GROUP BY game, bot, kind ORDER BY min(id)"""
        counts = [FaultCount(*row) for row in self._database.rows(query)]
        if any(count.bot not in range(len(self.config.bots)) for count in counts):
            raise damaged(self.path, "a fault names no bot of the run")
        return counts

    def faulted(self, game: int, ids: "NDArray[integer[Any]]") -> "NDArray[bool_]":
        """For each of these matches of a game entry, in id order, whether each seat faulted."""
        import numpy as np

        players = self.config.games[game].players
        seats = [
            np.isin(ids, self._database.rows("SELECT id FROM faults WHERE seat = ?", seat))
            for seat in range(players)
        ]
        return np.column_stack(seats)

    def incidents(self) -> list[Incident]:
        return [Incident(*row) for row in self._database.rows("SELECT * FROM incidents ORDER BY rowid")]

    def require_same_rules(self, game: str | None = None) -> None:
        """Refuse if a game, or any of the run's, now has other rules than it was played by."""
        games.check_offers(self.config.games)
        entries = {entry.game: entry for entry in self.config.games if game in (None, entry.game)}
        for name, played_by in self.rules_versions.items():
            if name in entries and (now := self._game(entries[name]).rules_version) != played_by:
                raise TourneyError(
                    f"the run in {self.path} was played by version {played_by} of the rules of {name}, "
                    f"and this tourney has version {now}, so its matches might go otherwise. Its ratings and "
                    f"results can still be read; for the rest, install tourney-referee=={self.version}."
                )

    def _game(self, entry: GameEntry) -> Engine:
        try:
            return games.of(entry)
        except games.MissingGame as error:
            copy = game_file(self.path, entry.game)
            offer = f" The run has a copy, which is code: read {copy} before you name it." * copy.is_file()
            raise games.MissingGame(f"cannot replay the run in {self.path}: {error}{offer}") from None

    def _file(self) -> Path:
        return database_file(self.path)

    def _results_of(self, rows: list[Any]) -> Iterator[Result]:
        faults = defaultdict(list)
        query = "SELECT id, seat, kind, detail FROM faults WHERE id BETWEEN ? AND ? ORDER BY id, position"
        for id_, *fault in self._database.rows(query, rows[0][0], rows[-1][0]):
            faults[id_].append(Fault(*fault))
        entries, bots = self.config.games, len(self.config.bots)
        for id_, game, packed, luck in rows:
            try:
                result = schema.unpack_row(self.format, game, entries[game].players, packed, luck)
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

    def _read_format(self) -> int:
        if self._database.value("PRAGMA application_id") != schema.APPLICATION_ID:
            raise damaged(self.path, f"{DATABASE} is not a file that tourney wrote")
        if (found := self._database.value("PRAGMA user_version")) > schema.FORMAT:
            raise InputError(
                f"the run in {self.path} has format {found}, from a newer tourney; this one reads up to "
                f"format {schema.FORMAT}. {UPGRADE}"
            )
        return int(found)

    def _fact_texts(self, *keys: str) -> dict[str, str]:
        query = f"SELECT key, json, crc FROM facts WHERE key IN ({', '.join('?' * len(keys))})"
        texts = {}
        for key, stored, crc in self._database.rows(query, *keys):
            if not isinstance(stored, bytes) or zlib.crc32(stored) != crc:
                raise damaged(self.path, f"its {key} cannot be read")
            texts[key] = stored.decode()
        return texts

    def _facts(self, *keys: str) -> dict[str, Any]:
        return {key: json.loads(text) for key, text in self._fact_texts(*keys).items()}

    def _read_config(self) -> Config:
        if (text := self._fact_texts("config").get("config")) is None:
            raise damaged(self.path, "it lacks its config")
        config = from_json(text)
        for entry in config.games:
            if not entry.game_hash and entry.game not in games.NAMES:
                raise InputError(
                    f"the run in {self.path} plays {entry.game}, from a newer tourney. {UPGRADE}"
                )
        return config

    def _required(self, key: str) -> Any:
        if (value := self._facts(key).get(key)) is None:
            raise damaged(self.path, f"it lacks its {key}")
        return value


def database_file(folder: Path) -> Path:
    try:
        if (folder / DATABASE).is_file():
            return folder / DATABASE
        if is_league(folder):
            raise InputError(f"{folder} is a league, not a run. Play it with `tourney league play`.")
        if (folder / TUNING).is_file():
            raise InputError(
                f"{folder} is a tuning, which stores no matches but those of its closing duel. Give that "
                "folder, duel-N inside it, or give the tuning to `tourney view`, `report` or `resume`."
            )
        if folder.is_dir():
            cause = f"it holds no {DATABASE}"
        else:
            cause = "it is a file" if folder.exists() else "there is no such folder"
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}. Check its name and permissions.") from None
    raise InputError(f"{folder} is not a run: {cause}. Give a folder that `tourney run` made, or `last`.")


def _won(result: Result, bot: int) -> bool:
    return any(seated == bot and rank == 1 for seated, rank in zip(result.bots, result.ranks, strict=True))


def _bounded(id_: int) -> int:
    return min(max(id_, 0), _MAX_ID)
