from pathlib import Path

import click

from tourney.cli import options


@click.command("freeze")
@click.argument("argument", metavar="BOT")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@options.param_option("the copy")
@options.no_sandbox_option
def command(argument: str, folder: Path, params: dict[str, object], sandbox: bool | None) -> None:
    """Keep a runnable copy of a bot, to play against later.

    DIR must be new or empty. The copy is named after it.
    """
    from tourney._text import command_line, counted, printable
    from tourney.botfiles.freeze import freeze
    from tourney.config import Limits
    from tourney.intake.arguments import bots_from_arguments, with_params

    (bot,) = bots_from_arguments([argument], [], Limits(), sandbox=sandbox)
    frozen = freeze(with_params(bot, params), folder, bot.games)
    for environment in frozen.shared:
        warning = f"Warning: the copy still uses {environment}, so a change there changes both bots."
        click.echo(printable(warning), err=True)
    # A folder called `greedy` would be taken for the house bot.
    copy = folder if len(folder.parts) > 1 else f"./{folder}"
    game = bot.games[0] if len(bot.games) == 1 else "GAME"
    lines = [
        f"Copied {counted(frozen.files, 'file')} of {bot.name} to {folder}. After your next change:",
        f"  {command_line('tourney', 'duel', argument, copy, '--game', game)}",
    ]
    click.echo("\n".join(map(printable, lines)))
