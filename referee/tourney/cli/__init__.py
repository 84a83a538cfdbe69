"""Private. The `tourney` command. Each module of `commands` holds one, under the name `command`."""

import os
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from tourney import __version__
from tourney._errors import TourneyError
from tourney._text import did_you_mean, printable
from tourney.cli import commands

INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            ctx.fail(f"No such command {cmd_name!r}.{did_you_mean(cmd_name, names)}")
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except TourneyError as error:
            click.echo(f"Error: {printable(str(error), keep_lines=True)}", err=True)
            ctx.exit(error.exit_code)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # As in `tourney matches last | head`. Python would fail again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tourney")
def main() -> None:
    """Run tournaments between game-playing programs.

    RUN is a run folder, or `last` for the newest run started from this directory.
    BOT is a house bot's name, a Python file or a folder with a bot.yaml.
    """
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
