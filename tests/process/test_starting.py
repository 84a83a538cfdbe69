import json
import os
import resource
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.process.bots import in_a_loop, output_of, python_bot, shell_bot, start, write
from tourney._errors import BotFailure, TourneyError
from tourney.config.model import Bot, Limits
from tourney.process.build import build


@in_a_loop
async def test_a_bot_gets_its_environment(tmp_path, monkeypatch, system):
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    monkeypatch.setenv("no_proxy", "example.org")
    source = """
        import json
        names = "TOURNEY_TOKEN TOURNEY_PARAMS OMP_NUM_THREADS no_proxy GRPC_VERBOSITY OWN".split()
        print(json.dumps([*map(os.environ.get, names), sys.flags.hash_randomization, sys.stdin.read()]))
    """
    bot = python_bot(tmp_path, source, params={"risk": "é"}, env={"OWN": "1", "TOURNEY_TOKEN": "forged"})
    token, params, *rest = json.loads(await output_of(bot))
    assert (token, json.loads(params)) == ("token", {"risk": "é"})
    assert rest == ["1", "example.org,127.0.0.1,localhost,::1", "ERROR", "1", 0, ""]
    threads = shell_bot(tmp_path, "echo $OMP_NUM_THREADS", env={"OMP_NUM_THREADS": "4"})
    assert await output_of(threads) == "4"


@in_a_loop
async def test_the_same_relative_command_runs_in_each_bots_own_folder(tmp_path, system):
    for name in ("with space", "piñata 猫"):
        folder = write(tmp_path / name, {"bin/go": "#!/bin/sh\ncat name", "name": name})
        (folder / "bin/go").chmod(0o755)
        assert await output_of(Bot(name, dir=str(folder), command=("bin/go",))) == name


@pytest.mark.parametrize(
    ("word", "complaint"),
    [
        ("mkdirr", "neither on the PATH nor in .* Did you mean 'mkdir'"),
        ("target/bot", "target/bot does not exist"),
        ("plain", "not executable.*chmod"),
        ("./folder", "is a folder"),
        ("./no-first-line", "needs a first line"),
        ("./from-windows", "line endings"),
        ("a\0b", "NUL"),
        ("x" * 5000, "neither on the PATH"),
        ("x" * 200_000, "too long"),
    ],
    ids=lambda value: value[:16].replace("\0", ""),
)
@in_a_loop
async def test_a_command_that_cannot_run_is_the_bots_failure(tmp_path, system, word, complaint):
    write(tmp_path, {"plain": "", "folder/x": "", "no-first-line": "echo", "from-windows": "#!/bin/sh\r\n"})
    for name in ("no-first-line", "from-windows"):
        (tmp_path / name).chmod(0o755)
    with pytest.raises(BotFailure, match=complaint) as failure:
        await start(Bot("crab", dir=str(tmp_path), command=(word,)))
    assert failure.value.bot == "crab"


@in_a_loop
async def test_a_machine_out_of_open_files_is_not_the_bots_failure(tmp_path):
    bot = shell_bot(tmp_path, "true")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
    try:
        process = await start(bot)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert "could not start a process" in (await process.exited).machine_failure


@in_a_loop
async def test_neighbours_named_like_modules_break_nothing(here):
    impostors = ("random", "signal", "threading", "tourney", "referee", "keeper", "psutil")
    write(here, {f"{name}.py": "raise SystemExit('impostor')" for name in impostors} | {"mine.py": "N = 7"})
    bot = python_bot(here, "import mine, random, tourney; print(mine.N, random.Random, tourney.__doc__)")
    assert (await output_of(bot)).startswith("7 <class 'random.Random'> Runs tournaments")


@in_a_loop
async def test_a_house_bot_ignores_the_users_folder(here):
    write(here, {f"{name}.py": "raise SystemExit('impostor')" for name in ("random", "tourney_bots")})
    process = await start(Bot("random", house="random"))
    await process.exited
    assert "TOURNEY_ADDRESS" in process.tail()


