"""Position files: what they hold, that kept ones still open, and what a bad one gets."""

import json
from pathlib import Path

import pytest

import tourney as api
from tests.game.writing import CONNECT_FOUR, nim, randoms
from tests.support import tourney
from tourney._errors import InputError
from tourney.config import game_entry
from tourney.intake.position_file import file_text, read_position
from tourney.intake.positions import starter_of
from tourney.model import Start

KEPT = Path(__file__).parent / "kept"
PICKOMINO = KEPT / "pickomino-1.json"


def changed(folder, change):
    keys = json.loads(PICKOMINO.read_text())
    change(keys)
    (folder / "changed.json").write_text(json.dumps(keys))
    return str(folder / "changed.json")


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("pickomino-1.json", "1016 2 42 4 8 5 715 8 34 4 174 0 49 3 182 4 77"),
        (
            "balloon-cup-1.json",
            "0 0 2 1 0 3 0 1 3 4 13 29 6 34 11 34 38 16 "
            "29 21 23 21 11 11 14 14 9 4 2 9 14 0 6 20 0 0 22 5 22 22 14 2 11",
        ),
    ],
)
def test_a_kept_file_opens_as_the_same_steps(name, steps):
    """A folder stores these indexes, so the order of moves and of outcomes must never change."""
    position = read_position(str(KEPT / name))
    assert (position.as_start().positions, position.move_number) == ((steps,), 9)
    assert json.loads(file_text(position)) == json.loads((KEPT / name).read_text())


def test_the_openings_of_a_seed_never_change():
    starter = starter_of(game_entry(str(CONNECT_FOUR)))
    assert [starter.steps(Start(4), 1, number) for number in range(3)] == [
        [2, 1, 4, 6],
        [5, 6, 4, 3],
        [3, 5, 5, 3],
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_has_saved_reads_the_same(tmp_path, encoding):
    text = json.dumps(json.loads(PICKOMINO.read_text()), indent="\t", sort_keys=True)
    (tmp_path / "saved.json").write_text(text, encoding, newline="\r\n")
    assert read_position(str(tmp_path / "saved.json")) == read_position(str(PICKOMINO))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda keys: keys["steps"][3]["moved"].update(dice=3), "step 4 is no legal move of seat 0"),
        (lambda keys: keys["steps"][2]["rolled"]["dice"].pop(), "step 3 is nothing that chance can bring"),
        (lambda keys: keys["steps"][1].update(seat=1), "step 2 names the wrong seat"),
        (lambda keys: keys["steps"].insert(0, {"moved": 7}), "step 1 is nothing that chance can bring"),
        (lambda keys: keys["steps"].insert(1, {}), "step 2 is no legal move"),
        (lambda keys: keys["steps"].pop(), "no seat is to move: chance is next"),
        (lambda keys: keys["played"]["moved"].update(total=40), "`played` is no legal move"),
        (lambda keys: keys.update(start_steps=99), "only 17 steps"),
        (lambda keys: keys.update(version=2), "version 2.*Upgrade"),
        (lambda keys: keys.update(version="1"), "`version` is wrong"),
        (lambda keys: keys.pop("format"), "no position file"),
        (lambda keys: keys["seats"].pop(), "2 to 7 players, not 1"),
        (lambda keys: keys["seats"][0].update(seed=-1), "`seats.0.seed` is wrong"),
        (lambda keys: keys["rules"].update(steal="always"), "always"),
        (lambda keys: keys.update(steps=keys["steps"] * 5000), "too much for a position"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, change, cause):
    with pytest.raises(InputError, match=f"changed.json: .*{cause}"):
        read_position(changed(tmp_path, change))


def test_a_file_cannot_name_code_to_run(here):
    (here / "evil.py").write_text("open('ran', 'w')")
    with pytest.raises(InputError, match="--game-file"):
        read_position(changed(here, lambda keys: keys.update(game="evil.py", game_hash="0" * 64)))
    assert not (here / "ran").exists()


@pytest.mark.slow
def test_a_contests_position_has_no_params_no_real_names_and_not_the_seed(here):
    for number, name in enumerate(["Ada Lovelace", "Grace Hopper"], 101):
        (folder := here / "download" / f"{name}_{number}_assignsubmission_file").mkdir(parents=True)
        (folder / "bot.py").write_text("from tourney.sdk import run\nrun(lambda view: 0)\n")
    seed = 2**100 + 12345
    config = {"games": ["pickomino"], "bots": [{"glob": "download/*", "params": {"hush": 1}}], "matches": 2}
    config |= {"contest": True, "sandbox": False, "seed": seed, "workers": 1, "limits": {"move": "60s"}}
    assert "lovelace" in str(api.run(config, out="run", progress=False).ratings()).lower()
    text = file_text(read_position("run:1:3")).lower()
    assert [word for word in ("hush", "lovelace", "hopper", str(seed), str(here)) if word in text] == []


@pytest.mark.slow
def test_a_custom_games_position_outlives_its_run_and_overwrites_no_other_file(here, monkeypatch):
    games = [{"game": str(nim(here)), "start": "initial"}]
    api.run({"games": games, "bots": randoms(2), "matches": 2, "workers": 1}, out="run", progress=False)
    assert "has no move 99" in tourney("position", "run:1:99", code=2).stderr
    assert "is no position" in tourney("position", "run:1:3", "--out", "nim.py", code=2).stderr
    assert "the move number is missing" in tourney("position", "run:1", code=2).stderr
    for _ in range(2):
        said = tourney("position", "run:1:3", "--out", "saved.json").stdout
    played = api.open_position("saved.json").played
    assert said.endswith(f"ann is to move, and played: {played}.\n")
    assert "holds another position" in tourney("position", "run:1:2", "--out", "saved.json", code=2).stderr
    monkeypatch.setenv("XDG_DATA_HOME", str(here / "another user"))
    assert "--game-file" in tourney("analyse", "saved.json", code=2).stderr
    assert "move 3" in tourney("analyse", "saved.json", "--game-file", "nim.py").stdout
    nim(here, "about = 'The file has changed since.'")
    assert api.open_position("saved.json", game="nim.py").view.legal_moves == [1, 2]
