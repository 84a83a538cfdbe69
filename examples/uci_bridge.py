"""Enters any chess engine that speaks UCI, such as Stockfish, in `openspiel:chess`.

tourney duel examples/uci_bridge.py examples/uci_bridge.py --game openspiel:chess --param nodes=4000

Its params are `engine`, a command or a list of its words; `nodes` for each move; and UCI `options`.
"""

import json
import os
import shutil
import subprocess
from functools import cache
from typing import Any

import pyspiel

from tourney.sdk import Match, run

CHESS = pyspiel.load_game("chess")
# Debian keeps its engines in a folder that is not always on the PATH.
SEARCH_PATH = os.pathsep.join([*os.get_exec_path(), "/usr/games"])


class Engine:
    """A running UCI engine. It ends when this process does, since its input then closes."""

    def __init__(self, command: list[str], options: dict[str, Any]) -> None:
        program = shutil.which(command[0], path=SEARCH_PATH)
        if program is None:
            raise FileNotFoundError(
                f"There is no engine {command[0]}. Install it, or set the param `engine`."
            )
        self._process = subprocess.Popen(
            [program, *command[1:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._ask(["uci"], "uciok")
        settings = [f"setoption name {name} value {_as_text(value)}" for name, value in options.items()]
        self._ask([*settings, "isready"], "readyok")

    def best_move(self, moves: list[str], nodes: int) -> str:
        """Return the engine's move after these ones. Both are written as in "e2e4"."""
        # Several matches may be open at once, so the engine must remember nothing from its last search.
        self._ask(["ucinewgame", "isready"], "readyok")
        position = f"position startpos moves {' '.join(moves)}" if moves else "position startpos"
        return self._ask([position, f"go nodes {nodes}"], "bestmove")[1]

    def _ask(self, commands: list[str], answer: str) -> list[str]:
        """Send commands, and return the words of the first line that begins with `answer`."""
        assert self._process.stdin and self._process.stdout
        print(*commands, sep="\n", file=self._process.stdin, flush=True)
        for line in self._process.stdout:
            if (words := line.split())[:1] == [answer]:
                return words
        raise RuntimeError(f"The engine ended before it said {answer}.")


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


@cache
def started(settings: str) -> Engine:
    """Return the one engine for a command and its options, given as JSON."""
    command, options = json.loads(settings)
    return Engine([command] if isinstance(command, str) else command, options)


def choose(view: Any, match: Match) -> int:
    if view.rules["chess960"]:
        raise ValueError("This bridge plays only standard chess.")
    state = CHESS.new_initial_state()
    for action in view.state["history"]:
        state.apply_action(action)
    engine = started(json.dumps([match.params.get("engine", "stockfish"), match.params.get("options", {})]))
    best = engine.best_move(
        [move.to_lan() for move in state.moves_history()], match.params.get("nodes", 1000)
    )
    return [move["action"] for move in view.legal_moves].index(state.parse_move_to_action(best))


if __name__ == "__main__":
    run(choose, accepts_params=True)
