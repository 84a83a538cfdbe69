"""Converts between the rules of Balloon Cup and its messages.

A piece that recurs is encoded once, and a view is a join of such pieces, of which a move changes few. The
rules number colours, terrains, phases and options as the protocol does.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from random import Random
from typing import Any

from tourney.engine.base import Option
from tourney.engine.memo import Memo
from tourney.engine.wire import encode, message_tag, nested, packed, varint
from tourney.games.balloon_cup.rules import events
from tourney.games.balloon_cup.rules.moves import (
    BAG_TRADING,
    DECLINE,
    FREE,
    FULL_SIDE,
    OWN_FIRST,
    WILD_TRADING,
    Claim,
    Decline,
    Move,
    Placement,
    Rules,
    Trade,
    exchanges,
)
from tourney.games.balloon_cup.rules.pieces import (
    COLOUR,
    COLOURS,
    EVERY_CARD,
    HAND_SIZE,
    TROPHY_COST,
    VALUE,
    VALUES,
    Card,
    Colour,
    total,
    without,
)
from tourney.games.balloon_cup.rules.state import State
from tourney.games.balloon_cup.rules.tiles import Tile
from tourney.v1 import balloon_cup_pb2 as pb
from tourney.v1.balloon_cup_pb2 import BalloonCupEvent as Event
from tourney.v1.balloon_cup_pb2 import BalloonCupPlayer as Player
from tourney.v1.balloon_cup_pb2 import BalloonCupSide as Side
from tourney.v1.balloon_cup_pb2 import BalloonCupView as View

# Options

_TRADING: dict[str, Any] = {"bag": BAG_TRADING, "wild": WILD_TRADING}
_PLACING: dict[str, Any] = {"own-first": OWN_FIRST, "full-side": FULL_SIDE, "free": FREE}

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
    return pb.BalloonCupRules(trade=_TRADING[options["trade"]], placement=_PLACING["free"])


def pinata_rules(options: Mapping[str, Any]) -> pb.BalloonCupRules:
    return pb.BalloonCupRules(
        trade=pb.BALLOON_CUP_TRADING_NONE,
        placement=_PLACING[options["placement"]],
        wild_values=sorted(options["wild_values"]),
        no_ties=True,
    )


def read_rules(message: pb.BalloonCupRules) -> Rules:
    return _rules(message.trade, message.placement, tuple(message.wild_values), message.no_ties)


# Equal rules are one object, since pieces are remembered by it.
_rules = lru_cache(maxsize=64)(Rules)


def start(rules: pb.BalloonCupRules, players: int) -> State:
    return State(read_rules(rules))


# Cards and moves

_CARDS = {(COLOUR[card], VALUE[card]): card for card in EVERY_CARD}


def _card_fields(card: Card) -> dict[str, int]:
    return {"colour": COLOUR[card], "value": VALUE[card]}


def _read_card(message: pb.BalloonCupCard) -> Card:
    return _CARDS[message.colour, message.value]


def read_cards(messages: Iterable[pb.BalloonCupCard]) -> bytes:
    return bytes([_CARDS[message.colour, message.value] for message in messages])


def _card_field(field_number: int) -> Callable[[Card], bytes]:
    """Make a function that encodes a card as an entry of this repeated field."""

    def entry(card: Card) -> bytes:
        return nested(field_number, encode(pb.BalloonCupCard, **_card_fields(card)))

    return Memo(entry).__getitem__


_EXCHANGED = _card_field(pb.BalloonCupExchange.CARDS_FIELD_NUMBER)


def encode_move(move: Move) -> bytes:
    match move:
        case Placement(card, tile, side):
            return encode(pb.BalloonCupMove, place={"card": _card_fields(card), "tile": tile, "side": side})
        case Trade(give, take):
            return encode(pb.BalloonCupMove, trade={"give": give, "take": take})
        case Claim(trophy, triples):
            return encode(pb.BalloonCupMove, claim={"trophy": trophy, "triples": triples})
        case Decline():
            return encode(pb.BalloonCupMove, decline={})
        case cards:
            return nested(pb.BalloonCupMove.EXCHANGE_FIELD_NUMBER, b"".join(map(_EXCHANGED, cards)))


def read_move(message: pb.BalloonCupMove) -> Move:
    match message.WhichOneof("action"):
        case "place":
            return Placement(_read_card(message.place.card), message.place.tile, message.place.side)
        case "exchange":
            return tuple(read_cards(message.exchange.cards))
        case "trade":
            return Trade(message.trade.give, message.trade.take)
        case "claim":
            return Claim(message.claim.trophy, tuple(message.claim.triples))
        case "decline":
            return DECLINE
    raise ValueError("the move has no action")


# Views

_IN_HAND = _card_field(View.HAND_FIELD_NUMBER)
_DISCARDED = _card_field(View.DISCARDS_FIELD_NUMBER)
_DEDUCED = _card_field(View.DEDUCED_FIELD_NUMBER)
_ON_SIDE = _card_field(Side.CARDS_FIELD_NUMBER)
_SHOWN = _card_field(Player.SHOWN_FIELD_NUMBER)


def encode_view(state: State, seat: int) -> bytes:
    one, two, three, four = state.tiles
    hands, cubes, trophies, shown = state.hands, state.cubes, state.trophies, state.shown
    pieces = [
        _headings[state.rules][seat],
        _tile[one],
        _tile[two],
        _tile[three],
        _tile[four],
        *map(_IN_HAND, hands[seat]),
        _player[cubes[0], trophies[0], len(hands[0]), shown[0]],
        _player[cubes[1], trophies[1], len(hands[1]), shown[1]],
        _open_trophies[trophies[0] + trophies[1]],
        _discards[state.discards],
        _deck_size[len(state.deck)],
        _bag[state.bag],
        _question[state.phase, state.seat, state.idle_turns],
        _deduced[state.deduced(1 - seat)],
    ]
    if seat == state.to_move:
        moves = state.moves
        if not moves[0] and len(set(hands[seat])) == HAND_SIZE:
            moves = _add_exchanges(pieces, hands[seat], moves)
        pieces += map(_legal_move.__getitem__, moves)
    return b"".join(pieces)


def _heads(field_number: int) -> Memo[int, bytes]:
    """Make a cache of what stands before a field's bytes, by their length."""
    return Memo(lambda length: message_tag(field_number) + varint(length))


