"""How ranges are written, and what is refused before anything is played."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tourney
from tourney._values import Unquoted, json_value
from tourney.config.ranges import Choice, Span, from_written, read_range
from tourney.config.yaml_file import read_argument
from tourney.intake.loading import load
from tourney.tuning.words import argument


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1..5", Span(1, 5)),
        ("0.0..2.0", Span(0.0, 2.0)),
        ("-1 .. .5", Span(-1.0, 0.5)),
        ("1e-6..1e-2:log", Span(1e-6, 1e-2, log=True)),
        ("1..1_000:log", Span(1, 1000, log=True)),
        ("a, 2,0.5,true", Choice(("a", 2, 0.5, True))),
        ("1,true", Choice((1, True))),
        ("['a,b', '1', [2]]", Choice(("a,b", "1", [2]))),
    ],
)
def test_a_range_is_read_and_stored(text, expected):
    found = read_range(read_argument(text, "--param"))
    assert repr(found) == repr(from_written(found.written)) == repr(expected)


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({}, "nothing to tune"),
        ({"x": 0.5}, "nothing to tune"),
        ({"x": "5..1"}, "5 is not below 1"),
        ({"x": (1, 1)}, "1 is not below 1"),
        ({"x": "0..1:log"}, "above 0"),
        ({"x": "0..1e99"}, "must be numbers from"),
        ({"x": "0..1e999"}, "finite"),
        ({"x": (0, float("inf"))}, "Expected a range"),
        *(
            ({"x": text}, "Write LOW..HIGH")
            for text in ("0-10", "0:10", "0...1.", "..5", "a..b", "0..1:lin", "a,")
        ),
        ({"x": "0..1,y=0..2"}, "Write LOW..HIGH"),
        ({"x": "a,b,a"}, "twice"),
        ({"x": ["a"]}, "from 2 to 100"),
        ({f"x{number}": "0..1" for number in range(201)}, "at most 200"),
    ],
)
def test_a_bad_range_is_refused(here, params, cause):
    with pytest.raises(tourney.InputError, match=cause):
        tourney.tune("greedy", game="pickomino", params=params)


@pytest.mark.parametrize("budget", [{"matches": 3}, {"matches": 100.0}, {"seconds": -1}])
def test_a_bad_budget_is_refused(here, budget):
    with pytest.raises(tourney.InputError, match=next(iter(budget))):
        tourney.tune("greedy", game="pickomino", params={"x": "0..1"}, **budget)


def test_a_bad_range_in_a_bot_file_is_named_with_its_line(here):
    (here / "bot.yaml").write_text("command: bot\ntune:\n  risk: 0.0..1.0\n  depth: 3\n")
    with pytest.raises(tourney.InputError, match=r"bot.yaml.*4.*depth.*Expected a range"):
        load({"games": "pickomino", "bots": [{"dir": "."}, "random"]})


@given(st.floats(-1e9, 1e9), st.floats(1e-6, 1e9), st.floats(-0.5, 1.5), st.booleans())
def test_a_value_lies_in_its_span_and_at_its_place(low, width, place, log):
    low = abs(low) + 1e-9 if log else low
    span = Span(low, low + max(width, abs(low) / 1e6), log)
    assert span.value(place) in span
    assert span.place(span.value(place)) == pytest.approx(min(max(place, 0), 1), abs=0.002)


@pytest.mark.parametrize(
    "value", ["bold", "007", "true", "", " a", "[a", "a\nb", "ñ", ".inf", 1e-7, 2.0, None, [1]]
)
def test_a_printed_param_reads_back_the_same(value):
    read = read_argument(argument(value), "--param")
    assert repr(json_value(read)) == repr(value)
    assert isinstance(read, Unquoted) or argument(value)[0] in '"['
