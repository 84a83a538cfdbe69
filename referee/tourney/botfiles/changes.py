"""Says in words what differs between two versions of a bot."""

import json
import os
from collections.abc import Mapping

from tourney._text import listed
from tourney.config.model import Bot

_MOST_NAMED = 6
_LONGEST_VALUE = 40


def changed_settings(old: Bot, new: Bot) -> list[str]:
    """Return phrases such as "param risk 0.3 -> 0.5". Values in `env` may be secret, and are left out."""
    params = sorted(old.params.keys() | new.params.keys())
    values = {name: (_value(old.params, name), _value(new.params, name)) for name in params}
    found = [f"param {name} {_cut(a)} -> {_cut(b)}" for name, (a, b) in values.items() if a != b]
    variables = sorted(name for name in {*old.env, *new.env} if old.env.get(name) != new.env.get(name))
    found += [f"env {listed(variables, _MOST_NAMED)} changed"] if variables else []
    before, after = _how_it_runs(old), _how_it_runs(new)
    return found + [f"{key} changed" for key in before if before[key] != after[key]]


def changed_files(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """Return phrases such as "bot.py changed", from the hashes of the files by name."""
    groups = {
        "changed": [name for name in new if name in old and old[name] != new[name]],
        "added": [name for name in new if name not in old],
        "removed": [name for name in old if name not in new],
    }
    return [f"{listed(sorted(names), _MOST_NAMED)} {verb}" for verb, names in groups.items() if names]


def _how_it_runs(bot: Bot) -> dict[str, object]:
    return {
        "script": bot.script and os.path.relpath(bot.script, bot.dir),
        "python": bot.python and os.path.basename(bot.python),
        "protocol": bot.protocol,
        "command": bot.command,
        "build": bot.build,
    }


def _value(params: Mapping[str, object], name: str) -> str:
    return json.dumps(params[name], ensure_ascii=False, sort_keys=True) if name in params else "unset"


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
