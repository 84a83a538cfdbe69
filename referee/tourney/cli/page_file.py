"""What the commands that write a web page share."""

import os
from pathlib import Path

from tourney._errors import InputError


def check_name(out: Path) -> None:
    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out} is no name for a web page: end --out with .html.")


def write(out: Path, html: str) -> int:
    """Write the page, and return its size. An earlier one stays whole until the new one is."""
    partial = out.with_name(f".report-{os.urandom(4).hex()}.partial")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        try:
            size = partial.write_bytes(html.encode())
            partial.replace(out)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}. Name another file with --out.") from None
    return size
