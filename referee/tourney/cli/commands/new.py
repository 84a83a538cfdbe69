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
@click.option(
    "--protocol",
    type=click.Choice(["grpc", "stdio"], case_sensitive=False),
    default="grpc",
    show_default=True,
    help="How the bot talks. With stdio, C++ needs no gRPC and builds in seconds.",
)
@click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="An event's config. The bot's tournament.yaml gets its games and limits, and nothing else of it.",
)
def command(folder: Path, language: str, protocol: str, config: Path | None) -> None:
    """Write a working bot to start from.

    DIR must be new or empty.
    """
    from tourney._text import command_line, printable
    from tourney.tools.scaffold import starter_for, write_starter

    starter = starter_for(language, protocol)
    write_starter(folder, starter, _kit(config) if config else None)
    lines = [
        f"Wrote a {starter.title} bot. Its play is in {folder / starter.strategy}. Next:",
        f"  {command_line('cd', folder)}",
        "  tourney check ." + " --config tournament.yaml" * bool(config),
        "  tourney run tournament.yaml",
    ]
    click.echo("\n".join(map(printable, lines)))
    if missing := starter.missing_programs():
        click.echo(f"Warning: not on the PATH: {', '.join(missing)}. Install {starter.needs}.", err=True)


def _kit(config: Path) -> dict[Path, bytes]:
    from tourney.intake.loading import read_event
    from tourney.intake.starts import with_starts
    from tourney.tools.kit import kit_files

    return kit_files(with_starts(*read_event(config)))
