"""Reads a run or a league for a file that others will see. This module alone decides what is private.

In a contest, all that an entrant wrote is private: code, output, notes, metrics, params, env, messages, and
the details of faults and refusals. So is a name that a platform gave. Elsewhere only what bots printed is.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from tourney._errors import InputError
from tourney._text import unknown
from tourney.config.model import Bot, Config, LeftOut, Person
from tourney.config.names import folded
from tourney.engine.base import CHANCE
from tourney.engine.replay import Replay
from tourney.model import Incident, Result, pack, unpack
from tourney.store.aliases import lasting_aliases, one_time_aliases
from tourney.store.catalogue import Catalogue, Version, all_entrants
from tourney.store.database import damaged
from tourney.store.facts import Facts
from tourney.store.folder import output_files
from tourney.store.reader import RunReader
from tourney.store.reasons import with_aliases
from tourney.store.rulings import Ruling
from tourney.v1.record_pb2 import MatchRecord

HIDDEN = "The details are private."


def open_for_sharing(path: Path) -> RunReader:
    """Open a folder with the reader that hides what is private in it."""
    return PublicReader(path) if has_private_entries(path) else _WithoutOutput(path)


def has_private_entries(path: Path) -> bool:
    with RunReader(path) as reader:
        return reader.config.policy.private_entries


class _WithoutOutput(RunReader):
    """Leaves what bots and builds printed out of results and reasons, as it can quote source and secrets."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        left_out = (replace(entry, reason=_first_line(entry.reason)) for entry in self.config.left_out)
        self.config = replace(self.config, left_out=tuple(left_out))

    def _results_of(self, rows: list[Any]) -> Iterator[Result]:
        for result in super()._results_of(rows):
            # The detail of an error is all the bot's own text.
            faults = (
                each._replace(detail=HIDDEN if each.kind == "error" else _first_line(each.detail))
                for each in result.faults
            )
            yield result._replace(faults=tuple(faults)) if result.faults else result


def _first_line(detail: str) -> str:
    """Return tourney's own words in a detail or a reason. Any output follows them on further lines."""
    return detail.partition("\n")[0].removesuffix(" Its output ends:")


