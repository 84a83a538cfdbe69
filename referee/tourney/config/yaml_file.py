"""Reads YAML into a document that knows its line numbers.

It is built from the parser's events, so that a limit on size or depth is met before the rest is read.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.scanner import Scanner

from tourney._errors import InputError
from tourney._values import MAX_DEPTH, MAX_EXPANDED, TOO_DEEP, PathPart, Unquoted, quoted
from tourney.config import paths
from tourney.config.places import Place, short_path

MAX_BYTES = 256 * 1024

# The indentation, dashes and key that start a line. A web page pastes no-break spaces there.
_LINE_START = re.compile(r"^(?:-?[ \xa0])*+(?:[\w-]+:[ \xa0]*)?", re.MULTILINE)
_STANDARD_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|bool|null|seq|map)")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)")
# Python writes these into JSON. To YAML they are text, so they would reach a bot's params unnoticed.
_NOT_FINITE = {"NaN": ".nan", "Infinity": ".inf", "-Infinity": "-.inf"}

# The start of a complaint of the parser, and what is usually behind it.
_FIXES = {
    "mapping values are not allowed": "Line up the keys of one level, and quote text that holds ': '.",
    "found unexpected end of stream": "Close the quote.",
    "expected ',' or": "Close the bracket, part its items with commas, and quote text with brackets.",
    "could not find expected ':'": "Write `key: value`, with a space after the colon.",
    "expected alphabetic or numeric": "Quote text that starts with * or &.",
    "found character '`'": "Remove the ``` lines round a pasted config, or quote the text.",
    "found character": "Quote the text.",
}


class DoubleQuoted(str):
    """A scalar in double quotes, with its escapes obeyed."""

    typed: str
    """The text with its backslashes left alone, as a Windows path needs."""


class YamlMap(dict[str, Any]):
    """A YAML mapping that remembers the line of each key."""

    def __init__(self) -> None:
        self.lines: dict[PathPart, int] = {}


class YamlList(list[Any]):
    """A YAML list that remembers the line of each item."""

    def __init__(self) -> None:
        self.lines: dict[PathPart, int] = {}


def read_file(path: Path) -> Place:
    if "\0" in os.fspath(path):
        raise InputError(f"{os.fspath(path)!r} is not the name of a file.")
    path = paths.located(os.fspath(path), Path.cwd())
    file = Place(path.parent, file=short_path(path))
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


def read_argument(text: str, label: str) -> Any:
    """Parse a value from a command line.

    It is YAML if it starts with a bracket or a quote, and is otherwise taken as typed.
    """
    if text in ('""', "''"):
        return ""  # As a document it would be empty, and so null.
    if text.startswith(("[", "{", '"', "'")):
        return parse(text, Place(Path.cwd(), file=label)).value
    return Unquoted(text) if text else ""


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


def parse(text: str, file: Place) -> Place:
    yaml = YAML(typ="safe", pure=True)
    yaml.Scanner = _BackslashScanner
    try:
        return _Builder(text, file, yaml.parse(text)).document()
    except MarkedYAMLError as error:
        raise _syntax_error(error, text, file) from None
    except ReaderError as error:
        place = replace(file, line=text.count("\n", 0, error.position) + 1)
        raise place.error(f"Remove the control character U+{ord(text[error.position]):04X}.") from None
    except (AssertionError, ValueError):
        # How the parser meets a version or a directive that it does not know.
        line = text.count("\n", 0, max(text.find("%"), 0)) + 1
        raise replace(file, line=line).error("This is not YAML 1.2. Remove the % directive.") from None


def _syntax_error(error: Any, text: str, file: Place) -> InputError:
    problem = str(error.problem)
    mark = error.problem_mark or error.context_mark
    if text[mark.index : mark.index + 1] == "\t":
        return replace(file, line=mark.line + 1).error("YAML does not allow a tab here. Use spaces.")
    if comment := re.search(r"^ *(//|/\*)", text[: mark.index + 1], re.MULTILINE):
        place = replace(file, line=text.count("\n", 0, comment.start()) + 1)
        return place.error(f"A comment cannot start with {comment[1]}. Start it with #, or remove it.")
    if error.context_mark and ("simple key" in str(error.context) or mark.index >= len(text)):
        mark = error.context_mark
    elif error.context_mark and error.context_mark.line != mark.line:
        problem += f", {error.context} that starts on line {error.context_mark.line + 1}"
    fixes = (fix for start, fix in _FIXES.items() if problem.startswith(start))
    fix = next(fixes, "Check the indentation, brackets and quotes.")
    return replace(file, line=mark.line + 1).error(f"This is not valid YAML: {problem}. {fix}")


class _BackslashScanner(Scanner):
    """Leaves the escapes of double quotes to `_unescaped`, since "C:\\Users" is not an error to us."""

    ESCAPE_REPLACEMENTS = {chr(code): "\\" + chr(code) for code in (9, *range(32, 0x530))}  # noqa: RUF012
    ESCAPE_CODES = {}  # noqa: RUF012


def _unescaped(typed: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if code[1:] else str(Scanner.ESCAPE_REPLACEMENTS[code])

    try:
        obeyed = _ESCAPE.sub(meaning, typed)
    except KeyError:
        return typed
    # JSON writes a character beyond 16 bits as two escapes.
    text = DoubleQuoted(obeyed.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"))
    text.typed = typed
    return text


class _Anchor(NamedTuple):
    value: Any
    size: int


class _Builder:
    def __init__(self, text: str, file: Place, stream: Iterator[Any]) -> None:
        self._text = text
        self._file = file
        self._events = stream
        self._anchors: dict[str, _Anchor] = {}
        self._size = 0

    def document(self) -> Place:
        found = replace(self._file, value=Unquoted(""), line=1)
        for event in self._events:
            if isinstance(event, events.NodeEvent) and (value := self._value(event, 0)) != "":
                if found.value != "":
                    raise self._error(event, "A second document starts here. Remove the --- above it.")
                found = replace(self._file, value=value, line=_line(event))
        return found

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, events.AliasEvent):
            return self._alias(event, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        if event.tag and not _STANDARD_TAG.fullmatch(event.tag):
            raise self._error(
                event, f"The tag {quoted(event.tag)} is not allowed. Quote text that starts with !."
            )
        size_before = self._size
        value: Any
        if isinstance(event, events.ScalarEvent):
            value = _scalar(event, in_json=self._file.file.lower().endswith(".json"))
            self._size += len(value)
        elif isinstance(event, events.SequenceStartEvent):
            value = self._items(depth)
        else:
            value = self._keys(depth, in_braces=bool(event.flow_style))
        self._size += 1
        if event.anchor:
            self._anchors[event.anchor] = _Anchor(value, self._size - size_before)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            cause = f"The alias {quoted('*' + event.anchor)} follows no finished anchor of that name."
            raise self._error(event, f"{cause} If it is a pattern, quote it.")
        value, size = self._anchors[event.anchor]
        self._size += size
        if self._size > MAX_EXPANDED:
            cause = f"Aliases expand the file past the limit of {MAX_EXPANDED:,} characters. Use fewer."
            raise self._error(event, cause)
        if depth + _height(value) > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        return value

    def _items(self, depth: int) -> YamlList:
        items = YamlList()
        while not isinstance(event := next(self._events), events.SequenceEndEvent):
            items.lines[len(items)] = _line(event)
            items.append(self._value(event, depth + 1))
        return items

    def _keys(self, depth: int, *, in_braces: bool) -> YamlMap:
        keys, merged = YamlMap(), []
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            key = self._value(event, depth + 1)
            if not isinstance(key, str):
                raise self._error(event, f"A key must be text, not {quoted(key)}. Check the brackets.")
            if key in keys:
                cause = f"Duplicate key {quoted(key)}: it is on line {keys.lines[key]} too. Remove one."
                raise self._error(event, cause)
            value_event = next(self._events)
            if in_braces and ":" not in self._text[event.end_mark.index : value_event.end_mark.index + 1]:
                fix = "Put a space after each colon, and quote text that holds a comma."
                raise self._error(event, f"{quoted(key)} is read as a key with no value. {fix}")
            value = self._value(value_event, depth + 1)
            if isinstance(key, Unquoted) and key == "<<":
                merged += value if isinstance(value, YamlList) else [value]
                if not all(isinstance(other, YamlMap) for other in merged):
                    raise self._error(event, "<< merges sets of keys. Give it an alias of one.")
            else:
                keys[str(key)], keys.lines[str(key)] = value, _line(event)
        for other in merged:
            for key in other:
                if key not in keys:
                    keys[key], keys.lines[key] = other[key], other.lines[key]
        return keys

    def _error(self, event: Any, cause: str) -> InputError:
        return replace(self._file, line=_line(event)).error(cause)


def _scalar(event: Any, *, in_json: bool) -> str:
    text: str = event.value
    if in_json and not event.style:
        text = _NOT_FINITE.get(text, text)
    if event.style == '"':
        return _unescaped(text)
    return text if event.style or str(event.tag).endswith(":str") else Unquoted(text)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _height(value: Any) -> int:
    if isinstance(value, str):
        return 0
    return 1 + max(map(_height, value.values() if isinstance(value, dict) else value), default=-1)
