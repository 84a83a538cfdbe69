"""`tourney tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from tourney.cli import options, playing, tunings

if TYPE_CHECKING:
    from tourney.config.arguments import Overrides
    from tourney.runner.pools.pool import Cluster


@click.command("tune")
@click.argument("bot")
@click.option("--game", metavar="GAME", help="The game, or a game entry of --config.")
@click.option(
    "--param",
    "params",
    multiple=True,
    callback=options.read_pairs,
    metavar="NAME=LOW..HIGH",
    help="A param to tune. Also NAME=LOW..HIGH:log, NAME=a,b,c, or NAME=VALUE to hold it. Repeatable.",
)
@click.option(
    "--against", multiple=True, metavar="BOT", help="An opponent. Repeatable.  [default: self-play]"
)
@click.option(
    "--matches",
    type=int,
    metavar="N",
    help="The total before the closing duel.  [default: 4000, without --for]",
)
@playing.for_option("Search for so long, such as 10m. The closing duel may take as long again.")
@click.option(
    "--config", type=click.Path(path_type=Path), metavar="FILE", help="Rules, limits and bots' keys."
)
@options.players_option
@options.rule_option
@playing.seed_option
@playing.out_option
@playing.workers_option
@options.format_option("table", "json")
@playing.cluster_options
def command(
    bot: str,
    params: dict[str, object],
    against: tuple[str, ...],
    matches: int | None,
    seconds: float | None,
    config: Path | None,
    out: Path | None,
    form: str,
    cluster: "Cluster | None",
    **given: Unpack["Overrides"],
) -> None:
    """Find better params for a bot, and test them against those that it has.

    Whole-number ends make a whole-number param, so write 0.0..2.0 for a real one. The ranges can also
    stand under `tune` in the bot's bot.yaml.
    """
    if not cluster:
        playing.warm_up()
    from tourney.runner.options import Options
    from tourney.tuning.console import TuningConsole
    from tourney.tuning.setup import tuning_settings
    from tourney.tuning.start import start

    console = TuningConsole()
    settings = tuning_settings(
        config, bot, params, console.warn, against=against, matches=matches, seconds=seconds, **given
    )
    with playing.watched(console, form):
        path = start(settings, out, console, Options(console, cluster=cluster, seconds=seconds))
    tunings.show(path, form)
