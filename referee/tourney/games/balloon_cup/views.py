"""A seat's view, joined from encoded pieces, of which a move changes few."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from tourney.game._memo import Memo
from tourney.game._wire import message_tag, nested, varint
from tourney.games.balloon_cup.messages import card_field, encode, encode_move, packed
from tourney.games.balloon_cup.moves import Move, exchanges
from tourney.games.balloon_cup.options import Rules
from tourney.games.balloon_cup.pieces import COLOUR, COLOURS, HAND_SIZE, TROPHY_COST, VALUE, Card, total
from tourney.games.balloon_cup.tiles import Tile
from tourney.v1.balloon_cup_pb2 import BalloonCupPlayer as Player
from tourney.v1.balloon_cup_pb2 import BalloonCupSide as Side
from tourney.v1.balloon_cup_pb2 import BalloonCupTile
from tourney.v1.balloon_cup_pb2 import BalloonCupView as View

if TYPE_CHECKING:
    from tourney.games.balloon_cup.state import State

_IN_HAND = card_field(View.HAND_FIELD_NUMBER)
_DISCARDED = card_field(View.DISCARDS_FIELD_NUMBER)
_ON_SIDE = card_field(Side.CARDS_FIELD_NUMBER)
_SHOWN = card_field(Player.SHOWN_FIELD_NUMBER)


def view(state: "State", seat: int) -> bytes:
    one, two, three, four = state.tiles
    hands, cubes, trophies, shown = state.hands, state.cubes, state.trophies, state.shown
    pieces = [
        _headings[state.rules][seat],
        one.encoded or _tile(one),
        two.encoded or _tile(two),
        three.encoded or _tile(three),
        four.encoded or _tile(four),
        *map(_IN_HAND, hands[seat]),
        _player[cubes[0], trophies[0], len(hands[0]), shown[0]],
        _player[cubes[1], trophies[1], len(hands[1]), shown[1]],
        _open_trophies[trophies[0] + trophies[1]],
        _discards[state.discards],
        _deck_size[len(state.deck)],
        _bag[state.bag],
        _question[state.phase, state.seat, state.idle_turns],
    ]
    if seat == state.to_move:
        moves = state.moves
        if not moves[0] and len(set(hands[seat])) == HAND_SIZE:
            moves = _add_exchanges(pieces, hands[seat], moves)
        pieces += map(_legal_move.__getitem__, moves)
    return b"".join(pieces)


def _heads(field_number: int) -> Memo[int, bytes]:
    """What stands before a field's bytes, by their length."""
    return Memo(lambda length: message_tag(field_number) + varint(length))


_TILE_HEAD = _heads(View.TILES_FIELD_NUMBER)
_SIDE_HEAD = _heads(BalloonCupTile.SIDES_FIELD_NUMBER)
_PLAYER_HEAD = _heads(View.PLAYERS_FIELD_NUMBER)


@Memo
def _headings(rules: Rules) -> list[bytes]:
    return [encode(View, seat=seat) + nested(View.RULES_FIELD_NUMBER, rules.encoded) for seat in (0, 1)]


def _tile(tile: Tile) -> bytes:
    first, second = tile.sides
    body = _bare_tile[tile.size, tile.terrain, tile.cubes] + _side[first] + _side[second]
    tile.encoded = encoded = _TILE_HEAD[len(body)] + body
    return encoded


@Memo
def _bare_tile(tile: tuple[int, int, bytes]) -> bytes:
    size, terrain, cubes = tile
    return encode(BalloonCupTile, size=size, terrain=terrain, cubes=list(cubes))


@Memo
def _side(cards: bytes) -> bytes:
    body = b"".join(map(_ON_SIDE, cards)) + _total[total(cards)]
    return _SIDE_HEAD[len(body)] + body


@Memo
def _total(number: int) -> bytes:
    return encode(Side, total=number)


@Memo
def _player(player: tuple[bytes, bytes, int, bytes]) -> bytes:
    cubes, trophies, hand_size, shown = player
    body = packed(Player.CUBES_FIELD_NUMBER, cubes) + _trophies_and_hand_size[trophies, hand_size]
    body += b"".join(map(_SHOWN, shown))
    return _PLAYER_HEAD[len(body)] + body


@Memo
def _trophies_and_hand_size(both: tuple[bytes, int]) -> bytes:
    return encode(Player, trophies=list(both[0]), hand_size=both[1])


@Memo
def _open_trophies(taken: bytes) -> bytes:
    left = [{"colour": colour, "cost": TROPHY_COST[colour]} for colour in COLOURS if colour not in taken]
    return encode(View, open_trophies=left)


@Memo
def _discards(cards: bytes) -> bytes:
    return b"".join(map(_DISCARDED, cards))


@Memo
def _deck_size(size: int) -> bytes:
    return encode(View, deck_size=size)


@Memo
def _bag(bag: bytes) -> bytes:
    return packed(View.BAG_FIELD_NUMBER, bag)


@Memo
def _question(question: tuple[int, int, int]) -> bytes:
    phase, seat, idle_turns = question
    return encode(View, phase=phase, active_seat=seat, idle_turns=idle_turns)


@Memo
def _legal_move(move: Move) -> bytes:
    return nested(View.LEGAL_MOVES_FIELD_NUMBER, encode_move(move))


# Bytes that occur nowhere else in a list of exchanges: for the colours of a hand, then for its values.
_BLANKS = bytes(range(112, 112 + 2 * HAND_SIZE))


def _add_exchanges(pieces: list[bytes], hand: list[Card], moves: Sequence[Move]) -> Sequence[Move]:
    """Add the exchanges of eight different cards by filling in a form, and return the moves after them."""
    form, count = _exchange_form()
    cards = bytes(hand)
    pieces.append(form.translate(bytes.maketrans(_BLANKS, cards.translate(COLOUR) + cards.translate(VALUE))))
    return moves[count:]


@cache
def _exchange_form() -> tuple[bytes, int]:
    cards = [{"colour": _BLANKS[index], "value": _BLANKS[HAND_SIZE + index]} for index in range(HAND_SIZE)]
    moves = [{"exchange": {"cards": [cards[i] for i in chosen]}} for chosen in exchanges(range(HAND_SIZE))]
    return encode(View, legal_moves=moves), len(moves)
