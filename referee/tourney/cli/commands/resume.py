"""Defines `tourney resume`."""

from typing import TYPE_CHECKING

import click

from tourney.cli import options, playing, tunings

if TYPE_CHECKING:
    from tourney.runner.pools.pool import Cluster


@click.command("resume")
@options.run_argument
@click.option(
    "--matches",
    type=click.IntRange(1),
    metavar="N",
    help="Extend to N matches: for each table, for each bot of a sample or a Swiss, or in all for a "
    "duel or a tuning.",
)
@playing.workers_option
@options.format_option("table", "json")
@playing.run_for_option
@playing.attach_option
@playing.allow_changed_option
@playing.cluster_options
def command(
    run: str,
    matches: int | None,
    workers: int | None,
    form: str,
    seconds: float | None,
    attach: tuple[str, ...],
    allow_changed: bool,
    cluster: "Cluster | None",
) -> None:
    """Finish a run or a tuning, or extend it.

    It plays the missing matches, with the stored config and seed.
    """
    from tourney.report.duel import DuelConsole
    from tourney.report.progress import Console
    from tourney.runner.duel import Duel
    from tourney.runner.options import Options
    from tourney.runner.start import resume

    if folder := tunings.find(run):
        from tourney.tuning import start as tuning
        from tourney.tuning.console import TuningConsole

        with playing.watched(watcher := TuningConsole(), form):
            how = Options(watcher, workers, attach, allow_changed, cluster, seconds=seconds)
            tuning.resume(folder, watcher, how, matches)
        tunings.show(folder, form)
        return
    with options.read(run) as reader:
        path, duel = reader.path, Duel.of(reader)
    console = DuelConsole(duel) if duel else Console()
    with playing.watched(console, form, duel):
        how = Options(console, workers, attach, allow_changed, cluster, seconds=seconds)
        resume(path, how, matches=matches, until=duel.follow if duel else None)
    playing.show(path, form, duel)
    if duel and not duel.verdict.meets(duel.settings.require):
        raise SystemExit(1)
