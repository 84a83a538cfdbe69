"""Makes the bots ready to play: copies or hashes them, builds them, and leaves out those that fail."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tourney._errors import BotFailure, InputError
from tourney._text import counted, gist, listed
from tourney.botfiles.copies import Copies
from tourney.botfiles.manifest import manifest_of, trust_in
from tourney.botfiles.versions import fingerprint, program_hashes, version_in
from tourney.botfiles.watch import CodeWatch
from tourney.config.model import Bot, Config, LeftOut
from tourney.engine import registry as games
from tourney.process.build import build, require_sandbox
from tourney.runner.options import Options
from tourney.runner.supervisor import Supervisor
from tourney.sandbox.settings import hidden_paths
from tourney.store import RunWriter

HELD = "It is late. It is kept, and plays only if the organiser admits it."

Failures = Mapping[int, str]
"""For a bot, why it cannot play."""


class Ready(NamedTuple):
    """A bot that is built and ready to play."""

    entered: Bot
    """The bot with its version, as the run stores it."""
    playing: Bot
    """The bot as it is started. A copy is started from another folder."""
    fingerprint: str
    programs: dict[str, str]
    """The hashes of the programs that the bot's build made in place."""


class Lineup(NamedTuple):
    """The bots that can play, in a config that lists the others as left out."""

    config: Config
    bots: list[Ready]

    @property
    def playing(self) -> Config:
        return replace(self.config, bots=tuple(bot.playing for bot in self.bots))

    @property
    def fingerprints(self) -> dict[str, str]:
        return {bot.entered.name: bot.fingerprint for bot in self.bots}

    @property
    def programs(self) -> dict[str, dict[str, str]]:
        return {bot.entered.name: bot.programs for bot in self.bots if bot.programs}

    @property
    def copied(self) -> list[str]:
        return [bot.entered.name for bot in self.bots if bot.entered.dir != bot.playing.dir]


class Builder:
    """Builds the bots of one config. With a `home`, a run or a league, it builds copies there."""

    def __init__(self, config: Config, options: Options, home: Path | None = None) -> None:
        self._config = config
        self._options = options
        self._home = home
        self._built: set[object] = set()
        if config.needs_sandbox and not options.cluster:
            require_sandbox()

    @property
    def copies(self) -> Copies:
        assert self._home
        return Copies(self._home, self._config)

    def in_place(self, bot: Bot) -> Ready:
        """Build and hash a bot in its own folder. Raises BotFailure."""
        self.build(bot)
        entered = replace(bot, version=version_in(self._config, bot))
        programs = program_hashes(bot) if self._builds(bot) else {}
        return Ready(entered, entered, fingerprint(bot), programs)

    def as_copy(self, bot: Bot) -> Ready:
        """Copy a bot into the run or the league, and build the copy. Raises BotFailure."""
        entered = self.copies.add(bot)
        sources = fingerprint(self.copies.stored(entered), trust_in(self._config, bot))
        return Ready(entered, self.playable(entered), sources, {})

    def playable(self, copied: Bot) -> Bot:
        """Return a bot that has a copy as it is started, building it if need be. Raises BotFailure."""
        if self._options.cluster:
            return self.copies.stored(copied)
        self._built.clear()
        return self.copies.playable(copied, self.build)

    def build(self, bot: Bot) -> None:
        job = bot.dir, bot.build, tuple(sorted(bot.env.items()))
        if self._builds(bot) and job not in self._built:
            config = self._config
            self._options.observer.status(f"Building {bot.name}")
            hidden = hidden_paths(config, self._home)
            build(bot, sandbox=config.sandboxes(bot), network=config.build_network, hidden=hidden)
            self._built.add(job)

    def _builds(self, bot: Bot) -> bool:
        # Each worker of a cluster builds the bots when they are first tried.
        return bool(bot.build) and not self._options.cluster and bot.name not in self._options.attach