class PublicReader(RunReader):
    """Shows what anyone may see, and after `reveal` also what one entrant wrote.

    Its config, catalogue and records have aliases. Its methods take and give entrants by their real names.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._whole_config, self._whole_catalogue = self.config, self.catalogue
        self.aliases = lasting_aliases(self)
        self._public_names = self.aliases or one_time_aliases(self)
        self._public_bot_names = {
            version.name: replace(version, entrant=self.public_name(version.entrant)).name
            for version in self.catalogue.versions
        }
        self._public_rulings = tuple(map(self._shown_ruling, self.catalogue.rulings))
        on_roster = {folded(person.entrant) for person in self.config.roster}
        listed = sorted(self.public_name(name) for name in self.entrants if folded(name) in on_roster)
        self._public_roster = tuple(map(Person, listed))
        # A site reveals each entrant in turn, so what all may see is made once.
        self._public_bots = [self._shown_bot(bot, is_own=False) for bot in self.config.bots]
        self._public_versions = [self._shown_version(each, is_own=False) for each in self.catalogue.versions]
        self.own: list[int] = []
        """The bots of the entrant that is revealed: in a league, all its versions."""
        self.reveal(None)

    @property
    def is_public(self) -> bool:
        return True

    @property
    def whole(self) -> tuple[Config, Catalogue]:
        """The config and the catalogue with nothing hidden. They are for noticing changes only."""
        return self._whole_config, self._whole_catalogue

    @property
    def entrants(self) -> list[str]:
        """The names of all who handed something in, whether it plays or not, and of all on the roster."""
        return all_entrants(self._whole_config, self._whole_catalogue)

    def public_name(self, entrant: str) -> str:
        """Return an entrant's alias, or its name if it needs none."""
        return self._public_names.get(entrant, entrant)

    def entrant_called(self, name: str) -> str:
        """Return the entrant that a user means by its name, its alias or one of its versions."""
        for entrant in [*self.entrants, *map(self._entrant, range(len(self.config.bots)))]:
            if folded(name) in (folded(entrant), self.public_name(entrant)):
                return entrant
        if (version := self.catalogue.find(self.full_name(name))) is not None:
            return self._entrant(version)
        raise InputError(unknown("entrant", name, self.entrants))

    def full_name(self, bot: str) -> str:
        """Return the public name of a bot that a user gave by its real name or its alias."""
        index = self._whole_catalogue.find(bot)
        return super().full_name(bot) if index is None else self.config.bots[index].name

    def output_files(self, bot: int) -> list[Path]:
        """Return the files with the saved output of one of the revealed entrant's bots."""
        return list(output_files(self.path, self._whole_config.bots[bot].name).values())

    def reveal(self, entrant: str | None) -> None:
        """Show what this entrant wrote, and hide what any other did."""
        config, catalogue = self._whole_config, self._whole_catalogue
        self.own = [index for index in range(len(config.bots)) if self._entrant(index) == entrant]
        bots, versions = list(self._public_bots), list(self._public_versions)
        for index in self.own:
            bots[index] = self._shown_bot(config.bots[index], is_own=True)
            versions[index] = self._shown_version(catalogue.versions[index], is_own=True)
        left_out = (
            LeftOut(self.public_name(e.name), e.reason if e.name == entrant else e.public_reason, e.kind)
            for e in config.left_out
        )
        challengers = sorted(map(self._bot_name, config.schedule.challengers))
        self.config = replace(
            config,
            bots=tuple(bots),
            left_out=tuple(sorted(left_out, key=lambda entry: entry.name)),
            schedule=replace(config.schedule, challengers=tuple(challengers)),
            listen=None,
            patterns=(),
            roster_file="",
            roster=self._public_roster,
        )
        # The anchor may be a first version that has yet to be added.
        anchor, at, revision = catalogue.anchor_name.rpartition("@")
        # A new field of the catalogue is private until it is listed here.
        self.catalogue = Catalogue(
            schedule=catalogue.schedule,
            trials=catalogue.trials,
            orders=catalogue.orders,
            decided=catalogue.decided,
            next_deal=catalogue.next_deal,
            taken_over=catalogue.taken_over,
            rulings=self._public_rulings,
            anchor_name=self.public_name(anchor) + at + revision,
            versions=tuple(versions),
            refused={
                self.public_name(name): why for name, why in catalogue.refused.items() if name == entrant
            },
        )

    def refresh(self) -> None:
        """Do nothing.

        The reader keeps showing the folder as it was on opening, so that all made from one reader agrees.
        """

    @property
    def facts(self) -> Facts:
        facts = super().facts
        return replace(
            facts,
            programs={},
            copied=sorted(map(self._bot_name, facts.copied)),
            changed=sorted(map(self._bot_name, facts.changed)),
            withdrawn=[replace(each, bot=self._bot_name(each.bot)) for each in facts.withdrawn],
        )

    def incidents(self) -> list[Incident]:
        return [
            each if each.bot in self.own else each._replace(detail=HIDDEN) for each in super().incidents()
        ]

    def packed_record(self, id_: int) -> bytes:
        bots = self.result(id_).bots
        own_seats = {seat for seat, bot in enumerate(bots) if bot in self.own}
        try:
            record = MatchRecord.FromString(unpack(super().packed_record(id_)))
        except (zlib.error, DecodeError):
            raise damaged(self.path, f"the record of match {id_} cannot be read") from None
        for seat, entrant in zip(range(len(record.bots)), map(self._entrant, bots), strict=False):
            if alias := self._public_names.get(entrant):
                record.bots[seat] = alias + record.bots[seat].removeprefix(entrant)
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
        return self._whole_catalogue.versions[bot].entrant

    def _bot_name(self, name: str) -> str:
        return self._public_bot_names.get(name) or self.public_name(name)

    def _shown_bot(self, bot: Bot, is_own: bool) -> Bot:
        """Return what may be seen of a bot. A new field is private until it is listed here."""
        name, limits = self._bot_name(bot.name), self._whole_config.limits
        if is_own:
            return replace(bot, name=name)
        shown = Bot(name, house=bot.house, remote=bot.remote, games=bot.games, limits=limits)
        return replace(shown, late=bot.late, admitted=bot.admitted)

    def _shown_ruling(self, ruling: Ruling) -> Ruling:
        reason = with_aliases(ruling.reason, self._public_names)
        return replace(ruling, entrant=self.public_name(ruling.entrant), reason=reason)

    def _shown_version(self, version: Version, is_own: bool) -> Version:
        if alias := self._public_names.get(version.entrant):
            # A fingerprint covers the names of files, so it could confirm a guess at the entrant.
            version = replace(version, entrant=alias, fingerprint="")
        return version if is_own else replace(version, message="")
