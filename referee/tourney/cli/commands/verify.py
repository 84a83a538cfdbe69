"""Defines `tourney verify`."""

import click

from tourney._errors import TourneyError
from tourney._text import counted
from tourney.cli import options

_MOST_SHOWN = 20


@click.command("verify")
@options.run_argument
def command(run: str) -> None:
    """Replay every record through the rules.

    It checks each move, that all chance came from the seed, and each result. The exit code is 1 if any fails.
    """
    from tourney.report import layout, words
    from tourney.report.rulings import ruling_line
    from tourney.tools import rulings
    from tourney.tools.admission import admission_problems
    from tourney.tools.verify import FIX, problems

    width = layout.screen_width()
    with options.read(run) as reader:
        checked, failed, shown = 0, 0, []
        with options.progress("Replaying", reader.count()) as advance:
            for problem in problems(reader):
                checked += 1
                failed += problem is not None
                if problem and failed <= _MOST_SHOWN:
                    shown += layout.paragraph(problem, width, rest="  ", fg="red")
                advance(1)
        layout.show(shown)
        if failed:
            more = f" The first {_MOST_SHOWN} are shown." if failed > _MOST_SHOWN else ""
            raise TourneyError(f"{failed:,} of {counted(checked, 'match', 'matches')} failed.{more} {FIX}")
        if wrong := [*rulings.problems(reader), *admission_problems(reader)][:_MOST_SHOWN]:
            raise TourneyError("\n".join([*wrong, FIX]))
        passed = [
            f"Verified {counted(checked, 'match', 'matches')}: every move is legal, all chance came from the "
            "seed, and every result is what the rules give."
        ]
        secret = list(map(reader.is_secret, reader.seeds()))
        if any(secret):
            deals = "No deal" if all(secret) else "No deal from a secret seed"
            passed += [f"{deals} served twice.", words.about_seed(reader)]
        if made := reader.catalogue.rulings:
            passed += [f"Verified {counted(len(made), 'ruling')}:", *map(ruling_line, made)]
        layout.show(line for text in passed for line in layout.paragraph(text, width))
        layout.show(words.about_batches(reader))
        options.warn_if_incomplete(reader)
