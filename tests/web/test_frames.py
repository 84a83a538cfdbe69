"""What the pages are given agrees with the engines."""

import json
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict

from tests.game.writing import nim
from tests.games.playing import random_record
from tests.store.making import config_of, entry, play
from tests.web.helpers import persons_match
from tourney import web
from tourney.config import game_entry
from tourney.engine import registry as games
from tourney.engine.base import CHANCE
from tourney.engine.replay import Replay
from tourney.model import Fixture, unpack
from tourney.referee.person import ends_frame
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import RefereeMessage
from tourney.web.human_seat import HumanSeat, MatchSetup
from tourney.web.replays import frames_of

WEB = Path(web.__file__).parent


def opening(name, players=2, seed=0, events=260):
    """A record cut short before a move, as a forfeit leaves it."""
    record = random_record(name, players, seed=seed)
    told = 0
    for step in Replay(random_record(name, players, seed=seed)):
        if told > events and step.seat != CHANCE:
            del record.events[told:]
            break
        told += len(step.events)
    return record


def patched(view, changes):
    """As scripts/frames.js does it."""
    view = dict(view)
    for name, new in changes.items():
        old = view.get(name)
        is_patch = isinstance(old, list) and isinstance(new, dict)
        view[name] = (
            [new[str(n)] if str(n) in new else old[n] for n in range(new["length"])] if is_patch else new
        )
    return view


def exported(message):
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


@pytest.mark.parametrize(("name", "players"), [("balloon-cup", 2), ("pinata", 2), ("pickomino", 3)])
def test_each_move_has_a_frame_with_the_views_and_moves_of_the_engine(name, players):
    record = opening(name, players)
    made = json.loads(json.dumps(frames_of(record)))
    views, decisions = [{} for _ in made["frames"][0]["changes"]], {}
    for frame in made["frames"]:
        views = [patched(view, changes) for view, changes in zip(views, frame["changes"], strict=True)]
        if "decision" in frame:
            decisions[frame["decision"]["number"]] = views, frame["decision"]
            best = max(frame["decision"]["values"])
            assert made["has_secrets"] or frame["chances"][frame["decision"]["seat"]] == best
        assert sum(frame["chances"]) == pytest.approx(1, abs=0.002)

    replay = Replay(record)
    game = replay.game
    for step in replay:
        if step.seat == CHANCE:
            continue
        views, decision = decisions.pop(step.move_number)
        for seat, view in enumerate(views):
            expected = exported(game.view(replay.state, seat))
            del expected["legal_moves"]
            assert view == expected
        legal = game.view(replay.state, step.seat).legal_moves
        options = [made["options"][number] for number in decision["options"]]
        assert [option["words"] for option in options] == [
            game.describe_move(move, step.seat) for move in legal
        ]
        assert options[decision["chosen"]]["move"] == exported(step.events[0].moved)
        assert len(decision["values"]) == len(legal)
    assert not decisions
    told = [event for frame in made["frames"] for event in frame["events"]]
    assert told == [exported(game.event_in(event)) for event in record.events]


def test_a_seat_is_not_told_what_the_other_drew():
    first = frames_of(opening("balloon-cup", events=0))["frames"][0]
    assert "bob draws a card." not in first["words"]
    assert first["seen"][0]["words"].count("bob draws a card.") == 8
    assert first["seen"][1]["words"].count("ann draws a card.") == 8


@pytest.mark.parametrize(("name", "players"), [("balloon-cup", 2), ("pinata", 2), ("pickomino", 4)])
def test_a_person_gets_every_frame_of_the_replay_as_their_seat_saw_it(name, players):
    config = config_of("abcd"[:players], [entry(name, players)])
    played = play(config, Fixture(1, 0, 0, tuple(range(players))))
    record = MatchRecord.FromString(unpack(played.record))
    replay, views, last, told = Replay(record), [], None, []
    game, match = replay.game, persons_match(config, 1, lambda message: told.extend(message.steps))
    for step in replay:
        if last and ends_frame(len(last.events), step.seat):
            views.append(game.encode_view(replay.state, 1))
        if step.seat != CHANCE:
            assert [each.view for each in told if each.view] == views, "each comes before the next move"
            match.play(match.legal_moves.index(step.choice), 0)
        last = step
    assert [each.view for each in told if each.view] == [*views, game.encode_view(replay.state, 1)]
    events = [game.event_type.FromString(event) for each in told for event in each.events]
    assert events == game.as_seen(map(game.event_in, record.events), 1)


def test_a_game_that_opens_without_chance_has_a_first_frame():
    four, told = game_entry(str(WEB.parents[2] / "examples" / "connect_four.py")), []
    persons_match(config_of(entries=[four]), 1, lambda message: told.extend(message.steps))
    assert [(list(each.events), each.HasField("view")) for each in told] == [([], True)]


@pytest.mark.parametrize(
    ("seen", "buttons"),
    [
        ("def seen(self, step, seat): return step", ["take 1 of 8", "take 2 of 8"]),
        ("def seen(self, step, seat): return step if seat else None", ["1", "2"]),
        ("", ["1", "2"]),
    ],
    ids=["seen by all", "hidden from one", "never seen"],
)
def test_a_person_reads_a_custom_games_words_for_moves_while_nothing_is_hidden(here, seen, buttons):
    game = game_entry(
        str(nim(here, f"def describe(self, step): return f'take {{step}} of {{self.heap}}'\n{seen}"))
    )
    seat = HumanSeat(MatchSetup(game, ["bot", "human"], 1), print)
    match = persons_match(config_of(entries=[game]), 1, seat.hear)
    match.play(0, 0)
    seat.hear(
        RefereeMessage(observations=[{"id": 1, "custom": match.codec.game.encode_view(match.state, 1)}])
    )
    assert [move["words"] for move in seat._turn["moves"]] == buttons


def test_every_game_has_a_board_and_nothing_else_names_one():
    fields = {games.get(name).field for name in games.NAMES}
    for field in fields:
        assert {"board.js", "board.css", "rules.html"} <= {
            file.name for file in (WEB.parent / "games" / field / "board").iterdir()
        }
    shared = [*WEB.glob("*.py"), *WEB.glob("scripts/*"), *WEB.glob("styles/*"), *WEB.glob("templates/*")]
    for file in shared:
        text = file.read_text(encoding="utf-8").lower()
        assert [word for word in (*fields, *games.NAMES) if word in text] == [], file
