"""Defines `tourney check`."""

from collections.abc import Callable
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

import click

from tourney._errors import InputError
from tourney._text import counted, printable
from tourney.cli import options

if TYPE_CHECKING:
    from tourney.tools.check.steps import StepResult

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_MARGIN = " " * 9


@click.command("check")
@click.argument("bot")
@click.option(
    "--game",
    "wanted",
    multiple=True,
    metavar="GAME",
    help="Test only this game.  [default: all games that the bot lists]",
)
@options.players_option
@options.rule_option
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Rehearse this config's games, limits and sandbox, with the bot as one of its entries.",
)
@options.no_sandbox_option
def command(
    bot: str,
    wanted: tuple[str, ...],
    players: int | None,
    rules: dict[str, object],
    config: Path | None,
    sandbox: bool | None,
) -> None:
    """Test that a bot follows the protocol, and say how to fix it.

    Without --config it tries every table size and rule choice that --players and --rule leave open.
    The exit code is 1 if any step fails.
    """
    if config and (wanted or players or rules):
        raise click.UsageError("--config says what is played, so leave out --game, --players and --rule.")
    failures = []

    def show(finding: "StepResult") -> None:
        label = click.style(f"{finding.outcome:<9}", fg=_COLOURS[finding.outcome])
        if finding.outcome == "ok":
            click.echo(label + printable(finding.step + (f": {finding.detail}" if finding.detail else "")))
            return
        if finding.outcome == "failed":
            failures.append(finding)
        click.echo(label + printable(finding.step))
        text = f"{finding.detail}\nFix: {finding.fix}" if finding.fix else finding.detail
        click.echo(indent(printable(text, keep_lines=True), _MARGIN))

    if config:
        from tourney.tools.check.rehearsal import rehearse

        name = rehearse(bot, config, show, sandbox=sandbox)
    else:
        name = _check(bot, wanted, players, rules, sandbox, show)
    verdict = f"failed {counted(len(failures), 'step')}" if failures else "is ready to play"
    click.echo(printable(f"{name} {verdict}."))
    raise SystemExit(1 if failures else 0)


def _check(
    bot: str,
    wanted: tuple[str, ...],
    players: int | None,
    rules: dict[str, object],
    sandbox: bool | None,
    show: "Callable[[StepResult], None]",
) -> str:
    from tourney.config import game_entry
    from tourney.config.model import Limits
    from tourney.engine import registry as games
    from tourney.intake.arguments import bots_from_arguments
    from tourney.tools.check.exercises import CheckedGame
    from tourney.tools.check.steps import check

    asked = [game_entry(name, players, rules) for name in wanted]
    offered = asked and [*asked, *map(game_entry, games.NAMES)]
    (entry,) = bots_from_arguments([bot], offered, Limits(), sandbox=sandbox)
    if entry.remote:
        raise InputError(f"{entry.name} is remote, and only a bot that tourney can start can be checked.")
    names = list({games.named(name).name: name for name in wanted}.values()) or entry.games or games.NAMES
    if (players or rules) and not wanted and len(names) > 1:
        raise InputError(f"Say which game --players and --rule are for, with --game: {', '.join(names)}.")
    checked = [CheckedGame(game_entry(name, players, rules), players, rules) for name in names]
    check(entry, checked, show)
    return entry.name
