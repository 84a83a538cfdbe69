"""Defines the class `Engine`, which is all that the rest of tourney knows of a game."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from tourney._errors import InputError, TourneyError
from tourney.engine.arrays import Arrays
from tourney.engine.state import Event, Judge
from tourney.engine.state import State as State
from tourney.engine.vectors import Vectors
from tourney.game import CHANCE as CHANCE
from tourney.game import OVER as OVER
from tourney.model import PointRange, RatedBy

_ROUNDING = 1e-6

OptionValue = Any
"""The value of a rule option: a JSON value, with tuples for lists."""


@dataclass(frozen=True)
class Option:
    """A rule option of the config: one of `choices`, a list of `numbers`, or a value like its default."""

    default: OptionValue
    help: str
    choices: tuple[str, ...] = ()
    numbers: range = range(0)
    max_length: int = 0


class GameError(TourneyError):
    """Raised when a game has a bug. It stops the run, and no bot is to blame."""

    def __init__(self, game: str, problem: str) -> None:
        super().__init__(game, problem)
        self.game = game
        self.problem = problem
        """The file, the line and what is wrong there."""

    def __str__(self) -> str:
        return f"the game {self.game} has a bug, for which no bot is to blame.\n{self.problem}"


class Engine(ABC):
    """A game as the rest of tourney uses it. Each kind of game is a subclass.

    A *message* is a view, a move or an event in the form in which a bot reads it.
    """

    name: str
    title: str
    players: range
    options: Mapping[str, Option]
    score_unit: tuple[str, str]
    """What a score counts, in the singular and the plural."""
    house_bots: tuple[str, ...]
    """The names of the house bots that play the game, `random` first."""
    field: str
    """The game's field in the session's Rules, Observation and Event. Its board has the same name."""
    view_type: type[Any]
    event_type: type[Any]

    rules_version = 1
    """The version of the game's rules.

    It is increased when a record made under the old rules might not replay.
    """
    game_hash = ""
    """The version of a game that does not come with tourney. Entries and records store it."""
    source: bytes | None = None
    """The game's file, if it is one file."""
    seats_option = ""
    """The option that holds the number of players, if there is one."""
    about = ""
    """The author's description of the game, for a board that has no page of rules."""
    warning = ""
    """What a user should know before playing the game."""
    refusal = ""
    """Why the game must not be played. Its stored matches can still be read."""
    bots: Mapping[str, Callable[..., Any]] = {}
    """The house bots that the game brings itself. Those of a built-in game are in `tourney_bots`."""

    has_judge = False
    has_sample = False
    has_arrays = False
    has_features = False
    has_picture = False
    events_tell_all = False
    """Whether a seat's events tell it all that its views show."""
    is_known_to_repeat = False
    """Whether tourney's own tests show that the same steps always give the same position."""
    may_crash = True
    """Whether the game may call compiled code that tourney's own tests do not cover."""
    options_combine = True
    """Whether every value of an option goes with all values of the others, and with every table size."""

    # Playing

    def complete_rules(self, given: Mapping[str, OptionValue]) -> dict[str, OptionValue]:
        """Return the value in force of every option, given the values of some."""
        return {name: given.get(name, option.default) for name, option in self.options.items()}

    def changed_rules(self, rules: Mapping[str, OptionValue]) -> dict[str, OptionValue]:
        """Return those of the rules in force that a user has to give. `complete_rules` adds the others."""
        defaults = {name: option.default for name, option in self.options.items()}
        return {
            name: value for name, value in rules.items() if name not in defaults or value != defaults[name]
        }

    @abstractmethod
    def rules(self, options: Mapping[str, OptionValue]) -> Any:
        """Return the game's field of Rules, given a value for every option."""

    @abstractmethod
    def start(self, rules: Any, players: int) -> State:
        """Return the position before any chance, given the game's field of Rules."""

    def rated_by(self, state: Any) -> RatedBy:
        """Return how bots are rated by default, under the rules and table size of this position."""
        return "wins"

    @abstractmethod
    def point_range(self, state: Any) -> PointRange | None:
        """Return the points that a seat can get under those rules, or None if the game does not say."""

    def require_in_range(self, scores: Sequence[float], points: PointRange) -> None:
        """Raise GameError if a score of a finished match is outside the range that the game declares."""
        if not all(-_ROUNDING <= points.share(each) <= 1 + _ROUNDING for each in scores):
            declared = f"the range from {points.least:g} to {points.most:g} that the game declares"
            raise self.bug("scores", f"gave {list(scores)}, outside {declared}")

    def sample(self, view: Any, random: Random) -> State:
        """Return a position in which the seat to move has this view. What is hidden is dealt at random."""
        raise LookupError(f"{self.title} has no forward model: it defines no sample()")

    def bug(self, method: str, problem: str) -> GameError:
        """Return the error for a method of the game that broke a law. `problem` follows the method's name."""
        return GameError(self.name, f"{method}() {problem}.")

    # Messages

    @abstractmethod
    def encode_view(self, state: Any, seat: int) -> bytes:
        """Encode a seat's view of any position. Only the view of the seat to move lists legal moves."""

    @abstractmethod
    def encode_event(self, event: Event) -> bytes:
        """Encode one of a position's events, with nothing hidden."""

    @abstractmethod
    def hide(self, encoded: bytes, seat: int) -> bytes:
        """Return an encoded event as a seat saw it. The result is empty if the seat learns nothing."""

    @abstractmethod
    def step_of(self, event: Any) -> Hashable | None:
        """Return the move or outcome that an event message records, or None if it only follows from one."""

    @abstractmethod
    def find_step(self, event: Any, choices: Sequence[Any]) -> int | None:
        """Return the index of the move or outcome that an event records, given as JSON that anyone wrote."""

    @abstractmethod
    def view(self, state: Any, seat: int) -> Any:
        """Return a seat's view message."""

    @abstractmethod
    def view_in(self, observation: Any, seat: int, rules: Any, players: int) -> Any:
        """Return the view message inside one of the session's Observations."""

    @abstractmethod
    def event_in(self, wrapper: Any) -> Any:
        """Return the event message inside one of the session's Events."""

    @abstractmethod
    def json_text(self, message: Any) -> str:
        """Return a view, move or event message as JSON text."""

    def json_value(self, message: Any) -> Any:
        """Return `json_text`, parsed."""
        return json.loads(self.json_text(message))

    def events(self, state: State, first: int = 0) -> list[Any]:
        """Return the position's event messages, from the one at index `first` on."""
        return list(map(self.event_type.FromString, map(self.encode_event, state.events[first:])))

    def as_seen(self, events: Iterable[Any], seat: int) -> list[Any]:
        """Return event messages as a seat saw them, without those of which it learns nothing."""
        seen = (self.hide(event.SerializeToString(), seat) for event in events)
        return [self.event_type.FromString(encoded) for encoded in seen if encoded]

    # Words and pictures

    @abstractmethod
    def describe_events(self, events: Sequence[Any], names: Sequence[str], you: int | None = None) -> str:
        """Put one step into words, given its event message and those that follow from it.

        The words say "you" for the seat `you`.
        """

    def describe_dealing(self, events: Sequence[Any], names: Sequence[str]) -> tuple[str, str] | None:
        """Put a step that only deals one thing into two parts, such as "ann draws" and "red 5".

        A log joins the things of consecutive steps into one sentence. Any other step gives None.
        """
        return None

    @abstractmethod
    def describe_move(self, move: Any, seat: int) -> str:
        """Put a seat's move message into a short imperative, such as "keep the worms and take 24"."""

    @abstractmethod
    def describe_moves(self, state: Any) -> list[str]:
        """Put each legal move of a position into words."""

    def describe_legal_move(self, state: Any, view: Any, index: int) -> str:
        """Return one item of `describe_moves`, given the mover's view."""
        return self.describe_move(view.legal_moves[index], state.to_move)

    def words_for_the_mover(self, state: Any) -> list[str]:
        """Return words for the legal moves that the mover may read, and cannot make from its view."""
        return []

    @abstractmethod
    def describe_view(self, view: Any, names: Sequence[str]) -> str:
        """Put a view message into a few lines of plain text."""

    @abstractmethod
    def board(self, encoded_view: bytes, rules: Any, players: int) -> dict[str, Any]:
        """Return the JSON fields from which the game's board in the browser shows a view."""

    def kind_of_move(self, view: Any, move: Any) -> str:
        """Name the group under which a profile counts a move message, such as "rolling again"."""
        return f'playing "{self.describe_move(move, view.seat)}"'

    def name_mistake(self, view: Any, played: Any, better: Any) -> str:
        """Name the group under which a profile counts a mistake, such as "stopping too early"."""
        return f'{self.kind_of_move(view, played)} instead of "{self.describe_move(better, view.seat)}"'

    def features(self, event: Any) -> frozenset[str]:
        """Name the rare things that an event message shows, such as "steal" or "jam"."""
        return frozenset()

    def picture(self, view: Any, rules: Any, players: int) -> str | None:
        """Return a view message as an SVG picture, or None if the game draws none."""
        return None

    # Parts that are loaded on demand

    def load_judge(self) -> Judge:
        """Load the value function, which may need numpy. Raises InputError unless the game `has_judge`."""
        raise InputError(
            f"{self.title} has no value function, which luck and mistakes need. "
            "A game gets one by defining `win_chances`."
        )

    def arrays(self) -> Arrays:
        """Load the layout of observations and actions. Raises InputError unless the game `has_arrays`."""
        raise InputError(f"{self.title} has no layout of arrays, which only the built-in games have.")

    @abstractmethod
    def vectors(self) -> Vectors:
        """Load what `tourney game vectors` needs of the game."""
