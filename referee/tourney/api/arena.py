"""Defines `tourney.Arena`, which keeps workers and bots running to score bots for a user's own optimiser."""

import os
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any, Self

from tourney import _values
from tourney._errors import BotFailure, InputError
from tourney.config.model import Bot, Config
from tourney.config.reader import Source
from tourney.intake.arguments import load_for_duel
from tourney.model import Result, share_beaten
from tourney.ratings import Results, mean_points, mean_score
from tourney.ratings.repeats import find_repeats
from tourney.report.progress import Console
from tourney.runner import prepare
from tourney.runner.duel_setup import can_take_luck_out
from tourney.runner.open_pool import open_pool
from tourney.runner.options import Observer, Options
from tourney.runner.pools.pool import Cluster
from tourney.runner.unstored import UnstoredMatches, seatings

BotArgument = str | os.PathLike[str]
ConfigArgument = str | os.PathLike[str] | Mapping[str, Any]

_MOST_DEALS = 1_000_000


def config_source(config: ConfigArgument) -> Source:
    if not isinstance(config, Mapping | str | os.PathLike):
        raise InputError(f"`config` must be a path or a dict of keys, not {config!r:.80}.")
    return config if isinstance(config, Mapping) else Path(config)


def bot_word(bot: BotArgument, keyword: str) -> str:
    """Return the bot as a command would name it."""
    if not isinstance(bot, str | os.PathLike):
        raise InputError(
            f"`{keyword}` must be one bot: a house bot's name, or the path of a Python file or a folder, "
            f"not {bot!r:.80}."
        )
    return os.fspath(bot)


def checked_seconds(seconds: float | None) -> float | None:
    """Return the keyword `seconds` as a number, or refuse it."""
    try:
        return None if seconds is None else _values.seconds(_values.from_python(seconds))
    except _values.BadValue as error:
        raise InputError(f"`seconds`: {error}") from None


@dataclass(frozen=True)
class Score:
    """The share of its opponents that a bot beat, a tie counting half, with a 95% interval."""

    score: float
    """The share, with the luck taken out where the arena does so.

    It can then pass 0 or 1 over a few deals.
    """
    score_low: float
    score_high: float
    raw_score: float
    matches: int
    faults: list[str]
    """A line for each fault of any seat: the bot, the kind and the detail."""
    seed: int
    points: float | None = None
    """The bot's mean points in a match, if the game entry is rated by them."""
    points_low: float | None = None
    points_high: float | None = None


