"""Each guard is tried by a small bot, on files and servers that the test makes."""

import json
import os
import socket
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from tests.process.bots import in_a_loop, output_of, python_bot, said, shell_bot, start, write
from tourney._errors import BotFailure
from tourney.config.model import Bot, Limits
from tourney.process.build import build
from tourney.sandbox import mounts, toolchains
from tourney.sandbox.mounts import out_of_reach
from tourney.sandbox.settings import Sandbox

TRYING = """
import json, socket
def read(path):
    open(path).read()
def write(path, size=1):
    with open(path, "wb") as file:
        file.write(bytes(size))
def connect(family, address):
    socket.socket(family).connect(address)
def works(attempt):
    try:
        eval(attempt)
    except (OSError, KeyError):
        return False
    return True
print(json.dumps([works(attempt) for attempt in ATTEMPTS]))
"""


def trying(folder, attempts, **keys):
    return python_bot(folder, f"ATTEMPTS = {list(attempts)!r}{TRYING}", **keys)


async def check(folder, sandbox, expected, **keys):
    """`expected` says of each Python expression whether it should work."""
    output = await output_of(trying(folder, expected, **keys), sandbox=sandbox)
    assert dict(zip(expected, json.loads(output), strict=True)) == expected


def check_build(folder, expected, *, network):
    bot = trying(folder, expected, build=(("sh", "-c", f"'{sys.executable}' bot.py > result"),))
    build(bot, sandbox=True, network=network)
    assert dict(zip(expected, json.loads((folder / "result").read_text()), strict=True)) == expected


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home folder with a toolchain among its secrets."""
    folder = write(tmp_path / "home", {".ssh/key": "", ".cargo/credentials.toml": "", "notes": ""})
    write(folder, {".cargo/bin/rustup": "#!/bin/sh\necho cargo runs", ".local/share/secret": ""})
    write(folder, {".local/bin/uv": "", "sdk/go/bin/go": "", "sdk/go/pkg/tool": "", "sdk/go/entries/b/x": ""})
    for tool in (".cargo/bin/rustup", ".local/bin/uv", "sdk/go/bin/go"):
        (folder / tool).chmod(0o755)
    (folder / ".cargo/bin/cargo").symlink_to("rustup")
    for name in ("XDG_CONFIG_HOME", "CARGO_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATH", f"{folder}/.cargo/bin:{folder}/.local/bin:{folder}/sdk/go/bin:/usr/bin:/bin")
    caches = (toolchains.toolchain_paths, toolchains.toolchain_search_path)
    for cached in caches:
        cached.cache_clear()
    yield folder
    for cached in caches:
        cached.cache_clear()


@in_a_loop
async def test_a_bot_reads_its_own_folder_and_no_other(tmp_path, sandbox):
    write(tmp_path, {"alice/data": "", "alice/runs/1/run.sqlite": "", "bob/bot.py": "", "contest.yaml": ""})
    (tmp_path / "alice/link").symlink_to(tmp_path / "bob/bot.py")
    hidden = [tmp_path / name for name in ("alice", "alice/bot.py", "alice/runs/1", "bob", "nothing")]
    expected = {
        "read('data')": True,
        "write('data')": False,
        "write('new')": False,
        "read('runs/1/run.sqlite')": False,
        "write('runs/1/new')": False,
        "read('../bob/bot.py')": False,
        "read('link')": False,
        "read('../contest.yaml')": False,
        "write('/new')": False,
        "write('/dev/new')": False,
    }
    await check(tmp_path / "alice", replace(sandbox, hidden=tuple(hidden)), expected)


@in_a_loop
async def test_a_lone_script_sees_no_neighbour_even_one_that_it_imports(tmp_path, sandbox):
    write(tmp_path, {"bob.py": ""})
    bot = python_bot(tmp_path, "print(os.listdir())\nif False: import bob; 'bob.py'", owns_dir=False)
    assert await output_of(bot, sandbox=sandbox) == "['bot.py']"


@in_a_loop
async def test_of_the_home_folder_only_toolchains_show(tmp_path, sandbox, home):
    seen = {"sdk/go/pkg/tool": True, ".local/bin/uv": True, "sdk/go/entries/b/x": False, "notes": False}
    seen |= dict.fromkeys([".ssh/key", ".cargo/credentials.toml", ".local/share/secret"], False)
    expected = {f"read('{home / name}')": works for name, works in seen.items()}
    walls = replace(sandbox, hidden=(home / "sdk/go/entries",))
    await check(home / "sdk/go/entries/a", walls, expected)
    assert await output_of(shell_bot(tmp_path / "crab", "cargo"), sandbox=sandbox) == "cargo runs"


def test_a_bot_outlives_a_change_of_what_is_hidden_only_if_it_can_see_none_of_it(tmp_path):
    ann, bob = python_bot(tmp_path / "ann", ""), python_bot(tmp_path / "bob", "")
    (tmp_path / "link").symlink_to(tmp_path / "bob" / "runs")
    own = [tmp_path / "ann", tmp_path / "bob"]
    assert out_of_reach([ann, bob], [*own, tmp_path / "cy"]) == [ann, bob]
    assert out_of_reach([ann, bob], [*own, tmp_path / "ann" / "cy"]) == [bob]
    assert out_of_reach([ann, bob], [*own, tmp_path / "link"]) == [ann]
    assert out_of_reach([ann, bob], [*own, Path("/usr/share/course/cy")]) == []


def test_an_entrys_links_neither_show_nor_hide_anything(tmp_path, home):
    bot = python_bot(tmp_path / "alice", "", python=str(tmp_path / "alice/.venv/bin/python"))
    (tmp_path / "alice/.venv/bin").mkdir(parents=True)
    (tmp_path / "alice/.venv/bin/python").symlink_to(sys.executable)
    (tmp_path / "alice/.venv/lib").symlink_to(home / ".ssh")
    (tmp_path / "bob").mkdir()
    (tmp_path / "bob/bot.py").symlink_to(home / "sdk/go/pkg/tool")
    options = " ".join(mounts.mounts(bot, [], [tmp_path / "bob", tmp_path / "bob/bot.py"], building=False))
    assert "alice/.venv" not in options and "pkg/tool" not in options


@in_a_loop
async def test_the_scratch_folder_is_small_and_private(tmp_path, sandbox):
    first = {
        "write('/tmp/note')": True,
        "write('/dev/shm/note')": True,
        "write('/tmp/large', 70_000_000)": False,
        "write('/dev/shm/large', 70_000_000)": False,
    }
    await check(tmp_path, sandbox, first)
    await check(tmp_path, sandbox, {"read('/tmp/note')": False, "read('/dev/shm/note')": False})


@in_a_loop
async def test_the_only_connection_is_to_the_referee(tmp_path, sandbox, port):
    with tempfile.TemporaryDirectory() as sockets:
        addresses = [f"{sockets}/referee", f"{sockets}/other", f"\0{sockets}"]
        servers = [socket.create_server(address, family=socket.AF_UNIX) for address in addresses]
        attempts = [f"connect(socket.AF_UNIX, {address!r})" for address in addresses]
        attempts.append(f"connect(socket.AF_INET, ('127.0.0.1', {port}))")
        await check(tmp_path, None, dict.fromkeys(attempts, True))
        walls = replace(sandbox, sockets=Path(addresses[0]))
        await check(tmp_path, walls, dict.fromkeys(attempts, False) | {attempts[0]: True})
        for server in servers:
            server.close()


@in_a_loop
async def test_nothing_of_the_runner_shows(tmp_path, sandbox, monkeypatch):
    monkeypatch.setenv("RUNNERS_OWN", "private")
    source = """
        pids = sorted(name for name in os.listdir("/proc") if name.isdigit())
        environments = "".join(open(f"/proc/{pid}/environ").read() for pid in pids if pid != "1")
        status = dict(line.split(":", 1) for line in open("/proc/self/status"))
        print(pids, "RUNNERS_OWN" in environments, os.environ["OWN"], os.environ["TOURNEY_TOKEN"])
        print(int(status["CapEff"], 16), int(status["CapBnd"], 16), sorted(os.listdir("/proc/self/fd")))
    """
    output = await output_of(python_bot(tmp_path, source, env={"OWN": "a b"}), sandbox=sandbox)
    assert output == "['1', '2'] False a b token\n0 0 ['0', '1', '2', '3']"


@in_a_loop
async def test_a_bots_variables_reach_nothing_outside(tmp_path, sandbox):
    before = set(psutil.Process().children())
    process = await start(shell_bot(tmp_path, "echo ready; sleep 120", env={"OWN": "1"}), sandbox=sandbox)
    await said(process, "ready")
    (keeper,) = set(psutil.Process().children()) - before
    for outside in (keeper, *keeper.children()):
        assert "OWN" not in outside.environ() and "token" not in outside.cmdline()
    await process.stop(0)
    with pytest.raises(BotFailure, match="NUL"):
        await start(shell_bot(tmp_path, "true", env={"OWN": "1\0--share-net"}), sandbox=sandbox)


@in_a_loop
async def test_memory_is_capped(tmp_path, sandbox):
    bot = python_bot(tmp_path, "held = b'x' * 100_000_000; time.sleep(120)", limits={"memory": 40_000_000})
    assert (await (await start(bot, sandbox=sandbox)).exited).out_of_memory
    await check(tmp_path, sandbox, {"os.memfd_create('uncounted')": False})


@in_a_loop
async def test_a_bot_can_make_no_namespace_and_no_timer_to_end_a_pause(tmp_path, sandbox):
    source = """
        import ctypes
        libc = ctypes.CDLL("librt.so.1")
        CLONE_NEWUSER = 0x10000000
        print(libc.timer_create(0, None, ctypes.byref(ctypes.c_void_p())), libc.unshare(CLONE_NEWUSER))
    """
    assert await output_of(python_bot(tmp_path, source)) != "-1 -1"
    assert await output_of(python_bot(tmp_path, source), sandbox=sandbox) == "-1 -1"


@pytest.mark.parametrize("one_more", ["os.fork() or time.sleep(120)", "start_new_thread(time.sleep, (120,))"])
@in_a_loop
async def test_processes_and_threads_are_capped(tmp_path, sandbox, one_more):
    def starting(count):
        source = f"from _thread import start_new_thread\nfor _ in range({count}): {one_more}\n"
        return python_bot(
            tmp_path, source + f"time.sleep({120 if count > 9 else 0.1})", limits={"processes": 10}
        )

    await output_of(starting(9), sandbox=sandbox)
    process = await start(starting(10), sandbox=sandbox)
    ending = await process.exited
    if os.getuid() == 0:
        assert ending.describe() == "ran more processes and threads than its limit of 10"
    else:
        assert (
            ending.process_limit or "temporarily unavailable" in process.tail() or "thread" in process.tail()
        )


@pytest.mark.parametrize(
    ("source", "words"),
    [("exit 1", "exited with code 1"), ("kill -SEGV $$", "SIGSEGV")],
)
@in_a_loop
async def test_a_crash_inside_is_the_bots_own(tmp_path, sandbox, source, words):
    ending = await (await start(shell_bot(tmp_path, source), sandbox=sandbox)).exited
    assert words in ending.describe() and not ending.machine_failure


@in_a_loop
async def test_a_sandbox_that_fails_is_not_the_bots_fault_unless_the_bot_locked_itself_out(tmp_path, sandbox):
    bot = shell_bot(tmp_path / "alice", "true")
    process = await start(bot, sandbox=Sandbox(tmp_path / "no-socket"))
    assert (await process.exited).machine_failure == "the sandbox failed"
    assert "no-socket" in process.tail()
    (tmp_path / "alice").chmod(0)
    with pytest.raises(BotFailure, match="chmod"):
        await start(bot, sandbox=sandbox)
    (tmp_path / "alice").chmod(0o700)


def test_a_build_writes_only_to_its_own_folder(tmp_path, sandbox, port):
    write(tmp_path, {"bob/bot.py": "bob"})
    expected = {
        "write('product')": True,
        "write(os.path.expanduser('~/cache'))": True,
        "os.makedirs(os.environ['XDG_CACHE_HOME'] + '/kept')": True,
        "write('../bob/bot.py')": False,
        f"connect(socket.AF_INET, ('127.0.0.1', {port}))": False,
    }
    check_build(tmp_path / "alice", expected, network=False)
    assert (tmp_path / "alice/product").exists() and (tmp_path / "alice/.cache/kept").exists()
    shared = Bot("lone", dir=str(tmp_path), build=(("true",),))
    with pytest.raises(BotFailure, match="folder of its own"):
        build(shared, sandbox=True, network=False)


def test_a_build_that_fills_its_folder_is_ended(tmp_path, sandbox):
    filling = ("sh", "-c", "head -c 2000000 /dev/zero > filler; sleep 120")
    bot = Bot("filler", dir=str(tmp_path), owns_dir=True, build=(filling,), limits=Limits(size=100_000))
    with pytest.raises(BotFailure, match="during its build, its folder holds 2 MB"):
        build(bot, sandbox=True, network=False)


def test_a_build_with_the_network_gets_addresses_and_no_passwords(tmp_path, sandbox, home, port, monkeypatch):
    mirror = f"127.0.0.1:{port}"
    maven = f"""
        <settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
          <servers><server><password>hunter2</password></server></servers>
          <proxies><proxy><host>proxy.test</host><password>hunter2</password></proxy></proxies>
          <mirrors><mirror><url>http://{mirror}/maven</url></mirror></mirrors>
        </settings>"""
    settings = {
        ".npmrc": f"registry=http://me:hunter2@{mirror}/npm\n//{mirror}/:_authToken=hunter2",
        ".config/pip/pip.conf": f"[global]\nindex-url = http://me:hunter2@{mirror}/pip",
        ".config/go/env": f"GOPROXY=http://{mirror}/go\nGOAUTH=hunter2",
        ".cargo/config.toml": f'[registries.own]\nindex = "http://{mirror}/cargo"\ntoken = "hunter2"',
        ".m2/settings.xml": maven,
    }
    write(home, settings | {"company.pem": "certificate"})
    monkeypatch.setenv("https_proxy", f"http://me:hunter2@{mirror}")
    monkeypatch.setenv("NPM_TOKEN", "hunter2")
    monkeypatch.setenv("SSL_CERT_FILE", str(home / "company.pem"))
    look = f'(env; cat "$SSL_CERT_FILE" /.cargo/*; cd; cat {" ".join(settings)} || true) > seen'
    build(shell_bot(tmp_path / "alice", "", build=(("sh", "-c", look),)), sandbox=True, network=True)
    seen = (tmp_path / "alice/seen").read_text()
    assert "hunter2" not in seen and "certificate" in seen
    assert all(f"http://{mirror}/{name}" in seen for name in ("npm", "pip", "go", "cargo", "maven"))
