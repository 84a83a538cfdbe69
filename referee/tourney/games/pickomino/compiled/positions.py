"""Turns a position of the referee's rules into a match of the compiled rules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.games.pickomino.compiled.match import IN_STACK, MATCH, ON_GRILL, TURNED
from tourney.games.pickomino.rules import dice
from tourney.games.pickomino.rules.state import Pickomino
from tourney.games.pickomino.rules.table import TILES


def match_of(state: Pickomino) -> NDArray[Any]:
    """Return an array of one match, which stands at this position."""
    matches = np.zeros(1, MATCH)
    match, table = matches[0], state.table
    for option, value in table.rules._asdict().items():
        match[option] = value
    match["to_move"], match["active"], match["turns"] = state.to_move, state.active, state.turns
    match["roll"] = [state.roll.count(face) for face in dice.FACES]
    match["kept"] = [state.kept.count(face) for face in dice.FACES]
    match["total"] = dice.total(state.kept)
    match["places"] = [
        ON_GRILL if tile in table.grill else TURNED if tile in table.turned else IN_STACK for tile in TILES
    ]
    match["players"] = len(table.stacks)
    for seat, stack in enumerate(table.stacks):
        match["stacks"][seat, : len(stack)] = stack
        match["heights"][seat] = len(stack)
    return matches
