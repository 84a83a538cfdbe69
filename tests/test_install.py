"""The package, installed outside the checkout, runs the quickstart."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support import ROOT

_NOT_INHERITED = ("VIRTUAL_ENV", "PYTHONPATH", "UV_NO_SYNC")
# A test for each extra, and for each dependency that the quickstart does not use.
_BEYOND_THE_QUICKSTART = (
    "runner/pools/test_cluster.py::test_a_stdio_bot_plays_as_it_does_here",
    "envs/test_compiled.py::test_a_seed_fixes_each_row_whatever_the_count_and_the_threads",
    "envs/test_environment.py::test_a_pickled_environment_plays_on_alike",
    "game/test_openspiel.py::test_a_given_rule_is_passed_on_and_bots_are_told_what_is_in_force",
    "intake/test_playing.py::test_a_notebook_runs_as_in_jupyter_and_changes_none_of_its_files",
    "intake/test_downloads.py",
    "intake/test_submissions.py",
    "transport/test_grpc_server.py::test_health_and_reflection_answer",
    "web/test_view.py::test_nothing_is_answered_without_the_secret",
)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(1200),
    pytest.mark.skipif(not shutil.which("uv"), reason="needs uv"),
]


def call(*command):
    env = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder, *arguments):
    call("uv", "venv", folder)
    call("uv", "pip", "install", "--python", folder, *arguments)
    return folder / "bin" / "tourney"


def runs_the_quickstart(here, tourney):
    shutil.copy(ROOT / "tournaments" / "quickstart.yaml", here)
    summary = json.loads(call(tourney, "run", "quickstart.yaml", "--format", "json"))
    assert summary["complete"]
    assert [table["rows"][-1]["bot"] for table in summary["tables"]] == ["random", "random"]
    assert not any(row["faults"] for table in summary["tables"] for row in table["rows"])
    call(tourney, "proto", "protos")
    assert (here / "protos" / "tourney" / "v1" / "session.proto").is_file()
    call(tourney, "report", "last", "--out", "report.html")
    call(tourney, "new", "starter", "--lang", "python")
    assert "ready to play" in call(tourney, "check", "starter")


def test_a_wheel_with_the_oldest_dependencies_and_extras(here):
    call("uv", "build", "--wheel", "--out-dir", here, ROOT)
    (wheel,) = here.glob("*.whl")
    floors = ["--resolution", "lowest-direct", "--requirements", ROOT / "pyproject.toml", "--all-extras"]
    tourney = install(here / "oldest", *floors, wheel)
    installed = call("uv", "pip", "freeze", "--python", here / "oldest")
    assert "protobuf==5.29" in installed and "distributed==2025.1" in installed
    runs_the_quickstart(here, tourney)

    # The constraints keep the test tools from upgrading anything.
    (here / "oldest.txt").write_text(re.sub(r"(?m)^tourney-referee.*\n", "", installed))
    tools = "pytest", "pytest-timeout", "pytest-xdist", "hypothesis", "playwright"
    call("uv", "pip", "install", "--python", here / "oldest", "--constraints", "oldest.txt", *tools)
    tests = [f"{ROOT}/tests/{name}" for name in _BEYOND_THE_QUICKSTART]
    options = "--slow", "--no-skips", "--numprocesses=0", "-p", "no:cacheprovider", f"--basetemp={here}/tests"
    call(here / "oldest" / "bin" / "python", "-m", "pytest", *options, *tests)


def test_a_git_url_with_the_newest_dependencies(here):
    runs_the_quickstart(here, install(here / "newest", f"git+{ROOT.as_uri()}"))


def test_a_bots_own_python_needs_only_grpcio_and_protobuf(here):
    from tests.runner.playing import play, unruly

    install(here / "bare", "grpcio", "protobuf")
    run = play("run", "greedy", unruly("own") | {"python": "bare"})
    assert [match["ending"] for match in run.matches()] == ["finished"] * 2


def test_the_readmes_run_command_installs_no_tool_of_development(here):
    call("git", "clone", ROOT, ".")
    (line,) = re.findall(r"^uv run .*quickstart\.yaml", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert "Pickomino" in call(*line.split())
    installed = call("uv", "pip", "freeze", "--python", ".venv").lower()
    assert "grpcio" in installed and not re.search("(playwright|pandas|dask|pytest)==", installed)


def test_a_checkout_for_windows_has_the_same_bytes(here):
    for folder, crlf in (("unix", "false"), ("windows", "true")):
        call("git", "clone", "--config", f"core.autocrlf={crlf}", ROOT, folder)
    call("diff", "--recursive", "--brief", "--exclude=.git", "unix", "windows")
