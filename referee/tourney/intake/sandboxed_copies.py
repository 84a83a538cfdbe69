"""Recognises the files of a sandboxed bot's copy, so that no command runs them outside the sandbox."""

import os
import re
from pathlib import Path

from tourney._errors import TourneyError
from tourney.config import paths
from tourney.config.model import Bot

_MARK = re.compile(rb"^sandbox: true\s*$", re.MULTILINE)
"""The line that tourney writes into the bot.yaml of such a copy."""


def lies_in_sandboxed_copy(bot: Bot) -> bool:
    """Tell whether the bot's folder or script is such a copy, or lies anywhere inside one."""
    places = {Path(os.path.realpath(path)) for path in (bot.source, bot.dir, bot.script) if path}
    folders = {folder for place in places for folder in (place, *place.parents)}
    return any(map(_is_marked, folders)) or any(map(_holds_copies_of_sandboxed_run, folders))


def _is_marked(folder: Path) -> bool:
    file = folder / "bot.yaml"
    return paths.is_file(file) and os.access(file, os.R_OK) and bool(_MARK.search(file.read_bytes()))


def _holds_copies_of_sandboxed_run(folder: Path) -> bool:
    """Tell whether this is the folder `bots` of a run or league that sandboxes all bots, marked or not."""
    if folder.name != "bots" or not paths.is_folder(folder / ".manifests"):
        return False
    from tourney.store import RunReader  # Few bots lie in such a folder, and the others save the import.

    try:
        with RunReader(folder.parent) as run:
            return run.config.sandbox
    except TourneyError:
        return True  # Nothing says any more that they can be trusted.
