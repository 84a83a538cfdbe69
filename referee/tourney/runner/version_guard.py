"""Keeps two versions of a bot from being rated as one.

A contest without the sandbox plays a bot in place too, if the bot has a build but no folder of its own.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tourney._errors import TourneyError
from tourney._text import command_line, listed
from tourney.botfiles.versions import version_in
from tourney.botfiles.watch import CodeWatch, DataWatch
from tourney.config.model import Config
from tourney.runner.options import Options
from tourney.store import RunWriter

_MOST_NAMED = 3


class VersionGuard:
    """Stops a run or a tuning if a bot that plays in place changes. A copy needs no watching.

    Make it before any bot is built or started, and play inside `watching()`.
    """

    def __init__(
        self,
        config: Config,
        home: Path,
        options: Options,
        fingerprints: Mapping[str, str],
        programs: Mapping[str, Mapping[str, str]],
        copied: Collection[str] = (),
    ) -> None:
        self._config = config
        self._home = home
        self._options = options
        bots = [bot for bot in config.bots if bot.name not in (*options.attach, *copied)]
        self._data = DataWatch(bots, home)
        self._code = {
            b.name: CodeWatch(b, fingerprints[b.name], programs.get(b.name, {})) for b in bots if b.dir
        }
        self._house = {bot.name: bot for bot in bots if bot.house and bot.version}
        self.on_change: Callable[[list[str]], None] = lambda names: None
        """A callback that is told the bots that have changed, if the user lets play go on."""

    @classmethod
    def of_run(cls, writer: RunWriter, options: Options) -> "VersionGuard":
        """Return the guard of a run, which notes in the run's facts the bots that have changed."""

        def note(names: list[str]) -> None:
            writer.set_facts(replace(writer.facts, changed=sorted({*writer.facts.changed, *names})))

        programs = {} if options.cluster else writer.facts.programs
        guard = cls(writer.config, writer.path, options, writer.fingerprints, programs, writer.facts.copied)
        guard.on_change = note
        return guard

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Watch while the bots run. Leave it only when all of them have ended."""
        with self._data:
            yield

    def check_all(self, matches: int | None = None) -> None:
        """Check every bot before play goes on. `matches` is what the user has asked to extend to."""
        self._refuse_changed([bot.name for bot in self._config.bots], matches)

    def check(self, bots: Sequence[int] | None = None, matches: int | None = None) -> None:
        """Check the bots of some results before those are stored. `bots` are indexes, by default all."""
        everyone = self._config.bots
        names = [everyone[bot].name for bot in (range(len(everyone)) if bots is None else bots)]
        self._data.look(names)
        self._refuse_changed(names, matches)

    def _refuse_changed(self, names: list[str], matches: int | None) -> None:
        edited = self._data.edited
        changed = [name for name in names if name in edited or self._has_other_code(name)]
        if not changed:
            return
        subject = f"the files of {', '.join(changed)} have changed or moved since play began"
        undo = "Undo the change and resume"
        if all(name in self._house for name in changed):
            subject = f"{', '.join(changed)} plays differently in this version of tourney"
            undo = "Resume with the version that began the run"
        if not self._options.allow_changed:
            more = ["--matches", matches] if matches else []
            insist = command_line("tourney", "resume", self._home, *more, "--allow-changed")
            message = (
                f"{subject}, and two versions of a bot are not rated as one. The matches so far are stored. "
                f"{undo}, or start anew, or go on all the same with:\n  {insist}"
            )
            if data := sorted({file.name for name in changed for file in edited.get(name, ())}):
                message += (
                    f"\nThe data that changed: {listed(data, _MOST_NAMED)}. "
                    "If the bot writes that itself, list the files that it does not write under `files`."
                )
            raise TourneyError(message)
        self._options.observer.warn(f"{subject}; the results will mix versions.")
        self.on_change(changed)
        for name in changed:
            self._house.pop(name, None)
            self._code.pop(name, None)
            self._data.forget(name)

    def _has_other_code(self, name: str) -> bool:
        if house_bot := self._house.get(name):
            return version_in(self._config, house_bot) != house_bot.version
        return name in self._code and self._code[name].changed()
