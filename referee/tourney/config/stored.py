"""A config as a run keeps it: resolved, so that reading it back needs no other file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any, TypeVar

from tourney._errors import InputError
from tourney.config.model import Bot, Config, GameEntry, LeftOut, Limits, Listen, Schedule

Part = TypeVar("Part", Bot, Config, GameEntry, LeftOut, Limits, Listen, Schedule)


def to_json(config: Config) -> str:
    # The seed is text, since most readers of JSON would round 128 bits.
    return json.dumps(asdict(config) | {"seed": str(config.seed)})


def from_json(text: str) -> Config:
    """Keys that are missing take their defaults, and keys from a later version are passed over."""
    try:
        stored = json.loads(text)
        return _part(
            Config,
            stored,
            seed=int(stored["seed"]),
            games=tuple(map(_game_entry, stored["games"])),
            bots=tuple(map(_bot, stored["bots"])),
            schedule=_part(Schedule, stored.get("schedule", {})),
            limits=_part(Limits, stored.get("limits", {})),
            listen=_part(Listen, stored["listen"]) if stored.get("listen") else None,
            left_out=tuple(_part(LeftOut, entry) for entry in stored.get("left_out", ())),
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(f"The run's stored config is damaged ({error!r}). Restore it from a copy.") from None


def _game_entry(stored: Mapping[str, Any]) -> GameEntry:
    return _part(GameEntry, stored, rules={key: _frozen(value) for key, value in stored["rules"].items()})


def _bot(stored: Mapping[str, Any]) -> Bot:
    return _part(Bot, stored, limits=_part(Limits, stored.get("limits", {})))


def _part(kind: type[Part], stored: Mapping[str, Any], **ready: Any) -> Part:
    known = {field.name: _frozen(stored[field.name]) for field in fields(kind) if field.name in stored}
    return kind(**known | ready)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
