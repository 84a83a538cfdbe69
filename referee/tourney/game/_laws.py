"""The laws that every game must pass, the built-in ones too. A law that is broken raises GameError."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from hashlib import sha256
from itertools import islice, zip_longest
from random import Random
from typing import Any, NamedTuple, NoReturn
from xml.etree import ElementTree

from tourney.game import _registry as games
from tourney.game._chance import DealRng
from tourney.game._custom.blame import GameError, shown, wrong
from tourney.game._custom.state import CustomState
from tourney.game._engine import CHANCE, OVER, Engine, State

_MOST_MATCHES = 100
_STEPS_IN_ALL = 2000
_SNAPSHOTS = 40
_FEW_CHOICES = 200
_DEALS = [DealRng(0, "look", deal) for deal in range(3)]
_OWN_CHANCE = "Take all chance from outcomes(), and keep the whole position in the instance"


class Trial:
    """Random matches of a game at one table, with one value for each option."""

    def __init__(
        self, game: Engine, players: int, options: Mapping[str, Any], place: int = 0, of: int = 1
    ) -> None:
        """It is at that `place` among so many trials, which share the work."""
        self.game, self.players, self.options = game, players, options
        self.is_first = place == 0
        self._steps = _STEPS_IN_ALL // of

    def start(self) -> State:
        return self.game.start(self.game.rules(self.options), self.players)

    def positions(self, deal: int) -> Iterator[State]:
        """One state, changed in place: before each step of a match, and at its end."""
        state, rng, random = self.start(), DealRng(0, self.game.name, deal), Random(deal)
        while state.to_move != OVER:
            yield state
            take_step(state, rng, random)
        yield state

    @cached_property
    def lengths(self) -> list[int]:
        """The number of positions in each match that is tried."""
        lengths: list[int] = []
        while len(lengths) < 1 + self.is_first or (
            sum(lengths) < self._steps and len(lengths) < _MOST_MATCHES
        ):
            lengths.append(sum(1 for _ in self.positions(len(lengths))))
        return lengths

    def all_positions(self) -> Iterator[State]:
        for deal in range(len(self.lengths)):
            yield from self.positions(deal)

    def some_positions(self) -> Iterator[State]:
        total = sum(self.lengths)
        chosen = set(
            Random(0).sample(range(total), min(total, _SNAPSHOTS if self.is_first else _SNAPSHOTS // 4))
        )
        return (state for number, state in enumerate(self.all_positions()) if number in chosen)

    def look(self, state: State) -> "_Look":
        """All that can be seen of a position."""
        views = [self.game.encode_view(state, seat) for seat in range(self.players)]
        # Listing thousands of outcomes at every step would take long, so a few draws stand for them.
        outcomes = [state.draw(rng) for rng in _DEALS] if state.to_move == CHANCE else None
        return _Look(state.to_move, views, outcomes, state.standing() if state.to_move == OVER else None)

    def fail(self, method: str, problem: str) -> NoReturn:
        if isinstance(state := self.start(), CustomState):
            raise wrong(state.game, method, problem)
        raise GameError(self.game.name, f"{method}() {problem}.")


class _Look(NamedTuple):
    to_move: int
    views: list[bytes]
    outcomes: object
    standing: object


def take_step(state: State, rng: DealRng, random: Random) -> None:
    """Let chance or the seat to move take a step at random."""
    if state.to_move == CHANCE:
        state.resolve(state.draw(rng))
    else:
        moves = state.legal_moves()
        state.play(moves[int(random.random() * len(moves))])


def _matches_end(trial: Trial) -> None:
    ends = [state.standing() for state in trial.all_positions() if state.to_move == OVER]
    if all(end.stalled for end in ends):
        problem = f"never gave OVER: all {len(ends)} random matches were stopped at the cap on moves"
        trial.fail("to_move", f"{problem}. Let the game end, or raise its `max_moves`")


def _moves_and_views_are_sound(trial: Trial) -> None:
    for state in trial.some_positions():
        if state.to_move == CHANCE:
            state.outcomes()
    for state in trial.all_positions():
        if state.to_move != CHANCE:
            trial.look(state)
        if state.to_move >= 0:
            moves = list(islice(state.legal_moves(), _FEW_CHOICES))
            for move in moves if len(set(moves)) < len(moves) else ():
                if moves.count(move) > 1:
                    trial.fail("legal_moves", f"lists the move {move} more than once")


def _steps_repeat(trial: Trial) -> None:
    for deal in range(len(trial.lengths)):
        first, second = (list(map(_digest, map(trial.look, trial.positions(deal)))) for _ in range(2))
        for step, (one, other) in enumerate(zip_longest(first, second)):
            if one != other:
                when = (
                    f"the same {step} steps" if step > 1 else "the same first step" if step else "two starts"
                )
                problem = f"is not repeatable: {when} gave two different positions. {_OWN_CHANCE}"
                trial.fail("play" if step else "__init__", problem)


def _looking_changes_nothing(trial: Trial) -> None:
    """The referee asks for other views than a replay does, and both must come to the same end."""
    for deal in range(len(trial.lengths)):
        *_, unseen = trial.positions(deal)
        for watched in trial.positions(deal):
            trial.look(watched)
            watched.standing()
        if (trial.look(unseen), unseen.events) != (trial.look(watched), watched.events):
            trial.fail("view", "or scores() changes the position, or what it gives. Only play() may do that")


def _copies_are_independent(trial: Trial) -> None:
    for number, state in enumerate(trial.some_positions()):
        before, twin, random = trial.look(state), state.copy(), Random(number)
        is_alike = trial.look(twin) == before
        for _ in range(10):
            if twin.to_move != OVER:
                take_step(twin, DealRng(0, "copy", number), random)
        if not is_alike or trial.look(state) != before:
            problem = (
                "makes a position that does not survive deepcopy: a copy differs, or shares a part with it"
            )
            trial.fail("__init__", f"{problem}. Keep the whole position in the instance, not in its class")


def _other_processes_agree(trial: Trial) -> None:
    """Each process orders a set of strings in its own way."""
    if not trial.is_first:
        return
    file = games.trusted_file(trial.game.game_hash)
    asked = json.dumps([file.path if file else trial.game.name, trial.players, dict(trial.options)])
    for hash_seed in ("1", "2"):
        env = {**os.environ, "PYTHONHASHSEED": hash_seed}
        done = subprocess.run([sys.executable, "-P", "-m", __name__, asked], capture_output=True, env=env)
        if done.stdout.split()[-1:] != [_transcript(trial).encode()]:
            problem = "or another method is not repeatable: a second process played the same deals otherwise"
            trial.fail("legal_moves", f"{problem}. Sort what comes from a set, and avoid hash() and id()")


def _transcript(trial: Trial) -> str:
    positions = (state for deal in range(3) for state in islice(trial.positions(deal), 200))
    return _digest([(trial.look(state), state.events[-1:]) for state in positions])


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()


def _samples_fit(trial: Trial) -> None:
    game, random = trial.game, Random(0)
    assert game.sample
    for state in trial.some_positions():
        if (seat := state.to_move) >= 0:
            sampled = game.sample(view := game.view(state, seat), random)
            if sampled.to_move != seat or game.view(sampled, seat) != view:
                trial.fail(
                    "sample", f"gave a position in which seat {seat} does not have the view it was given"
                )


def _chances_add_up(trial: Trial) -> None:
    judge = trial.game.load_judge()
    for state in trial.some_positions():
        chances = judge.win_chances(state)
        if abs(sum(chances) - 1) > 1e-3 or chances != judge.win_chances(state):
            trial.fail("win_chances", f"must add up to 1, and be the same each time: {shown(chances)}")
        if state.to_move >= 0 and len(state.legal_moves()) <= _FEW_CHOICES:
            judge.move_values(state)
        elif state.to_move == CHANCE:
            judge.luck(state, state.draw_at_random(Random(0)))


def _pictures_are_svg(trial: Trial) -> None:
    game = trial.game
    assert game.draw
    for state in trial.some_positions():
        for seat in range(trial.players if state.to_move != CHANCE else 0):
            try:
                ElementTree.fromstring(
                    game.draw(game.rules(trial.options), trial.players, game.view(state, seat))
                )
            except ElementTree.ParseError as error:
                trial.fail("draw", f"gave a picture that is not well-formed XML: {error}")


def laws_of(game: Engine) -> dict[str, Callable[[Trial], None]]:
    """The laws that apply to a game, by what they say. A later one takes the earlier ones for granted."""
    laws = {
        "random matches end, with a legal move at every turn and sound weights": _matches_end,
        "views, moves and outcomes are JSON, and moves are distinct": _moves_and_views_are_sound,
        "the same steps give the same position": _steps_repeat,
        "looking at a position does not change it": _looking_changes_nothing,
        "a copy of a position is independent of it": _copies_are_independent,
        "another process plays a deal alike": _other_processes_agree,
        "a sample gives back its view": game.sample and _samples_fit,
        "chances to win add up to 1": game.judge and _chances_add_up,
        "pictures are SVG": game.draw and _pictures_are_svg,
    }
    return {says: law for says, law in laws.items() if law}


if __name__ == "__main__":
    word, players, options = json.loads(sys.argv[1])
    print(f"\n{_transcript(Trial(games.named(word), players, options))}")
