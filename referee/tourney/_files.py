"""Finds the files that ship with the package, and the folder in which it keeps a user's data."""

import os
from pathlib import Path


def shipped(folder: str) -> Path:
    """Return the path of `proto`, `examples` or `bots/starters`, in the installed package or the checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "_shipped" / folder
    return installed if installed.is_dir() else package.parent.parent / folder


def data_home() -> Path:
    """Return tourney's folder among the user's application data. It may not exist yet."""
    data = os.environ.get("XDG_DATA_HOME") or os.environ.get("LOCALAPPDATA") or ""
    return (Path(data) if Path(data).is_absolute() else Path.home() / ".local" / "share") / "tourney"
