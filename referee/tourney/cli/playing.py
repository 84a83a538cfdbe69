"""Holds the options and helpers of the commands that play matches."""

import json
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tourney._text import printable
from tourney.cli import tunings

if TYPE_CHECKING:
    from tourney.report.progress import Console
    from tourney.runner.duel import Duel
    from tourney.store import RunReader

out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder for the results. It must be new or empty.  [default: runs/NAME-N]",
)
workers_option = click.option(
    "--workers",
    type=click.IntRange(1),
    metavar="N",
    help="The number of worker processes.  [default: the config's, or one for each core]",
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0),
    metavar="N",
    help="The seed that fixes the deals.  [default: the config's, or random]",
)


def _seconds(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    from tourney._values import BadValue, seconds

    try:
        return None if text is None else seconds(text)
    except BadValue as error:
        raise click.BadParameter(str(error)) from None


def for_option(help: str, default: str | None = None) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Return the option --for TIME, which fills the parameter `seconds`."""
    return click.option(
        "--for", "seconds", metavar="TIME", default=default, show_default=True, callback=_seconds, help=help
    )


run_for_option = for_option(
    "Stop after this time in play, such as 10m. Deals that have begun are finished. `resume` goes"
    " on from there."
)
FRACTION = click.FloatRange(0, 0.5, min_open=True, max_open=True)
margin_option = click.option(
    "--margin",
    type=FRACTION,
    metavar="X",
    default=0.02,
    show_default=True,
    help="Two bots are even if the score is shown to be this close to 0.5. Half the margin takes about"
    " four times the matches.",
)
max_matches_option = click.option(
    "--max-matches",
    metavar="N",
    type=click.IntRange(1, 10**9),
    default=40_000,
    show_default=True,
    help="The most matches to play in each game.",
)
require_option = click.option(
    "--require",
    type=click.Choice(["stronger", "not-weaker"]),
    help="Exit with 1 unless the new bot is shown to be stronger. `not-weaker` also accepts even.",
)
attach_option = click.option(
    "--attach",
    multiple=True,
    metavar="NAME",
    help="Print this bot's environment, and wait for you to start it, as in a debugger. The bot has no"
    " clock. Repeatable.",
)
allow_changed_option = click.option(
    "--allow-changed", is_flag=True, help="Go on even if a bot's files change, and rate both versions as one."
)


_PEM = click.Path(exists=True, dir_okay=False, path_type=Path)


def cluster_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --cluster and the options for its TLS files to a command, as the one parameter `cluster`."""

    @click.option("--cluster", metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
    @click.option("--cluster-ca", type=_PEM, help="The certificate of the cluster's authority, for TLS.")
    @click.option("--cluster-cert", type=_PEM, help="This client's certificate, for TLS.")
    @click.option(
        "--cluster-key", type=_PEM, help="This client's key, unless the certificate's file holds it."
    )
    @wraps(command)
    def with_cluster(*, cluster: str | None, **arguments: Any) -> None:
        from tourney.runner.pools.pool import Cluster

        files = [arguments.pop(f"cluster_{name}") for name in ("ca", "cert", "key")]
        if any(files) and not cluster:
            raise click.UsageError("The TLS files are for a cluster: give --cluster ADDRESS too.")
        if cluster and arguments["workers"]:
            raise click.UsageError("A cluster has a worker for each of its threads, so leave out --workers.")
        try:
            command(cluster=Cluster(cluster, *files) if cluster else None, **arguments)
        except KeyboardInterrupt:
            if cluster:
                click.echo("To resume on the cluster, give its options again.", err=True)
            raise

    return with_cluster


def warm_up() -> None:
    """Start a worker early, so that it loads its modules while this process does. Call this first of all."""
    from tourney.runner.pools.local import early_worker

    click.get_current_context().with_resource(early_worker())


@contextmanager
def watched(console: "Console", form: str, duel: "Duel | None" = None) -> Iterator[None]:
    """Catch Ctrl-C or SIGTERM during play, and show the run so far with the command that resumes it."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with console:
            yield
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        if console.run:
            show(console.run, form, duel)
        raise


def show(run: Path, form: str, duel: "Duel | None" = None) -> None:
    """Show a run, a league or a tuning that this command has stopped playing."""
    from tourney.cli.options import warn_if_incomplete
    from tourney.store import RunReader

    if tunings.is_tuning(run):
        tunings.show(run, form)
        return
    with RunReader(run) as reader:
        if duel:
            _show_duel(duel, reader, form)
        elif form == "json":
            from tourney.report.summary import summary

            click.echo(json.dumps(summary(reader), indent=2))
            warn_if_incomplete(reader, has_stopped=True)
        else:
            from tourney.report.terminal import show_run

            show_run(reader, has_stopped=True)


def _show_duel(duel: "Duel", run: "RunReader", form: str) -> None:
    from tourney.report.duel import duel_summary, next_step, verdict_sentence
    from tourney.report.words import about_faults

    for remark in about_faults(run):
        click.echo(printable(f"{remark.text}\n  {remark.command}".rstrip(), keep_lines=True), err=True)
    click.echo(printable(next_step(duel, run)), err=True)
    if form == "json":
        click.echo(json.dumps(duel_summary(duel, run), indent=2))
    else:
        click.echo(printable(verdict_sentence(duel, run)))
