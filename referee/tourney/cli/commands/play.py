"""Defines `tourney play`."""

import click

from tourney._errors import InputError
from tourney.cli import human_play, options, web_server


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
@options.start_option
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    metavar="N",
    help="The seed that fixes the luck. Play again takes the next seed.  [default: random]",
)
@options.no_sandbox_option
@click.option(
    "--move-time",
    default="1s",
    show_default=True,
    metavar="TIME",
    help="A bot's time for a move, unless its bot.yaml sets one.",
)
@web_server.server_options
def command(
    game: str,
    bots: tuple[str, ...],
    seat: int,
    rules: dict[str, object],
    start: object,
    seed: int | None,
    sandbox: bool | None,
    move_time: str,
    port: int,
    browser: bool,
) -> None:
    """Play a match against bots, in the browser.

    You have no clock. Each match is stored as a run of its own.
    """
    from tourney._values import BadValue, seconds
    from tourney.config.model import Limits
    from tourney.web.human_config import config_for
    from tourney.web.human_match import HumanMatch
    from tourney.web.server import serving

    try:
        limits = Limits(move=seconds(move_time))
    except BadValue as error:
        raise InputError(f"--move-time: {error}") from None
    config = config_for(game, bots, seat, rules, seed, sandbox, limits, start)
    human_match = HumanMatch(config, on_ready=lambda: web_server.announce(served, browser))
    with serving(human_match.routes(), port) as served:
        human_play.play_until_stopped(human_match, remember=True)
