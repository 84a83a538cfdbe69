"""What the law suite needs to know of Pickomino."""

from itertools import chain

from tourney.engine.base import CHANCE, OVER

HAS_SECRETS = False


def check_pieces(state):
    table = state.table
    assert sorted(chain(table.grill, table.turned, *table.stacks)) == list(range(21, 37))
    assert list(table.grill) == sorted(table.grill)
    assert set(state.kept + state.roll) <= {1, 2, 3, 4, 5, 6}
    if state.to_move == CHANCE:
        assert len(state.kept) < 8
    elif state.to_move != OVER:
        assert len(state.kept + state.roll) == 8


def reshuffle_hidden(state, seat, random):
    """Nothing is hidden."""
    return state.copy()