_TILE_HEAD = _heads(View.TILES_FIELD_NUMBER)
_SIDE_HEAD = _heads(pb.BalloonCupTile.SIDES_FIELD_NUMBER)
_PLAYER_HEAD = _heads(View.PLAYERS_FIELD_NUMBER)


@Memo
def _headings(rules: Rules) -> list[bytes]:
    fields = {name: getattr(rules, name) for name in ("trade", "placement", "wild_values", "no_ties")}
    return [encode(View, seat=seat, rules=fields) for seat in (0, 1)]


@Memo
def _tile(tile: Tile) -> bytes:
    first, second = tile.sides
    body = _bare_tile[tile.size, tile.terrain, tile.cubes] + _side[first] + _side[second]
    return _TILE_HEAD[len(body)] + body


@Memo
def _bare_tile(tile: tuple[int, int, bytes]) -> bytes:
    size, terrain, cubes = tile
    return encode(pb.BalloonCupTile, size=size, terrain=terrain, cubes=list(cubes))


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
def _deduced(cards: bytes) -> bytes:
    return b"".join(map(_DEDUCED, cards))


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


def read_view(view: View) -> State:
    """Return the position as far as the view shows it: with no deck, no other hand and no moves."""
    state = State(read_rules(view.rules))
    state.tiles = list(map(_read_tile, view.tiles))
    state.unfilled = ()
    state.discards = read_cards(view.discards)
    state.bag = bytes(view.bag)
    state.shown = [read_cards(player.shown) for player in view.players]
    state.cubes = [bytes(player.cubes) for player in view.players]
    state.trophies = [bytes(player.trophies) for player in view.players]
    state.seat, state.phase, state.idle_turns = view.active_seat, view.phase, view.idle_turns
    state.hands[view.seat] = list(read_cards(view.hand))
    return state


