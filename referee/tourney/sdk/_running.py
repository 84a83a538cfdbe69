"""The two ways to run a bot."""

from collections.abc import Callable, Iterable
from typing import Any

from tourney.sdk._answering import BatchAnswerer, ClassAnswerer, FunctionAnswerer

_MANY = 4096


def run(bot: Callable[..., Any], *, max_matches: int = _MANY, events: bool = False) -> None:
    """Play matches until the referee needs the bot no longer.

    `bot` is a function `choose(view)` or `choose(view, match)` that returns one of `view.legal_moves`, or
    its index. Or it is a class, made anew for each match as `Bot()` or `Bot(match)`, with such a method
    `choose` and, if it likes, `end(result)`. An exception costs the match in which it is raised.

    The matches of one process are interleaved, so keep a match's state in the class, not in globals.
    A bot that thinks until its time is nearly up needs `max_matches=1`. `events=True` fills `match.events`.
    """
    # Imported here, so that a bot's functions can be imported and tested without gRPC.
    from tourney.sdk._connection import connect

    if isinstance(bot, type):
        if not callable(getattr(bot, "choose", None)):
            raise TypeError(f"class {bot.__name__} needs a method choose(self, view)")
        connect(lambda params: ClassAnswerer(params, bot), max_matches, events)
    elif callable(bot):
        connect(lambda params: FunctionAnswerer(params, bot), max_matches, events)
    else:
        raise TypeError(f"run() takes a function or a class, not {bot!r}")


def run_batch(
    choose_all: Callable[..., Iterable[Any]], *, max_matches: int = _MANY, events: bool = False
) -> None:
    """Like `run`, for a bot that is quicker on many views at once, as a neural network is.

    `choose_all(views)` or `choose_all(views, matches)` gets lists, all of one game, and returns a move or an
    index for each view. If it raises, it is called again with each view alone.
    """
    from tourney.sdk._connection import connect

    connect(lambda params: BatchAnswerer(params, choose_all), max_matches, events)
