"""Makes the database of a new run or league, and the files that go with it."""

import json
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from tourney._atomic import replacing
from tourney._file_names import LEAGUE_DATABASE, LOCAL_FILES, LOCAL_FOLDERS
from tourney._version import __version__
from tourney.config import to_json
from tourney.config.model import Config
from tourney.engine import registry as games
from tourney.store import folder, schema
from tourney.store.database import Database

_GIT_HEADING = "# A league of tourney's"
_GIT_RULES = {
    ".gitignore": (
        *(f"/{name}" for name in LOCAL_FILES),
        *(f"/{name}/" for name in LOCAL_FOLDERS),
        "/output/*.log",
    ),
    ".gitattributes": (f"/{LEAGUE_DATABASE} binary", "/games/*.py -text"),
}


def create_file(file: Path, config: Config, facts: Mapping[str, Any]) -> None:
    """Make a database without matches. It gets its name only when it is whole. Raises OSError."""
    facts = {
        **facts,
        "version": __version__,
        "rules_versions": {entry.game: games.of(entry).rules_version for entry in config.games},
        "count": 0,  # SQLite would count the matches by reading them all.
    }
    texts = {"config": to_json(config)} | {key: json.dumps(value) for key, value in facts.items()}
    tables = schema.TABLES + (schema.BATCHES_TABLE if "catalogue" in facts else "")
    with replacing(file, durable=False) as draft, closing(Database(draft)) as database:
        database.script(f"PRAGMA journal_mode = MEMORY; {tables}")
        database.set_facts(texts)
    _copy_games(file.parent, config)


def tell_git(league: Path) -> None:
    """Have git leave out a league's locks and secrets, and keep its line ends. Raises OSError.

    The lines are added to files that are there already, since the folder may be the user's own.
    """
    for name, rules in _GIT_RULES.items():
        file = league / name
        before = file.read_bytes() if file.is_file() else b""
        if lacking := [rule for rule in rules if rule.encode() not in before.splitlines()]:
            with file.open("ab") as stream:
                stream.write("\n".join([*[""] * bool(before), _GIT_HEADING, *lacking, ""]).encode())


def _copy_games(path: Path, config: Config) -> None:
    for entry in {entry.game: entry for entry in config.games}.values():
        if (source := games.of(entry).source) is not None:
            usual, spare = folder.game_files(path, entry)
            usual.parent.mkdir(exist_ok=True)
            (spare if usual.exists() else usual).write_bytes(source)
