"""Defines `tourney duel`."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Unpack

import click

from tourney.cli import options, playing

if TYPE_CHECKING:
    from tourney.intake.arguments import Overrides


@click.command("duel")
@click.argument("new")
@click.argument("old")
@click.option("--game", metavar="GAME", help="The game, or a game entry of --config.")
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Take the rules, the limits, the seed and the bots' keys from this config.",
)
@options.players_option
@options.rule_option
@options.start_option
@options.param_option("NEW")
@click.option(
    "--fill", metavar="BOT", help="The bot that takes the other seats of a larger table.  [default: greedy]"
)
@playing.margin_option
@click.option(
    "--error",
    metavar="X",
    type=playing.FRACTION,
    default=0.05,
    show_default=True,
    help="The accepted chance of a wrong verdict.",
)
@playing.max_matches_option
@playing.run_for_option
@click.option(
    "--luck/--no-luck",
    default=None,
    help="Whether to take the luck out of the scores.  [default: where that saves time]",
)
@playing.require_option
@playing.seed_option
@options.no_sandbox_option
@playing.out_option
@playing.workers_option
@options.format_option("table", "json")
def command(
    new: str,
    old: str,
    config: Path | None,
    params: dict[str, object],
    fill: str | None,
    margin: float,
    error: float,
    max_matches: int,
    seconds: float | None,
    luck: bool | None,
    require: Literal["stronger", "not-weaker"] | None,
    out: Path | None,
    form: str,
    **given: Unpack["Overrides"],
) -> None:
    """Play two bots until it is clear which is stronger.

    NEW and OLD are each a BOT, or the name of a bot in --config. `resume --matches N` raises --max-matches.
    --require also holds for `resume`.
    """
    playing.warm_up()
    from tourney.report.duel import DuelConsole
    from tourney.runner.duel_setup import duel_config, new_duel, start_duel
    from tourney.runner.options import Options

    loaded = duel_config(config, new, old, fill=fill, params=params, **given)
    duel = new_duel(loaded, margin, error, luck, require)
    console = DuelConsole(duel)
    with playing.watched(console, form, duel):
        run = start_duel(duel, loaded, max_matches, out, Options(console, seconds=seconds))
    playing.show(run, form, duel)
    if not duel.verdict.meets(require):
        raise SystemExit(1)
