import gc
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from tourney.sdk import Match, run
from tourney.sdk._signatures import with_optional_match
from tourney_bots import random

_FOLDERS = {"balloon-cup": "balloon_cup", "pinata": "balloon_cup", "pickomino": "pickomino"}
_NEED_NUMPY = ("planner", "expert")


def main(name: str) -> None:
    @cache
    def strategy(game: str) -> Callable[[Any, Match], Any]:
        if game not in _FOLDERS:
            from tourney.engine import registry as games

            return with_optional_match(games.in_bot(game).bots[name], 1)
        choose: Callable[[Any, Match], Any] = import_module(f"tourney_bots.{_FOLDERS[game]}.{name}").choose
        return choose

    if name in _NEED_NUMPY:
        import_module("numpy")  # On a slow machine this takes seconds, which no move should be charged.
    gc.freeze()  # Or the modules would be searched for garbage at exit, which the end of a run waits for.
    run(random.choose if name == "random" else lambda view, match: strategy(match.game)(view, match))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("Usage: python -m tourney_bots NAME")
    main(sys.argv[1])
