"""Turns bots into versions of a league, and retires versions."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tourney._errors import BotFailure, InputError
from tourney._text import gist
from tourney._values import BadValue
from tourney.botfiles.copies import Copies, folder_name
from tourney.botfiles.sources import contents, trust_in
from tourney.botfiles.versions import fingerprint, version_in
from tourney.config.arguments import bot_from_argument, with_params
from tourney.config.model import Bot, LeftOut
from tourney.config.names import folded, read_name
from tourney.config.unpacked import is_being_written, is_unpacked
from tourney.league.settings import Settings
from tourney.runner.options import Observer, Options
from tourney.runner.prepare import Builder, entry_warnings, public_reason
from tourney.runner.supervisor import Supervisor
from tourney.store.catalogue import Version
from tourney.store.league import LeagueReader, LeagueWriter
from tourney.store.schema import ENDINGS
from tourney.store.writer import try_lock

_LOCK = "adding.lock"
_FAULTS_OF_A_BROKEN_BOT = 4


class Entered(NamedTuple):
    version: int
    is_new: bool


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@contextmanager
def adding(league: Path, observer: Observer) -> Iterator[None]:
    """Wait until no other process is adding a version, since a copy is built under its final name."""
    if not (lock := try_lock(league / _LOCK)):
        observer.status("Waiting for another command to finish adding a bot.")
    while not lock:
        lock = try_lock(league / _LOCK)
    with lock:
        yield


def read_bot(league: LeagueWriter, argument: str, name: str | None, params: Mapping[str, object]) -> Bot:
    """Read a BOT argument. Without a `name`, one of the league's own copies goes by that of its entrant."""
    bot = with_params(bot_from_argument(argument, league.config), params)
    if name is not None:
        try:
            return replace(bot, name=read_name(name))
        except BadValue as error:
            raise InputError(f"--name: {error}") from None
    if _is_own_copy(league, bot):
        entrants = {folder_name(version.name): version.entrant for version in league.league.versions}
        return replace(bot, name=entrants.get(Path(bot.source).name, bot.name))
    return bot


def _is_own_copy(league: LeagueWriter, bot: Bot) -> bool:
    return (
        bool(bot.source) and Path(bot.source).resolve().parent == Copies.folders_in(league.path)[0].resolve()
    )


