"""Watches over a run's workers: tries the bots, receives the guests, and deals with a worker's death."""

import json
import secrets
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from tourney._errors import InputError, TourneyError
from tourney.config.model import Config, Listen
from tourney.engine import registry as games
from tourney.engine.repeats import compare_transcripts
from tourney.model import Fixture
from tourney.process.capacity import max_live_bots
from tourney.runner.open_pool import open_pool
from tourney.runner.options import Invitation, Options
from tourney.runner.pools.local import LocalPool
from tourney.worker.messages import (
    Broken,
    Died,
    Done,
    Guests,
    Listening,
    News,
    Notice,
    Paused,
    Presence,
    Setup,
    Tried,
    TryBots,
)

_MOST_DEATHS_IN_A_ROW = 8
_WAIT = 0.2


class Supervisor:
    """Gives a run's orders to a pool: the one of `options`, or else one that ends with the run."""

    def __init__(self, config: Config, run: Path | None, options: Options, matches: int = 0) -> None:
        """Prepare to play about so many `matches`, if that is known."""
        for game in map(games.of, config.games):
            if game.refusal:
                raise InputError(game.refusal)
        self._run = run
        self._options = options
        self._observer = options.observer
        self._guests = _guests(config, options)
        self._away = set(self._guests.tokens if self._guests else ())
        self._invited = False
        self._to_try: tuple[int, ...] = ()
        self._deaths: Counter[int] = Counter()
        self._warned_of_metrics: set[int] = set()
        self._causes_told: set[str] = set()
        """The causes of death that were reported since a worker last got something done."""
        self._accept_params: set[int] = set()
        """The bots that were tried, and take new params with each match."""
        self.pool = options.pool or open_pool(config, options, matches)
        self.use(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self.close(hurry=error_type is not None)

    def close(self, *, hurry: bool = False) -> None:
        if self._options.pool:
            self.pool.end_run(hurry=hurry)
        else:
            self.pool.close(hurry=hurry)

    def use(self, config: Config) -> None:
        """Play the next units with this config, such as one with another seed or with more bots.

        Every bot must keep its index. Remote and attached bots stay those of the first config.
        """
        self._config = config
        # Each machine of a cluster has a cap of its own.
        self._max_live_bots = 0 if self._options.cluster else max_live_bots(self.pool.size, config)

    def accepts_params(self, bot: int) -> bool:
        """Return whether a bot that was tried takes new params with each match, with no new process."""
        return bot in self._accept_params and not self._config.bots[bot].limits.fresh_process

    def setup(self, worker: int) -> Setup:
        """Return what an order to this worker must carry. Worker 0 receives the guests."""
        guests = self._guests if worker == 0 else None
        # A warm worker may have been started from another working directory.
        run = self._run and self._run.absolute()
        return Setup(
            self._config,
            worker,
            self._max_live_bots,
            run,
            self._options.echo,
            guests,
            self._options.debugging,
        )

    def can_play(self, worker: int, fixture: Fixture) -> bool:
        """Return whether this worker can play the fixture now."""
        return worker < self.workers_for(fixture) and self._away.isdisjoint(fixture.bots)

    def workers_for(self, fixture: Fixture) -> int:
        """Return how many workers may play the fixture.

        A bot that may have N processes lives on the first N workers, so any such bots can meet.
        """
        guests = self._guests.tokens if self._guests else ()
        limits = (1 if bot in guests else self._config.bots[bot].max_processes for bot in fixture.bots)
        return min([self.pool.size, *filter(None, limits)])

    def may_batch(self, fixture: Fixture) -> bool:
        """Return whether the config lets the fixture's bots play several matches side by side."""
        return not any(
            bot.protocol == "stdio" or bot.limits.open_matches == 1 or bot.limits.fresh_process
            for bot in map(self._config.bots.__getitem__, fixture.bots)
        )

    def try_bots(self, bots: Sequence[int], idle: Callable[[], None] | None = None) -> dict[int, str]:
        """Start each bot that is ours to start, and say why those that fail do.

        Meanwhile it calls `idle`, which by default is the observer's.
        """
        self._to_try = tuple(bot for bot in bots if not self._guests or bot not in self._guests.tokens)
        order = TryBots(self.setup(0), self._to_try)
        self.pool.give(0, order)
        (idle or self._observer.idle)()
        while True:
            match self.next_report():
                case _, Tried(failures, accept_params, transcripts):
                    compare_transcripts(self._config.games, transcripts)
                    self._to_try = ()
                    self._accept_params |= accept_params
                    return dict(failures)
                case 0, Died() if not self._guests:
                    self.pool.give(0, order)

    def next_report(self) -> tuple[int, Tried | News | Done | Died] | None:
        """Return a worker's next report, or None after a moment. Reports about no match are handled here."""
        match self.pool.next_report(_WAIT):
            case _, Listening(address):
                self._invite(address)
            case _, Presence(bot, ready):
                self._note_presence(bot, ready)
            case _, Notice(text, is_warning):
                (self._observer.warn if is_warning else self._observer.status)(text)
            case worker, Paused() as paused if isinstance(self.pool, LocalPool):
                self._observer.wait_for_debugger(paused)
                self.pool.go_on(worker)
            case _, Broken(message, is_bad_input=True):
                raise InputError(message)
            case _, Broken(message, is_bug):
                raise TourneyError(self._bug_report(message) if is_bug else message)
            case worker, Died() as report:
                self._note_death(worker, report.cause)
                return worker, report
            case worker, Tried() as report:
                # It ends no row of deaths, since the worker of the guests is tried after each.
                return worker, report
            case worker, News() | Done() as report:
                del self._deaths[worker]
                if isinstance(report, Done):
                    self._warn_of_metrics(report.dropped_metrics or {})
                if not self._deaths:
                    self._causes_told.clear()
                return worker, report
        return None

    def _invite(self, address: str) -> None:
        guests = self._guests
        if not guests or self._invited:
            return
        self._invited = True
        # A worker that takes this one's place must listen on the same port.
        self._guests = guests._replace(listen=replace(guests.listen, address=address))
        for index, token in guests.tokens.items():
            bot = self._config.bots[index]
            env = {
                "TOURNEY_ADDRESS": address,
                "TOURNEY_TOKEN": token,
                "TOURNEY_PARAMS": json.dumps(dict(bot.params)),
            }
            if guests.listen.certificate:
                env["TOURNEY_TLS"] = guests.listen.certificate
            self._observer.invite(Invitation(bot.name, {**env, **bot.env}, index in guests.attached))

    def _warn_of_metrics(self, reasons: Mapping[int, str]) -> None:
        for bot in reasons.keys() - self._warned_of_metrics:
            self._warned_of_metrics.add(bot)
            name = self._config.bots[bot].name
            self._observer.warn(f"Some metrics of {name} are dropped: {reasons[bot]}. That is no fault.")

    def _note_presence(self, bot: int, ready: bool) -> None:
        if ready:
            self._away.discard(bot)
        elif bot not in self._away:
            self._away.add(bot)
            self._observer.status(f"Waiting for {self._config.bots[bot].name} to connect again.")

    def _note_death(self, worker: int, cause: str) -> None:
        self._deaths[worker] += 1
        if self._deaths[worker] >= _MOST_DEATHS_IN_A_ROW:
            raise TourneyError(
                f"a worker died {_MOST_DEATHS_IN_A_ROW} times in a row, and no bot is blamed: {cause}"
            )
        if cause not in self._causes_told:
            self._causes_told.add(cause)
            self._observer.warn(f"A worker died ({cause}). Its open matches are played again.")
        if worker == 0 and self._guests:
            self._away = set(self._guests.tokens)
            # No unit would start it while its guests are away.
            self.pool.give(0, TryBots(self.setup(0), self._to_try))

    def _bug_report(self, traceback: str) -> str:
        where = f"`tourney resume` on a copy of {self._run}" if self._run else "the same command"
        return (
            "the referee has a bug, so the run has stopped. No bot is blamed, and no result is lost. "
            f"Please report the text below; {where} reproduces it.\n{traceback.rstrip()}"
        )


def _guests(config: Config, options: Options) -> Guests | None:
    names = [bot.name for bot in config.bots]
    if unknown := [name for name in options.attach if name not in names]:
        raise InputError(f"cannot attach {unknown[0]}: the bots that play are {', '.join(names)}.")
    if options.attach and config.policy.bots_are_entries:
        raise InputError("--attach stops a bot's clock, so a contest does not allow it.")
    attached = frozenset(map(names.index, options.attach))
    if piped := [names[bot] for bot in attached if config.bots[bot].protocol == "stdio"]:
        raise InputError(
            f"cannot attach {piped[0]}: it talks on stdin and stdout, so tourney must start it. "
            "`tourney rerun --attach` starts it, and shows its pid."
        )
    tokens = {
        # The prefix tells a bot to watch its connection, and to come back if that drops.
        index: ("" if index in attached else "remote-") + secrets.token_hex(16)
        for index, bot in enumerate(config.bots)
        if bot.remote or index in attached
    }
    if tokens and options.cluster:
        raise InputError(
            "remote and attached bots connect to this machine, so they cannot play on a cluster."
        )
    return Guests(config.listen or Listen("127.0.0.1:0"), tokens, attached) if tokens else None
