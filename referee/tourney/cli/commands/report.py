"""Defines `tourney report`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tourney._errors import InputError
from tourney._text import counted, printable
from tourney.cli import options, page_file, tunings

if TYPE_CHECKING:
    from tourney.web.single_file import Report

_MOST_REVIEWED = 100
_MATCHES_WORTH_WORKERS = 20


@click.command("report")
@options.run_argument
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The file to write, ending in .html or .htm. An earlier report is replaced.  [default: "
    "report.html, private.html or public.html in the run's folder]",
)
@click.option(
    "--replays",
    "megabytes",
    type=click.FloatRange(0, 1000),
    default=0.5,
    show_default=True,
    metavar="MB",
    help="The megabytes that replays may take. 0 leaves them out.",
)
@click.option("--bot", metavar="NAME", help="Write this entrant's private page, without what others wrote.")
@click.option(
    "--public",
    is_flag=True,
    help="Treat any run as a contest: leave out notes, metrics, params and details of faults.",
)
@options.private_option("Write your own page, with all that the bots printed and all real names.")
@click.option("--source", is_flag=True, help="Add the diffs between a league's versions.")
@options.site_option("Write the public page and every entrant's private one into this folder.")
def command(
    run: str,
    out: Path | None,
    megabytes: float,
    bot: str | None,
    public: bool,
    private: bool,
    source: bool,
    site: Path | None,
) -> None:
    """Write a run or a tuning as one HTML file that works offline.

    It holds the ratings, their charts, the faults, a list of matches, and replays: faults and upsets first.
    It is safe to share: it has nothing that a bot printed, and a contest's has nothing that an entrant wrote.
    """
    from tourney.store import find_run

    if not megabytes >= 0:
        raise InputError("--replays takes a number of megabytes, such as 2.")
    if (bot is not None) + public + private + bool(site) > 1 or (site and out):
        raise click.UsageError(
            "Give only one of --bot, --public, --private and --site. --site takes no --out."
        )
    if source and (site or bot is not None):
        raise click.UsageError("Pages for entrants hold no source, so --bot and --site take no --source.")
    if out:
        page_file.check_name(out)
    if site:
        _write_site(find_run(run), site, megabytes)
    elif bot is not None:
        _write_private_page(find_run(run), bot, out, megabytes)
    elif not (public or source) and (folder := tunings.find(run)):
        tunings.write_page(folder, out or folder / "report.html")
    else:
        kind = "public" if public else "private" if private else "report"
        _write_report(find_run(run), kind, source, out, megabytes)


def _write_report(run: Path, kind: str, source: bool, out: Path | None, megabytes: float) -> None:
    from tourney.reviews.cores import keeping_workers
    from tourney.store import RunReader
    from tourney.store.public import PublicReader, open_for_sharing

    openers: dict[str, Callable[[Path], RunReader]] = {
        "report": open_for_sharing,
        "public": PublicReader,
        "private": RunReader,
    }
    with (
        openers[kind](run) as reader,
        keeping_workers(start=megabytes > 0 and reader.count() >= _MATCHES_WORTH_WORKERS),
    ):
        from tourney.web.single_file import Room, report  # The workers start meanwhile.

        if source and (reader.is_public or reader.config.policy.private_entries):
            raise InputError("a public page and a contest's pages never hold source. Leave out --source.")
        if source and not reader.catalogue.is_league:
            raise InputError(f"{run} is not a league, so it has no versions to compare. Leave out --source.")
        with options.progress("Making replays", round(megabytes * 1e6)) as advance:
            made = report(reader, Room(megabytes), with_source=source, advance=advance)
        options.warn_if_incomplete(reader)
    _save(out or run / f"{kind}.html", made)


def _write_private_page(run: Path, name: str, out: Path | None, megabytes: float) -> None:
    from tourney.report.leaderboard import leaderboards
    from tourney.report.standing import Standing
    from tourney.store import file_name
    from tourney.store.public import PublicReader
    from tourney.web.feedback import feedback_page, review
    from tourney.web.single_file import Report, Room

    with PublicReader(run) as reader:
        entrant, tables = reader.entrant_called(name), leaderboards(reader)
        standing = Standing.of(reader, tables)
        reader.reveal(entrant)
        reviewed = review(reader, tables, Room(megabytes), _MOST_REVIEWED)
        html = feedback_page(reader, entrant, standing, reviewed, in_site=False)
        options.warn_if_incomplete(reader)
    made = Report(html, reviewed.replays, len(reviewed.ids), reviewed.problem)
    _save(out or run / f"report-{file_name(entrant)}.html", made)


def _write_site(run: Path, folder: Path, megabytes: float) -> None:
    from tourney.store.public import PublicReader
    from tourney.web.single_file import Room
    from tourney.web.site import Site

    with PublicReader(run) as reader:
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
