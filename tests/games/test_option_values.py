"""A rule option without choices is read as the type of its default."""

from functools import partial
from types import SimpleNamespace

import pytest

from tourney._values import BadValue, Unquoted, from_python
from tourney.engine.base import Engine, Option
from tourney.engine.options import rule_values


def read(default, given):
    game = SimpleNamespace(title="Toy", options={"x": Option(default, "")})
    game.complete_rules = partial(Engine.complete_rules, game)
    return rule_values(game, from_python({"x": given}))["x"]


@pytest.mark.parametrize(
    ("default", "given", "value"),
    [
        (21, "1,000", 1000),
        (21, -3, -3),
        (21, None, 21),
        (0.5, 2, 2.0),
        (0.5, "-1e-3", -0.001),
        (False, "yes", True),
        ("a", Unquoted("007"), "007"),
        ([1, 2], "3, 4 5", (3, 4, 5)),
        ([1, 2], [], ()),
        ([[1], [2]], [[3, 4]], ((3, 4),)),
        ([1, "a"], ["b", 2], ("b", 2)),
        ([], "1 a", (1, "a")),
        (None, Unquoted("2.5"), 2.5),
    ],
)
def test_a_value_takes_the_type_of_the_default(default, given, value):
    assert repr(read(default, given)) == repr(value)


@pytest.mark.parametrize(
    ("default", "given", "message"),
    [
        (21, 1.5, "Expected a whole number, not '1.5'"),
        (21, True, "Expected a whole number"),
        (0.5, "half", "Expected a number"),
        (0.5, True, "Expected a number"),
        (0.5, float("inf"), "finite"),
        ("a", [1], "Expected text"),
        ([1], ["a"], "Expected a whole number"),
    ],
)
def test_a_value_of_another_type_is_refused(default, given, message):
    with pytest.raises(BadValue, match=message) as caught:
        read(default, given)
    assert caught.value.steps == ("x",)
