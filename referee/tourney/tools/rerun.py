"""Plays one match of a run again, and says how it went beside the first time."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from tourney._errors import BotFailure, InputError
from tourney._text import command_line
from tourney.botfiles.changes import changed_files, changed_settings
from tourney.botfiles.copies import Copies
from tourney.config.model import Bot
from tourney.engine.base import CHANCE
from tourney.engine.replay import Replay, scores_of
from tourney.intake.arguments import read_again
from tourney.intake.positions import starter_of
from tourney.model import Start
from tourney.runner.options import Options
from tourney.runner.start import start_one
from tourney.store import RunReader
from tourney.store.selection import require_move
from tourney.v1.record_pb2 import MatchRecord
from tourney.worker.messages import Debugging


def rerun(
    run: RunReader,
    match: int,
    out: Path | None,
    options: Options,
    *,
    as_played: bool = False,
    sandbox: bool | None = None,
    pause_at: int | None = None,
) -> Path:
    """Play the match as a new run, with the bots as they are now or, with `as_played`, from their copies."""
    result, record, config = run.result(match), run.record(match), run.config
    run.require_same_rules(record.game)
    if run.is_public:
        raise InputError(f"{run.path} is a published copy, which has no bots to play with.")
    if run.hides_seed:
        raise InputError("this run's seed is secret until it ends, so its matches cannot be rerun yet.")
    entry = config.games[result.game]
    if entry.start:
        steps = starter_of(entry).indexes_of(step.choice for step in Replay(record) if step.in_start)
        entry = replace(entry, start=Start.from_steps([steps]))
    seated = [config.bots[bot] for bot in result.bots]
    bots = [_as_played(run, bot) if as_played else _as_now(run, bot, options) for bot in seated]
    options = _for_debugging(options, bots, record, pause_at, f"{run.path}:{match}")
    one_match = replace(
        config,
        name=f"{config.name}-match-{match}",
        games=(entry,),
        seed=run.seed_of(match),
        bots=tuple(replace(bot, games=(entry.name,)) for bot in bots),
        contest=False,
        left_out=(),
    )
    if sandbox is False:
        one_match = replace(one_match, sandbox=False, no_sandbox=True)
    copy = config.policy.bots_are_entries or any(_is_copied(run, bot.name) for bot in seated)
    return start_one(one_match, out, options, deal=result.deal, redeal=record.redeal, copy=copy)


def _for_debugging(
    options: Options, bots: Sequence[Bot], record: MatchRecord, pause_at: int | None, stored_match: str
) -> Options:
    """Add the pause. A bot on stdio is started even if it is attached, so by default it waits at once."""
    first = record.start_moves + 1
    if pause_at is not None:
        if not options.attach:
            raise InputError("--pause-at waits for a debugger, so name the bot to debug with --attach.")
        # A forfeit leaves one more move unanswered.
        if not (record.faults and pause_at == len(record.thinking_us) + 1):
            require_move(record, pause_at, first=first)
    by_pid = tuple(bot.name for bot in bots if bot.name in options.attach and bot.protocol == "stdio")
    if pause_at is None and not by_pid:
        return options
    attach = [name for name in options.attach if name not in by_pid]
    replay = Replay(record)
    for _ in replay:
        pass
    events = tuple(map(replay.game.encode_event, replay.state.events))
    debugging = Debugging(pause_at or first, by_pid, stored_match, events)
    return replace(options, attach=attach, debugging=debugging)


def compare_rerun(run: RunReader, match: int, again: RunReader) -> Iterator[str]:
    before, now = run.record(match), again.record(1)
    pairs = zip((run.config.bots[bot] for bot in run.result(match).bots), again.config.bots, strict=True)
    differing = {old.name: found for old, new in pairs if (found := _differences(run, old, again, new))}
    for name, differences in differing.items():
        yield f"{name} differs from the bot that played: {'; '.join(differences)}."
    if any(_is_copied(run, name) for name in differing):
        yield "These are not the files that played. To rerun with those:"
        yield "  " + command_line("tourney", "rerun", run.path, match, "--as-played")
    yield f"Before: {_outcome(before)}"
    yield f"Now:    {_outcome(now)}"
    moves = ([step.choice for step in Replay(record) if step.seat != CHANCE] for record in (before, now))
    parting = next((n for n, (old, new) in enumerate(zip_longest(*moves), 1) if old != new), None)
    yield f"The two first differ at move {parting}." if parting else "Every move was the same."
    for fault in again.result(1).faults:
        yield f"{now.bots[fault.seat]} faulted ({fault.kind}): {fault.detail}"


def _is_copied(run: RunReader, name: str) -> bool:
    if run.catalogue.is_league:
        return any(bot.name == name and bot.dir for bot in run.config.bots)
    return name in run.facts.copied


def _as_now(run: RunReader, bot: Bot, options: Options) -> Bot:
    has_copy = Copies(run.path, run.config).has(bot)
    if has_copy and not os.path.exists(bot.source or bot.dir):  # noqa: PTH110
        options.observer.warn(f"{bot.source or bot.dir} is gone, so {bot.name} plays from its copy.")
        return _as_played(run, bot)
    try:
        return read_again(bot, run.config)
    except InputError as error:
        offer = " To rerun with the files that played, give --as-played." if has_copy else ""
        raise InputError(f"{error}{offer}") from None


def _as_played(run: RunReader, bot: Bot) -> Bot:
    if not bot.dir:
        return bot
    if not _is_copied(run, bot.name):
        raise InputError(f"{run.path} has no copy of {bot.name}. Only contests and leagues keep copies.")
    try:
        return Copies(run.path, run.config).stored(bot)
    except BotFailure as failure:
        raise InputError(f"{bot.name}: {failure.reason}") from None


def _differences(run: RunReader, old: Bot, again: RunReader, new: Bot) -> list[str]:
    """Return phrases for what changed in a bot between a run and its rerun.

    A run that stores no versions knows its bots only by their settings and their fingerprints.
    """
    if old.house or old.remote:
        return ["its weights changed"] if old.version not in ("", new.version) else []
    if run.facts.programs.get(old.name, {}).items() <= again.facts.programs.get(new.name, {}).items():
        if old.version == new.version:
            return []
        found = []
    else:
        found = ["its built program changed"]
    found += changed_settings(old, new)
    hashes = Copies(run.path, run.config).hashes(old), Copies(again.path, again.config).hashes(new)
    if hashes[0] is not None and hashes[1] is not None:
        found += changed_files(hashes[0], hashes[1])
    elif run.fingerprints[old.name] != again.fingerprints[new.name]:
        found.append("its sources changed")
    return found or (["its files changed"] if old.version else [])


def _outcome(record: MatchRecord) -> str:
    faulted, scores = {fault.seat for fault in record.faults}, scores_of(record)
    seats = sorted(range(len(record.bots)), key=record.ranks.__getitem__)
    return ", ".join(
        f"{record.ranks[seat]}. {record.bots[seat]} ({'fault' if seat in faulted else scores[seat]})"
        for seat in seats
    )
