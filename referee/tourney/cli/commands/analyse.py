"""Defines `tourney analyse`."""

import json

import click

from tourney._errors import InputError
from tourney.cli import options


@click.command("analyse")
@click.argument("position")
@click.option("--bot", "bots", multiple=True, metavar="BOT", help="Ask this bot for its move. Repeatable.")
@click.option(
    "--playouts",
    type=click.IntRange(2, 10**6),
    metavar="N",
    help="Play out each leading move N times, to check its value.",
)
@options.no_sandbox_option
@options.format_option("table", "json", "stdio")
def command(
    position: str, bots: tuple[str, ...], playouts: int | None, sandbox: bool | None, form: str
) -> None:
    """Show a position's legal moves, best first, and what bots choose there.

    With `--format stdio` it prints only the line that a bot on stdio would read. The exit code is 1 if a
    bot faults.
    """
    from tourney.intake.position_file import read_position
    from tourney.report import layout
    from tourney.tools.analyse.analysis import Analysis
    from tourney.tools.analyse.asking import ask_process, stdio_line

    if form == "stdio" and (bots or playouts):
        raise InputError("--format stdio prints only the question, so leave out --bot and --playouts.")
    saved = read_position(position)
    if form == "stdio":
        click.echo(stdio_line(saved), nl=False)
        return
    answers = [ask_process(saved, bot, sandbox=sandbox) for bot in bots]
    if len({answer.bot for answer in answers}) < len(answers):
        for answer, bot in zip(answers, bots, strict=True):
            answer.bot = bot
    analysis = Analysis(saved, answers)
    if playouts:
        with options.progress("Playing out", playouts) as advance:
            analysis.add_playouts(playouts, advance)
    if form == "json":
        click.echo(json.dumps(analysis.as_json(), indent=2))
    else:
        layout.show(analysis.lines(layout.screen_width()))
    if any(answer.fault for answer in answers):
        raise SystemExit(1)
