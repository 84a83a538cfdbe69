"""Makes a tournament from a parsed config and the bots that it names."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tourney._errors import InputError
from tourney._text import counted, gist, spelt_like, unknown
from tourney._values import quoted
from tourney.config import paths
from tourney.config.forms import ANY_LOOPBACK_PORT, ConfigForm, LeagueForm, ListedBotForm, ScheduleForm
from tourney.config.game_entries import house_bots
from tourney.config.model import Config, Listen, Schedule
from tourney.config.names import folded
from tourney.config.places import Place
from tourney.config.reader import Source, read_form, with_seed, without_bots
from tourney.config.yaml_file import read_file
from tourney.intake.bot_list import patterns_of, read_bots
from tourney.intake.bots import Context
from tourney.intake.finalists import LeagueReader, RankedLeague, read_leagues, roster_of, with_league_settings
from tourney.intake.roster import with_roster
from tourney.intake.starts import refuse_hidden_starts, with_starts


def load(
    source: Source,
    *,
    seed: int | None = None,
    workers: int | str | None = None,
    sandbox: bool | None = None,
    read_league: LeagueReader | None = None,
) -> Config:
    """Read the config in a file or a dict, and take in its bots.

    `seed`, `workers` and `sandbox` replace its keys. `read_league` serves `{league: DIR}`, which needs the
    standing that a higher package makes.
    """
    form, place = read_form(source, seed, workers, ConfigForm, sandbox)
    for key, example in {"games": "[pickomino]", "bots": "[greedy, random]"}.items():
        if not getattr(form, key):
            raise place.error(f"The key '{key}' is missing or empty. Write, say, `{key}: {example}`.", key)
    leagues = read_leagues(form, place, read_league) if read_league else {}
    form = with_league_settings(form, leagues)
    config = with_bots(with_starts(without_bots(form, place), form, place), form, place, leagues)
    config = replace(config, roster=roster_of(config, leagues))
    config = with_seed(config, form.seed, place)
    refuse_hidden_starts(config)
    _check_seats(config, place)
    return replace(config, schedule=_schedule(form.schedule, config, place / "schedule"))


def load_without_bots(file: Path) -> tuple[Config, Schedule | None, list[str]]:
    """Read the config of a run or a league, its schedule, and its house bots. No entry is looked at.

    The schedule is None for a league that chooses its matches.
    """
    config, form, place = read_event(file)
    config = with_starts(config, form, place)
    words = [item.lower() if isinstance(item, str) else item.house for item in form.bots]
    house = [word for word in words if word and word in house_bots(config.games)]
    if isinstance(form, LeagueForm):
        return config, None if form.schedule == "adaptive" else Schedule(), house
    return config, _schedule_without_names(form.schedule, config, place / "schedule"), house


def read_event(file: Path, sandbox: bool | None = None) -> tuple[Config, ConfigForm, Place]:
    """Read the config of a run or of a league, as an entrant needs it. No bot or roster is looked at."""
    keys = read_file(file).value
    is_league = isinstance(keys, dict) and (
        "anchor" in keys or spelt_like(str(keys.get("schedule")), ("adaptive",))
    )
    form, place = read_form(file, None, None, LeagueForm if is_league else ConfigForm, sandbox)
    if not form.games:
        raise place.error("The key 'games' is missing or empty. Write, say, `games: [pickomino]`.", "games")
    return without_bots(form.model_copy(update={"listen": None}), place), form, place


def with_bots(
    config: Config, form: ConfigForm, place: Place, leagues: Mapping[str, RankedLeague] | None = None
) -> Config:
    """Add the form's bots to a config from `without_bots`."""
    config = with_roster(config, place)
    bots, left_out = read_bots(form.bots, place / "bots", Context.of(config), leagues=leagues)
    patterns = [
        _pattern_keys(each, place) for each in patterns_of(form.bots, place) if config.policy.bots_are_entries
    ]
    return with_listen(replace(config, bots=bots, left_out=left_out, patterns=tuple(patterns)))


def with_listen(config: Config) -> Config:
    """Return the config with a place for its remote bots to connect, if it has such bots and names none."""
    needs_one = not config.listen and any(bot.remote for bot in config.bots)
    return replace(config, listen=Listen(ANY_LOOPBACK_PORT)) if needs_one else config


def _pattern_keys(form: ListedBotForm, place: Place) -> dict[str, Any]:
    keys = form.given | {
        "limits": form.limits.given,
        "glob": str(paths.located(form.glob or "", place.folder)),
    }
    if form.python and (found := paths.existing(form.python, [place.folder])):
        keys["python"] = str(found[0])
    return {key: value for key, value in json.loads(json.dumps(keys)).items() if value}


def _schedule_without_names(form: ScheduleForm, config: Config, place: Place) -> Schedule:
    """Return the schedule. A gauntlet's challengers are as they were written."""
    if form.knockout:
        if [entry.players for entry in config.games] != [2]:
            raise place.error("A knockout is played in one game, at tables of two. List just such a game.")
        return Schedule("knockout")
    if form.sample:
        return Schedule("sample", matches_per_bot=form.sample.matches_per_bot)
    if form.swiss:
        return Schedule("swiss", rounds=form.swiss.rounds)
    return Schedule("gauntlet", tuple(form.gauntlet)) if form.gauntlet else Schedule()


def _schedule(form: ScheduleForm, config: Config, place: Place) -> Schedule:
    if not form.gauntlet:
        return _schedule_without_names(form, config, place)
    names = {
        folded(name): name for name in [bot.name for bot in config.bots] + [e.name for e in config.left_out]
    }
    for index, word in enumerate(form.gauntlet):
        if folded(word) not in names:
            raise place.error(unknown("bot", word, names.values()), "gauntlet", index)
    challengers = tuple(dict.fromkeys(names[folded(word)] for word in form.gauntlet))
    for entry in config.games:
        if not any(bot.name in challengers and entry.name in bot.games for bot in config.bots):
            cause = (
                f"No bot of the gauntlet plays {quoted(entry.name)}. Add one that does, or remove the game."
            )
            raise InputError(f"{place.error(cause, 'gauntlet')}{_left_out(config)}")
    return Schedule("gauntlet", challengers)


def _check_seats(config: Config, place: Place) -> None:
    for index, entry in enumerate(config.games):
        playing = sum(entry.name in bot.games and not bot.late for bot in config.bots)
        if playing < entry.players:
            cause = f"{quoted(entry.name)} has {entry.players} seats but only {counted(playing, 'bot')}."
            fix = "Add bots: a house bot can play again under another name, as {name: twin, house: greedy}."
            error = place.error(f"{cause} {fix}", "games", index, "players")
            raise InputError(f"{error}{_left_out(config)}")


def _left_out(config: Config) -> str:
    return "".join(f"\n  {quoted(entry.name)} is left out: {gist(entry.reason)}" for entry in config.left_out)
