"""A report in Chromium, opened as a file."""

import re

import pytest
from playwright.sync_api import expect

from tests.store.making import cli
from tests.web.helpers import HOSTILE, NOTED_MOVE, replays_of, serving
from tourney.engine import registry as games
from tourney.engine.base import CHANCE
from tourney.engine.replay import Replay
from tourney.engine.review import mistakes
from tourney.reviews.cache import decisions
from tourney.store import RunReader
from tourney.v1.balloon_cup_pb2 import BalloonCupColour
from tourney.web.live import LiveRun
from tourney.web.replays import replay_of


def record_of(run, id_):
    with RunReader(run) as reader:
        return reader.record(id_)


def view_before(record, move, seat):
    replay = Replay(record)
    next(step for step in replay if step.seat != CHANCE and step.move_number == move)
    return replay.game.view(replay.state, seat)


def labels(locator):
    return locator.evaluate_all("pieces => pieces.map(piece => piece.ariaLabel)")


def spelled(cards):
    return [f"{BalloonCupColour.Name(card.colour).split('_')[-1].lower()} {card.value}" for card in cards]


def test_a_link_leads_to_a_move_as_all_or_as_one_seat_saw_it(page, run, report):
    record = record_of(run, 1)
    hands = [spelled(view_before(record, NOTED_MOVE, seat).hand) for seat in (0, 1)]
    page.goto(f"{report.as_uri()}#match=1&move={NOTED_MOVE}")
    expect(page.locator(".note")).to_have_text(HOSTILE)
    expect(page.locator(".commentary")).to_contain_text("Thought for 250 µs")
    [mover] = [seat for seat in (0, 1) if view_before(record, NOTED_MOVE, seat).legal_moves]
    expect(page.locator(".options li")).to_have_count(len(view_before(record, NOTED_MOVE, mover).legal_moves))
    assert [labels(page.locator(f".player.seat-{seat} .card")) for seat in (0, 1)] == hands

    page.get_by_label("See", exact=True).select_option(str(1 - mover))
    assert labels(page.locator(f".player.seat-{mover} .card")) == ["hidden card"] * 8
    assert labels(page.locator(f".player.seat-{1 - mover} .card")) == hands[1 - mover]
    expect(page.locator(".note, .options")).to_have_count(0)
    assert f"{record.bots[mover]} draws {hands[mover][0]}" not in page.locator(".log").inner_text()
    expect(page).to_have_url(re.compile(f"#match=1&move={NOTED_MOVE}&seat={1 - mover}$"))

    page.get_by_role("link", name="seats swapped").click()
    expect(page.locator("#stage h1")).to_have_text("Match 2")
    seat = 1 - mover
    assert labels(page.locator(f".player.seat-{seat} .card")) == spelled(view_before(record, 1, seat).hand)
    assert labels(page.locator(f".player.seat-{mover} .card")) == ["hidden card"] * 8


@pytest.mark.slow
def test_keys_buttons_and_the_graph_move_through_a_match(page, run, report):
    record = record_of(run, 2)
    counter, position = page.locator(".counter"), page.get_by_label("Position")
    page.goto(f"{report.as_uri()}#match=2")
    expect(counter).to_have_text(f"Move 1 of {len(record.thinking_us)}")
    page.keyboard.press("ArrowRight")
    expect(counter).to_contain_text("Move 2 of")
    page.keyboard.press("End")
    expect(page.locator(".commentary")).to_contain_text(f"{record.bots[list(record.ranks).index(1)]} wins")
    last = int(position.input_value())
    page.keyboard.press("Shift+ArrowLeft")
    expect(position).to_have_value(str(last - 10))
    position.fill(str(last - 3))
    page.get_by_label("Speed").select_option("8")
    page.get_by_label("Play", exact=True).click()
    expect(counter).to_have_text("End")
    position.fill("0")
    expect(counter).to_contain_text("Move 1 of")

    worst = mistakes(decisions(record, [list(record.ranks).index(2)]))[0]
    page.locator(".costly button").first.click()
    expect(counter).to_contain_text(f"Move {worst.move_number} of")
    expect(page.locator(".options li").first).to_contain_text(worst.better, ignore_case=True)
    start, own, others, luck, corrections, end = (
        int(text.strip("%").replace("\N{MINUS SIGN}", "-"))
        for text in page.locator(".account dd").all_inner_texts()
    )
    assert (own < 0, others > 0, end) == (True, True, 0)
    assert start + own + others + luck + corrections == pytest.approx(0, abs=2)


