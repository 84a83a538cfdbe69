"""What the commands that write a web page or another file share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tourney._errors import InputError


def check_name(out: Path) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out} is no name for a web page: end --out with .html.")


def write(out: Path, html: str) -> int:
    """Write the page, and return its size."""
    with replacing(out) as file:
        return file.write(html.encode())


@contextmanager
def replacing(out: Path) -> Iterator[BinaryIO]:
    """Open a file to write. An earlier one stays whole until the new one is."""
    partial = out.with_name(f".report-{os.urandom(4).hex()}.partial")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
            partial.replace(out)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}. Name another file with --out.") from None
