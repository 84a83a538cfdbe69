"""What can happen in a match."""

from typing import NamedTuple

from tourney.games.balloon_cup.rules.moves import Move
from tourney.games.balloon_cup.rules.pieces import Card, Colour


class Moved(NamedTuple):
    seat: int
    move: Move


class DrewCard(NamedTuple):
    seat: int
    card: Card


class DrewCube(NamedTuple):
    tile: int
    colour: Colour


class ShowedHand(NamedTuple):
    seat: int
    cards: bytes


class WonTile(NamedTuple):
    seat: int
    tile: int
    terrain: int
    totals: bytes
    cubes: bytes


class TookTrophy(NamedTuple):
    seat: int
    colour: Colour


class RemovedTile(NamedTuple):
    tile: int


class Reshuffled(NamedTuple):
    """The discard pile became the deck."""


class Jammed(NamedTuple):
    """No card fitted anywhere, so the table was cleared."""


Event = Moved | DrewCard | DrewCube | ShowedHand | WonTile | TookTrophy | RemovedTile | Reshuffled | Jammed
