"""Defines `tourney position`."""

from pathlib import Path

import click

from tourney import _atomic
from tourney._errors import InputError
from tourney._text import printable


@click.command("position")
@click.argument("position")
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="FILE", help="The file to write.  [default: stdout]"
)
def command(position: str, out: Path | None) -> None:
    """Save a position, to analyse it, start from it or keep it as a test.

    The file works without the run.
    """
    from tourney.intake.position_file import file_text, is_position_file, read_position

    saved = read_position(position)
    text = file_text(saved)
    if not out:
        click.echo(text, nl=False)
        return
    try:
        if out.is_file() and out.stat().st_size:
            if not is_position_file(out):
                raise InputError(f"{out} exists, and is no position. Name another file with --out.")
            if out.read_text(encoding="utf-8", errors="replace") != text:
                raise InputError(f"{out} holds another position. Delete it, or name another file with --out.")
        out.parent.mkdir(parents=True, exist_ok=True)
        with _atomic.replacing(out, durable=False) as draft:
            draft.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}. Name another file with --out.") from None
    turn = f"{saved.seats[saved.mover].bot} is to move"
    if saved.played is not None:
        turn += f", and played: {saved.game.describe_moves(saved.state())[saved.played]}"
    click.echo(printable(f"Saved {position} as {out}. {turn}."))
