"""`tourney check`."""

from textwrap import indent

import click

from tourney._errors import InputError
from tourney._text import counted, printable
from tourney.cli import options

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}
_MARGIN = " " * 9


@click.command("check")
@click.argument("bot")
@click.option(
    "--game", "wanted", multiple=True, metavar="GAME", help="Only this game.  [default: all that it lists]"
)
@options.players_option
@options.rule_option
def command(bot: str, wanted: tuple[str, ...], players: int | None, rules: dict[str, object]) -> None:
    """Test that a bot follows the protocol, and say how to fix it.

    It tries every table size and rule choice that --players and --rule leave open.
    The exit code is 1 if any step fails.
    """
    from tourney.config import bots_from_arguments, game_entry
    from tourney.config.model import Limits
    from tourney.game import _registry as games
    from tourney.tools.check.exercises import CheckedGame
    from tourney.tools.check.steps import Finding, check

    custom = [named for named in (game_entry(name, players, rules) for name in wanted) if named.game_hash]
    (entry,) = bots_from_arguments([bot], custom and [*custom, *map(game_entry, games.NAMES)], Limits())
    if entry.remote:
        raise InputError(f"{entry.name} is remote, and only a bot that tourney can start can be checked.")
    names = list({games.named(name).name: name for name in wanted}.values()) or entry.games or games.NAMES
    if (players or rules) and not wanted and len(names) > 1:
        raise InputError(f"Say which game --players and --rule are for, with --game: {', '.join(names)}.")
    checked = [CheckedGame(name, players, rules) for name in names]
    failures = []

    def show(finding: Finding) -> None:
        label = click.style(f"{finding.outcome:<9}", fg=_COLOURS[finding.outcome])
        if finding.outcome == "ok":
            click.echo(label + finding.step + (f": {finding.detail}" if finding.detail else ""))
            return
        if finding.outcome == "failed":
            failures.append(finding)
        click.echo(label + finding.step)
        click.echo(indent(printable(f"{finding.detail}\nFix: {finding.fix}", keep_lines=True), _MARGIN))

    check(entry, checked, show)
    verdict = f"failed {counted(len(failures), 'step')}" if failures else "is ready to play"
    click.echo(printable(f"{entry.name} {verdict}."))
    raise SystemExit(1 if failures else 0)
