"""Reads and writes a tuning's folder.

tuning.json        its format and settings, replaced whole
generations.jsonl  a line for each generation; a last line without its end was cut short, and does not count
duel-N/            the closing duel after N matches, an ordinary run; duel-N-2 if that one tested other params
duel-N.json        its verdict, and the params that it tested
bot/               a copy of a bot that only a config describes, for the commands that keep the result
"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from itertools import count, dropwhile
from pathlib import Path
from typing import Any, NamedTuple

from tourney._atomic import replacing
from tourney._errors import InputError
from tourney._file_names import DATABASE, GENERATIONS, TUNING
from tourney._stored import MALFORMED, from_json_value
from tourney.config import Config, from_json, to_json
from tourney.config.ranges import Range, from_written
from tourney.model import Verdict
from tourney.store import RunReader
from tourney.store.database import unwritable
from tourney.store.lock import locked
from tourney.store.migration import current_tuning
from tourney.store.schema import TUNING_FORMAT
from tourney.tuning.optimiser import Pair, Values

BOT_COPY = "bot"
NO_VERDICT: Mapping[str, Any] = {
    **dict.fromkeys([*asdict(Verdict()), "bots", "run", "seed"]),
    "verdict": "undecided",
    "matches": 0,
    "complete": False,
}
"""The keys of a duel's summary, before there is a duel."""
# A verdict's keys after `faults` may be missing from a stored tuning.
_LATER_KEYS = dict(dropwhile(lambda item: item[0] != "neither_plays", asdict(Verdict()).items()))


@dataclass(frozen=True)
class TuningSettings:
    """What a tuning searches, against whom, and for how long."""

    config: Config
    """The closing duel's config: the tuned bot twice, with the starting params, and any other bots."""
    table: Config
    """The search's config: the tuned bot in every seat, or else once and then the opponents."""
    self_play: bool
    ranges: Mapping[str, Range]
    unset: Sequence[str]
    """The tuned params that the bot lacked, and that so start in the middle."""
    luck: bool
    matches: int | None
    seconds: float | None
    """The search's budget in seconds, if `matches` is None."""
    game_arguments: Sequence[str]
    """The words that name the game, its table and its rules to a command."""
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """The fingerprint of each bot of `table`, by name."""
    probe_matches: int = 0
    """The matches that showed that the bot reads its params. They count towards `matches`."""

    @property
    def start(self) -> dict[str, Any]:
        return {name: self.config.bots[0].params[name] for name in self.ranges}


class Generation(NamedTuple):
    """One batch of compared candidates, and the best params as estimated after it."""

    pairs: list[Pair]
    estimate: Values
    seconds: float
    """The time of the whole search so far."""
    faults: int
    """The number of matches in which a candidate faulted."""
    first_fault: str

    @property
    def deals(self) -> int:
        return sum(len(pair.leads) for pair in self.pairs)


class Tuning:
    """What a tuning's folder held when it was read, and what this object has added since."""

    def __init__(self, path: Path, settings: TuningSettings) -> None:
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
        """The folder of the closing duel for the present params, whether it has begun or not.

        A duel of other params is passed over. One is left if generations were lost and then played anew.
        """
        names = (f"duel-{self.matches}" + (f"-{number}" if number > 1 else "") for number in count(1))
        return next(self.path / name for name in names if not self._tested_other_params(self.path / name))

    def save(self, settings: TuningSettings) -> None:
        stored = {"format": TUNING_FORMAT} | {
            each.name: getattr(settings, each.name) for each in fields(settings)
        }
        stored |= {key: json.loads(to_json(getattr(settings, key))) for key in ("config", "table")}
        stored["ranges"] = {name: each.written for name, each in settings.ranges.items()}
        self._write_whole(self.path / TUNING, stored)
        self.settings = settings

    def save_verdict(self, summary: Mapping[str, Any]) -> None:
        self._write_whole(self.duel_path.with_suffix(".json"), {**summary, "params": self.params})

    def add(self, generation: Generation) -> None:
        stored = generation._asdict() | {"pairs": [pair._asdict() for pair in generation.pairs]}
        line = json.dumps(stored, separators=(",", ":")).encode() + b"\n"
        with self._writing(), (self.path / GENERATIONS).open("ab") as file:
            file.truncate(self._stored_bytes)
            file.write(line)
        self._note(generation, len(line))

    def _tested_other_params(self, duel: Path) -> bool:
        tested = self.params
        if (duel / DATABASE).is_file():
            with RunReader(duel) as run:
                tested = {name: run.config.bots[0].params.get(name) for name in self.params}
        else:
            with suppress(FileNotFoundError, *MALFORMED):
                tested = json.loads(duel.with_suffix(".json").read_bytes())["params"]
        # As text, since Python calls 1, 1.0 and True equal, and a bot may not.
        return json.dumps(tested) != json.dumps(self.params)

    def _note(self, generation: Generation, size: int) -> None:
        self.generations.append(generation)
        self.deals += generation.deals
        self._stored_bytes += size

    def _write_whole(self, path: Path, stored: object) -> None:
        with self._writing(), replacing(path) as draft:
            draft.write_text(json.dumps(stored, indent=1), encoding="ascii")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise unwritable(self.path, error) from None


