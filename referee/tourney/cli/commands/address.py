"""Defines `tourney address`."""

import click

from tourney.cli import options


@click.command("address")
@options.run_argument
@click.argument("name")
@click.option(
    "--replace", "replaces", is_flag=True, help="Give the page a new address, and close the old one."
)
def command(run: str, name: str, replaces: bool) -> None:
    """Print the address of an entrant's private page, or replace one that has leaked."""
    from tourney.store.aliases import close_address, site_key
    from tourney.store.folder import find_run
    from tourney.store.public import PublicReader
    from tourney.web.addresses import served_at, write_addresses

    with PublicReader(find_run(run)) as reader:
        entrant, base = reader.entrant_called(name), served_at(reader.path)
        if replaces:
            close_address(reader.path, entrant)
            write_addresses(reader, base)
        click.echo(f"{base}private/{site_key(reader.path).address(entrant)}.html")
    if replaces and not base:
        click.echo("The old page goes when the site is next written. Publish the site again.", err=True)
