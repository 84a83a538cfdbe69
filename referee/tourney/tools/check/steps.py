"""Defines the steps of a check, in order. Each returns what it saw, or raises Failed or _Doubt."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from math import inf
from statistics import mean
from typing import Literal, NamedTuple

from google.protobuf.message import Message

from tourney._errors import BotFailure, TourneyError
from tourney._text import counted
from tourney.config.model import Bot, Config
from tourney.engine.wire import nested
from tourney.model import FaultKind
from tourney.process.build import build, require_sandbox
from tourney.referee.session import Failure
from tourney.tools.check.examiner import Examiner, StepFailed
from tourney.tools.check.exercises import (
    CheckedGame,
    Exercise,
    from_every_seat,
    rare_positions,
    twin_matches,
    whole_matches,
)
from tourney.v1.session_pb2 import RefereeMessage
from tourney.worker.connection import MachineFailure
from tourney.worker.live_bots import LiveBots
from tourney.worker.messages import Setup

_SECONDS_FOR_A_MATCH = 2.0
_UNKNOWN_FIELD = nested(1999, b"from a later version")

_IF_IT_PLAYS_FEWER_GAMES = " If it does not play this game, list its `games` in a bot.yaml, or give --game."
_FIXES: dict[FaultKind, str] = {
    "crash": "Its process must live until the referee ends the stream.",
    "timeout": "Answer every observation, and sooner; or raise `limits` in its bot.yaml.",
    "illegal_move": "An index counts from 0, and must be below the number of legal moves.",
    "protocol": "Send one Move for each observation, with its id and an index. docs/protocol.md shows how.",
    "memory": "Use less memory, or raise `limits.memory` in its bot.yaml.",
    "error": "See the error above.",
}
_FIXES_FOR_STDIO: dict[FaultKind, str] = {
    **_FIXES,
    "crash": "Its process must live until its input ends.",
    "timeout": "Print one line for each line read, and flush it; or raise `limits` in its bot.yaml.",
    "protocol": "Print one line on stdout for each line read, and all else on stderr. See docs/stdio.md.",
}
_FIXES_IN_A_CONTEST: dict[FaultKind, str] = {
    "timeout": "Answer every move, and sooner. An entry cannot raise the contest's limits.",
    "memory": "Use less memory. An entry cannot raise the contest's limits.",
}
_HOW_TO_CONNECT = (
    "If its output shows an error, fix that. Otherwise it must connect to TOURNEY_ADDRESS and send Hello "
    "with TOURNEY_TOKEN; in Python, call run(choose). A bot that talks in lines needs `protocol: stdio`."
)


class StepResult(NamedTuple):
    """The result of one step of a check: ok, a warning or a failure, with what was seen and the fix."""

    step: str
    outcome: Literal["ok", "warning", "failed"]
    detail: str = ""
    fix: str = ""


class _Doubt(Exception):
    """Raised by a step to give a warning, with what was seen and the fix."""


class _Steps:
    def __init__(self, examiner: Examiner, games: Sequence[CheckedGame]) -> None:
        self._examiner = examiner
        self._bot = examiner.bot
        self._games = games
        self._differs_in: dict[CheckedGame, bool] = {}

    async def connects(self) -> str:
        hello = (await self._examiner.connect()).stream.hello
        if self._bot.protocol == "stdio":
            return "it answers its first line"
        most = 1 if self._bot.limits.open_matches == 1 else max(1, hello.max_matches)
        return f"it takes up to {counted(most, 'match', 'matches')} at once"

    async def plays(self, game: CheckedGame, *, to_the_end: bool) -> str:
        """Check that the bot plays matches of a game.

        Only a match that is played `to_the_end` shows whether a slow bot's bank lasts.
        """
        exercises = from_every_seat(game) if to_the_end else whole_matches(game)
        seconds = inf if to_the_end else _SECONDS_FOR_A_MATCH
        chosen = [await self._examiner.play([each], seconds=seconds) for each in exercises]
        sizes = game.table_sizes
        tables = f", at tables of {sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else ""
        matches = counted(len(exercises), "match", "matches")
        return f"{counted(sum(len(moves) for (moves,) in chosen), 'move')} in {matches}{tables}"

    async def meets_rare_positions(self) -> str:
        met = set()
        for game in self._games:
            for feature, exercises in rare_positions(game).items():
                for exercise in exercises:
                    await self._examiner.play([exercise])
                met.add(feature)
        return ", ".join(sorted(met)) or "none is known"

    async def keeps_matches_apart(self) -> str:
        most = min((await self._examiner.connect()).session.max_matches, self._bot.limits.open_matches)
        if most <= 1:
            return "it gets one match at a time"
        # The limit for a move is for a whole batch, so a run gives a slow bot fewer matches, or one.
        most = min(most, int(self._bot.limits.move / 2 / max([*self._examiner.seconds[1:], 1e-6])))
        if most <= 1:
            return "it is too slow to get several matches at once"
        for game in self._games:
            exercises = twin_matches(game, self._affordable_moves())[:most]
            alone = await self._play_twice(game, exercises)
            if await self._examiner.play(exercises) != alone and not self._differs_in[game]:
                detail = f"In {exercises[0]} it chose other moves in matches side by side than in each alone."
                raise StepFailed(Failure("protocol", detail))
        return "" if not any(self._differs_in.values()) else "its answers are valid; its moves vary anyway"

    async def ignores_unknown_fields(self) -> str:
        for game in self._games:
            await self._examiner.play(twin_matches(game, 3)[:1], rewrite=_with_unknown_fields)
        return ""

    async def repeats_itself(self) -> str:
        for game in self._games:
            if game not in self._differs_in:
                await self._play_twice(game, twin_matches(game, self._affordable_moves()))
            if self._differs_in[game]:
                raise _Doubt(
                    f"In {game.title} it chose other moves when a match was repeated.",
                    "Take its chances from the match's seed, and carry no state from one match to the next, "
                    "so that `rerun` and `resume` repeat it. "
                    "A bot that thinks by the clock cannot, which is fine.",
                )
        return ""

    async def exits(self) -> str:
        connection = await self._examiner.connect()
        assert connection.process
        await connection.dismiss()
        if not connection.process.exited.done():
            raise StepFailed(Failure("timeout", f"It was still running {self._bot.limits.end:g} s later."))
        if (ending := connection.process.exited.result()).code:
            raise _Doubt(
                f"It {ending.describe()}.{connection.last_words()}", "The end of the stream is no error."
            )
        return ""

    async def time_and_memory(self) -> str:
        seconds, limits = self._examiner.seconds or [0.0], self._bot.limits
        seen = (
            f"{mean(seconds) * 1000:,.1f} ms a move and {max(seconds) * 1000:,.1f} ms at most, "
            f"of {limits.move * 1000:,.0f}; "
            f"{self._examiner.peak_memory / 1e6:,.0f} MB of {limits.memory / 1e6:,.0f}"
        )
        if sum(time > limits.move for time in seconds) > 1:
            raise _Doubt(
                seen, "Moves past the limit come out of the bank, and a match is lost when it is empty."
            )
        return seen

    async def _play_twice(self, game: CheckedGame, exercises: list[Exercise]) -> list[list[int]]:
        """Return the bot's moves in each match alone, and note whether they repeat in the opposite order."""
        first, second = [
            [(await self._examiner.play([exercise]))[0] for exercise in order]
            for order in (exercises, exercises[::-1])
        ]
        self._differs_in[game] = first != second[::-1]
        return first

    def _affordable_moves(self) -> int:
        return max(3, min(25, int(0.5 / max(mean(self._examiner.seconds or [1.0]), 1e-6))))


