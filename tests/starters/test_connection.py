"""Each starter's connection code, against a scripted referee."""

import json
import tempfile
from contextlib import ExitStack
from threading import Event

import grpc
import pytest

from tests.starters.scripted import (
    FAIL,
    TOKEN,
    Conversation,
    closed_port,
    finish,
    opening,
    proxy_settings,
    scripted_referee,
    self_signed,
    started,
    together,
)
from tourney.v1.pickomino_pb2 import PickominoView
from tourney.v1.session_pb2 import MatchEnd, RefereeMessage

pytestmark = pytest.mark.slow

ALL_ALIKE = PickominoView(legal_moves=[FAIL] * 500)


def converse(starter, *messages, address="127.0.0.1:0", **settings):
    conversation = Conversation(*messages)
    with scripted_referee(conversation, address=address) as bound, started(starter, bound, **settings) as bot:
        finish(bot)
    return conversation


def test_it_batches_takes_notes_and_exits_in_spite_of_a_proxy(starter):
    with closed_port() as port:
        ends = RefereeMessage(ends=[MatchEnd(match_id=1), MatchEnd(match_id=2, abandoned=True)])
        heard = converse(starter, together(opening(1), opening(2)), ends, opening(3), **proxy_settings(port))
    assert (heard.hello.token, heard.hello.max_matches) == (TOKEN, 256)
    assert [(move.index, move.note) for move in heard.moves.values()] == [(1, "value 124.0")] * 3
    assert [move.metrics for move in heard.moves.values()] == [{"value": 124}] * 3


def test_it_plays_over_a_unix_socket(starter):
    # pytest's folders are too long for a socket's path.
    with tempfile.TemporaryDirectory() as folder:
        heard = converse(starter, opening(1), address=f"unix://{folder}/referee")
    assert heard.moves[1].index == 1


def test_an_unknown_game_costs_only_its_own_match(starter):
    unknown = opening(1, view=None, game="chess" + "é" * 2000)
    unknown.observations[0].MergeFromString(b"\x9a\x06\x02\x08\x01")  # a view in field 99
    moves = converse(starter, together(unknown, opening(2))).moves
    assert "does not play chesséé" in moves[1].error
    assert moves[2].index == 1
    if starter.language != "python":  # These cut an error as they cut a note; the SDK keeps an error's end.
        assert moves[1].error.endswith("é [cut]")
        assert 998 <= len(moves[1].error.encode()) <= 1000


def test_it_plays_a_custom_game_at_random(starter):
    view = json.dumps({"state": {"heap": [3, None]}, "legal_moves": [7, "é", {"take": [1]}]})
    openings = [opening(seed, view=None, game="nim", seed=seed) for seed in range(1, 61)]
    for message in openings:
        message.observations[0].custom = view
    moves = converse(starter, together(*openings)).moves.values()
    assert {(move.error, move.index) for move in moves} == {("", 0), ("", 1), ("", 2)}


def test_each_match_has_its_own_params_or_else_those_of_the_process(starter):
    texts = ['{"noise": 0}', "", '{"noise": 1000}', "{}", ""]
    batch = together(*(opening(place, params=text) for place, text in enumerate(texts, 1)))
    heard = converse(starter, batch, params={"noise": "loud"})
    assert (heard.hello.accepts_params, heard.hello.ignores_ends) == (True, True)
    assert [bool(move.error) for move in heard.moves.values()] == [False, True, False, False, True]
    assert [heard.moves[place].metrics["value"] == 124 for place in (1, 3, 4)] == [True, False, True]


def test_an_exception_becomes_an_error_and_the_bot_lives_on(starter):
    moves = converse(starter, opening(1), opening(2), params={"noise": "loud"}).moves
    assert "noise" in moves[1].error
    assert "noise" in moves[2].error


def test_each_match_has_its_own_seeded_generator(starter):
    seeds = [2**32 - 1, 7, 2**32 - 1, 8]
    batch = together(*(opening(place, ALL_ALIKE, seed=seed) for place, seed in enumerate(seeds, 1)))
    moves = converse(starter, batch, params={"noise": 1}).moves
    assert moves[1].index == moves[3].index
    assert len({move.index for move in moves.values()}) == 3


def test_a_remote_bot_comes_back_after_a_drop(starter, tmp_path):
    tls = self_signed(tmp_path)
    answered = Event()

    def until_the_drop(requests, context):
        yield from Conversation(opening(1))(requests, context)
        answered.set()
        next(requests, None)
        context.abort(grpc.StatusCode.UNAVAILABLE, "the line is down")

    afterwards = Conversation(opening(1))
    with ExitStack() as first_referee:
        address = first_referee.enter_context(scripted_referee(until_the_drop, tls=tls))
        with started(starter, address, TOURNEY_TLS=str(tls["certificate"])) as bot:
            assert answered.wait(120)
            first_referee.close()
            with scripted_referee(afterwards, address=address, tls=tls):
                finish(bot)
    assert (afterwards.hello.token, afterwards.moves[1].index) == (TOKEN, 1)


def test_a_remote_bot_gives_up_when_its_token_is_refused(starter, tmp_path):
    tls = self_signed(tmp_path)
    hellos = []

    def refuse(requests, context):
        hellos.append(next(requests))
        context.abort(grpc.StatusCode.UNAUTHENTICATED, "no such token")

    with (
        scripted_referee(refuse, tls=tls) as address,
        started(starter, address, TOURNEY_TLS=str(tls["certificate"])) as bot,
    ):
        assert "no such token" in finish(bot, code=1)
    assert len(hellos) == 1


def test_a_remote_bot_keeps_its_token_from_a_referee_it_cannot_trust(starter, tmp_path):
    conversation = Conversation(opening(1))
    trusted = self_signed(tmp_path / "other")["certificate"]
    with (
        scripted_referee(conversation, tls=self_signed(tmp_path)) as address,
        started(starter, address, TOURNEY_TLS=str(trusted)) as bot,
    ):
        # The SDK gives up at once, and the other starters try again.
        sign = "must be its certificate" if starter.language == "python" else "connecting"
        assert any(sign in line.lower() for line in bot.stderr)
    assert conversation.hello is None


def test_a_local_bot_exits_when_the_referee_is_gone(starter):
    with closed_port() as port, started(starter, f"127.0.0.1:{port}") as bot:
        assert finish(bot, code=1).strip()
