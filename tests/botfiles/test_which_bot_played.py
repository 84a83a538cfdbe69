"""Real runs in which a bot's files are built twice, changed, moved or hostile."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import tourney
from tests.process.bots import write
from tests.runner.playing import running, stored, wait_until
from tests.support import ROOT
from tests.support import tourney as command
from tourney.botfiles.versions import version
from tourney.botfiles.walk import remove_tree
from tourney.config import Limits, game_entry
from tourney.intake.arguments import bots_from_arguments
from tourney.process.build import require_sandbox
from tourney.store import RunReader, RunWriter

# It notes the word in its data file, which it reads for each move, and its params.
TELLER = """
    import json, time
    from tourney.sdk import run

    def choose(view, match):
        time.sleep(match.params.get("sleep", 0))
        match.note(json.dumps([open("word.txt").read(), match.params.get("a"), match.params.get("b")]))
        return 0

    run(choose)
"""
ENTRY = {"bot.py": TELLER, "word.txt": "first", "bot.yaml": "script: bot.py"}
BUILT_ONCE = {**ENTRY, "bot.yaml": "{script: bot.py, build: mkdir build}"}


def config_file(*bots, **keys):
    settings = {"games": "balloon-cup", "bots": [*bots, "random"], "matches": 2, "workers": 1, "luck": False}
    write(".", {"run.yaml": json.dumps(settings | keys)})
    return "run.yaml"


def contest_file(**keys):
    return config_file("entries/*", **{"contest": True, "sandbox": False} | keys)


def told(run):
    opened = tourney.open_run(run)
    return {tuple(json.loads(note.text)) for m in opened.matches() for note in opened.record(m["id"]).notes}


def cut_short(run):
    with RunWriter.open(run) as writer:
        writer.remove_from(2)


@pytest.fixture(params=[False, True], ids=["open", "sandbox"])
def sandbox(request):
    try:
        if request.param:
            require_sandbox()
    except tourney.TourneyError:
        pytest.skip("needs bubblewrap")
    return request.param


@pytest.mark.slow
def test_a_contest_plays_the_version_that_was_entered(here):
    write("entries/ann", BUILT_ONCE)
    tourney.run(contest_file(), out="run", progress=False)
    cut_short(here / "run")
    write("entries/ann", {"word.txt": "second"})
    command("resume", "run")
    assert told("run") == {("first", None, None)}
    assert not (here / "entries/ann/build").exists()
    (copy,) = bots_from_arguments(["run/bots/ann"], [game_entry("balloon-cup")], Limits())
    with RunReader("run") as run:
        assert version(copy, ()) == run.config.bots[0].version


@pytest.mark.slow
def test_an_entry_survives_a_dry_run_an_edit_a_kill_and_a_move(here, sandbox):
    write(
        "entries/ann", {**BUILT_ONCE, "bot.yaml": BUILT_ONCE["bot.yaml"][:-1] + ", params: {sleep: 0.004}}"}
    )
    assert "left out" not in command("run", contest_file(sandbox=sandbox), "--dry-run").stdout
    with running("run", contest_file(sandbox=sandbox, matches=8), "--out", "run") as runner:
        wait_until(lambda: stored("run"))
        write("entries/ann", {"word.txt": "second", "bot.py": "broken("})
        so_far = stored("run")
        wait_until(lambda: stored("run") > min(so_far, 7))
        runner.kill()
    cut_short(here / "run")
    shutil.rmtree("entries")
    (here / "run").rename("moved")
    command("resume", "moved")
    assert stored("moved") == 8
    assert told("moved") == {("first", None, None)}
    shutil.rmtree("moved/bots")
    command("verify", "moved")


@pytest.mark.slow
def test_a_contest_that_is_killed_during_a_build_resumes(here):
    script = f"mkdir build; test -e {here}/go || (touch {here}/building; sleep 100)"
    write("entries/ann", {**ENTRY, "bot.yaml": "{script: bot.py, build: sh make.sh}", "make.sh": script})
    write("entries/bob", {**ENTRY, "bot.py": "broken("})
    with running("run", contest_file(), "--out", "run") as runner:
        wait_until((here / "building").exists)
        runner.kill()
    (here / "go").touch()
    assert "bob is left out" in command("resume", "run").stderr
    assert stored("run") == 2


@pytest.mark.slow
def test_a_bot_that_writes_over_its_data_does_not_change_its_version(here):
    write(
        "entries/ann", {**ENTRY, "bot.py": TELLER.replace("return 0", "return open('word.txt', 'w') and 0")}
    )
    command("run", contest_file(), "--out", "run")
    assert (
        (here / "entries/ann/word.txt").read_text() == (here / "run/bots/ann/word.txt").read_text() == "first"
    )


@pytest.mark.slow
def test_lost_copies_are_made_again_only_from_the_same_version(here):
    write("entries/ann", ENTRY)
    command("run", contest_file(), "--out", "run")
    for word, code in (("first", 0), ("second", 2)):
        cut_short(here / "run")
        shutil.rmtree("run/bots")
        write("entries/ann", {"word.txt": word})
        refusal = command("resume", "run", code=code).stderr
    assert "its copy is gone" in refusal
    assert "changed" in command("resume", "run", "--allow-changed").stdout


@pytest.mark.slow
def test_hostile_entries_alone_are_left_out(here, sandbox):
    sparse = "for n in $(seq 50); do truncate -s 3G {}$n.py; done"
    building = "{script: bot.py, build: sh make.sh}"
    nest = "import os\nfor _ in range(1100): os.mkdir('d'); os.chdir('d')"
    entries = {
        "good": {},
        "deep": {},
        "loops": {"bot.yaml": "{script: bot.py, files: ['**']}"},
        "large": {},
        "sparse": {"bot.yaml": building, "make.sh": sparse.format("")},
        "hoard": {"bot.yaml": building, "make.sh": "mkdir build; " + sparse.format("build/")},
        "digger": {"bot.yaml": building, "make.sh": "for n in $(seq 60); do mkdir d; cd d; done"},
        "nosy": {"bot.yaml": "{script: bot.py, build: 'true'}", ".gitignore": "*a" * 30 + "b", "a" * 200: ""},
    }
    for name, files in entries.items():
        write(f"entries/{name}", ENTRY | files)
    subprocess.run([sys.executable, "-c", nest], cwd="entries/deep", check=True)
    for name, target in {"loops/a": ".", "loops/b": ".", "nosy/disk": "/", "nosy/key": here / "key"}.items():
        (here / "entries" / name).symlink_to(target)
    write(".", {"key": "secret", "entries/large/weights.bin": ""})
    os.truncate("entries/large/weights.bin", 2 * 10**9)
    try:
        command("run", contest_file(sandbox=sandbox), "--out", "run")
    finally:
        remove_tree(here / "entries/deep")
    reasons = {entry["name"]: entry["reason"] for entry in tourney.open_run("run").summary()["left_out"]}
    assert reasons.keys() == entries.keys() - {"good", "nosy"}
    assert all("50 levels" in reasons[name] for name in ("deep", "digger"))
    assert all("limits.size" in reasons[name] for name in ("large", "sparse", "hoard"))
    assert "no link is followed" in reasons["loops"]
    assert (here / "run/bots/nosy/key").is_symlink()
    assert not (here / "run/bots/.work/sparse").exists()


@pytest.mark.slow
def test_an_entry_keeps_its_virtualenv_its_links_and_its_empty_folders(here, sandbox):
    source = "import os; os.listdir('empty')\n" + TELLER.replace("\n    ", "\n")
    write(
        "entries/ann",
        {"bot.py": source, "data/real.txt": "first", "bot.yaml": "{script: bot.py, python: env}"},
    )
    (here / "entries/ann/empty").mkdir()
    (here / "entries/ann/word.txt").symlink_to(here / "entries/ann/data/real.txt")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "entries/ann/env"], check=True)
    (packages,) = (here / "entries/ann/env").glob("lib/*/site-packages")
    write(packages, {"ours.pth": "\n".join(filter(os.path.isdir, sys.path))})
    command("run", contest_file(sandbox=sandbox), "--out", "run")
    shutil.rmtree("entries")
    cut_short(here / "run")
    command("resume", "run")
    assert told("run") == {("first", None, None)}
    assert not tourney.open_run("run").matches(faults=True)


@pytest.mark.slow
def test_a_rebuilt_program_is_noticed_and_an_unchanged_one_is_not_built_again(here, monkeypatch):
    make = f'mkdir -p build; printf "#!/bin/sh\\n# $CFLAGS $$\\nexec {sys.executable} bot.py" > build/bot'
    settings = "{command: build/bot, build: sh make.sh}"
    write("crab", {**ENTRY, "bot.yaml": settings, "make.sh": f"{make}; chmod +x build/bot"})
    command("run", config_file("crab"), "--out", "run")
    command("resume", "run", "--matches", 4)
    monkeypatch.setenv("CFLAGS", "-DGREEDY")
    subprocess.run(["sh", "make.sh"], cwd="crab", check=True)
    assert "the files of crab have changed" in command("resume", "run", "--matches", 6, code=1).stderr
    command("resume", "run", "--matches", 6, "--allow-changed")
    assert [bot["changed"] for bot in tourney.open_run("run").summary()["bots"]] == [True, False]


@pytest.mark.slow
def test_a_plain_run_resumes_with_a_bot_that_builds_only_once(here):
    write("ann", BUILT_ONCE)
    command("run", config_file("ann"), "--out", "run")
    assert "plays as it was built before" in command("resume", "run", "--matches", 4).stderr


@pytest.mark.slow
def test_an_upgrade_stops_a_resume_only_for_the_weights_of_expert(here, monkeypatch):
    for folder in ("referee/tourney", "bots/tourney_bots"):
        shutil.copytree(ROOT / folder, here / "site" / folder.partition("/")[2])
    monkeypatch.setenv("PYTHONPATH", str(here / "site"))
    command("run", config_file("greedy", "expert"), "--out", "run")
    for source in (here / "site/tourney_bots").rglob("*.py"):
        source.write_text(source.read_text() + "# Reworded.\n")
    command("resume", "run", "--matches", 4)
    (weights,) = (here / "site/tourney/games/balloon_cup").rglob("*.npz")
    weights.write_bytes(weights.read_bytes() + b"\0")
    assert "expert plays differently" in command("resume", "run", "--matches", 6, code=1).stderr


@pytest.mark.slow
def test_a_rerun_reads_the_bot_anew_and_names_what_differs(here):
    write("ann", {**ENTRY, "bot.yaml": "{script: bot.py, params: {a: 1, b: 1}}"})
    command("run", config_file({"dir": "ann", "params": {"b": 1}, "limits": {"move": "9s"}}), "--out", "run")
    assert "differs" not in command("rerun", "run", 1).stdout
    write("ann", {"word.txt": "second"})
    assert "ann differs from the bot that played: its files changed." in command("rerun", "run", 1).stdout
    write("ann", {"bot.yaml": "{script: bot.py, params: {a: 2, b: 2}}"})
    assert "played: param a 1 -> 2." in command("rerun", "run", 1).stdout
    assert told("last") == {("second", 2, 1)}
    assert "no copy of ann" in command("rerun", "run", 1, "--as-played", code=2).stderr


@pytest.mark.slow
def test_a_rerun_of_a_contest_offers_the_files_that_played(here, sandbox):
    write("entries/ann", BUILT_ONCE)
    command("run", contest_file(sandbox=sandbox), "--out", "run")
    write("entries/ann", {"word.txt": "second"})
    said = command("rerun", "run", 1).stdout
    assert "word.txt changed" in said
    assert "not the files that played" in said
    assert told("last") == {("second", None, None)}
    assert "differs" not in command("rerun", "run", 1, "--as-played").stdout
    assert told("last") == {("first", None, None)}
    shutil.rmtree("entries")
    assert "plays from its copy" in command("rerun", "run", 1).stderr
