import pytest

from tests.games.pickomino.positions import events_of, position, view_of
from tourney.games.pickomino import PICKOMINO

NAMES = ("ann", "bob")


def played(state, index):
    state.events.clear()
    state.play(state.legal_moves()[index])
    return state


@pytest.mark.parametrize(
    ("state", "words"),
    [
        (position("", "1134WWW5"), "ann rolls two 1s, a 3, a 4, a 5 and three worms."),
        (played(position("", "1134WWW5"), -2), "ann keeps three worms, making 15, and goes on."),
        (played(position("WWWW", "5111"), -1), "ann keeps a 5, making 25, and takes tile 25 (2 worms)."),
        (
            played(position("WWWW", "4111", stacks=[[24], []], active=1), -1),
            "bob keeps a 4, making 24, and steals tile 24 (1 worm) from ann.",
        ),
        (
            played(position("WWWWWW", "11", stacks=[[34], []], grill=[33]), -1),
            "ann keeps two 1s, making 32, and stops with nothing to take."
            " The turn fails: tile 34 goes back to the grill.",
        ),
        (
            position("555WWW", "5W", stacks=[[21], []]),
            "ann rolls a 5 and a worm: nothing new to keep."
            " The turn fails: tile 21 goes back to the grill, and tile 36 is turned face down.",
        ),
        (
            position("555WWWW", "W", stacks=[[36], []], short_game=True),
            "ann rolls a worm: nothing new to keep."
            " The turn fails: tile 36 goes back to the grill and is turned face down.",
        ),
        (
            position("555WWW", "55"),
            "ann rolls two 5s: nothing new to keep. The turn fails, with no tile to lose.",
        ),
    ],
)
def test_a_step_in_words(state, words):
    assert PICKOMINO.describe_events(events_of(state), NAMES) == words


def test_the_rare_things_are_named():
    def features(state):
        return {name for event in events_of(state) for name in PICKOMINO.features(event)}

    assert features(played(position("WWWW", "4111", stacks=[[24], []], active=1), -1)) == {"steal"}
    assert features(position("1144W55", "2")) == {"last die"}
    assert features(played(position("WWWW", "4111"), -1)) == set()


def test_moves_in_words():
    moves = view_of(position("WWW", "44555", stacks=[[], [30]], grill=[24])).legal_moves
    assert [PICKOMINO.describe_move(move, 0) for move in moves] == [
        "keep two 4s and roll again",
        "keep two 4s and stop with nothing",
        "keep three 5s and roll again",
        "keep three 5s and steal 30",
    ]
