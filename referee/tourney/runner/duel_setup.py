"""Makes a duel from what a user asks for, and starts it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

from tourney._errors import InputError
from tourney.config.arguments import Overrides, load_for_duel
from tourney.config.model import Config, Schedule
from tourney.config.reader import Source
from tourney.game import _registry as games
from tourney.runner.duel import Duel
from tourney.runner.options import Options
from tourney.runner.start import start
from tourney.store.facts import DuelSettings, Facts, Requirement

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
    """A config of one table: the two duellists, and `fill` in every other seat. `params` are NEW's."""
    load = partial(load_for_duel, source, params=params, **given)
    config = load([new, old])
    (entry,) = config.games
    if entry.players > 2:
        config = load([new, old, *[fill or usual_opponent(config)] * (entry.players - 2)])
    elif fill:
        raise InputError("a table of two has no seat for --fill. Give --players too.")
    if config.contest:
        where = source if isinstance(source, Path) else "the config"
        raise InputError(
            f"{where} is a contest, and a duel plays each deal from every seat. Remove `contest`."
        )
    return config


def usual_opponent(config: Config) -> str:
    """The house bot that takes a seat for which the user names none."""
    return "greedy" if "greedy" in games.of(config.games[0]).house_bots else "random"


def new_duel(
    config: Config, margin: float, error: float, luck: bool | None, require: Requirement | None = None
) -> Duel:
    """If `luck` is None, the config decides whether luck is taken out, or else the first matches do."""
    game = games.of(config.games[0])
    if luck:
        game.load_judge()
    elif game.judge is None:
        luck = False
    return Duel(DuelSettings(margin, error, config.luck if luck is None else luck, require))


def start_duel(
    duel: Duel, config: Config, max_matches: int, out: Path | None, options: Options, *, remember: bool = True
) -> Path:
    """Play until there is a verdict, and return the run's folder."""
    if type(max_matches) is not int or not 1 <= max_matches <= _MOST_MATCHES:
        raise InputError(f"a duel's cap must be from 1 to {_MOST_MATCHES:,} matches, not {max_matches!r}.")
    # After a withdrawal, forfeits would pass for evidence.
    bots = tuple(replace(bot, limits=replace(bot.limits, faults_in_a_row=0)) for bot in config.bots)
    luck = bool(duel.takes_luck_out)
    config = replace(config, bots=bots, schedule=Schedule(), matches=max_matches, luck=luck)
    return start(config, out, options, facts=Facts(duel=duel.settings), until=duel.follow, remember=remember)
