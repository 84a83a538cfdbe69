"""Defines the settings of a sandbox. They are apart from `bubblewrap`, which is slow to import."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

from tourney.config.model import Config

WITHOUT_A_SANDBOX = (
    "To play without a sandbox, give --no-sandbox or set `sandbox: false`; "
    "bots can then read and change all that you can."
)


@dataclass(frozen=True)
class Sandbox:
    """The settings of a sandbox: the sockets that it shows, and the paths that it hides."""

    sockets: Path | None
    """The folder of the referee's sockets, which must exist. It has the same path inside."""
    hidden: tuple[Path, ...] = ()
    """The paths that must stay unseen even if they lie within a toolchain or the bot's own folder."""
    gateway: Path | None = None
    """For a build that may download, the socket of its gateway."""


def hidden_paths(config: Config, run: Path | None) -> tuple[Path, ...]:
    """Return the paths that no bot may see: the runs and all bots. A bot still sees its own files."""
    runs = (Path(path).absolute() for path in ("runs", run) if path)
    bots = (_places(bot.dir if bot.owns_dir else bot.script, bot.dir, bot.source) for bot in config.bots)
    return tuple(chain(runs, *bots))


@lru_cache(maxsize=4096)  # A worker asks before each unit.
def _places(files: str | None, folder: str, source: str) -> tuple[Path, ...]:
    """Return where a bot lies. A copy has an original elsewhere."""
    original = None if Path(source).is_relative_to(folder) else source
    return tuple(Path(path).absolute() for path in (files, original) if path)
