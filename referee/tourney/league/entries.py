"""Turns bots into versions of a league, and keeps the reasons of those that it refuses."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tourney._errors import BotFailure, InputError
from tourney._file_names import ADDING_LOCK
from tourney._text import gist
from tourney._values import BadValue
from tourney.botfiles.copies import Copies, folder_name
from tourney.botfiles.manifest import manifest_of, trust_in
from tourney.botfiles.versions import fingerprint, version_in
from tourney.config.model import Bot, LeftOut
from tourney.config.names import folded, read_name
from tourney.intake.arguments import bot_from_argument, with_params
from tourney.intake.unpacked import is_being_written, is_unpacked
from tourney.league.retiring import broken_versions, fallback, retire
from tourney.league.settings import LeagueSettings
from tourney.runner.options import Observer, Options
from tourney.runner.prepare import HELD, Builder, entry_warnings, public_reason
from tourney.runner.supervisor import Supervisor
from tourney.store import RunWriter
from tourney.store.catalogue import Version
from tourney.store.folder import output_files
from tourney.store.lock import try_lock, wait_for_lock


class Entered(NamedTuple):
    """The version that a bot was stored as."""

    version: int
    is_new: bool
    is_back: bool = False
    """Whether this is an earlier version that now plays in place of a later one."""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@contextmanager
def adding(league: Path, observer: Observer) -> Iterator[None]:
    """Wait until no other process is adding a version, since a copy is built under its final name."""
    if not (lock := try_lock(league / ADDING_LOCK)):
        observer.status("Waiting for another command to finish adding a bot.")
    with lock or wait_for_lock(league / ADDING_LOCK):
        yield


def read_bot(
    league: RunWriter,
    argument: str,
    name: str | None,
    params: Mapping[str, object],
    sandbox: bool | None = None,
) -> Bot:
    """Read a BOT argument. Without a `name`, one of the league's own copies goes by that of its entrant."""
    bot = with_params(bot_from_argument(argument, league.config), params)
    if sandbox is False:
        if league.config.sandbox:
            raise InputError("this league sandboxes every bot, so leave out --no-sandbox.")
        bot = replace(bot, sandbox=False)
    if name is not None:
        try:
            return replace(bot, name=read_name(name))
        except BadValue as error:
            raise InputError(f"--name: {error}") from None
    if _is_own_copy(league, bot):
        entrants = {folder_name(version.name): version.entrant for version in league.catalogue.versions}
        return replace(bot, name=entrants.get(Path(bot.source).name, bot.name))
    return bot


def _is_own_copy(league: RunWriter, bot: Bot) -> bool:
    return (
        bool(bot.source) and Path(bot.source).resolve().parent == Copies.folders_in(league.path)[0].resolve()
    )


