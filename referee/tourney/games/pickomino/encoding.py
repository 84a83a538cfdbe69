"""Pieces of views and of events, encoded once and then joined. The game bounds what is remembered."""

from collections.abc import Hashable
from functools import cache, lru_cache
from typing import Any

from tourney.game._memo import Memo
from tourney.game._wire import message_tag
from tourney.games.pickomino.dice import WORM, Dice, total
from tourney.games.pickomino.moves import Move
from tourney.games.pickomino.table import Rules, Table, Tiles, worms_on
from tourney.v1.pickomino_pb2 import PickominoEvent, PickominoRules, PickominoView

_GRILL = message_tag(PickominoView.GRILL_FIELD_NUMBER)
_TURNED = message_tag(PickominoView.TURNED_FIELD_NUMBER)


def _view(**fields: Any) -> bytes:
    return PickominoView(**fields).SerializeToString()


def _event(**fields: Any) -> bytes:
    return PickominoEvent(**fields).SerializeToString()


def table_piece(table: Table) -> bytes:
    grill, turned = _packed(_GRILL, table.grill), _packed(_TURNED, table.turned)
    return b"".join([_rules_piece(table.rules), grill, turned, *map(_player_piece, table.stacks)])


def _packed(tag: bytes, tiles: Tiles) -> bytes:
    """There are too many grills to keep, but a number under 128 is its own encoding."""
    return tag + bytes((len(tiles), *tiles)) if tiles else b""


@cache
def _rules_piece(rules: Rules) -> bytes:
    return _view(rules=rules._asdict())


@lru_cache(maxsize=2048)
def _player_piece(stack: Tiles) -> bytes:
    return _view(players=[{"stack": stack, "worms": sum(map(worms_on, stack))}])


@Memo
def seat_piece(seat: int) -> bytes:
    return _view(seat=seat)


@Memo
def turns_piece(turns: int) -> bytes:
    return _view(turns=turns)


@Memo
def active_piece(seat: int) -> bytes:
    return _view(active_seat=seat)


@Memo
def kept_piece(kept: Dice) -> bytes:
    return _view(kept=list(kept), total=total(kept))


@Memo
def before_roll(count: int) -> bytes:
    """What stands before the faces of a roll, which are their own encoding."""
    return _view(roll=[WORM] * count)[:-count]


@Memo
def by(seat: int) -> bytes:
    """What each event of a seat's turn begins with."""
    return _event(seat=seat)


@Memo
def before_rolled(count: int) -> bytes:
    """Like `before_roll`, in an event."""
    return _event(rolled={"dice": [WORM] * count})[:-count]


@Memo
def moved(move: Move) -> bytes:
    return _event(moved=move.message())


@cache
def took(tile: int, from_seat: int | None) -> bytes:
    return _event(took={"tile": tile, "from_seat": from_seat})


@cache
def failed(returned: int, turned: int) -> bytes:
    return _event(failed={"returned": returned, "turned": turned})


FAILED_WITH_NO_TILE = failed(0, 0)


def read_rules(rules: PickominoRules) -> Rules:
    return Rules(rules.any_lower_tile, rules.optional_steal, rules.short_game)


def read_table(view: PickominoView) -> Table:
    stacks = tuple([tuple(player.stack) for player in view.players])
    return Table(read_rules(view.rules), stacks, tuple(view.grill), tuple(view.turned))


def step_of(event: PickominoEvent) -> Hashable | None:
    if event.HasField("rolled"):
        return bytes(event.rolled.dice)
    if event.HasField("moved"):
        move = event.moved
        return Move(move.face, move.action, move.dice, move.total, move.tile, move.steals)
    return None
