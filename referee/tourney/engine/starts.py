"""Brings a match to where it begins: a saved position, or an opening of random moves."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import log, sqrt
from statistics import fmean, stdev
from typing import Any, NamedTuple

from tourney.engine.base import CHANCE, OVER, Engine, State
from tourney.engine.chance import DealRng
from tourney.model import Start

_ENOUGH_OPENINGS = 2000
_SHARE_OF_A_MATCH = 1 / 5
_MOST_DRAWS = 200
"""How often an opening that ends the match is drawn again before it is made one move shorter."""
_SAMPLED_MATCHES, _SAMPLED_MOVES, _MOVES_OF_A_LONG_MATCH = 40, 600, 60
_MOST_ALTERNATIVES = 50


class _Opening(NamedTuple):
    """A position, and the random steps that led there."""

    state: State
    seats: list[int]
    """Who took each step: a seat, or CHANCE."""
    indexes: list[int]
    """Each step's index among its `choices`."""


def choices(state: State) -> Sequence[Any]:
    """Return the legal moves, or all the outcomes if chance is to move."""
    return [outcome for outcome, _ in state.outcomes()] if state.to_move == CHANCE else state.legal_moves()


def choice_at(state: State, index: int) -> Any:
    """Return one of the `choices`, without making the list."""
    return state.outcomes()[index][0] if state.to_move == CHANCE else state.legal_moves()[index]


def take(state: State, choice: Any) -> None:
    """Make a move, or resolve the pending chance step."""
    (state.resolve if state.to_move == CHANCE else state.play)(choice)


class StartMaker:
    """Makes the starts of matches, for one game with its rules and table size."""

    def __init__(self, game: Engine, rules: Any, players: int) -> None:
        """Prepare to make starts for this game and table size. `rules` is the game's field of Rules."""
        self._game, self._rules, self._players = game, rules, players

    def steps(
        self, start: Start, seed: int, number: int, own_deal: tuple[int, int] | None = None
    ) -> list[int]:
        """Return the steps of the start with this number, as indexes. The matches of a rotation share it.

        Untrusted bots could remember what an opening hid or chance brought. So give `own_deal`, the match's
        deal and redeal, where they play: such an opening is then drawn for this match alone.
        """
        if start.positions:
            return list(map(int, start.positions[number % len(start.positions)].split()))
        shared = self._opening(start.random_moves, seed, number)
        if own_deal and (CHANCE in shared.seats or self.hides(shared.indexes)):
            return self._opening(start.random_moves, seed, *own_deal, purpose="own opening").indexes
        return shared.indexes

    def after(self, indexes: Iterable[int]) -> State:
        """Return the position after these steps."""
        state = self._game.start(self._rules, self._players)
        for index in indexes:
            take(state, choice_at(state, index))
        return state

    def indexes_of(self, steps: Iterable[Any]) -> list[int]:
        """Return the index of each of these moves and outcomes, which are taken from the initial position."""
        state, indexes = self.after(()), []
        for step in steps:
            indexes.append(choices(state).index(step))
            take(state, step)
        return indexes

    def _opening(
        self, moves: int, seed: int, deal: int, redeal: int = 0, purpose: str = "opening"
    ) -> _Opening:
        """Draw an opening of so many random moves. One that ends the match is drawn again."""
        for length in range(moves, 0, -1):
            for draw in range(_MOST_DRAWS):
                luck = DealRng(seed, f"{self._game.name}/{purpose}/{length}/{draw}", deal, redeal)
                if (opening := self._at_random(length, luck)).state.to_move != OVER:
                    return opening
        return self._initial()

    def can_open_with(self, moves: int) -> bool:
        """Tell whether random matches ever go on after so many moves."""
        lucks = (DealRng(0, self._game.name, draw) for draw in range(_MOST_DRAWS))
        return any(self._at_random(moves, luck).state.to_move != OVER for luck in lucks)

    def usual_start(self) -> Start | None:
        """Return the start of a game without chance, or None for a game with chance.

        It has enough random moves for thousands of openings, but at most a fifth of a random match's moves.
        """
        matches: list[list[int]] = []
        while len(matches) < _SAMPLED_MATCHES and sum(map(len, matches)) < _SAMPLED_MOVES:
            if (widths := self._widths(DealRng(0, self._game.name, len(matches)))) is None:
                return None
            matches.append(widths)
        lengths = list(map(len, matches))
        # The sample is small, so a match is taken to be as long as it allows.
        longest = int((fmean(lengths) + 2 * stdev(lengths) / sqrt(len(lengths))) * _SHARE_OF_A_MATCH)
        for moves in range(longest):
            if fmean(sum(map(log, widths[:moves])) for widths in matches) >= log(_ENOUGH_OPENINGS):
                return Start(moves)
        return Start(longest)

    def hides(self, indexes: Iterable[int]) -> bool:
        """Tell whether any of these steps is hidden from a seat."""
        state = self.after(())
        for index in indexes:
            choice = choice_at(state, index)
            if self._is_hidden(state, choice):
                return True
            take(state, choice)
        return False

    def _initial(self) -> _Opening:
        return _Opening(self.after(()), [], [])

    def _at_random(self, moves: int, luck: DealRng) -> _Opening:
        opening = self._initial()
        state = opening.state
        while moves and state.to_move != OVER:
            if state.to_move == CHANCE:
                _extend(opening, choices(state).index(state.draw(luck)))
            else:
                _extend(opening, luck.below(len(state.legal_moves()), b"move/%d" % moves))
                moves -= 1
        return opening

    def _widths(self, luck: DealRng) -> list[int] | None:
        """Play at random, and return how many legal moves each turn had. Return None at any chance."""
        state = self.after(())
        widths: list[int] = []
        while state.to_move != OVER and len(widths) < _MOVES_OF_A_LONG_MATCH:
            if state.to_move == CHANCE:
                return None
            moves = state.legal_moves()
            widths.append(len(moves))
            state.play(moves[luck.below(len(moves), b"move/%d" % len(widths))])
        return widths

    def _is_hidden(self, state: State, choice: Any) -> bool:
        """Tell whether a seat misses a part of the step's events, and cannot tell the step from its view."""
        game, seats, after = self._game, range(self._players), _after(state, choice)
        events = game.events(after)
        if all(game.as_seen(events, seat) == events for seat in seats):
            return False
        if state.to_move == CHANCE:
            return True
        views = [game.encode_view(after, seat) for seat in seats]
        return any(
            game.encode_view(other, seat) == views[seat]
            for other in islice(_after_the_others(state, choice), _MOST_ALTERNATIVES)
            for seat in seats
        )


def _extend(opening: _Opening, index: int) -> None:
    opening.seats.append(opening.state.to_move)
    opening.indexes.append(index)
    take(opening.state, choice_at(opening.state, index))


def _after(state: State, choice: Any) -> State:
    after = state.copy()
    take(after, choice)
    return after


def _after_the_others(state: State, move: Any) -> Iterator[State]:
    return (_after(state, other) for other in state.legal_moves() if other != move)
