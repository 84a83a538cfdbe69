"""What the test vectors need to know of Pickomino. docs/games/vectors.md lists the cases."""

from collections.abc import Iterator, Sequence

from tourney.game._engine import Vectors
from tourney.games.pickomino.rules.dice import DICE, FACES, WORM
from tourney.games.pickomino.rules.moves import FAIL, ROLL, Move, kept_after
from tourney.games.pickomino.rules.state import MAX_TURNS, Event, Failed, Moved, Pickomino, Rolled
from tourney.games.pickomino.rules.table import TILES


def _cases(before: Pickomino, events: Sequence[Event]) -> Iterator[str]:
    step, last = events[0], events[-1]
    if isinstance(step, Moved) and step.move.action != ROLL:
        yield from _cases_of_stopping(before, step.move)
    if isinstance(last, Failed):
        if isinstance(step, Rolled):
            yield "failed roll"
        if last.returned:
            yield "highest tile returned" if last.returned > before.table.grill[-1] else "tile returned"


def _cases_of_stopping(before: Pickomino, move: Move) -> Iterator[str]:
    kept, table = kept_after(before.kept, move.face, move.dice), before.table
    if len(kept) == DICE or len(set(kept)) == len(FACES):
        yield "all dice kept" if len(kept) == DICE else "all faces kept"
    if move.total < TILES[0]:
        return
    if WORM not in kept:
        yield "no worm"
    elif move.steals:
        yield "steal"
    elif move.total == table.top(before.active):
        yield "own top tile"
    elif table.shown_by(move.total) is not None:
        yield "steal declined"
    elif move.tile != move.total:
        yield "nothing to take" if move.action == FAIL else "lower tile"


def _near_a_stall(state: Pickomino) -> None:
    players = len(state.table.stacks)
    if any(state.table.stacks):
        state.turns += (MAX_TURNS - 1 - state.turns) // players * players


VECTORS = Vectors(lambda state: {}, _cases, _near_a_stall)
