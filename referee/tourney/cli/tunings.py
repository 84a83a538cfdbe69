"""Holds the helpers of the commands that take a tuning. It imports little until it is used."""

import json
import os
from pathlib import Path

import click

from tourney._text import printable
from tourney.cli import page_file


def find(run: str) -> Path | None:
    """Return the folder that a RUN argument names, if that is a tuning."""
    from tourney.store.folder import find_run

    path = find_run(run)
    return path if is_tuning(path) else None


def is_tuning(path: Path) -> bool:
    from tourney._file_names import TUNING

    return os.path.isfile(path / TUNING)  # noqa: PTH113 (Path.is_file can raise)


def write_page(path: Path, out: Path) -> None:
    from tourney.tuning import folder
    from tourney.web.tuning import tuning_page

    page_file.check_name(out)
    page_file.write(out, tuning_page(folder.read(path)))
    click.echo(f"Wrote {printable(str(out))}.")


def show(path: Path, form: str) -> None:
    from tourney.report import layout
    from tourney.tuning import folder
    from tourney.tuning.summary import Summary

    if form == "json":
        click.echo(json.dumps(Summary(folder.read(path)).as_json(), indent=2))
    else:
        layout.show(Summary(folder.read(path)).lines())
