"""Defines `tourney admit`."""

import click

from tourney.cli import options, rulings


@click.command("admit")
@options.run_argument
@click.argument("name")
@click.option(
    "-m",
    "--message",
    "reason",
    default="",
    metavar="REASON",
    help="The reason. Everyone can read it on the public page.",
)
@rulings.allow_option
def command(run: str, name: str, reason: str, allowed: tuple[str, ...]) -> None:
    """Let an entrant's last late entry play.

    NAME is the entrant's name or alias. The ruling is shown on the public page.
    """
    from tourney.store import RunWriter, find_run
    from tourney.store.public import PublicReader
    from tourney.tools.admission import admit

    with PublicReader(find_run(run)) as reader:
        entrant = reader.entrant_called(name)
    with RunWriter.open(reader.path) as writer:
        rulings.require_no_hidden_name(writer, reason, allowed)
        rulings.show(writer, admit(writer, entrant, reason))
