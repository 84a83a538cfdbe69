"""`tourney serve` takes strangers' uploads, loses none, and tells nobody what is not theirs."""

import os
import re
import signal
import socket
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.league.picking import configure, needs_a_shell, picker
from tests.league.serving import address_of, ask, event, form, grades, packed, served, verdict
from tests.runner.playing import descendants, wait_until
from tests.store.making import cli
from tourney.store.lock import try_lock
from tourney.store.uploads import Uploads

pytestmark = needs_a_shell
slow = pytest.mark.slow
PAST = "2020-01-01T00:00Z"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--listen", "0.0.0.0:0"], "open to other machines"),
        (["--listen", "[::]:0"], "open to other machines"),
        (["--listen", "nowhere"], "Expected HOST:PORT"),
        (["--proxy", "http://games.example.org"], "https://"),
        (["--certificate", __file__], "needs both"),
        (["--certificate", __file__, "--key", __file__], "must be a PEM certificate"),
    ],
)
def test_it_refuses_to_send_addresses_in_the_clear(here, options, cause):
    assert cause in cli("serve", "no-league", *options, code=2).stderr


@pytest.mark.parametrize("keys", [{}, {"contest": True, "sandbox": False}])
def test_it_refuses_a_league_without_the_sandbox(here, keys):
    configure(**keys)
    assert "only in the sandbox" in cli("serve", "arena", "--listen", "127.0.0.1:0", code=2).stderr


@slow
def test_an_entrant_uploads_goes_back_and_is_late(here, sandbox):
    event(quota=4)
    with served() as server:
        wait_until(lambda: "Your alias" in ask(address_of("Ann Lee"))[1])
        assert verdict("Ann Lee", form(packed(9))) == "It plays as Ann Lee@1."
        assert "It has no entry" not in ask(address_of("Ann Lee"))[1]
        refused = verdict("Ann Lee", form(b"import nothing_such", 'name="file"; filename="../../my bot.py"'))
        assert refused.startswith("It is refused. Ann Lee@1 plays on.") and "nothing_such" in refused
        assert str(here) not in refused and any((here / "arena/.uploads").glob("*/2/my_bot.py"))
        assert verdict("Ann Lee", form(packed(1, f"touch {here}/escaped"))) == "It plays as Ann Lee@2."
        assert verdict("Ann Lee", form(b"1", 'name="version"')) == "Ann Lee@1 plays again."
        assert "It plays as Ann Lee@2" not in ask(address_of("Ann Lee"))[1]
        assert "go back to version 1" in ask(address_of("Ann Lee"), form(b"1", 'name="version"'))[1]
        assert "is not a Python file" in verdict("<Red>", form(b"%PDF", 'name="file"; filename="a.pdf"'))
        assert verdict("<Red>", form(packed(4))) == "It plays as <Red>@1."

        event(quota=4, deadline=PAST)
        assert "It is late" in verdict("Ann Lee", form(packed(7)))
        assert "It is late" in verdict("Bo Ray", form(packed(6)))
        assert ask(address_of("Ann Lee"), form(packed(8)))[0] == 429
        assert ask(address_of("Ann Lee"), form(b"2", 'name="version"'))[0] == 403
        assert (grades()["Ann Lee"]["bot"], grades()["Bo Ray"]["rank"]) == ("Ann Lee@1", None)

        cli("admit", "arena", "bo ray", "-m", "a doctor's note")
        wait_until(lambda: grades()["Bo Ray"]["rank"] and "a doctor" in ask(server.address)[1])
        public = ask(server.address)[1]
        assert ">late</span>" in public and ">retired</span>" not in public
        admitted = ask(address_of("Bo Ray"))[1]
        assert "It plays as Bo Ray@1." in admitted and "It is late" not in admitted

        cli("ban", "arena", "bo ray", "-m", "x")
        assert not re.search("plays (as|on)", ask(address_of("Bo Ray"))[1].partition('id="grade"')[0])
        for body in (form(packed(5)), form(b"1", 'name="version"')):
            status, words = ask(address_of("Bo Ray"), body)
            assert status == 403 and "You are banned" in words
        cli("ban", "arena", "bo ray", "--undo", "-m", "x")
        server.send_signal(signal.SIGINT)
        server.communicate(timeout=100)
    assert server.returncode == 0 and not (here / "escaped").exists()
    rows = grades()
    assert [rows[name]["bot"] for name in ("Ann Lee", "Cy", "Di")] == ["Ann Lee@1", "<Red>@1", "<Red>@1"]
    assert [rows[name]["id"] for name in ("Ann Lee", "Bo Ray", "Cy", "Di")] == ["1", "2", "3", "4"]
    assert rows["Bo Ray"]["late"] and "Ann Lee@3 is late" in rows["Ann Lee"]["note"]
    assert rows["Bo Ray"]["alias"] in public and not re.search("Ann Lee|Bo Ray|Red&gt;", public)

    final = configure("final.yaml", bots=[{"league": "arena"}], matches=2)
    cli("run", final, "--out", "final")
    kept = ("id", "alias", "submitted", "late")
    for name, row in grades("final").items():
        assert [row[key] for key in kept] == [rows[name][key] for key in kept]

    event(sandbox=False)
    assert "only in the sandbox" in cli("league", "play", "arena", code=2).stderr


