import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from tourney.sdk import Match, run
from tourney_bots import NAMES, random

_FOLDERS = {"balloon-cup": "balloon_cup", "pinata": "balloon_cup", "pickomino": "pickomino"}


def main(name: str) -> None:
    @cache
    def strategy(game: str) -> Callable[[Any, Match], Any]:
        choose: Callable[[Any, Match], Any] = import_module(f"tourney_bots.{_FOLDERS[game]}.{name}").choose
        return choose

    run(random.choose if name == "random" else lambda view, match: strategy(match.game)(view, match))


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1] not in NAMES:
        sys.exit(f"Usage: python -m tourney_bots {'|'.join(NAMES)}")
    main(sys.argv[1])
