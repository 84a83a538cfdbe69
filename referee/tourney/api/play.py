"""Defines `tourney.run` and `tourney.duel`, which do from Python what the commands of those names do."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tourney.api.arena import Arena, BotArgument, ConfigArgument, bot_word, checked_seconds, config_source
from tourney.api.stored import Run
from tourney.intake.loading import load
from tourney.league.final import ranked_league
from tourney.ratings import DEFAULT_ERROR, DEFAULT_MARGIN, Verdict
from tourney.report.duel import DuelConsole, duel_summary, verdict_sentence
from tourney.report.progress import Console
from tourney.runner.duel_setup import DEFAULT_MAX_MATCHES, duel_config, new_duel, start_duel
from tourney.runner.options import Options
from tourney.runner.start import start as start_run
from tourney.store import RunReader


def run(
    config: ConfigArgument,
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    seed: int | None = None,
    progress: bool = True,
) -> Run:
    """Play a tournament, from a config's path or a dict of its keys, and return the stored run.

    Paths in a dict are relative to the working directory. Bad input raises `tourney.InputError`, and other
    failures `tourney.TourneyError`. After a KeyboardInterrupt the run so far is `open_run("last")`.
    """
    loaded = load(config_source(config), seed=seed, workers=workers, read_league=ranked_league)
    with Console(show_progress=progress) as console:
        return Run(start_run(loaded, None if out is None else Path(out), Options(console)))


@dataclass(frozen=True, kw_only=True)
class DuelResult(Verdict):
    """The result of a duel, with the keys of `tourney duel --format json`.

    Scores are those of the new bot. `str` gives the verdict as a sentence.
    """

    bots: list[str]
    run: Run
    seed: int | None
    """The duel's seed, or None while it is secret.

    With untrusted bots it is secret until the duel is complete.
    """
    complete: bool
    sentence: str

    def __str__(self) -> str:
        return self.sentence


def duel(
    new: BotArgument,
    old: BotArgument,
    *,
    game: str | None = None,
    players: int | None = None,
    rules: Mapping[str, Any] | None = None,
    start: object = None,
    params: Mapping[str, Any] | None = None,
    fill: BotArgument | None = None,
    config: ConfigArgument | None = None,
    margin: float = DEFAULT_MARGIN,
    error: float = DEFAULT_ERROR,
    max_matches: int = DEFAULT_MAX_MATCHES,
    seconds: float | None = None,
    luck: bool | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    arena: Arena | None = None,
    progress: bool = True,
) -> DuelResult:
    """Play two bots until it is clear which is stronger, and store the run, as `tourney duel` does.

    `params` are NEW's, and `seconds` is `--for`. With `arena`, the duel borrows that arena's warm workers
    and live bots.
    """
    time_limit = checked_seconds(seconds)
    loaded = duel_config(
        None if config is None else config_source(config),
        bot_word(new, "new"),
        bot_word(old, "old"),
        fill=None if fill is None else bot_word(fill, "fill"),
        game=game,
        players=players,
        rules=rules,
        start=start,
        params=params,
        seed=seed,
        workers=workers,
    )
    test = new_duel(loaded, margin, error, luck)
    with DuelConsole(test, show_progress=progress) as console:
        options = arena._lend(console) if arena else Options(console)
        options = replace(options, seconds=time_limit)
        path = start_duel(test, loaded, max_matches, None if out is None else Path(out), options)
    with RunReader(path) as reader:
        known: dict[str, Any] = duel_summary(test, reader) | {"run": Run(path), "seed": loaded.seed}
        return DuelResult(**known, sentence=verdict_sentence(test, reader))
