"""Defines `run` and `run_batch`, the two ways to run a bot."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from tourney.sdk._answering import Answerer, BatchAnswerer, ClassAnswerer, FunctionAnswerer
from tourney.v1.session_pb2 import Hello

_DEFAULT_MAX_MATCHES = 4096


def run(
    bot: Callable[..., Any],
    *,
    max_matches: int = _DEFAULT_MAX_MATCHES,
    events: bool = False,
    accepts_params: bool = False,
) -> None:
    """Play matches until the referee needs the bot no longer.

    `bot` is a function `choose(view)` or `choose(view, match)` that returns one of `view.legal_moves`, or
    its index. Or it is a class, made anew for each match as `Bot()` or `Bot(match)`, with such a method
    `choose` and, if it likes, `end(result)`. An exception costs the match in which it is raised.
    A compiled function without a signature gets only the view.

    The matches of one process are interleaved, so keep a match's state in the class, not in globals.
    A bot that thinks until its time is nearly up needs `max_matches=1`. `events=True` fills `match.events`.

    `accepts_params=True` promises that the bot plays each match by that match's `params`, so that tuning
    need not restart it for each candidate.
    """
    if not callable(bot):
        raise TypeError(f"run() takes a function or a class, not {bot!r}")
    has_end = hasattr(_class_of(bot), "end")
    hello = Hello(
        max_matches=max_matches, wants_events=events, ignores_ends=not has_end, accepts_params=accepts_params
    )
    _play(answerer_for(bot), bot, hello)


def run_batch(
    choose_all: Callable[..., Iterable[Any]],
    *,
    max_matches: int = _DEFAULT_MAX_MATCHES,
    events: bool = False,
    accepts_params: bool = False,
) -> None:
    """Play matches as `run` does, with a bot that is quicker on many views at once, as a neural network is.

    `choose_all(views)` or `choose_all(views, matches)` gets lists, all of one game and with the same params,
    and returns a move or an index for each view. If it raises, it is called again with each view alone.
    """
    hello = Hello(
        max_matches=max_matches, wants_events=events, ignores_ends=True, accepts_params=accepts_params
    )
    _play(BatchAnswerer, choose_all, hello)


def answerer_for(bot: Callable[..., Any]) -> Callable[..., Answerer]:
    """Return the kind of answerer that calls a bot which is a function or a class."""
    return ClassAnswerer if _class_of(bot) else FunctionAnswerer


def _class_of(bot: object) -> type | None:
    """Return the bot's class, which `partial` may wrap, or None if the bot is a function."""
    while isinstance(bot, partial):
        bot = bot.func
    if isinstance(bot, type) and not callable(getattr(bot, "choose", None)):
        raise TypeError(f"class {bot.__name__} needs a method choose(self, view)")
    return bot if isinstance(bot, type) else None


def _play(answerer: Callable[..., Answerer], bot: Any, hello: Hello) -> None:
    # Imported here, so that a bot's functions can be imported and tested without gRPC.
    from tourney.sdk._connection import connect

    connect(lambda params: answerer(hello, params, bot), hello)
