"""Defines `tourney game`."""

import re
import sys
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

import click

from tourney._errors import InputError
from tourney._text import command_line, printable
from tourney.cli import options, streams

if TYPE_CHECKING:
    from tourney.config.model import GameEntry

_HEADINGS = ["game", "players", "options", "house bots"]


@click.group("game")
def command() -> None:
    """List, write and test games."""


@command.command("list")
def list_games() -> None:
    """List the games that can be played by name."""
    from tourney.engine import registry as games
    from tourney.engine.custom import openspiel, plugins
    from tourney.engine.options import table_sizes
    from tourney.report import layout

    rows, problems, width = [], [], layout.screen_width()
    for name in dict.fromkeys([*games.NAMES, *sorted(plugins.installed())]):
        try:
            game = games.get(name)
        except InputError as error:
            problems.append(str(error))
        else:
            rows.append([name, table_sizes(game), " ".join(game.options) or "-", " ".join(game.house_bots)])
    widths = [max(map(len, column)) for column in zip(_HEADINGS, *rows, strict=True)]
    for row in (_HEADINGS, *rows):
        click.echo(printable("  ".join(map(str.ljust, row, widths)).rstrip()))
    try:
        others = f"OpenSpiel's games: {', '.join(openspiel.playable())}."
    except InputError as error:
        others = str(error)
    for text in (others, "A Python file is a game too. `tourney game new NAME` writes one."):
        layout.show(["", *layout.paragraph(text, width)])
    for problem in problems:
        click.echo(printable(f"Warning: {problem}", keep_lines=True), err=True)


@command.command("new")
@click.argument("name")
def new_game(name: str) -> None:
    """Write a working game to start from, as NAME.py."""
    from tourney._files import shipped
    from tourney._text import spelt_like
    from tourney.engine import registry as games

    path = Path(name if games.is_file_name(name) else f"{name}.py")
    words = re.findall("[a-z0-9]+", path.stem.lower())
    game = "-".join(words)
    if not re.fullmatch("[a-z].{0,49}", game) or spelt_like(game, games.NAMES):
        raise InputError(f"{name!r} cannot name a game. Choose a new name that begins with a letter.")
    source = (shipped("examples") / "nim.py").read_text(encoding="utf-8")
    source = source.replace('"nim"', f'"{game}"').replace("nim.py", "FILE")
    source = source.replace("class Nim(", f"class {''.join(map(str.capitalize, words))}Game(")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(source)
    except FileExistsError:
        raise InputError(f"{path} exists already. Choose another name, or move it.") from None
    steps = [("game", "check", path), ("play", path, "random")]
    lines = [
        f"Wrote the game {game} to {path}. Next:",
        *(f"  {command_line('tourney', *step)}" for step in steps),
    ]
    click.echo("\n".join(map(printable, lines)))


@command.command("check")
@click.argument("name", metavar="GAME")
@options.players_option
@options.rule_option
def check_game(name: str, players: int | None, rules: dict[str, object]) -> None:
    """Test that a game keeps the laws on which runs and replays rely.

    It tries the table sizes and rule choices that --players and --rule leave open.
    The exit code is 1 if a law is broken.
    """
    from tourney.engine import registry as games
    from tourney.engine.base import GameError
    from tourney.engine.laws import Playtest, laws_of
    from tourney.report.words import describe_entry

    entries = _variants(name, players, rules)
    game = games.of(entries[0])
    playtests = [
        Playtest(game, entry.players, entry.rules, place, len(entries)) for place, entry in enumerate(entries)
    ]
    for says, law in laws_of(game).items():
        for entry, playtest in zip(entries, playtests, strict=True):
            try:
                law(playtest)
            except GameError as error:
                detail = printable(f"{error.problem}\nFound in {describe_entry(entry)}.", keep_lines=True)
                click.echo(f"{click.style('failed', fg='red')}   {says}\n{indent(detail, ' ' * 9)}")
                raise SystemExit(1) from None
        click.echo(f"{click.style('ok', fg='green')}       {says}")
    if game.warning:
        click.echo(f"Warning: {game.warning}", err=True)
    click.echo(f"{game.title} is ready to play.")


@command.command("vectors")
@click.argument("name", metavar="GAME")
@options.players_option
@options.rule_option
@click.option(
    "--matches",
    metavar="N",
    type=click.IntRange(0),
    default=1,
    show_default=True,
    help="The number of whole matches for each set of rules.",
)
@click.option(
    "--seed",
    metavar="N",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="Another seed gives other matches.",
)
def write_vectors(name: str, players: int | None, rules: dict[str, object], matches: int, seed: int) -> None:
    """Print test vectors for your own copy of a game's rules.

    Each line is JSON: a whole position, its legal moves, a step and the next position. They cover the table
    sizes and rule choices that --players and --rule leave open, with a few of every rare step for each.
    """
    from tourney.report.formats import write_json_lines
    from tourney.tools.vectors import VectorWriter

    streams.stop_when_the_reader_leaves()
    for number, entry in enumerate(_variants(name, players, rules)):
        write_json_lines(VectorWriter(entry, seed * 1000 + number).vectors(matches), sys.stdout)


def _variants(name: str, players: int | None, rules: dict[str, object]) -> "list[GameEntry]":
    from dataclasses import replace

    from tourney.config import game_entry
    from tourney.engine import registry as games
    from tourney.engine.options import variants

    entry = game_entry(name, players, rules)
    game = games.of(entry)
    if not game.options_combine:
        return [entry]
    fixed = {option: entry.rules[option] for option in rules}
    return [replace(entry, players=size, rules=options) for size, options in variants(game, players, fixed)]
