"""The service over real gRPC on loopback."""

import asyncio

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from tests.transport.relay import Relay
from tourney import TourneyError
from tourney.config.model import Listen
from tourney.transport import GrpcServer, Tokens, grpc_server
from tourney.v1.session_pb2 import BotMessage, Hello, Move, RefereeMessage
from tourney.v1.session_pb2_grpc import RefereeStub


def serving(scenario, **options):
    async def main():
        tokens = Tokens()
        server = GrpcServer(tokens, **options)
        address = await server.start(Listen("127.0.0.1:0"))
        try:
            async with grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
                await scenario(tokens, channel, address)
        finally:
            await server.stop()

    asyncio.run(main())


def welcome_once(tokens, token):
    def admit(stream):
        tokens.revoke(token)
        stream.send(RefereeMessage().SerializeToString())
        stream.close()
        return True

    tokens.expect(token, admit)


async def status_after(channel, message):
    call = RefereeStub(channel).Play()
    await call.write(message)
    try:
        while await call.read() is not grpc.aio.EOF:
            pass
    except grpc.RpcError as error:
        return error.code().name
    return (await call.code()).name


def test_only_an_unused_token_in_a_hello_admits():
    async def scenario(tokens, channel, address):
        welcome_once(tokens, "right")
        hellos = [BotMessage(hello=Hello(token=token)) for token in ("wrong", "", "right", "right")]
        statuses = [await status_after(channel, message) for message in (BotMessage(moves=[Move()]), *hellos)]
        assert statuses == ["INVALID_ARGUMENT", "UNAUTHENTICATED", "UNAUTHENTICATED", "OK", "UNAUTHENTICATED"]

    serving(scenario)


def test_silent_streams_are_dropped_and_crowd_nobody_out(monkeypatch):
    monkeypatch.setattr(grpc_server, "MAX_AWAITING_HELLO", 3)
    monkeypatch.setattr(grpc_server, "_HELLO_SECONDS", 1.0)

    async def scenario(tokens, channel, address):
        silent = [RefereeStub(channel).Play() for _ in range(6)]
        await silent[0].code()
        welcome_once(tokens, "real")
        assert await status_after(channel, BotMessage(hello=Hello(token="real"))) == "OK"
        assert {(await call.code()).name for call in silent} == {"DEADLINE_EXCEEDED"}

    serving(scenario, for_strangers=True)


@pytest.mark.slow
@pytest.mark.parametrize("pinged", [True, False], ids=["by default", "by our options"])
def test_a_local_bot_that_is_paused_is_not_dropped(monkeypatch, pinged):
    # These stand in for gRPC's defaults, which ping after two hours. The first value of an option counts.
    defaults = [(f"grpc.{name}_ms", 200) for name in ("keepalive_time", "http2.ping_timeout")]
    ours = [] if pinged else grpc_server._OPTIONS_FOR_LOCAL_BOTS
    monkeypatch.setattr(grpc_server, "_OPTIONS_FOR_LOCAL_BOTS", [*ours, *defaults])

    async def scenario(tokens, _channel, address):
        admitted = asyncio.Future()
        tokens.expect("paused", lambda stream: admitted.set_result(stream) or True)
        async with (
            Relay(address) as relay,
            grpc.aio.insecure_channel(relay.address, [("grpc.enable_http_proxy", 0)]) as channel,
        ):
            call = RefereeStub(channel).Play()
            await call.write(BotMessage(hello=Hello(token="paused")))
            stream = await admitted
            relay.swallow()
            await asyncio.wait([stream.ended], timeout=100 if pinged else 3)
            assert stream.ended.done() == pinged

    serving(scenario)


def test_a_port_is_never_shared():
    async def scenario(tokens, channel, address):
        with pytest.raises(TourneyError, match=f"cannot listen on {address}"):
            await GrpcServer(tokens).start(Listen(address))

    serving(scenario)


def test_health_and_reflection_answer():
    async def scenario(tokens, channel, address):
        for name in ("", "tourney.v1.Referee"):
            health = await health_pb2_grpc.HealthStub(channel).Check(
                health_pb2.HealthCheckRequest(service=name)
            )
            assert health.status == health_pb2.HealthCheckResponse.SERVING
        ask = reflection_pb2.ServerReflectionRequest
        requests = [ask(list_services=""), ask(file_containing_symbol="tourney.v1.Referee")]
        call = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo(iter(requests))
        listed, described = [answer async for answer in call]
        assert "tourney.v1.Referee" in [each.name for each in listed.list_services_response.service]
        assert b"BotMessage" in described.file_descriptor_response.file_descriptor_proto[0]

    serving(scenario)
