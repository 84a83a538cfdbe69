"""Parses a config's keys. It looks at no bot and writes nothing: `intake` finds the bots."""

import ipaddress
import os
import secrets
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from tourney._errors import InputError
from tourney.config import paths
from tourney.config.forms import ConfigForm, ListenForm
from tourney.config.game_entries import game_entries
from tourney.config.model import LEAST_SECRET_SEED, Config, Limits, Listen, Schedule, secret_seed
from tourney.config.names import name_of
from tourney.config.places import Place, read_python, short_path
from tourney.config.yaml_file import read_file

Source = os.PathLike[str] | str | Mapping[str, Any]
_Form = TypeVar("_Form", bound=ConfigForm)


def read_form(
    source: Source,
    seed: int | None,
    workers: int | str | None,
    kind: type[_Form],
    sandbox: bool | None = None,
) -> tuple[_Form, Place]:
    """Return the keys of a file or a dict, checked one by one, and the place that later errors point into."""
    if isinstance(source, str | os.PathLike):
        place, default_name = read_file(Path(source)), name_of(Path(source), is_file=True)
    elif isinstance(source, Mapping):
        place, default_name = read_python(source, "config"), "tournament"
    else:
        raise InputError(f"A config is a path or a dict, not a {type(source).__name__}.")
    form = kind.read(place)
    overrides = ConfigForm.read(read_python({"seed": seed, "workers": workers, "sandbox": sandbox})).given
    if form.method == "adjusted" and form.luck is False:
        raise place.error("The method 'adjusted' needs luck to be measured. Remove `luck: false`.", "luck")
    for key in ("roster", "deadline"):
        if getattr(form, key) and not form.contest:
            raise place.error(f"`{key}` is for a contest. Add `contest: true`.", key)
    return form.model_copy(update={"name": form.name or default_name, **overrides}), place


def without_bots(form: ConfigForm, place: Place) -> Config:
    """Return the config with no bots and the default schedule. `with_seed` gives it its seed."""
    limits = Limits(**form.limits.given)
    resolved: dict[str, Any] = {
        "games": game_entries(form.games, place / "games"),
        "bots": (),
        "schedule": Schedule(),
        "seed": form.seed or 0,
        "limits": replace(limits, open_matches=1) if form.contest else limits,
        "sandbox": form.contest if form.sandbox is None else form.sandbox,
        "no_sandbox": form.sandbox is False,
        "roster": (),
        "roster_file": str(paths.located(form.roster, place.folder)) if form.roster else "",
        "listen": _listen(form.listen, place / "listen") if form.listen else None,
    }
    return Config(**form.given_for(Config) | resolved)


def with_seed(config: Config, given: int | None, place: Place | None = None) -> Config:
    """Return the config of a new folder with the given seed, or a random one. `place` is its file's top.

    Call it once the bots are known: where an untrusted bot plays, a seed that can be guessed is refused.
    """
    if given is None:
        return replace(config, seed=secret_seed() if config.policy.secret_seed else secrets.randbits(48))
    if config.policy.secret_seed and given < LEAST_SECRET_SEED:
        text = (
            f"Sandboxed bots, remote bots and a contest's entries could guess the seed {given}, and work out "
            "the deals. Give no seed, so that a secret one is drawn, or a random one of at least 2^64."
        )
        raise place.error(text, "seed") if place and "seed" in place.value else InputError(text)
    return replace(config, seed=given)


def _listen(form: ListenForm, place: Place) -> Listen:
    if form.certificate and form.key:
        return Listen(
            form.address, _file(form.certificate, place / "certificate"), _file(form.key, place / "key")
        )
    if form.certificate or form.key:
        raise place.error("TLS needs both `certificate` and `key`. Give the other too.")
    if not is_loopback(form.address.rpartition(":")[0]):
        cause = f"Beyond loopback, bots must connect with TLS, and {form.address} is open to other machines."
        raise place.error(f"{cause} Write `listen: {{address: ..., certificate: FILE, key: FILE}}`.")
    return Listen(form.address)


def _file(written: str, place: Place) -> str:
    path = paths.located(written, place.folder)
    if not paths.is_file(path):
        raise place.error(f"There is no file {short_path(path)}.{paths.nearest_file(path)}")
    return str(path)


def is_loopback(host: str) -> bool:
    """Return whether a host is this machine's loopback. No name but localhost is looked up or trusted."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
