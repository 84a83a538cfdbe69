"""Defines `tourney profile`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tourney._text import printable
from tourney.cli import options, page_file

if TYPE_CHECKING:
    from tourney.store import RunReader


@click.command("profile")
@options.run_argument
@click.option("--bot", required=True, metavar="NAME", help="The bot to profile.")
@click.option("--game", metavar="NAME", help="Only this game entry.")
@click.option(
    "--limit",
    type=click.IntRange(1, sys.maxsize),
    default=100,
    show_default=True,
    metavar="N",
    help="Review a random sample of at most N matches of each game entry. Scores and faults come from "
    "all matches.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Also write the profile as a web page, with replays of the costliest moves.",
)
@options.format_option("table", "json")
def command(run: str, bot: str, game: str | None, limit: int, out: Path | None, form: str) -> None:
    """Show where a bot wins and loses.

    It gives the score by opponent and by seat, the bot's times and metrics, and what its choices cost, by
    kind of move and stage of the match.
    """
    from tourney.report import layout
    from tourney.report.profile import Profiler
    from tourney.report.profile_text import findings, profile_lines

    if out:
        page_file.check_name(out)
    with _open_for_page(run, bot) if out else options.read(run) as reader:
        profiler = Profiler(reader, bot, game, limit)
        with options.progress("Reviewing moves", profiler.matches_to_review) as advance:
            profiles = profiler.profiles(advance)
        bot = profiler.bot
        if form == "json":
            rows = [{**asdict(profile), "findings": findings(bot, profile)} for _, profile in profiles]
            click.echo(json.dumps({"bot": bot, "games": rows}, indent=2))
        else:
            for place, (entry, profile) in enumerate(profiles):
                lines = profile_lines(reader, bot, entry, profile, layout.screen_width())
                layout.show([*([""] * 2 if place else []), *lines])
        options.warn_if_incomplete(reader)
        if out:
            from tourney.web.profile import profile_page

            page_file.write(out, profile_page(reader, bot, profiles))
            click.echo(f"Wrote {printable(str(out))}.", err=True)


def _open_for_page(run: str, bot: str) -> "RunReader":
    """Open a folder for a page to share. Of a contest, it shows what this bot's entrant may see."""
    from tourney.store import find_run
    from tourney.store.public import PublicReader, open_for_sharing

    reader = open_for_sharing(find_run(run))
    if isinstance(reader, PublicReader):
        reader.reveal(reader.entrant_called(bot))
    return reader
