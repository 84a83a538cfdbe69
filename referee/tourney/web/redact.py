"""Keeps the organiser's folders out of a page that others will read."""

import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tourney.store import RunReader

# A folder right under the root, such as /tmp or /home, says nothing of its user.
_LEAST_PARTS = 3


def redactor(reader: RunReader) -> Callable[[str], str]:
    """Return a function that replaces the organiser's folders in a text by "…", as in "…/bot.py".

    These are the folders of the run, its bots, Python and tourney, and those above them.
    """
    own = [reader.path, Path(sys.prefix), Path(sys.base_prefix), Path(__file__).parents[1]]
    own += [Path(bot.dir) for bot in reader.config.bots if bot.dir]
    paths = {form for path in own for form in (path.absolute(), path.resolve())}
    folders = {
        folder for path in paths for folder in (path, *path.parents) if len(folder.parts) >= _LEAST_PARTS
    }
    spellings = {
        text
        for each in folders
        for text in (str(each), each.as_posix(), each.as_uri().removeprefix("file://"))
    }
    longest_first = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return partial(re.compile(rf"(?<![\w.])(?:{longest_first})(?![\w-]|\.\w)").sub, "…")
