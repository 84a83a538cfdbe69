"""A knockout's bracket, in a real browser."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.store.making import cli, config_of, play, store
from tourney.config import Schedule
from tourney.schedule.timeline import Timeline
from tourney.store import RunWriter

NAMES = ["ann", "bob", "<i>cat</i>", "dan", "eve", "a_rather_long_name_for_a_bot"]


def knockout(path):
    config = replace(config_of(NAMES, matches=2), schedule=Schedule("knockout"))
    store(path, config, [], total=20)
    with RunWriter.open(path) as run:
        timeline = Timeline(run)
        for round_ in timeline.rounds():
            run.add([play(config, each) for table in round_.tables(range(round_.steps)) for each in table])
        run.update(total=timeline.total)
    return [[tie.winner for tie in ties] for ties in timeline.bracket.rounds]


@pytest.mark.slow
def test_the_bracket_tells_one_round_at_a_time(page, tmp_path):
    winners = knockout(tmp_path / "run")
    cli("report", tmp_path / "run", "--out", tmp_path / "final.html")
    page.goto((tmp_path / "final.html").as_uri())

    def names_on_the_page():
        return sorted(page.locator("#home .name:visible").all_inner_texts())

    assert names_on_the_page() == sorted(NAMES)
    expect(
        page.locator(".outcome:visible, .remark:visible, .later a:visible, #matches:visible")
    ).to_have_count(0)
    looks = "sides => new Set(sides.map(s => getComputedStyle(s)).map(s => s.color + s.background)).size"
    assert page.locator(".side:has(.name):visible").evaluate_all(looks) == 1

    for key in ("ArrowRight", "ArrowLeft", "ArrowLeft", "ArrowRight"):
        page.keyboard.press(key)
    assert names_on_the_page() == sorted(NAMES + [NAMES[bot] for bot in winners[0]])
    expect(page.locator(".outcome:visible:not(:empty)")).to_have_count(4)

    page.locator(".round:nth-child(2) .replays a").first.click()
    expect(page.locator(".presentation")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Semi-finals")).to_be_checked()
    expect(page.locator(".champion .name")).to_be_hidden()

    page.get_by_label("Winner").check()
    expect(page.locator(".champion .name")).to_have_text(NAMES[winners[-1][0]])
    expect(page.locator("#game-1")).to_be_hidden()
    page.get_by_label("All results").check()
    expect(page.locator("#game-1")).to_contain_text("ranks go by the round reached")
