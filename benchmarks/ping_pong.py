"""A bare gRPC round trip between two Python processes, with tourney's kinds of server and client."""

import asyncio
import subprocess
import sys
import time
from queue import SimpleQueue
from typing import Any

import grpc

from tourney.sdk._connection import prefer_the_quicker_client

_PING, _PONG = b"o" * 150, b"m" * 8


def seconds_a_trip(trips: int, *, tuned: bool) -> float:
    """With gRPC's default settings, or `tuned` as the SDK is."""
    role = "serve-tuned" if tuned else "serve"
    output = subprocess.run([sys.executable, __file__, role, str(trips)], capture_output=True, check=True)
    return float(output.stdout)


async def _serve(trips: int) -> None:
    measured: asyncio.Future[float] = asyncio.get_running_loop().create_future()

    async def play(_requests: object, context: Any) -> None:
        await context.read()
        began = time.perf_counter()
        for _ in range(trips):
            await context.write(_PING)
            await context.read()
        measured.set_result((time.perf_counter() - began) / trips)

    handler: Any = grpc.stream_stream_rpc_method_handler(play)
    server = grpc.aio.server(handlers=[grpc.method_handlers_generic_handler("Bare", {"Play": handler})])
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    with subprocess.Popen([sys.executable, __file__, "answer", str(port)]):
        print(await measured)
        await server.stop(1)


def _answer(port: int) -> None:
    outbox: SimpleQueue[bytes | None] = SimpleQueue()
    outbox.put(_PONG)
    with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
        play: Any = channel.stream_stream("/Bare/Play")
        for _ in play(iter(outbox.get, None)):
            outbox.put(_PONG)
        outbox.put(None)


if __name__ == "__main__":
    role, number = sys.argv[1], int(sys.argv[2])
    if role == "serve-tuned":
        prefer_the_quicker_client()
    _answer(number) if role == "answer" else asyncio.run(_serve(number))
