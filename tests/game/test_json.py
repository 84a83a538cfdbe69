import json

import pytest

from tests.games.variants import VARIANTS
from tourney.game._json import message_dict, view_json


@pytest.mark.parametrize("every", [37, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_view_has_the_text_that_protobuf_gives_it(variant, every):
    for number, state in enumerate(variant.positions(0)):
        if number % every == 0:
            view = variant.game.view(state, state.to_move if state.to_move >= 0 else number % variant.players)
            assert view_json(view) == json.dumps(message_dict(view))
