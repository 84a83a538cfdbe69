"""Reads a whole config."""

import ipaddress
import json
import os
import secrets
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from tourney._errors import InputError
from tourney._text import counted, gist, unknown
from tourney._values import quoted
from tourney.config import paths
from tourney.config.bot_list import patterns_of, read_bots
from tourney.config.bots import Context
from tourney.config.forms import ANY_LOOPBACK_PORT, ConfigForm, ListedBotForm, ListenForm, ScheduleForm
from tourney.config.game_entries import game_entries
from tourney.config.model import Config, Limits, Listen, Schedule
from tourney.config.names import folded, name_of
from tourney.config.places import Place, read_python, short_path
from tourney.config.yaml_file import read_file

Source = os.PathLike[str] | str | Mapping[str, Any]
_Form = TypeVar("_Form", bound=ConfigForm)


def load(source: Source, *, seed: int | None = None, workers: int | str | None = None) -> Config:
    """The config in a file or a dict, with `seed` and `workers` in place of its own."""
    form, place = read_form(source, seed, workers, ConfigForm)
    for key, example in {"games": "[pickomino]", "bots": "[greedy, random]"}.items():
        if not getattr(form, key):
            raise place.error(f"The key '{key}' is missing or empty. Write, say, `{key}: {example}`.", key)
    config = with_bots(without_bots(form, place), form, place)
    _check_seats(config, place)
    return replace(config, schedule=_schedule(form.schedule, config, place / "schedule"))


def read_form(
    source: Source, seed: int | None, workers: int | str | None, kind: type[_Form]
) -> tuple[_Form, Place]:
    """The keys of a file or a dict, checked one by one, and the place that later errors point into."""
    if isinstance(source, str | os.PathLike):
        place, default_name = read_file(Path(source)), name_of(Path(source), is_file=True)
    elif isinstance(source, Mapping):
        place, default_name = read_python(source, "config"), "tournament"
    else:
        raise InputError(f"A config is a path or a dict, not a {type(source).__name__}.")
    form = kind.read(place)
    overrides = ConfigForm.read(read_python({"seed": seed, "workers": workers})).given
    if form.contest and (form.seed is not None or seed is not None):
        cause = "A contest draws a secret seed, since bots could work out the deals of a known one."
        raise place.error(f"{cause} Give no seed.", "contest" if form.seed is None else "seed")
    if form.method == "adjusted" and form.luck is False:
        raise place.error("The method 'adjusted' needs luck to be measured. Remove `luck: false`.", "luck")
    return form.model_copy(update={"name": form.name or default_name, **overrides}), place


def without_bots(form: ConfigForm, place: Place) -> Config:
    """The config, with no bots and the default schedule."""
    limits = Limits(**form.limits.given)
    resolved: dict[str, Any] = {
        "games": game_entries(form.games, place / "games"),
        "bots": (),
        "schedule": Schedule(),
        "seed": secrets.randbits(128 if form.contest else 48) if form.seed is None else form.seed,
        "limits": replace(limits, open_matches=1) if form.contest else limits,
        "sandbox": form.contest if form.sandbox is None else form.sandbox,
        "listen": _listen(form.listen, place / "listen") if form.listen else None,
    }
    return Config(**form.given_for(Config) | resolved)


def with_bots(config: Config, form: ConfigForm, place: Place) -> Config:
    """Adds the form's bots to a config from `without_bots`."""
    bots, left_out = read_bots(form.bots, place / "bots", Context.of(config))
    default_listen = Listen(ANY_LOOPBACK_PORT) if any(bot.remote for bot in bots) else None
    patterns = [_pattern_keys(each, place) for each in patterns_of(form.bots, place) if config.contest]
    listen = config.listen or default_listen
    return replace(config, bots=bots, left_out=left_out, listen=listen, patterns=tuple(patterns))


def _pattern_keys(form: ListedBotForm, place: Place) -> dict[str, Any]:
    keys = form.given | {
        "limits": form.limits.given,
        "glob": str(paths.located(form.glob or "", place.folder)),
    }
    if form.python and (found := paths.existing(form.python, [place.folder])):
        keys["python"] = str(found[0])
    return {key: value for key, value in json.loads(json.dumps(keys)).items() if value}


def _schedule(form: ScheduleForm, config: Config, place: Place) -> Schedule:
    if form.sample:
        return Schedule("sample", matches_per_bot=form.sample.matches_per_bot)
    if form.swiss:
        return Schedule("swiss", rounds=form.swiss.rounds)
    if not form.gauntlet:
        return Schedule()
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
        playing = sum(entry.name in bot.games for bot in config.bots)
        if playing < entry.players:
            cause = f"{quoted(entry.name)} has {entry.players} seats but only {counted(playing, 'bot')}."
            fix = "Add bots: a house bot can play again under another name, as {name: twin, house: greedy}."
            error = place.error(f"{cause} {fix}", "games", index, "players")
            raise InputError(f"{error}{_left_out(config)}")


def _left_out(config: Config) -> str:
    return "".join(f"\n  {quoted(entry.name)} is left out: {gist(entry.reason)}" for entry in config.left_out)


def _listen(form: ListenForm, place: Place) -> Listen:
    if form.certificate and form.key:
        return Listen(
            form.address, _file(form.certificate, place / "certificate"), _file(form.key, place / "key")
        )
    if form.certificate or form.key:
        raise place.error("TLS needs both `certificate` and `key`. Give the other too.")
    if not _is_loopback(form.address.rpartition(":")[0]):
        cause = f"Beyond loopback, bots must connect with TLS, and {form.address} is open to other machines."
        raise place.error(f"{cause} Write `listen: {{address: ..., certificate: FILE, key: FILE}}`.")
    return Listen(form.address)


def _file(written: str, place: Place) -> str:
    path = paths.located(written, place.folder)
    if not paths.is_file(path):
        raise place.error(f"There is no file {short_path(path)}.{paths.nearest_file(path)}")
    return str(path)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
