"""Migrates a run, a league or a tuning from any earlier format to today's.

A reader changes nothing on disk. It sees an old database through `show_as_current` and `current_facts`.
The first writer calls `migrate`, which stores the same changes in one transaction. A kill therefore leaves
the old format or the new one.

| Until format | What differed |
|---|---|
| 1 | A score took two bytes. |
| 2 | A trial's verdict lacked its margin. A league played its open batch as a run in `playing/`. |
| 2, a tuning's 1 | An OpenSpiel rule that equalled its declared default was stored, but not passed on. |
"""

import json
import sqlite3
import zlib
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from struct import Struct
from typing import Any

from tourney._errors import InputError, TourneyError
from tourney._file_names import DATABASE, LEAGUE_CONFIG, LEAGUE_DATABASE, LOCK
from tourney._stored import MALFORMED
from tourney.config.model import GameEntry
from tourney.model import pack, unpack
from tourney.store import schema
from tourney.store.batches import keep_seed, seed_hash
from tourney.store.database import Database, damaged, unwritable
from tourney.store.new_file import tell_git

_OPENSPIEL = "openspiel:"
_PLAYING = "playing"
_WIDENED_RESULTS = """
PRAGMA temp_store = MEMORY;
CREATE TEMP VIEW results AS SELECT id, game, widened(packed, game) AS packed, luck FROM main.results;
"""


def show_as_current(database: Database) -> None:
    """Let a connection read results of format 1 as if they had today's layout."""
    if database.format == 1:
        _define_widened(database)
        database.script(_WIDENED_RESULTS)


def current_facts(texts: Mapping[str, str], path: Path, *, to_store: bool = False) -> dict[str, str]:
    """Return the JSON of some facts of an old database, as today's format has them."""
    current = dict(texts)
    if _OPENSPIEL in texts["config"]:
        config = json.loads(texts["config"])
        misstated = _correct_rules(config, to_store)
        current |= {"config": json.dumps(config), "misstated_rules": json.dumps(misstated)}
    if "catalogue" in texts:
        catalogue = json.loads(texts["catalogue"])
        for trial in catalogue["trials"]:
            if trial["outcome"]:
                trial["outcome"] |= {"margin": trial["margin"], "error": trial["error"]}
        # Only `league new --from` wrote league.yaml last, so this is what a kill left of it.
        catalogue["unfinished"] = not catalogue["versions"] and not (path / LEAGUE_CONFIG).exists()
        current["catalogue"] = json.dumps(catalogue)
    return current


def current_record(packed: bytes, entry: GameEntry, misstated: Mapping[str, Any]) -> bytes:
    """Return a packed record with the rules that were in force, if it holds these misstated ones."""
    from google.protobuf.message import DecodeError

    from tourney.v1.record_pb2 import MatchRecord

    with suppress(zlib.error, DecodeError, ValueError):  # Whoever reads a damaged record says so.
        record = MatchRecord.FromString(unpack(packed))
        if json.loads(record.rules.custom) == misstated:
            record.rules.custom = json.dumps(entry.rules, separators=(",", ":"))
            return pack(record.SerializeToString())
    return packed


def current_tuning(stored: dict[str, Any], *, to_store: bool = False) -> dict[str, Any]:
    """Return what a tuning.json of any earlier format holds, as today's format has it."""
    if stored["format"] < schema.TUNING_FORMAT:
        for key in ("config", "table"):
            _correct_rules(stored[key], to_store)
    return stored


def migrate(file: Path) -> None:
    """Store a database in today's format, if it has an earlier one."""
    path = file.parent
    with closing(Database(file)) as database:
        if database.format >= schema.FORMAT:
            return
        _refuse_if_in_use(path)
        with database.transaction() as connection:
            if (old := database.format) >= schema.FORMAT:  # Another command was quicker.
                return
            try:
                database.set_facts(current_facts(database.facts("config", "catalogue"), path, to_store=True))
                if old == 1:
                    _define_widened(database)
                    connection.execute("UPDATE results SET packed = widened(packed, game)")
                if is_league := file.name == LEAGUE_DATABASE:
                    tell_git(path)
                has_taken_in = is_league and _take_in_open_batch(database, path)
            except MALFORMED:
                raise damaged(path, "its config or its catalogue cannot be read") from None
            except OSError as error:
                raise unwritable(path, error) from None
            connection.execute(f"PRAGMA user_version = {schema.FORMAT}")
    if has_taken_in:
        _remove_playing(path)


def _correct_rules(config: dict[str, Any], to_store: bool) -> dict[str, Any]:
    """Give a stored config the rules that were in force, and return the misstated ones by game entry.

    Only OpenSpiel knows them. Where it is not installed, a folder is read as it is, and is not migrated.
    """
    misstated = {}
    for entry in config["games"]:
        if entry["game"].startswith(_OPENSPIEL):
            from tourney.engine.custom.openspiel import rules_without_dropped_defaults

            try:
                in_force = rules_without_dropped_defaults(entry["game"], entry["rules"])
            except InputError:
                if to_store:
                    raise
                continue
            if in_force != entry["rules"]:
                misstated[entry["name"]], entry["rules"] = entry["rules"], in_force
    return misstated