@in_a_loop
async def test_another_python_gets_the_sdk_and_none_of_our_packages(tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    source = """
        from importlib.util import find_spec
        import tourney.v1
        print(os.path.basename(sys.prefix), bool(find_spec("tourney.sdk")), find_spec("numpy"))
    """
    bot = python_bot(tmp_path / "net", source, python=str(tmp_path / "env/bin/python"))
    assert await output_of(bot) == "env True None"


@in_a_loop
async def test_a_script_can_use_multiprocessing(tmp_path):
    source = """
        import multiprocessing
        def square(n):
            return n * n
        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.map(square, [3]), os.path.basename(sys.argv[0]))
    """
    assert await output_of(python_bot(tmp_path, source)) == "[9] bot.py"


def test_build_steps_run_in_order_until_one_fails(tmp_path, system):
    steps = (("sh", "-c", "echo made > first"), ("sh", "-c", "cat first; exit 4"), ("touch", "third"))
    with pytest.raises(BotFailure) as failure:
        build(Bot("crab", dir=str(tmp_path), build=steps), sandbox=False, network=False)
    assert str(failure.value).startswith("Bot crab: build step `sh -c")
    assert failure.value.reason.endswith("exited with code 4. Its output ends:\nmade")
    assert not (tmp_path / "third").exists()


def test_a_build_has_a_time_limit_and_names_a_missing_tool(tmp_path):
    slow = Bot("crab", dir=str(tmp_path), build=(("sleep", "120"),), limits=Limits(build=0.05))
    with pytest.raises(BotFailure, match=r"passed `limits\.build`"):
        build(slow, sandbox=False, network=False)
    with pytest.raises(BotFailure, match="'no-such-compiler' is neither"):
        build(replace(slow, build=(("no-such-compiler",),)), sandbox=False, network=False)


def test_a_build_that_loses_its_keeper_is_not_blamed(tmp_path):
    bot = Bot("crab", dir=str(tmp_path), build=(("sh", "-c", "kill -9 $PPID; sleep 120"),))
    with pytest.raises(TourneyError, match="no fault of its own") as failure:
        build(bot, sandbox=False, network=False)
    assert not isinstance(failure.value, BotFailure)


@in_a_loop
async def test_inherited_settings_reach_no_bot_and_no_build(tmp_path, monkeypatch):
    for name in ("TOURNEY_TLS", "TOURNEY_ADDRESS", "TOURNEY_OTHER"):
        monkeypatch.setenv(name, "inherited")
    source = "env | grep -c =inherited; echo $TOURNEY_OWN"
    assert await output_of(shell_bot(tmp_path, source, env={"TOURNEY_OWN": "own"})) == "0\nown"
    bot = Bot("crab", dir=str(tmp_path), build=(("sh", "-c", "! env | grep =inherited"),))
    build(bot, sandbox=False, network=False)


def python_that_first(folder, code):
    """A stand-in for `sys.executable`, whose keepers run this code before their own."""
    program = f"""\
        #!{sys.executable} -IS
        import os, sys
        words = sys.argv[1:]
        words[words.index("-c") + 1] = {code!r} + "; " + words[words.index("-c") + 1]
        os.execv(sys.executable, [sys.executable, *words])
    """
    python = write(folder, {"python": program}) / "python"
    python.chmod(0o755)
    return str(python)


@pytest.mark.parametrize(
    "code",
    [
        "import os; vars(os).pop('memfd_create', None)",
        "import time; del time.thread_time",
        "print('a greeting from sitecustomize', flush=True)",
    ],
)
@in_a_loop
async def test_bots_start_on_unusual_pythons(tmp_path, monkeypatch, sandbox, code):
    monkeypatch.setattr(sys, "executable", python_that_first(tmp_path, code))
    for settings in (None, sandbox):
        assert await output_of(shell_bot(tmp_path / "bot", "echo played"), sandbox=settings) == "played"


def test_a_python_without_ctypes_uses_the_portable_code_and_says_why_it_has_no_sandbox():
    program = (
        "import sys; sys.modules['_ctypes'] = None; import tourney.process.build as b; b.require_sandbox()"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "The sandbox needs a Python with the module ctypes" in done.stderr


@in_a_loop
async def test_a_keeper_that_cannot_start_tells_why(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", python_that_first(tmp_path, "import a_missing_module"))
    process = await start(shell_bot(tmp_path, "true"))
    ending = await process.exited
    assert ending.machine_failure and not ending.may_pass
    assert "No module named 'a_missing_module'" in process.tail()
