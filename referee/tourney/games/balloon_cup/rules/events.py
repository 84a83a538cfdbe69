"""Defines the events of a match of Balloon Cup."""

from typing import NamedTuple

from tourney.games.balloon_cup.rules.moves import Move
from tourney.games.balloon_cup.rules.pieces import Card, Colour


class Moved(NamedTuple):
    """The event that a seat made a move."""

    seat: int
    move: Move


class DrewCard(NamedTuple):
    """The event that a seat drew a card."""

    seat: int
    card: Card


class DrewCube(NamedTuple):
    """The event that a cube was drawn from the bag for a tile."""

    tile: int
    colour: Colour


class ShowedHand(NamedTuple):
    """The event that a seat showed its hand to the other seat."""

    seat: int
    cards: bytes


class WonTile(NamedTuple):
    """The event that a seat won a tile and its cubes."""

    seat: int
    tile: int
    terrain: int
    totals: bytes
    cubes: bytes


class TookTrophy(NamedTuple):
    """The event that a seat took a trophy."""

    seat: int
    colour: Colour


class RemovedTile(NamedTuple):
    """The event that a tile left the game."""

    tile: int


class Reshuffled(NamedTuple):
    """The event that the discard pile became the deck."""


class Jammed(NamedTuple):
    """The event that no card fitted anywhere, so the table was cleared."""


Event = Moved | DrewCard | DrewCube | ShowedHand | WonTile | TookTrophy | RemovedTile | Reshuffled | Jammed
