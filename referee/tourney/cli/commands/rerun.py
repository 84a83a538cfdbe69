"""Defines `tourney rerun`."""

from pathlib import Path

import click

from tourney._text import command_line, printable
from tourney.cli import options, playing


@click.command("rerun")
@options.run_argument
@click.argument("match", type=int)
@click.option(
    "--as-played", is_flag=True, help="Play the copies of the bots that a contest or a league has kept."
)
@playing.out_option
@playing.attach_option
@click.option("--pause-at", type=int, metavar="MOVE", help="With --attach, wait for Enter before this move.")
@options.no_sandbox_option
def command(
    run: str,
    match: int,
    as_played: bool,
    out: Path | None,
    attach: tuple[str, ...],
    pause_at: int | None,
    sandbox: bool | None,
) -> None:
    """Play one match again, and show the bots' output.

    It is a new run with the same deal, seating and bot seeds, and the bots as they are now.
    """
    from tourney.report.progress import Console
    from tourney.runner.options import Options
    from tourney.store import RunReader
    from tourney.tools.rerun import compare_rerun, rerun

    console = Console(show_progress=False)
    with options.read(run) as reader:
        with playing.watched(console, "table"):
            how = Options(console, workers=1, attach=attach, echo=True)
            path = rerun(reader, match, out, how, as_played=as_played, sandbox=sandbox, pause_at=pause_at)
        with RunReader(path) as again:
            lines = list(compare_rerun(reader, match, again))
    lines += ["Read it with:", "  " + command_line("tourney", "log", path, 1)]
    click.echo(printable("\n".join(lines), keep_lines=True))
