"""The portable code against what macOS and Windows answer, with real processes that the test starts."""

import os
import subprocess

import psutil
import pytest

from tourney.process.keeper.messages import MARK
from tourney.process.keeper.portable import Tree


@pytest.fixture
def sleeper():
    started = []

    def start(**env):
        started.append(subprocess.Popen(["sleep", "120"], env={**os.environ, **env}))
        return psutil.Process(started[-1].pid)

    yield start
    for process in started:
        process.kill()
        process.wait()


def pretend(monkeypatch, method, answers):
    """Let a method of psutil.Process answer otherwise for some pids. An exception is raised."""
    real = getattr(psutil.Process, method)

    def answer(process):
        given = answers[process.pid] if process.pid in answers else real(process)
        if isinstance(given, Exception):
            raise given
        return given

    monkeypatch.setattr(psutil.Process, method, answer)


def members(tree):
    return {process.pid for process in tree._living()}


def test_a_process_older_than_its_supposed_parent_is_a_stranger(sleeper, monkeypatch):
    stranger, other, keeper, bot, child = (sleeper() for _ in range(5))
    parents = {stranger.pid: keeper.pid, other.pid: bot.pid, bot.pid: keeper.pid, child.pid: bot.pid}
    pretend(monkeypatch, "ppid", parents)
    births = {each.pid: second for second, each in enumerate([stranger, other, keeper, bot, child])}
    pretend(monkeypatch, "create_time", births)
    assert members(Tree(keeper.pid, "mark")) == {bot.pid, child.pid}


def test_the_child_of_a_dead_members_pid_is_a_stranger(sleeper, monkeypatch):
    bot, tree = sleeper(**{MARK: "mark"}), Tree(-1, "mark")
    assert members(tree) == {bot.pid}
    bot.kill()
    bot.wait()
    pretend(monkeypatch, "ppid", {sleeper().pid: bot.pid})
    assert members(tree) == set()


def test_a_process_that_cannot_be_read_stops_nothing(sleeper, monkeypatch):
    stranger, first, second = sleeper(), sleeper(**{MARK: "mark"}), sleeper(**{MARK: "mark"})
    pretend(monkeypatch, "environ", {stranger.pid: SystemError("returned a result with an exception set")})
    pretend(monkeypatch, "memory_full_info", dict.fromkeys([first.pid, second.pid], psutil.AccessDenied()))
    tree = Tree(-1, "mark")
    assert members(tree) == {first.pid, second.pid}
    sizes, _ = tree.measure(max(first.memory_info().rss, second.memory_info().rss))
    assert len(sizes) == 2 and all(sizes)