def line_up(config: Config, options: Options, run: Path | None = None) -> Lineup:
    """Make every bot ready, in place or, with a `run`, as a copy in that folder.

    A contest leaves out the entries that cannot be read, built or started. Any other run is refused.
    """
    for warning in dict.fromkeys(filter(None, (games.of(entry).warning for entry in config.games))):
        options.observer.warn(warning)
    builder = Builder(config, options, run)
    ready, failures, kinds = {}, {}, {}
    for index, bot in enumerate(config.bots):
        for warning in [*entry_warnings(bot, config), *[HELD] * bot.is_held]:
            options.observer.warn(f"{bot.name}: {warning}")
        try:
            as_copy = run and bot.name not in options.attach and _can_be_copied(bot, config)
            ready[index] = builder.as_copy(bot) if as_copy else builder.in_place(bot)
        except BotFailure as failure:
            failures[index], kinds[index] = failure.reason, failure.kind
    if config.policy.leaves_out_failures or failures:
        bots = tuple(ready[index].playing if index in ready else bot for index, bot in enumerate(config.bots))
        ours = [i for i in ready if not bots[i].remote and bots[i].name not in options.attach]
        one_worker = Options(workers=1, cluster=options.cluster, pool=options.pool)
        with Supervisor(replace(config, bots=bots), run, one_worker) as supervisor:
            failures |= supervisor.try_bots(ours, options.observer.idle)
    if not config.policy.leaves_out_failures:
        refuse(config, failures)
    left_out = [
        LeftOut(
            bot.name,
            public_reason(bot, failures[index], run),
            kinds.get(index, "start"),
            bot.sender,
            bot.receipt,
        )
        for index, bot in enumerate(config.bots)
        if index in failures
    ]
    for entry in (*config.notably_left_out, *left_out):
        options.observer.warn(f"{entry.name} is left out: {gist(entry.reason)}")
    late_attempts = {bot.name for bot in config.bots if bot.attempt_of}
    left_out = [entry for entry in left_out if entry.name not in late_attempts]  # These are no entrants.
    playing = [bot for index, bot in ready.items() if index not in failures]
    entered = tuple(bot.entered for bot in playing)
    return Lineup(replace(config, bots=entered, left_out=(*config.left_out, *left_out)), playing)


def entry_warnings(bot: Bot, config: Config) -> list[str]:
    """Return what is odd about a contest's entry, though it plays."""
    skipped = [entry.name for entry in config.games if entry.name not in bot.games]
    if not config.policy.bots_are_entries or bot.house or not skipped:
        return list(bot.warnings)
    return [
        *bot.warnings,
        f"It skips {listed(skipped)}, which its `games` leave out. That counts 0 in grades.",
    ]


def with_versions(config: Config) -> Config:
    """Fill in the versions of bots that play in place. Files that were not touched are not read again."""
    return replace(config, bots=tuple(replace(bot, version=version_in(config, bot)) for bot in config.bots))


def line_up_again(writer: RunWriter, options: Options) -> tuple[Bot, ...]:
    """Make a stored run's bots ready, and return them as they are started."""
    builder = Builder(writer.config, options, writer.path)
    playing, failures = [], {}
    for index, bot in enumerate(writer.config.bots):
        again = _copy_again if bot.name in writer.facts.copied else _build_again
        try:
            playing.append(again(bot, builder, writer, options))
        except BotFailure as failure:
            failures[index] = failure.reason
    refuse(writer.config, failures)
    return tuple(playing)


def refuse(config: Config, failures: Failures) -> None:
    if failures:
        reasons = [
            f"{config.bots[bot].name}: {reason}".replace("\n", "\n    ")
            for bot, reason in sorted(failures.items())
        ]
        raise InputError(
            "\n  ".join([f"{counted(len(failures), 'bot')} cannot play, so nothing was played.", *reasons])
        )


def public_reason(bot: Bot, reason: str, home: Path | None) -> str:
    """Shorten the paths in a reason that will be published, so that they begin at the entry's folder."""
    above = [Path(bot.dir).parent, *(Copies.folders_in(home) if home else ())]
    for folder in sorted(filter(lambda folder: folder.name, above), key=lambda path: -len(path.parts)):
        reason = reason.replace(f"{folder}{os.sep}", "")
    return reason


def _can_be_copied(bot: Bot, config: Config) -> bool:
    """Tell whether a bot's files are all known. Those of a build in a shared folder are not."""
    return bot.owns_dir or (not bot.build and bool(manifest_of(bot, trust_in(config, bot)).files))


def _build_again(bot: Bot, builder: Builder, writer: RunWriter, options: Options) -> Bot:
    """Build a bot in place again, unless its sources and its program are unchanged."""
    if not bot.build:
        return bot
    programs = writer.facts.programs.get(bot.name, {})
    unchanged = not CodeWatch(bot, writer.fingerprints[bot.name], programs).changed()
    try:
        if not (unchanged and programs):
            builder.build(bot)
    except BotFailure as failure:
        if not unchanged:
            raise
        options.observer.warn(f"{bot.name} plays as it was built before, since its {gist(failure.reason)}")
    return bot


def _copy_again(bot: Bot, builder: Builder, writer: RunWriter, options: Options) -> Bot:
    """Return a bot's playable copy. A lost one is made anew, if the original is still the same version."""
    if not builder.copies.has(bot):
        if version_in(writer.config, bot) != bot.version and not options.allow_changed:
            raise BotFailure(
                bot.name,
                f"its copy is gone from {writer.path / 'bots'}, and its own files have changed or moved. "
                "Restore either, or give --allow-changed.",
            )
        if (copied := builder.copies.add(bot)).version != bot.version:
            writer.set_facts(replace(writer.facts, changed=sorted({*writer.facts.changed, bot.name})))
            bots = tuple(copied if other.name == bot.name else other for other in writer.config.bots)
            writer.update(config=replace(writer.config, bots=bots))
            bot = copied
    return builder.playable(bot)