def read(path: Path, *, to_store: bool = False) -> Tuning:
    """Read a tuning. This takes no lock, so it works while the tuning is played."""
    where = TUNING
    try:
        stored = current_tuning(json.loads((path / TUNING).read_bytes()), to_store=to_store)
        tuning = Tuning(path, _settings(stored, path))
        lines: list[bytes] = []
        with suppress(FileNotFoundError):
            lines = (path / GENERATIONS).read_bytes().split(b"\n")[:-1]
        for number, line in enumerate(lines, 1):
            where = f"line {number} of {GENERATIONS}"
            tuning._note(_generation(json.loads(line), tuning.settings), len(line) + 1)
        where = tuning.duel_path.with_suffix(".json").name
        with suppress(FileNotFoundError):
            stored = _LATER_KEYS | json.loads((path / where).read_bytes())
            tuning.verdict = {key: stored[key] for key in NO_VERDICT} | {"run": str(tuning.duel_path)}
    except MALFORMED:
        raise InputError(f"the tuning in {path} is damaged, in {where}. Restore it from a copy.") from None
    return tuning


@contextmanager
def opened(path: Path) -> Iterator[Tuning]:
    """Lock a tuning for writing, and read it."""
    with locked(path):
        tuning = read(path, to_store=True)
        tuning.save(tuning.settings)  # This stores one of an earlier format in today's.
        yield tuning


def _settings(stored: dict[str, Any], path: Path) -> TuningSettings:
    if stored["format"] > TUNING_FORMAT:
        raise InputError(
            f"the tuning in {path} has format {stored['format']}, and this tourney reads up to "
            f"{TUNING_FORMAT}. Upgrade tourney."
        )
    known = {each.name: stored[each.name] for each in fields(TuningSettings)}
    known |= {key: from_json(json.dumps(stored[key])) for key in ("config", "table")}
    known["ranges"] = {name: from_written(each) for name, each in stored["ranges"].items()}
    settings = TuningSettings(**known)
    if settings.fingerprints.keys() != {bot.name for bot in settings.table.bots}:
        raise ValueError
    if not settings.start or not isinstance(settings.matches or settings.seconds, int | float):
        raise ValueError
    return settings


def _generation(stored: object, settings: TuningSettings) -> Generation:
    generation = from_json_value(Generation, stored)
    candidates = [values for pair in generation.pairs for values in (pair.first, pair.second)]
    ranges = settings.ranges.values()
    for values in (generation.estimate, *candidates):
        if not all(value in each for value, each in zip(values, ranges, strict=True)):
            raise ValueError
    for pair in generation.pairs:
        if not pair.leads or len(pair.leads) != len(pair.luck):
            raise ValueError
    figures = [figure for pair in generation.pairs for figure in (*pair.leads, *pair.luck)]
    if not figures or not all(map(math.isfinite, [*figures, generation.seconds, generation.faults])):
        raise ValueError
    return generation
