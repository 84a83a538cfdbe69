"""An entrant uploads and goes back from a phone."""

import pytest
from playwright.sync_api import expect

from tests.league.serving import address_of, event, packed, served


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
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
