"""What the pages are given agrees with the engines."""

import json
from functools import partial
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict

from tests.games.playing import random_record
from tourney import web
from tourney.game import _registry as games
from tourney.game._engine import CHANCE
from tourney.game._replay import Replay
from tourney.web.following import moments
from tourney.web.frames import ends_frame
from tourney.web.replays import film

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
    made = json.loads(json.dumps(film(record)))
    views, decisions = [{} for _ in made["frames"][0]["changes"]], {}
    for frame in made["frames"]:
        views = [patched(view, changes) for view, changes in zip(views, frame["changes"], strict=True)]
        if "decision" in frame:
            decisions[frame["decision"]["number"]] = views, frame["decision"]
            assert frame["chances"][frame["decision"]["seat"]] == max(frame["decision"]["values"])
        assert sum(frame["chances"]) == pytest.approx(1, abs=0.001)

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
    first = film(opening("balloon-cup", events=0))["frames"][0]
    assert "bob draws a card." not in first["words"]
    assert first["seen"][0]["words"].count("bob draws a card.") == 8
    assert first["seen"][1]["words"].count("ann draws a card.") == 8


def gaps(record, seat):
    """Between two turns of a seat: a guess at the position, the events that it saw, and its true views."""
    replay = Replay(record)
    game, state = replay.game, replay.state
    start = state.copy()
    guess, seen, views, last = (lambda _: start.copy()), [], [], None
    for step in replay:
        if last and ends_frame(last.events, step.seat):
            views.append(game.encode_view(state, seat))
        if step.seat == seat:
            yield guess, seen, views
            guess, seen, views = partial(game.sample, game.view(state, seat)), [], []
        seen += [
            game.event_type.FromString(game.hide(each.SerializeToString(), seat)) for each in step.events
        ]
        last = step


@pytest.mark.parametrize(("name", "players"), [("balloon-cup", 2), ("pinata", 2), ("pickomino", 4)])
def test_views_between_a_persons_turns_are_the_true_ones(name, players):
    record = opening(name, players, seed=3, events=400)
    whole = []
    for guess, seen, views in gaps(record, seat=1):
        found = moments(games.get(name), 1, guess, seen)
        assert [event for moment in found for step in moment.steps for event in step] == seen
        known = [moment.view for moment in found if not moment.is_leap]
        assert known == views[: len(known)]
        whole.append(known == views)
    assert sum(whole) / len(whole) > (0.999 if name == "pickomino" else 0.7)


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
