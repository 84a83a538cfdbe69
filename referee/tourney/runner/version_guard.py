"""Keeps two versions of a bot from being rated as one."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from tourney._errors import TourneyError
from tourney._text import command_line
from tourney.botfiles.versions import FileWatch, version_in
from tourney.config.model import Bot, Config
from tourney.runner.options import Options
from tourney.store import RunWriter


class VersionGuard:
    """Watches the bots that play in place. A copy needs no watching."""

    def __init__(self, writer: RunWriter, options: Options) -> None:
        self._writer = writer
        self._options = options
        config, facts, fingerprints = writer.config, writer.facts, writer.fingerprints
        self._tests: dict[int, Callable[[], bool]] = {}
        for index, bot in enumerate(config.bots):
            if bot.name in options.attach or bot.name in facts.copied:
                continue
            if bot.dir:
                programs = {} if options.cluster else facts.programs.get(bot.name, {})
                self._tests[index] = FileWatch(bot, fingerprints[bot.name], programs).changed
            elif bot.house and bot.version:
                self._tests[index] = partial(_has_other_weights, config, bot)

    def check(self, bots: Iterable[int], extending_to: int | None = None) -> None:
        """Call it before storing results of these bots."""
        changed = [bot for bot in bots if bot in self._tests and self._tests[bot]()]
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
            del self._tests[bot]


def _has_other_weights(config: Config, house_bot: Bot) -> bool:
    return version_in(config, house_bot) != house_bot.version
