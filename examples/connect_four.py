"""A whole game in one file: `tourney duel mine.py random --game examples/connect_four.py`."""

from typing import Any

from tourney.game import OVER, Game

DISCS = "XO"


class ConnectFour(Game):
    """Take turns to drop a disc into a column. Four of your own in a line win, and a full board is a draw."""

    name = "connect-four"
    players = 2
    options = {"columns": 7, "rows": 6}

    def __init__(self, players: int, options: dict[str, Any]) -> None:
        self.rows = [["."] * options["columns"] for _ in range(options["rows"])]
        self.seat = 0
        self.winner: int | None = None

    def to_move(self) -> int:
        return self.seat if self.winner is None and self.legal_moves() else OVER

    def legal_moves(self) -> list[int]:
        return [column for column, cell in enumerate(self.rows[0]) if cell == "."]

    def play(self, step: int) -> None:
        row = max(row for row, cells in enumerate(self.rows) if cells[step] == ".")
        self.rows[row][step] = DISCS[self.seat]
        for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
            line = "".join(self.cell(row + away * down, step + away * right) for away in range(-3, 4))
            if DISCS[self.seat] * 4 in line:
                self.winner = self.seat
        self.seat = 1 - self.seat

    def cell(self, row: int, column: int) -> str:
        is_inside = 0 <= row < len(self.rows) and 0 <= column < len(self.rows[0])
        return self.rows[row][column] if is_inside else "."

    def view(self, seat: int) -> dict[str, Any]:
        return {"rows": self.rows, "discs": list(DISCS)}

    def scores(self) -> list[int]:
        return [int(seat == self.winner) for seat in (0, 1)]

    def seen(self, step: int, seat: int) -> int:
        return step

    def describe(self, step: int) -> str:
        return f"column {step}"
