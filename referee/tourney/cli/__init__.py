"""Defines the `tourney` command. Each module of `commands` holds one subcommand, under the name `command`."""

import atexit
import faulthandler
import gc
import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from tourney import __version__
from tourney._errors import TourneyError
from tourney._outputs import mark_redirected_output
from tourney._text import did_you_mean, printable
from tourney.cli import commands, streams
from tourney.cli.options import game_file_option

INTERRUPTED = 130
_LISTINGS = ("export", "matches")
"""The commands that may stop when the reader has seen enough, as in `tourney matches last | head`."""
_REPLAYING = {"export", "log", "matches", "profile", "publish", "ratings", "report", "verify", "view"}
_REPLAYING |= {"analyse", "grades", "league", "position", "rerun", "resume", "serve"}
"""The commands that may need the code of a stored run's game, and so take --game-file."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            ctx.fail(f"No such command {cmd_name!r}.{did_you_mean(cmd_name, names)}")
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        if cmd_name in _REPLAYING:
            for each in command.commands.values() if isinstance(command, click.Group) else [command]:
                each.params = list(dict.fromkeys([*each.params, game_file_option]))
        return command

    def main(self, *arguments: Any, **options: Any) -> Any:
        # Looking for garbage among the modules, as they load and again at exit, costs up to 0.1 s.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        try:
            mark_redirected_output()
            streams.protect()
            try:
                return super().main(*arguments, **options)
            finally:
                streams.finish()
        except streams.ReaderLeft:
            sys.exit(0)
        except (TourneyError, OSError) as error:
            click.echo(f"Error: {printable(_explain(error), keep_lines=True)}", err=True)
            sys.exit(error.exit_code if isinstance(error, TourneyError) else 1)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


def _explain(error: TourneyError | OSError) -> str:
    text = str(error)
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    try:
        Path.cwd()
    except FileNotFoundError:
        return f"the working directory has been deleted. Change to another, and try again.\n{text}"
    return text


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="tourney")
def main() -> None:
    """Run tournaments between game-playing programs.

    RUN is a run's or a league's folder, or `last` for the newest run started from this directory.
    POSITION is RUN:MATCH:MOVE, the moment before that move, or a file from `tourney position`.
    GAME is a name from `tourney game list`, a Python file or openspiel:NAME.
    BOT is a house bot's name, a Python file or a folder with a bot.yaml.
    """
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
    # As numpy loads, a thread on each core would spin for some time, while workers and bots need the cores.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    # A game may crash in compiled code here too, as while a match is replayed. This shows the game's line.
    if sys.platform != "win32":  # Windows reports harmless exceptions as well.
        faulthandler.enable(2, all_threads=False)
    if click.get_current_context().invoked_subcommand in _LISTINGS:
        streams.stop_when_the_reader_leaves()
