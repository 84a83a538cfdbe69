"""The matches that a bot is checked on. They are the same every time, and its opponents move at random."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from random import Random

from tourney.config import game_entry
from tourney.config.model import Bot, Config, GameEntry
from tourney.game import _registry as games
from tourney.game._engine import OVER
from tourney.model import Fixture
from tourney.referee.encoding import GameCodec
from tourney.referee.match import Match

_MOVES_TO_SEARCH = 12_000


class CheckedGame:
    """A game to check a bot on. `players` and `rules` fix what the check would otherwise vary."""

    def __init__(self, name: str, players: int | None, rules: Mapping[str, object]) -> None:
        self.entry = game_entry(name, players, rules)
        game = games.of(self.entry)
        self.title = game.title
        self.table_sizes = [players] if players else list(game.players)
        self.variants = [self.entry] + [
            replace(self.entry, rules={**self.entry.rules, key: value})
            for key, option in game.options.items()
            for value in option.choices
            if key not in rules and value != option.default
        ]
        """The entry, and then each other choice of one open option."""


@dataclass(frozen=True)
class Exercise:
    entry: GameEntry
    deal: int
    seat: int | None
    """None is whichever is to move after the opening."""
    opening: int = 0
    """So many moves are made at random, for every seat, before the bot takes over."""
    most_moves: int = 10_000
    about: str = ""

    def __str__(self) -> str:
        game = games.of(self.entry)
        changed = [
            f"{key}: {value}" for key, value in self.entry.rules.items() if value != game.options[key].default
        ]
        players = f" for {self.entry.players} players" if len(game.players) > 1 else ""
        return game.title + players + "".join(f" ({each})" for each in changed) + self.about


class Attempt:
    """An exercise under way."""

    def __init__(self, exercise: Exercise, bot: Bot) -> None:
        self.exercise = exercise
        self.chosen: list[int] = []
        players = exercise.entry.players
        config = Config("check", (exercise.entry,), (bot,) * players, seed=0)
        self.match = Match(
            config, GameCodec(exercise.entry), Fixture(1, 0, exercise.deal, tuple(range(players))), 0
        )
        self._random = Random(exercise.deal)
        self.match.advance()
        for _ in range(exercise.opening):
            self.move_at_random()
        self._seat = self.match.to_move if exercise.seat is None else exercise.seat
        self._let_others_move()

    @property
    def done(self) -> bool:
        return self.match.to_move == OVER or len(self.chosen) >= self.exercise.most_moves

    def play(self, index: int) -> None:
        self.chosen.append(index)
        self.match.play(index, 0)
        self._let_others_move()

    def move_at_random(self) -> None:
        self.match.play(int(self._random.random() * len(self.match.legal_moves)), 0)

    def _let_others_move(self) -> None:
        while self.match.to_move not in (OVER, self._seat):
            self.move_at_random()


def whole_matches(game: CheckedGame) -> list[Exercise]:
    """One at every table size, and one with each other choice of a rule option."""
    entries = [replace(game.entry, players=players) for players in game.table_sizes] + game.variants[1:]
    return [Exercise(entry, deal, seat=deal % entry.players) for deal, entry in enumerate(entries)]


def twin_matches(game: CheckedGame, moves: int) -> list[Exercise]:
    return [Exercise(game.entry, deal, seat=deal % 2, most_moves=moves) for deal in range(4)]


def rare_positions(game: CheckedGame, bot: Bot) -> dict[str, list[Exercise]]:
    """For each rare thing, the positions just before and just after it."""
    found: dict[str, list[Exercise]] = {}
    for entry in game.variants:
        for feature, exercise in _search(entry, bot):
            if feature not in found:
                exercise = replace(exercise, about=f", at a rare position ({feature})")
                found[feature] = [exercise, replace(exercise, opening=exercise.opening + 1)]
    return found


def _search(entry: GameEntry, bot: Bot) -> Iterator[tuple[str, Exercise]]:
    game = games.of(entry)
    features = cache(lambda event: game.features(game.event_type.FromString(event)))
    moves = deal = 0
    while moves < _MOVES_TO_SEARCH:
        attempt, opening = Attempt(Exercise(entry, deal, seat=None), bot), 0
        events = attempt.match.state.events
        while not attempt.done:
            seen = len(events)
            attempt.move_at_random()
            for feature in sorted(set().union(*map(features, map(game.encode_event, events[seen:])))):
                yield feature, Exercise(entry, deal, None, opening, most_moves=2)
            opening += 1
        moves, deal = moves + opening, deal + 1
