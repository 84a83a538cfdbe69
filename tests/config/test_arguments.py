"""--rule, --players and --param, which several commands share."""

import pytest
from click.testing import CliRunner

from tests.config.writing import write
from tourney._errors import InputError
from tourney.cli import main
from tourney.config import Limits
from tourney.intake.arguments import bots_from_arguments, load_for_duel

pytestmark = pytest.mark.usefixtures("here")


def invoke(*words):
    return CliRunner().invoke(main, words)


def test_params_are_typed_as_in_a_config_and_join_the_bots_own():
    write("mine/bot.py")
    write("mine/bot.yaml", "script: bot.py\nparams: {depth: 1, label: '7'}")
    given = {
        "depth=3": 3,
        "risk = 1e-3": 0.001,
        "fast=true": True,
        "word=no": "no",
        'digits="007"': "007",
        "weights=[1, 2.5, a]": [1, 2.5, "a"],
        "nested={a: 1}": {"a": 1},
        "sum=a=b: #c": "a=b: #c",
        "empty=": "",
        "none=null": None,
    }
    assert invoke("freeze", "mine", "copy", *(f"--param={word}" for word in given)).exit_code == 0
    (copy,) = bots_from_arguments(["copy"], [], Limits())
    assert copy.params == {"label": "7"} | {word.split("=")[0].strip(): given[word] for word in given}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("freeze a.py copy --param depth", "--param depth lacks a value. Write it as K=V."),
        ("freeze a.py copy --param =3", "--param =3 lacks a name"),
        ("freeze a.py copy --param w=[1,", "--param w, line 1: This is not valid YAML"),
        ("freeze a.py copy --param w=.inf", "params: w: Params travel as JSON"),
        ("check greedy --rule short=true", "Say which game --players and --rule are for"),
        ("check greedy --game pickomino --rule shrot=true", "Did you mean 'short'?"),
        ("check greedy --game pickomino --rule short=2", "rules.short: Expected true or false"),
        ("check greedy --game pinata --rule wild_values=[1,14]", "from 1 to 13, not '14'"),
        ("check greedy --game pinata --players 3", "for 2 players, not 3"),
    ],
)
def test_a_wrong_option_is_named(words, message, here):
    write("a.py")
    result = invoke(*words.split())
    assert result.exit_code == 2
    assert message in result.output
    assert not (here / "copy").exists()


def test_a_duel_puts_rules_and_params_on_top_of_its_configs():
    config = {
        "games": {"game": "pickomino", "name": "three", "players": 3, "rules": {"steal": "optional"}},
        "bots": [{"house": "greedy", "params": {"a": 1, "b": 2}}],
    }
    loaded = load_for_duel(config, ["greedy", "greedy"], rules={"short": "yes"}, params={"b": 3})
    (entry,), (new, old) = loaded.games, loaded.bots
    assert (entry.name, entry.players) == ("three", 3)
    assert entry.rules == {"lower_tile": "highest", "steal": "optional", "short": True}
    assert (new.params, old.params) == ({"a": 1, "b": 3}, {"a": 1, "b": 2})
    assert "params.b" in new.overrides


def test_a_remote_bot_takes_no_params():
    with pytest.raises(InputError, match="'far' is remote"):
        load_for_duel(
            {"bots": {"name": "far", "remote": True}}, ["far", "greedy"], game="pinata", params={"a": 1}
        )
