"""Keeps one copy on disk of the library files that several entries have installed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from tourney.botfiles.walk import Walk
from tourney.config.model import LIBRARIES, Bot


def share_libraries(bot: Bot, shared: Path) -> None:
    """Replace each installed file with a hard link to the one in `shared` that has the same content.

    No entry can change another's by that: a build never sees `shared`, and in play all files are read-only.
    """
    top = Path(bot.dir, LIBRARIES)
    if os.path.islink(top) or not os.path.isdir(top):
        return
    for file in Walk(bot, follow_links=False).files(top, os.path.islink):
        with suppress(OSError):  # On a file system without hard links, the copies stay.
            with file.open("rb") as content:
                kept = (
                    shared / f"{hashlib.file_digest(content, 'sha256').hexdigest()}-{file.stat().st_mode:o}"
                )
            if not kept.exists():
                os.link(file, kept)
            else:
                os.link(kept, draft := file.with_name(f".{kept.name}"))
                draft.replace(file)
