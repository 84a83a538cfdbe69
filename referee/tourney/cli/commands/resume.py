"""`tourney resume`."""

import click

from tourney.cli import options, playing


@click.command("resume")
@options.run_argument
@click.option("--matches", type=click.IntRange(1), metavar="N", help="Extend the run to N matches a table.")
@playing.workers_option
@options.format_option("table", "json")
@playing.attach_option
@playing.allow_changed_option
def command(
    run: str,
    matches: int | None,
    workers: int | None,
    form: str,
    attach: tuple[str, ...],
    allow_changed: bool,
) -> None:
    """Finish a run, or extend it."""
    from tourney.runs.console import Console
    from tourney.runs.options import Options
    from tourney.runs.starting import resume
    from tourney.store import find_run

    path, console = find_run(run), Console()
    with playing.watched(console, form):
        resume(path, Options(console, workers, attach, allow_changed), matches=matches)
    playing.show(path, form)
