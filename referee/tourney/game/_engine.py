"""What the referee needs of a game."""

import dataclasses
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from random import Random
from typing import Any, Final, NamedTuple, Protocol, Self

from tourney._errors import InputError
from tourney.game._chance import DealRng

CHANCE: Final = -1
OVER: Final = -2

# A game's own hashable values. Nothing outside the game's folder looks inside them.
Move = Any
Outcome = Any
Event = Any

OptionValue = Any
"""A JSON value, with tuples for lists."""


class Standing(NamedTuple):
    """Who is ahead, by seat. Rank 1 is best, and tied seats share the better rank: 1, 1, 3."""

    ranks: tuple[int, ...]
    scores: tuple[float, ...]
    stalled: bool


class State(Protocol):
    """A position, changed in place. It holds no order of the deck or bag: chance picks each piece."""

    to_move: int
    """A seat, CHANCE or OVER."""

    events: list[Event]
    """All that has happened, with nothing hidden."""

    def legal_moves(self) -> Sequence[Move]:
        """The moves of the seat to move: distinct, never none, and in an order that never changes."""

    def play(self, move: Move) -> None:
        """Make one of the legal moves. It is not checked."""

    def outcomes(self) -> Sequence[tuple[Outcome, float]]:
        """All that the pending chance step can bring, with probabilities."""

    def is_possible(self, outcome: Outcome) -> bool:
        """Whether it is among `outcomes()`, without listing them. It may be any move or outcome."""

    def draw(self, luck: DealRng) -> Outcome:
        """What the pending chance step brings in this deal. The position stays as it is."""

    def draw_at_random(self, random: Random) -> Outcome:
        """An outcome of the pending chance step, for a bot that searches ahead."""

    def resolve(self, outcome: Outcome) -> None:
        """Take the pending chance step. It is not checked."""

    def standing(self) -> Standing:
        """The result, or the result if the match stopped now."""

    def copy(self) -> Self:
        """An independent position, with no events."""


class Judge(Protocol):
    """A game's value function. It sees the whole position, except in `choice_values`."""

    version: int
    """Changes with the weights, so that luck from two judges is never mixed."""

    def win_chances(self, state: Any) -> Sequence[float]:
        """Each seat's chance to win, in any position; a shared win is split."""

    def all_win_chances(self, states: Iterable[Any]) -> Iterable[Sequence[float]]:
        """`win_chances` for each position, which may be quicker. Each holds only until the next."""

    def move_values(self, state: Any) -> Sequence[float]:
        """The mover's chance to win after each legal move."""

    def move_scores(self, state: Any) -> Sequence[float]:
        """The mover's expected share of opponents beaten after each legal move."""

    def choice_values(self, states: Iterable[Any]) -> Iterable[Sequence[float]]:
        """`move_values` for each position, on what its mover can know. Each holds only until the next."""

    def luck(self, state: Any, outcome: Outcome) -> Sequence[float]:
        """What an outcome of the pending chance step adds to each seat's expected share of opponents beaten.

        Its mean over `state.outcomes()` is exactly zero.
        """

    def lucks(self, steps: Iterable[tuple[Any, Move | Outcome]]) -> Sequence[Sequence[float]]:
        """The luck of each step of chance among a match's steps. Each position holds only until the next.

        It may be quicker or more exact than `luck`, and each has a mean of zero too.
        """


@dataclass(frozen=True)
class Option:
    """A rule option of the config: one of `choices`, a boolean, or a list of numbers."""

    default: OptionValue
    help: str
    choices: tuple[str, ...] = ()
    numbers: range = range(0)
    max_length: int = 0


class Part(NamedTuple):
    """A stretch of an observation array: whole numbers from 0 to `high`."""

    name: str
    shape: tuple[int, ...]
    high: int


class Arrays(NamedTuple):
    """A game in numbers, for `tourney.envs`. Trained policies depend on all of it, so it never changes."""

    parts: Sequence[Part]
    action_count: int
    typecode: str
    """A type of the `array` module that holds every number."""
    numbers: Callable[[Any, int], bytes | bytearray]
    """What a seat may know of a position: the parts, row after row, as the bytes of such an array."""
    actions: Callable[[Any], list[int]]
    """A different action for each of a position's legal moves, in their order."""
    known: Callable[[Any], State]
    """As much of a position as a view message shows. It serves only `numbers` and `actions`."""

    @property
    def size(self) -> int:
        return sum(prod(part.shape) for part in self.parts)


