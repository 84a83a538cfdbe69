import re

import pytest
from ruamel.yaml import YAML

from tests.config.writing import BASE, loaded, refusal, write
from tests.support import ROOT
from tourney.config.forms import ConfigForm, GameForm, LimitsForm, ListedBotForm
from tourney.engine import registry as games

MANUAL = (ROOT / "docs/config.md").read_text(encoding="utf-8")

pytestmark = pytest.mark.usefixtures("here")


def test_every_key_has_a_row():
    keys = [key for form in (ConfigForm, GameForm, LimitsForm, ListedBotForm) for key in form.model_fields]
    assert [key for key in keys if f"| `{key}` |" not in MANUAL] == []


@pytest.mark.parametrize("game", games.NAMES)
def test_every_rule_option_has_a_row_with_its_values_and_the_default_first(game):
    engine = games.get(game)
    page = (ROOT / "docs/games" / f"{engine.field.replace('_', '-')}.md").read_text(encoding="utf-8")
    for name, option in engine.options.items():
        (row,) = re.findall(rf"\| `{name}` \|(.*)", page)
        default, *others = map(YAML(typ="safe").load, re.findall(r"`(.*?)`", row))
        if option.numbers:
            assert default == list(option.default)
            assert f"{option.max_length} numbers from {option.numbers[0]} to {option.numbers[-1]}" in row
        else:
            assert default == option.default
            assert {default, *others} == set(option.choices or (False, True))


def test_the_examples_load(monkeypatch):
    write("otter/bot.yaml", "command: ./otter")
    write("crab/Cargo.toml")
    for path in ("my_bot.py", "net.py", "old/first.py", "server.pem", "server.key", ".venv/bin/python"):
        write(f"club/{path}").chmod(0o755)
    monkeypatch.chdir("club")
    whole, bots, listen = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    assert loaded(whole).games[1].name == "three-way"
    names = [bot.name for bot in loaded("games: pinata\n" + bots).bots]
    assert names == ["expert", "my_bot", "otter", "first", "twin", "net", "crab"]
    assert loaded(BASE + listen).listen.address == "0.0.0.0:7000"


def test_the_error_is_quoted_truly():
    assert refusal("\n".join(["#"] * 6 + ["bots: [{limits: {mvoe: 1}}]"])) in MANUAL
