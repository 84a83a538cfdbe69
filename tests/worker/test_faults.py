"""Each way in which a bot can fail, with real processes."""

import json
import sys

import pytest

import tourney
from tests.runner.playing import BOTS, config_file, faults_of, play, raw, timeless, unruly
from tests.support import tourney as command

QUICK = {"move": "300ms", "bank": 0}

# A bot, the kind of its fault, and what the detail must tell its author.
FAULTS = [
    (unruly("crash", "crash"), "crash", ["exited with code 7", "last words before the crash"]),
    (unruly("segfault", "segfault"), "crash", ["SIGSEGV"]),
    (unruly("hang", "hang", limits=QUICK), "timeout", ["used 0.", "with 0.3 s", "pondering"]),
    (unruly("late", "dawdle", limits=QUICK), "timeout", ["used 0."]),
    (unruly("raise", "raise"), "error", ["ZeroDivisionError", "unruly.py"]),
    (unruly("no-move", "none"), "error", ["returned 'a string'", "view.legal_moves"]),
    (unruly("illegal", "illegal"), "illegal_move", ["index 999"]),
    (unruly("memory", "memory", limits={"memory": "150MB", "bank": 60}), "memory", ["150 MB"]),
    (raw("empty-move"), "protocol", ["neither index nor error", "observation_id"]),
    (raw("unknown-id"), "protocol", ["never sent", "observation_id: 502"]),
    (raw("repeated-id"), "protocol", ["answered already", "observation_id: 2"]),
    (raw("second-hello"), "protocol", ["second Hello"]),
    (raw("huge-note"), "protocol", ["note of 5,000 bytes"]),
    (raw("huge-message"), "protocol", ["message of 5,000,0"]),
    (raw("vast-message"), "crash", ["RESOURCE_EXHAUSTED"]),
    (raw("flood"), "protocol", ["flood"]),
    (raw("garbage"), "protocol", ["no BotMessage", r"\xff"]),
    (raw("end-of-stream"), "crash", ["exited with code 0"]),
    (raw("nothing", limits=QUICK), "timeout", ["used 0."]),
]


# gRPC drops such a message unseen. On the socket its length comes first.
ON_THE_SOCKET = {"vast-message": ("protocol", ["message of 40,000,0"])}


@pytest.fixture(scope="module", params=["grpc", "socket"])
def lane(request):
    return request.param


@pytest.fixture(scope="module")
def gauntlet(tmp_path_factory, lane):
    limits = {"open_matches": 1} if lane == "socket" else {}
    bots = [bot for bot, _, _ in FAULTS]
    out = tmp_path_factory.mktemp("faults") / "run"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(out.parent)
        return play(out, "greedy", *bots, schedule={"gauntlet": ["greedy"]}, limits=limits)


@pytest.mark.parametrize(("bot", "kind", "details"), FAULTS, ids=[bot["name"] for bot, _, _ in FAULTS])
def test_a_fault_loses_the_match_and_says_why(gauntlet, lane, bot, kind, details):
    if lane == "socket":
        kind, details = ON_THE_SOCKET.get(bot["name"], (kind, details))
    matches = gauntlet.matches(bot=bot["name"])
    assert len(matches) == 2
    for match in matches:
        seat = match["bots"].index(bot["name"])
        (fault,) = match["faults"]
        assert (fault["seat"], fault["kind"]) == (seat, kind), fault
        assert (match["ranks"][seat], match["ending"]) == (2, "forfeit")
        for detail in details:
            assert detail in fault["detail"]


def test_faulted_matches_verify_and_are_summed_up(gauntlet):
    command("verify", gauntlet.path)
    first_crash = gauntlet.matches(bot="crash")[0]["id"]
    assert f"tourney log {gauntlet.path} {first_crash}\n" in command("ratings", gauntlet.path).stdout


def test_an_exception_reaches_the_saved_output(gauntlet):
    assert (gauntlet.path / "output" / "raise.0.log").read_text().count("ZeroDivisionError") == 2


def test_bots_that_cannot_start_are_all_named_before_play(here):
    (here / "early.py").write_text("raise SystemExit('no weights found')")
    (here / "mute.py").write_text("import time; time.sleep(100)")
    failing_build = [sys.executable, "-c", "raise SystemExit('syntax error in line 3')"]
    bots = [
        {"name": "misspelt", "command": "no-such-program"},
        {"name": "unbuilt", "script": "early.py", "build": [failing_build]},
        "early.py",
        {"script": "mute.py", "name": "mute", "limits": {"startup": "300ms"}},
    ]
    error = command("run", config_file(here, "greedy", *bots), code=2).stderr
    for text in (
        "4 bots cannot play",
        "no-such-program",
        "syntax error in line 3",
        "no weights found",
        "no Hello",
    ):
        assert text in error
    assert not list(here.glob("runs/*"))


def test_a_refused_run_leaves_nothing_to_mistake_for_results(here):
    (here / "early.py").write_text("raise SystemExit(3)")
    with pytest.raises(tourney.InputError, match="early: exited with code 3, before it said Hello"):
        play(None, "greedy", "early.py")
    assert not list(here.glob("runs/*"))


