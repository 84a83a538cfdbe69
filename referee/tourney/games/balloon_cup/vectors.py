"""What the test vectors need to know of Balloon Cup and Piñata. docs/games/vectors.md lists the cases."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tourney.game._engine import Vectors
from tourney.games.balloon_cup.rules import events
from tourney.games.balloon_cup.rules.moves import Claim, Decline, Place, Trade
from tourney.games.balloon_cup.rules.pieces import COLOUR, VALUE, WILD, Card
from tourney.games.balloon_cup.rules.state import LOSER_CLAIM, STALL_TURNS, State
from tourney.v1.balloon_cup_pb2 import BalloonCupColour

_MOVES = {Trade: "trade", Claim: "claim", Decline: "pass", tuple: "exchange"}
_EVENTS = {events.Jammed: "jam", events.Reshuffled: "reshuffle", events.RemovedTile: "tile removed"}


def _hidden(state: State) -> dict[str, Any]:
    return {
        "hands": list(map(_cards, state.hands)),
        "deck": _cards(sorted(state.deck)),
        "unfilled": list(state.unfilled),
        "after_jam": state.after_jam,
    }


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
        elif isinstance(event, events.Moved) and isinstance(event.move, Place):
            yield from ["wild card"] * (COLOUR[event.move.card] == WILD)


def _near_a_stall(state: State) -> None:
    if state.moves and state.moves[0] == ():
        state.idle_turns = max(state.idle_turns, STALL_TURNS - 1)


VECTORS = Vectors(_hidden, _cases, _near_a_stall)
