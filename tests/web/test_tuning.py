"""The page of a tuning."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.support import tourney
from tests.tuning.throwing import KEPT
from tests.web.helpers import serving
from tourney.store.lock import locked
from tourney.web.tuning import routes

pytestmark = pytest.mark.slow


def test_the_report_shows_each_path_and_keeps_names_as_text(here, page):
    shutil.copytree(KEPT, here / "kept")
    settings = here / "kept" / "tuning.json"
    settings.write_text(settings.read_text().replace('"idle"', '"<img src=x>"'))
    tourney("report", "kept")
    page.goto((here / "kept" / "report.html").as_uri())
    expect(page.locator("#verdict")).to_contain_text("The tuned thrower is stronger")
    expect(page.locator("#effects tbody tr").first).to_contain_text("points")
    expect(page.locator("#effects tr", has_text="<img src=x>")).to_contain_text("not shown")
    expect(page.locator("#paths .line")).to_have_count(3)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_served_page_follows_a_tuning_that_is_going_on(here, page):
    shutil.copytree(KEPT, here / "kept")
    (here / "kept" / "generations.jsonl").unlink()
    with serving(routes(here / "kept")) as address:
        with locked(here / "kept"):
            page.goto(address)
            expect(page.locator("header")).to_contain_text("Running")
            expect(page.locator("#verdict")).not_to_contain_text("resume")
        expect(page.locator("header")).to_contain_text("Incomplete")
        expect(page.locator("#verdict")).to_contain_text("tourney resume")
        shutil.copy(KEPT / "generations.jsonl", here / "kept")
        expect(page.locator("#verdict")).to_contain_text("is stronger")
