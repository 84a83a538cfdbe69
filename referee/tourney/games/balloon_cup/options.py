"""The rule options: as the config names them, as the protocol sends them, and as the engine reads them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from tourney.game._engine import Option
from tourney.games.balloon_cup.pieces import COLOURED_CARDS, VALUES, WILD, card_of, joined
from tourney.v1 import balloon_cup_pb2 as pb

BAG_TRADING = pb.BALLOON_CUP_TRADING_BAG
WILD_TRADING = pb.BALLOON_CUP_TRADING_WILD
NO_TRADING = pb.BALLOON_CUP_TRADING_NONE
FREE = pb.BALLOON_CUP_PLACING_FREE
OWN_FIRST = pb.BALLOON_CUP_PLACING_OWN_FIRST
FULL_SIDE = pb.BALLOON_CUP_PLACING_FULL_SIDE

_TRADING = {"bag": BAG_TRADING, "wild": WILD_TRADING}
_PLACING = {"own-first": OWN_FIRST, "full-side": FULL_SIDE, "free": FREE}

BALLOON_CUP_OPTIONS = {
    "trade": Option(
        "bag",
        "What three spare cubes do: buy a cube from the bag, or stand for a missing one in a claim.",
        choices=tuple(_TRADING),
    )
}
PINATA_OPTIONS = {
    "placement": Option("own-first", "When a card may go on the opponent's side.", choices=tuple(_PLACING)),
    "wild_values": Option(
        (1, 2, 4, 6, 7, 8, 10, 12, 13), "The values of the wild cards.", numbers=VALUES, max_length=26
    ),
}


def balloon_cup_rules(options: Mapping[str, Any]) -> pb.BalloonCupRules:
    return pb.BalloonCupRules(trade=_TRADING[options["trade"]], placement=FREE)


def pinata_rules(options: Mapping[str, Any]) -> pb.BalloonCupRules:
    return pb.BalloonCupRules(
        trade=NO_TRADING,
        placement=_PLACING[options["placement"]],
        wild_values=sorted(options["wild_values"]),
        no_ties=True,
    )


@dataclass(frozen=True, slots=True, eq=False)
class Rules:
    trade: int
    placement: int
    no_ties: bool
    cards: bytes
    has_twins: bool
    """Whether two wild cards have the same value."""
    encoded: bytes


def read_rules(message: pb.BalloonCupRules) -> Rules:
    return _decode(message.SerializeToString())


@lru_cache(maxsize=64)
def _decode(encoded: bytes) -> Rules:
    message = pb.BalloonCupRules.FromString(encoded)
    cards = joined(COLOURED_CARDS, bytes(card_of(WILD, value) for value in message.wild_values))
    has_twins = len(set(cards)) < len(cards)
    return Rules(message.trade, message.placement, message.no_ties, cards, has_twins, encoded)
