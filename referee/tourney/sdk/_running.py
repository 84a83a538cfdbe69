"""The two ways to run a bot."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from tourney.sdk._answering import Answerer, BatchAnswerer, ClassAnswerer, FunctionAnswerer
from tourney.sdk._params import reads_params_for_each_match
from tourney.v1.session_pb2 import Hello

_MANY = 4096


def run(
    bot: Callable[..., Any],
    *,
    max_matches: int = _MANY,
    events: bool = False,
    accepts_params: bool | None = None,
) -> None:
    """Play matches until the referee needs the bot no longer.

    `bot` is a function `choose(view)` or `choose(view, match)` that returns one of `view.legal_moves`, or
    its index. Or it is a class, made anew for each match as `Bot()` or `Bot(match)`, with such a method
    `choose` and, if it likes, `end(result)`. An exception costs the match in which it is raised.

    The matches of one process are interleaved, so keep a match's state in the class, not in globals.
    A bot that thinks until its time is nearly up needs `max_matches=1`. `events=True` fills `match.events`.

    `accepts_params=True` promises that the bot plays each match by that match's `params`, so that tuning
    need not restart it for each candidate. By default the SDK promises so only where the bot's code shows it.
    """
    inner = bot
    while isinstance(inner, partial):
        inner = inner.func
    if not callable(bot):
        raise TypeError(f"run() takes a function or a class, not {bot!r}")
    if isinstance(inner, type) and not callable(getattr(inner, "choose", None)):
        raise TypeError(f"class {inner.__name__} needs a method choose(self, view)")
    is_class = isinstance(inner, type)
    has_end = is_class and hasattr(inner, "end")
    hello = Hello(max_matches=max_matches, wants_events=events, ignores_ends=not has_end)
    _play(ClassAnswerer if is_class else FunctionAnswerer, bot, hello, accepts_params)


def run_batch(
    choose_all: Callable[..., Iterable[Any]],
    *,
    max_matches: int = _MANY,
    events: bool = False,
    accepts_params: bool | None = None,
) -> None:
    """Like `run`, for a bot that is quicker on many views at once, as a neural network is.

    `choose_all(views)` or `choose_all(views, matches)` gets lists, all of one game and with the same params,
    and returns a move or an index for each view. If it raises, it is called again with each view alone.
    """
    hello = Hello(max_matches=max_matches, wants_events=events, ignores_ends=True)
    _play(BatchAnswerer, choose_all, hello, accepts_params)


def _play(answerer: Callable[..., Answerer], bot: Any, hello: Hello, accepts_params: bool | None) -> None:
    # Imported here, so that a bot's functions can be imported and tested without gRPC.
    from tourney.sdk._connection import connect

    hello.accepts_params = reads_params_for_each_match(bot) if accepts_params is None else accepts_params
    connect(lambda params: answerer(hello, params, bot), hello)
