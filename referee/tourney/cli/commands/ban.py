"""Defines `tourney ban`."""

import click

from tourney.cli import options, rulings


@click.command("ban")
@options.run_argument
@click.argument("name")
@rulings.reason_option
@rulings.allow_option
@click.option("--undo", is_flag=True, help="Lift the ban, so that the entrant's matches count again.")
def command(run: str, name: str, reason: str, allowed: tuple[str, ...], undo: bool) -> None:
    """Exclude an entrant, whatever it hands in. Its matches count for nobody.

    NAME is the entrant's name or alias. The ruling is shown on the public page, and nothing is deleted.
    """
    from tourney.store import RunWriter, find_run
    from tourney.store.public import PublicReader
    from tourney.tools.rulings import ban

    with PublicReader(find_run(run)) as reader:
        entrant = reader.entrant_called(name)
    with RunWriter.open(reader.path) as writer:
        rulings.require_no_hidden_name(writer, reason, allowed)
        rulings.show(writer, ban(writer, entrant, reason, undo=undo))