@pytest.mark.slow
def test_the_pickomino_board_shows_the_view(page, run, report):
    view = view_before(record_of(run, 4), 28, 0)
    page.goto(f"{report.as_uri()}#match=4&move=28")
    expect(page.locator(".player")).to_have_count(7)
    assert page.locator(".grill .tile:not(.gap, .turned)").all_text_contents() == list(map(str, view.grill))
    assert [page.locator(f'[aria-label="{row}"] .die').count() for row in ("Rolled", "Kept")] == [
        len(view.roll),
        len(view.kept),
    ]
    for seat, player in enumerate(view.players):
        stack = page.locator(f".player.seat-{seat} .tile:not(.gap)").all_text_contents()
        assert stack == [str(tile) for tile in reversed(player.stack)]


@pytest.mark.slow
def test_the_list_is_filtered_leads_to_a_fault_and_explains_a_missing_replay(page, report):
    ids = page.locator("#match-list tbody th")
    page.goto(report.as_uri())
    expect(ids).to_have_count(4)
    page.get_by_label("Show").select_option("faults")
    expect(ids).to_contain_text(["3", "4"])
    page.get_by_label("Game").select_option(HOSTILE)
    expect(ids).to_have_count(1)
    expect(page.locator(".entrant:has(.tag)")).to_have_text(re.compile("2ndcy.*crash"))
    page.locator("#match-list tbody td").last.click()
    page.get_by_role("button", name="After 9 moves").click()
    expect(page.locator(".commentary")).to_contain_text("wins by forfeit")
    expect(page.locator(".account dt").last).to_have_text("At forfeit")
    page.go_back()
    page.get_by_label("Bot", exact=True).select_option("ann")
    expect(page.locator("#match-list")).to_contain_text("No match fits.")
    page.goto(f"{report.as_uri()}#match=99")
    expect(page.get_by_role("alert")).to_contain_text("holds no replay of match 99")


def test_every_page_fits_a_phone_and_keeps_hostile_text_as_text(page, report):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    for address, heading in (("", HOSTILE), *((f"#match={id_}&move=9", f"Match {id_}") for id_ in (1, 3, 4))):
        page.goto(report.as_uri() + address)
        expect(page.locator("h1:visible")).to_have_text(heading)
        found = page.evaluate("[document.documentElement.scrollWidth, document.images.length, window.hit]")
        assert found == [360, 0, None]
    background = "getComputedStyle(document.body).backgroundColor"
    dark = page.evaluate(background)
    page.get_by_label("Switch between light and dark").click()
    assert page.evaluate(background) != dark


def position_of(page):
    return int(page.get_by_label("Position").input_value())


def is_board_on_screen(page):
    """Say whether the whole board can be seen: in the window, and not under the controls."""
    return is_on_screen(page, ".board")


def is_on_screen(page, selector):
    part = page.locator(selector).bounding_box()
    # In a presentation the controls have no box of their own.
    controls = page.locator(".controls").bounding_box() or page.locator(".steps").bounding_box()
    top, bottom = part["y"] + 1, part["y"] + part["height"] - 1
    is_clear = bottom <= controls["y"] or top >= controls["y"] + controls["height"]
    return is_clear and top >= 0 and bottom <= page.viewport_size["height"]


@pytest.mark.slow
def test_every_step_has_an_address_of_its_own(page, report):
    frames = replays_of(report.read_text(encoding="utf-8"))[1]["frames"]
    between = [index for index, frame in enumerate(frames[:-1]) if "decision" not in frame]
    page.goto(f"{report.as_uri()}#match=1")
    for index in [between[0], between[0] + 1, between[-1], len(frames) - 1]:
        page.get_by_label("Position").fill(str(index))
        caption = page.locator(".caption").inner_text()
        assert ("step=" in page.evaluate("location.hash")) == (index in between)
        page.reload()
        expect(page.get_by_label("Position")).to_have_value(str(index))
        assert page.locator(".caption").inner_text() == caption

    number = frames[between[0] - 1]["decision"]["number"]
    next_move = next(index for index in range(between[0], len(frames)) if index not in between)
    for keys, index in (
        (f"move={number}", between[0] - 1),
        (f"move={number}&step=99", next_move),
        ("move=0", 0),
    ):
        page.goto(f"{report.as_uri()}#match=1&{keys}")
        expect(page.get_by_label("Position")).to_have_value(str(index))

    # A held key changes the address more often than a browser allows.
    page.evaluate(
        """() => {
          const key = { key: "ArrowRight", bubbles: true };
          for (let n = 0; n < 30; n++) document.body.dispatchEvent(new KeyboardEvent("keydown", key));
        }"""
    )
    page.keyboard.press("End")
    expect(page).to_have_url(re.compile(f"move={sum('decision' in frame for frame in frames) + 1}$"))


