"""Defines `tourney serve`."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from tourney._errors import InputError, TourneyError
from tourney._text import printable
from tourney.cli import playing

if TYPE_CHECKING:
    import socket

    from tourney.runner.pools.pool import Cluster
    from tourney.store import RunWriter
    from tourney.web.server import Tls

_FILE = click.Path(exists=True, dir_okay=False)


@click.command("serve")
@click.argument("folder", metavar="LEAGUE", type=click.Path(path_type=Path))
@click.option(
    "--listen",
    metavar="HOST:PORT",
    default="127.0.0.1:8000",
    show_default=True,
    help="The address to listen on.",
)
@click.option(
    "--certificate", metavar="FILE", type=_FILE, help="Serve HTTPS with this certificate chain, a PEM file."
)
@click.option("--key", metavar="FILE", type=_FILE, help="The certificate's private key.")
@click.option("--proxy", metavar="URL", help="The https:// address of the proxy through which entrants come.")
@playing.workers_option
@playing.cluster_options
def command(
    folder: Path,
    listen: str,
    certificate: str | None,
    key: str | None,
    proxy: str | None,
    workers: int | None,
    cluster: "Cluster | None",
) -> None:
    """Play a contest's ladder, serve its pages and take uploads, until Ctrl-C.

    Each entrant uploads on their private page, whose address is in LEAGUE/addresses.csv.
    Beyond loopback it needs --certificate and --key, or --proxy.
    """
    import socket

    from tourney._file_names import SERVED_SITE
    from tourney.cli.league_site import start_site
    from tourney.league.beside_play import take_uploads
    from tourney.league.create import open_league
    from tourney.league.player import Budget, Player
    from tourney.process.side_process import SideProcess
    from tourney.report.league import LeagueConsole, added_sentence
    from tourney.runner.options import Options
    from tourney.web.event_app import serve

    tls = _tls(certificate, key)
    host, port = _host_and_port(listen, is_protected=bool(tls or proxy))
    if proxy and not (proxy.startswith("https://") and urlsplit(proxy).netloc):
        raise InputError("--proxy is the address that entrants open, such as https://games.example.org/cup/.")
    keep = click.get_current_context().with_resource
    league = keep(open_league(folder))
    _claim(league)
    listener = keep(_listener(host, port))
    name = socket.gethostname() if host in ("0.0.0.0", "[::]") else host
    address = (proxy or f"http{'s' * bool(tls)}://{name}:{listener.getsockname()[1]}").rstrip("/") + "/"

    site, writer = start_site(league, folder / SERVED_SITE, address)
    keep(writer)
    keep(
        SideProcess(partial(serve, folder, folder / SERVED_SITE, listener.fileno(), tls), [listener.fileno()])
    )
    keep(SideProcess(partial(take_uploads, folder, league.config.games)))
    console = LeagueConsole(league)
    with (
        suppress(KeyboardInterrupt),
        Player(league, Options(console, workers, cluster=cluster), site.announce_seeds) as player,
        playing.watched(console, "table"),
    ):
        click.echo(address)
        click.echo(printable(f"Send each entrant only their own address, from {site.addresses}."), err=True)
        player.play(Budget(), lambda new: console.status(added_sentence(league, new)), watch=True)


def _tls(certificate: str | None, key: str | None) -> "Tls | None":
    """Return the files for HTTPS, once they have proved to fit each other."""
    import ssl

    from tourney.web.server import Tls

    if not (certificate or key):
        return None
    if not (certificate and key):
        raise click.UsageError("TLS needs both --certificate and --key.")
    try:
        ssl.create_default_context(ssl.Purpose.CLIENT_AUTH).load_cert_chain(certificate, key, password="")
    except OSError:
        raise InputError(
            f"{certificate} and {key} must be a PEM certificate and its unencrypted key."
        ) from None
    return Tls(certificate, key)


def _host_and_port(listen: str, *, is_protected: bool) -> tuple[str, int]:
    from tourney._values import BadValue
    from tourney.config.field_types import read_address
    from tourney.config.reader import is_loopback

    try:
        host, _, port = read_address(listen).rpartition(":")
    except BadValue as error:
        raise InputError(f"--listen: {error}") from None
    if not (is_protected or is_loopback(host)):
        raise InputError(
            f"{listen} is open to other machines, where anyone on the way could read the private addresses. "
            "Give --certificate and --key for TLS, or --proxy URL if a proxy in front does the TLS."
        )
    return host, int(port)


def _listener(host: str, port: int) -> "socket.socket":
    import socket

    family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family, backlog=socket.SOMAXCONN)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port}: {error.strerror}. Give another --listen."
        ) from None


def _claim(league: "RunWriter") -> None:
    """Make sure that the league can take strangers' files, and that no other command serves it."""
    from tourney._file_names import SERVING_LOCK, UPLOADS
    from tourney.league import settings
    from tourney.process.build import require_sandbox
    from tourney.store.lock import try_lock

    settings.update(league)
    if not (league.config.policy.bots_are_entries and league.config.sandbox):
        raise InputError(
            "uploads are built and run only in the sandbox. Make the league from a config that has "
            "`contest: true`, and no `sandbox: false`."
        )
    require_sandbox()
    if not (lock := try_lock(league.path / SERVING_LOCK)):
        raise TourneyError(f"another command is taking the uploads of {league.path}. Stop it first.")
    click.get_current_context().with_resource(lock)
    (league.path / UPLOADS).mkdir(exist_ok=True)
