from random import Random

import pytest

from tests.games.playing import random_record
from tourney.engine.base import CHANCE
from tourney.engine.replay import Replay
from tourney.sdk import sample

TABLES = [("balloon-cup", 2), ("pinata", 2), ("pickomino", 3)]


def views(game, players):
    replay = Replay(random_record(game, players))
    encoded = [replay.game.encode_view(replay.state, step.seat) for step in replay if step.seat != CHANCE]
    return [replay.game.view_type.FromString(view) for view in encoded[:: len(encoded) // 20]]


@pytest.mark.parametrize(("game", "players"), TABLES)
def test_a_sampled_position_gives_back_its_view(game, players):
    for view in views(game, players):
        position = sample(view, Random(1))
        assert (position.view(), position.to_move) == (view, view.seat)
        assert position.legal_moves() == list(view.legal_moves)
        assert len(position.move_values()) == position.legal_move_count() == len(view.legal_moves)


@pytest.mark.parametrize(("game", "players"), TABLES)
def test_a_copy_plays_to_the_end_and_leaves_the_original(game, players):
    view, random = views(game, players)[10], Random(1)
    original = sample(view, random)
    position = original.copy()
    position.play(view.legal_moves[-1])
    while position.to_move is not None:
        position.play(random.randrange(position.legal_move_count()))
    assert original.view() == view
    winners = [rank == 1 for rank in position.result().ranks]
    assert list(position.win_chances()) == pytest.approx([won / sum(winners) for won in winners])
    with pytest.raises(ValueError, match="over"):
        position.play(0)


def test_hidden_cards_differ_from_sample_to_sample():
    view = views("balloon-cup", 2)[1]
    hands = {str(sample(view, Random(seed)).view(1 - view.seat).hand) for seed in range(5)}
    assert len(hands) == 5


def test_a_wrong_move_or_view_is_named():
    view = views("pickomino", 2)[0]
    with pytest.raises(ValueError, match="there is no move -1"):
        sample(view, Random(1)).play(-1)
    with pytest.raises(TypeError, match="view, not a PickominoMove"):
        sample(view.legal_moves[0], Random(1))