@pytest.mark.slow
def test_start_up_and_overtime_have_limits_of_their_own(here):
    slow_start = unruly("slow-start", env={"LOAD_SECONDS": 1.5}, limits={"move": "100ms"})
    overtime = unruly("overtime", "dawdle", limits={"move": "100ms", "bank": "30s"})
    run = play("run", slow_start, overtime)
    assert [match["faults"] for match in run.matches()] == [[], []]
    assert max(run.record(1).thinking_us) > 100_000


def test_the_bank_runs_out_over_several_moves(here):
    run = play("run", "greedy", unruly("spender", sleep=0.15, limits={"move": "50ms", "bank": "350ms"}))
    assert [fault["kind"] for fault in faults_of(run, "spender")] == ["timeout", "timeout"]
    assert run.matches()[0]["moves"] >= 2


@pytest.mark.slow
def test_a_stand_in_finishes_the_seat_and_the_earliest_fault_ranks_last(here):
    bots = ["greedy", unruly("sound"), unruly("early", "crash", at=2), unruly("later", "raise", at=25)]
    run = play("run", *bots, games=[{"game": "pickomino", "players": 4}], matches=4)
    for match in run.matches():
        rank, score = (dict(zip(match["bots"], match[key], strict=True)) for key in ("ranks", "scores"))
        assert (rank["early"], rank["later"], match["ending"]) == (4, 3, "finished")
        if score["greedy"] != score["sound"]:
            assert (rank["greedy"] < rank["sound"]) == (score["greedy"] > score["sound"])
    command("verify", "run")


@pytest.mark.slow
def test_withdrawal_counts_in_match_order_whatever_the_workers(here):
    bots = ["greedy", "random", unruly("broken", "raise"), unruly("also-broken", "illegal", rate=0.9)]
    keys = {
        "games": ["balloon-cup", {"game": "pickomino", "players": 3}],
        "matches": 12,
        "limits": {"faults_in_a_row": 5},
    }
    alone, together = play("one", *bots, **keys), play("three", *bots, **keys, workers=3)
    assert timeless(alone) == timeless(together)
    for game in ("balloon-cup", "pickomino"):
        kinds = [
            fault["kind"]
            for match in together.matches(game=game, bot="broken")
            for fault in match["faults"]
            if match["bots"][fault["seat"]] == "broken"
        ]
        assert kinds[:6] == ["error"] * 5 + ["withdrawn"]
        assert set(kinds[5:]) == {"withdrawn"}
    assert "withdrawn" in command("ratings", "three").stdout
    command("verify", "three")


def test_a_bot_that_stops_starting_loses_its_matches(here):
    (here / "once.py").write_text(
        "import os, pathlib\n"
        "from tourney.sdk import run\n"
        "pathlib.Path('started').mkdir()\n"
        "run(lambda view: os._exit(1))\n"
    )
    run = play("run", "greedy", "once.py", matches=6, limits={"faults_in_a_row": 3})
    faults = faults_of(run, "once")
    assert [fault["kind"] for fault in faults] == ["crash"] * 3 + ["withdrawn"] * 3
    assert "FileExistsError" in faults[1]["detail"]


@pytest.mark.slow
def test_what_a_bot_prints_does_not_decide_its_fault(here):
    (here / "net.py").write_text(
        "import os\nfrom tourney.sdk import run\n"
        "run(lambda view: print('RESOURCE_EXHAUSTED larger than max', flush=True) or os._exit(1))\n"
    )
    assert [fault["kind"] for fault in faults_of(play("run", "greedy", "net.py"), "net")] == ["crash"] * 2


def test_endless_output_is_capped_and_harms_nobody(here):
    run = play("run", "greedy", unruly("loud", "shout", limits={"bank": 100}))
    saved = (run.path / "output" / "loud.0.log").read_bytes()
    assert len(saved) < 10_000_000
    assert saved.startswith(b"\xff\xfe")
    assert saved.endswith(b"the very end")
    assert not run.matches(faults=True)


def test_each_bot_runs_in_its_own_folder(here):
    for folder in ("a b", "żółw"):
        (here / folder).mkdir()
        (here / folder / "bot.yaml").write_text(json.dumps({"command": [sys.executable, "bot.py"]}))
        (here / folder / "bot.py").write_text(
            "import pathlib\nfrom tourney.sdk import run\n"
            "run(lambda view, match: match.note(pathlib.Path.cwd().name) or 0)\n"
        )
    record = play("run", "a b", "żółw").record(1)
    assert record.notes[0].text == record.bots[0]
    assert {note.text for note in record.notes} == {"a b", "żółw"}


@pytest.mark.slow
def test_names_and_notes_stay_text(here):
    name, note = "=cmd|[bold]<b>x", "\x1b[2J[red]<script>"
    play("run", "greedy", unruly(name, note=note))
    log = command("log", "run", 1).stdout
    assert name in log
    assert r"\x1b[2J[red]<script>" in log
    assert "'=cmd" in command("matches", "run", "--format", "csv").stdout
    assert all(not set(path.name) & set("|<>") for path in here.glob("run/output/*"))


def test_a_proxy_and_a_module_of_the_users_change_nothing(here, monkeypatch):
    for name in ("http_proxy", "https_proxy", "grpc_proxy"):
        monkeypatch.setenv(name, "http://127.0.0.1:9")
    (here / "grpc.py").write_text("raise SystemExit('shadowed')")
    run = play("run", "greedy", {"name": "mine", "script": str(BOTS / "unruly.py"), "dir": str(BOTS)})
    assert [match["ending"] for match in run.matches()] == ["finished"] * 2
