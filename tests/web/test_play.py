"""`tourney play`: whole matches by clicking, and the moves that a match seldom offers."""

import json
from contextlib import contextmanager
from dataclasses import replace
from queue import SimpleQueue

import pytest
from playwright.sync_api import expect

from tests.games.playing import at_random, positions, rules_of
from tests.store.making import cli, config_of, entry, play, store
from tests.web.helpers import fetch, origin_of, persons_match, served, serving
from tourney.config.model import Limits
from tourney.engine import registry as games
from tourney.engine.base import CHANCE
from tourney.engine.chance import DealRng
from tourney.engine.replay import Replay
from tourney.model import Fixture, unpack
from tourney.store import RunReader, find_run
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import RefereeMessage
from tourney.web.human_seat import HumanSeat, MatchSetup

REPLAY = "a:text('Watch the replay')"
# Seeds whose matches take the person few clicks. Any other would do.
SHORT_BALLOON_CUP, SHORT_PICKOMINO = 19, 187
# A seed with which the bot of `at_table` soon has to exchange cards.
EARLY_EXCHANGE = 167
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


def news_with(address, key):
    news = {"edition": 0, key: None}
    while not news[key]:
        _, news = fetch(address, f"/data/seat?edition={news['edition']}&frames=0")
    return news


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
    with served("play", "pinata", "random", code=130, says="The match is dropped") as address:
        news = news_with(address, "turn")
        move = f"/data/move?turn={news['turn']['id']}&index="
        own = {"Origin": origin_of(address)}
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
        news = news_with(address, "result")
        assert (news["result"]["ranks"], news["result"]["ending"]) == ([2, 1], "forfeit")
        assert news["frames"][0]["changes"][0]["grill"] == list(range(21, 37))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("pinata random random", "name 1 bot to play pinata against, not 2"),
        ("pickomino random --seat 2", "Give a --seat from 0 to 1"),
        ("pickomino random --rule short", "OPTION=VALUE"),
        ("pickomino random --rule shrot=true", "short"),
        ("pickomino random --move-time soon", "--move-time: Expected a time"),
        ("pikomino random", "pickomino"),
        ("pickomino gredy", "greedy"),
    ],
)
def test_bad_arguments_are_refused(here, arguments, words):
    assert words in cli("play", *arguments.split(), code=2).stderr


def shell_bot(folder, script):
    folder.mkdir(exist_ok=True)
    (folder / "bot.yaml").write_text("protocol: stdio\ncommand: sh bot.sh\n")
    (folder / "bot.sh").write_text(script)


def test_a_person_has_no_clock_in_the_log(tmp_path):
    config = config_of(("human", "bot"), name="play-pickomino", limits=Limits(move=1e-6))
    person, bot = (replace(each, limits=config.limits) for each in config.bots)
    config = replace(config, bots=(replace(person, house=None, remote=True), bot))
    run = store(tmp_path / "run", config, [play(config, Fixture(1, 0, 0, (0, 1)), {30: ("crash", "")})])
    assert ["Slow:" in cli("log", run, 1, "--seat", seat).stdout for seat in (0, 1)] == [False, True]


@pytest.mark.slow
def test_a_crash_at_a_table_of_three_is_told_at_once(page, here):
    shell_bot(here / "frail", "read -r trial; echo 0; read -r line; echo my hidden cards >&2; exit 3")
    with served("play", "pickomino", "frail", "greedy", "--seat", 2, code=130) as address:
        assert "hidden cards" not in json.dumps(news_with(address, "turn"))
        page.goto(address)
        expect(page.locator(".notices")).to_have_text("frail crashes. A stand-in plays its seat at random.")
        expect(page.locator(".notices")).to_be_in_viewport()
        expect(page.get_by_role("status")).to_have_text("Your move")


@pytest.mark.slow
def test_the_page_outlives_a_bot_that_no_longer_starts_and_back_shows_the_same_match(page, here):
    bot, source = here / "broken.py", "from tourney.sdk import run\nrun(lambda view: 1 / 0)\n"
    bot.write_text(source)
    with served("play", "pickomino", "broken.py", "--seat", 1, "--seed", 5, "--move-time", "1m") as address:
        open_at_full_pace(page, address)
        page.click(REPLAY)
        expect(page.locator(".counter")).to_be_visible()
        first = page.locator(".log").inner_text()
        page.locator(".masthead a").click()
        bot.write_text("raise SystemExit('no_such_library')")
        page.get_by_role("button", name="Play again").click()
        expect(page.locator(".notices")).to_contain_text("no_such_library")
        bot.write_text(source)
        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_role("status")).to_have_text("You win by forfeit")
        assert page.locator(".log").inner_text() != first
        page.go_back()
        expect(page.locator(".counter")).to_be_visible()
        assert page.locator(".log").inner_text() == first
    with RunReader(find_run("last")) as reader:
        assert (reader.config.seed, reader.config.bots[0].limits.move) == (6, 60)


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
def test_a_forfeit_is_explained_and_the_person_may_play_again(page, here):
    (here / "broken.py").write_text("from tourney.sdk import run\nrun(lambda view: 1 / 0)\n")
    page.set_viewport_size({"width": 375, "height": 667})
    with served("play", "balloon-cup", "broken.py", "--seed", 5) as address:
        page.goto(address)
        hands = []
        for _ in range(2):
            if hands:
                page.get_by_role("button", name="Play again").dblclick()
            expect(page.get_by_role("status")).to_have_text("Your move")
            expect(page.locator(".log li")).to_have_count(1)
            hands.append(page.locator(".player.seat-0").inner_html())
            page.locator("button.card").first.click()
            page.locator("button.side").first.click()
            expect(page.get_by_role("status")).to_have_text("You win by forfeit")
            expect(page.locator(".reasons")).to_contain_text("broken gives up with an error after 1 move.")
            expect(page.locator(".result")).to_be_in_viewport(ratio=1)
            expect(page.locator(".result pre")).to_contain_text("ZeroDivisionError")
        assert hands[0] != hands[1]
        page.click(REPLAY)
        expect(page.locator(".costly h3")).to_have_text("Your costliest moves")
    assert len(list(here.glob("runs/play*"))) == 2
    assert stored_match()["ending"] == "forfeit"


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
