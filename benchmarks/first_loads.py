"""Opens pages in Chromium, and measures the CPU time of the browser and the server until they are shown."""

import shutil
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from tourney.process.side_process import SideProcess
from tourney.store import RunReader
from tourney.store.uploads import Uploads
from tourney.web import event_app, server
from tourney.web.live import LiveRun

_PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


@contextmanager
def chromium() -> Iterator[Page]:
    if not (executable := shutil.which("chromium") or shutil.which("chromium-browser")):
        sys.exit("chromium is not on PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
        page = playwright.chromium.launch(executable_path=executable, args=quiet).new_page()
        page.set_default_timeout(0)
        yield page


def load(page: Page, address: str, shown: str = "#match-list table") -> float:
    """Return the CPU time of this process and all below it, until the element `shown` has been painted."""
    before = _cpu_by_process()
    page.goto(address)
    page.wait_for_selector(shown)
    page.evaluate(_PAINTED)
    spent = sum(seconds - before.get(pid, 0) for pid, seconds in _cpu_by_process().items())
    page.goto("about:blank")
    return spent


def load_viewed(page: Page, folder: Path, path: str, shown: str) -> float:
    """Load a page of a new `tourney view`."""
    with RunReader(folder) as reader, server.serving(LiveRun(reader).routes(), 0) as served:
        return load(page, served.address + path, shown)


def load_served(page: Page, league: Path, site: Path, path: str) -> float:
    """Load a page from the web server of `tourney serve`, while no match is played."""
    Uploads(league).folder.mkdir(exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with SideProcess(
            partial(event_app.serve, league, site, listener.fileno(), None), [listener.fileno()]
        ):
            page.goto(f"{origin}/nothing")  # This waits for the server's start.
            return load(page, f"{origin}/{path}")


def _cpu_by_process() -> dict[int, float]:
    seconds = {0: time.process_time()}
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds[process.pid] = sum(process.cpu_times()[:2])
    return seconds
