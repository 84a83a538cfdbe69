"""Plans the rounds of a run, and makes a run longer."""

from collections.abc import Iterable
from dataclasses import replace

from tourney._errors import InputError
from tourney._text import counted
from tourney.config.model import Config, GameEntry
from tourney.model import Result
from tourney.schedule.knockout import Bracket
from tourney.schedule.pairings import FixedTables, Gauntlet, Pairing, laps_in, shuffled
from tourney.schedule.rounds import Round
from tourney.schedule.sample import Sample
from tourney.schedule.swiss import EarlierRounds, swiss_tables

MAX_TABLES = 100_000
"""The most tables of one game entry in a round robin or a gauntlet."""
MAX_TOTAL = 4_000_000_000
"""The most matches in a run, so that match ids fit in 32 bits."""


class Plan:
    """A run's matches: `total` of them, in `rounds` rounds of equal size.

    For a knockout, this has only the first round, and `total` is the most that the `bracket` can take.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self._fields = [_field(config, entry) for entry in config.games]
        schedule = config.schedule
        self._length = schedule.matches_per_bot if schedule.kind == "sample" else config.matches
        self._first = Round(config, self._pairings(0, ()), self._length)
        self._round_size = len(self._first.ids(range(self._first.steps)))
        self.rounds = schedule.rounds if schedule.kind == "swiss" else 1
        bracket = self.bracket()
        self.total = bracket.most_unplanned if bracket else self.rounds * self._round_size
        self.likely_total = bracket.likely_unplanned if bracket else self.total

    def round(self, number: int, earlier: Iterable[Result], first_id: int | None = None) -> Round:
        """Pair a round, from 0, by the results of the rounds before it."""
        if number == 0:
            return self._first
        first_id = first_id or number * self._round_size + 1
        return Round(self._config, self._pairings(number, earlier), self._length, first_id)

    def bracket(self) -> Bracket | None:
        """Return a knockout's bracket before its first match, or None for another schedule."""
        return Bracket(self._config, self._fields[0]) if self._config.schedule.kind == "knockout" else None

    def _pairings(self, number: int, earlier: Iterable[Result]) -> list[Pairing]:
        histories = [EarlierRounds(entry.rate) for entry in self._config.games]
        for result in earlier:
            histories[result.game].add(result)
        parts = zip(self._config.games, self._fields, histories, strict=True)
        return [self._pairing(entry, field, number, history) for entry, field, history in parts]

    def _pairing(self, entry: GameEntry, field: list[int], number: int, history: EarlierRounds) -> Pairing:
        schedule, seed = self._config.schedule, self._config.seed
        if schedule.kind == "swiss":
            tables = swiss_tables(shuffled(field, seed, "swiss", number), entry.players, history)
            return FixedTables(tables, first_deal=number * laps_in(self._length, entry.players))
        if schedule.kind == "sample":
            return Sample(field, entry.players, schedule.first_matches_per_bot or self._length, seed)
        if bracket := self.bracket():
            return FixedTables([tie.present for tie in bracket.rounds[0] if None not in tie.bots], 0)
        return _gauntlet(self._config, entry, field)


def plan(config: Config) -> Plan:
    planned = Plan(config)
    if planned.total > MAX_TOTAL:
        raise InputError(f"That is {planned.total:,} matches, and a run holds {MAX_TOTAL:,}. Ask for fewer.")
    return planned


def extend(config: Config, matches: int) -> Config:
    """Return the config of a longer run that begins with the same matches.

    `matches` is the new length: for each table, or in a sample or a Swiss for each bot.
    """
    if matches > MAX_TOTAL:
        raise InputError(f"--matches is {matches:,}, and a run holds at most {MAX_TOTAL:,}.")
    schedule = config.schedule
    if schedule.kind == "knockout":
        raise InputError("A knockout cannot be extended, since its ties decide who goes on. Start a new one.")
    if schedule.kind == "sample":
        length, unit = schedule.matches_per_bot, "bot"
        first = schedule.first_matches_per_bot or length
        longer = replace(
            config, schedule=replace(schedule, matches_per_bot=matches, first_matches_per_bot=first)
        )
    elif schedule.kind == "swiss":
        length, unit = schedule.rounds * config.matches, "bot"
        longer = replace(config, schedule=replace(schedule, rounds=laps_in(matches, config.matches)))
    else:
        length, unit = config.matches, "table"
        longer = replace(config, matches=matches)

    if matches == length:
        return config
    if matches < length:
        has = counted(length, "match", "matches")
        raise InputError(f"The run has {has} for each {unit}, and can only grow. Give a larger --matches.")
    plan(longer)
    return longer


def _field(config: Config, entry: GameEntry) -> list[int]:
    field = [index for index, bot in enumerate(config.bots) if entry.name in bot.games and not bot.late]
    if len(field) < entry.players:
        cause = f"'{entry.name}' has {entry.players} seats but only {counted(len(field), 'bot')}."
        raise InputError(f"{cause} Add bots, or remove the game.{_left_out(config)}")
    return field


def _gauntlet(config: Config, entry: GameEntry, field: list[int]) -> Gauntlet:
    is_gauntlet = config.schedule.kind == "gauntlet"
    others = [
        bot for bot in field if is_gauntlet and config.bots[bot].name not in config.schedule.challengers
    ]
    gauntlet = Gauntlet(sorted(set(field) - set(others)), others, entry.players)
    if not gauntlet.width:
        cause = f"No bot of the gauntlet plays '{entry.name}'."
        raise InputError(f"{cause} Add one that does, or remove the game.{_left_out(config)}")
    if gauntlet.width > MAX_TABLES:
        matches = gauntlet.width * entry.players * laps_in(config.matches, entry.players)
        raise InputError(
            f"A {config.schedule.kind} of {len(field):,} bots at tables of {entry.players} in '{entry.name}' "
            f"has {gauntlet.width:,} tables and {matches:,} matches, and the limit is {MAX_TABLES:,} tables. "
            "Use `schedule: {sample: {matches_per_bot: 500}}` or `schedule: {swiss: {rounds: 9}}`."
        )
    return gauntlet


def _left_out(config: Config) -> str:
    return "".join(f"\n'{entry.name}' is left out: {entry.reason}" for entry in config.left_out)
