"""`tourney.run`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tourney.config import load
from tourney.runs.console import Console
from tourney.runs.options import Options
from tourney.runs.reading import Run
from tourney.runs.starting import start


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    seed: int | None = None,
    progress: bool = True,
) -> Run:
    """Play a tournament, from a config's path or a dict of its keys, and return the stored run.

    Paths in a dict are relative to the working directory. Bad input raises `tourney.InputError`, and other
    failures `tourney.TourneyError`. After a KeyboardInterrupt the run so far is `open_run("last")`.
    """
    loaded = load(config if isinstance(config, Mapping) else Path(config), seed=seed, workers=workers)
    with Console(show_progress=progress) as console:
        return Run(start(loaded, None if out is None else Path(out), Options(console)))
