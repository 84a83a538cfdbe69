"""A tuning on disk.

tuning.json        its format and settings, replaced whole
generations.jsonl  a line for each generation; a last line without its end was cut short, and does not count
duel-N/            the closing duel after N matches, an ordinary run
duel-N.json        its verdict
bot/               a copy of a bot that only a config describes, for the commands that keep the result
"""

import json
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from tourney._errors import InputError
from tourney.config import Config, from_json, to_json
from tourney.config.ranges import Range, from_written
from tourney.store.database import unwritable
from tourney.store.folder import TUNING, UNFINISHED
from tourney.store.writer import locked
from tourney.tuning.optimiser import Pair, Values

FORMAT = 1
BOT_COPY = "bot"
_GENERATIONS = "generations.jsonl"
NO_VERDICT: Mapping[str, Any] = {
    "verdict": "undecided",
    "matches": 0,
    **dict.fromkeys(["score", "score_low", "score_high", "raw_score", "luck_taken_out", "margin", "error"]),
    **dict.fromkeys(["bots", "faults", "run", "seed"]),
    "complete": False,
}
"""The keys of a duel's summary, before there is a duel."""


@dataclass(frozen=True)
class Settings:
    config: Config
    """Of the closing duel: the tuned bot twice, with the starting params, and bots for any other seats."""
    table: Config
    """Of the search: the tuned bot in every seat, or else once, and then each opponent in the other seats."""
    self_play: bool
    ranges: Mapping[str, Range]
    unset: Sequence[str]
    """The tuned params that the bot lacked, and that so start in the middle."""
    luck: bool
    matches: int | None
    seconds: float | None
    """The budget, if `matches` is None."""
    game_arguments: Sequence[str]
    """The words that name the game, its table and its rules to a command."""
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """Of the bots of `table`, by name."""
    probe_matches: int = 0
    """Those that showed that the bot reads its params. They count towards `matches`."""

    @property
    def start(self) -> dict[str, Any]:
        return {name: self.config.bots[0].params[name] for name in self.ranges}


class Generation(NamedTuple):
    pairs: list[Pair]
    estimate: Values
    seconds: float
    """Of the whole search so far."""
    faults: int
    """The matches in which a candidate faulted."""
    first_fault: str

    @property
    def deals(self) -> int:
        return sum(len(pair.leads) for pair in self.pairs)


class Tuning:
    """What a tuning's folder held when it was read, and what this object has added since."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self.path = path
        self.settings = settings
        self.generations: list[Generation] = []
        self.deals = 0
        self.verdict: dict[str, Any] | None = None
        """The summary of the closing duel, as it was when that last stopped."""
        self._stored_bytes = 0

    @property
    def name(self) -> str:
        return self.settings.config.bots[0].name

    @property
    def matches(self) -> int:
        return self.settings.probe_matches + 2 * self.deals

    @property
    def seconds(self) -> float:
        return self.generations[-1].seconds if self.generations else 0.0

    @property
    def params(self) -> dict[str, Any]:
        if not self.generations:
            return self.settings.start
        return dict(zip(self.settings.ranges, self.generations[-1].estimate, strict=True))

    @property
    def budget_is_spent(self) -> bool:
        if self.settings.matches is None:
            return self.seconds >= (self.settings.seconds or 0)
        return self.matches + 2 > self.settings.matches

    @property
    def duel_path(self) -> Path:
        return self.path / f"duel-{self.matches}"

    def save(self, settings: Settings) -> None:
        stored = {"format": FORMAT} | {each.name: getattr(settings, each.name) for each in fields(settings)}
        stored |= {key: json.loads(to_json(getattr(settings, key))) for key in ("config", "table")}
        stored["ranges"] = {name: each.written for name, each in settings.ranges.items()}
        self._write_whole(self.path / TUNING, stored)
        self.settings = settings

    def save_verdict(self, summary: Mapping[str, Any]) -> None:
        self._write_whole(self.duel_path.with_suffix(".json"), summary)

    def add(self, generation: Generation) -> None:
        stored = generation._asdict() | {"pairs": [pair._asdict() for pair in generation.pairs]}
        line = json.dumps(stored, separators=(",", ":")).encode() + b"\n"
        with self._writing(), (self.path / _GENERATIONS).open("ab") as file:
            file.truncate(self._stored_bytes)
            file.write(line)
        self._note(generation, len(line))

    def _note(self, generation: Generation, size: int) -> None:
        self.generations.append(generation)
        self.deals += generation.deals
        self._stored_bytes += size

    def _write_whole(self, path: Path, stored: object) -> None:
        draft = self.path / UNFINISHED  # What a killed start leaves under this name keeps no new one out.
        with self._writing():
            with draft.open("w", encoding="ascii") as file:
                json.dump(stored, file, indent=1)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise unwritable(self.path, error) from None


def read(path: Path) -> Tuning:
    """It needs no lock, so a tuning can be read while it is played."""
    where = TUNING
    try:
        tuning = Tuning(path, _settings(json.loads((path / TUNING).read_bytes()), path))
        lines: list[bytes] = []
        with suppress(FileNotFoundError):
            lines = (path / _GENERATIONS).read_bytes().split(b"\n")[:-1]
        for number, line in enumerate(lines, 1):
            where = f"line {number} of {_GENERATIONS}"
            tuning._note(_generation(json.loads(line), tuning.settings), len(line) + 1)
        where = tuning.duel_path.with_suffix(".json").name
        with suppress(FileNotFoundError):
            stored = json.loads((path / where).read_bytes())
            tuning.verdict = {key: stored[key] for key in NO_VERDICT} | {"run": str(tuning.duel_path)}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(f"the tuning in {path} is damaged, in {where}. Restore it from a copy.") from None
    return tuning


@contextmanager
def opened(path: Path) -> Iterator[Tuning]:
    """For writing, which only one process may do."""
    with locked(path):
        yield read(path)


def _settings(stored: dict[str, Any], path: Path) -> Settings:
    if stored["format"] > FORMAT:
        raise InputError(
            f"the tuning in {path} has format {stored['format']}, and this tourney reads up to {FORMAT}. "
            "Upgrade tourney."
        )
    known = {each.name: stored[each.name] for each in fields(Settings)}
    known |= {key: from_json(json.dumps(stored[key])) for key in ("config", "table")}
    known["ranges"] = {name: from_written(each) for name, each in stored["ranges"].items()}
    settings = Settings(**known)
    if settings.fingerprints.keys() != {bot.name for bot in settings.table.bots}:
        raise ValueError
    if not settings.start or not isinstance(settings.matches or settings.seconds, int | float):
        raise ValueError
    return settings


def _generation(stored: dict[str, Any], settings: Settings) -> Generation:
    def values(row: list[Any]) -> Values:
        if not all(value in each for value, each in zip(row, settings.ranges.values(), strict=True)):
            raise ValueError
        return tuple(row)

    def pair(stored: dict[str, Any]) -> Pair:
        leads, luck = (list(map(float, stored[key])) for key in ("leads", "luck"))
        if not leads or len(leads) != len(luck) or not all(map(math.isfinite, leads + luck)):
            raise ValueError
        return Pair(values(stored["first"]), values(stored["second"]), leads, luck)

    if not stored["pairs"]:
        raise ValueError
    return Generation(
        list(map(pair, stored["pairs"])),
        values(stored["estimate"]),
        float(stored["seconds"]),
        int(stored["faults"]),
        str(stored["first_fault"]),
    )
