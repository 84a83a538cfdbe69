import json

import pytest
from google.protobuf.json_format import MessageToDict

from tests.games.playing import random_record
from tests.games.variants import VARIANTS
from tourney.engine.message_json import message_json, shared_dict


def by_protobuf(message):
    fields = MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )
    return json.dumps(fields)


@pytest.mark.parametrize("every", [37, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_view_has_the_text_that_protobuf_gives_it(variant, every):
    for number, state in enumerate(variant.positions(0)):
        if number % every == 0:
            view = variant.game.view(state, state.to_move if state.to_move >= 0 else number % variant.players)
            assert message_json(view) == by_protobuf(view)
            assert shared_dict(view) == json.loads(by_protobuf(view))


@pytest.mark.parametrize("number", [0.0, -0.0, 1.5, float("nan"), float("inf")])
def test_a_record_has_the_text_that_protobuf_gives_it(number):
    record = random_record("pickomino", 2)
    record.real_scores[:] = [number, 2]
    record.metrics.add(move_number=1, values={"depth": number})
    record.notes.add(move_number=2, text='é "quoted"\n')
    record.faults.add(seat=1, kind="FAULT_KIND_CRASH", detail="gone")
    assert message_json(record) == by_protobuf(record)