def _refuse_if_in_use(path: Path) -> None:
    """Refuse while a tourney of format 2 or earlier plays here. Its lock is an open SQLite transaction."""
    try:
        with closing(sqlite3.connect(path / LOCK, timeout=0)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise TourneyError(f"an earlier tourney is playing in {path}. Stop it first.") from None


def _define_widened(database: Database) -> None:
    """Define the SQL function that repacks a row of format 1. It leaves any other row as it is."""
    try:
        seats = [entry["players"] for entry in json.loads(database.facts("config")["config"])["games"]]
    except MALFORMED:
        raise damaged(database.folder, "its config cannot be read") from None
    wide = [schema.row_layout(players) for players in seats]
    layouts = {game: (Struct(new.format.replace("d", "h")), new) for game, new in enumerate(wide)}

    def widened(packed: bytes, game: int) -> bytes:
        if game not in layouts or not isinstance(packed, bytes) or len(packed) != layouts[game][0].size:
            return packed
        old, new = layouts[game]
        return new.pack(*old.unpack(packed))

    database.define(widened)


def _take_in_open_batch(league: Database, path: Path) -> bool:
    """Move the run in `playing/` into the league as its open batch. Return whether there was such a run.

    If the run cannot be read, the batch stays without matches. None of them had been shown.
    """
    rows = league.rows("SELECT seed_hash, first_id FROM runs WHERE seed IS NULL")
    if not rows or not (file := path / _PLAYING / DATABASE).is_file():
        return False
    ((committed, first_id),) = rows
    try:
        with closing(Database(file)) as run:
            facts = _parsed(run, "config", "redeal", "ledger", "withdrawn", "unbatched", "judges")
            tables = {name: run.rows(f"SELECT * FROM {name}") for name in schema.MATCH_TABLES}
    except InputError:
        return True
    if "config" in facts and seed_hash(seed := int(facts["config"]["seed"])) == committed:
        keep_seed(path, seed)
        _store_batch(league, facts, tables, first_id - 1)
    return True


def _store_batch(league: Database, theirs: Any, tables: Mapping[str, list[Any]], before: int) -> None:
    """Store the rows and facts of the run in `playing/`, which numbers matches and bots in its own way."""
    ours = _parsed(league, "config", "redeal", "ledger", "withdrawn", "unbatched", "judges")
    names = {kind: [each["name"] for each in ours["config"][kind]] for kind in ("games", "bots")}
    (entry,) = theirs["config"]["games"]
    game = names["games"].index(entry["name"])
    bots = [names["bots"].index(bot["name"]) for bot in theirs["config"]["bots"]]
    judges = theirs.get("judges", {}) | ours.get("judges", {})
    has_same_judge = theirs.get("judges", {}).items() <= judges.items()

    for id_, _, packed, luck in tables["results"]:
        result = schema.unpack_row(game, entry["players"], packed, luck if has_same_judge else None)
        result = result._replace(id=before + id_, bots=tuple(bots[bot] for bot in result.bots))
        league.rows("INSERT INTO results VALUES (?, ?, ?, ?)", *schema.pack_row(result))
    for id_, record in tables["records"]:
        league.rows("INSERT INTO records VALUES (?, ?)", before + id_, record)
    for id_, position, seat, bot, *cause in tables["faults"]:
        league.rows(
            "INSERT INTO faults VALUES (?, ?, ?, ?, ?, ?)", before + id_, position, seat, bots[bot], *cause
        )
    for bot, *cause in tables["incidents"]:
        league.rows("INSERT INTO incidents VALUES (?, ?, ?)", bots[bot], *cause)

    old_streaks, new_streaks = (facts.get("ledger", {}).get("streaks", []) for facts in (ours, theirs))
    streaks = [streak for streak in old_streaks if streak[0] != game or streak[1] not in bots]
    streaks += [[game, bots[bot], length] for _, bot, length in new_streaks]
    withdrawn = [
        each | {"after": before + each["after"]} for each in theirs.get("withdrawn", []) if each["after"]
    ]
    merged = {
        "redeal": max(ours.get("redeal", 0), theirs.get("redeal", 0)),
        "ledger": {"streaks": streaks},
        "withdrawn": ours.get("withdrawn", []) + withdrawn,
        "unbatched": sorted(
            {*ours.get("unbatched", []), *(bots[bot] for bot in theirs.get("unbatched", []))}
        ),
        "judges": judges,
    }
    league.set_facts({key: json.dumps(value) for key, value in merged.items()})


def _parsed(database: Database, *keys: str) -> dict[str, Any]:
    return {key: json.loads(text) for key, text in database.facts(*keys).items()}


def _remove_playing(league: Path) -> None:
    """Remove the files that a run keeps in `playing/`, and the folder if it holds nothing else."""
    playing = league / _PLAYING
    copies = [playing / "games" / copy.name for copy in league.glob("games/*.py")]
    with suppress(OSError):
        for file in (*copies, playing / LOCK, *playing.glob(f"{DATABASE}*")):
            file.unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            (playing / "games").rmdir()
        playing.rmdir()
