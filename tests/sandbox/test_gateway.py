"""A build with the network reaches the user's mirrors, and no other server that the test starts."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.process.bots import python_bot
from tourney.process.build import build
from tourney.sandbox import gateway

FETCHING = """
import http.client, socket, urllib.request

def get(url):
    return urllib.request.urlopen(url).read().decode()

def tunnel(port):
    connection = http.client.HTTPConnection(os.environ["https_proxy"].removeprefix("http://"))
    connection.set_tunnel("127.0.0.1", port)
    connection.request("GET", "/inner")
    return connection.getresponse().read().decode()

def connect(port):
    socket.create_connection(("127.0.0.1", port))

for attempt in ATTEMPTS:
    try:
        print(eval(attempt))
    except OSError as error:
        print("403" if "403" in str(error) else "failed")
"""


class Echo(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def servers(monkeypatch):
    """Two web servers. The user's settings name the first as a mirror."""
    started = [ThreadingHTTPServer(("127.0.0.1", 0), Echo) for _ in range(2)]
    for server in started:
        server.paths = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{started[0].server_port}/simple")
    yield started
    for server in started:
        server.shutdown()
        server.server_close()


def check(folder, expected):
    step = ("sh", "-c", f"'{sys.executable}' bot.py > result")
    build(
        python_bot(folder, f"ATTEMPTS = {list(expected)!r}{FETCHING}", build=(step,)),
        sandbox=True,
        network=True,
    )
    assert dict(zip(expected, (folder / "result").read_text().split(), strict=True)) == expected


@pytest.mark.parametrize("on_a_web_port", [False, True])
def test_a_build_reaches_a_mirror_and_no_other_local_server(
    tmp_path, sandbox, servers, monkeypatch, on_a_web_port
):
    mirror, other = (server.server_port for server in servers)
    if on_a_web_port:
        monkeypatch.setattr(gateway, "_WEB_PORTS", (other,))
    expected = {
        f"get('http://127.0.0.1:{mirror}/simple?a=1')": "/simple?a=1",
        f"tunnel({mirror})": "/inner",
        f"get('http://127.0.0.1:{other}/')": "403",
        f"get('http://localhost:{other}/')": "403",
        f"tunnel({other})": "403",
        f"connect({other})": "failed",
    }
    check(tmp_path, expected)
    assert not servers[1].paths


def test_downloads_go_on_through_the_users_proxy(tmp_path, sandbox, servers, monkeypatch):
    mirror, proxy = (server.server_port for server in servers)
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy}")
    url = f"http://127.0.0.1:{mirror}/simple"
    check(tmp_path, {f"get('{url}')": url, f"get('http://127.0.0.1:{proxy}/')": "403"})
    assert (servers[0].paths, servers[1].paths) == ([], [url])


def test_local_ranges_are_told_from_public_ones():
    local = ["0.0.0.0", "10.1.2.3", "100.64.0.1", "169.254.0.1", "172.31.0.1", "192.168.1.1"]
    local += ["::", "::1", "fd00::1", "fe80::1", "::ffff:127.0.0.1"]
    assert all(map(gateway.is_in_local_range, local))
    assert not any(map(gateway.is_in_local_range, ["172.32.0.1", "198.51.100.1", "2a00::1"]))
