"""Spreads slow jobs over all cores: the calling process takes one, and a worker process each of the others.

The workers are plain subprocesses, since `multiprocessing` would run the user's main module again.
"""

import math
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from time import thread_time
from typing import Any, TypeVar

from tourney.engine import registry
from tourney.process.capacity import usable_cores
from tourney.reviews.worker import GREETING

_Answer = TypeVar("_Answer")
PicklableJob = Callable[[], _Answer]
"""A function without arguments that can be pickled, such as a `partial`. It may be called twice."""
_Attempt = Future[list[Any]]
"""A list that will hold a job's answer, or nothing if the job failed."""

_SECONDS_WORTH_WORKERS = 0.5
_JOBS_READ_AHEAD = 100
_JOBS_FOR_A_WORKER = 3
"""A worker has its next jobs at hand, since the caller gives out none while it does one itself."""
_MOST_CORES = 16


def on_all_cores(
    jobs: Iterable[PicklableJob[_Answer]], *, are_slow: bool = False
) -> Generator[_Answer, None, None]:
    """Yield the answers of the jobs in their order. Close the iterator if not all are wanted.

    The CPU time of the first jobs decides whether workers start. With `are_slow`, they start at once.
    """
    jobs = iter(jobs)
    waiting = deque(islice(jobs, _JOBS_READ_AHEAD))
    begun: deque[tuple[PicklableJob[_Answer], _Attempt]] = deque()
    seconds = deque([0.0], maxlen=2)
    with keeping_workers():
        while waiting or begun:
            if begun and (begun[0][1].done() or not waiting or len(begun) == _JOBS_READ_AHEAD):
                job, attempt = begun.popleft()
                # A job that failed is done again here, so that its error is raised in its turn.
                yield answers[0] if (answers := attempt.result()) else job()
                continue
            # The first job pays for the imports, so one slow job proves nothing.
            if are_slow or min(seconds) * len(waiting) > _SECONDS_WORTH_WORKERS:
                _pool.start()
            job, began = waiting.popleft(), thread_time()
            if given := _pool.give(job, jobs_left=len(waiting)):
                begun.append((job, given))
            elif begun:
                begun.append((job, _attempt_here(job)))
            else:
                answer = job()
                seconds.append(thread_time() - began)
                yield answer
            waiting += islice(jobs, 1)


@contextmanager
def keeping_workers(*, start: bool = False) -> Iterator[None]:
    """Let all calls of `on_all_cores` in the block share their workers. The last block to end stops them.

    With `start`, the workers start now, so that they are ready when the first jobs come.
    """
    with _pool.lock:
        _pool.users += 1
    try:
        if start:
            _pool.start()
        yield
    finally:
        with _pool.lock:
            _pool.users -= 1
            if not _pool.users:
                _pool.stop()


def _attempt_here(job: PicklableJob[Any]) -> _Attempt:
    attempt, answers = _Attempt(), []
    with suppress(Exception):
        answers.append(job())
    attempt.set_result(answers)
    return attempt


class _Worker:
    """A process that does jobs in turn. It exits when its stdin closes, so it never outlives us."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            # -P keeps the user's own modules, such as a random.py, from shadowing ours.
            [sys.executable, "-P", "-m", "tourney.reviews.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "OMP_NUM_THREADS": "1"},
            # Ctrl-C is for the command alone.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._attempts: list[_Attempt] = []
        self._has_greeted = False

    def backlog(self) -> float:
        """Count the jobs that the worker has yet to answer. A worker that has died has no end of them."""
        self._attempts = [attempt for attempt in self._attempts if not attempt.done()]
        return len(self._attempts) if self._process.poll() is None else math.inf

    def give(self, job: PicklableJob[Any]) -> _Attempt:
        self._sender.submit(self._send, pickle.dumps((registry.trusted_files(), job)))
        self._attempts.append(self._receiver.submit(self._receive))
        return self._attempts[-1]

    def _send(self, question: bytes) -> None:
        assert self._process.stdin
        self._process.stdin.write(question)
        self._process.stdin.flush()

    def _receive(self) -> list[Any]:
        answers = self._process.stdout
        assert answers
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # The worker has died.
            self._has_greeted = self._has_greeted or any(line.endswith(GREETING) for line in answers)
            answer: list[Any] = pickle.load(answers)
            return answer
        return []

    def stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
            self._sender.shutdown()
            self._receiver.shutdown()


class _Pool:
    """This process's workers."""

    def __init__(self) -> None:
        self.lock = threading.RLock()  # The garbage collector may close an iterator at any moment.
        self.users = 0
        self._workers: list[_Worker] | None = None

    def start(self) -> None:
        """Start the workers, unless that has been done. The caller does the jobs of any that cannot start."""
        with self.lock, suppress(OSError):
            if self._workers is None:
                self._workers = []
                self._workers.extend(_Worker() for _ in range(min(usable_cores(), _MOST_CORES) - 1))

    def give(self, job: PicklableJob[Any], jobs_left: int) -> _Attempt | None:
        """Give a job to the least busy worker, unless it has enough, or its share of the last jobs."""
        with self.lock:
            if not self._workers:
                return None
            worker = min(self._workers, key=_Worker.backlog)
            share = jobs_left / len(self._workers)
            return worker.give(job) if worker.backlog() < min(_JOBS_FOR_A_WORKER, share) else None

    def stop(self) -> None:
        workers, self._workers = self._workers or [], None
        for worker in workers:
            worker.stop()


_pool = _Pool()
