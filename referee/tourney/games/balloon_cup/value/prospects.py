"""The positions that moves and chance can lead to, as rows."""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

from tourney.game._engine import CHANCE, OVER
from tourney.games.balloon_cup.rules.moves import Claim, Decline, Place, Trade
from tourney.games.balloon_cup.rules.pieces import ONE, Card, joined, without
from tourney.games.balloon_cup.rules.state import AFTER_EXCHANGE, TURN, State
from tourney.games.balloon_cup.value import rows
from tourney.games.balloon_cup.value.rows import next_to_place, row_of

Row = bytes | bytearray

_CUTS = 4


class Prospect(NamedTuple):
    """A position that a move, or an outcome of chance, leads to."""

    move: int
    """The index of that."""
    seat: int
    """Whose row it is; or, with no row, the winner, or OVER for a draw."""
    row: Row | None


class Draw(NamedTuple):
    """All that a step of chance could have brought, and the index of what came."""

    prospects: Sequence[Prospect]
    probabilities: Sequence[float]
    came: int


_NO_LUCK = Draw([Prospect(0, OVER, None)], [1], 0)


def blind_prospects(state: State) -> list[Prospect]:
    """`prospects` as the mover knows them. With an empty deck, it can tell what the other seat holds."""
    found = prospects(state, viewer=state.seat)
    return _redealt(found, state.seat, state.shown[1 - state.seat], _unseen(state)) if state.deck else found


def guessed_prospects(state: State, count: int) -> list[list[Prospect]]:
    """`prospects` for some guesses at the other hand, which depend only on what the mover knows."""
    found, other = prospects(state), 1 - state.seat
    shown, unseen, random = state.shown[other], _unseen(state), Random(0)
    hidden = len(state.hands[other]) - len(shown)
    if not state.deck or not hidden:
        return [found]
    guesses = []
    for number in range(count):
        # Cuts of one shuffle put every card in the hand about equally often, which takes out noise.
        if number % _CUTS == 0:
            unseen = bytes(sorted(unseen, key=lambda card: random.random()))
        cut = number % _CUTS * len(unseen) // _CUTS
        cards = unseen[cut:] + unseen[:cut]
        guesses.append(_redealt(found, state.seat, shown + cards[:hidden], cards[hidden:]))
    return guesses


def _unseen(state: State) -> bytes:
    other = 1 - state.seat
    return joined(state.deck, without(bytes(state.hands[other]), state.shown[other]))


def _redealt(found: Sequence[Prospect], mover: int, other_hand: bytes, deck: bytes) -> list[Prospect]:
    """No move changes the other hand, or a deck that is not empty."""
    heaps = rows.heap_of(other_hand), rows.heap_of(deck)
    return [
        Prospect(
            move,
            seat,
            row and rows.with_heaps(row, rows.OTHER_HAND if seat == mover else rows.OWN_HAND, *heaps),
        )
        for move, seat, row in found
    ]


def prospects(state: State, viewer: int | None = None, look_further: bool = True) -> list[Prospect]:
    """Where each legal move leads. If the same seat then moves on, as after a trade, where that can lead.

    The rows are the viewer's, or by default those of the seat that places next.
    """
    found = _without_playing(state, viewer)
    known = {prospect.move for prospect in found}
    for index, move in enumerate(state.legal_moves()):
        if index not in known:
            after = state.copy()
            after.play(move)
            if after.to_move == state.seat and look_further:
                found += [each._replace(move=index) for each in prospects(after, viewer, look_further=False)]
            else:
                found.append(prospect_of(index, after, viewer))
    return sorted(found, key=itemgetter(0))


def _without_playing(state: State, viewer: int | None) -> list[Prospect]:
    """Most moves only shift cards, and their rows follow from that of the position."""
    if state.rules.has_twins:  # A row has one bit for both.
        return []
    moves, begun = state.legal_moves(), state.copy()
    if isinstance(moves[0], Place):
        begun.seat, begun.phase, begun.idle_turns = 1 - state.seat, TURN, 0
        seat = begun.seat if viewer is None else viewer
        row, hand = row_of(begun, seat), rows.OWN_HAND if seat == state.seat else rows.OTHER_HAND
        is_last = [tile.cards_missing() == 1 for tile in state.tiles]
        return [
            Prospect(index, seat, rows.after_placing(row, seat, move, hand))
            for index, move in enumerate(moves)
            if isinstance(move, Place) and not is_last[move.tile - 1]
        ]
    begun.phase = AFTER_EXCHANGE
    row, pile = row_of(begun, state.seat), rows.DISCARDS if state.deck else rows.DECK
    return [
        Prospect(index, state.seat, rows.after_moving(row, move, rows.OWN_HAND, pile))
        for index, move in enumerate(moves)
        if move and not isinstance(move, Place | Trade | Claim | Decline)
    ]


def prospect_of(move: int, state: State, viewer: int | None = None) -> Prospect:
    if state.to_move == OVER:
        first, second = state.standing().ranks
        return Prospect(move, OVER if first == second else int(second < first), None)
    seat = next_to_place(state) if viewer is None else viewer
    return Prospect(move, seat, row_of(state, seat))


def draws_of(steps: Iterable[tuple[State, Any]]) -> list[Draw]:
    """One for each step of chance.

    If the other seat places right after a draw, the card is judged after that placement, when more is known
    of its use. That seat has not seen the card, so its choice favours none, and the mean stays zero.
    """
    draws: list[Draw] = []
    unseen = None
    for state, step in steps:
        if unseen and isinstance(step, Place):
            draws[-1] = _draw_in_hindsight(state, step, *unseen)
        unseen = None
        if state.to_move == CHANCE:
            outcomes = state.outcomes()
            draws.append(_draw(state, outcomes, step) if len(outcomes) > 1 else _NO_LUCK)
            if len(outcomes) > 1 and not state.unfilled and state.drawer() != next_to_place(state):
                unseen = outcomes, step
    return draws


def _draw(state: State, outcomes: Sequence[tuple[int, float]], came: int) -> Draw:
    pieces, probabilities = zip(*outcomes, strict=True)
    if state.unfilled:
        seat = next_to_place(state)
        row, size = row_of(state, seat), state.unfilled[0]
        found = [
            Prospect(index, seat, rows.after_adding_cube(row, size, cube))
            for index, cube in enumerate(pieces)
        ]
    elif state.phase == AFTER_EXCHANGE:  # The card decides whether the seat can place, or must pass.
        found = []
        for index, card in enumerate(pieces):
            after = state.copy()
            after.resolve(card)
            found.append(prospect_of(index, after))
    else:
        found = _after_drawing(state, state.drawer(), pieces)
    return Draw(found, probabilities, pieces.index(came))


def _draw_in_hindsight(state: State, place: Place, outcomes: Sequence[tuple[int, float]], came: Card) -> Draw:
    """The draw before this position, as if the placement had come first."""
    cards, probabilities = zip(*outcomes, strict=True)
    after, drawer = state.copy(), 1 - state.seat
    after.hands[drawer].remove(came)
    after.deck += ONE[came]
    after.play(place)
    if after.to_move == OVER:
        return _NO_LUCK
    return Draw(_after_drawing(after, drawer, cards), probabilities, cards.index(came))


def _after_drawing(state: State, drawer: int, cards: Sequence[Card]) -> list[Prospect]:
    seat = next_to_place(state)
    row, hand = row_of(state, seat), rows.OWN_HAND if drawer == seat else rows.OTHER_HAND
    return [
        Prospect(index, seat, rows.after_moving(row, (card,), rows.DECK, hand))
        for index, card in enumerate(cards)
    ]
