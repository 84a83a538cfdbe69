from collections import Counter
from itertools import pairwise

import pytest

from tests.games.pickomino.positions import dice, position, view_of
from tourney.engine.base import CHANCE, OVER
from tourney.engine.chance import DealRng
from tourney.games.pickomino import PICKOMINO
from tourney.games.pickomino.rules.moves import FAIL, ROLL, TAKE
from tourney.games.pickomino.rules.table import worms_on


def keeping(state, face):
    return [move for move in state.legal_moves() if move.face == dice(face)[0]]


def stop(state, face):
    """Keep a face and stop, where there is only one way to."""
    (move,) = (move for move in keeping(state, face) if move.action != ROLL)
    state.play(move)
    return state.table


def on_offer(state, face):
    return [move.tile for move in keeping(state, face) if move.action == TAKE]


def fail(**table):
    return stop(position("", "11111111", **table), "1")


def test_tiles_show_one_to_four_worms():
    assert [worms_on(tile) for tile in range(21, 37)] == [1] * 4 + [2] * 4 + [3] * 4 + [4] * 4


def test_21_with_a_worm_takes_21():
    table = stop(position("4444", "W123"), "W")
    assert table.stacks == ((21,), ())
    assert table.grill == tuple(range(22, 37))


def test_31_with_no_worm_fails():
    state = position("55555", "331", stacks=[[22], []])
    assert [(move.action, move.total) for move in keeping(state, "3")] == [(ROLL, 31), (FAIL, 31)]
    assert stop(state, "3").stacks == ((), ())


def test_neither_the_own_top_tile_nor_a_buried_one_counts():
    state = position("WWWW", "3111", stacks=[[23], [22, 30]])
    assert stop(state, "3").stacks == ((23, 21), (22, 30))


def test_the_total_of_the_own_top_tile_with_nothing_lower_fails():
    table = stop(position("WWWW", "5111", stacks=[[25], []], grill=[30, 31]), "5")
    assert (table.stacks, table.grill) == (((), ()), (25, 30))


def test_a_lower_tile_is_never_stolen():
    state = position("WWWW", "5555", stacks=[[], [36]], grill=[30, 31])
    assert stop(state, "5").stacks == ((31,), (36,))


def test_a_total_that_takes_nothing_may_roll_on():
    state = position("WWWW", "5111", grill=[30, 31])
    again, stopping = keeping(state, "5")
    assert (again.action, stopping.action) == (ROLL, FAIL)
    state.play(again)
    assert (state.to_move, state.active, state.kept) == (CHANCE, 0, dice("5WWWW"))
    assert {len(roll) for roll, _ in state.outcomes()} == {3}


def test_a_roll_of_kept_faces_fails_without_a_move():
    state = position("555WWW", "5W", stacks=[[21], []])
    assert (state.to_move, state.active, state.kept, state.table.stacks) == (CHANCE, 1, b"", ((), ()))


def test_the_eighth_die_must_stop_and_is_still_asked_for():
    state = position("1144W55", "2")
    assert [(move.action, move.tile) for move in state.legal_moves()] == [(TAKE, 27)]
    assert stop(state, "2").stacks == ((27,), ())


def test_the_sixth_face_must_stop_though_dice_are_left():
    assert [(move.action, move.tile) for move in position("12345", "WW1").legal_moves()] == [(TAKE, 25)]


def test_a_player_may_stop_even_where_that_fails():
    moves = position("", "1122WWWW").legal_moves()
    assert [move[:4] for move in moves] == [
        (face, action, count, total)
        for face, count, total in [(1, 2, 2), (2, 2, 4), (6, 4, 20)]
        for action in (ROLL, FAIL)
    ]


def test_an_exact_total_steals_a_top_tile():
    state = position("WWWW", "4111", stacks=[[30], [], [21, 24]])
    assert [move.steals for move in keeping(state, "4")] == [False, True]
    assert stop(state, "4").stacks == ((30, 24), (), (21,))


@pytest.mark.parametrize(
    ("rules", "stolen", "missing", "on_grill"),
    [
        ({}, [24], [23], [23]),
        ({"any_lower_tile": True}, [24], [23, 22, 21], [23]),
        ({"optional_steal": True}, [24, 23], [23], [23]),
        ({"any_lower_tile": True, "optional_steal": True}, [24, 23, 22, 21], [23, 22, 21], [23]),
    ],
)
def test_the_options_widen_the_choice_of_tile(rules, stolen, missing, on_grill):
    state = position("WWWW", "3451", stacks=[[], [25, 24]], **rules)
    assert [on_offer(state, face) for face in "453"] == [stolen, missing, on_grill]
    assert [move.tile for move in state.legal_moves() if move.steals] == [24]


