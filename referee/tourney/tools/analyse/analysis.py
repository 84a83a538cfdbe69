"""Gathers what is known of each legal move of a position, and writes it as text or JSON."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from tourney._text import counted, printable
from tourney.intake.positions import SavedPosition
from tourney.report import layout
from tourney.report.words import WITHOUT_SAMPLE, describe_entry, figure
from tourney.tools.analyse.asking import Answer
from tourney.tools.analyse.playouts import PlayedOut, play_out, playout_bot

_LEADING_MOVES = 3


class Analysis:
    """The legal moves of a position, with the value function's figures and the bots' answers."""

    def __init__(self, position: SavedPosition, answers: Sequence[Answer]) -> None:
        self._position, self._answers = position, answers
        self._game, self._state = game, state = position.game, position.state()
        self._view, self._words = game.view(state, state.to_move), game.describe_moves(state)
        self._values: list[float] | None = None
        if game.has_judge:
            self._values = list(map(float, next(iter(game.load_judge().choice_values([state])))))
        self._playouts = 0
        self._played_out: dict[int, PlayedOut] = {}

    def add_playouts(self, count: int, advance: Callable[[int], None]) -> None:
        """Play out the leading moves, and those that were played or chosen. Without values, play out all."""
        order = self._order()
        wanted = {*order[:_LEADING_MOVES], self._position.played, *(each.index for each in self._answers)}
        indexes = [index for index in order if index in wanted or not self._values]
        found = play_out(self._game, self._state, indexes, count, advance)
        self._playouts, self._played_out = count, dict(zip(indexes, found, strict=True))

    def as_json(self) -> dict[str, Any]:
        game, position, seat = self._game, self._position, self._state.to_move
        moves = [
            {
                "index": index,
                "words": self._words[index],
                "move": game.json_value(self._view.legal_moves[index]),
                "value": self._values and self._values[index],
                "played": index == position.played,
                "chosen_by": self._chosen_by(index),
                "playouts": found._asdict() if (found := self._played_out.get(index)) else None,
            }
            for index in self._order()
        ]
        return {
            "game": game.name,
            "move_number": position.move_number,
            "seat": seat,
            "bot": position.seats[seat].bot,
            "view": game.json_value(self._view),
            "moves": moves,
            "bots": list(map(asdict, self._answers)),
        }

    def lines(self, width: int) -> Iterator[str]:
        position, seat = self._position, self._state.to_move
        names = [printable(each.bot) for each in position.seats]
        mover = f"{names[seat]} (seat {seat})"
        title = f"{describe_entry(position.entry)}, move {position.move_number}: {mover} is to move"
        yield from layout.paragraph(title, width, bold=True)
        yield from ("  " + line for line in self._game.describe_view(self._view, names).splitlines())
        yield ""
        yield from self._table(width)
        for text in self._explanations():
            yield from layout.paragraph(text, width, dim=True)
        for answer in self._answers:
            yield ""
            yield from self._answer_lines(answer, width)

    def _order(self) -> list[int]:
        """Return the indexes of the legal moves, best first."""
        figures = (
            self._values or [found.wins for found in self._played_out.values()] or [0.0] * len(self._words)
        )
        return sorted(range(len(figures)), key=lambda index: -figures[index])

    def _chosen_by(self, index: int) -> list[str]:
        return [answer.bot for answer in self._answers if answer.index == index]

    def _table(self, width: int) -> Iterator[str]:
        order = self._order()
        columns = {"index": list(map(str, order))}
        if values := self._values:
            columns["value"] = [f"{values[index]:.1%}" for index in order]
        if self._played_out:
            found = [self._played_out.get(index) for index in order]
            columns["playouts"] = [f"{each.wins:.1%}" if each else "" for each in found]
            gaps = [f"{each.gap:+z.1%} +/- {each.gap_error:.1%}" if each else "" for each in found]
            columns["gap"] = ["", *gaps[1:]]
        # The words come last, where they can wrap without parting a move from its figures.
        widths = [max(map(len, [name, *cells])) for name, cells in columns.items()]
        rows = [tuple(columns), *zip(*columns.values(), strict=True)]
        for row, words in zip(rows, ["move", *map(self._label, order)], strict=True):
            figures = "".join(f"{cell:>{size}}  " for cell, size in zip(row, widths, strict=True))
            yield from layout.paragraph(words, width, figures, " " * (len(figures) + 2), bold=row is rows[0])

    def _label(self, index: int) -> str:
        marks = ["played"] * (index == self._position.played) + self._chosen_by(index)
        return self._words[index] + (f" [{', '.join(marks)}]" if marks else "")

    def _explanations(self) -> Iterator[str]:
        game = self._game
        if self._values:
            yield "The value is the mover's chance to win after the move, by the game's value function."
        elif not self._playouts:
            yield f"{game.title} has no value function. To compare the moves, add --playouts 1000."
        if self._playouts:
            yield (
                f"Moves were played out {counted(self._playouts, 'time')} on shared chance, by "
                f"{playout_bot(game)} in every seat. The gap is to the first move, with its 95% range."
            )
        if (self._values or self._playouts) and not game.has_sample:
            yield WITHOUT_SAMPLE

    def _answer_lines(self, answer: Answer, width: int) -> Iterator[str]:
        if answer.index is None:
            first, *rest = printable(
                f"{answer.bot} makes no move. {answer.fault}", keep_lines=True
            ).splitlines()
            yield from layout.paragraph(first, width, fg="red")
            yield from (f"  | {line}" for line in rest)
            return
        yield from layout.paragraph(
            f"{answer.bot} chooses {answer.index}: {self._words[answer.index]}.", width
        )
        if answer.note:
            yield from layout.paragraph(f'Note: "{answer.note}"', width, "  ", "    ", fg="cyan")
        if answer.metrics:
            figures = ", ".join(f"{name} {figure(value)}" for name, value in answer.metrics.items())
            yield from layout.paragraph(f"Metrics: {figures}", width, "  ", "    ", fg="cyan")
