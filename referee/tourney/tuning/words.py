"""Puts a tuning's params and opponents into words."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from tourney._text import listed
from tourney._values import BadValue, Unquoted, json_value
from tourney.config.ranges import Choice, Range
from tourney.tuning.folder import TuningSettings


def argument(value: object) -> str:
    """Write a value as --param takes it."""
    if isinstance(value, str) and value == value.strip() and value.isprintable() and value[:1] not in "[{\"'":
        with suppress(BadValue):
            if json_value(Unquoted(value)) == value:
                return value
    return json.dumps(value, ensure_ascii=False)


def assignments(params: Mapping[str, Any]) -> list[str]:
    return [f"{name}={argument(value)}" for name, value in params.items()]


def range_text(values: Range) -> str:
    return ",".join(map(argument, values.values)) if isinstance(values, Choice) else values.written


def opposition(settings: TuningSettings) -> str:
    if settings.self_play:
        return "in self-play"
    table = settings.table
    return f"against {listed([bot.name for bot in table.bots[1 :: table.games[0].players - 1]], 4)}"
