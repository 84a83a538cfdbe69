"""Runs the one web server, which is uvicorn, and serves `view` and `play` under a secret address."""

import asyncio
import re
import secrets
import socket
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import NamedTuple

import uvicorn
from anyio import to_thread
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from tourney._errors import InputError, TourneyError
from tourney.engine.custom.messages import dumps
from tourney.web.routes import Query, Routes

_LOOPBACK = "127.0.0.1"
# Any port passes, since a tunnel may change it. A name that an outsider points at loopback must not pass.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?", re.IGNORECASE)
_HEADERS = [
    ("Cache-Control", "no-store"),
    ("Content-Security-Policy", "frame-ancestors 'none'"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
]
_MOST_CONNECTIONS = 900
_NOT_FOUND = "There is no such page. Open the whole address that tourney printed last."


class Served(NamedTuple):
    """The two addresses of a served page."""

    address: str
    ticket: str
    """An address that leads to `address` once.

    A browser is started with it, since other users can read a command line.
    """


class Tls(NamedTuple):
    """The PEM files for HTTPS."""

    certificate: str
    key: str


@contextmanager
def serving(routes: Routes, port: int = 0) -> Iterator[Served]:
    """Serve the routes under a new secret address. Port 0 means any free port."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port}: {error.strerror}. Give another --port, or none for any free one."
        ) from None
    root, pages = f"http://{_LOOPBACK}:{listener.getsockname()[1]}", _SecretPages(routes)
    with listener, running(pages.app(), listener):
        try:
            yield Served(f"{root}/{pages.secret}/", f"{root}/{pages.ticket}")
        finally:
            pages.stopped.set()


@contextmanager
def running(app: ASGIApp, listener: socket.socket, tls: Tls | None = None) -> Iterator[None]:
    """Run an application in a thread until the block ends. Ctrl-C stays with the main thread."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    config = uvicorn.Config(
        app,
        # "auto" would choose by what else happens to be installed.
        loop="asyncio",
        http=_Connection,
        ws="none",
        lifespan="off",
        headers=_HEADERS,
        ssl_certfile=tls and tls.certificate,
        ssl_keyfile=tls and tls.key,
        server_header=False,
        proxy_headers=False,
        # The terminal is kept for what the user needs.
        log_config=None,
        log_level="critical",
        # A page may be waiting for news that will not come.
        timeout_graceful_shutdown=0,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


class _Connection(H11Protocol):
    """A connection that pushes out the oldest one if there are too many, so that idle clients block nobody.

    One whose request has set `state.is_uploading` is spared.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self.opened = time.monotonic()
        super().connection_made(transport)
        if len(self.connections) > _MOST_CONNECTIONS:
            others = (
                each for each in self.connections if isinstance(each, _Connection) and not each.is_spared
            )
            oldest = min(others, key=lambda each: each.opened)
            self.connections.discard(oldest)
            oldest.transport.abort()

    @property
    def is_spared(self) -> bool:
        return bool(self.scope and self.scope["state"].get("is_uploading"))


class _SecretPages:
    """Answers only the requests that know its secret and come from its own pages."""

    def __init__(self, routes: Routes) -> None:
        # By a ping, a page learns that its server can be reached again.
        self._ping: Routes = {"GET /data/ping": lambda _: {}}
        self._routes = routes
        self.secret, self.ticket = secrets.token_hex(16), secrets.token_hex(16)
        self.stopped = threading.Event()

    def app(self) -> Starlette:
        return Starlette(routes=[Route("/{path:path}", self._answer, methods=["GET", "POST"])])

    async def _answer(self, request: Request) -> Response:
        key, slash, rest = request.path_params["path"].partition("/")
        if not _comes_from_own_page(request, is_front_page=not rest):
            return text_response("This server answers only its own pages.", HTTPStatus.FORBIDDEN)
        if _is_same(key, self.ticket):
            self.ticket = secrets.token_hex(16)
            return RedirectResponse(f"/{self.secret}/")
        # The routes may grow while they are served.
        route = {**self._routes, **self._ping}.get(f"{request.method} /{rest}")
        if not _is_same(key, self.secret) or route is None:
            return text_response(_NOT_FOUND, HTTPStatus.NOT_FOUND)
        if not slash:
            return RedirectResponse(f"/{self.secret}/")  # The page's links are relative to the slash.
        # A page sends a filter that is not set as an empty value.
        query = {name: value for name, value in request.query_params.items() if value}
        try:
            return await to_thread.run_sync(_response, route, query, self.stopped, abandon_on_cancel=True)
        except asyncio.CancelledError:
            return text_response("tourney has been stopped.", HTTPStatus.SERVICE_UNAVAILABLE)


def _is_same(given: str, secret: str) -> bool:
    return given.isascii() and secrets.compare_digest(given, secret)


def _comes_from_own_page(request: Request, is_front_page: bool) -> bool:
    host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
    if not _OWN_HOST.fullmatch(host):
        return False
    if origin is not None or request.method == "POST":
        return origin == f"http://{host}"
    # Any site may link to the page, but none may ask for its data.
    return is_front_page or request.headers.get("Sec-Fetch-Site", "none") in ("same-origin", "none")


def _response(route: Callable[[Query], object], query: Query, stopped: threading.Event) -> Response:
    try:
        answer = route(query)
        if isinstance(answer, str):
            return text_response(answer, media_type="text/html")
        return text_response(dumps(answer), media_type="application/json")
    except InputError as error:
        return text_response(str(error), HTTPStatus.BAD_REQUEST)
    except TourneyError as error:
        return text_response(str(error), HTTPStatus.INTERNAL_SERVER_ERROR)
    except Exception:
        if not stopped.is_set():  # An abandoned answer finds its folder closed.
            traceback.print_exc()
        return text_response("tourney hit a bug: see the terminal.", HTTPStatus.INTERNAL_SERVER_ERROR)


def text_response(text: str, status: HTTPStatus = HTTPStatus.OK, media_type: str = "text/plain") -> Response:
    return Response(text.encode(errors="backslashreplace"), status, media_type=media_type)
