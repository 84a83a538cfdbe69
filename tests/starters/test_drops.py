"""Remote starters behind a network that fails, against the real server and its real timers."""

import asyncio
import time

import pytest

from tests.starters.scripted import finish, opening, self_signed, started
from tests.starters.workshop import BUILD_TIMEOUT, LANGUAGES
from tests.transport.relay import Relay
from tourney.config.model import Listen
from tourney.transport import GrpcServer, Tokens
from tourney.v1.session_pb2 import BotMessage

# It takes about half a minute. Without pings it would never happen, so this can be generous.
PATIENCE = 120
# Thirty bots start at once, and five of them are JVMs.
STARTUP_SECONDS = 900
# gRPC's default limit hangs up on the third or fourth ping.
QUIET_SECONDS = 50


async def outage(starter, tokens, address, trust, failure):
    """Let the network fail, or stay quiet, under an idle bot. Then see that the bot can play."""
    token = f"{'' if trust else 'remote-'}{starter.language}-{failure}"
    arrivals, streams = asyncio.Queue(), []

    def admit(stream):
        if streams and not streams[-1].ended.done():
            return False
        streams.append(stream)
        arrivals.put_nowait(stream)
        return True

    tokens.expect(token, admit)
    async with Relay(address) as relay:
        with started(starter, relay.address, TOURNEY_TOKEN=token, TOURNEY_TLS=trust) as bot:
            stream = await asyncio.wait_for(arrivals.get(), STARTUP_SECONDS)
            if failure:
                getattr(relay, failure)()
                since = time.monotonic()
                stream = await asyncio.wait_for(arrivals.get(), PATIENCE)
                print(f"{token}: back after {time.monotonic() - since:.0f} s")
            else:
                await asyncio.sleep(QUIET_SECONDS)
                assert len(relay.connections) == 1
            replies = asyncio.Queue()
            stream.on_message = replies.put_nowait
            stream.send(opening(1).SerializeToString())
            assert BotMessage.FromString(await asyncio.wait_for(replies.get(), PATIENCE)).moves[0].index == 1
            stream.close()
            await asyncio.to_thread(finish, bot)


@pytest.mark.slow
@BUILD_TIMEOUT
def test_all_six_come_back_after_a_silent_drop_and_keep_a_quiet_connection(workshop, tmp_path):
    starters = [workshop.built(language) for language in LANGUAGES]
    tls = {name: str(path) for name, path in self_signed(tmp_path).items()}

    async def main():
        tokens = Tokens()
        secure, plain = GrpcServer(tokens, for_strangers=True), GrpcServer(tokens, for_strangers=True)
        with_tls = tokens, await secure.start(Listen("127.0.0.1:0", **tls)), tls["certificate"]
        without = tokens, await plain.start(Listen("127.0.0.1:0")), ""
        networks = [
            (*with_tls, failure) for failure in ("swallow", "drop", "drop_and_swallow_the_next", None)
        ]
        cases = [
            (starter, *network) for starter in starters for network in [*networks, (*without, "swallow")]
        ]
        try:
            errors = await asyncio.gather(*(outage(*case) for case in cases), return_exceptions=True)
        finally:
            await asyncio.gather(secure.stop(), plain.stop())
        return [
            (case[0].language, *case[3:], error) for case, error in zip(cases, errors, strict=True) if error
        ]

    assert asyncio.run(main()) == []
