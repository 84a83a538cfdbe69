"""A small HTTP server that listens on loopback and answers only its own pages."""

import re
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import sha256
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qsl

from tourney._errors import InputError, TourneyError
from tourney.web.page import compact

Query = Mapping[str, str]
Routes = Mapping[str, Callable[[Query], object]]
"""The key is a method and a path, such as "GET /". A string is sent as HTML, and anything else as JSON."""

_LOOPBACK = "127.0.0.1"
# Any port, since a tunnel may change it. A name that an outsider points at loopback is what must not pass.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STOP_POLL_SECONDS = 0.05


class _OtherSubjectError(TourneyError):
    """The page that asks was sent by an earlier server on this port, and shows something else."""


def digest(text: str) -> str:
    """Return a short name for a text, to serve as a subject or as the edition of some markup."""
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def only_for(subject: str, routes: Routes) -> Routes:
    """Make the routes refuse a request that names another `subject`, such as another run.

    They gain one by which a page learns that its server is back.
    """

    def answer(route: Callable[[Query], object], query: Query) -> object:
        if query.get("subject", subject) != subject:
            raise _OtherSubjectError("This address now serves something other than what this page shows.")
        return route(query)

    return {
        name: partial(answer, route) for name, route in {**routes, "GET /data/ping": lambda _: {}}.items()
    }


def whole_number(query: Query, key: str, default: int | None = None) -> int:
    text = query.get(key, "")
    if not text and default is not None:
        return default
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise InputError(f"The {key} in the address must be a whole number, not {text[:40]!r}.")
    return int(text)


@contextmanager
def serving(routes: Routes, port: int = 0) -> Iterator[str]:
    """Serve from other threads, and give the page's address. Port 0 is any that is free."""
    try:
        server = _Server(routes, port)
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port}: {error.strerror}. Give another --port, or none for any free one."
        ) from None
    with server:
        threading.Thread(target=server.serve_forever, args=[_STOP_POLL_SECONDS], daemon=True).start()
        try:
            yield f"http://{_LOOPBACK}:{server.server_address[1]}/"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    # On Windows the option would let two servers share a port.
    allow_reuse_address = not hasattr(socket, "SO_EXCLUSIVEADDRUSE")
    request_queue_size = 64

    def __init__(self, routes: Routes, port: int) -> None:
        self.routes = routes
        super().__init__((_LOOPBACK, port), _Handler)

    def server_bind(self) -> None:
        # HTTPServer would also look up the host's name, which can take seconds.
        TCPServer.server_bind(self)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def handle(self) -> None:
        with suppress(ConnectionError):  # The page was closed or reloaded.
            super().handle()

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        route = self.server.routes.get(f"{self.command} {path}")
        if not self._comes_from_own_page(path):
            return self._send(HTTPStatus.FORBIDDEN, "text/plain", "This server answers only its own pages.")
        if route is None:
            return self._send(HTTPStatus.NOT_FOUND, "text/plain", "There is no such page.")
        try:
            answer = route(dict(parse_qsl(query)))
        except _OtherSubjectError as error:
            return self._send(HTTPStatus.CONFLICT, "text/plain", str(error))
        except TourneyError as error:
            status = (
                HTTPStatus.BAD_REQUEST if isinstance(error, InputError) else HTTPStatus.INTERNAL_SERVER_ERROR
            )
            return self._send(status, "text/plain", str(error))
        except Exception:
            # With no answer, the page would say that tourney has been stopped.
            self._send(HTTPStatus.INTERNAL_SERVER_ERROR, "text/plain", "tourney hit a bug: see the terminal.")
            raise
        if isinstance(answer, str):
            return self._send(HTTPStatus.OK, "text/html", answer)
        return self._send(HTTPStatus.OK, "application/json", compact(answer))

    def do_POST(self) -> None:
        self.do_GET()

    def log_message(self, format: str, *arguments: object) -> None:
        """Log nothing: the terminal is kept for what the user needs."""

    def _comes_from_own_page(self, path: str) -> bool:
        host, origin = self.headers.get("Host", ""), self.headers.get("Origin")
        if not _OWN_HOST.fullmatch(host):
            return False
        if origin is not None or self.command == "POST":
            return origin == f"http://{host}"
        # Any site may link to the page, but none may ask for its data.
        return path == "/" or self.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")

    def _send(self, status: HTTPStatus, media_type: str, text: str) -> None:
        body = text.encode(errors="backslashreplace")
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
