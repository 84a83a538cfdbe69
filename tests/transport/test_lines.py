import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tourney.referee.session import Failure
from tourney.transport.lines import read_answer
from tourney.v1.session_pb2 import Move


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        (b"0", {"index": 0}),
        (b"007", {"index": 7}),
        (b"\xef\xbb\xbf 3 \r", {"index": 3}),
        (b'{"index": 0, "note": null, "error": "", "metrics": null, "later": 1}', {"index": 0}),
        (b'{"index": 1, "note": "\xc3\xa9\xff\\ud800"}', {"index": 1, "note": "é\ufffd?"}),
        (b'{"index": 1, "metrics": {"depth": 7}}', {"index": 1, "metrics": {"depth": 7}}),
        (b'{"index": 1, "metrics": {"big": 1%s}}' % (b"0" * 400), {"index": 1, "metrics": {"big": math.inf}}),
        (b'{"index": 1, "error": "no"}', {"error": "no"}),
        (b'{"error": ""}', {"error": ""}),
    ],
    ids=lambda value: None if isinstance(value, dict) else repr(value[:30]),
)
def test_an_answer_is_read(line, fields):
    assert read_answer(line, 5) == Move(observation_id=5, **fields)


@pytest.mark.parametrize(
    "line",
    [
        b"",
        b"1 2",
        b"1.0",
        b"true",
        b'"1"',
        b"[1]",
        b"{}",
        b'{"index": true}',
        b'{"index": 1, "metrics": [1]}',
    ],
)
def test_what_is_no_answer_is_shown_in_the_fault(line):
    kind, detail = read_answer(line, 5)
    assert kind == "protocol" and repr(line.decode()) in detail


@pytest.mark.parametrize("line", [b"{'face': 1}", b'{"face": 1}', b'"e2e4"'])
def test_a_bot_that_prints_the_move_itself_is_told_to_print_its_index(line):
    detail = read_answer(line, 5).detail
    assert "index" in detail and "in legal_moves" in detail


@pytest.mark.parametrize("line", [b"-1", b"4294967296", b'{"index": -1}'])
def test_an_index_that_no_move_can_have_is_illegal(line):
    assert read_answer(line, 5).kind == "illegal_move"


@settings(max_examples=50)
@given(st.binary(max_size=20) | st.sampled_from([b"[" * 100_000, b"9" * 100_000, b"\xb2"]))
def test_no_line_raises(line):
    assert isinstance(read_answer(line, 5), Move | Failure)
