"""A referee that follows a script, for what the real one never sends."""

import ipaddress
import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import grpc
import pytest

from tourney.v1.pickomino_pb2 import PICKOMINO_ACTION_FAIL, PICKOMINO_ACTION_TAKE, PickominoView
from tourney.v1.session_pb2 import BotMessage, MatchStart, Observation, RefereeMessage

TOKEN = "the-token"
FAIL = {"action": PICKOMINO_ACTION_FAIL}
ONE_GOOD_MOVE = PickominoView(legal_moves=[FAIL, {"action": PICKOMINO_ACTION_TAKE, "tile": 24}, FAIL])


def opening(match_id, view=ONE_GOOD_MOVE, game="pickomino", seed=1, params=""):
    """The start of a match and its first observation, which has the same id."""
    return RefereeMessage(
        starts=[MatchStart(match_id=match_id, game=game, players=2, seed=seed, params=params)],
        observations=[Observation(id=match_id, match_id=match_id, legal_move_count=3, pickomino=view)],
    )


def together(*messages):
    return RefereeMessage.FromString(b"".join(message.SerializeToString() for message in messages))


class Conversation:
    """A script that sends these messages, and keeps the Hello and the moves."""

    def __init__(self, *messages):
        self.messages = messages
        self.hello = None
        self.moves = {}

    def __call__(self, requests, context):
        self.hello = next(requests).hello
        for message in self.messages:
            yield message
            while not all(observation.id in self.moves for observation in message.observations):
                self.moves |= {move.observation_id: move for move in next(requests).moves}


@contextmanager
def scripted_referee(script, *, address="127.0.0.1:0", tls=None):
    """Serve `script(requests, context)`, a generator of messages, and yield the address."""
    play = grpc.stream_stream_rpc_method_handler(
        script, BotMessage.FromString, RefereeMessage.SerializeToString
    )
    service = grpc.method_handlers_generic_handler("tourney.v1.Referee", {"Play": play})
    with ThreadPoolExecutor(2) as threads:
        server = grpc.server(threads, handlers=[service])
        if tls:
            keys = [(tls["key"].read_bytes(), tls["certificate"].read_bytes())]
            port = server.add_secure_port(address, grpc.ssl_server_credentials(keys))
        else:
            port = server.add_insecure_port(address)
        server.start()
        try:
            yield address if address.startswith("unix:") else f"127.0.0.1:{port}"
        finally:
            server.stop(0).wait()


@contextmanager
def started(starter, address, params=None, **env):
    """The bot's process, started as its author would by hand."""
    bot = starter.bot
    env = {
        "TOURNEY_ADDRESS": address,
        "TOURNEY_TOKEN": TOKEN,
        "TOURNEY_PARAMS": json.dumps(params or {}),
        **env,
    }
    command = bot.command or [sys.executable, bot.script]
    with subprocess.Popen(
        command, cwd=bot.dir, env=os.environ | env, stderr=subprocess.PIPE, text=True
    ) as it:
        try:
            yield it
        finally:
            it.kill()


def finish(process, code=0):
    """Wait for the bot to exit by itself, and return its stderr."""
    _, output = process.communicate(timeout=120)
    assert process.returncode == code, output
    return output


@contextmanager
def closed_port():
    """A loopback port that is ours, and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def proxy_settings(port):
    settings = dict.fromkeys(("http_proxy", "https_proxy", "grpc_proxy"), f"http://127.0.0.1:{port}")
    settings["no_proxy"] = ""
    return settings | {name.upper(): value for name, value in settings.items()}


def self_signed(folder):
    """The paths of a new certificate for 127.0.0.1 and of its key."""
    x509 = pytest.importorskip("cryptography.x509")
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=referee")
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False
        )
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), True)
        .sign(key, hashes.SHA256())
    )
    folder.mkdir(exist_ok=True)
    paths = {"certificate": folder / "certificate.pem", "key": folder / "key.pem"}
    pem = serialization.Encoding.PEM
    paths["certificate"].write_bytes(certificate.public_bytes(pem))
    paths["key"].write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return paths
