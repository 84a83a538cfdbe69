"""Starts and resumes runs."""

import shutil
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from tourney._errors import InputError
from tourney._file_names import SITE_KEY
from tourney.config.model import LEAST_SECRET_SEED, Config, Schedule
from tourney.intake.sandboxed_copies import lies_in_sandboxed_copy
from tourney.runner import prepare
from tourney.runner.discard import discard
from tourney.runner.ledger import Until
from tourney.runner.moves import after_moves, find_moves
from tourney.runner.open_pool import with_pool
from tourney.runner.options import Options
from tourney.runner.rounds import play_run
from tourney.runner.run_sink import draw_afresh
from tourney.runner.supervisor import Supervisor
from tourney.runner.version_guard import VersionGuard
from tourney.schedule import extend, plan
from tourney.store import Facts, RunReader, RunWriter, folder
from tourney.store.aliases import in_secret_order
from tourney.store.rulings import added_fixtures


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
    if facts is None:  # A duel and a single match have facts, and seat their bots as given.
        config, facts = replace(config, bots=in_secret_order(config.bots)), Facts()
    total = _total(config, facts)
    if out:
        folder.require_unused(out)
    existed = bool(out and out.exists())
    # A build must not write into the copy that another contest or league keeps.
    copy = copy or any(
        bot.league or (bot.build and bot.sandbox and lies_in_sandboxed_copy(bot)) for bot in config.bots
    )
    if config.policy.bots_are_entries or copy:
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
        with writer, ExitStack() as pool:
            if config.policy.leaves_out_failures and not (options.pool or options.cluster):
                # The worker that tries the entries then goes on to play, with the bots that it has started.
                options = pool.enter_context(with_pool(config, options, total))
            playing = (lineup or _admit(writer, options)).playing
            guard = VersionGuard.of_run(writer, options)
            with (
                guard.watching(),
                pool.pop_all(),
                Supervisor(playing, writer.path, options, total) as supervisor,
            ):
                _try_bots(playing, supervisor)
                begun = True
                if remember:
                    folder.remember_as_last(writer.path)
                play_run(writer, supervisor, replace(options, check_bots=guard.check), until)
    finally:
        if not begun:
            discard(writer.path, keep_folder=existed)
    return writer.path


def resume(path: Path, options: Options, *, matches: int | None = None, until: Until | None = None) -> None:
    """Finish a run, after extending it to so many `matches` for each table."""
    if folder.is_league(path):
        raise InputError(f"{path} is a league, not a run. Play it with `tourney league play`.")
    with RunWriter.open(path) as writer:
        if writer.facts.published:
            raise InputError(f"{path} is a published copy, which has no bots to play with.")
        writer.require_same_rules()
        _follow_moves(writer)
        if writer.facts.admitting:
            _admit(writer, options)
        config = writer.config if matches is None else _extended(writer, matches)
        added = len(added_fixtures(writer.catalogue.rulings))
        total = writer.total if config is writer.config else plan(config).total + added
        playing, guard = config, VersionGuard.of_run(writer, options)
        if unfinished := writer.count() < total or not writer.complete:
            playing = replace(config, bots=prepare.line_up_again(writer, options))
            guard.check_all(matches)
            if config.policy.secret_seed:
                _hide_remaining_deals(writer)
        with (
            guard.watching(),
            Supervisor(
                replace(playing, seed=writer.current_seed), path, options, total - writer.count()
            ) as supervisor,
        ):
            if unfinished:
                _try_bots(playing, supervisor)
                writer.update(config=replace(config, bots=writer.config.bots), total=total)
            play_run(writer, supervisor, replace(options, check_bots=guard.check), until)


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
    league = next((bot.league for bot in writer.config.bots if bot.league), None)
    if league and (key := Path(league, SITE_KEY)).is_file():
        shutil.copy(key, writer.path)
    lineup = prepare.line_up(writer.config, options, writer.path)
    writer.update(lineup.config, lineup.fingerprints, _total(lineup.config, writer.facts))
    writer.set_facts(replace(writer.facts, admitting=False, copied=lineup.copied, programs=lineup.programs))
    return lineup


def _follow_moves(run: RunWriter) -> None:
    """Store the new paths of the bots that play in place, if they were moved along with the run."""
    in_place = {name: each for name, each in run.fingerprints.items() if name not in run.facts.copied}
    if moves := find_moves(run.config, in_place, run.path):
        run.update(config=after_moves(run.config, moves))


def _extended(run: RunReader, matches: int) -> Config:
    if run.facts.only_deal is not None:
        raise InputError(f"{run.path} is a single match, and cannot be extended.")
    if run.config.policy.bots_are_entries and run.complete:
        raise InputError(
            "this contest has ended and its seed is public, so it cannot be extended. Start a new one."
        )
    return extend(run.config, matches)


def _hide_remaining_deals(run: RunWriter) -> None:
    """Make sure that no bot has seen, or can work out, a deal of the matches that are still to be played."""
    seed = run.current_seed
    if run.hides_seed and seed >= LEAST_SECRET_SEED:
        draw_afresh(run)
    else:
        run.renew_seed()


def _try_bots(config: Config, supervisor: Supervisor) -> None:
    # A contest's entries were tried when they were admitted. From then on, not to start is a fault.
    prepare.refuse(
        config, supervisor.try_bots(() if config.policy.leaves_out_failures else range(len(config.bots)))
    )
