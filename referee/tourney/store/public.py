"""Reads a run or a league without what its entrants wrote.

Every public page, private page and published copy is made from such a reader, so this file alone decides
what is private: code, output, notes, metrics, params, env, messages, and the details of faults and refusals.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from tourney._errors import InputError
from tourney._text import unknown
from tourney.config.model import Bot, Config, LeftOut
from tourney.config.names import folded
from tourney.game._engine import CHANCE
from tourney.game._replay import Replay
from tourney.model import Incident, Result, pack, unpack
from tourney.store.catalogue import Catalogue
from tourney.store.database import damaged
from tourney.store.facts import Facts
from tourney.store.folder import is_league
from tourney.store.league import LeagueReader
from tourney.store.reader import RunReader
from tourney.v1.record_pb2 import MatchRecord

HIDDEN = "The details are private."


def open_public(path: Path) -> "PublicReader":
    return _PublicLeague(path) if is_league(path) else PublicReader(path)


class PublicReader(RunReader):
    """It shows what anyone may see, and after `reveal` also what one entrant wrote."""

    _is_open = False

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._whole_config, self._whole_league = self.config, self.league
        self._is_open = True
        self.own: list[int] = []
        """The bots of the entrant that is revealed: in a league, all its versions."""
        self.reveal(None)

    @property
    def is_public(self) -> bool:
        return True

    @property
    def whole(self) -> tuple[Config, Catalogue | None]:
        """The config and the catalogue with nothing hidden. They are for noticing changes only."""
        return self._whole_config, self._whole_league

    @property
    def entrants(self) -> list[str]:
        """The names of all who handed something in, whether it plays or not."""
        names = [self._entrant(index) for index, bot in enumerate(self.config.bots) if not bot.house]
        return list(dict.fromkeys([*names, *(entry.name for entry in self.config.left_out)]))

    def entrant_called(self, name: str) -> str:
        """Return the entrant that a user means. In a league, any version stands for its entrant."""
        known = [*self.entrants, *map(self._entrant, range(len(self.config.bots)))]
        if found := next((each for each in known if folded(each) == folded(name)), None):
            return found
        if self.league and (version := self.league.find(name)) is not None:
            return self._entrant(version)
        raise InputError(unknown("entrant", name, self.entrants))

    def reveal(self, entrant: str | None) -> None:
        """Show what this entrant wrote, and hide what any other did."""
        config, league = self._whole_config, self._whole_league
        self.own = [index for index in range(len(config.bots)) if self._entrant(index) == entrant]
        self.config = replace(
            config,
            bots=tuple(
                bot if index in self.own else self._public_bot(bot) for index, bot in enumerate(config.bots)
            ),
            left_out=tuple(
                entry if entry.name == entrant else LeftOut(entry.name, entry.public_reason, entry.kind)
                for entry in config.left_out
            ),
            listen=None,
            patterns=(),
        )
        if league:
            self.league = replace(
                league,
                versions=tuple(
                    v if v.entrant == entrant else replace(v, message="") for v in league.versions
                ),
                refused={name: reason for name, reason in league.refused.items() if name == entrant},
            )

    def refresh(self) -> None:
        """A league stays as it was on opening, so that all that is made from one reader agrees."""
        if not self._is_open:
            super().refresh()

    @property
    def facts(self) -> Facts:
        return replace(super().facts, programs={})

    def incidents(self) -> list[Incident]:
        return [
            each if each.bot in self.own else each._replace(detail=HIDDEN) for each in super().incidents()
        ]

    def packed_record(self, id_: int) -> bytes:
        own_seats = {seat for seat, bot in enumerate(self.result(id_).bots) if bot in self.own}
        try:
            record = MatchRecord.FromString(unpack(super().packed_record(id_)))
        except (zlib.error, DecodeError):
            raise damaged(self.path, f"the record of match {id_} cannot be read") from None
        own_moves = set()
        if own_seats and (record.notes or record.metrics):
            self.require_same_rules(record.game)
            steps = (step for step in Replay(record) if step.seat != CHANCE)
            own_moves = {step.move_number for step in steps if step.seat in own_seats}
        for said in (record.notes, record.metrics):
            for place in reversed(range(len(said))):
                if said[place].move_number not in own_moves:
                    del said[place]
        for fault in record.faults:
            if fault.seat not in own_seats:
                fault.detail = HIDDEN
        return pack(record.SerializeToString())

    def _results_of(self, rows: list[Any]) -> Iterator[Result]:
        for result in super()._results_of(rows):
            own_seats = [seat for seat, bot in enumerate(result.bots) if bot in self.own]
            faults = (
                each if each.seat in own_seats else each._replace(detail=HIDDEN) for each in result.faults
            )
            yield result._replace(faults=tuple(faults)) if result.faults else result

    def _entrant(self, bot: int) -> str:
        league = self._whole_league
        return league.versions[bot].entrant if league else self._whole_config.bots[bot].name

    def _public_bot(self, bot: Bot) -> Bot:
        """Fields are listed one by one, so that a new one is private until it is added here."""
        limits = self._whole_config.limits
        return Bot(bot.name, house=bot.house, remote=bot.remote, games=bot.games, limits=limits)


class _PublicLeague(PublicReader, LeagueReader):
    pass
