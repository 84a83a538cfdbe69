"""Reads a file, or a Python dict, into a document of bounded size."""

import json
import math
import os
import re
from collections.abc import Mapping, Sized
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from tourney._errors import InputError
from tourney.config import paths
from tourney.config.places import Bare, Items, Keys, Place, Refusal, Step, shown_path
from tourney.config.yaml_tree import MAX_DEPTH, MAX_EXPANDED, TOO_DEEP, parse

MAX_BYTES = 256 * 1024

# The indentation, dashes and key that start a line. A web page pastes no-break spaces there.
_LINE_START = re.compile(r"^(?:-?[ \xa0])*+(?:[\w-]+:[ \xa0]*)?", re.MULTILINE)


def read_file(path: Path) -> Place:
    if "\0" in os.fspath(path):
        raise InputError(f"{os.fspath(path)!r} is not the name of a file.")
    path = paths.located(os.fspath(path), Path.cwd())
    file = Place(path.parent, file=shown_path(path))
    if path.suffix == ".py":
        raise file.error("This is a Python file, and no config. To try a bot, use `tourney duel` or `check`.")
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise file.error(f"There is no such file.{paths.nearest_file(path)}") from None
    except (OSError, ValueError) as error:
        reason = "it is a folder" if paths.is_folder(path) else getattr(error, "strerror", error)
        raise file.error(f"This cannot be read: {reason}. Name a YAML file that you may read.") from None
    if len(content) > MAX_BYTES:
        raise file.error(f"The file is over the limit of {MAX_BYTES // 1024} KiB. Keep data in other files.")
    document = parse(_decoded(content, file), file)
    if document.value == "":
        raise document.error("The file is empty. Write its keys, and save it.")
    return document


def _decoded(content: bytes, file: Place) -> str:
    # YAML tells UTF-8, UTF-16 and UTF-32 apart just as JSON does, with or without a byte order mark.
    encoding = json.detect_encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise replace(file, line=line).error("This is not Unicode text. Save the file as UTF-8.") from None
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _LINE_START.sub(lambda start: start[0].replace("\xa0", " "), text)


def read_python(value: object, label: str = "") -> Place:
    """The document that the same values would give in YAML. Paths are relative to the working directory."""
    place = Place(Path.cwd(), file=label)
    try:
        return replace(place, value=_Converter().convert(value, ()))
    except Refusal as refusal:
        keys = tuple(step for step in refusal.steps if isinstance(step, str))
        raise replace(place, keys=keys[:4]).error(str(refusal)) from None


class _Converter:
    def __init__(self) -> None:
        self._size = 0

    def convert(self, value: Any, steps: tuple[Step, ...]) -> Any:
        if hasattr(value, "__array__") and hasattr(value, "tolist"):
            value = value.tolist()
        self._size += len(value) if isinstance(value, Sized) else 1
        if self._size > MAX_EXPANDED:
            raise Refusal(f"This is over the limit of {MAX_EXPANDED:,} characters. Keep data in files.")
        if len(steps) > MAX_DEPTH:
            raise Refusal(TOO_DEEP, *steps)
        if isinstance(value, Mapping):
            return self._keys(value, steps)
        if isinstance(value, list | tuple | range):
            items = Items()
            for index, item in enumerate(value):
                items.append(self.convert(item, (*steps, index)))
                items.lines[index] = 0
            return items
        return _scalar(value, steps)

    def _keys(self, mapping: Mapping[Any, Any], steps: tuple[Step, ...]) -> Keys:
        keys = Keys()
        for original, value in mapping.items():
            key = str(_scalar(original, steps))
            if key in keys:
                raise Refusal("This key is there twice. Remove one.", *steps, key)
            keys[key], keys.lines[key] = self.convert(value, (*steps, key)), 0
        return keys


def _scalar(value: object, steps: tuple[Step, ...]) -> str:
    match value:
        case None:
            return Bare("")
        case bool():
            return Bare(str(value).lower())
        case str():
            return str.__str__(value)
        case os.PathLike():
            return os.fsdecode(value)
        case Integral() if int(value).bit_length() <= 1000:
            return Bare(int(value))
        case Integral():
            raise Refusal("This number is too large.", *steps)
        case float() if not math.isfinite(value):
            return Bare(str(value).replace("nan", ".nan").replace("inf", ".inf"))
        case Real():
            return Bare(float(value))
    raise Refusal(f"A value of type {type(value).__name__} cannot be used. Give text or a number.", *steps)
