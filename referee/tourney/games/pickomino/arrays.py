"""Views and moves as numbers, with the seats in turn order from the viewer. See docs/pettingzoo.md."""

from tourney.game._engine import Arrays, Part
from tourney.game._tallies import tally
from tourney.games.pickomino.rules.dice import DICE, FACES
from tourney.games.pickomino.rules.moves import ROLL
from tourney.games.pickomino.rules.state import MAX_TURNS
from tourney.games.pickomino.rules.table import TILES
from tourney.v1.pickomino_pb2 import PickominoPlayer, PickominoView

# Smaller tables are padded, so that one policy can play at any.
_SEATS = 7
_NOBODY = PickominoPlayer()

_faces = tally(FACES)
_tiles = tally(TILES)
_seats = tally(range(_SEATS))


def _players(view: PickominoView) -> list[PickominoPlayer]:
    players = view.players
    return [*players[view.seat :], *players[: view.seat], *[_NOBODY] * (_SEATS - len(players))]


def _depths(view: PickominoView) -> list[int]:
    depths = [0] * (_SEATS * len(TILES))
    for row, player in enumerate(_players(view)):
        for depth, tile in enumerate(reversed(player.stack), 1):
            depths[row * len(TILES) + TILES.index(tile)] = depth
    return depths


def _rules(view: PickominoView) -> list[int]:
    return [view.rules.any_lower_tile, view.rules.optional_steal, view.rules.short_game]


_PARTS = (
    Part("roll", (6,), DICE, lambda view: _faces(view.roll)),
    Part("kept", (6,), DICE, lambda view: _faces(view.kept)),
    Part("total", (1,), 40, lambda view: [view.total]),
    Part("grill", (16,), 1, lambda view: _tiles(view.grill)),
    Part("turned", (16,), 1, lambda view: _tiles(view.turned)),
    Part("tops", (_SEATS, 16), 1, lambda view: _tiles(*(each.stack[-1:] for each in _players(view)))),
    Part("stacks", (_SEATS, 16), 16, _depths),
    Part("worms", (_SEATS,), 40, lambda view: [each.worms for each in _players(view)]),
    Part("seated", (_SEATS,), 1, lambda view: _seats(range(len(view.players)))),
    Part("active", (_SEATS,), 1, lambda view: _seats([(view.active_seat - view.seat) % len(view.players)])),
    Part("turns", (1,), MAX_TURNS, lambda view: [view.turns]),
    Part("rules", (3,), 1, _rules),
)

# Each row has an action for every face. Stopping for the best tile is one row whatever that tile is, so a
# policy for the default rules has 12 actions to learn. The highest tile is never a lesser one.
_ROLLING, _STOPPING, _FIRST_LESSER_TILE = range(3)

ACTION_COUNT = len(FACES) * (_FIRST_LESSER_TILE + len(TILES) - 1)


def actions(view: PickominoView) -> list[int]:
    found = []
    stopped_on = set()
    for move in view.legal_moves:
        if move.action == ROLL:
            row = _ROLLING
        elif move.face in stopped_on:
            row = _FIRST_LESSER_TILE + TILES.index(move.tile)
        else:
            # A face's highest tile is listed first.
            row = _STOPPING
            stopped_on.add(move.face)
        found.append(len(FACES) * row + FACES.index(move.face))
    return found


ARRAYS = Arrays(_PARTS, ACTION_COUNT, actions)