def sample(view: View, random: Random) -> State:
    """Return a position with this view. The other seat holds the deduced cards, and is dealt the rest."""
    state, other = read_view(view), 1 - view.seat
    state.known = state.shown[:]
    # A view that was saved or written by hand may have no deduced cards.
    state.known[other] = read_cards(view.deduced) or state.shown[other]
    own, others = bytes(state.hands[view.seat]), list(state.known[other])
    on_table = b"".join(side for tile in state.tiles for side in tile.sides)
    unseen = list(without(state.rules.cards, own + state.known[other] + on_table + state.discards))
    while len(others) < view.players[other].hand_size:
        others.append(unseen.pop(int(random.random() * len(unseen))))
    state.hands[other], state.deck = sorted(others), bytes(unseen)
    state.go_on()
    return state


def _read_tile(tile: pb.BalloonCupTile) -> Tile:
    first, second = (read_cards(side.cards) for side in tile.sides)
    return Tile(tile.size, tile.terrain, bytes(tile.cubes), (first, second))


# Events

_BY_SEAT = (encode(Event, seat=0), encode(Event, seat=1))
_IN_SHOWN_HAND = _card_field(pb.BalloonCupHandShown.CARDS_FIELD_NUMBER)


@lru_cache(maxsize=4096, typed=True)
def encode_event(event: events.Event) -> bytes:
    match event:
        case events.Moved(seat, move):
            return _BY_SEAT[seat] + nested(Event.MOVED_FIELD_NUMBER, encode_move(move))
        case events.WonTile(seat, tile, terrain, totals, cubes):
            scoring = (
                _scored_tile(tile, terrain)
                + packed(pb.BalloonCupScoring.TOTALS_FIELD_NUMBER, totals)
                + packed(pb.BalloonCupScoring.CUBES_FIELD_NUMBER, cubes)
            )
            return _BY_SEAT[seat] + nested(Event.WON_TILE_FIELD_NUMBER, scoring)
        case events.ShowedHand(seat, cards):
            hand = b"".join(map(_IN_SHOWN_HAND, cards))
            return _BY_SEAT[seat] + nested(Event.SHOWED_HAND_FIELD_NUMBER, hand)
        case events.DrewCard(seat, card):
            return encode(Event, seat=seat, drew_card={"card": _card_fields(card)})
        case events.DrewCube(tile, colour):
            return encode(Event, drew_cube={"tile": tile, "colour": colour})
        case events.TookTrophy(seat, colour):
            return encode(Event, seat=seat, took_trophy={"colour": colour, "cost": TROPHY_COST[colour]})
        case events.RemovedTile(tile):
            return encode(Event, removed_tile={"tile": tile})
        case events.Reshuffled():
            return encode(Event, reshuffled={})
        case events.Jammed():
            return encode(Event, jammed={})


@cache
def _scored_tile(size: int, terrain: int) -> bytes:
    return encode(pb.BalloonCupScoring, tile=size, terrain=terrain)


@lru_cache(maxsize=4096)
def hide(encoded: bytes, seat: int) -> bytes:
    """Return an event as a seat saw it. Only the cards that the other seat draws are secret."""
    event = Event.FromString(encoded)
    if event.seat != seat and event.HasField("drew_card"):
        return encode(Event, seat=event.seat, drew_card={})
    return encoded


def step_of(event: Event) -> Move | Card | Colour | None:
    match event.WhichOneof("what"):
        case "moved":
            return read_move(event.moved)
        case "drew_card":
            return _read_card(event.drew_card.card)
        case "drew_cube":
            if event.drew_cube.colour not in COLOURS:
                raise ValueError("no cube has this colour")
            return event.drew_cube.colour
    return None