@slow
def test_strangers_learn_nothing_and_stop_nothing(here, sandbox):
    event()
    with served() as server, ExitStack() as idle:
        ann = address_of("Ann Lee")
        wrong = [f"private/{'0' * 32}.html", "private/", "private/index.html", "private/../../site.key", "x"]
        answers = {ask(server.address + path, body) for path in wrong for body in (None, form(packed(1)))}
        assert len(answers) == 1 and answers.pop()[0] == 404

        assert ask(ann, form(bytes(1_000_001)))[0] == 413
        assert ask(ann, iter([form(bytes(3_000_000))]))[0] == 413  # Its length is not told.
        for body in (form(b""), form(b"x", 'name="other"'), form(b"7", 'name="version"'), b"garbage"):
            assert ask(ann, body)[0] == 400
        assert ask(ann, packed(1), {})[0] == 400
        assert not Uploads(Path("arena")).of_entrant("Ann Lee")

        new = cli("address", "arena", "ann lee", "--replace").stdout.strip()
        assert new == address_of("Ann Lee") != ann
        assert [ask(ann)[0], ask(ann, form(packed(1)))[0], ask(new)[0]] == [404, 404, 200]

        place, body = urlsplit(new), form(packed(9))

        def connected(text):
            connection = idle.enter_context(socket.create_connection((place.hostname, place.port)))
            connection.sendall(text.encode())
            return connection

        head = f"Host: x\r\nContent-Type: multipart/form-data; boundary=edge\r\nContent-Length: {len(body)}"
        patient = connected(f"POST {place.path} HTTP/1.1\r\n{head}\r\nExpect: 100-continue\r\n\r\n")
        assert b"100 Continue" in patient.recv(1000)
        stalled = [connected("GET / HTTP/1.1\r\n") for _ in range(920)]
        assert verdict("Bo Ray", form(packed(3))) == "It plays as Bo Ray@1."
        patient.sendall(body)
        assert b"200 OK" in patient.recv(1000)
        with pytest.raises(ConnectionError):
            while stalled[0].send(b" "):
                pass
        wait_until(lambda: grades()["Ann Lee"]["rank"])


@slow
def test_an_acknowledged_upload_survives_a_kill(here, sandbox):
    event()
    with served() as server, try_lock(here / "arena/adding.lock"):  # So it cannot become a version yet.
        assert ask(address_of("Ann Lee"), form(packed(9)))[0] == 200
        children = descendants(server.pid)
        os.kill(server.pid, signal.SIGKILL)
        server.communicate(timeout=100)
        wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in children))
    assert "waits" in grades()["Ann Lee"]["note"]
    cli("league", "play", "arena")
    assert grades()["Ann Lee"]["rank"] == 1


@slow
def test_each_seeds_hash_is_public_before_its_matches(here):
    looks = f"grep -o 'SHA-256 [0-9a-f]*' {here}/site/index.html >> {here}/seen; echo 5"
    bots = ["random", {"name": "spy", "dir": "../" + picker("spy", 5)}]
    Path("spy/bot.sh").write_text(f"while read -r line; do {looks}; done\n")
    configure(contest=True, sandbox=False, bots=bots, schedule="round-robin", matches=12)
    cli("league", "play", "arena", "--site", "site")
    with closing(sqlite3.connect("arena/league.sqlite")) as database:
        hashes = {f"SHA-256 {row[0]}" for row in database.execute("SELECT seed_hash FROM runs")}
    assert len(hashes) > 1 and set(Path("seen").read_text().splitlines()) == hashes
    for text in (cli("verify", "arena").stdout, Path("site/index.html").read_text()):
        assert all(re.search(f"{each}, seed [0-9]+", text) for each in hashes)
