"""Converts between Pickomino's rules and its messages.

A piece that recurs is encoded once, and a view or an event is a join of such pieces. The rules number faces
and actions as the protocol does.
"""

from collections.abc import Mapping
from functools import cache
from random import Random
from typing import Any

from tourney.engine.base import Option
from tourney.engine.memo import Memo
from tourney.engine.wire import encode, packed
from tourney.games.pickomino.rules.dice import WORM, Dice, total
from tourney.games.pickomino.rules.moves import Move
from tourney.games.pickomino.rules.state import Event, Moved, Pickomino, Rolled, Took
from tourney.games.pickomino.rules.table import Rules, Table, Tiles, worms_on
from tourney.v1.pickomino_pb2 import PickominoEvent, PickominoMove, PickominoRules
from tourney.v1.pickomino_pb2 import PickominoView as View

OPTIONS = {
    "lower_tile": Option(
        "highest", "Which lower tile may be taken when the exact one cannot.", choices=("highest", "any")
    ),
    "steal": Option(
        "forced", "Whether a player who could steal may take a lower tile.", choices=("forced", "optional")
    ),
    "short": Option(False, "Whether a returned tile that is the highest is turned too."),
}


def rules_message(options: Mapping[str, Any]) -> PickominoRules:
    return PickominoRules(
        any_lower_tile=options["lower_tile"] == "any",
        optional_steal=options["steal"] == "optional",
        short_game=bool(options["short"]),
    )


def read_rules(rules: PickominoRules) -> Rules:
    return Rules(rules.any_lower_tile, rules.optional_steal, rules.short_game)


def start(rules: PickominoRules, players: int) -> Pickomino:
    return Pickomino(Table(read_rules(rules), stacks=((),) * players))


def read_table(view: View) -> Table:
    stacks = tuple([tuple(player.stack) for player in view.players])
    return Table(read_rules(view.rules), stacks, tuple(view.grill), tuple(view.turned))


def sample(view: View, random: Random) -> Pickomino:
    """Return the position that a view shows.

    Nothing is hidden in Pickomino, so nothing is drawn at random.
    """
    state = Pickomino(read_table(view), view.active_seat, view.turns, bytes(view.kept))
    if view.roll:
        state.resolve(bytes(view.roll))
        state.events.clear()
    return state


def encode_view(state: Pickomino, seat: int) -> bytes:
    pieces = [
        _seat[seat],
        _table[state.table],
        _kept[state.kept],
        _before_roll[len(state.roll)],
        state.roll,
        _turns[state.turns],
        _active[state.active],
    ]
    if seat == state.to_move:
        pieces += map(_legal_move.__getitem__, state.moves)
    return b"".join(pieces)


@Memo
def _seat(seat: int) -> bytes:
    return encode(View, seat=seat)


@Memo
def _table(table: Table) -> bytes:
    grill = packed(View.GRILL_FIELD_NUMBER, bytes(table.grill))
    turned = packed(View.TURNED_FIELD_NUMBER, bytes(table.turned))
    return b"".join([_rules[table.rules], grill, turned, *map(_player.__getitem__, table.stacks)])


@Memo
def _rules(rules: Rules) -> bytes:
    return encode(View, rules=rules._asdict())


@Memo
def _player(stack: Tiles) -> bytes:
    return encode(View, players=[{"stack": stack, "worms": sum(map(worms_on, stack))}])


@Memo
def _kept(kept: Dice) -> bytes:
    return encode(View, kept=list(kept), total=total(kept))


@Memo
def _before_roll(count: int) -> bytes:
    """Return the encoded bytes that stand before the faces of a roll. The faces are their own encoding."""
    return encode(View, roll=[WORM] * count)[:-count]


@Memo
def _turns(turns: int) -> bytes:
    return encode(View, turns=turns)


@Memo
def _active(seat: int) -> bytes:
    return encode(View, active_seat=seat)


def _move_fields(move: Move) -> dict[str, Any]:
    return {**move._asdict(), "worms": worms_on(move.tile) if move.tile else 0}


def read_move(move: PickominoMove) -> Move:
    return Move(move.face, move.action, move.dice, move.total, move.tile, move.steals)


@Memo
def _legal_move(move: Move) -> bytes:
    return encode(View, legal_moves=[_move_fields(move)])


def encode_event(event: Event) -> bytes:
    if isinstance(event, Rolled):
        return _by[event.seat] + _before_rolled[len(event.dice)] + event.dice
    if isinstance(event, Moved):
        return _by[event.seat] + _moved[event.move]
    if isinstance(event, Took):
        return _by[event.seat] + _took(event.tile, event.from_seat)
    return _by[event.seat] + _failed(event.returned, event.turned)


@Memo
def _by(seat: int) -> bytes:
    return encode(PickominoEvent, seat=seat)


@Memo
def _before_rolled(count: int) -> bytes:
    return encode(PickominoEvent, rolled={"dice": [WORM] * count})[:-count]


@Memo
def _moved(move: Move) -> bytes:
    return encode(PickominoEvent, moved=_move_fields(move))


@cache
def _took(tile: int, from_seat: int | None) -> bytes:
    return encode(PickominoEvent, took={"tile": tile, "from_seat": from_seat})


@cache
def _failed(returned: int, turned: int) -> bytes:
    return encode(PickominoEvent, failed={"returned": returned, "turned": turned})


def step_of(event: PickominoEvent) -> Move | Dice | None:
    if event.HasField("rolled"):
        return bytes(event.rolled.dice)
    if event.HasField("moved"):
        return read_move(event.moved)
    return None
