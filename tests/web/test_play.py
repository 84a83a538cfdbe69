"""`tourney play`: whole matches by clicking, and the moves that a match seldom offers."""

import json
from queue import SimpleQueue

import pytest
from playwright.sync_api import expect

from tests.games.playing import at_random, positions, rules_of
from tests.store.making import cli, entry
from tests.web.helpers import fetch, served
from tourney.game import _registry as games
from tourney.game._chance import DealRng
from tourney.v1.session_pb2 import RefereeMessage
from tourney.web.human_seat import HumanSeat
from tourney.web.server import serving

REPLAY = "a:text('Watch the replay')"
# Seeds whose matches take the person few clicks. Any other would do.
SHORT_BALLOON_CUP, SHORT_PICKOMINO = 19, 187
# Finds the middle of what a hasty person would click next, once it is their turn; "over" after the match.
NEXT_CLICK = """async (choices) => {
  const table = document.querySelector(".table");
  for (;;) {
    if (document.querySelector(".standings")) return "over";
    const piece = choices.map((choice) => [...document.querySelectorAll(choice)].at(-1)).find(Boolean);
    const box = piece?.getBoundingClientRect();
    if (box) return [box.x + box.width / 2, box.y + box.height / 2];
    await new Promise((wake) => new MutationObserver(wake).observe(table, { childList: true }));
  }
}"""


def click_through(page, choices, most=1000):
    for _ in range(most):
        found = page.evaluate(NEXT_CLICK, choices)
        if found == "over":
            return
        page.mouse.click(*found)


def open_at_full_pace(page, address):
    page.goto(address)
    page.get_by_label("Opponents\N{RIGHT SINGLE QUOTATION MARK} pace").select_option("Instant")


def stored_match():
    [match] = map(json.loads, cli("matches", "last", "--format", "jsonl").stdout.splitlines())
    cli("verify", "last")
    return match


@pytest.mark.slow
def test_a_whole_match_of_balloon_cup_with_no_hidden_card_sent(page, here):
    choices = ["button.side", ".actions button", "button.card"]
    answers = []

    def keep(response):
        if "data/seat" in response.url:
            answers.append(response)

    with served("play", "balloon-cup", "greedy", "--seat", 1, "--seed", SHORT_BALLOON_CUP) as address:
        open_at_full_pace(page, address)
        click_through(page, choices, most=6)
        expect(page.get_by_role("status")).to_have_text("Your move")
        assert "wait for the end" in fetch(address, "/data/replay?id=1")[1]
        widths = page.locator(".hand svg").evaluate_all("cards => cards.map((card) => card.clientWidth)")
        assert len(set(widths)) == 1, "a card that can be clicked keeps its size"
        before = page.locator(".table").inner_html(), page.locator(".log").inner_text()
        page.goto("about:blank")
        page.on("response", keep)
        page.goto(address)
        expect(page.get_by_role("status")).to_have_text("Your move")
        assert (page.locator(".table").inner_html(), page.locator(".log").inner_text()) == before
        click_through(page, choices)
        page.remove_listener("response", keep)
        frames = [frame for answer in answers for frame in answer.json()["frames"]]
        page.click(REPLAY)
        expect(page.locator(".counter")).to_contain_text("Move 1 of")

    match = stored_match()
    assert (match["bots"], match["ending"], match["faults"]) == (["greedy", "human"], "finished", [])
    draws = [event for frame in frames for event in frame["events"] if "drew_card" in event]
    assert {(event["seat"], "card" in event["drew_card"]) for event in draws} == {(0, False), (1, True)}
    assert {words for frame in frames for words in frame["words"] if "greedy draws" in words} <= {
        "greedy draws a card.",
        "greedy draws a card. The deck is empty, so the discard pile is shuffled to replace it.",
    }
    assert [view["seat"] for frame in frames for view in frame["changes"] if "seat" in view] == [1]


@pytest.mark.slow
def test_a_whole_match_of_pickomino_for_three(page, here):
    arguments = ["pickomino", "greedy", "greedy", "--rule", "short=true", "--seed", SHORT_PICKOMINO]
    with served("play", *arguments) as address:
        open_at_full_pace(page, address)
        page.get_by_role("button", name="Rules").click()
        expect(page.get_by_role("dialog")).to_contain_text("turned face down for good.")
        page.keyboard.press("Escape")
        click_through(page, ["button.tile", ".actions button:first-of-type", "button.die"])
        shown = page.locator(".standings li").all_inner_texts()
    match = stored_match()
    assert (match["bots"], match["ending"]) == (["human", "greedy", "greedy-2"], "finished")
    for name, score in zip(["You", *match["bots"][1:]], match["scores"], strict=True):
        assert any(line.split()[2:4] == [name, str(score)] for line in shown)


def test_a_match_that_is_broken_off_leaves_no_run(here):
    with served("play", "pinata", "random", code=130) as address:
        _, news = fetch(address, "/data/seat?edition=0&frames=0")
        move = f"/data/move?turn={news['turn']['id']}&index="
        own = {"Origin": address.rstrip("/")}
        assert fetch(address, f"{move}0", "POST")[0] == 403
        assert fetch(address, f"{move}999", "POST", **own) == (
            400,
            "That is not a legal move. Reload the page.",
        )
        assert fetch(address, f"{move}0", "POST", **own)[0] == 200
        assert fetch(address, f"{move}0", "POST", **own) == (400, "That turn is over. Reload the page.")
    assert list(here.glob("runs/play*")) == []


def test_a_bot_that_forfeits_before_the_person_moves_ends_the_match(here):
    (here / "broken.py").write_text("from tourney.sdk import run\nrun(lambda view: 1 / 0)\n")
    with served("play", "pickomino", "broken.py", "--seat", 1) as address:
        news = {"edition": 0, "result": None}
        while not news["result"]:
            _, news = fetch(address, f"/data/seat?edition={news['edition']}&frames=0")
        assert (news["result"]["ranks"], news["result"]["ending"]) == ([2, 1], "forfeit")
        assert news["frames"][0]["changes"][0]["grill"] == list(range(21, 37))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("pinata random random", "name 1 bot to play pinata against, not 2"),
        ("pickomino random --seat 2", "Give a --seat from 0 to 1"),
        ("pickomino random --rule short", "OPTION=VALUE"),
        ("pickomino random --rule shrot=true", "short"),
        ("pikomino random", "pickomino"),
        ("pickomino gredy", "greedy"),
    ],
)
def test_bad_arguments_are_refused(here, arguments, words):
    assert words in cli("play", *arguments.split(), code=2).stderr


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
    seat = HumanSeat(entry("balloon-cup"), ["human", "bot"], 0, 1, sent.put)

    def offer(action, trade="bag"):
        view = view_offering(action, trade)
        seat.hear(RefereeMessage(observations=[{"id": 1, "balloon_cup": view}]))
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
