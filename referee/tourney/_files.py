"""Finds the files that ship with the package."""

from pathlib import Path


def shipped(folder: str) -> Path:
    """`proto`, `examples` or `bots/starters`: inside an installed package, else in the checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "_shipped" / folder
    return installed if installed.is_dir() else package.parent.parent / folder
