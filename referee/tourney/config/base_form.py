"""Defines what all forms in forms/ share: how keys are read, how errors are worded, and the JSON Schema."""

from copy import deepcopy
from dataclasses import fields
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, ValidationError, model_validator
from pydantic_core import CoreSchema, ErrorDetails

from tourney import _values
from tourney._errors import InputError
from tourney._text import unknown
from tourney._values import BadValue, quoted
from tourney.config.field_types import Schema, any_of
from tourney.config.places import Place

_MAX_ERRORS = 10
NULL = {"type": "null"}


def optional(default: Any, description: str) -> Any:
    """Declare a form's field with a default. A default that is a function is called anew for each form."""
    if callable(default):
        return Field(default_factory=default, description=description)
    return Field(default, description=description)


class Form(BaseModel):
    """The base class of the models that check a set of config keys.

    A key without a value counts as left out.
    """

    # Most commands need only one of the validators, so each is built when it is first used.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    example: ClassVar[str]
    """An example of these keys, for the error that is shown when something else stands in their place."""
    short_form: ClassVar[Schema | None] = None
    """The JSON Schema of what may stand in place of the keys."""

    @classmethod
    def read(cls, place: Place) -> Self:
        """Check the keys at a place in a document, and return the form.

        Raises InputError, with a line for each wrong value.
        """
        try:
            return cls.model_validate(place.value)
        except ValidationError as error:
            lines = [str(_explained(detail, place)) for detail in error.errors()[:_MAX_ERRORS]]
            raise InputError("\n".join(dict.fromkeys(lines))) from None

    @property
    def given(self) -> dict[str, Any]:
        """The keys that were written, with their values."""
        return {name: value for name, value in self if name in self.model_fields_set}

    def given_for(self, dataclass: type) -> dict[str, Any]:
        """Return the written keys that are also fields of the dataclass."""
        names = {field.name for field in fields(dataclass)}
        return {name: value for name, value in self.given.items() if name in names}

    @classmethod
    def long_form(cls, value: object) -> object:
        """Return the keys that a short form stands for."""
        return value

    @model_validator(mode="before")
    @classmethod
    def _keys_with_values(cls, value: object) -> dict[str, Any]:
        written = _values.mapping(cls.long_form(value), cls.example)
        for name in written:
            if name not in cls.model_fields:
                raise BadValue(unknown("key", name, cls.model_fields), name)
        return {name: part for name, part in written.items() if not _is_left_out(name, part)}

    @classmethod
    def __get_pydantic_json_schema__(cls, core: CoreSchema, handler: GetJsonSchemaHandler) -> Schema:
        schema = handler.resolve_ref_schema(handler(core))
        for name, field in cls.model_fields.items():
            accepted = schema["properties"][name]
            accepted = {
                word: part
                for word, part in accepted.items()
                if word not in ("title", "default", "description")
            }
            if not field.is_required() and NULL not in accepted.get("anyOf", ()):
                accepted = any_of(accepted, NULL)
            default = {"default": field.default} if isinstance(field.default, int | float | str) else {}
            schema["properties"][name] = {"description": field.description, **default, **accepted}
        return any_of(deepcopy(cls.short_form), schema) if cls.short_form else schema


def _is_left_out(name: str, value: Any) -> bool:
    is_called_null = name == "name" and isinstance(value, str) and value.isalpha()
    return _values.is_null(value) and not is_called_null


def _explained(detail: ErrorDetails, place: Place) -> InputError:
    steps = detail["loc"]
    if detail["type"] == "missing":
        return place.error(f"The key {quoted(steps[-1])} is missing or empty. Give it a value.", *steps)
    cause = detail.get("ctx", {}).get("error", detail["msg"])
    return place.error(str(cause), *steps, *getattr(cause, "steps", ()))
