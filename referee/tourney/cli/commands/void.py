"""Defines `tourney void`."""

import click

from tourney.cli import options, rulings


@click.command("void")
@options.run_argument
@click.argument("matches", metavar="MATCH...", nargs=-1, required=True, type=click.IntRange(1))
@rulings.reason_option
@rulings.allow_option
def command(run: str, matches: tuple[int, ...], reason: str, allowed: tuple[str, ...]) -> None:
    """Stop matches from counting. `resume` or `league play` then replaces them, on new deals.

    MATCH is a match's id. The ruling is shown on the public page, and nothing is deleted.
    """
    from tourney.store import RunWriter, find_run
    from tourney.tools.rulings import void

    with RunWriter.open(find_run(run)) as writer:
        rulings.require_no_hidden_name(writer, reason, allowed)
        rulings.show(writer, void(writer, set(matches), reason))
