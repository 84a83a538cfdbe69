"""Starts one bot's process, and waits until it is ready: for its Hello, or for its first line."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from tourney.config.model import Bot, GameEntry
from tourney.process.bot_process import BotProcess
from tourney.referee.first_question import first_question
from tourney.referee.session import Failure
from tourney.transport import StdioStream, Stream, Tokens
from tourney.worker.connection import Connection, failure_of, last_words

_STEP = 0.25

Launch = Callable[..., Awaitable[BotProcess]]
"""A function that starts a bot: `bot_process.launch`, with all given but `env` and `stdio`.

It may raise BotFailure.
"""


async def start_connecting(
    bot: Bot, launch: Launch, tokens: Tokens, where: Mapping[str, str], *, pause_between_moves: bool
) -> Connection | Failure:
    """Start a bot that connects and says Hello. `where` holds the variables that tell it the addresses."""
    token = secrets.token_urlsafe(24)
    greeted: asyncio.Future[Stream] = asyncio.get_running_loop().create_future()
    early: list[bytes] = []

    def admit(stream: Stream) -> bool:
        tokens.revoke(token)
        stream.on_message = lambda data: early.append(data) if len(early) < 4 else None
        greeted.set_result(stream)
        return True

    tokens.expect(token, admit)
    try:
        process = await launch(env={**where, "TOURNEY_TOKEN": token})
        await _wait_for(greeted, process, bot.limits.startup)
    finally:
        tokens.revoke(token)
    if not greeted.done():
        if process.exited.done():
            return failure_of(process.exited.result(), ", before it said Hello" + last_words(process))
        await process.stop(0)
        detail = f"said no Hello in {bot.limits.startup:g} s; if it needs longer, raise limits.startup"
        return Failure("timeout", detail + last_words(process))
    connection = Connection(bot, greeted.result(), process, pause_between_moves=pause_between_moves)
    for data in early:
        connection.stream.on_message(data)
    return connection


async def start_stdio(
    bot: Bot, launch: Launch, entry: GameEntry, *, pause_between_moves: bool
) -> Connection | Failure:
    """Start a bot that talks in lines, and wait for its answer to a position of the game `entry`."""
    stream = await StdioStream.open(first_question(bot, entry))
    try:
        try:
            process = await launch(env={}, stdio=stream.bot_ends)
        finally:
            stream.release_bot_ends()
        await _wait_for(stream.greeted, process, bot.limits.startup)
        if stream.greeted.done() and not stream.failure:
            return Connection(bot, stream, process, pause_between_moves=pause_between_moves)
        failure = await _why_no_first_answer(stream, process, bot.limits.startup, entry)
    except BaseException:
        stream.abort()
        raise
    stream.abort()
    return failure


async def _why_no_first_answer(
    stream: StdioStream, process: BotProcess, limit: float, entry: GameEntry
) -> Failure:
    first_line = f"its first line, a position of {entry.game}"
    if process.exited.done() and not stream.failure:
        return failure_of(process.exited.result(), f", before it answered {first_line}{last_words(process)}")
    failure = stream.failure or Failure(
        "timeout", f"gave no answer in {limit:g} s to {first_line}: {await stream.explain_silence()}"
    )
    await process.stop(0)
    return Failure(failure.kind, failure.detail + last_words(process))


async def _wait_for(greeted: asyncio.Future[Any], process: BotProcess, limit: float) -> None:
    """Wait in steps, so that neither a loaded machine nor a suspended one uses up the limit."""
    step = min(_STEP, limit)
    waited = used = 0.0
    while used < limit and waited < 10 * limit:
        done, _ = await asyncio.wait([greeted, process.exited], timeout=step, return_when="FIRST_COMPLETED")
        if done:
            return
        waited += step
        usage = process.usage()
        used = max(waited - usage.starved_seconds, min(usage.cpu_seconds, waited))
