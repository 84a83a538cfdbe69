import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy
import pytest

from tests.config.writing import BASE, loaded, refusal, write
from tourney._errors import InputError
from tourney.config import Bot, GameEntry, Limits, Listen, Schedule, from_json, game_entry, to_json
from tourney.intake.loading import load

pytestmark = pytest.mark.usefixtures("here")

WHOLE = """
    games:
      - balloon-cup
      - {game: pickomino, players: 4, rules: {lower_tile: any}, name: loose-four}
      - {game: pinata, rules: {wild_values: [1, 13]}}
    bots:
      - greedy
      - {name: greedy-2, house: greedy}
      - {name: mine, script: my_bot.py, params: {risk: 0.3, order: [1, 2]}, limits: {memory: 8GB}}
      - name: crab
        dir: crab
        build: cargo build --release
        command: target/release/crab
        env: {RUST_LOG: info}
        games: [pickomino]
        files: src/*.rs
        max_processes: 1
      - {name: alice, remote: true}
    schedule: {gauntlet: [Mine]}
    matches: 50
    seed: 18446744073709551616
    limits: {move: 100ms}
    workers: 3
    luck: false
"""


@pytest.fixture
def whole():
    write("my_bot.py")
    Path("crab").mkdir()
    return loaded(WHOLE)


def test_every_key_arrives(whole, here):
    every_game, limits = ("balloon-cup", "loose-four", "pinata"), Limits(move=0.1)
    rules = {"lower_tile": "any", "steal": "forced", "short": False}
    assert whole.games[1] == GameEntry("loose-four", "pickomino", 4, rules)
    assert whole.games[2].rules["wild_values"] == (1, 13)
    assert whole.bots == (
        Bot("greedy", house="greedy", games=every_game, limits=limits),
        Bot("greedy-2", house="greedy", games=every_game, limits=limits),
        Bot(
            "mine",
            dir=str(here),
            script=str(here / "my_bot.py"),
            params={"risk": 0.3, "order": [1, 2]},
            games=every_game,
            limits=replace(limits, memory=8 * 10**9),
        ),
        Bot(
            "crab",
            dir=str(here / "crab"),
            owns_dir=True,
            build=(("cargo", "build", "--release"),),
            command=("target/release/crab",),
            env={"RUST_LOG": "info"},
            games=("loose-four",),
            files=("src/*.rs",),
            limits=limits,
            max_processes=1,
        ),
        Bot("alice", remote=True, games=every_game, limits=limits),
    )
    assert (whole.name, whole.matches, whole.seed, whole.workers, whole.luck) == ("club", 50, 2**64, 3, False)
    assert (whole.schedule, whole.listen) == (Schedule("gauntlet", ("mine",)), Listen("127.0.0.1:0"))


def test_defaults():
    config = loaded(BASE)
    assert (config.matches, config.limits, config.schedule) == (200, Limits(), Schedule())
    assert (config.workers, config.luck, config.listen, config.sandbox) == (None, None, None, False)
    assert config.seed != loaded(BASE).seed


def test_arguments_replace_keys():
    config = loaded(BASE + "seed: 5\nworkers: 5", seed=0, workers="auto")
    assert (config.seed, config.workers) == (0, None)
    assert "workers: Expected a whole number from 1" in refusal(BASE, workers=0)


def test_the_stored_form_needs_no_files(whole):
    Path("my_bot.py").unlink()
    whole = replace(whole, seed=2**128 - 1)
    assert from_json(to_json(whole)) == whole


def test_fresh_process_and_size_are_read_and_stored():
    config = loaded(BASE + "limits: {fresh_process: yes, size: 50MB}")
    assert from_json(to_json(config)).bots[0].limits == Limits(fresh_process=True, size=50_000_000)


def test_a_stored_config_may_lack_keys_or_have_new_ones():
    games = [{"name": "g", "game": "pinata", "players": 2, "rules": {}}]
    stored = {"name": "old", "seed": "7", "games": games, "bots": [{"name": "a", "hat": 1}], "later": True}
    config = from_json(json.dumps(stored))
    assert (config.seed, config.bots, config.limits) == (7, (Bot("a"),), Limits())


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"seed": "1", "games": [3]}'])
def test_a_damaged_stored_config_is_refused(text):
    with pytest.raises(InputError, match="damaged"):
        from_json(text)


def test_a_dict_gives_what_a_file_gives():
    write("bots/mine.py")
    text = "games: pinata\nbots: [greedy, {script: bots/mine.py, env: {N: 3}, params: {a: [1e-5, '1', ~]}}]"
    mine = {
        "script": Path("bots/mine.py"),
        "env": {"N": 3},
        "params": {"a": (numpy.float64(1e-5), "1", None)},
    }
    given = {"name": "club", "games": "pinata", "bots": ["greedy", mine], "seed": numpy.int64(3)}
    assert load(given) == loaded(text, seed=3)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"matches": True}, "config: matches: Expected a whole number"),
        ({"limits": {"move": float("nan")}}, "limits.move: Expected a time"),
        ({"seed": 10**5000}, "too large"),
        ({"name": object()}, "name: A value of type object cannot be used"),
        ({"bots": range(10**12)}, "over the limit"),
    ],
    ids=["boolean", "nan", "huge", "object", "endless"],
)
def test_a_wrong_dict_is_refused_by_key(keys, message):
    with pytest.raises(InputError, match=message):
        load({"games": "pinata", "bots": ["greedy", "random"]} | keys)


def test_a_dict_that_holds_itself_is_refused():
    loop = {}
    loop["bots"] = [loop]
    with pytest.raises(InputError, match="nested more than 20"):
        load(loop)


@pytest.mark.parametrize(
    ("source", "message"),
    [("clob.yaml", "no such file. Did you mean 'club.yaml'"), (".", "it is a folder"), (7, "path or a dict")],
)
def test_what_is_not_a_config_file_is_refused(source, message):
    write("club.yaml")
    with pytest.raises(InputError, match=message):
        load(source)


@pytest.mark.parametrize(
    ("listen", "address"),
    [("7000", "127.0.0.1:7000"), ("localhost:1", "localhost:1"), ("{address: '[::1]:0'}", "[::1]:0")],
)
def test_loopback_needs_no_tls(listen, address):
    assert loaded(f"{BASE}listen: {listen}").listen == Listen(address)


def test_beyond_loopback_needs_tls(here):
    for host in ("0.0.0.0", "[::]", "127.0.0.1.example.org"):
        assert "must connect with TLS" in refusal(f"{BASE}listen: '{host}:7000'")
    keys = "listen: {address: '0.0.0.0:7000', certificate: c.pem, key: k.pem}"
    write("c.pem")
    assert "listen.key: There is no file k.pem" in refusal(BASE + keys)
    write("k.pem")
    assert loaded(BASE + keys).listen == Listen("0.0.0.0:7000", str(here / "c.pem"), str(here / "k.pem"))


def test_game_entry():
    assert game_entry("Pickomino", 5, {"short": True}).rules["short"] is True
    with pytest.raises(InputError, match="for 2 players, not 3"):
        game_entry("balloon_cup", 3)


def test_only_what_is_needed_is_imported():
    code = """
import sys, tourney.config
assert not {"pydantic_core", "ruamel.yaml"} & set(sys.modules)
import tourney.intake.loading
tourney.intake.loading.load({"games": "pickomino", "bots": ["greedy", "random"]})
assert not {"numpy", "tourney.games.balloon_cup", "tourney.store"} & set(sys.modules)
import tourney.tools.admission, tourney.tools.verify
assert "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
