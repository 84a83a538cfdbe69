"""A Pickomino bot that writes down its session, a message a line. docs/protocol.md quotes it."""

import os
from pathlib import Path
from queue import SimpleQueue

import grpc
from google.protobuf.text_format import MessageToString

from tourney.v1.pickomino_pb2 import PICKOMINO_ACTION_ROLL
from tourney.v1.session_pb2 import BotMessage, Hello, Move
from tourney.v1.session_pb2_grpc import RefereeStub


def answer(observation):
    moves = list(observation.pickomino.legal_moves)
    best = max(moves, key=lambda move: (move.worms, move.action == PICKOMINO_ACTION_ROLL, move.face))
    return Move(observation_id=observation.id, index=moves.index(best))


def play(transcript):
    def keep(message):
        print(MessageToString(message, as_one_line=True), file=transcript, flush=True)
        return message

    outbox = SimpleQueue()
    outbox.put(keep(BotMessage(hello=Hello(token=os.environ["TOURNEY_TOKEN"]))))
    channel = grpc.insecure_channel(os.environ["TOURNEY_ADDRESS"], [("grpc.enable_http_proxy", 0)])
    for message in RefereeStub(channel).Play(iter(outbox.get, None)):
        if keep(message).observations:
            outbox.put(keep(BotMessage(moves=map(answer, message.observations))))


if __name__ == "__main__":
    with Path("transcript.txt").open("w") as file:
        play(file)
