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

    - `seen(step, seat)` returns what a seat learns of a step, as JSON, or None for nothing. Without it, a
      seat gets no events, and its log shows only its own views and moves.
    - `describe(step)` returns the step in a few words, such as "take 3". A seat reads them only while all
      seats have seen every step whole.
    - `draw(view)` returns an SVG picture, which can run no script and load nothing. Without it, pages show
      a list of rows as a grid, and an object as a list.
    - `win_chances()` returns each seat's chance to win in an unfinished position. The chances add up to 1.
      Luck and the costs of moves need it.
    - `sample(view, random)` returns a position that gives this view, with the hidden parts drawn from
      `random`. A move is then judged on 16 such positions. Without it, a move is judged on the true position.

    `seen` and `describe` are called before the step is played. `draw` and `sample` are called on a new
    position, so that they know only the view.
    """

    name: ClassVar[str]
    players: int | range = 2
    """The numbers of players that the game is for. The smallest is the default table."""
    options: Mapping[str, Any] = {}
    """The rule options, with their defaults. A value is read as the type of its default."""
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
        """Return the moves of the seat to move, always in the same order.

        There must be at least one. Only that seat gets them.
        """
        raise NotImplementedError

    def outcomes(self) -> Iterable[tuple[Any, float]]:
        """Return all that chance can bring next, each with its weight. Only a game with chance needs it.

        In all matches of a deal, the n-th draw falls at the same fraction of the list.
        """
        raise NotImplementedError

    def play(self, step: Any) -> None:
        """Apply one of the legal moves, or of the outcomes."""
        raise NotImplementedError

    def view(self, seat: int) -> Any:
        """Return all that this seat may know. It is not called while chance is to move."""
        raise NotImplementedError

    def scores(self) -> Sequence[float]:
        """Return each seat's score. The highest is best.

        It is also called when a match ends early. If it then fails, every seat scores 0.
        """
        raise NotImplementedError
