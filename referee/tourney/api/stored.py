"""Defines `tourney.open_run`, which reads a stored run from Python."""

import operator
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, cast

from tourney._errors import InputError
from tourney._text import counted
from tourney.engine.base import CHANCE
from tourney.engine.message_json import message_dict
from tourney.engine.replay import Replay
from tourney.model import Result
from tourney.ratings import METHODS
from tourney.report import formats
from tourney.report.summary import rating_rows, summary
from tourney.reviews.ranking import by_mistake
from tourney.runner.luck import add_luck
from tourney.store import RunReader, find_run
from tourney.store.selection import Selection, replayable
from tourney.v1.record_pb2 import MatchRecord


def open_run(path: str | os.PathLike[str]) -> "Run":
    """Read a run's or a league's folder, or "last": the newest run started from this directory."""
    return Run(find_run(path) if isinstance(path, str) else path)


class Run:
    """Gives access to a stored run, finished or not.

    Each call reads the folder afresh, and nothing needs closing.

    `ratings`, `matches`, `records` and `moves` give dicts, which `pandas.DataFrame` takes as they are. The
    last three take the same filters: `bot` and `game` keep the matches of that bot or game entry, `lost`
    those where another ranked above `bot`, and `faults` those where `bot`, or else any seat, faulted.
    They include matches that the ratings leave out, which have a `not_counted` in `matches`.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        RunReader(Path(path)).close()
        self._path = Path(path).absolute()

    def __repr__(self) -> str:
        return f"tourney.open_run({str(self._path)!r})"

    @property
    def path(self) -> Path:
        """The run's folder."""
        return self._path

    @property
    def complete(self) -> bool:
        """Whether every match has been played, or a league has nothing left to play."""
        with RunReader(self._path) as reader:
            if not reader.catalogue.is_league:
                return reader.complete
            from tourney.league.standings import is_played_out

            return all(is_played_out(reader, game) for game in range(len(reader.config.games)))

    def summary(self, method: str | None = None) -> dict[str, Any]:
        """Return what `tourney ratings --format json` prints, with the same default method.

        The method "adjusted" first measures any luck that is lacking, and stores it if it can.
        """
        if method is not None and method not in METHODS:
            raise InputError(f"there is no method {method!r}. Choose from {', '.join(METHODS)}.")
        with RunReader(self._path) as reader:
            unstored = add_luck(reader) if (method or reader.config.method) == "adjusted" else None
            return summary(reader, cast(Any, method), unstored)

    def ratings(self, method: str | None = None) -> list[dict[str, Any]]:
        """Return a row for each bot in each game entry, best first."""
        return list(rating_rows(self.summary(method)))

    def matches(
        self,
        *,
        bot: str | None = None,
        lost: bool = False,
        faults: bool = False,
        game: str | None = None,
        sort: str = "id",
    ) -> list[dict[str, Any]]:
        """Return a row for each match, as `tourney matches --format jsonl` prints.

        With `sort="mistake"` each has the costliest choice of `bot`, or of any, and the worst comes first.
        """
        if sort not in ("id", "mistake"):
            raise InputError(f"cannot sort by {sort!r}. Choose from id, mistake.")
        with RunReader(self._path) as reader:
            results = Selection(bot, lost, faults, game).results(reader)
            if sort == "id":
                return [formats.match_row(reader, result) for result in results]
            return [
                formats.with_mistake(formats.match_row(reader, result), mistake)
                for result, mistake in by_mistake(reader, list(results), bot)
            ]

    def records(
        self, *, bot: str | None = None, lost: bool = False, faults: bool = False, game: str | None = None
    ) -> Iterator[dict[str, Any]]:
        """Yield each match's whole record, one at a time, as `tourney export` prints."""
        selection = Selection(bot, lost, faults, game)
        return self._rows(
            selection, lambda reader, results: (message_dict(reader.record(result.id)) for result in results)
        )

    def moves(
        self,
        *,
        bot: str | None = None,
        lost: bool = False,
        faults: bool = False,
        game: str | None = None,
        cost: bool = False,
    ) -> Iterator[dict[str, Any]]:
        """Yield each view and the move chosen, one at a time, as `tourney export --per move` prints.

        With `cost`, each has the chance to win that it gave away: None in a game without a value function.
        """
        selection = Selection(bot, lost, faults, game)
        return self._rows(selection, lambda reader, results: formats.move_rows(reader, results, cost=cost))

    def record(self, match: int) -> MatchRecord:
        """Return one match's record, as its protobuf message."""
        with RunReader(self._path) as reader:
            return reader.record(operator.index(match))

    def view(self, match: int, move: int) -> Any:
        """Return the typed view that a bot had to answer, such as a `PickominoView`.

        Moves are counted over all seats from 1, as in `tourney log`. In a forfeit, the number after the last
        move gives the view that was left unanswered.
        """
        with RunReader(self._path) as reader:
            replay = Replay(replayable(reader, reader.result(operator.index(match))))
        views = 0
        for seat in _seats_to_move(replay):
            views += 1
            if views == move:
                return replay.game.view(replay.state, seat)
        raise InputError(
            f"match {match} has no move {move}: it has {counted(views, 'move')}, counted from 1."
        )

    def _rows(
        self, selection: Selection, rows_of: Callable[[RunReader, Iterable[Result]], Iterable[dict[str, Any]]]
    ) -> Iterator[dict[str, Any]]:
        with RunReader(self._path) as reader:
            selection.results(reader)  # A wrong name fails at the call, not at the first row.

        def rows() -> Iterator[dict[str, Any]]:
            with RunReader(self._path) as reader:
                yield from rows_of(reader, selection.results(reader))

        return rows()


def _seats_to_move(replay: Replay) -> Iterator[int]:
    yield from (step.seat for step in replay if step.seat != CHANCE)
    if replay.state.to_move >= 0:
        yield replay.state.to_move
