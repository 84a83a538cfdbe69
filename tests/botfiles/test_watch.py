"""A run in place stops for data that someone edits, and not for data that the bot writes."""

import shutil
import subprocess
import sys
from zlib import crc32

import pytest

from tests.process.bots import write
from tests.support import ROOT, tourney
from tourney.botfiles import behaviour, watch
from tourney.botfiles.watch import DataWatch
from tourney.config.model import Bot
from tourney.engine import registry


@pytest.fixture
def bot(here, monkeypatch):
    monkeypatch.setattr(watch, "_REST_RATIO", 0)
    monkeypatch.setattr(watch, "_SECONDS_TO_SAVE", -1)
    write("run", {"run.sqlite": ""})
    files = {
        "bot.py": "",
        "weights.bin": "1",
        "learnt.json": "1",
        "README.md": "",
        "t.yaml": "games: a\nbots: b",
    }
    return Bot("mine", str(write(here / "mine", files)), script=str(here / "mine/bot.py"), owns_dir=True)


def edited(data):
    return [file.name for file in data.edited.get("mine", [])]


def test_only_data_that_the_bot_does_not_write_is_watched(here, bot):
    with DataWatch([bot], here / "run") as data:
        write("mine", {"learnt.json": "2"})
        data.look(["mine"])
        write("mine", {"learnt.json": "3", "new.txt": "", "README.md": "2", "t.yaml": "games: b\nbots: b"})
        write("mine", {"weights.bin": "1"})
        data.look(["mine"])
        assert not edited(data)
        write("mine", {"weights.bin": "2"})
        data.look(["mine"])
        assert edited(data) == ["weights.bin"]
    assert edited(DataWatch([bot], here / "run")) == ["weights.bin"]


def test_what_a_bot_saves_at_its_exit_is_no_edit(here, bot):
    with DataWatch([bot], here / "run") as data:
        data.look(["mine"])
        write("mine", {"learnt.json": "2"})
    assert not edited(DataWatch([bot], here / "run"))
    (here / "mine/weights.bin").unlink()
    assert edited(DataWatch([bot], here / "run")) == ["weights.bin"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux marks files")
def test_a_file_from_an_earlier_run_may_be_written_late(here, bot):
    for number in range(2):
        with DataWatch([bot], write(here / f"run-{number}", {"run.sqlite": ""})) as data:
            data.look(["mine"])
            write("mine", {"table.bin": str(number)})
            data.look(["mine"])
            assert not edited(data)


@pytest.mark.slow
def test_resume_refuses_new_weights_of_a_bot_that_writes_its_own_data(here):
    source = "while read -r line; do echo move >> count.txt; cat choice.txt; done"
    settings = "{protocol: stdio, command: sh bot.sh}"
    write("mine", {"bot.yaml": settings, "bot.sh": source, "choice.txt": "0\n", "count.txt": ""})
    write(".", {"run.yaml": "{games: pickomino, bots: [mine, random], matches: 20, workers: 1, luck: false}"})
    tourney("run", "run.yaml", "--out", "run")
    tourney("resume", "run", "--matches", 30)
    write("mine", {"choice.txt": "00\n"})
    assert "The data that changed: choice.txt." in tourney("resume", "run", "--matches", 40, code=1).stderr


@pytest.mark.parametrize(
    ("name", "change"), [("balloon-cup", "(1, 0, 0)"), ("pinata", "(1, 0, 0)"), ("pickomino", "")]
)
def test_the_judges_and_expert_answer_as_recorded(name, change):
    game = registry.get(name)
    assert behaviour.judge_version(game) == crc32(change.encode(), game.load_judge().version)
    hashes = behaviour.expert_hashes([name])
    assert "".join(hashes[key] for key in hashes if not key.endswith(".npz")) == change


@pytest.mark.slow
def test_the_versions_of_expert_and_a_judge_follow_what_their_code_does(here, monkeypatch):
    for folder in ("referee/tourney", "bots/tourney_bots"):
        shutil.copytree(ROOT / folder, here / "site" / folder.partition("/")[2])
    monkeypatch.setenv("PYTHONPATH", str(here / "site"))
    program = """if True:
        from tourney.botfiles import behaviour as b
        print(b.expert_hashes(["balloon-cup"]), b.judge_version(b.registry.get("balloon-cup")), sep="\\n")"""

    def after(file, old, new):
        source = (here / "site" / file).read_text()
        assert old in source
        (here / "site" / file).write_text(source.replace(old, new))
        return subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()

    expert, judge = "tourney_bots/balloon_cup/expert.py", "tourney/games/balloon_cup/value/judge.py"
    reworded = after(expert, "def choose", "# Reworded.\ndef choose")
    ours = behaviour.expert_hashes(["balloon-cup"]), behaviour.judge_version(registry.get("balloon-cup"))
    assert reworded == list(map(str, ours))
    worse = after(expert, "max(", "min(")
    assert (worse[0] != reworded[0], worse[1] != reworded[1]) == (True, False)
    other = after(judge, "_BLIND_SHARE = 0.35", "_BLIND_SHARE = 0.3")
    assert other[0] != worse[0] and other[1] != worse[1]
