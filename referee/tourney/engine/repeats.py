"""Finds out, while a run plays, that its game is not repeatable. Such a run could never be verified.

Two checks are cheap enough for every run. The runner and a worker play the same few random steps, and
workers replay some of their matches. `tourney game check` is the thorough test.
"""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import count, islice
from random import Random
from time import monotonic, thread_time
from typing import Any, Protocol

from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER, Engine, GameError, State
from tourney.engine.chance import DealRng

Transcripts = frozenset[tuple[int, str]]
"""For entries of a config by index, the digest of a few random steps."""

_POSITIONS_COMPARED = 100
_FREE_SECONDS = 0.02
_SHARE_OF_TIME = 0.02
_ADVICE = (
    "Take all chance from outcomes(), keep the whole position in the instance, and sort what comes from "
    "a set. `tourney game check` tests that"
)


class Entry(games.NamesGame, Protocol):
    """A game entry of a config."""

    @property
    def players(self) -> int: ...

    @property
    def rules(self) -> Mapping[str, Any]: ...


def not_repeatable(game: Engine, evidence: str) -> GameError:
    """Return the error for a game that was seen to give two different results."""
    return game.bug("play", f"or another method is not repeatable: {evidence}. {_ADVICE}")


def transcripts(entries: Sequence[Entry]) -> Transcripts:
    """Play a few random steps of each game that is not known to be repeatable."""
    doubted = (index for index, entry in enumerate(entries) if not games.of(entry).is_known_to_repeat)
    return frozenset((index, _transcript(entries[index])) for index in doubted)


def compare_transcripts(entries: Sequence[Entry], others: Transcripts) -> None:
    """Raise GameError unless this process plays the same steps as the processes that made `others`."""
    for index, _ in sorted(others - transcripts(entries)) if others else ():
        raise not_repeatable(games.of(entries[index]), "two processes played the same deal differently")


def _transcript(entry: Entry) -> str:
    game, digest = games.of(entry), sha256()
    for state in islice(_random_positions(game, entry), _POSITIONS_COMPARED):
        digest.update(ascii((state.events[-1:], _appearance(game, state))).encode())
    return digest.hexdigest()


def _random_positions(game: Engine, entry: Entry) -> Iterator[State]:
    for deal in count():
        state = game.start(game.rules(entry.rules), entry.players)
        yield from random_match(state, DealRng(0, game.name, deal), Random(deal))


def random_match(state: State, rng: DealRng, random: Random) -> Iterator[State]:
    """Play on at random, and yield the state, changed in place, before each step and at the end."""
    while state.to_move != OVER:
        yield state
        if state.to_move == CHANCE:
            state.resolve(state.draw(rng))
        else:
            moves = state.legal_moves()
            state.play(moves[int(random.random() * len(moves))])
    yield state


def _appearance(game: Engine, state: State) -> object:
    """Return what the referee asks of a position: the mover's view, or the result."""
    if state.to_move == OVER:
        return state.placings()
    return state.to_move, state.to_move != CHANCE and game.encode_view(state, state.to_move)


class SpotChecks:
    """Replays as many finished matches as fit in a small share of a process's time, the first ones first."""

    def __init__(self) -> None:
        self._began = monotonic()
        self._spent = 0.0

    def check(self, game: Engine, rules: Any, players: int, ended: State) -> None:
        """Raise GameError if the steps of a match, played again, do not lead to the same end."""
        allowed = _FREE_SECONDS + _SHARE_OF_TIME * (monotonic() - self._began)
        if game.is_known_to_repeat or self._spent > allowed:
            return
        before = thread_time()
        if not _ends_alike(game, game.start(rules, players), ended):
            raise not_repeatable(game, "the steps of a match, played again, led to another position")
        self._spent += thread_time() - before


def _ends_alike(game: Engine, state: State, ended: State) -> bool:
    for step in map(game.step_of, game.events(ended)):
        if step is None:
            continue
        if state.to_move == CHANCE and state.is_possible(step):
            state.resolve(step)
        elif state.to_move >= 0 and step in state.legal_moves():
            state.play(step)
        else:
            return False
    return state.events == ended.events and _appearance(game, state) == _appearance(game, ended)
