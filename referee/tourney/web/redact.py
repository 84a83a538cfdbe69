"""Keeps this machine's folders out of a report that others will read."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from tourney.store import RunReader

_ROOT = r"(?:[A-Za-z]:[\\/]|/)"
# The folders of an absolute path. Between quotes, as in a traceback, they may hold spaces.
_FOLDERS = re.compile(
    rf"""(?<=["']){_ROOT}[^"'\n]*[\\/]"""
    rf"""|(?:(?<![\w./\\…-])(?<!\w:)|(?<=file://)){_ROOT}(?:[^\s\\/"':]+[\\/])+"""
)


def redactor(reader: RunReader) -> Callable[[str], str]:
    """Return a function that cuts each absolute path in a text down to its end, such as "…/bot.py"."""
    own = [reader.path.resolve(), Path(sys.prefix), *(Path(bot.dir) for bot in reader.config.bots if bot.dir)]
    # Only in these is it known where a path with spaces ends.
    spaced = {str(folder) for path in own for folder in (path, *path.parents) if " " in folder.name}

    def redact(text: str) -> str:
        for folder in sorted(spaced, key=len, reverse=True):
            text = text.replace(folder, folder.replace(" ", "_"))
        return _FOLDERS.sub("…/", text)

    return redact
