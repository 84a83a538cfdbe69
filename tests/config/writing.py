"""Writes configs and bots into the working directory."""

from pathlib import Path
from textwrap import dedent

import pytest

from tourney._errors import InputError
from tourney.intake.loading import load

BASE = "games: [pickomino]\nbots: [greedy, random]\n"


def write(path, text=""):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
    return path


def loaded(text, **overrides):
    return load(write("club.yaml", text), **overrides)


def refusal(text, **overrides):
    with pytest.raises(InputError) as caught:
        loaded(text, **overrides)
    return str(caught.value)


def with_bot(keys):
    """A config whose first bot, on line 3, is given in one line."""
    return f"games: [pickomino]\nbots:\n  - {keys}\n  - random\n"


def bot(keys):
    return loaded(with_bot(keys)).bots[0]
