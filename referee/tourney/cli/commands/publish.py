"""Defines `tourney publish`."""

from pathlib import Path

import click

from tourney._text import command_line, counted, printable
from tourney.cli import options


@click.command("publish")
@options.run_argument
@click.argument("out", metavar="DIR", type=click.Path(path_type=Path))
def command(run: str, out: Path) -> None:
    """Copy a run without anything private, so that anyone can verify it.

    The copy has every move, result and seed. It has no entrant's code, output, notes, metrics, params,
    env or messages, and no details of faults. Entrants that a platform has named appear under their aliases.
    """
    from tourney.store import find_run
    from tourney.store.public import PublicReader
    from tourney.tools.publish import publish

    with PublicReader(find_run(run)) as reader:
        publish(reader, out)
        options.warn_if_incomplete(reader)
        click.echo(
            printable(f"Wrote {out}, with {counted(reader.count(), 'match', 'matches')}. Check it with:")
        )
    click.echo(printable(f"  {command_line('tourney', 'verify', out)}"))
