"""Reads a run or a league, also while it is being written."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from tourney._errors import InputError, TourneyError
from tourney._file_names import DATABASE, LEAGUE_CONFIG, LEAGUE_DATABASE, TUNING
from tourney._stored import MALFORMED, from_json_value
from tourney._text import command_line, did_you_mean, listed
from tourney.config import from_json
from tourney.config.model import Config, GameEntry
from tourney.engine import registry as games
from tourney.engine.base import Engine
from tourney.engine.chance import REPLAYED
from tourney.model import FaultKind, Result
from tourney.store import migration, schema
from tourney.store.batches import StoredBatch, seed_hash
from tourney.store.catalogue import Catalogue
from tourney.store.counting import Counting, NotCounted
from tourney.store.database import Database, damaged
from tourney.store.facts import FACT_NAMES, Facts
from tourney.store.folder import game_file
from tourney.store.matches import MatchReader
from tourney.store.rulings import Ruling, void_ids

if TYPE_CHECKING:
    from numpy import void
    from numpy.typing import NDArray

    from tourney.v1.record_pb2 import MatchRecord

UPGRADE = "Upgrade with `pip install --upgrade tourney-referee`."
_MOST_NAMED = 12
# These views hide the tables of the same names, so that no query meets a version that `config` lacks.
_SNAPSHOT = """
PRAGMA temp_store = MEMORY;
CREATE TEMP TABLE snapshot (last_id INTEGER);
INSERT INTO snapshot VALUES (0);
CREATE TEMP VIEW results AS SELECT * FROM main.results WHERE id <= (SELECT last_id FROM snapshot);
CREATE TEMP VIEW faults AS SELECT * FROM main.faults WHERE id <= (SELECT last_id FROM snapshot);
"""


class RunReader(MatchReader):
    """Reads one folder, which is a run or a league. Threads may share a reader.

    `config` and `catalogue` are as they were on opening, or at the last `refresh`. So are a league's matches,
    since later ones may name later versions. All else is read afresh.
    """

    catalogue: Catalogue
    misstated_rules: Mapping[str, Any]
    """By game entry, the rules that records and a league.yaml from before the migration may state."""

    def __init__(self, path: Path | str, *, half_made: bool = False) -> None:
        """Open a folder. Only with `half_made` may it be a league that `league new` has not finished."""
        self.path = Path(path)
        self._database = Database(database_file(self.path))
        self._config_text: str | None = None
        self._batches: list[StoredBatch] | None = None
        self._counting: Counting | None = None
        self._count: int | None = None
        """How many of a league's matches this reader shows."""
        try:
            self._require_known_format()
            migration.show_as_current(self._database)
            self._refresh()
            if not half_made:
                self._require_finished()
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
        return {each.name: each.fingerprint for each in self.catalogue.versions if each.fingerprint}

    @property
    def total(self) -> int:
        """How many matches the run has when it is complete. For a league, how many it has now."""
        return self.count() if self.catalogue.is_league else int(self._required("total"))

    @property
    def rules_versions(self) -> dict[str, int]:
        """The version of each game's rules when the folder was made, by a name such as "pickomino"."""
        return dict(self._required("rules_versions"))

    @property
    def version(self) -> str:
        """The version of the tourney that made the folder."""
        return str(self._required("version"))

    @property
    def complete(self) -> bool:
        """Whether all matches are stored, and none of them can still be taken back."""
        if self.catalogue.is_league:
            return True
        # Read first: a match that is taken back later lowers the count, and so cannot go unseen.
        known = self.facts
        if self.count() < (total := self.total):
            return False
        # Among the results that the ledger has not read, a fault may withdraw a bot, and any may end a duel.
        unread = known.ledger.next_id
        return unread > total or not (known.duel or self.first_fault_id(unread))

    @property
    def hides_seed(self) -> bool:
        """Whether this is a run with a secret seed that has matches still to play."""
        return self.is_secret(self.current_seed) and not self.complete

    @property
    def public_seed(self) -> int | None:
        """The config's seed, or None if it is secret. A run's is no longer secret once it is complete."""
        seed = self.config.seed
        if not self.catalogue.is_league:
            return None if self.is_secret(seed) and not self.complete else seed
        was_shown = not self.is_secret(seed) and any(batch.seed == seed for batch in self.batches())
        return seed if was_shown or not self.config.policy.secret_seed else None

    @property
    def current_seed(self) -> int:
        """The seed on which a run's next matches are dealt. The config's seed always lays out its tables."""
        later = self.facts.later_seeds
        return later[-1].seed if later else self.config.seed

    def seeds(self) -> list[int]:
        """Return the seeds that the folder's matches were dealt on. Ask `hides_seed` before showing them."""
        later = [each.seed for each in self.facts.later_seeds]
        if not self.catalogue.is_league:
            return [self.config.seed, *later]
        return [batch.seed for batch in self.batches() if batch.seed is not None] + later

    def is_secret(self, seed: int) -> bool:
        """Tell whether a seed of this folder was secret in play. If so, none of its deals served twice."""
        return seed != self.config.seed or self.config.contest or self.facts.secret_seed

    @property
    def facts(self) -> Facts:
        return from_json_value(Facts, self._facts(*FACT_NAMES))

    @property
    def is_public(self) -> bool:
        """Whether what the entrants wrote is hidden or gone."""
        return self.facts.published

    def refresh(self) -> None:
        """Take in the config, the catalogue and a league's matches as they are now."""
        self._refresh()

    def batches(self) -> list[StoredBatch]:
        """Return a league's batches in their order, with any open one. A run has none."""
        if self._batches is None:
            rows = self._database.rows("SELECT * FROM runs ORDER BY number")
            try:
                self._batches = [
                    StoredBatch._make((*row[:2], row[2] and int(row[2]), *row[3:])) for row in rows
                ]
            except ValueError:
                raise damaged(self.path, "the seed of a run cannot be read") from None
        return self._batches

    def seed_of(self, id_: int) -> int:
        """Return the seed on which a match was dealt. Ask `hides_seed` before it is shown."""
        is_of_a_run = not self.catalogue.is_league or id_ <= self.catalogue.taken_over
        if is_of_a_run and (stored := self._facts("later_seeds")):
            redeal = self.record(id_).redeal & ~REPLAYED
            later_seeds = from_json_value(Facts, stored).later_seeds
            if seeds := [later.seed for later in later_seeds if later.first_redeal <= redeal]:
                return seeds[-1]
        if not self.catalogue.is_league:
            return self.config.seed
        batches = self.batches()
        batch = batches[bisect_right(batches, id_, key=lambda each: each.first_id) - 1] if batches else None
        if not batch or batch.seed is None or seed_hash(batch.seed) != batch.seed_hash:
            raise damaged(self.path, f"the seed of match {id_} is not the one that its run was committed to")
        return batch.seed

    def full_name(self, bot: str) -> str:
        """Return the name in `config` for a name that a user gave, such as "mine@3" for a league's "mine"."""
        index = self.catalogue.find(bot)
        return bot if index is None else self.catalogue.versions[index].name

    def version_called(self, name: str) -> int:
        """Return the index of the version that a user named, or refuse the name."""
        if (index := self.catalogue.find(name)) is None:
            newest = list({version.entrant: version.name for version in self.catalogue.versions}.values())
            known = f"The newest versions are {listed(newest, _MOST_NAMED)}." if newest else "It has no bots."
            raise InputError(f"this league has no bot called {name!r}.{did_you_mean(name, newest)} {known}")
        return index

    def record(self, id_: int) -> "MatchRecord":
        """Return a match's record. A league's id and names are put into one that a run wrote."""
        record = super().record(id_)
        if self.catalogue.is_league:
            record.id = self.result(id_).id
        if id_ <= self.catalogue.taken_over:
            late = {bot.name for bot in self.config.bots if bot.attempt_of}
            record.bots[:] = [name if name in late else f"{name}@1" for name in record.bots]
        return record

    def packed_record(self, id_: int) -> bytes:
        packed = super().packed_record(id_)
        if self.misstated_rules:
            entry = self.config.games[self.result(id_).game]
            if entry.name in self.misstated_rules:
                return migration.current_record(packed, entry, self.misstated_rules[entry.name])
        return packed

    def columns(self, game: int, first_id: int = 1) -> "NDArray[void]":
        """Return the results that ratings rest on: all but void matches and those of banned entrants."""
        import numpy as np

        matches = super().columns(game, first_id)
        if not self.catalogue.rulings:
            return matches
        is_void = np.isin(matches["id"], list(void_ids(self.catalogue.rulings)))
        seats_banned = np.isin(matches["bots"], list(self.catalogue.banned())).any(axis=1)
        return matches[np.flatnonzero(~(is_void | seats_banned))]

    def not_counted(self, result: Result) -> NotCounted | None:
        """Return why the tables leave a match out, or None if it counts."""
        known = self._counting
        if not known or known.config is not self.config or known.catalogue is not self.catalogue:
            known = self._counting = Counting(self.config, self.catalogue)
        return known.why_not(result)

    def faults_not_counted(self) -> Counter[tuple[int, int, FaultKind]]:
        """Count the faults in matches that the tables leave out, by game entry, bot and kind."""
        all_play = len(self.catalogue.newest()) == len(self.catalogue.versions)
        results = () if all_play and not self.catalogue.rulings else self.results(faults=True)
        return Counter(
            (result.game, result.bots[fault.seat], fault.kind)
            for result in filter(self.not_counted, results)
            for fault in result.faults
        )

    def revision(self) -> int:
        """Return a number that changes whenever another connection has written to the run."""
        return int(self._database.value("PRAGMA data_version"))

    def count(self) -> int:
        return int(self._required("count")) if self._count is None else self._count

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
            copy = game_file(self.path, entry)
            offer = f" The run has a copy, which is code: read {copy} before you name it." * copy.is_file()
            raise games.MissingGame(f"cannot replay the run in {self.path}: {error}{offer}") from None

    def _require_known_format(self) -> None:
        if (found := self._database.format) > schema.FORMAT:
            raise InputError(
                f"{self.path} has format {found}, from a newer tourney; this one reads up to "
                f"format {schema.FORMAT}. {UPGRADE}"
            )

    def _require_finished(self) -> None:
        if self.catalogue.unfinished:
            again = command_line("tourney", "league", "new", self.path, "--from", "RUN")
            raise InputError(
                f"the league in {self.path} is only half made. Unless `league new` is still at work, "
                f"give it again: `{again}`."
            )

    def _facts(self, *keys: str) -> dict[str, Any]:
        return {key: json.loads(text) for key, text in self._database.facts(*keys).items()}

    def _refresh(self) -> None:
        is_old = self._database.format < schema.FORMAT
        texts = self._database.facts(
            "config", "catalogue", "fingerprints", "count", "misstated_rules", "rulings"
        )
        try:
            texts = migration.current_facts(texts, self.path) if is_old else texts
            if texts.get("config", "") != self._config_text:
                self._stored_config, self._config_text = self._read_config(texts), texts["config"]
            self.config = self._stored_config
            self.misstated_rules = json.loads(texts.get("misstated_rules", "{}"))
            if "catalogue" in texts:
                self.catalogue = from_json_value(Catalogue, json.loads(texts["catalogue"]))
                self._show_matches(int(texts["count"]))
            else:
                self.catalogue = Catalogue.of_run(self.config, json.loads(texts["fingerprints"]))
            if stored := json.loads(texts.get("rulings", "[]")):
                rulings = tuple(from_json_value(Ruling, each) for each in stored)
                self.catalogue = replace(self.catalogue, rulings=rulings)
        except MALFORMED:
            raise damaged(self.path, "its config or its catalogue cannot be read") from None
        self._batches = None if self.catalogue.is_league else []

    def _show_matches(self, count: int) -> None:
        if self._count is None:
            self._database.script(_SNAPSHOT)
        self._database.rows("UPDATE snapshot SET last_id = ?", count)
        self._count = count

    def _read_config(self, texts: dict[str, str]) -> Config:
        if "config" not in texts:
            raise damaged(self.path, "it lacks its config")
        config = from_json(texts["config"])
        for entry in config.games:
            if games.is_unknown(entry):
                raise InputError(
                    f"the run in {self.path} plays {entry.game}, from a newer tourney. {UPGRADE}"
                )
        return config

    def _required(self, key: str) -> Any:
        if (value := self._facts(key).get(key)) is None:
            raise damaged(self.path, f"it lacks its {key}")
        return value


def database_file(folder: Path) -> Path:
    """Return the database of a run or a league, or say what else the folder is."""
    try:
        for file in (folder / LEAGUE_DATABASE, folder / DATABASE):
            if file.is_file():
                return file
        if (folder / TUNING).is_file():
            raise InputError(
                f"{folder} is a tuning, which stores no matches but those of its closing duel. Give that "
                "folder, duel-N inside it, or give the tuning to `tourney view`, `report` or `resume`."
            )
        if (folder / LEAGUE_CONFIG).is_file():
            raise InputError(
                f"{folder} holds no {LEAGUE_DATABASE}. If it had one, restore that. If not, "
                f"`{command_line('tourney', 'league', 'play', folder)}` makes it a league."
            )
        if folder.is_dir():
            cause = f"it holds no {DATABASE}"
        else:
            cause = "it is a file" if folder.exists() else "there is no such folder"
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}. Check its name and permissions.") from None
    raise InputError(f"{folder} is not a run: {cause}. Give a folder that `tourney run` made, or `last`.")
