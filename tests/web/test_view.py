"""`tourney view`: its server, and its page."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from playwright.sync_api import expect

from tests.store.making import bare, cli, config_of, entry, play, round_robin, store
from tests.web.helpers import fetch, origin_of, served, serving, viewing
from tourney.model import Fault, Fixture
from tourney.store import RunWriter
from tourney.web import server


@pytest.fixture(scope="module")
def played():
    return round_robin(3, 40, lambda one, other: 1 if one == 0 else 0 if other == 0 else 0.5)


@pytest.fixture(scope="module")
def address(tmp_path_factory, played):
    run = store(tmp_path_factory.mktemp("view") / "run", config_of(("ann", "bob", "cy")), played)
    with viewing(run) as address:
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
        ("bot=&name=&only=", lambda result: True),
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


@pytest.mark.parametrize("path", ["/", "/data/overview", "/data/matches", "/data/ping", "/profile?bot=ann"])
def test_nothing_is_answered_without_the_secret(address, path):
    root, secret = origin_of(address), urlsplit(address).path.strip("/")
    assert len(secret) >= 32
    wrong = ["", secret[:-1], f"{secret}0", "0" * len(secret), "%C3%A9"]
    [(status, text)] = {fetch(f"{root}/{key}", path) for key in wrong}
    assert (status, secret in text) == (404, False)


def test_a_browser_is_started_with_an_address_that_works_once():
    browser = build_opener(ProxyHandler({}))
    with server.serving({"GET /": lambda _: "page"}) as (address, ticket):
        assert urlsplit(address).path.strip("/") not in ticket
        for way_in in (ticket, address.rstrip("/")):
            with browser.open(way_in) as response:
                assert (response.url, response.read()) == (address, b"page")
                assert response.headers["Content-Security-Policy"] == "frame-ancestors 'none'"
        assert fetch(ticket, "")[0] == 404


def test_the_server_stops_while_a_page_waits_for_news():
    asked, news = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        with serving({"GET /": lambda _: asked.set() or news.wait()}) as address:
            answer = pool.submit(fetch, address)
            asked.wait()
        assert answer.result()[0] == 503
        news.set()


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


def crashes(id_, bots, game=0):
    detail = "\n".join(f"line {number} of match {id_}" for number in range(60))
    return bare(id_, bots, deal=id_, game=game, ending="forfeit", faults=(Fault(1, "crash", detail),))


@pytest.mark.slow
def test_updates_leave_the_reader_where_they_are(page, tmp_path):
    config = config_of(("ann", "bob", "cy", "di"), [entry(), entry("pinata")])
    first = [crashes(1, (0, 1)), *(bare(id_, deal=id_) for id_ in range(2, 31))]
    run = store(tmp_path / "run", config, first, total=99)

    def moved_by(locator, *played):
        before = locator.bounding_box()["y"]
        with RunWriter.open(run) as writer:
            writer.add(played)
        expect(page.locator("#overview")).to_contain_text(f"Incomplete: {played[-1].result.id} of")
        return abs(locator.bounding_box()["y"] - before)

    with viewing(run) as address:
        page.goto(address)
        expect(page.locator(".ratings")).to_be_visible()
        row = page.locator("#match-list tbody tr").nth(9)
        row.evaluate("row => row.scrollIntoView({ block: 'center' })")
        assert moved_by(row, crashes(31, (0, 2)), bare(32, game=1)) <= 1

        page.locator("#faults summary .tag").first.click()
        detail = page.locator("#faults pre").first
        detail.evaluate("pre => { pre.scrollTop = 200; getSelection().selectAllChildren(pre); }")
        assert moved_by(detail, crashes(33, (0, 3)), crashes(34, (2, 3), game=1)) <= 1
        kept = "pre => [pre.scrollTop, String(getSelection()).slice(0, 6), document.activeElement.localName]"
        assert detail.evaluate(kept) == [200, "line 0", "summary"]

        top = detail.bounding_box()["y"]
        page.reload()
        page.wait_for_function("() => scrollY > 0")
        expect(detail).to_be_visible()
        assert detail.bounding_box()["y"] == pytest.approx(top, abs=1)


@pytest.mark.slow
def test_luck_that_is_measured_after_the_last_match_is_shown_and_explained(page, tmp_path):
    played = round_robin(2, 10, lambda one, other: 1 - one)
    run = store(tmp_path / "run", config_of(("alphabot_v1", "alphabot_v2")), played)
    page.set_viewport_size({"width": 360, "height": 740})
    with viewing(run) as address:
        page.goto(address)
        expect(page.locator(".ratings")).to_contain_text(">next")
        expect(page.locator(".no-luck")).to_have_count(0)
        for luck in (0.01, 0.03):
            with RunWriter.open(run) as writer:
                writer.set_luck({r.id: [-luck if bot else luck for bot in r.bots] for r, _ in played})
            expect(page.locator("td.no-luck").first).to_have_text(
                re.compile(rf"{100 - 100 * luck:.1f}% \(\d")
            )
        expect(page.locator("td.no-luck").first).to_be_visible()
        expect(page.locator(".game")).to_contain_text("with its 95% range in points")


@pytest.mark.slow
def test_no_name_is_cut_short_on_a_phone(page, tmp_path):
    names = [f"a_bot_with_a_name_that_is_far_too_long_for_one_line_v{number}" for number in (1, 2)]
    config = config_of(names, [entry("balloon-cup")])
    run = store(tmp_path / "run", config, [play(config, Fixture(1, 0, 0, (0, 1)), {4: ("crash", "gone")})])
    cut = """names => names.filter((name) => {
      const range = new Range();
      range.selectNodeContents(name);
      const { left, right } = range.getBoundingClientRect();
      return left < 0 || right > Math.min(innerWidth, name.getBoundingClientRect().right) + 1;
    }).length"""
    page.set_viewport_size({"width": 360, "height": 740})
    with viewing(run) as address:
        for end, last in (("", ".ratings"), ("#match=1", ".board")):
            page.goto(address + end)
            expect(page.locator(last)).to_be_visible()
            assert page.locator(".name:visible").count() > 4
            assert page.locator(".name:visible").evaluate_all(cut) == 0
            assert page.evaluate("document.documentElement.scrollWidth") == 360


@pytest.mark.slow
def test_filters_work_together_and_outlast_a_reload_with_the_theme(page, address, played):
    page.goto(address)
    page.get_by_label("From match").fill("100")
    page.get_by_label("Bot", exact=True).select_option("cy")
    page.get_by_label("Switch between light and dark").click()
    wanted = [f"▸ {result.id}" for result, _ in played if result.id >= 100 and 2 in result.bots]
    ids = page.locator("#match-list tbody th")
    expect(ids).to_have_text(wanted[:25])
    page.get_by_role("button", name="Later").click()
    expect(ids).to_have_text(wanted[25:50])
    page.reload()
    expect(ids).to_have_text(wanted[25:50])
    expect(page.get_by_label("From match")).to_have_value("100")
    expect(page.get_by_label("Bot", exact=True)).to_have_value("cy")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


@pytest.mark.slow
def test_a_page_takes_nothing_from_a_later_server_on_its_port(page, tmp_path, played):
    own = store(tmp_path / "own", config_of(("ann", "bob", "cy")), played)
    other = store(tmp_path / "other", config_of(("xia", "yul", "cy"), name="other"), played)
    trouble = page.locator("#trouble")
    with viewing(own) as address:
        page.goto(address)
        expect(page.locator(".ratings")).to_contain_text("ann")
        page.route("**/data/*", lambda route: route.abort())
        page.get_by_label("From match").fill("200")
        expect(trouble).to_contain_text("does not answer")
        page.unroute("**/data/*")
        expect(page.locator("#match-list tbody th").first).to_contain_text("200")
        expect(trouble).to_be_hidden()
    with viewing(other, urlsplit(address).port):
        expect(trouble).to_contain_text("Open the address that tourney printed last")
        assert "xia" not in page.content()


@pytest.mark.slow
def test_a_profile_leads_to_its_bots_matches_and_back(page, run):
    with viewing(run) as address:
        page.goto(address)
        page.locator("#game-1").get_by_role("link", name="ann").click()
        expect(page.locator("h1")).to_have_text("ann")
        expect(page.get_by_label("Bot", exact=True)).to_have_value("ann")
        page.locator(".examples a").first.click()
        expect(page.locator(".costly h3")).to_have_text("Costliest moves of ann")
        page.go_back()
        page.locator(".heading a").click()
        expect(page.locator(".ratings").first).to_be_visible()
        expect(page.get_by_label("Bot", exact=True)).to_have_value("")


def test_an_answer_that_is_abandoned_by_a_stop_fails_in_silence(capsys):
    asked, closed, failing = threading.Event(), threading.Event(), []

    def slow(_):
        failing.append(threading.current_thread())
        asked.set()
        closed.wait()
        raise RuntimeError("the folder is closed")

    with ThreadPoolExecutor() as asker, serving({"GET /": slow}) as address:
        answer = asker.submit(fetch, address)
        asked.wait()
    closed.set()
    failing[0].join()
    assert (answer.result()[0], capsys.readouterr().err) == (503, "")