class Entries:
    """`warm` gives the options with a pool, and is called only if a bot must be tried."""

    def __init__(self, league: LeagueWriter, options: Options, warm: Callable[[], Options]) -> None:
        self._league = league
        self._options = options
        self._warm = warm
        self._looked_at: dict[str, Bot] = {}
        self._warned: set[str] = set()

    def add(self, bot: Bot, message: str = "") -> Entered:
        """Store a bot as its entrant's next version, unless it is one already.

        It raises BotFailure, and stores nothing, if the bot cannot be read, built or started.
        """
        if bot.remote:
            raise BotFailure(bot.name, "it is remote, and a league plays only copies of its bots.")
        league = self._league
        with adding(league.path, self._options.observer):
            league.refresh()
            contents(bot, trust_in(league.config))  # It refuses a bot that is too large to be hashed.
            bot = replace(bot, version=version_in(league.config, bot))
            own = league.league.of_entrant(bot.name)
            for index in own:
                if league.config.bots[index].version == bot.version:
                    self._renew(index, bot)
                    return Entered(index, is_new=False)
            entrant = league.league.versions[own[0]].entrant if own else bot.name
            version = Version(entrant, len(own) + 1, now(), message)
            bot, sources = self._admit(replace(bot, name=version.name))
            index = len(league.config.bots)
            with league.editing():
                self._store(index, bot, replace(version, fingerprint=sources))
            return Entered(index, is_new=True)

    def add_listed(self, settings: Settings, report: Callable[[int], None], *, waits: bool = False) -> None:
        """Make a version of each bot of league.yaml that is new or changed. A refusal is only a warning.

        With `waits`, files that may still be being copied are left for a later call.
        """
        league = self._league
        bots, unread = settings.listed_bots(self.warn_once, waits=waits, league=league)
        self._forget_unlisted({each.name for each in bots} | {each.name for each in unread})
        for entry in unread:
            self._looked_at.pop(entry.name, None)
            self._refuse(entry)
        for bot in bots:
            bot = replace(bot, version=version_in(league.config, bot))
            # Adding the bots before it took time, in which its next version may have begun to arrive.
            source = Path(bot.source)
            is_arriving = waits and bot.is_match and not is_unpacked(source)
            if self._looked_at.get(bot.name) == bot or (is_arriving and is_being_written([source])):
                continue
            for warning in entry_warnings(bot, league.config):
                self.warn_once(f"{bot.name}: {warning}")
            try:
                if (entered := self.add(bot)).is_new:
                    report(entered.version)
            except BotFailure as failure:
                reason = public_reason(bot, failure.reason, league.path)
                self._refuse(LeftOut(bot.name, reason, failure.kind, bot.sender))
            self._looked_at[bot.name] = bot

    def retire_broken(self) -> None:
        """In a contest, let an entrant's earlier version play again if its newest only ever faults."""
        league = self._league
        counts = league.fault_counts() if league.config.contest else []
        for index in sorted({count.bot for count in counts} & set(league.league.newest())):
            version, own = league.league.versions[index], [count for count in counts if count.bot == index]
            others = (
                league.league.versions[i] for i in league.league.of_entrant(version.entrant) if i != index
            )
            faults = sum(count.faults for count in own)
            if faults < _FAULTS_OF_A_BROKEN_BOT or all(other.retired for other in others):
                continue
            if not any(_has_finished(league, game, index) for game in range(len(league.config.games))):
                first = league.result(own[0].first_id)
                detail = next(fault.detail for fault in first.faults if first.bots[fault.seat] == index)
                retire(league, index, undo=False)
                cause = f"{version.name} faulted in {faults:,} matches and finished none, so it is retired."
                self._refuse(LeftOut(version.entrant, f"{cause} In match {first.id}:\n{detail}"))

    def _forget_unlisted(self, listed: set[str]) -> None:
        """Stop saying that a bot was left out once it is no longer listed. A contest keeps the record."""
        league = self._league
        if league.config.contest or not (gone := {entry.name for entry in league.config.left_out} - listed):
            return
        for name in gone:
            self._looked_at.pop(name, None)
        with league.editing():
            left_out = tuple(entry for entry in league.config.left_out if entry.name not in gone)
            league.update(replace(league.config, left_out=left_out))

    def _refuse(self, entry: LeftOut) -> None:
        """Keep the reason, for the entrant's own page."""
        league = self._league
        reason = gist(entry.reason).removesuffix(".")
        self.warn_once(f"{entry.name} is refused: {reason}.{fallback(league, entry.name)}")
        own = league.league.of_entrant(entry.name)
        entrant = league.league.versions[own[0]].entrant if own else entry.name
        if entry in league.config.left_out or league.league.refused.get(entrant) == entry.reason:
            return
        with league.editing():
            if own:
                refused = league.league.refused | {entrant: entry.reason}
                league.set_catalogue(replace(league.league, refused=refused))
            else:
                left_out = {each.name: each for each in (*league.config.left_out, entry)}
                league.update(replace(league.config, left_out=tuple(left_out.values())))

    def warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self._options.observer.warn(text)

    def _renew(self, index: int, bot: Bot) -> None:
        """Bring a known version's limits and games up to date, and copy it again if it has no files."""
        league, stored = self._league, self._league.config.bots[index]
        bot = replace(bot, name=stored.name, sender=bot.sender or stored.sender)
        has_copy = bot.house or Copies(league.path, league.config).has(stored)
        if not has_copy and self._admit(bot)[0].version != stored.version:
            raise BotFailure(bot.name, "its files changed while they were copied. Add it again.")
        with league.editing():
            version = league.league.versions[index]
            version = replace(version, has_files=True, retired=version.retired and version.has_files)
            # A copy is no place to look for the bot's next changes.
            self._store(index, stored if _is_own_copy(league, bot) else bot, version)

    def _admit(self, bot: Bot) -> tuple[Bot, str]:
        """Copy, build and start a bot. Return it with its version, and its fingerprint."""
        league = self._league
        if bot.house:
            return replace(bot, version=version_in(league.config, bot)), fingerprint(bot)
        # The others are listed only so that the sandbox hides their files.
        others = league.config.bots if league.config.sandbox and not self._options.cluster else ()
        config = replace(league.config, bots=(bot, *others))
        builder = Builder(config, self._options, league.path)
        try:
            ready = builder.as_copy(bot)
            config = replace(config, bots=(ready.playing, *others))
            with Supervisor(config, league.path, self._warm()) as supervisor:
                if reason := supervisor.try_bots([0]).get(0):
                    raise BotFailure(bot.name, reason, "start")
        except BaseException:
            builder.copies.remove(bot)
            raise
        return ready.entered, ready.fingerprint

    def _store(self, index: int, bot: Bot, version: Version) -> None:
        league = self._league
        bots, versions = league.config.bots, league.league.versions
        left_out = tuple(e for e in league.config.left_out if folded(e.name) != folded(version.entrant))
        config = replace(league.config, bots=(*bots[:index], bot, *bots[index + 1 :]), left_out=left_out)
        if config != league.config:
            league.update(config)
        versions = (*versions[:index], version, *versions[index + 1 :])
        refused = {
            name: reason
            for name, reason in league.league.refused.items()
            if name != version.entrant or version.retired
        }
        league.set_catalogue(replace(league.league, versions=versions, refused=refused))


