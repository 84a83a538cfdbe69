"""Provides the test vectors' part for Balloon Cup and Piñata. docs/games/vectors.md lists the cases."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Any

from tourney.engine.base import CHANCE
from tourney.engine.built_in import BuiltInVectors
from tourney.games.balloon_cup.rules import events
from tourney.games.balloon_cup.rules.moves import (
    BAG_TRADING,
    NO_TRADING,
    WILD_TRADING,
    Claim,
    Decline,
    Move,
    Placement,
    Trade,
    fits,
)
from tourney.games.balloon_cup.rules.pieces import COLOUR, GREY, VALUE, WILD, Card
from tourney.games.balloon_cup.rules.state import LOSER_CLAIM, STALL_TURNS, State
from tourney.games.balloon_cup.rules.tiles import SIDES_OF_SEAT, Tile
from tourney.v1.balloon_cup_pb2 import BalloonCupColour, BalloonCupRules

_ALWAYS_POSSIBLE = {
    *("end", "stall", "equal scores", "exchange", "trophy", "several trophies", "tile removed", "reshuffle"),
}
_MOST_WILD_CARDS_IN_A_JAM = 5
"""The most wild cards with which a jam can happen.

In a jam, the grey and the wild cards all lie on the sides that are full, which have ten places.
"""
_MOVES = {Trade: "trade", Claim: "claim", Decline: "pass", tuple: "exchange"}
_EVENTS = {events.Jammed: "jam", events.Reshuffled: "reshuffle", events.RemovedTile: "tile removed"}


class BalloonCupVectors(BuiltInVectors):
    """Steers and describes matches of Balloon Cup and Piñata for their test vectors."""

    def position(self, state: State) -> dict[str, Any]:
        position = super().position(state)
        del position["deduced"]  # It is one seat's knowledge, and no part of the rules.
        return position | {
            "hands": list(map(_cards, state.hands)),
            "deck": _cards(sorted(state.deck)),
            "unfilled": list(state.unfilled),
            "after_jam": state.after_jam,
        }

    def expected_cases(self, rules: BalloonCupRules) -> set[str]:
        is_possible = {
            "trade": rules.trade == BAG_TRADING,
            "claim": rules.trade == WILD_TRADING,
            "loser's claim": rules.trade == WILD_TRADING,
            "pass": rules.trade != NO_TRADING,
            "wild card": bool(rules.wild_values),
            "tied tile": not rules.no_ties,
            "jam": len(rules.wild_values) <= _MOST_WILD_CARDS_IN_A_JAM,
            "refill after a jam": len(rules.wild_values) <= _MOST_WILD_CARDS_IN_A_JAM,
        }
        return _ALWAYS_POSSIBLE | {case for case in is_possible if is_possible[case]}

    def steered_step(self, state: State, random: Random) -> Move | int | None:
        """Steer the first tiles toward a jam. Each gets a grey cube, and keeps one grey place open."""
        if any(state.cubes) or state.taken() or state.after_jam or state.shuffles:
            return None
        if state.unfilled:
            size = state.unfilled[0]
            wants_grey = state.tiles[size - 1].cubes.count(GREY) < (2 if size == 4 else 1)
            return random.choice([cube for cube in state.bag if (cube == GREY) == wants_grey] or state.bag)
        if state.to_move == CHANCE:
            places = fits(state.deck, state.tiles, state.rules, SIDES_OF_SEAT[state.drawer()])
            places = places or fits(state.deck, state.tiles, state.rules)
            return _best_for_a_jam(state, places, random).card if places else None
        places = [move for move in state.moves if isinstance(move, Placement)]
        return _best_for_a_jam(state, places, random) if places else None

    def cases(self, before: State, events: Sequence[Any]) -> Iterator[str]:
        return _cases(before, events)

    def near_a_stall(self, state: State) -> bool:
        if must_exchange := bool(state.moves) and state.moves[0] == ():
            state.idle_turns = max(state.idle_turns, STALL_TURNS - 1)
        return must_exchange


def _best_for_a_jam(state: State, places: Sequence[Placement], random: Random) -> Placement:
    return max(places, key=lambda place: (_jam_rank(state, place), random.random()))


def _jam_rank(state: State, place: Placement) -> int:
    """Rate how much a placement helps toward a jam, from 0 for one that spoils it up to 3.

    In a jam, some side of each tile lacks nothing but grey, and all grey and wild cards are on the table.
    """
    tile = state.tiles[place.tile - 1].with_card(place.card, place.side)
    if not any(_may_stay_open(tile, side) for side in tile.sides):
        return 0
    if COLOUR[place.card] in (GREY, WILD):
        return 3
    # Other colours leave the places on the far side to the grey and wild cards.
    return (
        2
        if _may_stay_open(tile, tile.sides[place.side])
        and not _may_stay_open(tile, tile.sides[1 - place.side])
        else 1
    )


def _may_stay_open(tile: Tile, side: bytes) -> bool:
    """Say whether a side keeps a grey place open once it has a card for each of its other cubes."""
    return sum(COLOUR[card] in (GREY, WILD) for card in side) < tile.cubes.count(GREY)


def _cards(cards: Iterable[Card]) -> list[dict[str, Any]]:
    return [{"colour": BalloonCupColour.Name(COLOUR[card]), "value": VALUE[card]} for card in cards]


def _cases(before: State, happened: Sequence[events.Event]) -> Iterator[str]:
    kinds = list(map(type, happened))
    yield from (name for kind, name in _EVENTS.items() if kind in kinds)
    if trophies := kinds.count(events.TookTrophy):
        yield "trophy" if trophies == 1 else "several trophies"
    if before.after_jam:
        yield "refill after a jam"
    if before.phase == LOSER_CLAIM:
        yield "loser's claim"
    for event in happened:
        if isinstance(event, events.WonTile) and event.totals[0] == event.totals[1]:
            yield "tied tile"
        elif isinstance(event, events.Moved) and type(event.move) in _MOVES:
            yield _MOVES[type(event.move)]
        elif isinstance(event, events.Moved) and isinstance(event.move, Placement):
            yield from ["wild card"] * (COLOUR[event.move.card] == WILD)
