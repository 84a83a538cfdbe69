import asyncio
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.store.making import cli
from tests.web.making import showcase

# Without these, Chromium itself calls home.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PATIENCE_MS = 90_000


@pytest.fixture(scope="session")
def chromium():
    """The browser, and Playwright's event loop."""
    if not (executable := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=QUIET)
        loop = asyncio.get_running_loop()
        yield browser, loop
        asyncio._set_running_loop(loop)
        browser.close()


@pytest.fixture
def page(chromium):
    """A page that fails its test on a script's error, and on any request beyond its own file or server."""
    browser, loop = chromium
    asyncio._set_running_loop(loop)
    page = browser.new_page(viewport={"width": 1200, "height": 800}, reduced_motion="reduce")
    page.set_default_timeout(PATIENCE_MS)
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    own = page.url.partition("#")[0]
    page.context.close()
    # Playwright leaves its loop marked as running, which would break asyncio.run in other tests.
    asyncio._set_running_loop(None)
    assert not errors
    assert [url for url in requests if not url.startswith((own, "data:"))] == []


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    return showcase(tmp_path_factory.mktemp("web") / "run")


@pytest.fixture(scope="session")
def report(run):
    cli("report", run)
    return run / "report.html"
