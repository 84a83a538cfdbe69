"""`tourney game vectors` gives every rare step, whatever the seed."""

import re

import pytest

from tests.support import ROOT
from tourney.config import game_entry
from tourney.engine import registry
from tourney.tools.vectors import VectorWriter

RULES = [
    ("balloon-cup", 2, {"trade": "bag"}),
    ("balloon-cup", 2, {"trade": "wild"}),
    ("pinata", 2, {}),
    ("pinata", 2, {"wild_values": [], "placement": "full-side"}),
    ("pinata", 2, {"wild_values": [1, 7, 7, 12, 13], "placement": "full-side"}),
    ("pinata", 2, {"wild_values": [1, 13] * 13, "placement": "free"}),
    ("pickomino", 2, {}),
    ("pickomino", 7, {"steal": "optional", "lower_tile": "any", "short": True}),
]


def expected_cases(entry):
    game = registry.of(entry)
    return game.vectors().expected_cases(game.rules(entry.rules))


@pytest.mark.parametrize(
    ("name", "players", "rules", "seeds"),
    [
        *((*each, [0]) for each in (RULES[0], RULES[-1])),
        *(pytest.param(*each, [1, 2], marks=pytest.mark.slow) for each in RULES),
    ],
)
def test_every_rare_step_that_the_rules_allow_is_given(name, players, rules, seeds):
    entry = game_entry(name, players, rules)
    for seed in seeds:
        given = {case for row in VectorWriter(entry, seed).vectors(0) for case in row["cases"]}
        assert given >= expected_cases(entry)


def test_the_cases_that_are_searched_for_are_those_of_the_docs():
    table = (ROOT / "docs/games/vectors.md").read_text(encoding="utf-8").split("| Game | `cases` |")[1]
    listed = set(re.findall("`(.+?)`", table.split("\n\n")[0]))
    assert set().union(*(expected_cases(game_entry(*each)) for each in RULES)) == listed
