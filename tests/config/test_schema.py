import json

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from tests.config.test_friendly_forms import GAMES, KEYS
from tests.config.test_loading import WHOLE
from tests.config.writing import BASE
from tests.support import ROOT
from tourney.cli import main
from tourney.config.forms import HOUSE_BOTS
from tourney_bots import NAMES


def printed(*options):
    return Draft202012Validator(json.loads(CliRunner().invoke(main, ["schema", *options]).output))


@pytest.fixture(scope="module")
def schema():
    return printed()


def parsed(source):
    return YAML(typ="safe").load(source)


def test_it_is_a_schema(schema):
    Draft202012Validator.check_schema(schema.schema)


def test_it_knows_every_house_bot():
    assert tuple(NAMES) == HOUSE_BOTS


def test_it_accepts_the_examples(schema):
    starters = ROOT / "bots/starters"
    for source in [WHOLE, *ROOT.glob("tournaments/*.yaml"), *starters.glob("*/tournament.yaml")]:
        schema.validate(parsed(source))
    bot_schema = printed("--bot")
    for path in starters.glob("*/bot.yaml"):
        bot_schema.validate(parsed(path))
    assert not bot_schema.is_valid({"glob": "*"})


def test_it_accepts_the_friendly_forms(schema):
    texts = [BASE + line for line, _, _ in KEYS] + [f"games: {written}" for written, _ in GAMES]
    texts += ["bots: in/*", "bots: [{name: 007, house: Greedy, env: {N: 3}}]", "listen: localhost:1"]
    for text in texts:
        # Editors take a date for text.
        schema.validate(json.loads(json.dumps(parsed(text), default=str)))


@pytest.mark.parametrize(
    "text",
    [
        "mathces: 3",
        "matches: true",
        "limits: {move: soon}",
        "games: [{players: 2}]",
        "games: {game: pinata, players: 3}",
        "games: {game: pickomino, rules: {trade: bag}}",
        "bots: [{scrpit: a.py}]",
        "schedule: swiss",
    ],
)
def test_it_refuses_mistakes(text, schema):
    assert not schema.is_valid(parsed(text))
