"""The page on which a person plays: its controls and its words, at a seat that the test drives."""

from contextlib import contextmanager
from queue import SimpleQueue

import pytest
from playwright.sync_api import expect

from tests.games.playing import at_random, positions, rules_of
from tests.store.making import config_of, entry, play, store
from tests.web.helpers import origin_of, persons_match, serving
from tests.web.playing import click_through, open_at_full_pace
from tourney.engine import registry as games
from tourney.engine.base import CHANCE
from tourney.engine.chance import DealRng
from tourney.engine.replay import Replay
from tourney.model import Fixture, unpack
from tourney.store import RunReader
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import RefereeMessage
from tourney.web.human_seat import HumanSeat, MatchSetup

# A seed with which the bot of `at_table` soon has to exchange cards.
EARLY_EXCHANGE = 167


def view_offering(action, trade):
    """A view of seat 0, from random play, in which such a move is legal."""
    game = games.get("balloon-cup")
    for seed in range(200):
        state = game.start(rules_of(game, {"trade": trade}), 2)
        for _ in positions(state, DealRng(seed, game.name, 0), at_random(seed)):
            view = game.view(state, 0)
            if any(move.HasField(action) for move in view.legal_moves):
                return view
    raise AssertionError(f"no {action} in random play")


@pytest.mark.slow
def test_exchanges_trades_claims_and_passes_are_offered(page):
    sent = SimpleQueue()
    seat = HumanSeat(MatchSetup(entry("balloon-cup"), ["human", "bot"], 0), sent.put)

    def offer(action, trade="bag"):
        view = view_offering(action, trade)
        seat.hear(
            RefereeMessage(
                steps=[{"view": view.SerializeToString()}], observations=[{"id": 1, "balloon_cup": view}]
            )
        )
        expect(page.get_by_role("status")).to_have_text("Your move")
        return view

    def chosen(view):
        expect(page.get_by_role("status")).not_to_have_text("Your move")
        return view.legal_moves[sent.get().index]

    with serving(seat.routes()) as address:
        page.goto(address)
        view = offer("exchange")
        page.locator("button.card").first.focus()
        for key in ["Enter", "Tab"] * 4:
            page.keyboard.press(key)
        expect(page.locator("button.card")).to_have_count(4)
        page.get_by_role("button", name="Exchange 4 cards").click()
        assert list(chosen(view).exchange.cards) == view.hand[:4]

        for action, trade, label in (
            ("trade", "bag", "Trade"),
            ("claim", "wild", "Claim"),
            ("decline", "wild", "Pass"),
        ):
            view = offer(action, trade)
            page.locator(".actions").get_by_role("button", name=label).first.click()
            assert chosen(view).HasField(action)


@contextmanager
def at_table(page, game="balloon-cup", seed=1):
    """Serve a seat at which the person, in seat 0, is asked again at once after each move.

    It gives the moves that were made. The other seat always makes its first legal move.
    """
    config, moves = config_of(("human", "bot"), [entry(game)], seed=seed), []

    def ask(move=None):
        if move:
            moves.append(move.index)
            match.play(move.index, 0)
        while match.to_move != 0:
            match.play(0, 0)
        engine = match.codec.game
        seat.hear(
            RefereeMessage(observations=[{"id": len(moves) + 1, engine.field: engine.view(match.state, 0)}])
        )

    seat = HumanSeat(MatchSetup(config.games[0], ["human", "bot"], 0), ask)
    match = persons_match(config, 0, seat.hear)
    ask()
    with serving(seat.routes()) as address:
        open_at_full_pace(page, address)
        expect(page.get_by_role("status")).to_have_text("Your move")
        yield moves


def expect_turn(page, lines):
    """Wait until the log is longer than so many lines, and the person may move."""
    expect(page.locator(".log li").nth(lines)).to_be_attached()
    expect(page.get_by_role("status")).to_have_text("Your move")


@pytest.mark.slow
def test_a_double_click_or_a_held_key_makes_one_move(page):
    with at_table(page) as moves:
        page.locator(".commentary summary").click()
        first = page.locator(".move-list button").first
        first.hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            expect_turn(page, 1)
        assert moves == [0]

        lines = page.locator(".log li").count()
        first.focus()
        for _ in range(2):
            page.keyboard.down("Enter")
            expect_turn(page, lines)
        page.keyboard.up("Enter")
        expect(first).to_be_focused()
        assert moves == [0, 0]