def _has_finished(league: LeagueWriter, game: int, version: int) -> bool:
    """Tell whether the version has played a match to its end without a fault of its own."""
    matches = league.columns(game)
    played_on = (matches["bots"] == version) & ~league.faulted(game, matches["id"])
    return bool((played_on.any(axis=1) & (matches["ending"] != ENDINGS.index("forfeit"))).any())


def fallback(league: LeagueWriter, entrant: str) -> str:
    """Return a sentence, after a space, on the entrant's newest version that is not retired, if any."""
    kept = [index for index in league.league.of_entrant(entrant) if not league.league.versions[index].retired]
    if not kept:
        return ""
    state = "stays withdrawn" if is_withdrawn(league, kept[-1]) else "plays on"
    return f" {league.config.bots[kept[-1]].name} {state}."


def is_withdrawn(league: LeagueReader, version: int) -> bool:
    """Tell whether a version forfeits in every game entry that it plays."""
    games = league.config.bots[version].games
    return bool(games) and set(games) <= set(withdrawn_from(league, version))


def withdrawn_from(league: LeagueReader, version: int) -> list[str]:
    """Return the game entries in which a version has had too many faults in a row."""
    return [each.game for each in league.facts.withdrawn if each.bot == league.config.bots[version].name]


def with_own_paths(league: LeagueWriter, reason: str) -> str:
    """Name a refused bot's files from its own folder, since the copy that was tried is gone."""
    workshop = Copies.folders_in(league.path)[1]
    return re.sub(re.escape(f"{workshop}{os.sep}") + r"[^/\\\n]+[/\\]", "", reason)


def retire(league: LeagueWriter, index: int, *, undo: bool) -> None:
    """Stop a version from playing, or with `undo` let it play again, even if faults had withdrawn it."""
    with league.editing():
        versions = list(league.league.versions)
        version = versions[index]
        if undo and not version.has_files:
            raise InputError(
                f"the league has no files of {version.name}. Add the bot with `tourney league add`."
            )
        versions[index] = replace(version, retired=not undo)
        league.set_catalogue(replace(league.league, versions=tuple(versions)))
        if undo:
            withdrawn = [each for each in league.facts.withdrawn if each.bot != version.name]
            league.set_facts(replace(league.facts, withdrawn=withdrawn))