class Vectors(NamedTuple):
    """What `tourney game vectors` needs of a built-in game."""

    hidden: Callable[[Any], dict[str, Any]]
    """What a position has beyond the public part of a view, as JSON."""
    cases: Callable[[Any, Sequence[Event]], Iterable[str]]
    """The rare things about a step, by name, for the position before it and its events."""
    near_a_stall: Callable[[Any], None]
    """Puts the count of turns forward where it can, so that always making the first move soon stalls."""
    near_a_late_end: Callable[[Any], None] = lambda state: None
    """Puts the count of turns forward where it can, so that the match may end just as it would stall."""


@dataclass(frozen=True)
class Engine:
    """A game as the rest of tourney uses it. A *message* is a view, a move or an event as a bot reads it."""

    name: str
    title: str
    rules_version: int
    """Raised when a record made under the old rules might not replay."""
    players: range
    options: Mapping[str, Option]
    score_unit: tuple[str, str]
    """What a score counts, in the singular and the plural."""
    house_bots: tuple[str, ...]
    """The names of those that play it, `random` first."""

    field: str
    """The game's field in the session's Rules, Observation and Event."""
    view_type: type[Any]
    event_type: type[Any]

    rules: Callable[[Mapping[str, OptionValue]], Any]
    """The game's field of Rules, for a value of every option."""
    start: Callable[[Any, int], State]
    """The position before any chance, for what `rules` gave and a number of players."""
    encode_view: Callable[[Any, int], bytes]
    """A seat's view of any position. It lists legal moves only for the seat to move."""
    encode_event: Callable[[Event], bytes]
    step_of: Callable[[Any], Hashable | None]
    """The move or outcome that an event message records, or None if it only follows from one."""
    hide: Callable[[bytes, int], bytes]
    """An encoded event as a seat saw it; empty if the seat learns nothing."""

    describe_events: Callable[[Sequence[Any], Sequence[str]], str]
    """One step in words, for its event message, those that follow from it, and the seats' names."""
    describe_move: Callable[[Any, int], str]
    """A move message of a seat as a short imperative, such as "keep the worms and take 24"."""
    describe_view: Callable[[Any, Sequence[str]], str]
    """A view message as a few lines of plain text."""
    features: Callable[[Any], frozenset[str]]
    """The rare things that an event message shows, by name: "steal", "jam"."""

    kind_of_move: Callable[[Any, Any], str] | None = None
    """What a profile groups a move under, for a view message and one of its moves: "rolling again"."""
    name_mistake: Callable[[Any, Any, Any], str] | None = None
    """The same for a move that was played and a better one: "stopping too early"."""
    sample: Callable[[Any, Random], State] | None = None
    """A position that gives this view of the seat to move, with what is hidden dealt at random."""
    judge: Callable[[], Judge] | None = None
    """Loads the value function, which may need numpy."""
    arrays: Callable[[], Arrays] | None = None
    """Loads the layout of observations and actions, which is the same for all options and table sizes."""
    vectors: Callable[[], Vectors] | None = None
    draw: Callable[[Any, int, Any], str] | None = None
    """An SVG picture, for what `rules` gave, a number of players and a view message."""

    bots: Mapping[str, Callable[..., Any]] = dataclasses.field(default_factory=dict)
    """A custom game's house bots. Those of a built-in game are in `tourney_bots`."""
    game_hash: str = ""
    """What tells one version of a custom game from another; empty for a built-in one."""
    source: bytes | None = None
    """The game's file, if it is one file."""
    seats_option: str = ""
    """The option that holds the number of players, if there is one."""
    about: str = ""
    """What a custom game's docstring says."""
    warning: str = ""
    """What to know before playing it."""

    def load_judge(self) -> Judge:
        """The value function, for a job that cannot do without one."""
        if self.judge is None:
            raise InputError(
                f"{self.title} has no value function, which luck and mistakes need. "
                "A game gets one by defining `win_chances`."
            )
        return self.judge()

    def view(self, state: State, seat: int) -> Any:
        """The seat's view message."""
        return self.view_type.FromString(self.encode_view(state, seat))

    def events(self, state: State, first: int = 0) -> list[Any]:
        """The position's event messages, from the one at index `first` on."""
        return list(map(self.event_type.FromString, map(self.encode_event, state.events[first:])))

    def event_in(self, wrapper: Any) -> Any:
        """The event message inside one of the session's Events."""
        return getattr(wrapper, self.field)

    def view_in(self, observation: Any) -> Any:
        """The view message inside one of the session's Observations."""
        return getattr(observation, self.field)

    def as_seen(self, events: Iterable[Any], seat: int) -> list[Any]:
        """Event messages as a seat saw them, less those of which it learns nothing."""
        seen = (self.hide(event.SerializeToString(), seat) for event in events)
        return [self.event_type.FromString(encoded) for encoded in seen if encoded]

    def describe_moves(self, state: State) -> list[str]:
        """Each legal move in words."""
        seat = state.to_move
        return [self.describe_move(move, seat) for move in self.view(state, seat).legal_moves]
