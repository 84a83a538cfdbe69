"""Picks out the matches of a run that a user asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tourney._errors import InputError
from tourney._text import did_you_mean, listed
from tourney.model import Result
from tourney.store import RunReader

if TYPE_CHECKING:
    from tourney.v1.record_pb2 import MatchRecord

_MOST_NAMED = 12


@dataclass(frozen=True)
class Selection:
    """The filters by which a user picks matches: a bot, its losses, faults, and a game entry."""

    bot: str | None = None
    lost: bool = False
    faults: bool = False
    game: str | None = None

    def results(self, reader: RunReader) -> Iterator[Result]:
        """Return the selected results in id order.

        A wrong name is refused at once, not when the first result is asked for.
        """
        config = reader.config
        if self.lost and self.bot is None:
            raise InputError("every match has a loser: say whose lost matches you want, with --bot NAME.")
        for entry in config.left_out:
            if entry.name == self.bot and all(bot.name != self.bot for bot in config.bots):
                raise InputError(f"{entry.name} has no matches, since it was left out: {entry.reason}")
        bot = None if self.bot is None else bot_index(reader, self.bot)
        game = None if self.game is None else _place("game", self.game, [each.name for each in config.games])
        return reader.results(bot=bot, game=game, lost=self.lost, faults=self.faults)


def bot_index(reader: RunReader, name: str) -> int:
    """Return the place in the config of the bot that a user named."""
    return _place("bot", reader.full_name(name), [bot.name for bot in reader.config.bots])


def replayable(reader: RunReader, result: Result) -> "MatchRecord":
    """Return the match's record, if the rules of today are those that it was played by."""
    reader.require_same_rules(reader.config.games[result.game].game)
    return reader.record(result.id)


def require_move(record: "MatchRecord", move: int, *, first: int = 1) -> None:
    """Refuse the number of a move that a match does not have from its move `first` on."""
    last = len(record.thinking_us)
    if not first <= move <= last:
        moves = f"Give a move from {first} to {last}" if first <= last else "It has none"
        raise InputError(f"match {record.id} has no move {move}. {moves}.")


def _place(what: str, name: str, names: Sequence[str]) -> int:
    if name in names:
        return names.index(name)
    known = listed([repr(known) for known in names], _MOST_NAMED)
    raise InputError(f"this run has no {what} called {name!r}.{did_you_mean(name, names)} It has {known}.")
