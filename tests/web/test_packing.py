"""A report's replays are small, and nothing is lost in packing them."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.store.making import config_of, entry, play, store
from tests.web.helpers import unpack
from tourney.model import Fixture
from tourney.store import RunReader
from tourney.web import packing
from tourney.web.packing import pack
from tourney.web.replays import replay_of

KEYS = st.sampled_from(["", "0", "17", "length", "a", "\N{ARABIC-INDIC DIGIT ONE}"])
NUMBERS = st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.just(-0.125)
JSON = st.recursive(
    st.none() | st.booleans() | NUMBERS | st.text("#0019-a\n", max_size=9),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=12,
)


@settings(max_examples=40)
@given(JSON)
def test_any_json_comes_back(data):
    assert unpack(pack(data)) == data


def test_true_is_not_taken_for_one():
    assert json.dumps(unpack(pack([1, True, 0, False, None, "1"]))) == '[1, true, 0, false, null, "1"]'


@pytest.mark.slow
@pytest.mark.parametrize("game", ["balloon-cup", "pinata", "pickomino"])
def test_five_megabytes_hold_300_replays(tmp_path, game):
    config = config_of(entries=[entry(game)])
    played = [play(config, Fixture(id_, 0, id_, (0, 1))) for id_ in range(1, 5)]
    with RunReader(store(tmp_path / "run", config, played)) as reader:
        replays = [replay_of(reader, result) for result in reader.results()]
    packed = list(map(pack, replays))
    assert list(map(unpack, packed)) == json.loads(json.dumps(replays))
    rest_of_page = 500_000
    assert sum(map(len, packed)) / len(packed) < (5_000_000 - rest_of_page) / 300


@pytest.mark.slow
def test_the_script_reads_what_is_packed(page):
    data = {
        "words": ["#1 takes 0007", "-1 or 12345678", "\N{SNOWMAN}"],
        "7": [[], {}, None, True, -0.125, 1e300],
    }
    data |= {"rising": [2**29 + 3 * n for n in range(99)], "__proto__": [0.001, 0.5]}
    source = (Path(packing.__file__).parent / "scripts" / "unpack.js").read_text(encoding="utf-8")
    script = f"text => {{ {source.replace('export ', '')}; return unpack(text).then(JSON.stringify); }}"
    assert json.loads(page.evaluate(script, pack(data))) == data
