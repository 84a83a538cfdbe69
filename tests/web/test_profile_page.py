"""A bot's profile and its metrics in Chromium."""

import pytest
from playwright.sync_api import expect

import tourney
from tests.runner.playing import play
from tests.store.making import cli
from tests.support import ROOT
from tests.web.helpers import HOSTILE, served

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    out = tmp_path_factory.mktemp("profile") / "run"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(out.parent)
        bot = {"name": "weak", "script": str(ROOT / "examples" / "weak_spots.py")}
        return play(out, bot, "planner", games=["pickomino"]).path


def test_a_mistake_leads_to_its_move_and_the_graph_of_the_metrics(page, measured, tmp_path):
    cli("profile", measured, "--bot", "weak", "--out", tmp_path / "weak.html")
    page.goto((tmp_path / "weak.html").as_uri())
    expect(page.locator(".finding")).to_contain_text("It loses most by")
    page.set_viewport_size({"width": 320, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    link = page.locator(".examples a").first
    match, number = (int(word.strip(",")) for word in link.inner_text().split()[1::2])
    link.click()

    own = [move for move in tourney.open_run(measured).moves() if move["match"] == match and move["metrics"]]
    (metrics,) = [move["metrics"] for move in own if move["move_number"] == number]
    expect(page.locator(".decision h2")).to_contain_text(f"Move {number}")
    expect(page.locator(".metric-list dd")).to_have_text([f"{value:g}" for value in metrics.values()])
    page.get_by_label("Metric", exact=True).select_option(label="tiles left (weak)")
    expect(page.locator(".metrics .cursor")).to_have_text(f"{metrics['tiles left']:g}")
    assert page.locator(".metrics .dots").get_attribute("d").count("M") == len(own)

    page.goto(f"{(tmp_path / 'weak.html').as_uri()}#match={match}&move={number}&seat={1 - own[0]['seat']}")
    expect(page.locator(".metrics > *, .metric-list")).to_have_count(0)
    expect(page.locator(".decision h2")).to_contain_text(f"Move {number}")


@pytest.mark.slow
def test_the_viewer_links_to_each_profile_and_names_stay_text(page, run):
    with served("view", run) as address:
        page.goto(address)
        page.locator("a[href^='profile']", has_text=HOSTILE).first.click()
        expect(page.locator("h1")).to_have_text(HOSTILE)
        expect(page.locator(".finding")).to_contain_text(f"{HOSTILE} scores")
        assert page.evaluate("window.hit") is None
        expect(page.locator("#match-list tbody th")).to_contain_text(["1", "2"])
        expect(page.locator("#match-list tbody tr")).to_have_count(2)
        page.goto(address)
