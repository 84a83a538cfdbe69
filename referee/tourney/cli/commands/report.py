"""`tourney report`."""

from pathlib import Path

import click

from tourney._errors import InputError
from tourney._text import counted, printable
from tourney.cli import options, page_file, tunings


@click.command("report")
@options.run_argument
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Where to write it.  [default: report.html in the run folder]",
)
@click.option(
    "--replays",
    "megabytes",
    type=click.FloatRange(0, 1000),
    default=0.5,
    show_default=True,
    metavar="MB",
    help="How much of the file replays may take.",
)
def command(run: str, out: Path | None, megabytes: float) -> None:
    """Write a run or a tuning as one HTML file that works offline.

    It holds the ratings, their charts, the faults, a list of matches, and replays: faults and upsets first.
    """
    from tourney.web.single_file import report

    if not megabytes >= 0:
        raise InputError("--replays takes a number of megabytes, such as 2.")
    if folder := tunings.find(run):
        tunings.write_page(folder, out or folder / "report.html")
        return
    with options.read(run) as reader:
        out = out or reader.path / "report.html"
        page_file.check_name(out)
        made = report(reader, megabytes)
        options.warn_if_incomplete(reader)
    size = page_file.write(out, made.html)
    if made.problem:
        click.echo(f"Warning: some replays are left out: {printable(made.problem)}", err=True)
    matches = counted(made.matches, "match", "matches")
    click.echo(
        f"Wrote {printable(str(out))} ({size / 1e6:.1f} MB), with replays of {made.replays:,} of {matches}."
    )
