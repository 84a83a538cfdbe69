"""Whatever the reader is given, it answers with a config or an InputError."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.config.writing import write
from tourney._errors import InputError
from tourney.config import from_json, to_json
from tourney.config.forms import ConfigForm, GameForm, LimitsForm, ListedBotForm, ListenForm, ScheduleForm
from tourney.intake.loading import load

pytestmark = pytest.mark.usefixtures("here")
quick = settings(max_examples=100, suppress_health_check=list(HealthCheck))

BOT_FILE = "command: ./crab -v\nbuild: |\n  make\nenv: {A: 1}\nlimits: {move: 1s}\nfiles: [a]\n"
CONFIG = """\
games: [pinata, {game: pickomino, players: 3, rules: {short: true}}]
bots:
  - &g {name: "a", house: greedy, params: {x: [0.5]}}
  - {<<: *g, name: b}
  - crab
schedule: {swiss: {rounds: 2}}
"""
WORDS = [
    *(
        "",
        "~",
        ".",
        "..",
        "*",
        "~x",
        "0",
        "-1",
        "3",
        "1e9999",
        ".nan",
        "true",
        "auto",
        "1s",
        "1GB",
        "[::1]:1",
    ),
    *("greedy", "pinata", "crab", "a.py", "c*", "swiss", "x" * 300, "\0", "\ud800", "\\", "'", "²", "a b"),
]
MARKS = [
    *"[]{}:,-?&*!|>'\"%@`#\\\t\n\r \0\x85\u2028\ufeff",
    "<<: ",
    "---\n",
    "!!int ",
    "!<",
    "%TAG ",
    "*g",
    ": ",
]
FORMS = (ConfigForm, GameForm, ListedBotForm, LimitsForm, ScheduleForm, ListenForm)

scalars = (
    st.sampled_from(WORDS) | st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
)


def keys_of(*forms, values):
    return st.dictionaries(
        st.sampled_from([key for form in forms for key in form.model_fields]), values, max_size=2
    )


trees = st.recursive(
    scalars, lambda part: st.lists(part, max_size=2) | keys_of(*FORMS, values=part), max_leaves=3
)


@st.composite
def damaged(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        text = text[:start] + draw(st.sampled_from(MARKS + WORDS)) + text[start + draw(st.integers(0, 6)) :]
    return text.encode(errors="surrogatepass")


def check(source):
    try:
        config = load(source)
    except InputError as error:
        assert re.match(r"config: |.*\.yaml, line \d+: ", str(error))
        assert str(error).replace("\n", "").encode()
        return None
    assert from_json(to_json(config)) == config
    return config


@quick
@given(damaged(CONFIG) | st.binary(max_size=30))
def test_any_file(content):
    write("crab/bot.yaml", BOT_FILE)
    check(write("club.yaml", content))


@quick
@given(damaged(BOT_FILE))
def test_no_entry_can_stop_a_contest(content):
    write("crab/bot.yaml", content)
    config = check({"games": "pinata", "bots": ["greedy", "random", "cr*"], "contest": True})
    assert [entry.name for entry in config.bots[2:] + config.left_out] == ["crab"]


@quick
@given(
    st.sampled_from([ConfigForm, GameForm, ListedBotForm]).flatmap(lambda form: keys_of(form, values=trees))
)
def test_any_values(keys):
    write("crab/bot.yaml", BOT_FILE)
    plain = {"games": ["pinata"], "bots": ["greedy", "random"]}
    check(plain | keys)
    check(plain | {"games": {"game": "pinata"} | keys})
    check(plain | {"bots": ["greedy", {"dir": "crab"} | keys]})
