from pathlib import Path

import click


@click.command("proto")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Write the proto files, for a bot in any language.

    They go into DIR/tourney/v1, so DIR is the import path for protoc or buf.
    """
    from tourney._text import printable
    from tourney.tools.scaffold import write_proto

    for path in write_proto(folder):
        click.echo(printable(str(path)))
