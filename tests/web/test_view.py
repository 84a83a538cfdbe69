"""`tourney view`: its server, and its page."""

from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from tests.store.making import cli, config_of, entry, play, round_robin, store
from tests.web.helpers import fetch, served
from tourney.model import Fixture
from tourney.store import RunReader, RunWriter
from tourney.web.live import LiveRun
from tourney.web.server import serving


@pytest.fixture(scope="module")
def played():
    return round_robin(3, 40, lambda one, other: 1 if one == 0 else 0 if other == 0 else 0.5)


@pytest.fixture(scope="module")
def address(tmp_path_factory, played):
    run = store(tmp_path_factory.mktemp("view") / "run", config_of(("ann", "bob", "cy")), played)
    with RunReader(run) as reader, serving(LiveRun(reader).routes()) as address:
        yield address


def test_it_listens_on_loopback_alone(address):
    port = urlsplit(address).port
    listening = [each for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN]
    assert [each.laddr.ip for each in listening if each.laddr.port == port] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec_Fetch_Site": "cross-site"}, 403),
    ],
)
def test_it_answers_only_its_own_pages(address, headers, status):
    assert fetch(address, "/data/matches", **headers)[0] == status


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/../run.sqlite", 404, "no such page"),
        ("/data/replay?id=9999", 400, "has no match 9999"),
        ("/data/replay?id=1e3", 400, "must be a whole number"),
        ("/data/matches?bot=zed", 400, "'zed' is not one of this run's bots"),
    ],
)
def test_a_bad_question_gets_a_plain_answer(address, path, status, words):
    found, text = fetch(address, path)
    assert (found, words in text) == (status, True)


@pytest.mark.parametrize(
    ("query", "fits"),
    [
        ("", lambda result: True),
        ("bot=cy&name=pickomino", lambda result: 2 in result.bots),
        ("bot=bob&only=lost", lambda result: result.bots[result.ranks.index(2)] == 1),
        ("bot=ann&only=lost", lambda result: False),
        ("only=faults", lambda result: False),
    ],
)
def test_the_pages_of_a_filter_hold_each_match_once(address, played, query, fits):
    ids, start = [], 1
    while start:
        _, found = fetch(address, f"/data/matches?{query}&from={start}")
        ids += [row["id"] for row in found["rows"]]
        start = found["next"]
    assert ids == [result.id for result, _ in played if fits(result)]


def test_a_bug_is_not_taken_for_a_server_that_has_gone():
    with serving({"GET /": lambda _: 1 / 0}) as address:
        assert fetch(address) == (500, "tourney hit a bug: see the terminal.")


def test_a_port_that_is_taken_is_refused(address, run):
    port = urlsplit(address).port
    assert f"cannot listen on port {port}" in cli("view", run, "--port", port, "--no-browser", code=2).stderr


@pytest.mark.slow
def test_the_page_follows_a_run_as_it_grows(page, tmp_path):
    config = config_of(entries=[entry("balloon-cup")])
    run = store(tmp_path / "run", config, [], total=2)
    with served("view", run) as address:
        page.goto(address)
        expect(page.locator("#overview")).to_contain_text("Incomplete: 0 of 2")
        with RunWriter.open(run) as writer:
            writer.add([play(config, Fixture(1, 0, 0, (0, 1))), play(config, Fixture(2, 0, 0, (1, 0)))])
        expect(page.locator(".ratings tbody tr")).to_have_count(2)
        expect(page.locator("progress")).to_have_count(0)
        page.get_by_label("Replay of match 2").click()
        expect(page.locator(".board .hop")).to_have_count(4)
        page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
