"""`tourney report`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tourney._errors import InputError
from tourney._text import counted, printable
from tourney.cli import options, page_file, tunings

if TYPE_CHECKING:
    from tourney.web.single_file import Report

_MOST_REVIEWED = 100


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
@click.option("--bot", metavar="NAME", help="Write this entrant's private page, with nothing of another's.")
@click.option("--public", is_flag=True, help="Leave out all that any entrant wrote.")
@options.site_option("Write the public page and every entrant's private one into this folder.")
def command(
    run: str, out: Path | None, megabytes: float, bot: str | None, public: bool, site: Path | None
) -> None:
    """Write a run or a tuning as one HTML file that works offline.

    It holds the ratings, their charts, the faults, a list of matches, and replays: faults and upsets first.
    Without --bot, --public or --site it also holds what every bot wrote, so it is not for entrants.
    """
    from tourney.store import find_run
    from tourney.store.public import open_public
    from tourney.web.single_file import Room, report

    if not megabytes >= 0:
        raise InputError("--replays takes a number of megabytes, such as 2.")
    if (bot is not None) + public + bool(site) > 1 or (site and out):
        raise click.UsageError("Give only one of --bot, --public and --site; and --site takes no --out.")
    if out:
        page_file.check_name(out)
    if site:
        _write_site(find_run(run), site, megabytes)
    elif bot is not None:
        _write_private_page(find_run(run), bot, out, megabytes)
    elif not public and (folder := tunings.find(run)):
        tunings.write_page(folder, out or folder / "report.html")
    else:
        with open_public(find_run(run)) if public else options.read(run) as reader:
            made = report(reader, Room(megabytes))
            options.warn_if_incomplete(reader)
        _save(out or reader.path / ("public.html" if public else "report.html"), made)


def _write_private_page(run: Path, name: str, out: Path | None, megabytes: float) -> None:
    from tourney.report.grades import grades
    from tourney.report.leaderboard import leaderboards
    from tourney.store import file_name
    from tourney.store.public import open_public
    from tourney.web.feedback import feedback_page, review
    from tourney.web.single_file import Report, Room

    with open_public(run) as reader:
        entrant, tables = reader.entrant_called(name), leaderboards(reader)
        graded = grades(reader, tables)
        reader.reveal(entrant)
        reviewed = review(reader, tables, Room(megabytes), _MOST_REVIEWED)
        html = feedback_page(reader, entrant, graded, reviewed, in_site=False)
        options.warn_if_incomplete(reader)
    made = Report(html, reviewed.replays, len(reviewed.ids), reviewed.problem)
    _save(out or run / f"report-{file_name(entrant)}.html", made)


def _write_site(run: Path, folder: Path, megabytes: float) -> None:
    from tourney.store.public import open_public
    from tourney.web.single_file import Room
    from tourney.web.site import Site

    with open_public(run) as reader:
        pages = len(reader.entrants)
        options.warn_if_incomplete(reader)
    site = Site(run, folder, Room(megabytes), _MOST_REVIEWED)
    with options.progress("Writing pages", pages) as advance:
        site.write(advance)
    _warn_of(site.problem)
    click.echo(printable(f"Wrote {folder / 'index.html'} and {counted(pages, 'private page')}."))
    click.echo(printable(f"Send each entrant only their own address, from {site.addresses}."))


def _save(out: Path, made: "Report") -> None:
    size = page_file.write(out, made.html)
    _warn_of(made.problem)
    matches = counted(made.matches, "match", "matches")
    held = f"replays of {len(made.replays):,} of {matches}"
    click.echo(f"Wrote {printable(str(out))} ({size / 1e6:.1f} MB), with {held}.")


def _warn_of(problem: str) -> None:
    if problem:
        click.echo(f"Warning: some replays are left out: {printable(problem)}", err=True)
