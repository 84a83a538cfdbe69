"""What a sandbox must hide even if it lies inside a toolchain's folder."""

from pathlib import Path

from tourney.config.model import Config


def hidden_paths(config: Config, run: Path | None) -> tuple[Path, ...]:
    """The runs and all bots. A bot's own files are shown to it all the same."""
    bots = [bot.dir if bot.owns_dir else bot.script for bot in config.bots]
    return tuple(Path(path).absolute() for path in ("runs", run, *bots) if path)
