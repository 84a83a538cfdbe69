"""Decides which of the machine's files a sandbox shows."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tourney._errors import BotFailure
from tourney.botfiles.manifest import manifest_of
from tourney.config.model import Bot
from tourney.sandbox.toolchains import interpreter_paths, toolchain_paths

_NOT_TOOLCHAINS = (Path("/usr/src"), Path("/usr/local/src"), Path("/usr/local/etc"), Path("/usr/etc"))
"""The folders that are never shown as toolchains, since projects and settings are kept there."""


def mounts(bot: Bot, outside: Iterable[Path], hidden: Iterable[Path], *, building: bool) -> list[str]:
    """Return bubblewrap's options to show the toolchains, the bot and `outside`, each at its own path."""
    needed = [*toolchain_paths(), *_interpreter(bot), *outside]
    shown = _outermost(needed)
    own = _own_paths(bot, building=building)
    secrets = _secrets_by_folder(tuple(hidden))
    # In its own folder only folders are covered: a file there is its own, whoever else plays it.
    covered = _visible_at(secrets, shown) | set(filter(os.path.isdir, _visible_at(secrets, own)))
    covered -= set(own)
    shown += _outermost(path for path in needed if not covered.isdisjoint(path.parents))

    steps = {path: ["--ro-bind", str(path), str(path)] for path in shown}
    steps |= {path: ["--bind" if building else "--ro-bind", str(path), str(path)] for path in own}
    if building and (bot_file := Path(bot.dir, "bot.yaml")).is_file() and not bot_file.is_symlink():
        # This file says that the bot belongs in the sandbox, so its build must not change it.
        steps[bot_file] = ["--ro-bind", str(bot_file), str(bot_file)]
    sealing = []
    for path in covered:
        if path.is_dir():
            steps[path] = ["--tmpfs", str(path)]
            sealing += ["--remount-ro", str(path)]
        else:
            steps[path] = ["--ro-bind", os.devnull, str(path)]
    # A folder sorts before what is in it, so the inner mount wins.
    return [option for path in sorted(steps) for option in steps[path]] + sealing


def out_of_reach(bots: Iterable[Bot], hidden: Iterable[Path]) -> list[Bot]:
    """Return the bots whose sandbox shows no folder that has a hidden path in it, and so needs no cover."""
    around = {folder for path in hidden for folder in Path(os.path.realpath(path)).parents}

    def shows_none(paths: Iterable[Path]) -> bool:
        return around.isdisjoint(path.resolve() for path in paths)

    found = []
    for bot in bots if shows_none(toolchain_paths()) else ():
        with suppress(BotFailure, OSError):
            if shows_none([*_interpreter(bot), *_own_paths(bot, building=False)]):
                found.append(bot)
    return found


def _own_paths(bot: Bot, *, building: bool) -> list[Path]:
    if not bot.dir:
        return []
    if not bot.owns_dir:
        if building:
            fix = "Move it to a folder of its own, and name that with `dir`."
            raise BotFailure(bot.name, f"a sandboxed build cannot write to the shared {bot.dir}. {fix}")
        return list(manifest_of(bot, "sandboxed").files.values())
    if not _can_enter(Path(bot.dir)):
        raise BotFailure(bot.name, f"the permissions of {bot.dir} keep it out. Fix them with `chmod +rx`.")
    # Only the organiser can name a script outside the folder: an entry's own bot.yaml may not.
    driver = [Path(bot.script)] if bot.script and not building else []
    return _outermost([Path(bot.dir), *driver])


def _can_enter(folder: Path) -> bool:
    """Tell whether a sandboxed bot can enter a folder.

    Only the folder's mode counts, since in the sandbox even root has no privileges.
    """
    status = folder.stat()
    if status.st_uid == os.getuid():
        return bool(status.st_mode & 0o100)
    return bool(status.st_mode & (0o010 if status.st_gid in (os.getgid(), *os.getgroups()) else 0o001))


def _interpreter(bot: Bot) -> list[Path]:
    """List the paths of its own Python. One inside its folder is skipped, as its links are the bot's work."""
    if not bot.python or (bot.owns_dir and Path(bot.python).is_relative_to(bot.dir)):
        return []
    return interpreter_paths(Path(bot.python))


@lru_cache(maxsize=2)  # Every bot of a run hides the same paths, and there are some for each bot.
def _secrets_by_folder(hidden: tuple[Path, ...]) -> dict[Path, list[Path]]:
    """Resolve the hidden paths, and list each under every folder above it.

    A link out of a hidden folder is ignored, or an entry could hide a toolchain.
    """
    real = {path: Path(os.path.realpath(path)) for path in (*hidden, *_NOT_TOOLCHAINS)}
    secrets: dict[Path, list[Path]] = {}
    for path, place in real.items():
        if all(place.is_relative_to(real[parent]) for parent in path.parents if parent in real):
            for folder in place.parents:
                secrets.setdefault(folder, []).append(place)
    return secrets


def _visible_at(secrets: dict[Path, list[Path]], shown: list[Path]) -> set[Path]:
    """Find every path at which a secret would show. Links can make that more than one."""
    return {
        view / secret.relative_to(real)
        for view in shown
        for real in [view.resolve()]
        for secret in secrets.get(real, ())
        if os.path.exists(secret)
    }


def _outermost(paths: Iterable[Path]) -> list[Path]:
    """Drop the paths that lie inside another."""
    kept: list[Path] = []
    for path in sorted(paths):
        if not (kept and path.is_relative_to(kept[-1])):
            kept.append(path)
    return kept
