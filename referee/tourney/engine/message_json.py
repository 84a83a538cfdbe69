"""Converts protobuf messages to JSON: names in snake_case, enums by name, and fields at zero kept.

Protobuf's own conversion takes far longer than a move. But the parts of views and records recur, so the
text of each part is made once and cached.
"""

import json
from collections.abc import Callable
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from tourney.engine.memo import Memo

_Writer = Callable[[Any], str]
"""Takes a field's value, and returns its name and value as JSON."""

_SMALL_INTEGERS = (FieldDescriptor.CPPTYPE_INT32, FieldDescriptor.CPPTYPE_UINT32)


def message_json(message: Message) -> str:
    """Return the message as JSON text."""
    writers, zeros = _fields_of[type(message)]
    unset, parts = zeros.copy(), []
    for field, value in message.ListFields():
        parts.append(writers[field](value))
        unset.pop(field, None)
    parts += unset.values()
    return "{" + ", ".join(parts) + "}"


def message_dict(message: Message) -> dict[str, Any]:
    """Return `message_json`, parsed."""
    fields: dict[str, Any] = json.loads(message_json(message))
    return fields


def shared_dict(message: Message) -> dict[str, Any]:
    """Return `message_dict` more quickly. Its values are shared with other calls, so never change them."""
    readers, zeros = _readers_of[type(message)]
    fields = zeros.copy()
    for field, value in message.ListFields():
        fields[field.name] = readers[field](value)
    return fields


@Memo
def _readers_of(message_type: type[Message]) -> tuple[dict[Any, Callable[[Any], Any]], dict[str, Any]]:
    """Make each field's converter for `shared_dict`, and the values of the fields that are not set."""
    writers, zeros = _fields_of[message_type][0], _by_protobuf(message_type())

    def reader(field: Any) -> Callable[[Any], Any]:
        if not (field.message_type and zeros.get(field.name) == []):
            return lambda value: _parsed_value[writers[field](value)]
        part_type = type(getattr(message_type(), field.name).add())
        dict_of = Memo[bytes, Any](lambda encoded: shared_dict(part_type.FromString(encoded))).__getitem__
        return lambda parts: list(map(dict_of, map(part_type.SerializeToString, parts[:])))

    return {field: reader(field) for field in writers}, zeros


@Memo
def _parsed_value(field_text: str) -> Any:
    return json.loads(field_text.partition(": ")[2])


def _by_protobuf(message: Message) -> dict[str, Any]:
    from google.protobuf.json_format import MessageToDict

    return MessageToDict(message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True)


@Memo
def _fields_of(message_type: type[Message]) -> tuple[dict[Any, _Writer], dict[Any, str]]:
    """Make each field's writer, and the text that stands for the field when it is not set."""
    zeros = _by_protobuf(message_type())
    writers, unset = {}, {}
    for field in message_type.DESCRIPTOR.fields:
        zero = zeros.get(field.name)
        if zero == {} or field.cpp_type == FieldDescriptor.CPPTYPE_DOUBLE:
            writers[field] = _uncached_writer(message_type, field.name)
        else:
            make_writer = _message_writer if field.message_type else _scalar_writer
            writers[field] = make_writer(message_type, field, is_list=zero == [])
        if field.name in zeros:
            unset[field] = f'"{field.name}": {json.dumps(zero)}'
    return writers, unset


def _uncached_writer(owner: type[Message], name: str) -> _Writer:
    """Make the writer of a map or of real numbers, which seldom recur."""
    return lambda value: f'"{name}": {json.dumps(_by_protobuf(owner(**{name: value}))[name])}'


def _message_writer(owner: type[Message], field: Any, *, is_list: bool) -> _Writer:
    name, empty = field.name, getattr(owner(), field.name)
    part_type = type(empty.add() if is_list else empty)
    encode = part_type.SerializeToString
    text_of = Memo[bytes, str](lambda encoded: message_json(part_type.FromString(encoded))).__getitem__
    if is_list:
        return lambda parts: f'"{name}": [{", ".join(map(text_of, map(encode, parts[:])))}]'
    return lambda part: f'"{name}": {text_of(encode(part))}'


def _scalar_writer(owner: type[Message], field: Any, *, is_list: bool) -> _Writer:
    name = field.name

    def convert(value: object) -> str:
        if field.cpp_type in _SMALL_INTEGERS:
            return str(value)
        converted = _by_protobuf(owner(**{name: [value] if is_list else value}))[name]
        return json.dumps(converted[0] if is_list else converted)

    text_of = Memo(convert).__getitem__
    if is_list:
        return lambda values: f'"{name}": [{", ".join(map(text_of, values[:]))}]'
    return Memo(lambda value: f'"{name}": {text_of(value)}').__getitem__
