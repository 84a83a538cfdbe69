"""Writes messages as JSON: names in snake_case, enums by name, and fields at zero kept.

Protobuf's own conversion takes far longer than a move. But few parts of a view change from one move to the
next, so `view_json` remembers the text of each part.
"""

import json
from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

from tourney.game._memo import Memo

_Writer = Callable[[Any], str]
"""Takes a field's value, and returns its name and value as JSON."""


def message_dict(message: Message) -> dict[str, Any]:
    """Convert any message, with protobuf's own code."""
    from google.protobuf.json_format import MessageToDict

    return MessageToDict(message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True)


def view_json(message: Message) -> str:
    """Return `json.dumps(message_dict(message))` for a view or a part of one. It may hold no map."""
    writers, zeros = _fields_of[type(message)]
    unset, parts = zeros.copy(), []
    for field, value in message.ListFields():
        parts.append(writers[field](value))
        unset.pop(field, None)
    parts += unset.values()
    return "{" + ", ".join(parts) + "}"


@Memo
def _fields_of(message_type: type[Message]) -> tuple[dict[Any, _Writer], dict[Any, str]]:
    """Make each field's writer, and the text that stands for it when it is not set."""
    zeros = message_dict(message_type())
    writers, unset = {}, {}
    for field in message_type.DESCRIPTOR.fields:
        make_writer = _message_writer if field.message_type else _scalar_writer
        writers[field] = make_writer(message_type, field, is_list=zeros.get(field.name) == [])
        if field.name in zeros:
            unset[field] = f'"{field.name}": {json.dumps(zeros[field.name])}'
    return writers, unset


def _message_writer(owner: type[Message], field: Any, *, is_list: bool) -> _Writer:
    name, empty = field.name, getattr(owner(), field.name)
    part_type = type(empty.add() if is_list else empty)
    encode = part_type.SerializeToString
    text_of = Memo[bytes, str](lambda encoded: view_json(part_type.FromString(encoded))).__getitem__
    if is_list:
        return lambda parts: f'"{name}": [{", ".join(map(text_of, map(encode, parts[:])))}]'
    return lambda part: f'"{name}": {text_of(encode(part))}'


def _scalar_writer(owner: type[Message], field: Any, *, is_list: bool) -> _Writer:
    name = field.name

    def convert(value: object) -> str:
        converted = message_dict(owner(**{name: [value] if is_list else value}))[name]
        return json.dumps(converted[0] if is_list else converted)

    text_of = Memo(convert).__getitem__
    if is_list:
        return lambda values: f'"{name}": [{", ".join(map(text_of, values[:]))}]'
    return Memo(lambda value: f'"{name}": {text_of(value)}').__getitem__
