"""Keeps two versions of a bot from being rated as one."""

from collections.abc import Iterable
from dataclasses import replace

from tourney._errors import TourneyError
from tourney._text import command_line
from tourney.botfiles.fingerprints import FileWatch
from tourney.runner.options import Options
from tourney.store import RunWriter


class VersionGuard:
    def __init__(self, writer: RunWriter, options: Options) -> None:
        self._writer = writer
        self._options = options
        fingerprints = writer.fingerprints
        self._watches = {
            index: FileWatch(bot, fingerprints[bot.name])
            for index, bot in enumerate(writer.config.bots)
            if not bot.remote and bot.name not in options.attach
        }

    def check(self, bots: Iterable[int], extending_to: int | None = None) -> None:
        """Call it before storing results of these bots."""
        changed = [bot for bot in bots if bot in self._watches and self._watches[bot].changed()]
        if not changed:
            return
        names = [self._writer.config.bots[bot].name for bot in changed]
        subject = f"the files of {', '.join(names)} have changed or moved since the run began"
        if not self._options.allow_changed:
            more = ["--matches", extending_to] if extending_to else []
            insist = command_line("tourney", "resume", self._writer.path, *more, "--allow-changed")
            raise TourneyError(
                f"{subject}, and two versions of a bot are not rated as one. The matches so far are stored. "
                f"Undo the change and resume, or start a new run, or go on all the same with:\n  {insist}"
            )
        self._options.observer.warn(f"{subject}; the ratings will mix versions.")
        facts = self._writer.facts
        self._writer.set_facts(replace(facts, changed=sorted({*facts.changed, *names})))
        for bot in changed:
            del self._watches[bot]
