"""A bot without the SDK, which breaks the protocol as `sends` says at its second observation."""

import json
import os
import queue
import socket
import sys
import time

from tourney.v1.session_pb2 import BotMessage, Hello, Move, RefereeMessage


def moves(*each):
    return BotMessage(moves=each).SerializeToString()


def hello():
    return BotMessage(hello=Hello(token=os.environ["TOURNEY_TOKEN"])).SerializeToString()


def good(id_):
    return Move(observation_id=id_, index=0)


BREACHES = {
    "empty-move": lambda id_: [moves(Move(observation_id=id_))],
    "unknown-id": lambda id_: [moves(good(id_ + 500))],
    "repeated-id": lambda id_: [moves(good(id_)), moves(good(id_))],
    "second-hello": lambda id_: [hello()],
    "huge-note": lambda id_: [moves(Move(observation_id=id_, index=0, note="n" * 5000))],
    "huge-message": lambda id_: [moves(Move(observation_id=id_, index=0, note="n" * 5_000_000))],
    "vast-message": lambda id_: [moves(Move(observation_id=id_, index=0, note="n" * 40_000_000))],
    "flood": lambda id_: [b""] * 5000,
    "garbage": lambda id_: [b"\xff\xff\xff"],
    "end-of-stream": lambda id_: [None],
}


def over_grpc():
    import grpc

    outbox = queue.SimpleQueue()
    channel = grpc.insecure_channel(os.environ["TOURNEY_ADDRESS"])
    return outbox.put, channel.stream_stream("/tourney.v1.Referee/Play")(iter(outbox.get, None)), channel


def over_the_socket():
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(os.environ["TOURNEY_SOCKET"])
    incoming = connection.makefile("rb")

    def send(data):
        if data is None:
            connection.shutdown(socket.SHUT_WR)
        else:
            connection.sendall(len(data).to_bytes(4, "big") + data)

    headers = iter(lambda: incoming.read(4), b"")
    return send, (incoming.read(int.from_bytes(header, "big")) for header in headers), connection


sends = json.loads(os.environ["TOURNEY_PARAMS"])["sends"]
send, stream, _kept_open = over_the_socket() if "TOURNEY_SOCKET" in os.environ else over_grpc()
send(hello())
if sends == "nothing":
    time.sleep(100)
seen = 0
for message in map(RefereeMessage.FromString, stream):
    seen = 0 if message.starts else seen
    for observation in message.observations:
        seen += 1
        for data in BREACHES[sends](observation.id) if seen == 2 else [moves(good(observation.id))]:
            send(data)
sys.exit(0)
