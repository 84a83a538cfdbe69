"""Positions in a few words. Dice are written as text, with W for a worm."""

from tourney.games.pickomino import PICKOMINO
from tourney.games.pickomino.rules.dice import handful
from tourney.games.pickomino.rules.state import Pickomino
from tourney.games.pickomino.rules.table import Rules, Table


def dice(text):
    return handful(6 if face == "W" else int(face) for face in text)


def position(kept="", roll="", *, stacks=((), ()), grill=None, active=0, turns=0, **rules):
    """By default the grill has every tile that is in no stack. Any others are face down."""
    free = [tile for tile in range(21, 37) if not any(tile in stack for stack in stacks)]
    grill = tuple(free if grill is None else grill)
    turned = tuple(tile for tile in free if tile not in grill)
    state = Pickomino(
        Table(Rules(**rules), tuple(map(tuple, stacks)), grill, turned), active, turns, dice(kept)
    )
    if roll:
        state.resolve(dice(roll))
    return state


def view_of(state):
    return PICKOMINO.view(state, state.active)


def events_of(state):
    return PICKOMINO.events(state)
