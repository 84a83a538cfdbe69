"""Custom games in the browser: the plain board, a drawn one, and play."""

import re
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.game.writing import AUCTION, CONNECT_FOUR, HIGH_CARD, nim, randoms, run
from tests.store.making import cli
from tests.web.helpers import served, viewing
from tests.web.playing import click_through, open_at_full_pace, stored_match
from tourney.engine.base import CHANCE
from tourney.engine.replay import Replay
from tourney.store import RunReader

pytestmark = pytest.mark.slow

HOSTILE = """
def view(self, seat):
    return {"<img src=x onerror=alert(1)>": ["<script>alert(2)</script>", self.heap]}
def describe(self, step):
    return "<b>take</b>"
"""
HOSTILE_PICTURE = """
name = "drawn"
def draw(self, view):
    return '''<svg viewBox="0 0 9 9" onload="top.ran = 1"><script>top.ran = 2</script>
        <image href="http://127.0.0.1:9/seen.png"/><rect width="9" height="9"/></svg>'''
"""


def test_a_report_shows_plain_and_drawn_boards_and_runs_nothing_of_a_game(page, here):
    (here / "drawn").mkdir()
    games = [CONNECT_FOUR, HIGH_CARD, nim(here, HOSTILE), nim(here / "drawn", HOSTILE_PICTURE)]
    run(here, games=games, bots=randoms(3), matches=1)
    cli("report", "run")

    def show(game):
        match = cli("matches", "run", "--game", game, "--format", "csv").stdout.splitlines()[1].split(",")[0]
        page.goto("about:blank")
        page.goto(f"{(here / 'run' / 'report.html').as_uri()}#match={match}&move=3")

    show("connect-four")
    expect(page.locator(".custom td")).to_have_count(42)
    assert sorted(page.locator(".custom td").all_inner_texts())[-3:] == [".", "O", "X"]

    show("high-card")
    expect(page.locator(".custom img")).to_have_count(3)
    expect(page.get_by_role("heading", name="Chance to win", level=2)).to_be_visible()
    page.get_by_label("See").select_option("2")
    expect(page.locator(".custom img")).to_have_count(1)
    expect(page.locator(".caption")).to_contain_text("plays a card face down")

    show("nim")
    expect(page.locator(".custom")).to_contain_text("<script>alert(2)</script>")
    expect(page.locator(".caption")).to_contain_text("<b>take</b>")

    show("drawn")
    page.wait_for_function("() => document.querySelector('.custom img')?.naturalWidth > 0")
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize(
    ("game", "bots"), [(CONNECT_FOUR, 1), (HIGH_CARD, 2), (AUCTION, 2)], ids=["open", "cards", "no events"]
)
def test_a_person_plays_a_whole_match(page, here, game, bots):
    with served("play", game, *["random"] * bots, "--seat", 1, "--seed", 1) as address:
        open_at_full_pace(page, address)
        page.get_by_role("button", name="Rules").click()
        expect(page.get_by_role("dialog")).to_contain_text("rows: 6" if bots == 1 else ":")
        page.keyboard.press("Escape")
        click_through(page, [".offers button", "button.column"])
        page.get_by_role("link", name="Watch the replay").click()
        expect(page.get_by_role("heading", name="Match 1")).to_be_visible()
    assert stored_match()["ending"] == "finished"


@pytest.mark.parametrize(("game", "own"), [(CONNECT_FOUR, "O"), ("openspiel:connect_four", "o")])
def test_connect_four_is_played_by_its_columns(page, here, game, own):
    if game != CONNECT_FOUR:
        pytest.importorskip("pyspiel")
    page.set_viewport_size({"width": 360, "height": 740})
    columns, cells = page.locator("button.column"), page.locator(".grid tr:last-child td")
    middles = "all => all.map((each) => each.getBoundingClientRect()).map((box) => box.x + box.width / 2)"
    with served("play", game, "random", "--seat", 1, "--seed", 1, code=130) as address:
        open_at_full_pace(page, address)
        expect(columns).to_have_text(list("0123456"))
        assert columns.evaluate_all(middles) == pytest.approx(cells.evaluate_all(middles), abs=1)
        page.evaluate("scrollTo(0, 0)")
        place = columns.first.bounding_box()
        cells.nth(3).click()
        expect(page.locator(".disc")).to_have_count(3)
        expect(page.get_by_role("status")).to_have_text("Your move")
        expect(page.locator(".grid td:nth-child(4) .seat-1")).to_have_text(own)
        expect(page.locator(".custom h3")).to_contain_text(f"You are {own}")
        expect(page.locator(".fresh")).to_have_text("X", ignore_case=True)
        assert columns.first.bounding_box() == place
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        expect(page.locator(".custom dt:visible")).to_have_count(0)


def test_a_seat_sees_its_own_hand_its_own_moves_and_the_cards_turned_over(page, here):
    pytest.importorskip("pyspiel")
    run(here, games=[HIGH_CARD, {"game": "openspiel:kuhn_poker", "players": 3}], bots=randoms(3), matches=3)
    with RunReader(here / "run") as reader:
        cards, poker = (next(reader.results(game=game)) for game in (0, 1))
        first_round = [step.choice for step in Replay(reader.record(cards.id)) if step.seat != CHANCE][:3]
        names = [list(reader.record(each.id).bots) for each in (cards, poker)]
    with viewing(here / "run") as address:
        page.goto(f"{address}#match={cards.id}&move=4&seat=1")
        expect(page.locator(".custom h3 .name")).to_have_text([names[0][1]])
        picture = unquote(page.locator(".custom img").get_attribute("src"))
        assert re.findall(r">(\d)<", picture.split("Last round")[1].split("Face down")[0]) == first_round

        page.goto(f"{address}#match={poker.id}&seat=0")
        expect(page.locator(".log")).to_contain_text(re.compile(f"{names[1][0]} plays (Pass|Bet)"))
        expect(page.locator(".log")).not_to_contain_text(re.compile(f"Deal|{names[1][1]}"))
