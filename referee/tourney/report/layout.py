"""Lays text out for a terminal or a pipe. It knows no markup, escapes what it is given, and cuts nothing.

rich's tables shorten cells to fit, and importing them would be a noticeable part of a short run.
"""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click

from tourney._text import printable

_PIPE_WIDTH = 80
_WIDTHS = range(60, 121)
_ROOM_FOR_A_NAME = 8


def screen_width() -> int:
    if not sys.stdout.isatty():
        return _PIPE_WIDTH
    return min(max(shutil.get_terminal_size().columns, _WIDTHS[0]), _WIDTHS[-1])


def show(lines: Iterable[str]) -> None:
    """Print lines, with their styles only in a terminal."""
    color = False if os.environ.get("NO_COLOR") else None
    for line in lines:
        click.echo(line, color=color)


def cells(text: str) -> int:
    """Return how many columns of the screen a text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, width: int) -> str:
    return text + " " * (width - cells(text))


def paragraph(text: str, width: int, first: str = "", rest: str = "", **style: Any) -> list[str]:
    """Wrap text into lines, of which the first begins with `first` and the others with `rest`.

    A word too long for a line, such as a hash, stays whole.
    """
    lines = textwrap.wrap(
        printable(text),
        width,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [click.style(line, **style) for line in lines] if style else lines


def command(text: str, indent: str = "  ") -> str:
    """Format a command as one indented line. It is never wrapped, so that it can be pasted."""
    return indent + click.style(printable(text), fg="cyan")


def grid(header: Sequence[str], rows: Sequence[Sequence[str]], width: int) -> Iterator[str]:
    """Lay out a table whose rows are a number, a name and figures.

    A name that is too long gets its own line.
    """
    header, *rows = ([printable(cell) for cell in row] for row in (header, *rows))
    number, longest, *figures = (max(map(cells, column)) for column in zip(header, *rows, strict=True))
    gap = "  "
    room = width - number - sum(figures) - len(gap) * (len(figures) + 1)
    if room < min(longest, _ROOM_FOR_A_NAME):
        gap, room = " ", room + len(figures) + 1
    name_width = max(cells(row[1]) for row in (header, *rows) if row is header or cells(row[1]) <= room)

    def lines(row: Sequence[str]) -> Iterator[str]:
        label = row[0].rjust(number) + gap + row[1]
        if cells(row[1]) > name_width:
            yield label
            label = ""
        right = (" " * (size - cells(cell)) + cell for cell, size in zip(row[2:], figures, strict=True))
        yield gap.join([padded(label, number + len(gap) + name_width), *right]).rstrip()

    (top,) = lines(header)
    yield click.style(top, bold=True)
    yield click.style(_rule() * cells(top), dim=True)
    for row in rows:
        yield from lines(row)


def _rule() -> str:
    return "─" if (sys.stdout.encoding or "").lower().startswith("utf") else "-"
