"""Provides what the test vectors need to know of Pickomino. docs/games/vectors.md lists the cases."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from random import Random

from tourney.engine.base import CHANCE
from tourney.engine.built_in import BuiltInVectors
from tourney.games.pickomino.rules.dice import DICE, FACES, WORM
from tourney.games.pickomino.rules.moves import FAIL, ROLL, Move, kept_after
from tourney.games.pickomino.rules.state import MAX_TURNS, Event, Failed, Moved, Pickomino, Rolled, Took
from tourney.games.pickomino.rules.table import TILES, Table
from tourney.v1.pickomino_pb2 import PickominoRules

_ALWAYS_POSSIBLE = {
    *("end", "stall", "equal scores", "steal", "steal above the grill", "own top tile", "lower tile"),
    *("total over 36", "nothing to take", "no worm", "all dice kept", "all faces kept", "failed roll"),
    *("tile returned", "highest tile returned", "one turn left", "end on the last turn", "tie broken"),
    "tie broken by a buried tile",
}


class PickominoVectors(BuiltInVectors):
    """Steers and describes matches of Pickomino for its test vectors."""

    def expected_cases(self, rules: PickominoRules) -> set[str]:
        return _ALWAYS_POSSIBLE | ({"steal declined"} if rules.optional_steal else set())

    def steered_step(self, state: Pickomino, random: Random) -> bytes | None:
        """Now and then roll only fives or only worms, which leads to the highest totals."""
        if state.to_move == CHANCE and random.random() < 0.1:
            return bytes([random.choice((WORM - 1, WORM))]) * (DICE - len(state.kept))
        return None

    def cases(self, before: Pickomino, events: Sequence[Event]) -> Iterator[str]:
        return _cases(before, events)

    def near_a_stall(self, state: Pickomino) -> bool:
        players = len(state.table.stacks)
        if any(state.table.stacks):
            state.turns += (MAX_TURNS - 1 - state.turns) // players * players
        return any(state.table.stacks)

    def near_a_late_end(self, state: Pickomino) -> None:
        if len(state.table.grill) == 1 and state.active == (MAX_TURNS - 1) % len(state.table.stacks):
            state.turns = MAX_TURNS - 1


def _cases(before: Pickomino, events: Sequence[Event]) -> Iterator[str]:
    step, last = events[0], events[-1]
    if isinstance(step, Moved) and step.move.action != ROLL:
        yield from _cases_of_stopping(before, step.move)
    if isinstance(last, Failed):
        if isinstance(step, Rolled):
            yield "failed roll"
        if last.returned:
            yield "highest tile returned" if last.returned > before.table.grill[-1] else "tile returned"
        yield from _cases_between_turns(before.table.after_failing(last.seat), before.turns + 1)
    elif isinstance(last, Took):
        yield from _cases_between_turns(before.table.after_taking(last.seat, last.tile), before.turns + 1)


def _cases_of_stopping(before: Pickomino, move: Move) -> Iterator[str]:
    kept, table = kept_after(before.kept, move.face, move.dice), before.table
    if len(kept) == DICE or len(set(kept)) == len(FACES):
        yield "all dice kept" if len(kept) == DICE else "all faces kept"
    if move.total < TILES[0]:
        return
    if WORM not in kept:
        yield "no worm"
    elif move.steals:
        yield "steal above the grill" if move.tile > table.grill[-1] else "steal"
    elif move.total == table.top(before.active):
        yield "own top tile"
    elif table.shown_by(move.total) is not None:
        yield "steal declined"
    elif move.total > TILES[-1]:
        yield "total over 36"
    elif move.tile != move.total:
        yield "nothing to take" if move.action == FAIL else "lower tile"


def _cases_between_turns(table: Table, turns: int) -> Iterator[str]:
    if table.grill and turns < MAX_TURNS:
        if turns == MAX_TURNS - 1:
            yield "one turn left"
        return
    if not table.grill and turns == MAX_TURNS:
        yield "end on the last turn"
    worms, ranks = table.worms(), table.ranks()
    pairs = permutations(range(len(worms)), 2)
    if ties := [(won, lost) for won, lost in pairs if worms[won] == worms[lost] and ranks[won] < ranks[lost]]:
        is_buried = any(table.top(won) < table.top(lost) for won, lost in ties)
        yield "tie broken by a buried tile" if is_buried else "tie broken"
