"""Makes the matches that a bot is checked on.

They are the same every time, and its opponents move at random.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle, islice
from math import inf
from random import Random
from time import monotonic
from typing import Any

from tourney.config.model import Bot, Config, GameEntry
from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER, Option, OptionValue, State
from tourney.engine.chance import DealRng
from tourney.intake.positions import starter_of
from tourney.model import FaultKind, Fixture, Start
from tourney.referee.encoding import GameCodec
from tourney.referee.match import RefereedMatch
from tourney.referee.session import Failure

_MOVES_TO_SEARCH = 12_000


class CheckedGame:
    """A game to check a bot on. What is not fixed by `players`, `rules` or `exactly` is varied."""

    def __init__(
        self,
        entry: GameEntry,
        players: int | None = None,
        rules: Collection[str] = (),
        *,
        exactly: bool = False,
    ) -> None:
        self.entry = entry
        game = games.of(entry)
        self.title = game.title if entry.name == entry.game else entry.name
        is_fixed = exactly or not game.options_combine
        self.table_sizes = [self.entry.players] if players or is_fixed else list(game.players)
        self.variants = [self.entry] + [
            replace(self.entry, rules={**self.entry.rules, key: value})
            for key, option in game.options.items()
            if key not in rules and not is_fixed
            for value in _other_values(option)
        ]
        """The entry, and then each other value of one open option."""


@dataclass(frozen=True)
class Exercise:
    """One match that a bot is checked on: its game entry, its deal and the bot's seat."""

    entry: GameEntry
    deal: int
    seat: int | None
    """The bot's seat. None means the seat that is to move after the entry's start."""
    most_moves: int = 10_000
    about: str = ""

    def config(self, bot: Bot) -> Config:
        return Config("check", (self.entry,), (bot,), seed=0)

    def fixture(self, match_id: int) -> Fixture:
        return Fixture(match_id, 0, self.deal, (0,) * self.entry.players)

    def __str__(self) -> str:
        game = games.of(self.entry)
        changed = [
            f"{key}: {value}" for key, value in self.entry.rules.items() if value != game.options[key].default
        ]
        players = f" for {self.entry.players} players" if len(game.players) > 1 else ""
        return game.title + players + "".join(f" ({each})" for each in changed) + self.about


class ExerciseMatch(RefereedMatch):
    """A match in which the referee asks only the exercise's seat. The others move at random at once."""

    def __init__(self, exercise: Exercise, bot: Bot, match_id: int = 1, seconds: float = inf) -> None:
        """Set up the exercise's match. The match is abandoned at the bot's first move after `seconds`."""
        fixture = exercise.fixture(match_id)
        super().__init__(exercise.config(bot), GameCodec(exercise.entry), fixture, redeal=0)
        self.exercise = exercise
        self.chosen: list[int] = []
        self.seconds: list[float] = []
        """The bot's time for each of its moves."""
        self.failure: Failure | None = None
        self._deadline = monotonic() + seconds
        self._random = Random(exercise.deal)
        self.advance()
        self._seat = self.to_move if exercise.seat is None else exercise.seat
        self._let_others_move()

    def play(self, index: int, thinking_us: int) -> None:
        self.chosen.append(index)
        self.seconds.append(thinking_us / 1e6)
        super().play(index, thinking_us)
        self._let_others_move()
        has_had_enough = len(self.chosen) >= self.exercise.most_moves or monotonic() > self._deadline
        if has_had_enough and self.to_move != OVER:
            self.abandon()

    def fault(self, seat: int, kind: FaultKind, detail: str) -> None:
        self.failure = Failure(kind, detail)

    def advance(self) -> None:
        if self.failure:
            self.abandon()
        else:
            super().advance()

    def _move_at_random(self) -> None:
        super().play(int(self._random.random() * len(self.legal_moves)), 0)

    def _let_others_move(self) -> None:
        while self.to_move not in (OVER, self._seat):
            self._move_at_random()


def whole_matches(game: CheckedGame) -> list[Exercise]:
    """Return a match at every table size, and one with each other value of a rule option."""
    entries = [replace(game.entry, players=players) for players in game.table_sizes] + game.variants[1:]
    return [Exercise(entry, deal, seat=deal % entry.players) for deal, entry in enumerate(entries)]


def from_every_seat(game: CheckedGame) -> list[Exercise]:
    return [Exercise(game.entry, deal=seat, seat=seat) for seat in range(game.entry.players)]


def twin_matches(game: CheckedGame, moves: int) -> list[Exercise]:
    return [Exercise(game.entry, deal, seat=deal % 2, most_moves=moves) for deal in range(4)]


def rare_positions(game: CheckedGame) -> dict[str, list[Exercise]]:
    """Find the positions just before and just after each of the game's rare events."""
    found: dict[str, list[Exercise]] = {}
    for entry in game.variants:
        for feature, deal, positions in _search(entry):
            if feature not in found:
                about = f", at a rare position ({feature})"
                indexes = map(starter_of(entry).indexes_of, positions)
                entries = (replace(entry, start=Start.from_steps([steps])) for steps in indexes)
                found[feature] = [Exercise(each, deal, None, most_moves=2, about=about) for each in entries]
    return found


def _search(entry: GameEntry) -> Iterator[tuple[str, int, list[list[Any]]]]:
    """Play at random. Yield each rare event, its deal, and the steps up to the moves before and after it."""
    game = games.of(entry)
    features = cache(lambda event: game.features(game.event_type.FromString(event)))
    moves = deal = 0
    while moves < _MOVES_TO_SEARCH and game.has_features:
        state = game.start(game.rules(entry.rules), entry.players)
        luck, random = DealRng(0, game.name, deal), Random(deal)
        taken = _draw_chance(state, luck)
        while state.to_move != OVER:
            before, seen, legal = len(taken), len(state.events), state.legal_moves()
            taken.append(legal[int(random.random() * len(legal))])
            state.play(taken[-1])
            taken += _draw_chance(state, luck)
            for feature in sorted(set().union(*map(features, map(game.encode_event, state.events[seen:])))):
                yield feature, deal, [taken[:before], taken[:]]
            moves += 1
        moves, deal = moves + 1, deal + 1


def _draw_chance(state: State, luck: DealRng) -> list[Any]:
    """Resolve chance until a seat is to move, and return the outcomes."""
    outcomes = []
    while state.to_move == CHANCE:
        outcomes.append(state.draw(luck))
        state.resolve(outcomes[-1])
    return outcomes


def _other_values(option: Option) -> list[OptionValue]:
    """Return the other choices, the other boolean, or the shortest and the longest list of numbers."""
    if isinstance(option.default, bool):
        return [not option.default]
    if option.numbers:
        return [(), tuple(islice(cycle(option.numbers), option.max_length))]
    return [choice for choice in option.choices if choice != option.default]
