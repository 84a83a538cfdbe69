"""What the commands that take a tuning share. Like them, it imports little until it is used."""

import json
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tourney._text import printable
from tourney.cli import page_file

if TYPE_CHECKING:
    from tourney.tuning.console import TuningConsole


def find(run: str) -> Path | None:
    """The folder that a RUN argument names, if that is a tuning."""
    from tourney.store.folder import TUNING, find_run

    path = find_run(run)
    return path if os.path.isfile(path / TUNING) else None  # noqa: PTH113 (Path.is_file can raise)


@contextmanager
def watched(console: "TuningConsole", form: str) -> Iterator[None]:
    """Play inside this. It shows the tuning at the end, and also after Ctrl-C or SIGTERM."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with console:
            yield
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        _show(console.run, form)
        raise
    _show(console.run, form)


def write_page(path: Path, out: Path) -> None:
    from tourney.tuning import folder
    from tourney.web.tuning import tuning_page

    page_file.check_name(out)
    page_file.write(out, tuning_page(folder.read(path)))
    click.echo(f"Wrote {printable(str(out))}.")


def _show(path: Path | None, form: str) -> None:
    from tourney.report import layout
    from tourney.tuning import folder
    from tourney.tuning.summary import Summary

    if path and form == "json":
        click.echo(json.dumps(Summary(folder.read(path)).as_json(), indent=2))
    elif path:
        layout.show(Summary(folder.read(path)).lines())
