"""Write a game in one Python file, and every command plays it: `tourney duel a.py b.py --game ./nim.py`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Final

__all__ = ["CHANCE", "OVER", "Game"]

CHANCE: Final = -1
OVER: Final = -2


class Game:
    """The base class of a custom game.

    An instance is one match's position. It must survive `copy.deepcopy`, and take all its chance from
    `outcomes`.

    Moves, outcomes and views are JSON values. A game may also define these methods:

    - `seen(step, seat)`: what a seat learns of a step that is about to be played, or None for nothing.
    - `describe(step)`: that step in a few words, such as "take 3".
    - `draw(view)`: a view as an SVG picture.
    - `win_chances()`: each seat's chance to win, which brings luck and mistakes.
    - `sample(view, random)`: a position that gives this view, with what is hidden dealt at random.

    `draw` and `sample` are called on a new position, so that they know only the view.
    """

    name: ClassVar[str]
    players: int | range = 2
    """The numbers of players that the game is for."""
    options: Mapping[str, Any] = {}
    """The rule options, with their defaults."""
    max_moves: int = 10_000
    """The limit on a match's moves.

    A match that is not over after so many moves ends as stalled, with the scores as they stand.
    """
    rate: str = "wins"
    """How bots are rated by default: by "wins", or by mean "points", which are what `scores` gives."""
    least_points: float | None = None
    most_points: float | None = None
    """The range of a seat's score, which rating by points needs. `__init__` may set both ends."""
    bots: Mapping[str, Callable[..., Any]] = {}
    """House bots by name. Each is a function as `tourney.sdk.run` takes it."""

    def __init__(self, players: int, options: dict[str, Any]) -> None:
        """Set up a match for so many seats, with a value for every option."""

    def to_move(self) -> int:
        """Return who acts next: a seat, counted from 0, or CHANCE, or OVER."""
        raise NotImplementedError

    def legal_moves(self) -> Iterable[Any]:
        """Return the moves of the seat to move, always in the same order. Only that seat gets them."""
        raise NotImplementedError

    def outcomes(self) -> Iterable[tuple[Any, float]]:
        """Return all that chance can bring next, each with its weight. Only a game with chance needs it."""
        raise NotImplementedError

    def play(self, step: Any) -> None:
        """Apply one of the legal moves, or of the outcomes."""
        raise NotImplementedError

    def view(self, seat: int) -> Any:
        """Return all that this seat may know."""
        raise NotImplementedError

    def scores(self) -> Sequence[float]:
        """Return each seat's score. The highest is best."""
        raise NotImplementedError
