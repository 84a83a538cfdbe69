"""Checks the laws that every game must keep, the built-in ones too. A law that is broken raises GameError."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from hashlib import sha256
from itertools import chain, islice, product, zip_longest
from random import Random
from typing import Any, NamedTuple, NoReturn
from xml.etree import ElementTree

from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER, Engine, State
from tourney.engine.chance import DealRng
from tourney.engine.custom.blame import shown
from tourney.engine.repeats import random_match

_MOST_MATCHES = 100
_STEPS_IN_ALL = 2000
_STEADY_STEPS = 500
_SNAPSHOTS = 40
_FEW_CHOICES = 200
_DEALS = [DealRng(0, "look", deal) for deal in range(3)]
_FIX_FOR_OWN_CHANCE = "Take all chance from outcomes(), and keep the whole position in the instance"
_FIX_FOR_OTHER_PROCESS = (
    "Sort what comes from a set, avoid hash() and id(), and keep the whole position in the instance, "
    "not in its class"
)


class Playtest:
    """Random matches of a game at one table, with one value for each option."""

    def __init__(
        self, game: Engine, players: int, options: Mapping[str, Any], place: int = 0, of: int = 1
    ) -> None:
        """Set up one of several playtests that share the work: number `place` out of `of`."""
        self.game, self.players, self.options = game, players, options
        self.is_first = place == 0
        self._steps = _STEPS_IN_ALL // of

    def start(self) -> State:
        return self.game.start(self.game.rules(self.options), self.players)

    def positions(self, deal: int) -> Iterator[State]:
        """Yield the positions of one random match, as one state that is changed in place."""
        return random_match(self.start(), DealRng(0, self.game.name, deal), Random(deal))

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
        """Return all that can be seen of a position."""
        views = [self.game.encode_view(state, seat) for seat in range(self.players)]
        # Listing thousands of outcomes at every step would take long, so a few draws stand for them.
        outcomes = [state.draw(rng) for rng in _DEALS] if state.to_move == CHANCE else None
        return _Look(state.to_move, views, outcomes, state.placings() if state.to_move == OVER else None)

    def fail(self, method: str, problem: str) -> NoReturn:
        raise self.game.bug(method, problem)


class _Look(NamedTuple):
    to_move: int
    views: list[bytes]
    outcomes: object
    placings: object


def _matches_end(playtest: Playtest) -> None:
    ends = [state.placings() for state in playtest.all_positions() if state.to_move == OVER]
    if all(end.stalled for end in ends):
        problem = f"never gave OVER: all {len(ends)} random matches were stopped at the cap on moves"
        playtest.fail("to_move", f"{problem}. Let the game end, or raise its `max_moves`")


def _moves_and_views_are_sound(playtest: Playtest) -> None:
    for state in playtest.some_positions():
        if state.to_move == CHANCE:
            state.outcomes()
    for state in playtest.all_positions():
        if state.to_move != CHANCE:
            playtest.look(state)
        if state.to_move >= 0:
            moves = list(islice(state.legal_moves(), _FEW_CHOICES))
            for move in moves if len(set(moves)) < len(moves) else ():
                if moves.count(move) > 1:
                    playtest.fail("legal_moves", f"lists the move {move} more than once")


def _steps_repeat(playtest: Playtest) -> None:
    for deal in range(len(playtest.lengths)):
        first, second = (list(map(_digest, map(playtest.look, playtest.positions(deal)))) for _ in range(2))
        for step, (one, other) in enumerate(zip_longest(first, second)):
            if one != other:
                when = (
                    f"the same {step} steps" if step > 1 else "the same first step" if step else "two starts"
                )
                problem = f"is not repeatable: {when} gave two different positions. {_FIX_FOR_OWN_CHANCE}"
                playtest.fail("play" if step else "__init__", problem)


def _looking_changes_nothing(playtest: Playtest) -> None:
    """Check that asking for views changes nothing: the referee asks for other views than a replay does."""
    for deal in range(len(playtest.lengths)):
        *_, unseen = playtest.positions(deal)
        for watched in playtest.positions(deal):
            playtest.look(watched)
            watched.placings()
        if (playtest.look(unseen), unseen.events) != (playtest.look(watched), watched.events):
            playtest.fail(
                "view", "or scores() changes the position, or what it gives. Only play() may do that"
            )


def _copies_are_independent(playtest: Playtest) -> None:
    for number, state in enumerate(playtest.some_positions()):
        before, twin, random = playtest.look(state), state.copy(), Random(number)
        is_alike = playtest.look(twin) == before
        for _ in islice(random_match(twin, DealRng(0, "copy", number), random), 11):
            pass
        if not is_alike or playtest.look(state) != before:
            problem = (
                "makes a position that does not survive deepcopy: a copy differs, or shares a part with it"
            )
            playtest.fail("__init__", f"{problem}. Keep the whole position in the instance, not in its class")


def _other_processes_agree(playtest: Playtest) -> None:
    """Check that other processes play a deal alike. Each orders a set of strings in its own way."""
    if not playtest.is_first:
        return
    file = games.trusted_file(playtest.game.game_hash)
    asked = json.dumps([file.path if file else playtest.game.name, playtest.players, dict(playtest.options)])
    for hash_seed in ("1", "2"):
        env = {**os.environ, "PYTHONHASHSEED": hash_seed}
        done = subprocess.run([sys.executable, "-P", "-m", __name__, asked], capture_output=True, env=env)
        if done.stdout.split()[-1:] != [_transcript(playtest).encode()]:
            problem = "or another method is not repeatable: a second process played the same deals otherwise"
            playtest.fail("legal_moves", f"{problem}. {_FIX_FOR_OTHER_PROCESS}")


def _transcript(playtest: Playtest) -> str:
    positions = (state for deal in range(3) for state in islice(playtest.positions(deal), 200))
    return _digest([(playtest.look(state), state.events[-1:]) for state in positions])


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()


def _scores_are_in_range(playtest: Playtest) -> None:
    if not (points := playtest.game.point_range(playtest.start())):
        return
    # Random matches seldom reach the extreme scores, which seats that always move alike often do.
    steady = (_after_steady_play(playtest, *indexes) for indexes in product((0, -1), repeat=2))
    for state in chain(playtest.all_positions(), steady):
        if state.to_move == OVER and not (end := state.placings()).stalled:
            playtest.game.require_in_range(end.scores, points)


def _after_steady_play(playtest: Playtest, own: int, others: int) -> State:
    """Return where a match gets to if seat 0 always plays the move at one index, and the rest at another."""
    state, rng = playtest.start(), DealRng(0, "steady", 0)
    for _ in range(_STEADY_STEPS):
        if state.to_move == CHANCE:
            state.resolve(state.draw(rng))
        elif state.to_move != OVER:
            state.play(state.legal_moves()[others if state.to_move else own])
    return state


def _samples_fit(playtest: Playtest) -> None:
    game, random = playtest.game, Random(0)
    for state in playtest.some_positions():
        if (seat := state.to_move) >= 0:
            sampled = game.sample(view := game.view(state, seat), random)
            if sampled.to_move != seat or game.view(sampled, seat) != view:
                playtest.fail(
                    "sample", f"gave a position in which seat {seat} does not have the view it was given"
                )


def _chances_add_up(playtest: Playtest) -> None:
    judge = playtest.game.load_judge()
    for state in playtest.some_positions():
        chances = judge.win_chances(state)
        if abs(sum(chances) - 1) > 1e-3 or chances != judge.win_chances(state):
            playtest.fail("win_chances", f"must add up to 1, and be the same each time: {shown(chances)}")
        if state.to_move >= 0 and len(state.legal_moves()) <= _FEW_CHOICES:
            judge.move_values(state)
        elif state.to_move == CHANCE:
            judge.luck(state, state.draw_at_random(Random(0)))


def _pictures_are_svg(playtest: Playtest) -> None:
    game = playtest.game
    for state in playtest.some_positions():
        for seat in range(playtest.players if state.to_move != CHANCE else 0):
            try:
                if picture := game.picture(
                    game.view(state, seat), game.rules(playtest.options), playtest.players
                ):
                    ElementTree.fromstring(picture)
            except ElementTree.ParseError as error:
                playtest.fail("draw", f"gave a picture that is not well-formed XML: {error}")


def laws_of(game: Engine) -> dict[str, Callable[[Playtest], None]]:
    """Return the laws that apply to a game, by what they say. A later law relies on the earlier ones."""
    laws = {
        "random matches end, with a legal move at every turn and sound weights": _matches_end,
        "views, moves and outcomes are JSON, and moves are distinct": _moves_and_views_are_sound,
        "the same steps give the same position": _steps_repeat,
        "looking at a position does not change it": _looking_changes_nothing,
        "a copy of a position is independent of it": _copies_are_independent,
        "another process plays a deal alike": _other_processes_agree,
        "scores stay in the range that the game declares, if any": _scores_are_in_range,
        "a sample gives back its view": game.has_sample and _samples_fit,
        "chances to win add up to 1": game.has_judge and _chances_add_up,
        "pictures are SVG": game.has_picture and _pictures_are_svg,
    }
    return {says: law for says, law in laws.items() if law}


def require_repeatable(game: Engine, players: int, options: Mapping[str, Any]) -> None:
    """Raise GameError if the game breaks one of the laws without which its records do not replay."""
    if not game.is_known_to_repeat:
        playtest = Playtest(game, players, options)
        for law in (_steps_repeat, _looking_changes_nothing, _other_processes_agree):
            law(playtest)


if __name__ == "__main__":
    word, players, options = json.loads(sys.argv[1])
    print(f"\n{_transcript(Playtest(games.named(word), players, options))}")