@pytest.mark.slow
@pytest.mark.parametrize("failure", ["move", "answer to the move", "seat"])
def test_a_request_that_fails_is_tried_again(page, failure):
    def fail(route):
        if failure == "answer to the move":
            route.fetch(headers={"Origin": origin_of(page.url)})
        route.abort()

    with at_table(page) as moves:
        # Each ping that fails shows the message again, which the answer to another request may have hidden.
        page.route("**/data/ping?*", lambda route: route.abort())
        page.route(f"**/data/{failure.split()[-1]}?*", fail, times=1)
        click_through(page, ["button.side", "button.card"], most=2)
        expect(page.get_by_role("alert")).to_contain_text("your match is safe")
        page.unroute("**/data/ping?*")
        expect_turn(page, 1)
        expect(page.get_by_role("alert")).to_be_hidden()
        assert len(moves) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "piece", "then"), [("balloon-cup", "card", "side"), ("pickomino", "die", "primary")]
)
def test_the_keyboard_goes_from_a_pick_straight_to_what_finishes_it(page, game, piece, then):
    with at_table(page, game) as moves:
        picked = page.locator(f"button.{piece}").first
        picked.focus()
        page.keyboard.press("Enter")
        expect(page.locator(f"button.{then}").first).to_be_focused()
        page.keyboard.press("Escape")
        expect(picked).to_be_focused()
        expect(page.locator(".picked")).to_have_count(0)
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        expect_turn(page, 1)
        expect(picked).to_be_focused()
        assert len(moves) == 1


@pytest.mark.slow
def test_the_page_speaks_to_the_person_and_shows_each_step_of_a_bot(page):
    page.set_viewport_size({"width": 375, "height": 667})
    with at_table(page, seed=EARLY_EXCHANGE):
        expect(page.locator(".caption")).to_have_text("The table is set.")
        page.get_by_label("pace").select_option("Fast")
        page.evaluate(
            """() => {
              const caption = document.querySelector(".caption");
              window.shown = [];
              const note = () => shown.push(caption.textContent);
              new MutationObserver(note).observe(caption, { childList: true });
            }"""
        )
        page.locator(".commentary summary").click()
        while "bot cannot place" not in (log := page.locator(".log").inner_text()):
            lines = page.locator(".log li").count()
            page.locator(".move-list button").first.click()
            expect_turn(page, lines)
        lines = page.locator(".log li").all_text_contents()
        assert [line for line in lines[1:] if line not in page.evaluate("shown")] == []
        assert not any("cannot place" in line and "bot places" in line for line in lines)
        assert ("You place" in log, "human" in page.locator("#stage").inner_text()) == (True, False)
        page.locator(".supply").scroll_into_view_if_needed()
        expect(page.locator(".caption")).to_be_in_viewport(ratio=1)


@pytest.mark.slow
def test_a_tie_break_and_the_grill_are_explained(page, tmp_path):
    for seed in range(500):
        config = config_of(("human", "bot"), [entry(short=True)], seed=seed)
        tied = play(config, Fixture(1, 0, 0, (0, 1)))
        if len(set(tied.result.scores)) == 1:
            break
    seat = HumanSeat(MatchSetup(config.games[0], ["human", "bot"], 0), print)
    match = persons_match(config, 0, seat.hear)
    for step in Replay(MatchRecord.FromString(unpack(tied.record))):
        if step.seat != CHANCE:
            match.play(match.legal_moves.index(step.choice), 0)
    with RunReader(store(tmp_path / "run", config, [tied])) as reader, serving(seat.routes()) as address:
        seat.finish(reader)
        page.goto(address)
        expect(page.locator(".reasons")).to_be_visible()
        highest = [max(map(int, page.locator(f".player.seat-{n} .tile").all_text_contents())) for n in (0, 1)]
        expect(page.locator(".reasons")).to_have_text(
            f"You and bot are level at {tied.result.scores[0]} worms, "
            f"so the highest tile decides: {highest[0]} against {highest[1]}."
        )
        expect(page.locator(".grill .legend")).to_have_text("Grill")
        page.get_by_role("button", name="Rules").click()
        expect(page.get_by_role("dialog")).to_contain_text("The grill is the row of tiles")
