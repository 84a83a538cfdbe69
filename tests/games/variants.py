"""Every game with every combination of its options, and matches of them to check laws on."""

from copy import deepcopy
from functools import cache
from importlib import import_module
from random import Random
from typing import NamedTuple

from scripts import write_golden
from tests.games.playing import at_random, play_record, positions, rules_of
from tourney.engine import registry as games
from tourney.engine.base import Engine
from tourney.engine.chance import DealRng
from tourney.engine.options import variants


class Variant(NamedTuple):
    game: Engine
    players: int
    options: dict

    def __str__(self):
        return "-".join(map(str, [self.game.name, self.players, *self.options.values()])).replace(" ", "")

    @property
    def laws(self):
        """The game's `check_pieces` and `reshuffle_hidden`."""
        return import_module(f"tests.games.{self.game.field}.laws")

    def start(self):
        return self.game.start(rules_of(self.game, self.options), self.players)

    def chooser(self, seed):
        """Even seeds play at random. Odd ones play mostly well, and so reach other positions."""
        if seed % 2 == 0:
            return at_random(seed)
        random = Random(seed)
        return lambda state: state.legal_moves()[write_golden.choose(self.game, state, random)]

    def positions(self, seed, state=None):
        """One state, changed in place, before each step of a match."""
        return positions(state or self.start(), DealRng(seed, self.game.name, 0), self.chooser(seed))

    def snapshots(self, count):
        """Copies of so many positions, spread over each of two matches."""
        for seed in (0, 1):
            match = _copies(str(self), seed)
            yield from (state.copy() for state in Random(seed).sample(match, min(count // 2, len(match))))

    def record(self, seed):
        """A copy, which the test may damage."""
        return deepcopy(_record(str(self), seed))


@cache
def _copies(variant, seed):
    return [state.copy() for state in _BY_NAME[variant].positions(seed)]


@cache
def _record(name, seed):
    variant = _BY_NAME[name]
    return play_record(variant.game, variant.chooser(seed), variant.players, variant.options, seed)


VARIANTS = [Variant(game, *each) for game in map(games.get, games.NAMES) for each in variants(game)]
_BY_NAME = {str(variant): variant for variant in VARIANTS}
