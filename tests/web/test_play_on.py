"""Playing on from a replay, hints, and trying a move again."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.game.writing import CONNECT_FOUR, HIGH_CARD, nim, run
from tests.store.making import cli, config_of, entry, play, store
from tests.web.helpers import persons_match, served
from tests.web.playing import REPLAY, click_through, shell_bot
from tourney._errors import InputError
from tourney.config import game_entry
from tourney.config.model import LEAST_SECRET_SEED, Bot, Listen
from tourney.engine.replay import Replay
from tourney.model import Fixture
from tourney.store import RunReader, find_run
from tourney.v1.session_pb2 import RefereeMessage
from tourney.web.human_config import config_from
from tourney.web.human_seat import HumanSeat, MatchSetup

STATUS = ".prompt [role=status]"


def stored(path, game, **keys):
    config = config_of(("ann", "bob"), [entry(game)], **keys)
    return store(path, config, [play(config, Fixture(1, 0, 0, (0, 1)))])


def steps_of(record):
    return [step.choice for step in Replay(record)]


def test_an_untrusted_bot_stays_sandboxed_under_a_new_secret_seed(tmp_path):
    with RunReader(stored(tmp_path / "run", "pickomino", contest=True, sandbox=True)) as reader:
        config = config_from(reader, 1, 9, seat=1)
    assert ([bot.name for bot in config.bots], config.person) == (["ann", "human"], 1)
    assert (config.sandboxes(config.bots[0]), config.seed >= LEAST_SECRET_SEED) == (True, True)


def test_a_remote_bot_cannot_be_played_against(tmp_path):
    config = config_of(("ann", "bob"), listen=Listen("127.0.0.1:0"))
    config = replace(config, bots=(Bot("ann", remote=True, games=("pickomino",)), config.bots[1]))
    with RunReader(store(tmp_path / "run", config, [play(config, Fixture(1, 0, 0, (0, 1)))])) as reader:
        assert config_from(reader, 1, 9, seat=0).person == 0
        with pytest.raises(InputError, match="ann played from elsewhere"):
            config_from(reader, 1, 9, seat=1)


@pytest.mark.parametrize("is_open", [True, False])
def test_a_game_without_a_value_function_has_hints_if_it_hides_nothing(tmp_path, is_open):
    heap = game_entry(str(nim(tmp_path, "seen = lambda self, step, seat: step" * is_open)), 2, {"heap": 3})
    seat, sent = HumanSeat(MatchSetup(heap, ["bot", "human"], 1), lambda move: sent.append(move)), []
    match = persons_match(config_of(entries=[heap]), 1, seat.hear)
    match.play(0, 0)
    view = match.codec.game.encode_view(match.state, 1).decode()
    seat.hear(RefereeMessage(observations=[{"id": 1, "custom": view}]))
    routes = seat.routes()
    if is_open:
        routes["POST /data/hint"]({"turn": "1"})
    else:
        with pytest.raises(InputError, match="no hint here"):
            routes["POST /data/hint"]({"turn": "1"})
    routes["POST /data/move"]({"turn": "1", "index": "0"})
    assert sent[0].note.startswith("Hint: 2, by ") == is_open, "whoever takes the last of the heap wins"


def test_a_hint_in_a_custom_game_knows_the_seat_and_the_table():
    cards, sent = game_entry(str(HIGH_CARD), 4, {"hand": 3}), []
    seat = HumanSeat(MatchSetup(cards, ["ann", "human", "cy", "di"], 1), sent.append)
    match = persons_match(config_of("abcd", [cards]), 1, seat.hear)
    match.play(0, 0)
    game = match.codec.game
    seat.hear(RefereeMessage(observations=[{"id": 1, "custom": game.encode_view(match.state, 1).decode()}]))
    seat.routes()["POST /data/hint"]({"turn": "1"})
    seat.routes()["POST /data/move"]({"turn": "1", "index": "0"})
    [values] = game.load_judge().choice_values([match.state])
    best = match.legal_moves[values.index(max(values))]
    assert sent[0].note == f"Hint: {best}, for a chance to win of {max(values):.0%}."


@pytest.mark.slow
def test_a_sandboxed_bot_is_not_handed_the_cards_again(page, here):
    with served("view", stored(here / "run", "balloon-cup", sandbox=True)) as address:
        page.goto(f"{address}#match=1&move=9")
        page.get_by_role("button", name="Play on from here").click()
        expect(page.get_by_role("alert")).to_contain_text("cannot play on from here against a sandboxed bot")
        expect(page.get_by_role("alert")).to_be_in_viewport()
    assert list(here.glob("runs/play*")) == []


@pytest.mark.slow
def test_a_reader_plays_on_from_a_replay_and_may_leave_for_another_moment(page, here):
    shell_bot(here / "left", "while read -r line; do echo 0; done")
    run(here, games=[{"game": CONNECT_FOUR, "start": "initial"}], bots=["left", "random"])
    last = find_run("last")

    def play_on(move):
        page.goto(f"{address}#match=1&move={move}")
        expect(page.locator(".counter")).to_contain_text(f"Move {move} of")
        board = page.locator(".grid td").all_text_contents()
        page.get_by_role("button", name="Play on from here").click()
        expect(page.locator(STATUS)).to_have_text("Your move")
        assert page.locator(".grid td").all_text_contents() == board

    with served("view", "run", says="The match is dropped") as address:
        play_on(2)
        expect(page.locator(".custom h3")).to_contain_text("You are O")
        page.get_by_label("pace").select_option("Instant")
        page.get_by_role("button", name="column 6").click()
        expect(page.locator(".disc")).to_have_count(3)
        page.once("dialog", lambda question: question.accept())
        play_on(4)
        click_through(page, ["button.column"])
        page.click(REPLAY)
        expect(page.locator(".commentary")).to_contain_text("This move is part of the start.")
        page.goto(address)
        expect(page.locator(".ratings")).to_be_visible()

    [path] = here.glob("runs/play*")
    with RunReader(path) as again, RunReader(last) as first:
        record = again.record(1)
        assert (list(record.bots), record.start_moves) == (["left", "human"], 3)
        assert steps_of(record)[:3] == steps_of(first.record(1))[:3]
    assert find_run("last") == last
    cli("verify", path)


@pytest.mark.slow
def test_a_person_gets_a_hint_and_afterwards_tries_a_costly_move_again(page, here):
    # The bot gives up after a few moves, which keeps the match short.
    shell_bot(here / "brief", "for move in 0 1 2 3; do read -r line; echo 0; done; read -r line")
    page.set_viewport_size({"width": 1280, "height": 800})
    with served("play", "balloon-cup", "brief", "--seat", 1, "--seed", 5, code=130) as address:
        page.goto(address)
        page.get_by_label("pace").select_option("Instant")
        expect(page.get_by_role("button", name="Hint")).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="Hint").click()
        expect(page.locator(".hint")).to_contain_text("Hint: place")
        expect(page.locator(".card.better, .side.better")).to_have_count(2)
        hint = page.locator(".hint span").inner_text()
        click_through(page, ["button.side", "button.card"])
        page.click(REPLAY)
        expect(page.locator(".player").last).to_contain_text("You")
        with RunReader(find_run("last")) as reader:
            record = reader.record(1)
        assert [(note.move_number, note.text) for note in record.notes] == [(2, hint)]
        replay = Replay(record)
        next(step for step in replay if step.seat == 1)
        [values] = replay.game.load_judge().choice_values([replay.state])
        assert f"{max(values):.0%}" in hint

        costly = page.locator(".costly p")
        expect(costly.last).to_be_in_viewport(ratio=1)
        expect(page.get_by_role("button", name="Try this move again")).to_have_count(costly.count())
        costly.first.get_by_role("button").first.click()
        cards = ".hops .card:not(.ghost, .empty), .player.seat-1 .card"
        labels = "cards => cards.map((card) => card.ariaLabel)"
        table = page.locator(cards).evaluate_all(labels)
        costly.first.get_by_role("button", name="Try this move again").click()
        expect(page.locator(STATUS)).to_have_text("Your move")
        expect(page.locator("h1")).to_have_text("Balloon Cup")
        assert page.locator(cards).evaluate_all(labels) == table
        expect(page.locator(".player.seat-0 [aria-label='hidden card']")).to_have_count(8)
    assert json.loads(cli("matches", "last", "--format", "jsonl").stdout)["ending"] == "forfeit"
