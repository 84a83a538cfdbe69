"""Plays a match of Pickomino, turn by turn."""

from collections.abc import Sequence
from random import Random
from typing import Final, NamedTuple, Self

from tourney.engine.base import CHANCE, OVER
from tourney.engine.chance import DealRng
from tourney.engine.state import Placings
from tourney.games.pickomino.rules import dice
from tourney.games.pickomino.rules.dice import DICE, FACES, Dice
from tourney.games.pickomino.rules.moves import ROLL, TAKE, Move, kept_after, legal_moves
from tourney.games.pickomino.rules.table import Table

MAX_TURNS: Final = 1000


class Rolled(NamedTuple):
    """The event that a seat rolled dice."""

    seat: int
    dice: Dice


class Moved(NamedTuple):
    """The event that a seat made a move."""

    seat: int
    move: Move


class Took(NamedTuple):
    """The event that a seat took a tile, from the grill or from another seat."""

    seat: int
    tile: int
    from_seat: int | None


class Failed(NamedTuple):
    """The event that a seat's turn failed, with the tile that it lost and the tile that was turned.

    Either is 0 if there was none.
    """

    seat: int
    returned: int
    turned: int


Event = Rolled | Moved | Took | Failed


class Pickomino:
    """A position of Pickomino.

    Every field but `events` holds a value that never changes, so copies share them.
    """

    def __init__(self, table: Table, active: int = 0, turns: int = 0, kept: Dice = b"") -> None:
        """Make the position in which `active` is about to roll."""
        self.table = table
        self.active = active
        self.turns = turns
        self.kept = kept
        self.throws = len(set(kept))
        self.roll: Dice = b""
        self.moves: tuple[Move, ...] = ()
        self.to_move: int = CHANCE if table.grill and turns < MAX_TURNS else OVER
        self.events: list[Event] = []
        # What a deal's dice show in this turn, which takes a hash to find.
        self._faces = b""
        self._faces_from: DealRng | None = None

    def resolve(self, outcome: Dice) -> None:
        """Roll the dice not yet kept. The turn fails if they show only faces that have been."""
        self.events.append(Rolled(self.active, outcome))
        self.moves = legal_moves(self.table, self.active, self.kept, outcome)
        if self.moves:
            self.roll, self.to_move = outcome, self.active
        else:
            self._fail()

    def legal_moves(self) -> Sequence[Move]:
        return self.moves

    def play(self, move: Move) -> None:
        """Keep all dice of one face, then roll again or stop."""
        self.events.append(Moved(self.active, move))
        self.roll, self.moves = b"", ()
        if move.action == ROLL:
            self.kept = kept_after(self.kept, move.face, move.dice)
            self.throws += 1
            self.to_move = CHANCE
        elif move.action == TAKE:
            self._take(move.tile)
        else:
            self._fail()

    def _take(self, tile: int) -> None:
        self.events.append(Took(self.active, tile, self.table.shown_by(tile)))
        self._end_turn(self.table.after_taking(self.active, tile))

    def _fail(self) -> None:
        """End the turn as a failure.

        The top tile goes back and the highest is turned. With no tile to lose, nothing happens.
        """
        seat, table = self.active, self.table
        if table.stacks[seat]:
            self.events.append(Failed(seat, table.top(seat), table.turned_by_failing(seat)))
            self._end_turn(table.after_failing(seat))
        else:
            self.events.append(Failed(seat, 0, 0))
            self._end_turn(table)

    def _end_turn(self, table: Table) -> None:
        """Pass the turn to the next seat. Turns go round in seat order, until the grill is empty."""
        self.table, self.kept, self.throws, self._faces_from = table, b"", 0, None
        self.turns += 1
        self.active = (self.active + 1) % len(table.stacks)
        self.to_move = CHANCE if table.grill and self.turns < MAX_TURNS else OVER

    def placings(self) -> Placings:
        stalled = self.turns >= MAX_TURNS and bool(self.table.grill)
        return Placings(self.table.ranks(), self.table.worms(), stalled)

    def outcomes(self) -> Sequence[tuple[Dice, float]]:
        return dice.rolls(DICE - len(self.kept))

    def is_possible(self, outcome: object) -> bool:
        return (
            isinstance(outcome, bytes)
            and len(outcome) == DICE - len(self.kept)
            and outcome == dice.handful(outcome)
            and outcome[0] in FACES
            and outcome[-1] in FACES
        )

    def draw(self, luck: DealRng) -> Dice:
        if luck is not self._faces_from:
            own_turns = self.turns // len(self.table.stacks)
            self._faces, self._faces_from = dice.faces_of_turn(luck, self.active, own_turns), luck
        return dice.throw(self._faces, self.throws, DICE - len(self.kept))

    def draw_at_random(self, random: Random) -> Dice:
        return dice.handful([1 + int(6 * random.random()) for _ in range(DICE - len(self.kept))])

    def copy(self) -> Self:
        twin = type(self)(self.table, self.active, self.turns, self.kept)
        twin.roll, twin.moves, twin.to_move = self.roll, self.moves, self.to_move
        return twin
