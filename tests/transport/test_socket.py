"""The quicker socket: its framing, whom it admits, and real bots on it."""

import asyncio
import shutil

import pytest
import uvloop

from tests.runner.playing import play, timeless
from tests.support import ROOT
from tests.test_docs import listings
from tourney._frames import framed
from tourney.transport import SocketServer, Tokens, socket_stream
from tourney.v1.session_pb2 import BotMessage, Hello, Move

ONE_AT_A_TIME = {"open_matches": 1}


def hello(token):
    return framed(BotMessage(hello=Hello(token=token)).SerializeToString())


@pytest.fixture
def serving(here):
    """Runs a scenario against a server that admits the token "right" once, and echoes that bot's messages."""

    async def main(scenario):
        def admit(stream):
            tokens.revoke("right")
            stream.on_message = stream.send
            return True

        tokens = Tokens()
        tokens.expect("right", admit)
        server = SocketServer(tokens)
        await server.start("frames")
        await scenario(lambda: asyncio.open_unix_connection("frames"))
        server.stop()

    return lambda scenario: uvloop.run(main(scenario))


async def is_admitted(connect, first):
    reader, writer = await connect()
    writer.write(first + framed(b"echo"))
    writer.write_eof()
    return await reader.read() == framed(b"echo")


def test_only_an_unused_token_in_a_hello_admits(serving):
    async def scenario(connect):
        with_a_move = BotMessage(hello=Hello(token="right"), moves=[Move()]).SerializeToString()
        for first in (hello("wrong"), hello(""), framed(b""), framed(b"\xff"), framed(with_a_move), b"GET /"):
            assert not await is_admitted(connect, first)
        assert await is_admitted(connect, hello("right"))
        assert not await is_admitted(connect, hello("right"))

    serving(scenario)


@pytest.mark.parametrize("piece", [1, 3, 7, 1000])
def test_messages_come_whole_however_the_bytes_are_cut(serving, piece):
    async def scenario(connect):
        reader, writer = await connect()
        messages = b"".join(map(framed, [b"a", b"", b"b" * 300, b"c"]))
        data = hello("right") + messages
        for start in range(0, len(data), piece):
            writer.write(data[start : start + piece])
            await asyncio.sleep(0)
        assert await reader.readexactly(len(messages)) == messages

    serving(scenario)


def test_silent_connections_crowd_nobody_out(serving, monkeypatch):
    monkeypatch.setattr(socket_stream, "MAX_AWAITING_HELLO", 3)

    async def scenario(connect):
        silent = [await connect() for _ in range(6)]
        assert await silent[0][0].read() == b""
        assert await is_admitted(connect, hello("right"))

    serving(scenario)


def test_the_sdk_takes_the_socket_without_grpc_and_plays_the_same_matches(here):
    (here / "mine.py").write_text(
        "import sys\nfrom tourney.sdk import run\n"
        "def choose(view, match):\n"
        "    match.note('grpc' in sys.modules)\n"
        "    return match.random.randrange(len(view.legal_moves))\n"
        "run(choose)\n"
    )
    by_grpc = timeless(play("grpc", "random", "mine.py"))
    by_socket = timeless(play("socket", "random", "mine.py", limits=ONE_AT_A_TIME))
    for records, has_grpc in ((by_grpc, "True"), (by_socket, "False")):
        assert {note.text for record in records for note in record.notes} == {has_grpc}
    assert [list(record.events) for record in by_grpc] == [list(record.events) for record in by_socket]


def test_both_bots_of_the_protocol_page_play_one_move_at_a_time(here):
    (here / "by_grpc.py").write_text(listings("docs/protocol.md")[0])
    shutil.copy(ROOT / "examples" / "socket_bot.py", here / "by_socket.py")
    run = play("run", "by_grpc.py", "by_socket.py", limits=ONE_AT_A_TIME)
    assert [match["ending"] for match in run.matches()] == ["finished"] * 2