def _with_unknown_fields(encoded: bytes) -> bytes:
    def extend(message: Message) -> None:
        for field, value in message.ListFields():
            if field.message_type:
                for part in [value] if isinstance(value, Message) else value:
                    extend(part)
        message.MergeFromString(_UNKNOWN_FIELD)

    message = RefereeMessage.FromString(encoded)
    extend(message)
    return message.SerializeToString()


def check(bot: Bot, games: Sequence[CheckedGame], report: Callable[[StepResult], None]) -> None:
    """Build a bot in its own folder, and take every step with it."""
    if bot.sandbox:
        require_sandbox()
    try:
        build(bot, sandbox=bot.sandbox, network=False)
    except BotFailure as failure:
        fix = "" if bot.sandbox else "Run that step in its folder until it passes."
        report(StepResult("builds", "failed", failure.reason, fix))
        return
    report(StepResult("builds", "ok", "" if bot.build else "it has no build step"))
    examine(Config("check", tuple(game.entry for game in games), (bot,), seed=0), games, report)


def examine(
    config: Config,
    games: Sequence[CheckedGame],
    report: Callable[[StepResult], None],
    *,
    is_rehearsal: bool = False,
) -> None:
    """Take the steps after the build with the config's only bot. A rehearsal fails only what a run would."""
    try:
        asyncio.run(_examine(config, games, report, is_rehearsal))
    except MachineFailure as error:
        raise TourneyError(f"{config.bots[0].name} {error}") from None


async def _examine(
    config: Config, games: Sequence[CheckedGame], report: Callable[[StepResult], None], is_rehearsal: bool
) -> None:
    (bot,) = config.bots
    in_lines = bot.protocol == "stdio"
    fixes = _FIXES_FOR_STDIO if in_lines else _FIXES
    if is_rehearsal and config.policy.bots_are_entries:
        fixes = fixes | _FIXES_IN_A_CONTEST

    async def take(
        name: str, step: Awaitable[str], fix: str = "", advice: str = "", costs: bool = True
    ) -> bool:
        try:
            report(StepResult(name, "ok", await step))
        except _Doubt as doubt:
            report(StepResult(name, "warning", *doubt.args))
        except StepFailed as failed:
            report(
                StepResult(
                    name, "failed" if costs else "warning", str(failed), fix or fixes[failed.kind] + advice
                )
            )
            return False
        return True

    live_bots = LiveBots()
    await live_bots.serve(Setup(config))
    try:
        played: list[CheckedGame] = []
        steps = _Steps(Examiner(bot, live_bots), played)
        unplayed = _IF_IT_PLAYS_FEWER_GAMES if len(games) > 1 and not is_rehearsal else ""
        if not await take("connects", steps.connects(), "" if in_lines else _HOW_TO_CONNECT, unplayed):
            return
        for game in games:
            if await take(f"plays {game.title}", steps.plays(game, to_the_end=is_rehearsal), advice=unplayed):
                played.append(game)
        if played:
            await take("meets the rare positions", steps.meets_rare_positions())
        if played and not in_lines:
            how = (
                "Keep each match's state apart: by its match_id, or in Python in a class and not in globals. "
                "Or set max_matches to 1."
            )
            await take("keeps batched matches apart", steps.keeps_matches_apart(), how)
            how = "Later versions add fields. Parse with a protobuf library, and let it skip them."
            await take("ignores unknown fields", steps.ignores_unknown_fields(), how, costs=not is_rehearsal)
        if played:
            await take("gives the same moves for the same seed", steps.repeats_itself())
        await take(
            "exits when the stream closes",
            steps.exits(),
            "Leave the loop, and exit, when the stream ends.",
            costs=not is_rehearsal,
        )
        if played:
            await take("time and memory", steps.time_and_memory())
    finally:
        await live_bots.close()
