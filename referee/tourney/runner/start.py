"""Starts and resumes runs."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tourney._errors import InputError
from tourney.botfiles.walk import remove_tree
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
    copy: bool = False,
) -> Path:
    """Play a new run, in `out` or a new folder under runs/. With `remember`, it becomes `last`.

    A contest plays copies of its bots, and with `copy` so does any other run.
    """
    facts = facts or Facts()
    total = _total(config, facts)
    if out:
        folder.require_unused(out)
    existed = bool(out and out.exists())
    if config.contest or copy:
        # The copies are made and built inside the run, so the run comes first.
        lineup = None
        writer = RunWriter.create(
            out, config, {}, total, remember=False, facts=replace(facts, admitting=True)
        )
    else:
        lineup = prepare.line_up(config, options)
        facts = replace(facts, programs=lineup.programs)
        writer = RunWriter.create(out, lineup.config, lineup.fingerprints, total, remember=False, facts=facts)
    begun = False
    try:
        with writer:
            playing = (lineup or _admit(writer, options)).playing
            with Supervisor(playing, writer.path, options) as supervisor:
                _try_bots(playing, supervisor)
                begun = True
                if remember:
                    folder.remember_as_last(writer.path)
                Loop(writer, supervisor, options, until).play()
    finally:
        if not begun:
            with suppress(OSError):
                for path in list(writer.path.iterdir()) if existed else [writer.path]:
                    remove_tree(path)
    return writer.path


def resume(path: Path, options: Options, *, matches: int | None = None, until: Until | None = None) -> None:
    """Finish a run, after extending it to so many `matches` for each table."""
    with RunWriter.open(path) as writer:
        if writer.facts.published:
            raise InputError(f"{path} is a published copy, which has no bots to play with.")
        writer.require_same_rules()
        if writer.facts.admitting:
            _admit(writer, options)
        config = writer.config if matches is None else _extended(writer, matches)
        total = writer.total if matches is None else plan(config).total
        playing = config
        if unfinished := writer.count() < total or not writer.complete:
            playing = replace(config, bots=prepare.line_up_again(writer, options))
            VersionGuard(writer, options).check(range(len(config.bots)), matches)
        with Supervisor(playing, path, options) as supervisor:
            if unfinished:
                _try_bots(playing, supervisor)
                writer.update(config=replace(config, bots=writer.config.bots), total=total)
            if config.contest:
                draw_afresh(writer)
            Loop(writer, supervisor, options, until).play()


def start_one(
    config: Config,
    out: Path | None,
    options: Options,
    *,
    deal: int = 0,
    redeal: int = 0,
    remember: bool = True,
    copy: bool = False,
) -> Path:
    """Play a run of one match of the config's only game entry, with its bots seated in their order."""
    config = replace(config, schedule=Schedule(), matches=1)
    facts = Facts(only_deal=deal, redeal=redeal)
    return start(config, out, options, facts=facts, remember=remember, copy=copy)


def _total(config: Config, facts: Facts) -> int:
    planned = plan(config).total
    return planned if facts.only_deal is None else 1


def _admit(writer: RunWriter, options: Options) -> prepare.Lineup:
    """Copy and build the bots in the run's folder, and store those that can play as the run's bots."""
    lineup = prepare.line_up(writer.config, options, writer.path)
    writer.update(lineup.config, lineup.fingerprints, _total(lineup.config, writer.facts))
    writer.set_facts(replace(writer.facts, admitting=False, copied=lineup.copied, programs=lineup.programs))
    return lineup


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
