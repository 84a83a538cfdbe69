"""The main paths in Firefox: a report's list and replay, a live view, and play."""

import os
import shutil

import pytest
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.store.making import bare, config_of, store
from tests.web.helpers import HOSTILE, NOTED_MOVE, served, viewing
from tourney.model import Fault
from tourney.store import RunWriter

pytestmark = pytest.mark.slow

# Without these, Firefox itself calls home. The pages are at 127.0.0.1, which needs no look-up.
QUIET = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
PATIENCE_SECONDS = 90


@pytest.fixture(scope="module")
def firefox():
    browser, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (browser and driver):
        pytest.skip("firefox or geckodriver is not on PATH")
    options = FirefoxOptions()
    options.binary_location = browser
    options.add_argument("-headless")
    for name, value in QUIET.items():
        options.set_preference(name, value)
    service = FirefoxService(driver, env={**os.environ, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"})
    with Firefox(options, service) as firefox:
        firefox.set_window_size(1280, 900)
        yield firefox


def find(firefox, selector, text=""):
    """Wait for an element that holds the text."""

    def found(_):
        return next(
            (each for each in firefox.find_elements("css selector", selector) if text in each.text), None
        )

    patience = WebDriverWait(firefox, PATIENCE_SECONDS, 0.05, [StaleElementReferenceException])
    return patience.until(found, f"no {selector} holds {text!r}")


def press(firefox, *keys):
    ActionChains(firefox).send_keys(*keys).perform()


def test_a_report_is_filtered_stepped_through_reloaded_and_presented(firefox, report):
    firefox.get(report.as_uri())
    Select(find(firefox, "[aria-label=Bot]")).select_by_value("ann")
    find(firefox, "#theme").click()
    theme = find(firefox, "html").get_attribute("data-theme")
    firefox.refresh()
    assert find(firefox, "[aria-label=Bot]").get_property("value") == "ann"
    assert find(firefox, "html").get_attribute("data-theme") == theme
    find(firefox, "[aria-label='Replay of match 1']").click()
    find(firefox, ".costly h3", "Costliest moves of ann")

    for label, value in (("See", ""), ("Speed", "1")):
        for key in (Keys.END, Keys.HOME, *[Keys.RIGHT] * (NOTED_MOVE - 1)):
            find(firefox, f"[aria-label={label}]").send_keys(key)
        assert find(firefox, f"[aria-label={label}]").get_property("value") == value
        assert find(firefox, ".note").text == HOSTILE
    find(firefox, "[aria-label=Start]").click()
    press(firefox, Keys.SPACE)
    find(firefox, "[aria-label=Pause]")
    press(firefox, Keys.SPACE)
    find(firefox, "[aria-label=Play]")
    caption = find(firefox, ".caption").text
    assert caption != "The table is set."
    firefox.refresh()
    find(firefox, ".caption", caption)

    find(firefox, "button", "Present").click()
    find(firefox, ".presentation .board")
    covered = (
        "const box = document.querySelector('.board').getBoundingClientRect(); return box.width / innerWidth"
    )
    assert 0.8 < firefox.execute_script(covered) <= 1
    find(firefox, "button", "Leave").click()
    find(firefox, "#stage h1", "Match 1")


def test_a_view_grows_around_the_reader(firefox, tmp_path):
    first = [bare(id_, deal=id_) for id_ in range(1, 31)]
    run = store(tmp_path / "run", config_of(("ann", "bob", "cy")), first, total=99)
    with viewing(run) as address:
        firefox.get(address)
        find(firefox, ".ratings")
        row = find(firefox, "[data-key=match-10]")
        top = "return arguments[0].getBoundingClientRect().top"
        before = firefox.execute_script(f"arguments[0].scrollIntoView({{ block: 'center' }}); {top}", row)
        with RunWriter.open(run) as writer:
            writer.add([bare(31, (0, 2), deal=31, faults=(Fault(1, "crash", "gone"),))])
        find(firefox, "#faults", "cy")
        assert firefox.execute_script(top, row) == pytest.approx(before, abs=1)
    find(firefox, "#trouble", "does not answer")


def test_a_match_is_played_by_mouse_and_keyboard(firefox, here):
    (here / "tires.py").write_text(
        "from tourney.sdk import run\nmoves = [0]\nrun(lambda view: moves.pop())\n"
    )
    with served("play", "balloon-cup", "tires.py", "--seed", 5) as address:
        firefox.get(address)
        find(firefox, "button.card").click()
        ActionChains(firefox).double_click(find(firefox, "button.side")).perform()
        find(firefox, ".caption", "tires places")
        find(firefox, "button.card").send_keys(Keys.ENTER)
        press(firefox, Keys.ENTER)
        find(firefox, "[role=status]", "You win by forfeit")
        find(firefox, ".reasons", "after 3 moves")
        find(firefox, "a", "Watch the replay").click()
        find(firefox, ".counter", "Move 1 of 3")
        firefox.get("about:blank")
