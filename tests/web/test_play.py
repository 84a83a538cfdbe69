"""`tourney play`: whole matches by clicking, against real bots."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.store.making import cli, config_of, play, store
from tests.web.helpers import fetch, origin_of, served
from tests.web.playing import REPLAY, click_through, open_at_full_pace, shell_bot, stored_match
from tourney.config.model import Limits
from tourney.model import Fixture
from tourney.store import RunReader, find_run

# Seeds whose matches take the person few clicks. Any other would do.
SHORT_BALLOON_CUP, SHORT_PICKOMINO = 19, 187


def news_with(address, key):
    news = {"edition": 0, key: None}
    while not news[key]:
        _, news = fetch(address, f"/data/seat?edition={news['edition']}&frames=0")
    return news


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