def test_an_optional_steal_with_no_lower_tile_cannot_be_declined():
    state = position("WWWW", "1222", stacks=[[], [21]], optional_steal=True)
    assert stop(state, "1").stacks == ((21,), ())


def test_the_options_of_the_config_reach_the_view():
    rules = PICKOMINO.rules({"lower_tile": "any", "steal": "forced", "short": True})
    shown = view_of(PICKOMINO.start(rules, 2)).rules
    assert (shown.any_lower_tile, shown.optional_steal, shown.short_game) == (True, False, True)
    assert PICKOMINO.rules({"lower_tile": "highest", "steal": "optional", "short": False}).optional_steal


def test_failing_returns_the_top_tile_and_turns_the_highest():
    table = fail(stacks=[[22, 24], []], grill=[30, 31])
    assert (table.stacks[0], table.grill) == ((22,), (24, 30))
    assert 31 in table.turned


def test_a_returned_tile_that_is_the_highest_stays_face_up():
    assert fail(stacks=[[30], []], grill=[22]).grill == (22, 30)


def test_in_the_short_game_it_is_turned_too():
    table = fail(stacks=[[30], []], grill=[22], short_game=True)
    assert table.grill == (22,)
    assert 30 in table.turned


def test_failing_with_no_tile_changes_nothing():
    assert fail(stacks=[[], [30]]) == position(stacks=[[], [30]]).table


def test_turns_go_round_in_seat_order():
    state, seats = position(stacks=[[], [], []]), []
    for _ in range(4):
        state.resolve(dice("11111111"))
        seats.append(state.to_move)
        stop(state, "1")
    assert seats == [0, 1, 2, 0]


def test_the_last_tile_of_the_grill_ends_the_game_and_the_highest_tile_breaks_a_tie():
    state = position("WWWW", "2111", stacks=[[21], [25]], grill=[22])
    stop(state, "2")
    assert state.to_move == OVER
    assert state.placings() == ((2, 1), (2, 2), False)


def test_a_steal_does_not_end_the_game():
    state = position("WWWW", "5111", stacks=[[], [25]], grill=[22])
    stop(state, "5")
    assert state.to_move == CHANCE


def test_all_places_follow_one_order_and_players_with_no_tile_share_theirs():
    state = position(stacks=[[], [29], [21, 25], [], [22, 23, 24, 26]], grill=[])
    assert state.placings().ranks == (4, 2, 3, 4, 1)


def test_after_1000_turns_the_match_stalls_and_with_no_tiles_is_a_draw():
    state = position("", "11111111", turns=998)
    stop(state, "1")
    state.resolve(dice("11111111"))
    stop(state, "1")
    assert state.to_move == OVER
    assert state.placings() == ((1, 1), (0, 0), True)


def test_a_game_that_ends_in_its_1000th_turn_has_not_stalled():
    state = position("WWWW", "2111", grill=[22], turns=999)
    stop(state, "2")
    assert state.placings() == ((1, 2), (1, 0), False)


def test_a_view_shows_the_whole_position():
    view = view_of(position("W5", "6112W4", stacks=[[33, 21], [25]], grill=[22, 30], active=1, turns=9))
    assert [(list(player.stack), player.worms) for player in view.players] == [([33, 21], 5), ([25], 2)]
    assert (view.grill, len(view.turned)) == ([22, 30], 11)
    assert (view.kept, view.total, view.roll) == ([5, 6], 10, [1, 1, 2, 4, 6, 6])
    assert (view.seat, view.active_seat, view.turns) == (1, 1, 9)


def test_fewer_dice_are_some_of_the_same_dice():
    for deal in range(50):
        luck = DealRng(1, "pickomino", deal)
        throws = [Counter(position("W" * kept).draw(luck)) for kept in range(1, 8)]
        assert all(fewer < more for more, fewer in pairwise(throws))


def test_dice_go_by_the_seat_and_its_own_turn_and_by_nothing_else():
    luck = DealRng(1, "pickomino", 0)
    third_turn = position(active=1, turns=5).draw(luck)
    assert position(stacks=[[30], [], [21]], active=1, turns=7).draw(luck) == third_turn
    assert position(active=0, turns=4).draw(luck) != third_turn != position(active=1, turns=3).draw(luck)


def test_no_die_serves_two_throws():
    """Two throws that shared a die would always have a face in common."""
    kept = ["", "1", "12", "123", "1234", "12345"]
    apart = set()
    for deal in range(3000):
        luck = DealRng(1, "pickomino", deal)
        throws = [set(position(faces).draw(luck)) for faces in kept]
        apart |= {number for number in range(5) if throws[number].isdisjoint(throws[number + 1])}
    assert apart == set(range(5))
