"""Defines the web application of `tourney serve`, which sends a league's pages and receives uploads.

Every wrong address gets the same answer, so that none tells more than another.
"""

import asyncio
import socket
import sys
import tempfile
from collections import Counter
from http import HTTPStatus
from pathlib import Path

from anyio import CapacityLimiter, to_thread
from markupsafe import Markup
from starlette.applications import Starlette
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route
from starlette.types import Message

from tourney.process.side_process import Ending
from tourney.store.uploads import Upload, Uploads
from tourney.web.feedback import UPLOADS_MARK
from tourney.web.page import notice_page
from tourney.web.server import Tls, running, text_response
from tourney.web.upload_desk import Refusal, UploadDesk, now

_BYTES_AROUND_A_FILE = 10_000
"""The room for a form's own boundaries and headers."""
_SECONDS_OF_SILENCE = 30
_MOST_UPLOADS_OF_ONE_ENTRANT = 3
_MOST_STORED_AT_ONCE = 8
_SECONDS_BETWEEN_RELOADS = 3
_NO_FILE = "Send one file, as with `curl -F file=@bot.zip ADDRESS`."


def serve(league: Path, site: Path, listener: int, tls: Tls | None, ending: Ending) -> None:
    """Answer on the socket with the file descriptor `listener`. It is the function of a `SideProcess`."""
    if sys.platform != "win32":
        import resource

        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    tempfile.tempdir = str(Uploads(league).folder)  # Uploads in transit would fill a /tmp in memory.
    with running(_EventPages(league, site).app(), socket.socket(fileno=listener), tls):
        ending.get()


class _EventPages:
    """Sends the public page to anyone, and a private page to whoever knows its address."""

    def __init__(self, league: Path, site: Path) -> None:
        self._desk, self._site = UploadDesk(league), site
        self._in_transit: Counter[str] = Counter()
        # Storing waits for the disk, so it must not take all the threads that pages need.
        self._storing = CapacityLimiter(_MOST_STORED_AT_ONCE)

    def app(self) -> Starlette:
        routes = [
            Route("/", self._public),
            Route("/index.html", self._public),
            Route("/private/{address}.html", self._private, methods=["GET", "POST"]),
        ]
        return Starlette(routes=routes, exception_handlers={404: _not_found, 405: _not_found})

    def _public(self, request: Request) -> Response:
        return text_response((self._site / "index.html").read_text(encoding="utf-8"), media_type="text/html")

    async def _private(self, request: Request) -> Response:
        address = request.path_params["address"]
        if (entrant := await to_thread.run_sync(self._desk.entrant_at, address)) is None:
            raise HTTPException(HTTPStatus.NOT_FOUND)
        if request.method != "POST":
            return await to_thread.run_sync(self._page, entrant, address)
        is_browser = "text/html" in request.headers.get("Accept", "")
        try:
            words = await self._receive(request, entrant)
        except Refusal as refusal:
            if is_browser:
                return await to_thread.run_sync(self._page, entrant, address, refusal)
            return text_response(f"{refusal}\n", refusal.status)
        if is_browser:
            return RedirectResponse(f"{address}.html", HTTPStatus.SEE_OTHER)
        return text_response(f"{words}\n")

    def _page(self, entrant: str, address: str, refusal: Refusal | None = None) -> Response:
        """Return the entrant's page from the site, with its uploads as they are now."""
        try:
            html = (self._site / "private" / f"{address}.html").read_text(encoding="utf-8")
        except FileNotFoundError:
            html = notice_page(entrant, Markup(UPLOADS_MARK))
        panel, is_waiting = self._desk.panel(entrant, f"{refusal}" if refusal else "")
        status = refusal.status if refusal else HTTPStatus.OK
        response = text_response(str(html).replace(UPLOADS_MARK, panel, 1), status, "text/html")
        if is_waiting and not refusal:
            response.headers["Refresh"] = str(_SECONDS_BETWEEN_RELOADS)
        return response

    async def _receive(self, request: Request, entrant: str) -> str:
        """Read and store an upload, and return the words that acknowledge it. Raises Refusal."""
        if not request.headers.get("Content-Type", "").startswith("multipart/form-data"):
            raise Refusal(_NO_FILE, HTTPStatus.BAD_REQUEST)
        if self._in_transit[entrant] >= _MOST_UPLOADS_OF_ONE_ENTRANT:
            raise Refusal(
                "Your other uploads are still arriving. Wait for them.", HTTPStatus.TOO_MANY_REQUESTS
            )
        self._in_transit[entrant] += 1
        request.state.is_uploading = True
        try:
            async with self._bounded(request).form(max_files=1, max_fields=2) as form:
                return await self._store(form, entrant)
        except HTTPException:
            raise Refusal(_NO_FILE, HTTPStatus.BAD_REQUEST) from None
        except (ClientDisconnect, TimeoutError):
            raise Refusal("The upload broke off. Send it again.", HTTPStatus.REQUEST_TIMEOUT) from None
        except OSError as error:
            text = f"The upload could not be stored: {error.strerror}. Tell the organiser."
            raise Refusal(text, HTTPStatus.INSUFFICIENT_STORAGE) from None
        finally:
            self._in_transit[entrant] -= 1
            request.state.is_uploading = False

    def _bounded(self, request: Request) -> Request:
        """Return the request with a body that raises once it is too large, or silent for too long."""
        room = self._desk.config.limits.size + _BYTES_AROUND_A_FILE
        if int(request.headers.get("Content-Length", 0)) > room:
            raise self._desk.too_large()

        async def receive() -> Message:
            nonlocal room
            message = await asyncio.wait_for(request.receive(), _SECONDS_OF_SILENCE)
            if (room := room - len(message.get("body", b""))) < 0:
                raise self._desk.too_large()
            return message

        return Request(request.scope, receive)

    async def _store(self, form: FormData, entrant: str) -> str:
        file, revision = form.get("file"), form.get("version")
        if isinstance(file, UploadFile):
            if not file.size:
                raise Refusal("The file is empty.", HTTPStatus.BAD_REQUEST)
            if file.size > self._desk.config.limits.size:
                raise self._desk.too_large()
            upload, content = Upload(entrant, now(), file.filename or ""), file.file
        elif isinstance(revision, str) and revision.isdecimal() and len(revision) < 10:
            upload, content = Upload(entrant, now(), revision=int(revision)), None
        else:
            raise Refusal(_NO_FILE, HTTPStatus.BAD_REQUEST)
        return await to_thread.run_sync(self._desk.accept, upload, content, limiter=self._storing)


def _not_found(request: Request, error: Exception) -> Response:
    return text_response("There is no such page. Ask the organiser for your address.\n", HTTPStatus.NOT_FOUND)
