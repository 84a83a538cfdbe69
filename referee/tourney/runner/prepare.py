"""What must be true of the bots before play."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tourney._errors import BotFailure, InputError
from tourney._text import counted, gist
from tourney.botfiles.fingerprints import fingerprint
from tourney.config.model import Bot, Config, LeftOut
from tourney.process.build import build, require_sandbox
from tourney.runner.options import Options
from tourney.sandbox.settings import hidden_paths

Failures = Mapping[int, str]
"""For a bot, why it cannot play."""


def build_bots(config: Config, options: Options) -> Failures:
    if options.cluster:
        return {}  # Each of its workers builds them when they are first tried.
    if config.sandbox:
        require_sandbox()
    failures = {}
    built = set()
    for index, bot in enumerate(config.bots):
        job = bot.dir, bot.build, tuple(sorted(bot.env.items()))
        if bot.build and bot.name not in options.attach and job not in built:
            options.observer.status(f"Building {bot.name}")
            try:
                build(
                    bot,
                    sandbox=config.sandbox,
                    network=config.build_network,
                    hidden=hidden_paths(config, None),
                )
                built.add(job)
            except BotFailure as failure:
                failures[index] = failure.reason
    return failures


def fingerprints(config: Config) -> dict[str, str]:
    return {bot.name: fingerprint(bot) for bot in config.bots}


def refuse(config: Config, failures: Failures) -> None:
    if failures:
        reasons = [
            f"{config.bots[bot].name}: {reason}".replace("\n", "\n    ")
            for bot, reason in sorted(failures.items())
        ]
        raise InputError(
            "\n  ".join([f"{counted(len(failures), 'bot')} cannot play, so nothing was played.", *reasons])
        )


def leave_out(config: Config, failures: Failures, options: Options) -> Config:
    """A contest goes on without the entries that cannot play."""
    left_out = [_left_out(config.bots[bot], reason) for bot, reason in sorted(failures.items())]
    for entry in left_out:
        options.observer.warn(f"{entry.name} is left out: {gist(entry.reason)}")
    playing = tuple(bot for index, bot in enumerate(config.bots) if index not in failures)
    return replace(config, bots=playing, left_out=(*config.left_out, *left_out))


def _left_out(bot: Bot, reason: str) -> LeftOut:
    """The reason will be published, so its paths begin at the entry's folder."""
    above = Path(bot.dir).parent
    return LeftOut(bot.name, reason.replace(f"{above}{os.sep}", "") if above.name else reason)
