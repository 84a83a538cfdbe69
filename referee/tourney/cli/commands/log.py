"""Defines `tourney log`."""

import click

from tourney._errors import InputError
from tourney.cli import options


@click.command("log")
@options.run_argument
@click.argument("match", type=int)
@click.option(
    "--seat", type=int, metavar="N", help="Show only what this seat could know. Seats count from 0."
)
@click.option("--move", type=int, metavar="N", help="Show only this move, and the view before it.")
def command(run: str, match: int, seat: int | None, move: int | None) -> None:
    """Tell one match, move by move.

    It shows notes, metrics, slow moves, faults and strokes of luck, and marks
    each bot's costliest choices with the better move.
    """
    from tourney._text import listed
    from tourney.report import layout
    from tourney.report.match_log import Story
    from tourney.report.words import WHY_NOT_COUNTED, describe_entry
    from tourney.store.selection import replayable, require_move

    with options.read(run) as reader:
        result = reader.result(match)
        record = replayable(reader, result)
    if seat is not None and seat not in range(len(record.bots)):
        seats = listed([f"{number} ({name})" for number, name in enumerate(record.bots)])
        raise InputError(f"match {match} has no seat {seat}. Its seats are {seats}.")
    title = f"Match {match}: {describe_entry(reader.config.games[result.game])}, deal {result.deal}"
    if reason := reader.not_counted(result):
        title += f". It does not count, since {WHY_NOT_COUNTED[reason]}."
    limits = [None if bot == reader.config.person else reader.config.bots[bot].limits for bot in result.bots]
    if move is not None:
        require_move(record, move)
    story = Story(record, limits, seat, layout.screen_width())
    layout.show(story.lines(title) if move is None else story.one_move(title, move))
