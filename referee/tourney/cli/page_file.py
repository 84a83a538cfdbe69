"""Writes the file that a command's --out names: a web page or an export."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tourney import _atomic
from tourney._errors import InputError
from tourney._outputs import is_export, is_page


def check_name(out: Path) -> None:
    """Refuse a name that is not a web page's."""
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out} is no name for a web page: end --out with .html.")


def write(out: Path, html: str) -> int:
    """Write the page, and return its size."""
    with replacing(out) as file:
        return file.write(html.encode())


@contextmanager
def replacing(out: Path) -> Iterator[BinaryIO]:
    """Open a file to write atomically. Only an empty file, or an earlier page or export, is replaced."""
    try:
        if out.is_file() and out.stat().st_size and not (is_page(out) or is_export(out)):
            raise InputError(f"{out} exists, and tourney did not write it. Name another file with --out.")
        out.parent.mkdir(parents=True, exist_ok=True)
        with _atomic.replacing(out, durable=False) as draft, draft.open("wb") as file:
            yield file
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}. Name another file with --out.") from None
