from pathlib import Path

import click


@click.command("new")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--lang",
    "language",
    metavar="LANG",
    default="python",
    show_default=True,
    help="python, typescript, go, rust, java or cpp.",
)
def command(folder: Path, language: str) -> None:
    """Write a working bot to start from.

    DIR must be new or empty.
    """
    from tourney._text import command_line, printable
    from tourney.tools.scaffold import starter_for, write_starter

    starter = starter_for(language)
    write_starter(folder, starter)
    lines = [
        f"Wrote a {starter.title} bot. Its play is in {folder / starter.strategy}. Next:",
        f"  {command_line('cd', folder)}",
        "  tourney check .",
        "  tourney run tournament.yaml",
    ]
    click.echo("\n".join(map(printable, lines)))
    if missing := starter.missing_programs():
        click.echo(f"Warning: not on the PATH: {', '.join(missing)}. Install {starter.needs}.", err=True)
