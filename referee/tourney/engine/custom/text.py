"""Puts steps and views into words, for a game that may have no words for them."""

import json
from collections.abc import Sequence
from typing import Any

from tourney._text import printable
from tourney.engine.addressing import Actor, actors
from tourney.engine.custom.messages import CustomEvent, CustomView


def describe_events(events: Sequence[CustomEvent], names: Sequence[str], you: int | None) -> str:
    seats = actors(names, you)
    return " ".join(_sentence(event, None if event.seat is None else seats[event.seat]) for event in events)


def _sentence(event: CustomEvent, actor: Actor | None) -> str:
    if event.text:
        sentence = f"{actor.subject if actor else 'Chance'}: {printable(event.text)}"
    else:
        sentence = f"{actor.does('play') if actor else 'Chance brings'} {plain(event.step)}"
    return sentence if sentence.endswith((".", "!", "?")) else f"{sentence}."


def describe_view(view: CustomView, names: Sequence[str]) -> str:
    if not isinstance(view.state, dict):
        return "\n".join(_lines(view.state))
    lines = []
    for key, value in view.state.items():
        own = _lines(value)
        label = f"{printable(key)}:"
        lines += [f"{label} {own[0]}"] if len(own) == 1 else [label, *(f"  {line}" for line in own)]
    return "\n".join(lines)


def _lines(value: Any) -> list[str]:
    """Split a value into lines. A list of texts or of lists is taken for the rows of a board."""
    if isinstance(value, str) and value.strip():
        return list(map(printable, value.rstrip().split("\n")))
    is_board = isinstance(value, list) and len(value) > 1 and all(_is_row(row, value[0]) for row in value)
    if not is_board:
        return [plain(value)]
    if isinstance(value[0], str):
        return list(map(plain, value))
    rows = [list(map(plain, row)) for row in value]
    width = max(len(cell) for row in rows for cell in row)
    return [" ".join(cell.rjust(width) for cell in row) for row in rows]


def _is_row(row: Any, first: Any) -> bool:
    return isinstance(row, list | str) and type(row) is type(first) and len(row) == len(first) > 2


def plain(value: Any) -> str:
    """Write a JSON value on one line, with text as it is. One of OpenSpiel's actions goes by its name."""
    if isinstance(value, dict) and value.keys() == {"action", "name"}:
        value = value["name"]
    return printable(value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False))
