"""Defines `tourney run`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tourney._errors import InputError
from tourney._text import counted, duration, printable
from tourney.cli import options, playing

if TYPE_CHECKING:
    from tourney.runner.dry_run import Forecast
    from tourney.runner.pools.pool import Cluster


@click.command("run")
@click.argument("config", type=click.Path(path_type=Path))
@playing.out_option
@playing.workers_option
@playing.seed_option
@options.no_sandbox_option
@options.format_option("table", "json")
@click.option(
    "--dry-run",
    is_flag=True,
    help="Start every bot, count the matches, and estimate the time from at most 30 seconds of play. "
    "Its JSON has `matches`, `seconds`, `seconds_low`, `seconds_high`, `bots`, `left_out` and "
    "`faults`.",
)
@click.option(
    "--entrants",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help="With --dry-run: estimate each schedule for N entrants, from the config alone.",
)
@playing.run_for_option
@playing.attach_option
@playing.allow_changed_option
@playing.cluster_options
def command(
    config: Path,
    out: Path | None,
    workers: int | None,
    seed: int | None,
    sandbox: bool | None,
    form: str,
    dry_run: bool,
    entrants: int | None,
    seconds: float | None,
    attach: tuple[str, ...],
    allow_changed: bool,
    cluster: "Cluster | None",
) -> None:
    """Play the tournament that CONFIG describes, and rate its bots.

    It first builds the bots and starts each once. If any cannot play, it names them and stores nothing. A
    contest leaves such bots out instead.
    """
    if entrants:
        if not dry_run:
            raise InputError("--entrants is only for an estimate. Add --dry-run.")
        _show_estimate(config, entrants, workers, form)
        return
    if not cluster:
        playing.warm_up()
    from tourney.intake.loading import load
    from tourney.league.final import ranked_league
    from tourney.report.progress import Console
    from tourney.runner.options import Options
    from tourney.runner.start import start

    loaded = load(config, seed=seed, workers=workers, sandbox=sandbox, read_league=ranked_league)
    console = Console()
    how = Options(console, attach=attach, allow_changed=allow_changed, cluster=cluster, seconds=seconds)
    with playing.watched(console, form):
        if dry_run:
            from tourney.runner.dry_run import forecast

            _show_forecast(forecast(loaded, how), form)
            return
        run = start(loaded, out, how)
    playing.show(run, form)


def _show_estimate(file: Path, entrants: int, workers: int | None, form: str) -> None:
    from tourney.intake.loading import load_without_bots
    from tourney.process.capacity import usable_cores
    from tourney.report import estimate as report
    from tourney.report import layout
    from tourney.runner.estimate import estimate

    config, schedule, house_bots = load_without_bots(file)
    found = estimate(config, schedule, entrants + len(house_bots))
    workers = workers or config.workers or usable_cores()
    if form == "json":
        click.echo(json.dumps(report.as_json(found, workers), indent=2))
    else:
        layout.show(report.lines(config, found, workers, layout.screen_width()))


def _show_forecast(forecast: "Forecast", form: str) -> None:
    if form == "json":
        summary = {
            "matches": forecast.matches,
            **dict(
                zip(("seconds", "seconds_low", "seconds_high"), forecast.duration or [None] * 3, strict=True)
            ),
            "bots": [bot.name for bot in forecast.config.bots],
            "left_out": [{"name": entry.name, "reason": entry.reason} for entry in forecast.config.left_out],
            "faults": [{"bot": bot, "kind": kind, "detail": detail} for bot, kind, detail in forecast.faults],
        }
        click.echo(json.dumps(summary, indent=2))
        return
    starting = sum(not bot.remote for bot in forecast.config.bots)
    lines = [f"{counted(starting, 'bot starts', 'bots start')}."]
    lines += [f"{entry.name} would be left out: {entry.reason}" for entry in forecast.config.left_out]
    lines += [f"{bot} faulted in the dry run ({kind}): {detail}" for bot, kind, detail in forecast.faults]
    at_most = "at most " * (forecast.config.schedule.kind == "knockout")
    size = f"The run has {at_most}{counted(forecast.matches, 'match', 'matches')}"
    if forecast.duration is None:
        lines.append(f"{size}. None ended during the dry run, so there is no estimate of the time.")
    else:
        likely, low, high = map(duration, forecast.duration)
        lines.append(f"{size}, and would take from {low} to {high}.")
        lines.append(f"Judged by {counted(forecast.tried, 'match', 'matches')}, about {likely} is likeliest.")
    click.echo(printable("\n".join([*lines, "Nothing was stored."]), keep_lines=True))
