"""Removes a run or a league that could not be made."""

from contextlib import suppress
from pathlib import Path

from tourney._atomic import DRAFT_SUFFIX
from tourney._file_names import (
    ADDING_LOCK,
    DATABASE,
    LEAGUE_CONFIG,
    LEAGUE_DATABASE,
    LOCK,
    SITE_KEY,
    UNPACKED,
)
from tourney.botfiles.walk import remove_tree

# The databases come last, so that a kill meanwhile leaves a folder that is still known as tourney's.
_OWN_FILE_PATTERNS = (
    *(
        "bots",
        "games",
        "output",
        UNPACKED,
        "watched.json",
        ".gitignore",
        ".gitattributes",
        f"*{DRAFT_SUFFIX}",
    ),
    *(LEAGUE_CONFIG, SITE_KEY, LOCK, ADDING_LOCK),
    *(f"{name}{suffix}" for name in (DATABASE, LEAGUE_DATABASE) for suffix in ("-journal", "")),
)


def discard(path: Path, *, keep_folder: bool) -> None:
    """Remove what tourney has made in a folder that it found empty. Other files that came meanwhile stay."""
    with suppress(OSError):
        for made in [found for pattern in _OWN_FILE_PATTERNS for found in path.glob(pattern)]:
            remove_tree(made)
        if not keep_folder:
            path.rmdir()
