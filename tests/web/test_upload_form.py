"""An entrant uploads and goes back from a phone."""

import pytest
from playwright.sync_api import expect

from tests.league.serving import address_of, ask, event, form, packed, served, verdict
from tests.runner.playing import wait_until

FAULTY = b"from tourney.sdk import run\nrun(lambda view: 1 / 0)\n"


@pytest.mark.slow
def test_the_form_works_at_a_phones_size(here, sandbox, page):
    event(deadline="2999-03-01T17:00+09:00")
    page.set_viewport_size({"width": 360, "height": 740})
    with served():
        page.goto(address_of("Ann Lee"))
        for content, words in [(packed(9), "plays as Ann Lee@1"), (packed(2), "@2"), (b"?", "is refused")]:
            page.get_by_label("Your bot").set_input_files(
                {"name": "bot.zip", "mimeType": "", "buffer": content}
            )
            page.get_by_role("button", name="Upload", exact=True).click()
            expect(page.locator(".upload").first).to_contain_text(words)
        page.get_by_role("button", name="Go back to it").click()
        expect(page.locator(".upload").first).to_contain_text("Ann Lee@1 plays again.")
        expect(page.locator(".upload time").first).to_contain_text("UTC+09:00")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.slow
def test_a_page_says_why_a_version_is_retired_and_profiles_the_one_that_plays(here, sandbox, page):
    event(deadline="2999-03-01T17:00+09:00", matches=4)
    with served() as server:
        address = address_of("Ann Lee")
        page.goto(address)
        expect(page.get_by_role("heading", name="Matches")).to_have_count(0)
        verdict("Bo Ray", form(packed(2)))
        verdict("Ann Lee", form(packed(9)))
        wait_until(lambda: "@1 scores" in ask(address)[1])
        verdict("Ann Lee", form(FAULTY, 'name="file"; filename="bot.py"'))
        wait_until(lambda: ">retired</span>" in ask(address)[1])
        page.reload()
        expect(page.locator(".upload").first).to_contain_text("That version is retired. Ann Lee@1 plays on.")
        expect(page.locator(".upload pre")).to_contain_text("finished none")
        expect(page.locator(".finding")).to_contain_text("@1 scores")
        public = ask(server.address)[1]
    assert "2999-03-01 17:00 UTC+09:00" in public
    assert "tourney ratings" not in public
