"""A report in Chromium, opened as a file."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.helpers import HOSTILE, NOTED_MOVE
from tourney.game._engine import CHANCE
from tourney.game._replay import Replay
from tourney.game._review import mistakes
from tourney.store import RunReader
from tourney.v1.balloon_cup_pb2 import BalloonCupColour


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

    worst = max(mistakes(record, [list(record.ranks).index(2)]), key=lambda mistake: mistake.cost)
    page.locator(".costly button").first.click()
    expect(counter).to_contain_text(f"Move {worst.move_number} of")
    expect(page.locator(".options li").first).to_contain_text(worst.better, ignore_case=True)
    start, own, others, luck, corrections, end = (
        int(text.strip("%").replace("\N{MINUS SIGN}", "-"))
        for text in page.locator(".account dd").all_inner_texts()
    )
    assert (own < 0, others > 0, end) == (True, True, 0)
    assert start + own + others + luck + corrections == pytest.approx(0, abs=2)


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
