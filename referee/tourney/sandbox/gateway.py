"""Runs an HTTP proxy that lets a sandboxed build download, but not reach this machine or its local network.

The build has a network of its own, with nothing on it but this proxy's port. The first program in the sandbox
opens that port and hands it out through a Unix socket, so the proxy itself runs outside.
"""

import asyncio
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass

from tourney.sandbox.downloads import Endpoint, endpoint_of, mirrors

_WEB_PORTS = (80, 443)
_LOCAL_IPV4 = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16"
_MOST_CONNECTIONS = 200
_HOP_HEADERS = ("connection:", "proxy-connection:")


@contextmanager
def gateway() -> Iterator[Path]:
    """Serve one build step. Yields the socket to which that step must hand its port."""
    # Not under TMPDIR, which may be too long for a socket's path.
    with tempfile.TemporaryDirectory(prefix="tourney-", dir="/tmp") as folder:
        path = Path(folder, "gateway")
        with socket.create_server(str(path), family=socket.AF_UNIX) as handover:
            runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
            loop = runner.get_loop()
            serving = loop.create_task(_Proxy().serve(handover))

            def run() -> None:
                with runner, suppress(asyncio.CancelledError):
                    loop.run_until_complete(serving)

            thread = threading.Thread(target=run, daemon=True)
            thread.start()
            try:
                yield path
            finally:
                loop.call_soon_threadsafe(serving.cancel)
                thread.join()


def is_in_local_range(address: str) -> bool:
    """Tell whether an IP address is of a kind that only a machine itself or a local network has."""
    ip = ip_address(address)
    if ip.version == 4:
        return any(ip in ip_network(local) for local in _LOCAL_IPV4.split())
    return is_in_local_range(str(ip.ipv4_mapped)) if ip.ipv4_mapped else not ip.is_global


def _is_local(address: str) -> bool:
    """Tell whether an IP address is in a local range, or is one of this machine's public ones."""
    if is_in_local_range(address):
        return True
    with suppress(OSError), socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET) as probe:
        probe.bind((address, 0))
        return True
    return False


class _Proxy:
    def __init__(self) -> None:
        self._mirrors = mirrors()
        self._clients: set[asyncio.Task[None]] = set()

    async def serve(self, handover: socket.socket) -> None:
        """Take over the sandbox's port, and serve it until cancelled."""
        loop = asyncio.get_running_loop()
        handover.setblocking(False)
        connection, _ = await loop.sock_accept(handover)
        with connection:
            connection.setblocking(True)
            _, descriptors, _, _ = socket.recv_fds(connection, 1, 1)
        if descriptors:
            with closing(await asyncio.start_server(self._admit, sock=socket.socket(fileno=descriptors[0]))):
                await asyncio.Future()
        await asyncio.Future()  # The sandbox failed before it had a port.

    def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._clients) >= _MOST_CONNECTIONS:
            writer.close()
            return
        task = asyncio.create_task(self._answer(reader, writer))
        self._clients.add(task)
        task.add_done_callback(self._clients.discard)

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer):
            try:
                request, *headers = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")[:-2]
                method, target, version = request.split(" ")
                is_tunnel = method == "CONNECT"
                url = f"https://{target}" if is_tunnel else target
                endpoint, upstream = endpoint_of(url), _users_proxy(url)
                addresses = await self._allowed_addresses(endpoint, has_proxy=bool(upstream))
                far_reader, far_writer = await _connect(
                    [upstream] if upstream else [Endpoint(address, endpoint.port) for address in addresses]
                )
            except PermissionError:
                writer.write(_refusal("403 A sandboxed build reaches only public web sites and your mirrors"))
                return
            except (OSError, ValueError, EOFError, asyncio.LimitOverrunError):
                writer.write(_refusal("502 The sandbox's proxy cannot reach that address"))
                return
            with closing(far_writer):
                if is_tunnel and not upstream:
                    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    path = urlsplit(url)._replace(scheme="", netloc="").geturl() or "/"
                    lines = [f"{method} {target if upstream else path} {version}"]
                    lines += [header for header in headers if not header.lower().startswith(_HOP_HEADERS)]
                    # The next request may be for another host, so it must come on a new connection.
                    lines += [] if is_tunnel else ["Connection: close"]
                    far_writer.write("\r\n".join([*lines, "", ""]).encode("latin-1"))
                await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))

    async def _allowed_addresses(self, endpoint: Endpoint, *, has_proxy: bool) -> list[str]:
        """Look the host up. Raises PermissionError if a build must not reach it."""
        is_mirror = endpoint in self._mirrors
        if not is_mirror and endpoint.port not in _WEB_PORTS:
            raise PermissionError
        try:
            found = await asyncio.get_running_loop().getaddrinfo(*endpoint, type=socket.SOCK_STREAM)
        except socket.gaierror:
            if has_proxy:
                return []  # Behind a proxy, a machine often knows only the local names.
            raise
        addresses = [str(each[4][0]) for each in found]
        if not is_mirror and any(map(_is_local, addresses)):
            raise PermissionError
        return addresses


def _users_proxy(url: str) -> Endpoint | None:
    """Return the proxy that the runner's own variables name for this address, if any."""
    parts, proxies = urlsplit(url), getproxies_environment()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return None
    return endpoint_of(proxy if "://" in proxy else f"http://{proxy}")


async def _connect(endpoints: list[Endpoint]) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    for endpoint in endpoints[:-1]:
        with suppress(OSError):
            return await asyncio.open_connection(*endpoint)
    return await asyncio.open_connection(*endpoints[-1])


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await source.read(65536):
            sink.write(data)
            await sink.drain()
    with suppress(OSError):
        sink.write_eof()


def _refusal(status: str) -> bytes:
    return f"HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n".encode()
