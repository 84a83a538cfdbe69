"""Lists the positions that moves and chance can lead to, as rows."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

from tourney.engine.base import CHANCE, OVER
from tourney.games.balloon_cup.rules.moves import Claim, Decline, Placement, Trade
from tourney.games.balloon_cup.rules.pieces import HAND_SIZE, Card, Colour, joined, without
from tourney.games.balloon_cup.rules.state import AFTER_EXCHANGE, TURN, State
from tourney.games.balloon_cup.value import rows
from tourney.games.balloon_cup.value.rows import Guess, Row, next_to_place, row_of

_GUESSES = 8
_CUTS = 4


class Prospect(NamedTuple):
    """A position that a move, or an outcome of chance, leads to."""

    move: int
    """The index of the move or the outcome."""
    seat: int
    """The seat from whose side the row is written. With no row it is the winner, or OVER for a draw."""
    row: Row | None


class ProspectSet(NamedTuple):
    """A seat's prospects, with their rows in one or more worlds. The worlds differ only in hidden cards."""

    seat: int
    prospects: Sequence[Prospect]
    rows: bytes
    """The rows of those prospects that have one, joined, world after world."""
    worlds: int


class Draw(NamedTuple):
    """All that a step of chance could have brought, and the index of what came."""

    choice: ProspectSet
    """The outcomes as a `ProspectSet`, in which each outcome is either one prospect or one world."""
    counts: Sequence[int]
    """How many pieces give each outcome."""
    came: int


class Question(NamedTuple):
    """What the mover knows as it chooses: its own rows after each move, and which cards it cannot see."""

    seat: int
    prospects: Sequence[Prospect]
    known: bytes
    """The cards that the mover knows to be in the other hand."""
    unseen: bytes
    """The other cards of that hand, and the deck, sorted together. With an empty deck there are none."""
    in_hand: int
    """How many of the unseen cards are in the other hand."""

    def about(self, moves: Collection[int]) -> "Question":
        """Return the question with only some of its moves."""
        return self._replace(prospects=[each for each in self.prospects if each.move in moves])


def choice_of(seat: int, found: Sequence[Prospect]) -> ProspectSet:
    """Return the choice among some prospects, in the one world that their rows show."""
    return ProspectSet(seat, found, b"".join([row for _, _, row in found if row]), 1)


_NO_LUCK = Draw(choice_of(0, [Prospect(0, OVER, None)]), [1], 0)


def question_of(state: State, look_further: bool = True) -> Question:
    hand = bytes(state.hands[1 - state.seat])
    known = state.deduced(1 - state.seat)
    found, unseen = prospects(state, state.seat, look_further), joined(state.deck, without(hand, known))
    return Question(state.seat, found, known, unseen, len(hand) - len(known))


def blind_choice(question: Question) -> ProspectSet:
    """Return the mover's choice in one world, in which every unseen card is in the deck."""
    seat, found, known, unseen, _ = question
    return _redealt(seat, found, [(known, unseen)]) if unseen else choice_of(seat, found)


def guessed_choice(question: Question) -> ProspectSet:
    """Return the mover's choice in some guesses at the other hand, made only from what the mover knows."""
    seat, found, known, unseen, in_hand = question
    if not in_hand:
        return choice_of(seat, found)
    deals = [shuffle(unseen) for shuffle in _shuffles(len(unseen))]
    return _redealt(seat, found, [((*known, *cards[:in_hand]), cards[in_hand:]) for cards in deals])


@cache
def _shuffles(size: int) -> list[Callable[[bytes], Sequence[Card]]]:
    """Return a fixed order of so many cards for each guess."""
    random, order, shuffles = Random(0), list(range(size)), []
    for number in range(_GUESSES):
        # Cuts of one shuffle put every card in the hand about equally often, which takes out noise.
        if number % _CUTS == 0:
            order.sort(key=lambda _: random.random())
        cut = number % _CUTS * size // _CUTS
        shuffles.append(itemgetter(*order[cut:], *order[:cut]))
    return list(shuffles)


def _redealt(seat: int, found: Sequence[Prospect], guesses: Sequence[Guess]) -> ProspectSet:
    """Make a world of each guess at the other hand and the deck. No move changes those two."""
    return ProspectSet(
        seat, found, rows.with_guesses([row for _, _, row in found if row], guesses), len(guesses)
    )


