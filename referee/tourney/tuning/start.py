"""Starts and resumes tunings: a probe, the search, and the closing duel."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from tourney._errors import InputError, TourneyError
from tourney._file_names import DATABASE
from tourney.botfiles.freeze import freeze
from tourney.config import Bot
from tourney.config.model import secret_seed
from tourney.intake.arguments import with_params
from tourney.ratings import DEFAULT_ERROR, DEFAULT_MARGIN
from tourney.report.duel import duel_summary
from tourney.runner import prepare
from tourney.runner import start as runs
from tourney.runner.duel import Duel
from tourney.runner.duel_setup import new_duel, start_duel
from tourney.runner.moves import after_moves, find_moves
from tourney.runner.open_pool import with_pool
from tourney.runner.options import Options
from tourney.runner.unstored import UnstoredMatches
from tourney.runner.version_guard import VersionGuard
from tourney.store import RunReader
from tourney.store import folder as run_folder
from tourney.store.database import unwritable
from tourney.store.lock import locked
from tourney.tuning import folder
from tourney.tuning.console import TuningConsole
from tourney.tuning.folder import Tuning, TuningSettings
from tourney.tuning.probe import probed
from tourney.tuning.search import Search
from tourney.tuning.setup import check_budget

_SMALLEST_DUEL_CAP = 2000


def start(settings: TuningSettings, out: Path | None, console: TuningConsole, options: Options) -> Path:
    """Play a new tuning, in `out` or a new folder under runs/. It becomes `last`."""
    if out:
        run_folder.require_unused(out)
    with with_pool(settings.table, options) as options:
        lineup = prepare.line_up(settings.table, options)
        settings = probed(replace(settings, table=lineup.config, fingerprints=lineup.fingerprints), options)
        try:
            path = out or run_folder.numbered_folder(settings.config.name)
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise unwritable(out or Path("runs"), error) from None
        with locked(path):
            run_folder.require_unused(path)  # Another process may have been quicker to the lock.
            tuning = Tuning(path, settings)
            tuning.save(settings)
            run_folder.remember_as_last(path)
            _copy_if_needed(settings.config.bots[0], path)
            _finish(tuning, console, options, guard_of(tuning, options))
    return path


def resume(path: Path, console: TuningConsole, options: Options, matches: int | None = None) -> None:
    """Finish a tuning. `matches`, or `options.seconds` after a search that has ended, extend it."""
    check_budget(matches)
    if options.attach:
        raise InputError("a tuning starts all its bots itself, so it does not take --attach.")
    with folder.opened(path) as tuning:
        _follow_moves(tuning)
        settings = tuning.settings
        if matches is not None:
            if matches < tuning.matches:
                raise InputError(f"this tuning has played {tuning.matches:,} matches. Give --matches more.")
            tuning.settings = replace(settings, matches=matches, seconds=None)
        elif options.seconds and tuning.budget_is_spent:
            tuning.settings = replace(settings, matches=None, seconds=tuning.seconds + options.seconds)
        with with_pool(settings.table, options) as options:
            guard = guard_of(tuning, options)
            if not (tuning.budget_is_spent and _duel_has_begun(tuning)):
                guard.check_all(tuning.settings.matches)
                lineup = prepare.line_up(settings.table, options)
                tuning.save(replace(tuning.settings, table=lineup.config, fingerprints=lineup.fingerprints))
            _finish(tuning, console, options, guard)


def _follow_moves(tuning: Tuning) -> None:
    """Store the new paths of the bots, if they were moved along with the tuning."""
    settings = tuning.settings
    if moves := find_moves(settings.table, settings.fingerprints, tuning.path):
        config, table = after_moves(settings.config, moves), after_moves(settings.table, moves)
        tuning.save(replace(settings, config=config, table=table))


def _finish(tuning: Tuning, console: TuningConsole, options: Options, guard: VersionGuard) -> None:
    console.tuning_began(tuning)
    settings = tuning.settings
    if not tuning.budget_is_spent:
        unstored = UnstoredMatches(settings.table, options, luck=settings.luck)
        with guard.watching():
            try:
                Search(tuning, unstored, options, partial(guard.check, matches=settings.matches)).play()
            finally:
                unstored.close(hurry=True)
    console.search_ended()
    _close(tuning, console, replace(options, seconds=options.seconds or settings.seconds))


def _close(tuning: Tuning, console: TuningConsole, options: Options) -> None:
    """Play the estimate against the start, on deals that no search and no earlier duel has seen."""
    config, path = tuning.settings.config, tuning.duel_path
    number = path.name.removeprefix("duel-")
    seed = int.from_bytes(sha256(f"{config.seed} {number}".encode()).digest()[:16])
    if config.policy.secret_seed:
        seed = secret_seed()  # The tuning's own seed is shown.
    bots = (with_params(config.bots[0], tuning.params), *config.bots[1:])
    cap = min(max(2 * tuning.matches, _SMALLEST_DUEL_CAP), 10**9)
    duel = new_duel(config, DEFAULT_MARGIN, DEFAULT_ERROR, tuning.settings.luck and None)
    with console.for_duel(duel) as duel_console:
        options = replace(options, observer=duel_console)
        try:
            if _duel_has_begun(tuning):
                runs.resume(path, options, until=duel.follow)
            else:
                start_duel(duel, replace(config, bots=bots, seed=seed), cap, path, options, remember=False)
        except BaseException:
            if duel.verdict.matches:
                _save_verdict(tuning, duel)
            raise
    _save_verdict(tuning, duel)


def _save_verdict(tuning: Tuning, duel: Duel) -> None:
    with RunReader(tuning.duel_path) as run:
        tuning.save_verdict(duel_summary(duel, run))


def _copy_if_needed(bot: Bot, tuning: Path) -> None:
    """Copy a bot that needs keys of a config into the tuning, since the printed commands take a folder."""
    keys = {key.partition(".")[0] for key in bot.overrides}
    needs_keys = keys & {"command", "python", "build", "env"} or (bot.owns_dir and "script" in keys)
    if needs_keys or not bot.source:
        with suppress(TourneyError):
            freeze(bot, tuning / folder.BOT_COPY, ())


def _duel_has_begun(tuning: Tuning) -> bool:
    return (tuning.duel_path / DATABASE).is_file()


def guard_of(tuning: Tuning, options: Options) -> VersionGuard:
    """Return the guard that stops the search if a bot's files change."""
    table = tuning.settings.table
    # Of a bot's copies in several seats, the first is watched.
    bots = {(bot.dir, bot.script, bot.command): bot for bot in reversed(table.bots) if bot.dir}
    watched = replace(table, bots=tuple(bots.values()))
    return VersionGuard(watched, tuning.path, options, tuning.settings.fingerprints, {})
