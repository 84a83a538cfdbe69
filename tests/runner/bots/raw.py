"""A bot without the SDK, which breaks the protocol as `sends` says at its second observation."""

import json
import os
import queue
import sys
import time

import grpc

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

sends = json.loads(os.environ["TOURNEY_PARAMS"])["sends"]
outbox = queue.SimpleQueue()
outbox.put(hello())
channel = grpc.insecure_channel(os.environ["TOURNEY_ADDRESS"])
stream = channel.stream_stream("/tourney.v1.Referee/Play")(iter(outbox.get, None))
if sends == "nothing":
    time.sleep(100)
seen = 0
for message in map(RefereeMessage.FromString, stream):
    seen = 0 if message.starts else seen
    for observation in message.observations:
        seen += 1
        for data in BREACHES[sends](observation.id) if seen == 2 else [moves(good(observation.id))]:
            outbox.put(data)
sys.exit(0)
