"""`protocol: stdio`, with real processes."""

import json
import re
import shutil
import sys
from pathlib import Path

import psutil
import pytest

import tourney
from tests.runner.playing import config_file, faults_of, liner, play
from tests.support import ROOT
from tests.support import tourney as command

slow = pytest.mark.slow
PAGE = (ROOT / "docs/stdio.md").read_text()


def shell(name, source="while read -r line; do echo 0; done", **keys):
    return {"name": name, "protocol": "stdio", "command": ["sh", "-c", source], **keys}


def listings(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def questions(run, bot):
    (log,) = Path(run).glob(f"output/{bot}.*")
    return [json.loads(line) for line in log.read_text().splitlines()]


@pytest.mark.parametrize(
    "game",
    [
        "balloon-cup",
        pytest.param("pinata", marks=slow),
        pytest.param({"game": "pickomino", "players": 3, "rules": {"short": True}}, marks=slow),
        pytest.param(str(ROOT / "examples/connect_four.py"), marks=slow, id="custom"),
    ],
)
def test_a_bot_is_asked_with_the_views_that_export_gives(here, game):
    says = json.dumps({"index": 0, "note": "猫", "metrics": {"depth": 7, "lost": None}})
    others = [shell("second"), shell("third")][: 2 if isinstance(game, dict) else 1]
    run = play("run", liner(echo=True, says=says), *others, games=[game])
    assert not run.matches(faults=True)
    first, *asked = questions("run", "liner")
    moves = [move for move in run.moves() if move["bot"] == "liner"]
    assert first["match_id"] == 0 and first["legal_move_count"] == len(first["view"]["legal_moves"])
    assert [(each["view"], each["seat"], each["game"]) for each in asked] == [
        (move["view"], move["seat"], move["game"]) for move in moves
    ]
    assert len({(each["match_id"], each["seed"]) for each in asked}) == len(run.matches())
    assert [key for key in asked[0] if key != "rules"] == list(json.loads(listings("json")[0]))
    assert ("rules" in asked[0]) == ("state" in asked[0]["view"])
    assert (asked[0]["params"]["says"], asked[0]["move_time_ms"], asked[0]["bank_ms"]) == (says, 1000, 5000)
    assert (moves[1]["index"], moves[1]["note"], moves[1]["metrics"]) == (0, "猫", {"depth": 7})


@slow
@pytest.mark.parametrize(
    ("keys", "kind", "words", "starts"),
    [
        ({"does": "crash"}, "crash", "(?s)exited with code 1.*last words", 2),
        ({"does": "close"}, "crash", "did not exit", 2),
        ({"does": "hang", "limits": {"move": 0.5, "bank": 0}}, "timeout", "on a move", 2),
        ({"does": "memory", "limits": {"memory": "100MB", "move": 60}}, "memory", "100 MB", 2),
        ({"does": "flood"}, "protocol", "over 1 MB: 'xxx", 2),
        ({"says": "thinking..."}, "protocol", r"'thinking\.\.\.' on stdout", 2),
        ({"says": "0\n0"}, "protocol", "after its answer", 2),
        ({"says": "-1"}, "illegal_move", "index -1", 2),
        ({"says": "999"}, "illegal_move", "index 999", 1),
        ({"says": '{"error": "I resign"}'}, "error", "I resign", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_loses_one_match(here, keys, kind, words, starts):
    run = play("run", liner(echo=True, **keys), shell("steady"))
    faults = faults_of(run, "liner")
    assert [fault["kind"] for fault in faults] == [kind] * 2
    assert all(re.search(words, fault["detail"]) for fault in faults)
    assert not faults_of(run, "steady")
    assert (here / "run/output/liner.0.log").read_text().count('{"match_id": 0,') == starts


@slow
def test_a_bot_that_never_reads_is_caught(here):
    # It reads up to its first move, since a stray line at its start would keep it out of the run.
    deaf = shell("deaf", "read -r line; echo 0; read -r line; while :; do echo 0; sleep 0.01; done")
    run = play("run", deaf, liner(), games=["pickomino"], matches=4)
    assert {fault["kind"] for fault in faults_of(run, "deaf")} == {"protocol"}
    assert not faults_of(run, "liner")


@slow
def test_restarts_leak_no_file(here):
    with tourney.Arena("balloon-cup", workers=1, luck=False) as arena:
        (here / "bot.yaml").write_text(json.dumps(liner(does="crash")))
        counts = []
        for _ in range(2):
            arena.score(".", against="random", deals=3, seed=1)
            counts.append(sum(worker.num_fds() for worker in psutil.Process().children()))
    assert counts[1] <= counts[0] + 4


@slow
def test_one_process_gets_each_matchs_params(here):
    source = (
        'echo "$TOURNEY_PARAMS" >> ../starts; while read -r line; do echo "$line" >> ../lines; echo 0; done'
    )
    (here / "bot").mkdir()
    (here / "bot/bot.yaml").write_text(json.dumps(shell("bot", source)))
    with tourney.Arena("balloon-cup", workers=1, luck=False) as arena:
        for risk in (1, 2):
            arena.score("bot", params={"risk": risk}, against="random", deals=1, seed=1)
    _, *asked = map(json.loads, (here / "lines").read_text().splitlines())
    assert {each["match_id"]: each["params"]["risk"] for each in asked} == {1: 1, 2: 1, 3: 2, 4: 2}
    assert (here / "starts").read_text() == "\n"


@slow
@pytest.mark.parametrize("portable", ["0", "1"])
def test_the_bots_of_the_manual_play(here, monkeypatch, portable):
    if not shutil.which("perl"):
        pytest.skip("needs perl")
    monkeypatch.setenv("TOURNEY_PORTABLE", portable)
    (here / "shell").mkdir()
    (here / "shell/bot.yaml").write_text(listings("yaml")[0])
    shutil.copytree(ROOT / "examples/perl_bot", here / "perl")
    run = play("run", "shell", "perl", games=["pickomino"])
    assert not run.matches(faults=True)
    assert run.ratings()[0]["bot"] == "perl"
    assert all(
        move["index"] == len(move["view"]["legal_moves"]) - 1
        for move in run.moves()
        if move["bot"] == "shell"
    )
    if portable == "0":
        assert "ready to play" in command("check", "shell", "--game", "balloon-cup").stdout


@slow
def test_a_contest_confines_and_pauses_it(here, sandbox):
    (here / "secret").write_text("1")
    for name in ("one", "two"):
        (here / name).mkdir()
        source = "test -e ../secret && exit 1; while read -r line; do echo 0; done"
        (here / name / "bot.yaml").write_text(json.dumps(shell(name, source)))
    run = tourney.run(
        {"games": "balloon-cup", "bots": ["one", "two"], "matches": 2, "contest": True}, progress=False
    )
    assert run.complete and not run.matches(faults=True)


@slow
@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("out = open(1, 'w')\nfor line in sys.stdin: print(0, file=out)\nout.close()", "must flush stdout"),
        ("for line in sys.stdin.readlines(): print(0)", "one line at a time"),
        ("for line in sys.stdin: print(0, end='')", "did not end the line"),
        ("for line in sys.stdin: print(0, file=sys.stderr)", "must print an index on stdout"),
        ("print('Loading')\nfor line in sys.stdin: print(0)", "'Loading' on stdout.*stderr"),
        (
            "for n, line in enumerate(sys.stdin): print('hm\\n' * (n == 5) + '0')",
            "at its move 5.*'hm' on stdout",
        ),
        ("raise SystemExit(3)", "exited with code 3, before it answered its first line"),
    ],
    ids=range(7),
)
def test_check_names_the_usual_slips(here, program, words):
    keys = {"protocol": "stdio", "command": [sys.executable, "-S", "-c", f"import sys\n{program}"]}
    (here / "bot.yaml").write_text(json.dumps(keys | {"limits": {"startup": 1}}))
    output = command("check", ".", "--game", "pickomino", code=1).stdout
    assert re.search(words, " ".join(output.split())), output
    assert "Hello" not in output and "Move" not in output


@pytest.mark.parametrize("kind", [{"house": "greedy"}, {"remote": True}])
def test_only_a_program_has_a_protocol(here, kind):
    with pytest.raises(tourney.InputError, match="`protocol` does nothing"):
        play("run", "random", {"name": "bot", "protocol": "stdio", **kind})


@slow
def test_it_cannot_be_attached(here):
    config = config_file(here, "random", liner())
    assert "stdin and stdout" in command("run", config, "--attach", "liner", code=2).stderr


@slow
def test_a_frozen_copy_keeps_its_protocol(here):
    (here / "bot").mkdir()
    (here / "bot/bot.yaml").write_text(listings("yaml")[0])
    command("freeze", "bot", "old")
    assert not play("run", "bot", "old").matches(faults=True)
