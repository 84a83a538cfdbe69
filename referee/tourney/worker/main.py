"""Runs a worker process, which carries out the orders that come through a pipe and exits when that closes."""

import asyncio
import gc
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import IO

from tourney._errors import InputError, TourneyError
from tourney.config.model import Limits
from tourney.engine.repeats import transcripts
from tourney.process.capacity import allow_many_files, usable_cores
from tourney.referee.pace import Pace
from tourney.referee.session import Failure
from tourney.worker import messages
from tourney.worker.connection import Connection, MachineFailure
from tourney.worker.debugged_player import DebuggedPlayer
from tourney.worker.live_bots import LiveBots
from tourney.worker.lobby import Lobby
from tourney.worker.messages import (
    Broken,
    Died,
    Done,
    GoOn,
    Guests,
    Leave,
    Order,
    Report,
    Setup,
    Stop,
    Tried,
    TryBots,
    Unit,
)
from tourney.worker.unit_player import UnitPlayer

_MOST_PACES = 4096


class Worker:
    """Carries out the runner's orders one after another, and keeps the bots alive between them."""

    def __init__(self, report: Callable[[Report], None]) -> None:
        self._report = report
        self._live_bots = LiveBots()
        self._guests: Guests | None = None
        self._lobby: Lobby | None = None
        self._player: UnitPlayer | None = None

    async def serve(self, orders: asyncio.Queue[Order]) -> None:
        try:
            while True:
                order = await orders.get()
                await self._live_bots.serve(
                    order.setup if isinstance(order, TryBots) else _with_params(order)
                )
                await self._receive_guests(order.setup)
                self._report(await (self._try(order) if isinstance(order, TryBots) else self._play(order)))
        except MachineFailure as error:
            self._report((Died if error.may_pass else messages.machine_failure)(f"a bot {error}"))
        except (OSError, MemoryError, ImportError) as error:
            self._report(messages.machine_failure(f"a worker met {type(error).__name__}: {error}"))
        except TourneyError as error:
            self._report(Broken(str(error), is_bug=False, is_bad_input=isinstance(error, InputError)))
        except Exception:
            self._report(Broken(traceback.format_exc(), is_bug=True))

    def stop_unit(self) -> None:
        if self._player:
            self._player.stop()

    def go_on(self) -> None:
        if isinstance(self._player, DebuggedPlayer):
            self._player.go_on()

    async def dismiss(self) -> None:
        await self._live_bots.dismiss()

    async def close(self) -> None:
        await asyncio.gather(self._live_bots.close(), *([self._lobby.close()] if self._lobby else []))

    async def _receive_guests(self, setup: Setup) -> None:
        if (setup.guests and setup.guests.tokens) == (self._guests and self._guests.tokens):
            return
        if self._lobby:
            await self._lobby.close()
        self._guests, self._lobby = setup.guests, None
        if setup.guests:
            self._lobby = Lobby(setup.config, setup.guests, self._report)
            await self._lobby.open()

    async def _try(self, order: TryBots) -> Tried:
        failures, accept_params = {}, set()
        at_once = min(order.setup.max_live_bots, 2 * usable_cores())
        for first in range(0, len(order.bots), at_once):
            bots = order.bots[first : first + at_once]
            await self._live_bots.make_room(bots)
            for bot, started in zip(bots, await asyncio.gather(*map(self._live_bots.get, bots)), strict=True):
                if isinstance(started, Failure):
                    failures[bot] = started.detail
                elif started.stream.hello.accepts_params:
                    accept_params.add(bot)
        return Tried(failures, frozenset(accept_params), transcripts(order.setup.config.games))

    async def _play(self, unit: Unit) -> Done:
        config, first = unit.setup.config, unit.fixtures[0]
        game, bots = config.games[first.game].name, {index: config.bots[index] for index in first.bots}
        paces = {index: _pace(game, bot.name, bot.limits) for index, bot in bots.items()}
        for bot in unit.unbatched & paces.keys():
            paces[bot].stay_at_one()
        await self._live_bots.make_room(first.bots)
        if debugging := unit.setup.debugging:
            self._player = DebuggedPlayer(config, unit, paces, self._report, debugging)
        else:
            self._player = UnitPlayer(config, unit, paces, self._report)
        try:
            return await self._player.play(self._summon)
        finally:
            self._player = None

    async def _summon(self, bot: int) -> Connection | Failure | None:
        return await (self._lobby if self._lobby and bot in self._lobby else self._live_bots).get(bot)


def _with_params(unit: Unit) -> Setup:
    """Return the unit's setup with its first match's params given to the bots.

    A bot that reads its params only at its start has the same in all of a unit's matches.
    """
    config, first = unit.setup.config, unit.fixtures[0]
    bots = list(config.bots)
    for bot, params in zip(first.bots, first.params, strict=False):
        bots[bot] = replace(bots[bot], params=json.loads(params))
    return unit.setup._replace(config=replace(config, bots=tuple(bots)))


@lru_cache(maxsize=_MOST_PACES)
def _pace(game: str, bot: str, limits: Limits) -> Pace:
    """Return a bot's cached `Pace`.

    So what was learnt of its speed holds for its later processes and runs.
    """
    return Pace(limits.move, limits.open_matches)


async def _work(orders_pipe: IO[bytes], reports_pipe: IO[bytes]) -> None:
    loop = asyncio.get_running_loop()
    orders: asyncio.Queue[Order] = asyncio.Queue()
    worker = Worker(partial(_report, reports_pipe))
    serving = asyncio.create_task(worker.serve(orders))
    orders_ended = asyncio.Event()

    def take_orders() -> None:
        while (order := messages.read(orders_pipe)) is not None:
            if isinstance(order, Leave):
                loop.call_soon_threadsafe(serving.cancel)
            elif isinstance(order, Stop):
                loop.call_soon_threadsafe(worker.stop_unit)
            elif isinstance(order, GoOn):
                loop.call_soon_threadsafe(worker.go_on)
            else:
                loop.call_soon_threadsafe(orders.put_nowait, order)
        # Even if the loop is stuck: the bots' keepers end them when we are gone.
        threading.Timer(3.0, os._exit, [1]).start()
        loop.call_soon_threadsafe(orders_ended.set)
        loop.call_soon_threadsafe(serving.cancel)

    threading.Thread(target=take_orders, daemon=True).start()
    await asyncio.wait([serving])
    if serving.cancelled():
        waits = [asyncio.create_task(orders_ended.wait()), asyncio.create_task(worker.dismiss())]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    await worker.close()
    # Tearing down gRPC and the interpreter takes longer than a short run's matches.
    os._exit(0)


def _report(pipe: IO[bytes], report: Report) -> None:
    # If the runner is gone, the end of its orders says so too.
    with suppress(OSError):
        messages.write(pipe, report)


def main(orders_pipe: IO[bytes], reports_pipe: IO[bytes]) -> None:
    allow_many_files()
    # Matches make many objects but no cycles, so the collector has little to find.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    if sys.platform == "win32":
        from asyncio import run
    else:
        from uvloop import run  # It makes a round trip on a socket or a pipe three times cheaper.
    run(_work(orders_pipe, reports_pipe))
