"""Asks a contest's bots for their moves in the same positions, to find those that play alike.

The positions are those of stored matches, retold to each bot with the same seed. Every bot is started in
the sandbox, whatever the config says. The answers are cached in the folder, by version.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tourney._errors import BotFailure
from tourney.config.model import Bot, Config
from tourney.engine.replay import Replay
from tourney.intake.positions import SavedPosition, position_in
from tourney.ratings.likeness import FEWEST_POSITIONS, NO_ANSWER, Likeness, likenesses
from tourney.store import RunReader
from tourney.store.folder import output_file
from tourney.tools.folder_cache import FolderCache, key_of

ProgressBar = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]

_CACHE = "choices.json"
_ENOUGH_POSITIONS, _MOST_TURNS_OF_A_MATCH = 200, 60
_WORKER = 9999
"""The worker number under which bots are asked.

No real worker has it, so a bot's saved output stays as it is.
"""


class _Questions(NamedTuple):
    """The positions of one game entry in which all bots are asked."""

    matches: list[SavedPosition]
    """The matches that lead to the positions. Each ends at the last turn in which its seat is asked."""
    turns: list[tuple[int, int]]
    """The distinct positions with a choice: a place in `matches`, and which of the seat's turns it is."""
    widths: list[int]
    """How many legal moves each of `turns` has."""


def alike_in(
    run: RunReader, bots: Sequence[Bot], ids: Sequence[int], progress: ProgressBar
) -> dict[str, Likeness]:
    """Compare the bots in positions from as many of these matches, all of one game entry, as it takes."""
    questions = _questions(run, ids)
    return _compare(run, bots, questions, progress) if len(questions.turns) >= FEWEST_POSITIONS else {}


def _questions(run: RunReader, ids: Sequence[int]) -> _Questions:
    questions, seen = _Questions([], [], []), set()
    for result in map(run.result, ids):
        if len(questions.turns) >= _ENOUGH_POSITIONS:
            break
        seat, place = len(questions.matches) % len(result.bots), len(questions.matches)
        replay, last_move = Replay(run.record(result.id)), 0
        own = (step for step in replay if step.seat == seat and not step.in_start)
        for turn, step in enumerate(islice(own, _MOST_TURNS_OF_A_MATCH)):
            last_move, view = step.move_number, replay.game.encode_view(replay.state, seat)
            if (width := len(replay.state.legal_moves())) > 1 and view not in seen:
                seen.add(view)
                questions.turns.append((place, turn))
                questions.widths.append(width)
        if last_move:
            questions.matches.append(position_in(run, result.id, last_move))
    return questions


def _compare(
    run: RunReader, bots: Sequence[Bot], questions: _Questions, progress: ProgressBar
) -> dict[str, Likeness]:
    first = questions.matches[0]
    # An entrant may have a house bot's name.
    taken = {bot.name for bot in bots}
    house = [
        Bot(f"{name} (house)" if name in taken else name, house=name, games=(first.entry.name,))
        for name in first.game.house_bots
    ]
    choices = dict(_cached_choices(run, [*bots, *house], questions, progress))
    at_random = [choices.pop(bot.name) for bot in house if bot.house == "random"]
    plain = [[0] * len(questions.widths), [width - 1 for width in questions.widths], *at_random]
    return likenesses(choices, [bot.name for bot in house], plain) if len(choices) > 1 else {}


def _cached_choices(
    run: RunReader, bots: Sequence[Bot], questions: _Questions, progress: ProgressBar
) -> Iterator[tuple[str, list[int]]]:
    """Yield each bot's name and its moves. A bot is asked only if the cache lacks its version."""
    cache = FolderCache(run.path / _CACHE, list[int])
    asked = [questions.turns, [(each.entry, each.steps) for each in questions.matches]]
    keys = {bot.name: key_of(bot.house or bot.version, bot.params, asked) for bot in bots}
    # Twins share a key, and are asked once. The slowest house bot stands last, and should start first.
    lacking = {keys[bot.name]: bot for bot in reversed(bots) if keys[bot.name] not in cache.values}
    if lacking:
        from tourney.reviews.cores import on_all_cores

        jobs = [partial(_choices, run.path, run.config, bot, questions) for bot in lacking.values()]
        with (
            progress("Comparing how the bots play", len(jobs)) as advance,
            closing(on_all_cores(jobs, are_slow=len(jobs) > 1)) as answers,
        ):
            for key, choices in zip(lacking, answers, strict=True):
                cache.values[key] = choices
                cache.save()
                advance(1)
    return ((name, cache.values[key]) for name, key in keys.items())


def _choices(folder: Path, config: Config, bot: Bot, questions: _Questions) -> list[int]:
    # Only a bot that the cache lacks needs these.
    from tourney.runner.options import Options
    from tourney.runner.prepare import Builder
    from tourney.tools.analyse.asking import ask_at_every_turn
    from tourney.worker.messages import Setup

    config = replace(config, sandbox=True, no_sandbox=False, games=(questions.matches[0].entry,))
    builder = Builder(config, Options(), folder)
    try:
        playing = bot if bot.house else builder.playable(bot)
    except BotFailure:
        return [NO_ANSWER] * len(questions.turns)
    # The other bots stay in the config, so that the sandbox hides their files.
    setup = Setup(replace(config, bots=(playing, *config.bots)), _WORKER, run=folder.absolute())
    try:
        chosen = ask_at_every_turn(questions.matches, setup)
    finally:
        with suppress(OSError):
            output_file(folder, bot.name, _WORKER).unlink()
    return [
        chosen[place][turn] if turn < len(chosen[place]) else NO_ANSWER for place, turn in questions.turns
    ]
