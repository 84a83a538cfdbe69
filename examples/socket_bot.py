"""A bot on the quicker socket, with no SDK. It plays at random, and needs `limits: {open_matches: 1}`."""

import os
import random
import socket

from tourney.v1.session_pb2 import BotMessage, Hello, Move, RefereeMessage

connection = socket.socket(socket.AF_UNIX)
connection.connect(os.environ["TOURNEY_SOCKET"])
incoming = connection.makefile("rb")


def send(**fields: object) -> None:
    data = BotMessage(**fields).SerializeToString()
    connection.sendall(len(data).to_bytes(4, "big") + data)


send(hello=Hello(token=os.environ["TOURNEY_TOKEN"]))
while length := incoming.read(4):
    message = RefereeMessage.FromString(incoming.read(int.from_bytes(length, "big")))
    for start in message.starts:
        random.seed(start.seed)
    for observation in message.observations:
        index = random.randrange(observation.legal_move_count)
        send(moves=[Move(observation_id=observation.id, index=index)])
