"""Starts, resumes and repeats runs."""

import shutil
from dataclasses import replace
from pathlib import Path

from tourney._errors import InputError
from tourney.config.model import Config, Schedule
from tourney.runner import prepare
from tourney.runner.ledger import Until
from tourney.runner.loop import Loop, draw_afresh
from tourney.runner.options import Options
from tourney.runner.supervisor import Supervisor
from tourney.runner.version_guard import VersionGuard
from tourney.schedule import extend, plan
from tourney.store import Facts, RunReader, RunWriter, folder


def start(
    config: Config,
    out: Path | None,
    options: Options,
    *,
    facts: Facts | None = None,
    until: Until | None = None,
    remember: bool = True,
) -> Path:
    """Play a new run, in `out` or a new folder under runs/. With `remember`, it becomes `last`."""
    facts = facts or Facts()
    plan(config)
    if out:
        folder.require_unused(out)
    failures = prepare.build_bots(config, options)
    if config.contest:
        config = _admit_entries(prepare.leave_out(config, failures, options), options)
    elif failures:
        prepare.refuse(config, {**failures, **_try_elsewhere(config, failures, options)})
    total = plan(config).total if facts.only_deal is None else 1
    existed = bool(out and out.exists())
    writer = RunWriter.create(out, config, prepare.fingerprints(config), total, remember=False, facts=facts)
    begun = False
    try:
        with writer, Supervisor(config, writer.path, options) as supervisor:
            _try_bots(config, supervisor)
            begun = True
            if remember:
                folder.remember_as_last(writer.path)
            Loop(writer, supervisor, options, until).play()
    finally:
        if not begun:
            shutil.rmtree(writer.path, ignore_errors=True)
            if existed:
                writer.path.mkdir(exist_ok=True)
    return writer.path


def resume(path: Path, options: Options, *, matches: int | None = None, until: Until | None = None) -> None:
    """Finish a run, after extending it to so many `matches` for each table."""
    with RunWriter.open(path) as writer:
        writer.require_same_rules()
        config = writer.config if matches is None else _extended(writer, matches)
        total = writer.total if matches is None else plan(config).total
        with Supervisor(config, path, options) as supervisor:
            if writer.count() < total or not writer.complete:
                prepare.refuse(config, prepare.build_bots(config, options))
                VersionGuard(writer, options).check(range(len(config.bots)), matches)
                _try_bots(config, supervisor)
                writer.update(config=config, total=total)
            if config.contest:
                draw_afresh(writer)
            Loop(writer, supervisor, options, until).play()


def rerun(path: Path, match: int, out: Path | None, options: Options) -> Path:
    """Play one match of a run again, as a new run, with the bots as they are now."""
    with RunReader(path) as reader:
        result, record, config = reader.result(match), reader.record(match), reader.config
        reader.require_same_rules(record.game)
        if reader.public_seed is None:
            raise InputError("a contest's seed is secret until it ends, so its matches cannot be rerun yet.")
    entry = config.games[result.game]
    one_match = replace(
        config,
        name=f"{config.name}-match-{match}",
        games=(entry,),
        bots=tuple(replace(config.bots[bot], games=(entry.name,)) for bot in result.bots),
        contest=False,
        left_out=(),
    )
    return start_one(one_match, out, options, deal=result.deal, redeal=record.redeal)


def start_one(
    config: Config,
    out: Path | None,
    options: Options,
    *,
    deal: int = 0,
    redeal: int = 0,
    remember: bool = True,
) -> Path:
    """Play a run of one match of the config's only game entry, with its bots seated in their order."""
    config = replace(config, schedule=Schedule(), matches=1)
    return start(config, out, options, facts=Facts(only_deal=deal, redeal=redeal), remember=remember)


def _extended(run: RunReader, matches: int) -> Config:
    if run.facts.only_deal is not None:
        raise InputError(f"{run.path} is a single match, and cannot be extended.")
    if run.config.contest and run.complete:
        raise InputError(
            "this contest has ended and its seed is public, so it cannot be extended. Start a new one."
        )
    return extend(run.config, matches)


def _try_bots(config: Config, supervisor: Supervisor) -> None:
    # A contest's entries were tried when they were admitted. From then on, not to start is a fault.
    prepare.refuse(config, supervisor.try_bots(() if config.contest else range(len(config.bots))))


def _admit_entries(config: Config, options: Options) -> Config:
    return prepare.leave_out(config, _try_elsewhere(config, {}, options), options)


def _try_elsewhere(config: Config, skipped: prepare.Failures, options: Options) -> prepare.Failures:
    """Start the bots once, outside any run."""
    ours = [
        index
        for index, bot in enumerate(config.bots)
        if index not in skipped and not bot.remote and bot.name not in options.attach
    ]
    with Supervisor(config, None, Options(workers=1, cluster=options.cluster)) as supervisor:
        return supervisor.try_bots(ours)
