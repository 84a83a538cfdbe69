"""Holds a contest's entry to its folder and its limits, whatever its own bot.yaml says.

This guards what the runner does on the entry's word. What its code does is for the sandbox to guard.
"""

import os
import re
import shutil
import sys
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath, PureWindowsPath

from tourney._errors import InputError
from tourney.config import paths
from tourney.config.forms import BotForm
from tourney.config.model import Limits
from tourney.config.places import Place, shown, shown_path

# Every sandbox shows these, so a command may name what is in them.
_SYSTEM_FOLDERS = ("/usr", "/bin", "/lib", "/lib64", "/dev")


def lowered_only(allowed: Limits, wanted: Limits) -> Limits:
    lowest = {key: min(value, getattr(wanted, key)) for key, value in asdict(allowed).items()}
    return replace(Limits(**lowest), faults_in_a_row=allowed.faults_in_a_row)


def require_inside(path: Path, folder: Path, place: Place) -> None:
    if not _is_inside(path, folder):
        raise _reaches_outside(shown_path(path), place)


def check_keys(form: BotForm, place: Place, folder: Path) -> None:
    """Check a bot.yaml before anything that it names is looked at."""
    for key in ("house", "remote"):
        if getattr(form, key):
            raise place.error(f"A contest's entry cannot set `{key}`. Give it `script` or `command`.", key)
    working = paths.located(form.dir or ".", folder)
    require_inside(working, folder, place / "dir")
    for pattern in form.files or ():
        posix = PurePosixPath(pattern.replace("\\", "/"))
        if PureWindowsPath(pattern).anchor or ".." in posix.parts or not _is_inside(working / posix, folder):
            raise _reaches_outside(pattern, place / "files")
    words = {
        "command": form.command,
        "build": [word for step in form.build for word in step],
        "env": form.env.values(),
    }
    for key, written in words.items():
        for word in written:
            if any(_leads_outside(part, working, folder) for part in {word, *re.split("[=:]", word)}):
                raise _reaches_outside(word, place / key)


def check_interpreter(python: Path, folder: Path, place: Place) -> None:
    """A virtualenv links to an interpreter outside itself, which must then be an installed one."""
    real = os.path.realpath(python)
    if _is_inside(python.parent, folder):
        installed = (sys.executable, shutil.which(os.path.basename(real)) or sys.executable)
        if (
            _is_inside(python, folder)
            or _is_toolchain(Path(real))
            or real in map(os.path.realpath, installed)
        ):
            return
    elif _is_toolchain(python):
        return
    raise _reaches_outside(shown_path(python), place)


def _leads_outside(word: str, working: Path, folder: Path) -> bool:
    # Both readings count, since `link/..` is one place as text and another to the system.
    for path in (working / word, paths.located(word, working)):
        if os.path.exists(path) and not _is_inside(path, folder):
            is_interpreter = path.parent.name == "bin" and _is_toolchain(Path(os.path.realpath(path)))
            if not (is_interpreter or _is_toolchain(path)):
                return True
    return False


def _is_toolchain(path: Path) -> bool:
    """Whether it is a program on the runner's PATH, tourney's own Python, or part of the system."""
    if ".." in path.parts:
        return False
    if str(path.parent) in os.get_exec_path() or str(path) in (
        sys.executable,
        os.path.realpath(sys.executable),
    ):
        return True
    return any(path.is_relative_to(system) for system in _SYSTEM_FOLDERS)


def _is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _reaches_outside(written: str, place: Place) -> InputError:
    return place.error(f"{shown(written)} leads outside the entry's folder. Keep all that it needs inside.")