def prospects(state: State, viewer: int | None = None, look_further: bool = True) -> list[Prospect]:
    """Return where each legal move leads. If the seat moves again, as after a trade, look one move further.

    The rows are the viewer's, or by default those of the seat that places next.
    """
    found = _without_playing(state, viewer)
    if len(found) == len(state.legal_moves()):
        return found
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
    """Return the prospects of the moves that only shift cards, by changing the position's own row."""
    if state.rules.has_twins:  # A row has one bit for both.
        return []
    moves, begun = state.legal_moves(), state.copy()
    if isinstance(moves[0], Placement):
        begun.seat, begun.phase, begun.idle_turns = 1 - state.seat, TURN, 0
        seat = begun.seat if viewer is None else viewer
        row, hand = row_of(begun, seat), rows.OWN_HAND if seat == state.seat else rows.OTHER_HAND
        is_last = [tile.cards_missing() == 1 for tile in state.tiles]
        return [
            Prospect(index, seat, rows.after_placing(row, seat, state.tiles[move.tile - 1], move, hand))
            for index, move in enumerate(moves)
            if isinstance(move, Placement) and not is_last[move.tile - 1]
        ]
    begun.phase = AFTER_EXCHANGE
    row, pile = row_of(begun, state.seat), rows.DISCARDS if state.deck else rows.DECK
    return [
        Prospect(index, state.seat, rows.after_moving(row, move, rows.OWN_HAND, pile))
        for index, move in enumerate(moves)
        if move and not isinstance(move, (Placement, Trade, Claim, Decline))
    ]


def prospect_of(move: int, state: State, viewer: int | None = None) -> Prospect:
    if state.to_move == OVER:
        first, second = state.placings().ranks
        return Prospect(move, OVER if first == second else int(second < first), None)
    seat = next_to_place(state) if viewer is None else viewer
    return Prospect(move, seat, row_of(state, seat))


def draws_of(steps: Iterable[tuple[State, Any]]) -> list[Draw]:
    """Return a Draw for each step of chance.

    If the other seat places right after a draw, the card is judged after that placement, when more is known
    of its use. That seat has not seen the card, so its choice favours none, and the mean stays zero.
    """
    draws: list[Draw] = []
    unseen = None
    for state, step in steps:
        if unseen:
            before, came = unseen
            is_placing = isinstance(step, Placement)
            draws.append(_draw_in_hindsight(before, came, state, step) if is_placing else _draw(before, came))
            unseen = None
        if state.to_move != CHANCE:
            continue
        if not state.unfilled and state.drawer() != next_to_place(state):
            unseen = state.copy(), step
        else:
            draws.append(_draw(state, step))
    return [*draws, _draw(*unseen)] if unseen else draws


def _outcomes(state: State) -> tuple[list[int], list[int]]:
    """Return the different pieces that chance can bring, and how many there are of each."""
    pool = state.pool()
    pieces = list(dict.fromkeys(pool))
    return pieces, [1] * len(pool) if len(pieces) == len(pool) else list(map(pool.count, pieces))


def _draw(state: State, came: int) -> Draw:
    pieces, counts = _outcomes(state)
    if len(pieces) == 1:
        return _NO_LUCK
    if state.unfilled:
        choice = _after_each_cube(state, pieces)
    elif state.phase == AFTER_EXCHANGE and len(state.hands[state.seat]) == HAND_SIZE - 1:
        found = []  # The last card decides whether the seat can place, or must pass.
        for index, card in enumerate(pieces):
            after = state.copy()
            after.resolve(card)
            found.append(prospect_of(index, after))
        choice = choice_of(0, found)
    else:
        choice = _after_each_card(state, state.drawer(), pieces)
    return Draw(choice, counts, pieces.index(came))


def _draw_in_hindsight(before: State, came: Card, state: State, place: Placement) -> Draw:
    """Return the draw that led from `before` to `state`, as if the placement had come first."""
    cards, counts = _outcomes(before)
    after, drawer = state.copy(), 1 - state.seat
    after.hands[drawer].remove(came)
    after.deck = before.deck
    after.play(place)
    if after.to_move == OVER or len(cards) == 1:
        return _NO_LUCK
    return Draw(_after_each_card(after, drawer, cards), counts, cards.index(came))


def _after_each_card(state: State, drawer: int, cards: Sequence[Card]) -> ProspectSet:
    seat = next_to_place(state)
    row, hand = row_of(state, seat), rows.OWN_HAND if drawer == seat else rows.OTHER_HAND
    return ProspectSet(0, [Prospect(0, seat, row)], rows.after_each_draw(row, cards, hand), len(cards))


def _after_each_cube(state: State, cubes: Sequence[Colour]) -> ProspectSet:
    seat = next_to_place(state)
    row, tile = row_of(state, seat), state.tiles[state.unfilled[0] - 1]
    return ProspectSet(0, [Prospect(0, seat, row)], rows.after_each_cube(row, tile, cubes), len(cubes))
