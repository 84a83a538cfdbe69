"""`tourney run`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tourney._text import counted, duration, printable
from tourney.cli import options, playing

if TYPE_CHECKING:
    from tourney.runner.dry_run import Estimate
    from tourney.runner.pools.pool import Cluster


@click.command("run")
@click.argument("config", type=click.Path(path_type=Path))
@playing.out_option
@playing.workers_option
@playing.seed_option
@options.format_option("table", "json")
@click.option("--dry-run", is_flag=True, help="Start every bot, count the matches and estimate the time.")
@playing.run_for_option
@playing.attach_option
@playing.allow_changed_option
@playing.cluster_options
def command(
    config: Path,
    out: Path | None,
    workers: int | None,
    seed: int | None,
    form: str,
    dry_run: bool,
    seconds: float | None,
    attach: tuple[str, ...],
    allow_changed: bool,
    cluster: "Cluster | None",
) -> None:
    """Play the tournament that CONFIG describes, and rate its bots."""
    if not cluster:
        playing.warm_up()
    from tourney.config import load
    from tourney.report.progress import Console
    from tourney.runner.options import Options
    from tourney.runner.start import start

    loaded = load(config, seed=seed, workers=workers)
    console = Console()
    how = Options(console, attach=attach, allow_changed=allow_changed, cluster=cluster, seconds=seconds)
    with playing.watched(console, form):
        if dry_run:
            from tourney.runner.dry_run import estimate

            _show_estimate(estimate(loaded, how), form)
            return
        run = start(loaded, out, how)
    playing.show(run, form)


def _show_estimate(estimate: "Estimate", form: str) -> None:
    if form == "json":
        summary = {
            "matches": estimate.matches,
            "seconds": estimate.seconds,
            "bots": [bot.name for bot in estimate.config.bots],
            "left_out": [{"name": entry.name, "reason": entry.reason} for entry in estimate.config.left_out],
            "faults": [{"bot": bot, "kind": kind, "detail": detail} for bot, kind, detail in estimate.faults],
        }
        click.echo(json.dumps(summary, indent=2))
        return
    starting = sum(not bot.remote for bot in estimate.config.bots)
    lines = [f"{counted(starting, 'bot starts', 'bots start')}."]
    lines += [f"{entry.name} would be left out: {entry.reason}" for entry in estimate.config.left_out]
    lines += [f"{bot} faulted in the trial ({kind}): {detail}" for bot, kind, detail in estimate.faults]
    size = f"The run has {counted(estimate.matches, 'match', 'matches')}"
    if estimate.seconds is None:
        lines.append(f"{size}. None ended during the trial, so there is no estimate of the time.")
    else:
        time = duration(estimate.seconds)
        lines.append(f"{size}, and would take about {time}, judged by {estimate.tried:,} of them.")
    click.echo(printable("\n".join([*lines, "Nothing was stored."]), keep_lines=True))
