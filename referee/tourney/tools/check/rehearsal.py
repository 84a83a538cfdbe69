"""Reads, copies, builds and plays a bot as a config's contest would, for `tourney check --config`.

The bot plays each game from every seat. What would cost nothing in the contest is only a warning.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from tourney._errors import BotFailure, InputError, TourneyError
from tourney._text import gist, listed
from tourney.botfiles.copies import Copies
from tourney.botfiles.walk import remove_tree
from tourney.config.model import Bot, Config
from tourney.config.places import Place
from tourney.intake.bot_list import patterns_of, single_bot
from tourney.intake.bots import Context
from tourney.intake.loading import read_event
from tourney.intake.sandboxed_copies import lies_in_sandboxed_copy
from tourney.process.build import build, require_sandbox
from tourney.runner.prepare import entry_warnings, public_reason
from tourney.tools.check.exercises import CheckedGame
from tourney.tools.check.steps import StepResult, examine

_MOST_NAMED = 5
_WHERE_TO_WRITE = (
    "In the contest's sandbox its folder is read-only, so such a write raises an error. "
    "Write under /tmp, which is not kept, or hand in the finished file."
)


def rehearse(
    argument: str, file: Path, report: Callable[[StepResult], None], *, sandbox: bool | None = None
) -> str:
    """Check a bot as one of the config's, and return its name. The config's own bots need not be at hand."""
    config, form, place = read_event(file, sandbox)
    scratch = Path(mkdtemp(prefix="tourney-"))
    try:
        # The keys of the config's first pattern hold for every entry.
        pattern = next(iter(patterns_of(form.bots, place)), None)
        try:
            bot = single_bot(argument, Place(Path.cwd()), replace(Context.of(config), home=scratch), pattern)
        except InputError as error:
            if not config.policy.leaves_out_failures or not os.path.lexists(argument):
                raise
            report(StepResult("is a valid entry", "failed", f"{error}\nThe contest would leave it out."))
            return Path(argument).name
        if bot.remote:
            raise InputError(f"{bot.name} is remote, and only a bot that tourney can start can be checked.")
        if config.policy.bots_are_entries:
            report(StepResult("is a valid entry", "ok", _what_runs(bot)))
        for warning in entry_warnings(bot, config):
            report(StepResult("plays as it is meant to", "warning", warning))
        if not config.no_sandbox and lies_in_sandboxed_copy(bot):
            require_sandbox()  # Only one's own entry is rehearsed on a machine that has none.
        _play(bot, config, scratch, report)
        return bot.name
    finally:
        remove_tree(scratch)


def _play(bot: Bot, config: Config, scratch: Path, report: Callable[[StepResult], None]) -> None:
    sandboxed = config.sandboxes(bot) and _has_sandbox(report)
    make = partial(build, sandbox=sandboxed, network=config.build_network)
    try:
        playing = bot
        if (config.policy.bots_are_entries or config.sandboxes(bot)) and bot.dir:
            copies = Copies(scratch, config)
            playing = copies.playable(copies.add(bot), make)
        else:
            make(bot)
    except BotFailure as failure:
        step = "builds" if failure.kind == "build" else "can be copied"
        report(StepResult(step, "failed", public_reason(bot, failure.reason, scratch)))
        return
    report(StepResult("builds", "ok", "" if bot.build else "it has no build step"))
    if watches := config.sandboxes(bot) and not sandboxed and bool(bot.dir):
        playing = replace(playing, env={**playing.env, "PYTHONDONTWRITEBYTECODE": "1"})
    before = _stamps(playing) if watches else {}
    examine(
        replace(config, bots=(playing,), sandbox=sandboxed, no_sandbox=not sandboxed),
        [CheckedGame(entry, exactly=True) for entry in config.games if entry.name in bot.games],
        lambda finding: report(_explained(finding, bot, scratch)),
        is_rehearsal=True,
    )
    if watches:
        after = _stamps(playing)
        written = sorted(name for name in {*before, *after} if before.get(name) != after.get(name))
        names = listed([name for name in written if not name.endswith("/")] or written, _MOST_NAMED)
        step = "writes nothing into its folder"
        report(
            StepResult(step, "warning", f"It wrote {names}.", _WHERE_TO_WRITE)
            if written
            else StepResult(step, "ok")
        )


def _has_sandbox(report: Callable[[StepResult], None]) -> bool:
    try:
        require_sandbox()
    except TourneyError as error:
        detail = (
            "The contest has a sandbox, and this machine has none. So this check could not try the bot with "
            "read-only files, without the network, without your other files and variables, or under the "
            f"limit on processes.\n{gist(str(error).partition(' To play without')[0])}"
        )
        report(StepResult("runs in the sandbox", "warning", detail, "Check it on Linux with bubblewrap too."))
        return False
    return True


def _explained(finding: StepResult, bot: Bot, scratch: Path) -> StepResult:
    fix = _WHERE_TO_WRITE if "Read-only file system" in finding.detail else finding.fix
    return finding._replace(detail=public_reason(bot, finding.detail, scratch), fix=fix)


def _what_runs(bot: Bot) -> str:
    return f"it runs {Path(os.path.relpath(bot.script, bot.dir)).as_posix()}" if bot.script else ""


def _stamps(bot: Bot) -> dict[str, tuple[int, int]]:
    """Return the time and size of each of a bot's files.

    Folders count too, since they show a file that was made and then removed.
    """
    stamps = {}
    for folder, _, files in os.walk(bot.dir):
        for path in (Path(folder), *(Path(folder, name) for name in files)):
            name, status = path.relative_to(bot.dir).as_posix(), path.lstat()
            stamps[f"{name}/" if path == Path(folder) else name] = status.st_mtime_ns, status.st_size
    return stamps
