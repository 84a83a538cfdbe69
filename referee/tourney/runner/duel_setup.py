"""Makes a duel from what a user asks for, and starts it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from tourney._errors import InputError
from tourney.config.model import Config, GameEntry, Schedule
from tourney.config.reader import Source
from tourney.engine import registry as games
from tourney.intake.arguments import Overrides, load_for_duel
from tourney.model import Requirement
from tourney.runner.duel import Duel
from tourney.runner.options import Options
from tourney.runner.start import start
from tourney.store.facts import DuelSettings, Facts

DEFAULT_MAX_MATCHES = 40_000
_MOST_MATCHES = 10**9


def duel_config(
    source: Source | None,
    new: str,
    old: str,
    *,
    fill: str | None = None,
    params: Mapping[str, object] | None = None,
    **given: Unpack[Overrides],
) -> Config:
    """Return a duel's config: one table of the two bots, with `fill` in every other seat.

    `params` are the new bot's.
    """
    load = partial(load_for_duel, source, params=params, **given)
    config = load([new, old])
    (entry,) = config.games
    if entry.players > 2:
        config = load([new, old, *[fill or usual_opponent(config)] * (entry.players - 2)])
    elif fill:
        raise InputError("a table of two has no seat for --fill. Give --players too.")
    return config


def usual_opponent(config: Config) -> str:
    """Return the house bot that takes a seat for which the user names none."""
    return "greedy" if "greedy" in games.of(config.games[0]).house_bots else "random"


def new_duel(
    config: Config, margin: float, error: float, luck: bool | None, require: Requirement | None = None
) -> Duel:
    """Make a duel with these settings.

    If `luck` is None, the config decides whether luck is taken out, or else the first matches do.
    """
    entry = config.games[0]
    if not can_take_luck_out(entry, is_asked=bool(luck)):
        luck = False
    return Duel(
        DuelSettings(margin, error, config.luck if luck is None else luck, require, edition=2), entry.points
    )


def can_take_luck_out(entry: GameEntry, *, is_asked: bool) -> bool:
    """Tell whether luck can be taken out of an entry's results. If it `is_asked` and cannot, say why."""
    game = games.of(entry)
    if is_asked:
        game.load_judge()  # Says so if there is none.
        if entry.points:
            raise InputError(f"{entry.name} is rated by points, and luck can be taken out only of wins.")
    return game.has_judge and not entry.points


def start_duel(
    duel: Duel, config: Config, max_matches: int, out: Path | None, options: Options, *, remember: bool = True
) -> Path:
    """Play until there is a verdict, and return the run's folder."""
    if type(max_matches) is not int or not 1 <= max_matches <= _MOST_MATCHES:
        raise InputError(f"a duel's cap must be from 1 to {_MOST_MATCHES:,} matches, not {max_matches!r}.")
    # After a withdrawal, forfeits would pass for evidence.
    bots = tuple(replace(bot, limits=replace(bot.limits, faults_in_a_row=0)) for bot in config.bots)
    luck = bool(duel.settings.luck)
    config = replace(config, bots=bots, schedule=Schedule(), matches=max_matches, luck=luck)
    return start(config, out, options, facts=Facts(duel=duel.settings), until=duel.follow, remember=remember)
