"""A match of Pickomino, turn by turn."""

from collections.abc import Sequence
from random import Random
from typing import Final, Self

from tourney.game._chance import DealRng
from tourney.game._engine import CHANCE, OVER, Standing
from tourney.games.pickomino import dice, encoding
from tourney.games.pickomino.dice import DICE, FACES, Dice
from tourney.games.pickomino.moves import ROLL, TAKE, Move, choices, keeps, kept_after
from tourney.games.pickomino.table import Table

MAX_TURNS: Final = 1000


class Pickomino:
    """A position. Every field but `events` holds a value that never changes, so copies share them."""

    def __init__(self, table: Table, active: int = 0, turns: int = 0, kept: Dice = b"") -> None:
        """The position in which `active` is about to roll."""
        self.table = table
        self.active = active
        self.turns = turns
        self.kept = kept
        self.throws = len(set(kept))
        self.roll: Dice = b""
        self.to_move: int = CHANCE if table.grill and turns < MAX_TURNS else OVER
        self.events: list[bytes] = []
        self._moves: tuple[Move, ...] = ()
        # Worked out when first needed, and remembered while they hold.
        self._encoded_moves = self._encoded_table = self._faces = b""
        self._faces_from: DealRng | None = None

    def resolve(self, outcome: Dice) -> None:
        """Roll the dice not yet kept. The turn fails if they show only faces that have been."""
        seat, keep = self.active, keeps[self.kept]
        self.events.append(encoding.by[seat] + encoding.before_rolled[len(outcome)] + outcome)
        all_moves: tuple[Move, ...] = ()
        all_encoded = b""
        for group in dice.groups[outcome]:
            if keeping := keep[group]:
                claim, may_roll, moves, encoded = keeping
                if claim and (tiles := self.table.offers(seat, claim)):
                    moves, encoded = choices(group, claim, may_roll, tiles, tiles[0] not in self.table.grill)
                all_moves += moves
                all_encoded += encoded
        if all_moves:
            self.roll, self.to_move = outcome, seat
            self._moves, self._encoded_moves = all_moves, all_encoded
        else:
            self._fail()

    def legal_moves(self) -> Sequence[Move]:
        return self._moves

    def play(self, move: Move) -> None:
        """Keep all dice of one face, then roll again or stop."""
        self.events.append(encoding.by[self.active] + encoding.moved[move])
        self.roll, self._moves = b"", ()
        if move.action == ROLL:
            self.kept = kept_after(self.kept, move.face, move.dice)
            self.throws += 1
            self.to_move = CHANCE
        elif move.action == TAKE:
            self._take(move.tile)
        else:
            self._fail()

    def _take(self, tile: int) -> None:
        seat, table = self.active, self.table
        self.table, self._encoded_table = table.after_taking(seat, tile), b""
        self._end_turn(encoding.took(tile, table.shown_by(tile)))

    def _fail(self) -> None:
        seat, table = self.active, self.table
        if table.stacks[seat]:
            self.table, self._encoded_table = table.after_failing(seat), b""
            self._end_turn(encoding.failed(table.top(seat), table.turned_by_failing(seat)))
        else:
            self._end_turn(encoding.FAILED_WITH_NO_TILE)

    def _end_turn(self, event: bytes) -> None:
        self.events.append(encoding.by[self.active] + event)
        self.kept, self.throws, self._faces_from = b"", 0, None
        self.turns += 1
        self.active = (self.active + 1) % len(self.table.stacks)
        self.to_move = CHANCE if self.table.grill and self.turns < MAX_TURNS else OVER

    def standing(self) -> Standing:
        stalled = self.turns >= MAX_TURNS and bool(self.table.grill)
        return Standing(self.table.ranks(), self.table.worms(), stalled)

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

    def view(self, seat: int) -> bytes:
        if not self._encoded_table:
            self._encoded_table = encoding.table_piece(self.table)
        return b"".join(
            (
                encoding.seat_piece[seat],
                self._encoded_table,
                encoding.kept_piece[self.kept],
                encoding.before_roll[len(self.roll)],
                self.roll,
                encoding.turns_piece[self.turns],
                encoding.active_piece[self.active],
                self._encoded_moves if seat == self.to_move else b"",
            )
        )

    def copy(self) -> Self:
        twin = type(self)(self.table, self.active, self.turns, self.kept)
        twin.roll, twin.to_move = self.roll, self.to_move
        twin._moves, twin._encoded_moves = self._moves, self._encoded_moves
        return twin
