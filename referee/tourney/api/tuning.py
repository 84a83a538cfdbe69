"""Defines `tourney.tune`, which does from Python what the command of that name does."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

from tourney._errors import InputError
from tourney.api.arena import BotArgument, ConfigArgument, bot_word, checked_seconds, config_source
from tourney.api.play import DuelResult
from tourney.api.stored import Run
from tourney.config.places import read_python
from tourney.runner.options import Options
from tourney.runner.pools.pool import Cluster
from tourney.tuning import folder
from tourney.tuning.console import TuningConsole
from tourney.tuning.setup import tuning_settings
from tourney.tuning.start import start as start_tuning
from tourney.tuning.summary import Summary


@dataclass(frozen=True, kw_only=True)
class TuneResult(DuelResult):
    """The result of a tuning, with the keys of `tourney tune --format json`.

    A duel's keys describe the closing duel.
    """

    params: dict[str, Any]
    start: dict[str, Any]
    mattered: list[str]
    tuning: Path
    tuning_matches: int
    tuning_faults: int
    tuning_seed: int


def tune(
    bot: BotArgument,
    *,
    game: str | None = None,
    params: Mapping[str, Any] | None = None,
    against: BotArgument | Sequence[BotArgument] = (),
    matches: int | None = None,
    seconds: float | None = None,
    players: int | None = None,
    rules: Mapping[str, Any] | None = None,
    start: object = None,
    config: ConfigArgument | None = None,
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    progress: bool = True,
) -> TuneResult:
    """Find better params for a bot, test them in a duel, and store both, as `tourney tune` does.

    A value of `params` is text as for --param, a tuple `(low, high)` or `(low, high, "log")`, a list of
    choices, or one value to hold. After a KeyboardInterrupt, `tourney resume last` goes on.
    """
    if cluster and workers:
        raise InputError("a cluster has a worker for each of its threads, so leave out `workers`.")
    if not isinstance(params, Mapping | None):
        raise InputError('`params` must map names to ranges, as in {"risk": (0.0, 1.0)}.')
    seconds = checked_seconds(seconds)
    opponents = against if isinstance(against, Iterable) and not isinstance(against, str) else [against]
    with TuningConsole(show_progress=progress) as console:
        settings = tuning_settings(
            None if config is None else config_source(config),
            bot_word(bot, "bot"),
            read_python({name: _as_written(each) for name, each in (params or {}).items()}, "params").value,
            console.warn,
            against=[bot_word(each, "against") for each in opponents],
            matches=matches,
            seconds=seconds,
            game=game,
            players=players,
            rules=rules,
            start=start,
            seed=seed,
            workers=workers,
        )
        options = Options(console, cluster=Cluster(cluster) if cluster else None, seconds=seconds)
        path = start_tuning(settings, None if out is None else Path(out), console, options)
    summary = Summary(folder.read(path))
    known = summary.as_json()
    known |= {key: int(known[key]) for key in ("seed", "tuning_seed") if known[key] is not None}
    known |= {"run": Run(known["run"]), "tuning": path}
    return TuneResult(**known, sentence=summary.sentence)


def _as_written(value: object) -> object:
    """Turn a tuple that begins with two numbers into the text of a span, such as "0..1".

    Any other tuple stays, and is a choice, as a list is.
    """
    if isinstance(value, tuple):
        match value:
            case (Real() as low, Real() as high, *log) if log in ([], ["log"]) and not isinstance(low, bool):
                return f"{low}..{high}{':log' if log else ''}"
    return value
