"""Decides which of the machine's files a sandbox shows."""

import os
from collections.abc import Iterable
from pathlib import Path

from tourney.config.model import Bot
from tourney.processes.endings import BotFailure
from tourney.processes.sources import listed_files, named_files
from tourney.processes.toolchains import interpreter_paths, toolchain_paths

_NOT_TOOLCHAINS = (Path("/usr/src"), Path("/usr/local/src"), Path("/usr/local/etc"))
"""Containers keep their projects and settings here."""


def mounts(bot: Bot, outside: Iterable[Path], hidden: Iterable[Path], *, building: bool) -> list[str]:
    """Bubblewrap's options to show the toolchains, the bot and `outside`, each at its own path."""
    shown = _outermost([*toolchain_paths(), *_interpreter(bot), *outside])
    own = _own(bot, building=building)
    unseen = {Path(os.path.realpath(path)) for path in (*hidden, *_NOT_TOOLCHAINS) if os.path.exists(path)}
    unseen -= {path.resolve() for path in own}
    # A secret is covered wherever it shows, which links can make more than one place.
    covered = {
        path / secret.relative_to(real)
        for path, real in ((path, path.resolve()) for path in (*shown, *own))
        for secret in unseen
        if real in secret.parents
    }
    # What lies in a covered folder and is needed all the same, such as the bot itself, is shown again.
    shown += [path for path in (*toolchain_paths(), *outside) if not covered.isdisjoint(path.parents)]

    steps = {path: ["--ro-bind", str(path), str(path)] for path in shown}
    steps |= {path: ["--bind" if building else "--ro-bind", str(path), str(path)] for path in own}
    sealing = []
    for path in covered:
        if path.is_dir():
            steps[path] = ["--tmpfs", str(path)]
            sealing += ["--remount-ro", str(path)]
        else:
            steps[path] = ["--ro-bind", os.devnull, str(path)]
    return [option for path in sorted(steps) for option in steps[path]] + sealing


def _own(bot: Bot, *, building: bool) -> list[Path]:
    if not bot.dir:
        return []
    if not bot.owns_dir:
        if building:
            mend = "Move it to a folder of its own, and name that with `dir`."
            raise BotFailure(bot.name, f"a sandboxed build cannot write to the shared {bot.dir}. {mend}")
        return sorted(named_files(bot) | listed_files(bot))
    # Only the organiser can name a script outside the folder: an entry's own bot.yaml may not.
    driver = [Path(bot.script)] if bot.script and not building else []
    return _outermost([Path(bot.dir), *driver])


def _interpreter(bot: Bot) -> list[Path]:
    """The links of a Python in the bot's own folder are the bot's work, and so are never followed."""
    if not bot.python or (bot.owns_dir and Path(bot.python).is_relative_to(bot.dir)):
        return []
    return interpreter_paths(Path(bot.python))


def _outermost(paths: Iterable[Path]) -> list[Path]:
    kept: list[Path] = []
    for path in sorted(paths):
        if not (kept and path.is_relative_to(kept[-1])):
            kept.append(path)
    return kept
