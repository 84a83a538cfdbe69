"""Makes a tuning's settings from what a user asks for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from tourney._errors import InputError
from tourney._text import did_you_mean
from tourney._values import BadValue, from_python, quoted
from tourney.config import Bot, GameEntry
from tourney.config.field_types import read_start
from tourney.config.names import first_free, folded
from tourney.config.places import short_path
from tourney.config.ranges import MAX_TUNED, Range, from_written, is_one_value, read_range
from tourney.config.reader import Source
from tourney.engine import registry
from tourney.intake.arguments import Overrides, load_for_duel, with_params
from tourney.runner.duel_setup import can_take_luck_out, duel_config
from tourney.tuning.folder import TuningSettings
from tourney.tuning.words import assignments

DEFAULT_MATCHES = 4000
_MATCHES = range(20, 10**9 + 1)


def tuning_settings(
    source: Source | None,
    argument: str,
    params: Mapping[str, object],
    warn: Callable[[str], None],
    *,
    against: Sequence[str] = (),
    matches: int | None = None,
    seconds: float | None = None,
    **given: Unpack[Overrides],
) -> TuningSettings:
    """Make the settings of a tuning. `params` are values of a document: ranges, and values to hold."""
    check_budget(matches)
    plain = load_for_duel(source, [argument], **given)
    (bot,), (entry,) = plain.bots, plain.games
    ranges, held = _ranges(bot, params)
    unset = [name for name in ranges if name not in bot.params]
    bot = _at_start(with_params(bot, held), ranges, warn)

    fill = against[0] if against and entry.players > 2 else None
    duel = duel_config(source, argument, argument, fill=fill, **given)
    names = {folded(each.name) for each in (bot, *duel.bots[2:])}
    start = replace(bot, name=first_free([f"{bot.name}-start"], names))
    fillers = _renamed(duel.bots[2:], [bot, start])
    opponents = [each for each in against for _ in range(entry.players - 1)]
    others = load_for_duel(source, opponents, **given).bots if against else [bot] * (entry.players - 1)
    if remote := [each.name for each in others if each.remote]:
        raise InputError(f"{quoted(remote[0])} is remote, and a tuning starts all its bots itself.")

    # A contest would leave out a bot that fails, and a tuning needs all of its bots.
    seated = partial(replace, duel, name=f"tune-{bot.name}", contest=False)
    return TuningSettings(
        config=seated(bots=(bot, start, *fillers)),
        table=seated(bots=(bot, *_renamed(others, [bot]))),
        self_play=not against,
        ranges=ranges,
        unset=unset,
        luck=can_take_luck_out(entry, is_asked=bool(plain.luck)) and plain.luck is not False,
        matches=DEFAULT_MATCHES if matches is None and seconds is None else matches,
        seconds=seconds if matches is None else None,
        game_arguments=_game_arguments(entry) + _start_arguments(given.get("start")),
    )


def _game_arguments(entry: GameEntry) -> list[str]:
    engine, file = registry.of(entry), registry.trusted_file(entry.game_hash)
    words = ["--game", short_path(Path(file.path)) if file else entry.game]
    if entry.players != engine.players[0]:
        words += ["--players", str(entry.players)]
    changed = engine.changed_rules(entry.rules)
    return words + [word for rule in assignments(changed) for word in ("--rule", rule)]


def _start_arguments(start: object) -> list[str]:
    if start is None:
        return []
    written = read_start(from_python(start))
    words = written if isinstance(written, tuple) else [f"{{random_moves: {written}}}"]
    return [word for each in words for word in ("--start", each)]


def check_budget(matches: int | None) -> None:
    if matches is not None and (type(matches) is not int or matches not in _MATCHES):
        raise InputError(f"a tuning takes from {_MATCHES[0]} to {_MATCHES[-1]:,} matches, not {matches!r}.")


def _ranges(bot: Bot, params: Mapping[str, object]) -> tuple[dict[str, Range], dict[str, object]]:
    """Return the bot's own ranges with those given on top, and the params that were given one value."""
    held = {name: value for name, value in params.items() if is_one_value(value)}
    ranges = {name: from_written(written) for name, written in bot.tune.items() if name not in held}
    for name, value in params.items():
        try:
            ranges |= {} if name in held else {name: read_range(value)}
        except BadValue as error:
            raise InputError(f"the param {quoted(name)}: {error}") from None
    if not ranges:
        raise InputError(
            "no param has a range, so there is nothing to tune. Give one, as in --param risk=0.0..1.0, "
            "--param depth=1..5 or --param style=bold,safe, or list them under `tune` in the bot.yaml."
        )
    if len(ranges) > MAX_TUNED:
        raise InputError(f"a tuning takes at most {MAX_TUNED} params, not {len(ranges):,}.")
    return ranges, held


def _at_start(bot: Bot, ranges: Mapping[str, Range], warn: Callable[[str], None]) -> Bot:
    """Return the bot with the middle of its range for each tuned param that it lacks."""
    middles = {name: each.middle for name, each in ranges.items() if name not in bot.params}
    for name, each in ranges.items():
        if name in middles and (guess := did_you_mean(name, bot.params.keys() - ranges.keys(), 0.75)):
            warn(f"{bot.name} has no param {quoted(name)} of its own.{guess}")
        elif name not in middles and bot.params[name] not in each:
            warn(f"{bot.name} has {name}={bot.params[name]!r}, which is outside the range that is tuned.")
    return with_params(bot, middles)


def _renamed(bots: Sequence[Bot], earlier: Sequence[Bot]) -> list[Bot]:
    """Return the bots, with names that differ from each other and from those of the earlier ones."""
    taken, renamed = {folded(bot.name) for bot in earlier}, []
    for bot in bots:
        renamed.append(replace(bot, name=first_free([bot.name], taken)))
        taken.add(folded(renamed[-1].name))
    return renamed
