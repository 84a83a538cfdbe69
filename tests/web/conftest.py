import asyncio
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.store.making import cli
from tests.web.helpers import showcase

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
# The pages pause between frames and between questions, which no test need wait for.
HURRY = "const later = setTimeout; window.setTimeout = (act, ms) => later(act, ms / 5);"
# Reports of all tests share an origin, and a port may be used twice.
FORGET = "() => { try { sessionStorage.clear(); localStorage.clear(); } catch {} }"


@pytest.fixture(scope="session")
def window():
    """One page for all tests, since a new one costs more than most of them; and Playwright's event loop."""
    if not (executable := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=QUIET)
        page = browser.new_page(reduced_motion="reduce")
        page.set_default_timeout(PATIENCE_MS)
        page.add_init_script(HURRY)
        loop = asyncio.get_running_loop()
        yield page, loop
        asyncio._set_running_loop(loop)
        browser.close()


@pytest.fixture
def page(window):
    """A page that fails its test on a script's error, and on any request beyond its own file or server."""
    page, loop = window
    asyncio._set_running_loop(loop)
    page.set_viewport_size({"width": 1000, "height": 760})
    page.emulate_media(color_scheme="light")
    errors, requests = [], []
    listeners = {
        "pageerror": lambda error: errors.append(error),
        "console": lambda message: "Content Security" in message.text and errors.append(message.text),
        "request": lambda request: requests.append(request.url),
    }
    for event, listener in listeners.items():
        page.on(event, listener)
    yield page
    own = page.url.partition("#")[0]
    page.evaluate(FORGET)
    page.unroute_all(behavior="ignoreErrors")
    page.goto("about:blank")
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    # Playwright leaves its loop marked as running, which would break asyncio.run in other tests.
    asyncio._set_running_loop(None)
    assert not errors
    assert [url for url in requests if not url.startswith((own, "data:"))] == []


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    return showcase(tmp_path_factory.mktemp("web") / "run")


@pytest.fixture(scope="session")
def report(run):
    cli("report", run, "--private", "--out", run / "report.html")
    return run / "report.html"
