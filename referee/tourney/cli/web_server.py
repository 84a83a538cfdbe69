"""Holds the options and messages of the commands that serve a page."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from tourney.web.server import Served

_Command = TypeVar("_Command", bound=Callable[..., Any])

_PORT = click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The port.  [default: a free one]"
)
_BROWSER = click.option(
    "--browser/--no-browser", default=True, show_default=True, help="Whether to open the page in a browser."
)


def server_options(command: _Command) -> _Command:
    return _PORT(_BROWSER(command))


def announce(served: "Served", browser: bool) -> None:
    """Print the address alone to stdout, for a script to read, and open it in a browser if wanted."""
    import webbrowser

    click.echo(served.address)
    if browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[served.ticket], daemon=True).start()


def announce_and_wait(served: "Served", browser: bool, until: Callable[[], bool] = lambda: False) -> None:
    """Announce the address, and wait for `until` or for Ctrl-C, which is how serving is meant to end."""
    with suppress(KeyboardInterrupt):
        announce(served, browser)
        click.echo("Press Ctrl-C to stop serving the page.", err=True)
        # The system may give Ctrl-C to any thread, and this one learns of it only when it wakes.
        while not until():
            time.sleep(0.2)
