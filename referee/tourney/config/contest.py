"""Holds a contest's entry to its folder and its limits, whatever its own bot.yaml says.

This checks the files that the runner would open or start for the entry. The sandbox confines its code.
"""

import os
import re
import shutil
import sys
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath, PureWindowsPath

from tourney._errors import InputError
from tourney._text import did_you_mean
from tourney._values import quoted
from tourney.config import paths
from tourney.config.forms import BotForm, LimitsForm
from tourney.config.model import Limits
from tourney.config.places import Place, short_path

# Every sandbox shows these, so a command may name what is in them.
_SYSTEM_FOLDERS = ("/usr", "/bin", "/lib", "/lib64", "/dev")
_MOST_WARNINGS = 10


def lowered_only(allowed: Limits, wanted: Limits) -> Limits:
    """Return the limits of an entry that asks for `wanted`, and may only lower those that are allowed."""
    lowest = {key: min(value, getattr(wanted, key)) for key, value in asdict(allowed).items()}
    return replace(
        Limits(**lowest), faults_in_a_row=allowed.faults_in_a_row, fresh_process=allowed.fresh_process
    )


def require_inside(path: Path, folder: Path, place: Place) -> None:
    if not _is_inside(path, folder):
        raise _reaches_outside(short_path(path), place)


def drop_unknown_keys(place: Place) -> list[str]:
    """Take the keys that tourney does not know out of a bot.yaml, and return a warning for each."""
    warnings = []
    limits = [(place / "limits", LimitsForm.model_fields)] if (place / "limits").keys else []
    for part, known in [(place, BotForm.model_fields), *limits]:
        if isinstance(part.value, dict):
            for key in [key for key in part.value if key not in known]:
                cause = f"There is no key {quoted(key)}, so it is ignored.{did_you_mean(key, known)}"
                warnings.append(str(replace(part / key, file="bot.yaml", keys=part.keys).error(cause)))
                del part.value[key]
    return warnings[:_MOST_WARNINGS]


def check_keys(form: BotForm, place: Place, folder: Path) -> None:
    """Check a bot.yaml before anything that it names is looked at."""
    # With `dir`, a build could point a link elsewhere after it was checked.
    for key in ("house", "remote", "dir"):
        if getattr(form, key):
            fix = "Remove it, and run a `script` or `command` from the entry's own folder."
            raise place.error(f"A contest's entry cannot set `{key}`. {fix}", key)
    for pattern in form.files:
        posix = PurePosixPath(pattern.replace("\\", "/"))
        if PureWindowsPath(pattern).anchor or ".." in posix.parts or not _is_inside(folder / posix, folder):
            raise _reaches_outside(pattern, place / "files")
    words = {
        "command": form.command,
        "build": [word for step in form.build for word in step],
        "env": form.env.values(),
    }
    for key, written in words.items():
        for word in written:
            if any(_leads_outside(part, folder) for part in {word, *re.split("[=:]", word)}):
                raise _reaches_outside(word, place / key)


def check_interpreter(python: Path, folder: Path, place: Place) -> None:
    """Refuse an entry's Python if it lies outside the entry's folder and is not an installed interpreter.

    A virtualenv's link must lead to an installed one.
    """
    if not (_is_inside(python, folder) or _is_toolchain_or_link(python, folder)):
        raise _reaches_outside(short_path(python), place)


def _leads_outside(word: str, folder: Path) -> bool:
    path = paths.located(word, folder)
    # The sandbox has a /tmp of its own.
    if not paths.exists(path) or word == "/tmp":
        return False
    return not (_is_inside(path, folder) or _is_toolchain_or_link(path, folder))


def _is_toolchain_or_link(path: Path, folder: Path) -> bool:
    """Tell whether a path is part of the system or on the runner's PATH, or a link in the folder to such."""
    real = os.path.realpath(path)
    if any(Path(real).is_relative_to(system) for system in _SYSTEM_FOLDERS):
        return True
    programs = [sys.executable, *filter(None, map(shutil.which, (path.name, Path(real).name)))]
    is_plainly_named = str(path) in (real, *programs) or _is_inside(path.parent, folder)
    return is_plainly_named and real in map(os.path.realpath, programs)


def _is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _reaches_outside(written: str, place: Place) -> InputError:
    return place.error(f"{quoted(written)} leads outside the entry's folder. Keep all that it needs inside.")
