"""Lists the files of a bot's folder without what merely gathers there."""

import os
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path

_CLUTTER = {"__pycache__", "runs", ".git", ".hg", ".svn", ".idea", ".vscode", ".cache", ".hypothesis"}
_SIGNS_OF_CLUTTER = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt"}
_SIGNS_OF_CLUTTER |= {"bot.yaml", "bot.yml", "run.sqlite"}


def is_clutter(folder: Path) -> bool:
    """Whether a folder below a bot's is a cache, an environment, a run or another bot."""
    return folder.name in _CLUTTER or any(os.path.lexists(folder / sign) for sign in _SIGNS_OF_CLUTTER)


def files_below(
    top: Path, skip: Callable[[Path], bool] = lambda path: False, *, through_a_link: int | None = None
) -> Iterator[Path]:
    """The regular files, in a fixed order, but for clutter and for the files and folders to `skip`.

    A link to a folder gives at most `through_a_link` files, and the links in that folder give none.
    """
    for place, names_of_folders, names in os.walk(top):
        paths = (Path(place, name) for name in sorted(names))
        yield from (path for path in paths if os.path.isfile(path) and not skip(path))
        folders = [Path(place, name) for name in sorted(names_of_folders)]
        folders = [folder for folder in folders if not skip(folder) and not is_clutter(folder)]
        names_of_folders[:] = [folder.name for folder in folders]
        for link in filter(os.path.islink, folders):
            if not Path(place).resolve().is_relative_to(link.resolve()):
                yield from islice(files_below(link, skip, through_a_link=0), through_a_link)


def ignored_by_git(top: Path) -> Callable[[Path], bool]:
    """A test for the plain patterns of the folder's .gitignore."""
    try:
        file = top / ".gitignore"
        lines = file.read_text(encoding="utf-8", errors="replace").splitlines() if file.is_file() else []
    except OSError:
        lines = []
    patterns = [line.strip().rstrip("/") for line in lines if not line.startswith("#")]
    if any(pattern.startswith("!") for pattern in patterns):
        patterns = []  # With exceptions in it, it is safer to ignore too little than too much.

    def ignored(path: Path) -> bool:
        relative = path.relative_to(top).as_posix()
        return any(
            fnmatch(relative if "/" in pattern else path.name, pattern.lstrip("/")) for pattern in patterns
        )

    return ignored
