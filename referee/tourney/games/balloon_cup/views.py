"""A seat's view, joined from encoded pieces, of which a move changes few.

The caches are keyed by value, and hold the current pieces of several hundred open matches.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from tourney.games.balloon_cup.messages import CardField, encode_move
from tourney.games.balloon_cup.moves import Move, exchanges
from tourney.games.balloon_cup.pieces import COLOUR, COLOURS, HAND_SIZE, TROPHY_COST, VALUE, total
from tourney.games.balloon_cup.tiles import Tile
from tourney.games.wire import message_tag, nested, varint
from tourney.v1 import balloon_cup_pb2 as pb
from tourney.v1.balloon_cup_pb2 import BalloonCupView as View

if TYPE_CHECKING:
    from tourney.games.balloon_cup.state import State

_HAND = CardField(View.HAND_FIELD_NUMBER)
_DISCARDS = CardField(View.DISCARDS_FIELD_NUMBER)
_ON_SIDE = CardField(pb.BalloonCupSide.CARDS_FIELD_NUMBER)
_SHOWN = CardField(pb.BalloonCupPlayer.SHOWN_FIELD_NUMBER)
_TILE_TAG = message_tag(View.TILES_FIELD_NUMBER)


def encode(state: "State", seat: int) -> bytes:
    one, two, three, four = state.tiles
    hands, cubes, trophies, shown = state.hands, state.cubes, state.trophies, state.shown
    pieces = (
        _heading(seat, state.rules.encoded),
        one.encoded or _tile(one),
        two.encoded or _tile(two),
        three.encoded or _tile(three),
        four.encoded or _tile(four),
        _HAND.encode(hands[seat]),
        _player(cubes[0], trophies[0], len(hands[0]), shown[0]),
        _player(cubes[1], trophies[1], len(hands[1]), shown[1]),
        _open_trophies(trophies[0] + trophies[1]),
        _discards(state.discards),
        _deck_size(len(state.deck)),
        _bag(state.bag),
        _question(state.phase, state.seat, state.idle_turns),
        _legal_moves(state.moves, hands[seat]) if seat == state.to_move else b"",
    )
    return b"".join(pieces)


def _encode(**fields: Any) -> bytes:
    return View(**fields).SerializeToString()


@lru_cache(maxsize=128)
def _heading(seat: int, rules: bytes) -> bytes:
    return _encode(seat=seat) + nested(View.RULES_FIELD_NUMBER, rules)


def _tile(tile: Tile) -> bytes:
    first, second = tile.sides
    body = _bare_tile(tile.size, tile.terrain, tile.cubes) + _side(first) + _side(second)
    tile.encoded = _TILE_TAG + varint(len(body)) + body
    return tile.encoded


@cache
def _bare_tile(size: int, terrain: pb.BalloonCupTerrain, cubes: Any) -> bytes:
    return pb.BalloonCupTile(size=size, terrain=terrain, cubes=list(cubes)).SerializeToString()


@lru_cache(maxsize=4096)
def _side(cards: bytes) -> bytes:
    return nested(pb.BalloonCupTile.SIDES_FIELD_NUMBER, _ON_SIDE.encode(cards) + _total(total(cards)))


@cache
def _total(number: int) -> bytes:
    return pb.BalloonCupSide(total=number).SerializeToString()


@lru_cache(maxsize=4096)
def _player(cubes: Any, trophies: Any, hand_size: int, shown: bytes) -> bytes:
    player = pb.BalloonCupPlayer(cubes=list(cubes), trophies=list(trophies), hand_size=hand_size)
    return nested(View.PLAYERS_FIELD_NUMBER, player.SerializeToString() + _SHOWN.encode(shown))


@cache
def _open_trophies(taken: bytes) -> bytes:
    left = [{"colour": colour, "cost": TROPHY_COST[colour]} for colour in COLOURS if colour not in taken]
    return _encode(open_trophies=left)


_discards = lru_cache(maxsize=1024)(_DISCARDS.encode)


@cache
def _deck_size(size: int) -> bytes:
    return _encode(deck_size=size)


@lru_cache(maxsize=1024)
def _bag(bag: bytes) -> bytes:
    # A heap of cubes is already a packed list of colours.
    return nested(View.BAG_FIELD_NUMBER, bag) if bag else b""


@cache
def _question(phase: int, seat: int, idle_turns: int) -> bytes:
    return _encode(phase=phase, active_seat=seat, idle_turns=idle_turns)


def _legal_moves(moves: Sequence[Move], hand: list[int]) -> bytes:
    if moves[0] == () and len(set(hand)) == HAND_SIZE:
        form, count = _exchange_form()
        cards = bytes(hand)
        filled = form.translate(bytes.maketrans(_BLANKS, cards.translate(COLOUR) + cards.translate(VALUE)))
        return filled + b"".join(map(_legal_move, moves[count:]))
    return b"".join(map(_legal_move, moves))


@lru_cache(maxsize=1024)
def _legal_move(move: Move) -> bytes:
    return nested(View.LEGAL_MOVES_FIELD_NUMBER, encode_move(move))


# Bytes that occur nowhere else in a list of exchanges: for the colours of a hand, then for its values.
_BLANKS = bytes(range(112, 112 + 2 * HAND_SIZE))


@cache
def _exchange_form() -> tuple[bytes, int]:
    """The exchanges of any eight different cards, encoded with blanks, and how many they are."""
    cards = [{"colour": _BLANKS[index], "value": _BLANKS[HAND_SIZE + index]} for index in range(HAND_SIZE)]
    moves = [{"exchange": {"cards": [cards[i] for i in chosen]}} for chosen in exchanges(range(HAND_SIZE))]
    return _encode(legal_moves=moves), len(moves)
