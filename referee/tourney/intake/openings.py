"""Chooses how many random moves open the matches of a game entry.

That is the first time that a game is played, and it comes before any worker starts. A game that may crash in
compiled code plays in a process of its own, so that the command lives to report the crash.
"""

import faulthandler
import pickle
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tourney._errors import InputError, TourneyError
from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.engine.base import GameError
from tourney.engine.crashes import place_of_crash
from tourney.intake.positions import starter_of
from tourney.model import Start


def random_start(entry: GameEntry, moves: int | None) -> Start | None:
    """Return the start of so many random moves, or the game's usual start if no number is given."""
    if moves == 0 or not games.of(entry).may_crash:
        return _choose(entry, moves)
    return _choose_in_another_process(entry.game, pickle.dumps((entry, moves)))


@lru_cache(maxsize=8)  # An arena asks for each score.
def _choose_in_another_process(game: str, question: bytes) -> Start | None:
    with TemporaryDirectory(prefix="tourney-") as folder:
        answer = Path(folder, "answer")
        answer.touch()
        command = [sys.executable, "-P", "-m", __name__, str(answer)]
        # Ctrl-C is for the command alone.
        ended = subprocess.run(command, input=question, stdout=subprocess.DEVNULL, start_new_session=True)
        written = answer.read_bytes()
    if written.startswith(pickle.PROTO):
        outcome: Start | TourneyError | None = pickle.loads(written)
        if isinstance(outcome, TourneyError):
            raise outcome
        return outcome
    place = place_of_crash(written)
    how = f"crashed in compiled code at {place}" if place else f"ended with the code {ended.returncode}"
    raise GameError(game, f"While its openings were chosen, it {how}.")


def _choose(entry: GameEntry, moves: int | None) -> Start | None:
    starter = starter_of(entry)
    if moves is None:
        return starter.usual_start()
    if moves and not starter.can_open_with(moves):
        raise InputError(f"Random matches of {entry.game} end within {moves:,} moves. Give fewer.")
    return Start(moves)


def _main() -> None:
    with Path(sys.argv[1]).open("wb") as answer:
        if sys.platform != "win32":  # Windows reports harmless exceptions as well.
            faulthandler.enable(answer, all_threads=False)
        try:
            pickle.dump(_choose(*pickle.load(sys.stdin.buffer)), answer)
        except TourneyError as error:
            pickle.dump(error, answer)
        faulthandler.disable()


if __name__ == "__main__":
    _main()
