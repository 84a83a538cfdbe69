"""Params for each match, and which bots are trusted with them."""

import os
import subprocess
import sys
from types import ModuleType

import pytest

from tests.sdk.asking import Asked
from tests.starters.scripted import Conversation, scripted_referee
from tests.support import ROOT
from tourney.sdk import _params, run_batch

CHOOSE = "def choose(view, match):\n    "
RISK = "match.params['risk']"
HELPERS = {
    "pure": "SCALE = 2\ndef scaled(risk):\n    return SCALE * risk",
    "settings": "import json, os\nRISK = json.loads(os.environ.get('TOURNEY_PARAMS', '{}')).get('risk')",
    "memory": "kept = []\ndef first(risk):\n    kept.append(risk)\n    return kept[0]",
}

TRUSTED = {
    "function": f"from tourney.sdk import odds\n{CHOOSE}return odds.move_values(view, lambda take: {RISK})",
    "libraries": f"import math, numpy\nfrom random import choice\nfrom math import exp\n"
    f"{CHOOSE}return choice([math.sqrt(exp(numpy.abs({RISK})))])",
    "defaults": f"DEFAULTS = {{'risk': 1}}\n{CHOOSE}values = []\n"
    "    values.append((DEFAULTS | match.params)['risk'])",
    "helper": f"import pure\nfrom pure import scaled\n{CHOOSE}return pure.scaled(scaled({RISK}))",
    "class": f"class choose:\n    def __init__(self, match):\n        self.risk = {RISK}\n"
    "    def choose(self, view):\n        self.risk += 1",
    "dataclass": "from dataclasses import dataclass\n@dataclass\nclass Weights:\n    risk: float = 0\n"
    f"{CHOOSE}return Weights(**match.params).risk",
    "partial": "from functools import partial\n"
    f"choose = partial(lambda depth, view, match: depth * {RISK}, 2)",
}
RESTARTED = {
    "no params": f"{CHOOSE}return 0",
    "environment": f"import os\nTEXT = os.getenv('TOURNEY_PARAMS')\n{CHOOSE}return TEXT or {RISK}",
    "environment in a helper": f"from settings import RISK\n{CHOOSE}return RISK or {RISK}",
    "params from elsewhere": f"params = {{'risk': 1}}\n{CHOOSE}return params['risk']",
    "pruned list": f"FACES = [1, 2]\n{CHOOSE}FACES.remove({RISK})",
    "global": f"risk = None\n{CHOOSE}global risk\n    risk = risk or {RISK}",
    "dict": f"P = {{}}\n{CHOOSE}return P.setdefault('risk', {RISK})",
    "alias": f"P = {{}}\n{CHOOSE}p = P\n    p |= match.params",
    "table of positions": f"SEEN = {{}}\n{CHOOSE}SEEN[str(view)] = {RISK}",
    "default argument": f"def choose(view, match, kept=[]):\n    kept.append({RISK})",
    "closure": "def make():\n    risk = None\n    def choose(view, match):\n        nonlocal risk\n"
    f"        risk = risk or {RISK}\n    return choose\nchoose = make()",
    "function attribute": f"{CHOOSE}choose.risk = {RISK}",
    "setattr": f"{CHOOSE}setattr(choose, 'risk', {RISK})",
    "class attribute": f"class choose:\n    def choose(self, view, match):\n        type(self).risk = {RISK}",
    "shared list": "class choose:\n    kept = []\n    def choose(self, view, match):\n"
    f"        self.kept.append({RISK})",
    "object": f"class Bot:\n    def __call__(self, view, match):\n        self.risk = {RISK}\nchoose = Bot()",
    "bound method": f"class Bot:\n    def go(self, v, match):\n        self.r = {RISK}\nchoose = Bot().go",
    "method of a list": f"keep = [].append\n{CHOOSE}keep({RISK})",
    "cache": f"from functools import cache\nshelf = cache(dict)\n{CHOOSE}shelf().setdefault(1, {RISK})",
    "helper that remembers": f"import memory\n{CHOOSE}return memory.first({RISK})",
    "late import": f"{CHOOSE}import memory\n    return memory.first({RISK})",
    "child process": f"import subprocess\n{CHOOSE}return subprocess.run('engine') or {RISK}",
}


@pytest.mark.parametrize("name", TRUSTED | RESTARTED)
def test_only_a_bot_that_keeps_nothing_accepts_params(name, here, monkeypatch):
    for file, source in {**HELPERS, "bot": (TRUSTED | RESTARTED)[name]}.items():
        (here / f"{file}.py").write_text(source)
    monkeypatch.syspath_prepend(here)
    # These tests' own modules name tourney's variables, and are no part of the bot.
    before, source_of = set(sys.modules.values()), _params._source_of
    monkeypatch.setattr(_params, "_source_of", lambda module: None if module in before else source_of(module))
    monkeypatch.setitem(sys.modules, "bot", bot := ModuleType("bot"))
    bot.__file__ = str(here / "bot.py")
    try:
        exec(compile((here / "bot.py").read_text(), bot.__file__, "exec"), vars(bot))
        assert Asked(bot.choose).hello.accepts_params == (name in TRUSTED)
    finally:
        for helper in HELPERS:
            sys.modules.pop(helper, None)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["function", "libraries", "environment"])
def test_the_verdict_is_the_same_in_a_process_started_as_tourney_starts_it(name, here):
    (here / "bot.py").write_text(f"{(TRUSTED | RESTARTED)[name]}\nfrom tourney.sdk import run\nrun(choose)")
    launcher = ROOT / "referee" / "tourney" / "process" / "bootstrap" / "_run_script.py"
    with scripted_referee(heard := Conversation()) as address:
        env = os.environ | {"TOURNEY_ADDRESS": address, "TOURNEY_TOKEN": "token"}
        subprocess.run([sys.executable, launcher, "bot.py"], env=env, check=True)
    assert heard.hello.accepts_params == (name in TRUSTED)


@pytest.mark.parametrize("promise", [True, False])
def test_the_author_has_the_last_word(promise):
    assert Asked(lambda view: 0, accepts_params=promise).hello.accepts_params == promise


def test_each_match_has_its_own_params_and_a_batch_shares_them():
    batches = []

    def choose_all(views, matches):
        batches.append([match.params for match in matches])
        return [matches[0].params.get("move", 0)] * len(views)

    starts = [{"params": text} for text in ('{"move": 1}', '{"move": 2}', "", '{"move": 1}', "{}")]
    assert [move.index for move in Asked(choose_all, run_batch).open(*starts)] == [1, 2, 0, 1, 0]
    assert batches == [[{"move": 1}] * 2, [{"move": 2}], [{"from": "the config"}], [{}]]