class Entries:
    """Adds versions to a league. `warm` gives options with a pool, and is called if a bot must be tried."""

    def __init__(self, league: RunWriter, options: Options, warm: Callable[[], Options]) -> None:
        self._league = league
        self._options = options
        self._warm = warm
        self._looked_at: dict[str, Bot] = {}
        self._warned: set[str] = set()

    def add(self, bot: Bot, message: str = "", *, is_listed: bool = False) -> Entered:
        """Store a bot as its entrant's next version, unless it is one already.

        Where only the newest version plays, a known one that is handed in again becomes the newest.
        A late bot is stored as retired, and never becomes the newest.
        It raises BotFailure, and stores nothing, if the bot cannot be read, built or started.
        """
        if bot.remote:
            raise BotFailure(bot.name, "it is remote, and a league plays only copies of its bots.")
        league = self._league
        with adding(league.path, self._options.observer):
            league.refresh()
            manifest_of(bot, trust_in(league.config, bot))  # It refuses a bot that is too large to be hashed.
            bot = replace(bot, version=version_in(league.config, bot))
            own = league.catalogue.of_entrant(bot.name)
            last, copies = league.config.bots[own[-1]] if own else bot, Copies(league.path, league.config)
            if last.version != bot.version and copies.is_version_of(last, bot):
                bot = replace(bot, version=last.version)
            for index in own:
                if league.config.bots[index].version == bot.version:
                    if bot.late:
                        return Entered(index, is_new=False)
                    self._renew(index, bot)
                    return Entered(index, is_new=False, is_back=self.hand_in(index, is_listed=is_listed))
            newest = league.catalogue.versions[own[-1]] if own else Version(bot.name)
            version = Version(newest.entrant, len(own) + 1, now(), message, bot.late)
            version = replace(version, handed_in=newest.handed_in)
            for entry in league.config.left_out:
                if folded(entry.name) == folded(bot.name):
                    bot = _with_origin(bot, entry)
            if own:
                bot = _with_origin(bot, league.config.bots[own[-1]])
            bot, sources = self._try_copy(replace(bot, name=version.name))
            index = len(league.config.bots)
            with league.editing():
                self._store(index, bot, replace(version, fingerprint=sources))
                if not bot.late:
                    self.hand_in(index, is_listed=is_listed)
            return Entered(index, is_new=True)

    def add_listed(
        self, settings: LeagueSettings, report: Callable[[int], None], *, waits: bool = False
    ) -> None:
        """Make a version of each bot of league.yaml that is new or changed. A refusal is only a warning.

        With `waits`, files that may still be being copied are left for a later call.
        """
        league = self._league
        bots, unread = settings.listed_bots(self.warn_once, waits=waits, league=league)
        self._forget_unlisted({each.name for each in bots} | {each.name for each in unread})
        for entry in unread:
            self._looked_at.pop(entry.name, None)
            self.refuse(entry)
        for bot in bots:
            bot = replace(bot, version=version_in(league.config, bot))
            # Adding the bots before it took time, in which its next version may have begun to arrive.
            source = Path(bot.source)
            is_arriving = waits and bot.is_match and not is_unpacked(source)
            if self._looked_at.get(bot.name) == bot or (is_arriving and is_being_written([source])):
                continue
            for warning in entry_warnings(bot, league.config):
                self.warn_once(f"{bot.name}: {warning}")
            entrant = bot.attempt_of or bot.name
            try:
                if (entered := self.add(replace(bot, name=entrant), is_listed=True)).is_new:
                    report(entered.version)
                    if bot.late:
                        self.warn_once(f"{league.config.bots[entered.version].name}: {HELD}")
                elif entered.is_back:
                    name = league.config.bots[entered.version].name
                    self._options.observer.status(f"{name} was handed in again, and is the newest.")
            except BotFailure as failure:
                reason = public_reason(bot, failure.reason, league.path)
                self.refuse(LeftOut(entrant, reason, failure.kind, bot.sender, bot.receipt))
            self._looked_at[bot.name] = bot

    def retire_broken(self) -> None:
        """Retire a contest's newest versions that only ever fault.

        Their entrants' earlier versions then play again.
        """
        for version, reason in broken_versions(self._league):
            retire(self._league, version, undo=False)
            self.refuse(LeftOut(self._league.catalogue.versions[version].entrant, reason))

    def _forget_unlisted(self, listed: set[str]) -> None:
        """Stop saying that a bot was left out once it is no longer listed. A contest keeps the record."""
        league = self._league
        if league.config.policy.leaves_out_failures or not (
            gone := {entry.name for entry in league.config.left_out} - listed
        ):
            return
        for name in gone:
            self._looked_at.pop(name, None)
        with league.editing():
            left_out = tuple(entry for entry in league.config.left_out if entry.name not in gone)
            league.update(replace(league.config, left_out=left_out))

    def refuse(self, entry: LeftOut) -> None:
        """Store why an entry did not become a version, for the entrant's own page."""
        league = self._league
        reason = gist(entry.reason).removesuffix(".")
        self.warn_once(f"{entry.name} is refused: {reason}.{fallback(league, entry.name)}")
        own = league.catalogue.of_entrant(entry.name)
        entrant = league.catalogue.versions[own[0]].entrant if own else entry.name
        if entry in league.config.left_out or league.catalogue.refused.get(entrant) == entry.reason:
            return
        with league.editing():
            if own:
                refused = league.catalogue.refused | {entrant: entry.reason}
                league.set_catalogue(replace(league.catalogue, refused=refused))
            else:
                left_out = {each.name: each for each in league.config.left_out}
                left_out[entry.name] = replace(
                    entry, sender=entry.sender or left_out.get(entry.name, entry).sender
                )
                league.update(replace(league.config, left_out=tuple(left_out.values())))

    def warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self._options.observer.warn(text)

    def hand_in(self, index: int, *, is_listed: bool = False) -> bool:
        """Make a version its entrant's newest, if it was handed in just now. Return whether that is a change.

        A listed bot whose files are as they were at the last look was not, since `add` may have replaced it.
        """
        league = self._league
        with league.editing():
            catalogue, bot = league.catalogue, league.config.bots[index]
            version = catalogue.versions[index]
            own = catalogue.of_entrant(version.entrant)
            newest = next((each for i in own[::-1] if not (each := league.config.bots[i]).late), bot)
            # Without a last look, the newest version was the listed one if it came from the same place.
            came_from_there = ({bot.source, bot.sender} - {""}) & {newest.source, newest.sender}
            last_look = catalogue.listed.get(version.entrant, (newest if came_from_there else bot).version)
            is_again = catalogue.only_newest_play(league.config) and not (
                is_listed and last_look == bot.version
            )
            if is_change := own[-1] != index and is_again:
                version = replace(version, handed_in=catalogue.versions[own[-1]].handed_in + 1)
            versions = (*catalogue.versions[:index], version, *catalogue.versions[index + 1 :])
            listed = catalogue.listed | ({version.entrant: bot.version} if is_listed else {})
            league.set_catalogue(replace(catalogue, versions=versions, listed=listed))
        return is_change and not version.retired

    def _renew(self, index: int, bot: Bot) -> None:
        """Bring a known version's limits and games up to date, and copy it again if it has no files."""
        league, stored = self._league, self._league.config.bots[index]
        bot = _with_origin(replace(bot, name=stored.name), stored)
        if bot.receipt and stored.receipt and not bot.receipt.submitted:
            bot = replace(bot, receipt=stored.receipt)
        bot = replace(bot, late=stored.admitted, admitted=stored.admitted)
        has_copy = bot.house or Copies(league.path, league.config).has(stored)
        if not has_copy and self._try_copy(bot)[0].version != stored.version:
            raise BotFailure(bot.name, "its files changed while they were copied. Add it again.")
        with league.editing():
            version = league.catalogue.versions[index]
            # A copy is no place to look for the bot's next changes.
            bot = stored if _is_own_copy(league, bot) else bot
            was_retired = version.retired and version.has_files and not stored.is_held
            self._store(index, bot, replace(version, has_files=True, retired=was_retired or bot.is_held))

    def _try_copy(self, bot: Bot) -> tuple[Bot, str]:
        """Copy, build and start a bot. Return it with its version, and its fingerprint."""
        league = self._league
        if bot.house:
            return replace(bot, version=version_in(league.config, bot)), fingerprint(bot)
        if all(version.name != bot.name for version in league.catalogue.versions):
            for file in output_files(league.path, bot.name).values():
                file.unlink()  # It is the output of a refused bot, which was tried under this name.
        # The others are listed only so that the sandbox hides their files.
        others = league.config.bots if league.config.sandboxes(bot) and not self._options.cluster else ()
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
        bots, versions = league.config.bots, league.catalogue.versions
        left_out = tuple(e for e in league.config.left_out if folded(e.name) != folded(version.entrant))
        config = replace(league.config, bots=(*bots[:index], bot, *bots[index + 1 :]), left_out=left_out)
        if config != league.config:
            league.update(config)
        versions = (*versions[:index], version, *versions[index + 1 :])
        refused = {
            name: reason
            for name, reason in league.catalogue.refused.items()
            if name != version.entrant or version.retired
        }
        league.set_catalogue(replace(league.catalogue, versions=versions, refused=refused))


def _with_origin(bot: Bot, earlier: Bot | LeftOut) -> Bot:
    """Give a bot the sender and the receipt of its entrant's earlier entry, which keep the name private."""
    undated = earlier.receipt and replace(earlier.receipt, late=False, submitted="", notes=())
    return replace(bot, sender=bot.sender or earlier.sender, receipt=bot.receipt or undated)


def with_own_paths(league: RunWriter, reason: str) -> str:
    """Name a refused bot's files from its own folder, since the copy that was tried is gone."""
    workshop = Copies.folders_in(league.path)[1]
    return re.sub(re.escape(f"{workshop}{os.sep}") + r"[^/\\\n]+[/\\]", "", reason)
