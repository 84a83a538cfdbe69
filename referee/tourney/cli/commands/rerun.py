"""`tourney rerun`."""

from pathlib import Path

import click

from tourney._text import command_line, printable
from tourney.cli import options, playing


@click.command("rerun")
@options.run_argument
@click.argument("match", type=int)
@playing.out_option
@playing.attach_option
def command(run: str, match: int, out: Path | None, attach: tuple[str, ...]) -> None:
    """Play one match again, and show the bots' output.

    It is a new run with the same deal, seating and bot seeds, and the bots as they are now.
    """
    from tourney.report.progress import Console
    from tourney.runner.options import Options
    from tourney.runner.start import rerun
    from tourney.store import find_run
    from tourney.tools.rerun import compare_rerun

    path, console = find_run(run), Console(show_progress=False)
    with playing.watched(console, "table"):
        again = rerun(path, match, out, Options(console, workers=1, attach=attach, echo=True))
    lines = [
        *compare_rerun(path, match, again),
        "Read it with:",
        "  " + command_line("tourney", "log", again, 1),
    ]
    click.echo(printable("\n".join(lines), keep_lines=True))