class Arena:
    """Scores bots in one game, on workers that stay warm until it is closed. It stores nothing.

    `config` gives limits and bots' keys, as for a duel. `game` and the bots may then name its entries.
    Luck is taken out where the game has a value function, unless `luck` is False. `cluster` is a Dask
    scheduler's address, and its TLS files come from Dask's configuration. Use an arena from one thread.
    """

    def __init__(
        self,
        game: str | None = None,
        *,
        players: int | None = None,
        rules: Mapping[str, Any] | None = None,
        start: object = None,
        config: ConfigArgument | None = None,
        luck: bool | None = None,
        workers: int | None = None,
        cluster: str | None = None,
    ) -> None:
        self._source = None if config is None else config_source(config)
        self._table: dict[str, Any] = {"game": game, "players": players, "rules": rules, "start": start}
        settings = load_for_duel(self._source, ["random"], **self._table, workers=workers)
        if cluster and workers:
            raise InputError("a cluster has a worker for each of its threads, so leave out `workers`.")
        wanted = settings.luck if luck is None else luck
        self._luck = can_take_luck_out(settings.games[0], is_asked=bool(wanted)) and wanted is not False
        self._players = settings.games[0].players
        options = Options(Console(show_progress=False), cluster=Cluster(cluster) if cluster else None)
        pool = open_pool(settings, options)
        self._options = replace(options, pool=pool)
        self._close_pool = weakref.finalize(self, pool.close, hurry=True)
        self._pool = pool
        self._built: dict[str, Bot] = {}
        """For a folder, the bot that was last built there."""
        self._unstored: UnstoredMatches | None = None
        self._seated: tuple[Bot, ...] = ()
        self._deals = count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type:
            self._close_pool()
        self.close()

    def close(self) -> None:
        """End the workers and their bots."""
        if self._close_pool.detach():
            self._pool.close()

    def score(
        self,
        bot: BotArgument,
        *,
        against: BotArgument,
        params: Mapping[str, Any] | None = None,
        deals: int = 20,
        seed: int | None = None,
    ) -> Score:
        """Score a bot over `deals` deals, each played from every seat, with `against` in the other seats.

        `params` go on top of the bot's own. The same seed gives the same deals, except that an untrusted
        bot never meets a deal twice. A bot whose files have changed since the last call is built and
        started anew.
        """
        if type(deals) is not int or not 1 <= deals <= _MOST_DEALS:
            raise InputError(f"`deals` must be a whole number from 1 to {_MOST_DEALS:,}, not {deals!r}.")
        names = [bot_word(bot, "bot"), *[bot_word(against, "against")] * (self._players - 1)]
        config = load_for_duel(self._source, names, **self._table, params=params, seed=seed)
        table = {index: each.params for index, each in enumerate(config.bots)}
        fixtures = [each for deal in range(deals) for each in seatings(1 + deal * len(table), deal, table)]
        try:
            unstored = self._unstored_of(config)
            unstored.use_seed(config.seed)
            unstored.add(fixtures)
            return _score(config, [each.result for each in unstored.take([each.id for each in fixtures])])
        except BaseException:
            self._end_unstored()  # After Ctrl-C in a notebook, the next call must not get this one's matches.
            raise

    def _lend(self, observer: Observer) -> Options:
        """Return the options for a run on this arena's workers."""
        self._end_unstored()
        self._require_open()
        return replace(self._options, observer=observer)

    def _unstored_of(self, config: Config) -> UnstoredMatches:
        self._require_open()
        if not self._unstored or _without_params(config) != self._seated:
            self._end_unstored()
            self._build(config)
            # A build may have made files that count towards a version.
            self._seated = _without_params(config)
            pairs = zip(self._seated, config.bots, strict=True)
            bots = tuple(replace(seated, params=bot.params) for seated, bot in pairs)
            self._unstored = UnstoredMatches(
                replace(config, bots=bots), self._options, luck=self._luck, deals=self._deals
            )
        return self._unstored

    def _build(self, config: Config) -> None:
        builder = prepare.Builder(config, self._options)
        for index, bot in enumerate(_without_params(config)):
            if bot.build and self._built.get(bot.dir) != bot:
                try:
                    self._built[bot.dir] = builder.in_place(bot).entered
                except BotFailure as failure:
                    prepare.refuse(config, {index: failure.reason})

    def _end_unstored(self) -> None:
        if self._unstored:
            self._unstored.close(hurry=True)
            self._unstored = None

    def _require_open(self) -> None:
        if not self._close_pool.alive:
            raise InputError("this arena is closed. Use it inside its `with` block, or make a new one.")


def _without_params(config: Config) -> tuple[Bot, ...]:
    """Return the bots with their present versions. Params are left out, since they go with the matches."""
    return prepare.with_versions(
        replace(config, bots=tuple(replace(bot, params={}) for bot in config.bots))
    ).bots


def _score(config: Config, results: list[Result]) -> Score:
    raw = [share_beaten(result.ranks, result.bots.index(0)) for result in results]
    luck = [result.luck[result.bots.index(0)] if result.luck else 0.0 for result in results]
    players, repeats = len(config.bots), find_repeats(Results.from_matches(results))
    counted = [
        row
        for row in range(len(results))
        if repeats is None or not repeats[row - row % players :][:players].all()
    ]
    estimate = mean_score([raw[row] for row in counted], [luck[row] for row in counted], players)
    faults = [
        f"{config.bots[result.bots[fault.seat]].name} ({fault.kind}): {fault.detail}"
        for result in results
        for fault in result.faults
    ]
    score = Score(*estimate, sum(raw) / len(raw), len(results), faults, config.seed)
    if not (point_range := config.games[0].points):
        return score
    own = [result.scores[result.bots.index(0)] for result in results]
    points = mean_points(own, point_range, len(config.bots))
    return replace(score, points=points.value, points_low=points.low, points_high=points.high)
