"""`tourney play`."""

import click

from tourney._text import printable
from tourney.cli import options, web_server


@click.command("play")
@click.argument("game")
@click.argument("bots", metavar="BOT...", nargs=-1, required=True)
@click.option(
    "--seat",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    metavar="N",
    help="Your seat. Seat 0 moves first.",
)
@options.rule_option
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="The same seed gives the same luck.")
@web_server.server_options
def command(
    game: str,
    bots: tuple[str, ...],
    seat: int,
    rules: dict[str, object],
    seed: int | None,
    port: int,
    browser: bool,
) -> None:
    """Play a match against bots, in the browser.

    You have no clock. Each match is stored as a run of its own.
    """
    from tourney.report.words import command_for
    from tourney.store import RunReader
    from tourney.web.human_match import HumanMatch, config_for
    from tourney.web.server import serving

    config = config_for(game, bots, seat, rules, seed)
    human_match = HumanMatch(config, seat, on_ready=lambda: web_server.announce(address, browser))
    with serving(human_match.seat.routes(), port) as address:
        while True:
            with RunReader(human_match.play()) as reader:
                try:
                    human_match.seat.finish(reader)
                    view = printable(command_for(reader, "view"))
                    click.echo(f"The match is stored. To see it later:\n  {view}", err=True)
                    click.echo("Play again in the page, or press Ctrl-C to stop.", err=True)
                    human_match.seat.wait_for_play_again()
                except KeyboardInterrupt:
                    return  # Between matches, Ctrl-C is how the command is meant to end.
