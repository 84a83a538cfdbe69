"""Params for each match, for a bot that says that it accepts them."""

import pytest

from tests.sdk.asking import Asked
from tourney.sdk import run, run_batch


@pytest.mark.parametrize("runner", [run, run_batch])
def test_a_bot_accepts_params_only_if_it_says_so(runner):
    def choose(view, match):
        return match.params["move"]

    assert not Asked(choose, runner).hello.accepts_params
    assert Asked(choose, runner, accepts_params=True).hello.accepts_params


def test_each_match_has_its_own_params_and_a_batch_shares_them():
    batches = []

    def choose_all(views, matches):
        batches.append([match.params for match in matches])
        return [matches[0].params.get("move", 0)] * len(views)

    starts = [{"params": text} for text in ('{"move": 1}', '{"move": 2}', "", '{"move": 1}', "{}")]
    assert [move.index for move in Asked(choose_all, run_batch).open(*starts)] == [1, 2, 0, 1, 0]
    assert batches == [[{"move": 1}] * 2, [{"move": 2}], [{"from": "the config"}], [{}]]
