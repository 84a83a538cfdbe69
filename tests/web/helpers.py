"""Runs to look at, and ways to ask the commands that serve them."""

import json
import re
import signal
import subprocess
import zlib
from base64 import b64decode
from contextlib import contextmanager
from html import unescape
from http.client import HTTPConnection
from io import BytesIO
from itertools import accumulate, repeat
from urllib.parse import urlsplit

from tests.store.making import config_of, entry, play, prose, store
from tests.support import TOURNEY
from tourney.config.model import LeftOut
from tourney.model import Fixture
from tourney.referee.encoding import GameCodec
from tourney.referee.person import PersonsMatch
from tourney.store import RunReader
from tourney.v1.session_pb2 import RefereeMessage
from tourney.web import server
from tourney.web.live import LiveRun

HOSTILE = '</script><img src=x onerror="window.hit=1">{{7*7}}<!--'
NOTED_MOVE = 3


def showcase(path):
    """Matches 1 and 2 are one deal of Balloon Cup, 3 is Piñata with a crash, and 4 is Pickomino for seven."""
    names = ("ann", HOSTILE, "cy", "di", "ed", "flo", "gus")
    entries = [
        entry("balloon-cup"),
        entry("pinata", name=HOSTILE),
        entry(players=7, name="seven", short=True),
    ]
    config = config_of(names, entries, name=HOSTILE, left_out=(LeftOut("late", f"no build {HOSTILE}"),))
    played = [
        play(config, Fixture(1, 0, 0, (0, 1)), notes={NOTED_MOVE: HOSTILE}),
        play(config, Fixture(2, 0, 0, (1, 0))),
        play(config, Fixture(3, 1, 0, (2, 1)), faults={9: ("crash", f"exit code 3\n\x1b[31m{HOSTILE}")}),
        play(
            config, Fixture(4, 2, 0, tuple(range(7))), faults={30 + n: ("timeout", "late") for n in range(7)}
        ),
    ]
    return store(path, config, played)


def setup_of(html):
    return json.loads(re.search(r'<script id="setup"[^>]*>(.*?)</script>', html, re.DOTALL)[1])


def replays_of(html):
    return {int(id_): unpack(text) for id_, text in setup_of(html)["replays"].items()}


def unpack(text):
    """Read a packed replay, as scripts/unpack.js does."""
    stream = BytesIO(zlib.decompress(b64decode(text)))

    def varint(source):
        number = shift = 0
        while (byte := ord(source.read(1) or b"\0")) > 127:
            number, shift = number | (byte & 127) << shift, shift + 7
        number |= byte << shift
        return ~(number // 2) if number % 2 else number // 2

    def column(meaning, *children):
        source = BytesIO(stream.read(varint(stream)))
        below = {name: column(*child) for name, *child in children}
        numbers = map(varint, repeat(source))
        if isinstance(meaning, list):
            new = iter(meaning)
            return (value(next(new) if number < 0 else meaning[number], below) for number in numbers)
        scaled = accumulate(numbers) if meaning < 0 else numbers
        return (number / abs(meaning) if number % meaning else number // abs(meaning) for number in scaled)

    def value(entry, below):
        if isinstance(entry, str):
            return re.sub("#", lambda _: str(next(below["0"])).replace("-1", "#"), entry)
        if isinstance(entry, list):
            return {key: next(below[re.sub("^[0-9]+$", "", key)]) for key in entry}
        return [next(below[""]) for _ in range(next(below["1"]))] if entry == {} else entry

    return next(column(*json.loads(stream.readline())))


def text_of(html):
    """What a reader sees with no script."""
    return prose(unescape(re.sub(r"<(script|style).*?</\1>|<[^>]*>", "", html, flags=re.DOTALL)))


def fetch(address, path="/", method="GET", **headers):
    """The status, and the body as JSON or as text."""
    connection = HTTPConnection(urlsplit(address).netloc)
    path = urlsplit(address).path.rstrip("/") + path
    connection.request(method, path, headers={name.replace("_", "-"): text for name, text in headers.items()})
    with connection.getresponse() as response:
        body = response.read().decode()
        return response.status, json.loads(body) if "json" in response.headers["Content-Type"] else body


def persons_match(config, seat, hear):
    """Begin a match, and give `hear` each message for the person in this seat."""
    game = config.games[0]
    fixture = Fixture(1, 0, 0, tuple(range(game.players)))
    match = PersonsMatch(
        config, GameCodec(game), fixture, 0, seat, lambda told: hear(RefereeMessage.FromString(told))
    )
    match.advance()
    return match


def origin_of(address):
    return f"http://{urlsplit(address).netloc}"


@contextmanager
def serving(routes, port=0):
    with server.serving(routes, port) as served:
        yield served.address


@contextmanager
def viewing(run, port=0):
    """Serve a run or a league from this process, and give its address."""
    with RunReader(run) as reader, serving(LiveRun(reader).routes(), port) as address:
        yield address


@contextmanager
def served(*arguments, code=0, says=""):
    """Runs a command that serves a page, gives its address, and ends it with Ctrl-C."""
    words = [*TOURNEY, *map(str, arguments), "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield address
        finally:
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate()
        assert (process.returncode, "Traceback" in errors) == (code, False), errors
        assert says in errors
