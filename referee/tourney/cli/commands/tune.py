"""Defines `tourney tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from tourney.cli import options, playing, tunings

if TYPE_CHECKING:
    from tourney.intake.arguments import Overrides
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
    help="A param to tune. Other forms are NAME=LOW..HIGH:log, NAME=a,b,c, and NAME=VALUE to hold it "
    "fixed. Repeatable.",
)
@click.option(
    "--against",
    multiple=True,
    metavar="BOT",
    help="Tune against this bot. Repeatable: the opponents take turns.  [default: self-play]",
)
@click.option(
    "--matches",
    type=int,
    metavar="N",
    help="The number of matches before the closing duel.  [default: 4000, without --for]",
)
@playing.for_option(
    "Search for this time, such as 10m, or until --matches is reached. The closing duel may take "
    "as long again."
)
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Take the rules, the limits, the seed and the bots' keys from this config.",
)
@options.players_option
@options.rule_option
@options.start_option
@playing.seed_option
@options.no_sandbox_option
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
