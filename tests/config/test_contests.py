import os
import sys
from pathlib import Path

import pytest

from tests.config.writing import BASE, loaded, refusal, write
from tourney.config import Limits

CONTEST = "games: pickomino\ncontest: true\n"


@pytest.fixture(autouse=True)
def entries(here):
    for path in ("in/alice.py", "in/bob/bot.py", "in/eve/bot.py", "in/.hidden.py"):
        write(path)
    write("in/bob/bot.yaml", "script: bot.py")
    write("in/__pycache__/alice.pyc")


def contest(eves_keys, bots="in/*"):
    write("in/eve/bot.yaml", eves_keys)
    return loaded(f"{CONTEST}bots: {bots}")


def names(config):
    return [bot.name for bot in config.bots]


def test_a_contest_changes_the_defaults():
    config = loaded(BASE + "contest: true\nlimits: {open_matches: 64}")
    assert config.seed.bit_length() > 64
    assert config.sandbox
    assert {config.limits.open_matches, *(bot.limits.open_matches for bot in config.bots)} == {1}
    assert not loaded(BASE + "contest: true\nsandbox: false").sandbox


def test_a_pattern_takes_python_files_and_folders(here):
    config = loaded("games: pinata\nbots: {glob: in/*, script: bot.py, limits: {move: 2s}}")
    scripts = [Path(bot.script).relative_to(here).as_posix() for bot in config.bots]
    assert scripts == ["in/alice.py", "in/bob/bot.py", "in/eve/bot.py"]
    assert [(bot.name, bot.owns_dir) for bot in config.bots] == [
        ("alice", False),
        ("bob", True),
        ("eve", True),
    ]
    assert {bot.limits.move for bot in config.bots} == {2}


def test_a_folder_without_the_patterns_script_is_run_by_its_own_bot_file():
    write("in/eve/bot.yaml", "script: bot.py")
    write("in/fay/main.py")
    write("in/fay/bot.yaml", "script: main.py")
    config = loaded(CONTEST + "bots: {glob: in/*, script: bot.py}")
    assert [Path(bot.script).name for bot in config.bots] == ["alice.py", "bot.py", "bot.py", "main.py"]


def test_an_entry_in_the_wrong_form_is_left_out_by_name():
    for name in ("dave.zip", "bob.zip", "alice.pdf", "fay.py.txt"):
        write(f"in/{name}")
    config = contest("script: bot.py")
    assert names(config) == ["alice", "bob", "eve"]
    reasons = {entry.name: entry.reason for entry in config.left_out}
    assert list(reasons) == ["alice.pdf", "bob.zip", "dave", "fay"]
    assert "dave.zip cannot be unpacked" in reasons["dave"]
    assert "fay.py.txt is not a Python file or a folder" in reasons["fay"]


def test_a_bot_listed_by_itself_is_not_matched_again():
    config = contest("script: bot.py", "[in/*, in/a*, {dir: in/bob, limits: {move: 9s}}]")
    assert [(bot.name, bot.limits.move) for bot in config.bots] == [("alice", 1), ("eve", 1), ("bob", 9)]


def test_a_name_that_two_claim_goes_to_neither():
    write("in/BOB.py")
    write("in/greedy.py")
    config = contest("script: bot.py", "[in/*, greedy]")
    assert names(config) == ["BOB.py", "alice", "bob", "eve", "greedy.py", "greedy"]


def test_outside_a_contest_a_broken_entry_fails_the_load():
    assert "eve has no bot.yaml" in refusal("games: pinata\nbots: in/*")


def test_the_organisers_own_mistakes_fail_the_load():
    assert "There is no house bot" in refusal(CONTEST + "bots: [in/*, gredy]")


def test_too_few_entries_are_refused_with_the_reasons():
    write("in/eve/other.py")
    assert "\n  'eve' is left out: " in refusal(CONTEST + "bots: [in/e*, greedy]")


def test_too_many_entries_are_refused():
    for number in range(1000):
        write(f"in/{number}.py")
    assert "more than 1,000 bots" in refusal(CONTEST + "bots: in/*")


def test_an_entry_cannot_rename_itself_or_raise_its_limits():
    limits = "{move: 1h, bank: 1s, memory: 1TB, processes: 9999, open_matches: 9, faults_in_a_row: 0}"
    eve = contest(f"name: alice\nscript: bot.py\nlimits: {limits}").bots[2]
    assert (eve.name, eve.limits) == ("eve", Limits(bank=1, open_matches=1))


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ("script: [", "not valid YAML"),
        (b"\xff\xfe\xfd", "not Unicode"),
        ("script: gone.py", "There is no file"),
        ("house: expert", "cannot set `house`"),
        ("remote: true", "cannot set `remote`"),
        ("script: ../alice.py", "outside"),
        (r"script: ..\alice.py", "outside"),
        ("script: link/bot.py", "outside"),
        ("script: link/../alice.py", "outside"),
        ("script: ../later.py\nbuild: make", "outside"),
        ("script: bot.py\ndir: .", "cannot set `dir`"),
        ("script: bot.py\nfiles: ../*", "outside"),
        ("script: bot.py\nfiles: link/*", "outside"),
        ("script: bot.py\nfiles: /etc/*", "outside"),
        ("script: bot.py\npython: ../bob/venv", "outside"),
        ("script: bot.py\npython: link/venv", "outside"),
        ("script: bot.py\npython: ../bob/later\nbuild: make", "outside"),
        ("script: bot.py\nenv: {PYTHONPATH: 'lib:../bob'}", "outside"),
        ("script: bot.py\nbuild: cp --target=. ../alice.py", "outside"),
        ("command: python3 link/bot.py", "outside"),
        ("command: python3 HERE/in/alice.py", "outside"),
    ],
)
def test_an_entry_that_breaks_a_rule_is_left_out(keys, reason, here):
    Path("in/eve/link").symlink_to(here / "in/bob")
    write("in/bob/venv/bin/python").chmod(0o755)
    config = contest(keys.replace("HERE", str(here)) if isinstance(keys, str) else keys)
    assert names(config) == ["alice", "bob"]
    (eve,) = config.left_out
    assert eve.name == "eve"
    assert eve.reason.startswith("in/eve/bot.yaml, line ")
    assert reason in eve.reason


@pytest.mark.parametrize(
    "keys",
    [
        "script: bot.py\npython: venv",
        "command: venv/bin/python bot.py --url=http://localhost:1/x",
        "command: /bin/sh ./bot.py\nbuild: cc -I/usr/include -o ./out\nenv: {HOME: /tmp}",
    ],
)
def test_an_entry_may_use_the_toolchains(keys):
    Path("in/eve/venv/bin").mkdir(parents=True)
    Path("in/eve/venv/bin/python").symlink_to(os.path.realpath(sys.executable))
    assert contest(keys).left_out == ()


@pytest.mark.parametrize(
    ("link", "target"),
    [("eve/bot.py", "alice.py"), ("eve/bot.yaml", "bob/bot.yaml"), ("zed", "bob"), ("zed.py", "alice.py")],
)
def test_an_entry_cannot_link_to_another(link, target, here):
    Path("in", link).unlink(missing_ok=True)
    Path("in", link).symlink_to(here / "in" / target)
    config = loaded(CONTEST + "bots: {glob: in/*, script: bot.py}")
    assert [entry.name for entry in config.left_out] == [link[:3]]


def test_a_named_pipe_does_not_hang_the_load():
    os.mkfifo("in/eve/bot.yaml")
    assert "not a plain file" in loaded(CONTEST + "bots: in/*").left_out[0].reason
