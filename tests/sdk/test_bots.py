"""What an author's bot gets from the SDK, in real runs."""

import json
import socket
import subprocess
import sys

import pytest

from tests.runner.playing import faults_of, play
from tests.sdk.asking import Asked
from tourney._frames import framed
from tourney.sdk import _connection

STATEFUL = """
import json
from tourney.sdk import run

class Counter:
    def __init__(self, match):
        self.match, self.moves = match, 0

    def choose(self, view):
        self.moves += 1
        match = self.match
        known = [self.moves, match.seat, match.game, match.params, match.move_time, len(match.events)]
        match.note(json.dumps(known))
        print("thinking aloud")
        return view.legal_moves[-1]

    def end(self, result):
        print("ranked", result.ranks[self.match.seat], "after", len(self.match.events))

run(Counter, events=True)
"""


def test_a_class_keeps_state_for_each_match_and_sees_params_events_and_the_end(here):
    (here / "counter.py").write_text(STATEFUL)
    run = play(
        "run", "random", {"script": "counter.py", "params": {"risk": 0.3}}, matches=20, limits={"move": 9}
    )
    output = (run.path / "output" / "counter.0.log").read_text()
    assert "thinking aloud" in output
    for match in run.matches():
        seat, record = match["bots"].index("counter"), run.record(match["id"])
        notes = [json.loads(note.text) for note in record.notes]
        assert [note[0] for note in notes] == list(range(1, len(notes) + 1))
        assert notes[0][1:5] == [seat, "balloon-cup", {"risk": 0.3}, 9]
        assert 0 < notes[0][5] < notes[-1][5]
        assert f"ranked {match['ranks'][seat]} after {len(record.events)}\n" in output


@pytest.mark.slow
def test_an_exception_costs_one_match_and_keeps_the_process(here):
    (here / "picky.py").write_text(
        "from tourney.sdk import run_batch\n"
        "print('started')\n"
        "def choose_all(views, matches):\n"
        "    assert all(match.seed % 3 for match in matches), 'unlucky seed'\n"
        "    matches[0].note('é' * 5000)\n"
        "    return [view.legal_moves[0] for view in views]\n"
        "run_batch(choose_all)\n"
    )
    batched = play("batched", "random", "picky.py", matches=30, limits={"move": 30})
    alone = play("alone", "random", "picky.py", matches=30, limits={"open_matches": 1})
    assert batched.matches() == alone.matches()
    faults = faults_of(batched, "picky")
    assert 0 < len(faults) < 30
    assert all("unlucky seed" in fault["detail"] and "_answering" not in fault["detail"] for fault in faults)
    assert (batched.path / "output" / "picky.0.log").read_text().count("started") == 1


def test_a_bot_started_by_hand_says_what_to_do(here):
    done = subprocess.run([sys.executable, "-m", "tourney_bots", "greedy"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "--attach" in done.stderr


def test_the_sdk_imports_nothing_but_grpc_and_protobuf():
    loaded = modules_after("import tourney.sdk._connection; from tourney.sdk import *")
    assert not {"numpy", "click", "pydantic", "rich", "psutil", "sqlite3"} & loaded


def test_only_a_bot_that_uses_the_forward_model_loads_the_engine():
    assert "tourney.engine.registry" not in modules_after("from tourney.sdk import run")
    assert "tourney.engine.registry" in modules_after("from tourney.sdk import sample")


def modules_after(code):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix sockets")
@pytest.mark.parametrize("read_bytes", [1, 7, 1000])
def test_messages_on_the_socket_are_whole_however_their_bytes_are_read(read_bytes, monkeypatch):
    monkeypatch.setattr(_connection, "_READ_BYTES", read_bytes)
    messages = [b"first", b"", b"x" * 300, b"last"]
    referee, bot = socket.socketpair()
    with bot:
        with referee:
            referee.sendall(b"".join(map(framed, messages)))
        assert list(_connection._messages(bot)) == messages


def test_the_move_returned_is_played_though_the_bot_sorts_its_view(here):
    (here / "sorter.py").write_text(
        "from tourney.sdk import run\n"
        "def choose(view, depth=2):\n"
        "    view.legal_moves.sort(key=lambda move: depth * move.total, reverse=True)\n"
        "    return view.legal_moves[0]\n"
        "run(choose)\n"
    )
    moves = [m for m in play("run", "greedy", "sorter.py", games="pickomino").moves() if m["bot"] == "sorter"]
    assert any(move["index"] for move in moves)
    for move in moves:
        assert move["move"]["total"] == max(other["total"] for other in move["view"]["legal_moves"])


def test_events_that_were_not_asked_for_are_an_error_and_not_an_empty_list():
    def choose(view, match):
        return len(match.events)

    assert "events=True" in Asked(choose).open({})[0].error
    assert Asked(choose, events=True).open({})[0].HasField("index")


def test_a_bot_with_an_end_says_that_it_is_done_before_it_thinks_again():
    calls = []

    class Plain:
        def choose(self, view):
            calls.append("choose")
            return 0

    class Saver(Plain):
        def end(self, result):
            calls.append("end")

    next_match = {"starts": [{"match_id": 3}], "observations": [{"id": 3, "match_id": 3}]}
    for bot_class, expected in [(Plain, ["choose", 0]), (Saver, ["end", 2, "choose", 0])]:
        bot = Asked(bot_class)
        bot.open({}, {})
        calls.clear()
        for reply in bot.replies(ends=[{"match_id": 1}, {"match_id": 2, "abandoned": True}], **next_match):
            calls.append(reply.ends_done)
        assert (calls, bot.hello.ignores_ends) == (expected, bot_class is Plain)