@pytest.mark.slow
def test_the_address_keeps_up_while_a_replay_plays(page, report):
    page.goto(f"{report.as_uri()}#match=1")
    page.get_by_label("Speed").select_option("8")
    seen = page.evaluate(
        """() => new Promise((resolve) => {
          const seen = [], counter = document.querySelector(".counter");
          new MutationObserver(() => {
            if (seen.push([counter.textContent, location.hash]) === 10) resolve(seen);
          }).observe(counter, { childList: true });
          document.querySelector("[aria-label=Play]").click();
        })"""
    )
    assert len({address for _, address in seen}) == 10
    assert all(f"&move={counter.split()[1]}&" in f"{address}&" for counter, address in seen)


@pytest.mark.slow
@pytest.mark.parametrize("id_", [1, 3, 4])
def test_luck_is_the_figure_of_the_log(page, run, report, id_):
    record = record_of(run, id_)
    log = cli("log", run, id_).stdout
    in_log = re.findall(r" ([+-]\d+%)$", log[log.rindex(" luck\n") :], re.MULTILINE)
    page.goto(f"{report.as_uri()}#match={id_}")
    on_page = []
    for seat in sorted(range(len(record.bots)), key=lambda seat: record.ranks[seat]):
        page.locator(f"[data-key=graph-{seat}]").click()
        on_page.append(page.locator(".account dt:text-is('Luck') + dd").inner_text())
    assert [int(text[:-1].replace("\N{MINUS SIGN}", "-")) for text in on_page] == [
        int(t[:-1]) for t in in_log
    ]
    expect(page.locator(".account")).to_contain_text("Corrections" if len(record.bots) == 2 else "All else")


@pytest.mark.slow
def test_the_keys_do_the_same_wherever_the_focus_is(page, report):
    page.goto(f"{report.as_uri()}#match=1&move=5&seat=0")
    lists = {"See": "0", "Speed": "1"}
    for label, value in lists.items():
        for key in ("End", "Home", "ArrowRight", "ArrowRight", "ArrowLeft"):
            page.get_by_label(label, exact=True).focus()
            page.keyboard.press(key)
        assert (position_of(page), page.get_by_label(label, exact=True).input_value()) == (1, value)
    page.get_by_label("Position").focus()
    page.keyboard.press("ArrowRight")
    assert position_of(page) == 2

    page.get_by_label("Speed").select_option("0.5")
    page.get_by_label("Start").click()
    page.keyboard.press("Space")
    expect(page.get_by_label("Pause")).to_be_visible()
    page.keyboard.press("Space")
    expect(page.get_by_label("Play", exact=True)).to_be_visible()
    assert position_of(page) > 0, "Space did not press Start again"
    page.keyboard.press("Enter")
    assert position_of(page) == 0


@pytest.mark.slow
def test_a_seat_sees_neither_anothers_fault_nor_what_the_judge_saw(page, run, report):
    [fault] = record_of(run, 3).faults
    page.goto(f"{report.as_uri()}#match=3&seat={1 - fault.seat}")
    expect(page.locator(".faults")).to_contain_text("hidden from this seat")
    assert "exit code" not in page.locator("#stage").inner_html()
    expect(page.locator(".graph, .costly, .options .number")).to_have_count(0)
    page.get_by_label("See", exact=True).select_option(str(fault.seat))
    expect(page.locator(".faults pre")).to_contain_text("exit code 3")
    page.goto(f"{report.as_uri()}#match=4&seat=2")
    expect(page.locator(".faults pre")).to_have_count(1)
    expect(page.locator(".graph")).to_be_visible()


@pytest.mark.slow
def test_a_replay_follows_the_bot_and_the_fault_that_led_to_it(page, run, report):
    page.goto(report.as_uri())
    page.get_by_label("Bot", exact=True).select_option("ann")
    for id_ in (1, 2):
        page.get_by_label(f"Replay of match {id_}").click()
        expect(page.locator(".costly h3")).to_have_text("Costliest moves of ann")
        page.go_back()
    page.get_by_label("Replay of match 1").click()
    page.get_by_role("link", name="seats swapped").click()
    expect(page.locator("#stage h1")).to_have_text("Match 2")
    expect(page.locator(".costly h3")).to_have_text("Costliest moves of ann")

    record = record_of(run, 4)
    page.goto(report.as_uri())
    fault = record.faults[1]
    page.locator(f"#fault-4-{fault.seat}").get_by_role("link").click()
    expect(page.locator(".log [aria-current]")).to_contain_text(f"{record.bots[fault.seat]} runs out of time")
    expect(page.locator(".counter")).to_contain_text(f"Move {fault.after_moves + 1} of")
    expect(page.locator(".log .fault")).to_have_count(len(record.faults))
    page.goto(report.as_uri())
    page.get_by_label("Bot", exact=True).select_option("cy")
    page.get_by_role("link", name="crash").click()
    expect(page.locator(".caption")).to_contain_text("cy crashes.")


