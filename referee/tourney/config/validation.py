"""Checks a set of keys with pydantic.

The forms are built on pydantic's core, since importing `BaseModel` and building its classes would more than
double the time that reading a config takes.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, Self

from pydantic_core import CoreSchema, SchemaValidator, ValidationError, core_schema

from tourney._errors import InputError
from tourney._text import unknown
from tourney.config import values
from tourney.config.places import Place, Refusal, shown

_MAX_ERRORS = 10


def read_by(function: Callable[[Any], Any], shape: str) -> CoreSchema:
    """A value that a function reads. `shape` says what the JSON Schema accepts for it."""
    return core_schema.no_info_plain_validator_function(function, metadata={"shape": shape})


def one_or_more(item: CoreSchema, most: int) -> CoreSchema:
    """A list, whose brackets may be left out round a single item."""

    def listed(value: object) -> list[object]:
        items = value if isinstance(value, list) else [value]
        if not items:
            raise Refusal("This list is empty. Give it an item.")
        if len(items) > most:
            raise Refusal(f"This list has {len(items):,} items, and the limit is {most:,}.")
        return items

    items = core_schema.list_schema(item, min_length=1, max_length=most)
    return core_schema.no_info_before_validator_function(listed, items)


class _Key:
    def __init__(self, field: core_schema.TypedDictField, default: object) -> None:
        self.field = field
        self._default = default

    def __set_name__(self, form: type["Form"], name: str) -> None:
        self._name = name
        form.known = form.known | {name: self}

    def __get__(self, form: "Form", _: type) -> Any:
        return form.given.get(self._name, self._default)


def key(reader: CoreSchema, help: str, default: object = None, *, required: bool = False) -> Any:
    """Declares a key of a form."""
    about = {"description": help} | ({"default": default} if isinstance(default, int | float | str) else {})
    return _Key(core_schema.typed_dict_field(reader, required=required, metadata={"about": about}), default)


class Form:
    """A set of keys. One that is left out, or has no value, is not in `given` and reads as its default."""

    example: ClassVar[str]
    known: ClassVar[dict[str, _Key]] = {}

    def __init__(self, **given: Any) -> None:
        self.given = given

    @classmethod
    def read(cls, place: Place) -> Self:
        try:
            form: Self = cls.validator().validate_python(place.value)
        except ValidationError as error:
            lines = [str(_explained(detail, place)) for detail in error.errors()[:_MAX_ERRORS]]
            raise InputError("\n".join(dict.fromkeys(lines))) from None
        return form

    @classmethod
    @cache
    def validator(cls) -> SchemaValidator:
        return SchemaValidator(cls.reader())

    @classmethod
    def reader(cls) -> CoreSchema:
        keys = core_schema.typed_dict_schema({name: known.field for name, known in cls.known.items()})
        return core_schema.no_info_wrap_validator_function(
            lambda value, validate: cls(**validate(cls._with_values(value))),
            keys,
            ref=cls.__name__,
            metadata={"about": {"description": cls.__doc__}},
        )

    @classmethod
    def long_form(cls, value: object) -> object:
        """The keys that a short form stands for."""
        return value

    @classmethod
    def _with_values(cls, value: object) -> dict[str, Any]:
        written = values.keys(cls.long_form(value), cls.example)
        for name in written:
            if name not in cls.known:
                raise Refusal(unknown("key", name, cls.known), name)
        return {name: part for name, part in written.items() if not _is_left_out(name, part)}


def _is_left_out(name: str, value: Any) -> bool:
    is_called_null = name == "name" and isinstance(value, str) and value.isalpha()
    return values.is_null(value) and not is_called_null


def _explained(detail: Any, place: Place) -> InputError:
    steps = detail["loc"]
    if detail["type"] == "missing":
        return place.error(f"The key {shown(steps[-1])} is missing or empty. Give it a value.", *steps)
    cause = detail.get("ctx", {}).get("error", detail["msg"])
    return place.error(str(cause), *steps, *getattr(cause, "steps", ()))