@pytest.mark.slow
@pytest.mark.parametrize("size", [(1280, 800), (375, 667)])
def test_what_is_pressed_shows_on_a_board_that_is_on_the_screen(page, report, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    page.goto(f"{report.as_uri()}#match=1")
    for pressed in (".costly button", ".log li", ".graph .plot", ".costly button", ".options button"):
        page.evaluate("scrollTo(0, 1e6)")
        before = page.locator(".board").inner_html()
        page.locator(pressed).first.click()
        page.mouse.move(0, 0)
        assert page.locator(".board").inner_html() != before, pressed
        assert is_board_on_screen(page), pressed


@pytest.mark.slow
@pytest.mark.parametrize("size", [(1280, 800), (375, 667)])
def test_a_mistake_shows_with_the_better_move_and_no_caption_is_cut(page, run, report, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    record = record_of(run, 1)
    worst = mistakes(decisions(record, [list(record.ranks).index(2)]))[0]
    for address in ("#match=1", f"#match=1&move={worst.move_number}"):
        page.goto("about:blank")
        page.goto(report.as_uri() + address)
        if "move" not in address:
            page.locator(".costly button").first.click()
        expect(page.locator(".comparison p")).to_contain_text([worst.played, worst.better], ignore_case=True)
        assert (is_board_on_screen(page), is_on_screen(page, ".comparison")) == (True, True)
        expect(page.locator(".hand .better").first).to_be_visible()
    expect(page.get_by_role("button", name="Play on from here")).to_have_count(0)

    cut, places = page.evaluate(
        """() => {
          const slider = document.querySelector(".controls input");
          const caption = document.querySelector(".caption");
          const cut = [], places = new Set();
          scrollTo(0, 0);
          for (let step = 0; step <= slider.max; step++) {
            slider.value = step;
            slider.dispatchEvent(new Event("input"));
            if (caption.scrollHeight > caption.clientHeight) cut.push(step);
            places.add(slider.getBoundingClientRect().top);
          }
          return [cut, places.size];
        }"""
    )
    assert (cut, places) == ([], 1)
    page.get_by_label("See", exact=True).select_option(str(worst.seat))
    page.get_by_label("Position").fill("20")
    expect(page.locator(".comparison p, .board .better")).to_have_count(0)


@pytest.mark.slow
def test_the_list_names_each_game_on_a_phone(page, report):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(report.as_uri())
    rows = page.locator("#match-list tbody tr")
    expect(rows).to_contain_text(["balloon-cup", "balloon-cup", HOSTILE, "seven"], use_inner_text=True)


@pytest.mark.slow
@pytest.mark.parametrize("id_", [3, 4])
def test_a_presentation_fills_the_screen_and_gives_nothing_away(page, report, id_):
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto(f"{report.as_uri()}#match={id_}&move=999")
    page.get_by_role("button", name="Present").click()
    expect(page.locator(".counter")).to_have_text("Move 1")
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(page.locator(".counter")).to_have_text("Move 2")
    board = page.locator(".board").bounding_box()
    assert board["width"] * board["height"] > 0.7 * 1920 * 1080
    assert is_board_on_screen(page)
    assert not re.search("wins|forfeit|crash|out of time|Chance|Log", page.locator("body").inner_text())
    expect(page.locator(".previewed, input:visible")).to_have_count(0)
    page.keyboard.press("End")
    expect(page.locator(".caption")).to_contain_text("wins by forfeit")
    page.keyboard.press("Escape")
    expect(page.locator("#stage h1")).to_have_text(f"Match {id_}")
    expect(page).not_to_have_url(re.compile("present"))


@pytest.mark.slow
def test_a_replay_needs_neither_a_value_function_nor_whole_scores(page, run, monkeypatch):
    for name in games.NAMES:
        monkeypatch.setattr(games.get(name), "has_judge", False)
    with RunReader(run) as reader:
        replay = replay_of(reader, reader.result(1)) | {"scores": [0.1 + 0.2, -1250.5], "ranks": [1, 2]}
        with serving({**LiveRun(reader).routes(), "GET /data/replay": lambda _: replay}) as address:
            page.goto(f"{address}#match=1&move=5")
            expect(page.locator(".options .chosen")).to_contain_text("played")
            assert not re.search("%|NaN|undefined|Chance", page.locator("#stage").inner_text())
            page.keyboard.press("End")
            expect(page.locator(".standings .number")).to_have_text(["0.3 trophies", "-1,250.5 trophies"])
