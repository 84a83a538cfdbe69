"""Spreads slow jobs over all cores, each in a worker process. Quick jobs stay in the calling process.

The workers are plain subprocesses, since `multiprocessing` would run the user's main module again.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain, islice
from time import thread_time
from typing import Any, TypeVar

from tourney.engine import registry
from tourney.process.capacity import usable_cores
from tourney.reviews.worker import GREETING

_Answer = TypeVar("_Answer")
PicklableJob = Callable[[], _Answer]
"""A function without arguments that can be pickled, such as a `partial`. It may be called twice."""

_SECONDS_WORTH_WORKERS = 0.5
_JOBS_READ_AHEAD = 100
_JOBS_FOR_A_WORKER = 4
_MOST_WORKERS = 16


def on_all_cores(
    jobs: Iterable[PicklableJob[_Answer]], *, are_slow: bool = False
) -> Generator[_Answer, None, None]:
    """Yield the answers of the jobs in their order. Close the iterator if not all are wanted.

    The CPU time of the first jobs decides whether workers start. With `are_slow`, they start at once.
    """
    jobs = iter(jobs)
    waiting = deque(islice(jobs, 1 if _pool.threads else _JOBS_READ_AHEAD))
    seconds = deque([0.0], maxlen=2)
    with keeping_workers():
        while waiting:
            # The first job pays for the imports, so one slow job proves nothing.
            is_long = are_slow or min(seconds) * len(waiting) > _SECONDS_WORTH_WORKERS
            if _pool.threads or (is_long and usable_cores() > 1):
                yield from _by_workers(chain(waiting, jobs))
                return
            began, answer = thread_time(), waiting.popleft()()
            seconds.append(thread_time() - began)
            yield answer
            waiting += islice(jobs, 1)


@contextmanager
def keeping_workers() -> Iterator[None]:
    """Let all calls of `on_all_cores` in the block share their workers. The last block to end stops them."""
    with _pool.lock:
        _pool.users += 1
    try:
        yield
    finally:
        with _pool.lock:
            _pool.users -= 1
            if not _pool.users:
                _pool.stop()


def _by_workers(jobs: Iterator[PicklableJob[_Answer]]) -> Iterator[_Answer]:
    begun: deque[tuple[PicklableJob[_Answer], Future[list[Any]]]] = deque()
    most_begun = _JOBS_FOR_A_WORKER * min(usable_cores(), _MOST_WORKERS)
    try:
        while True:
            begun += ((job, _pool.submit(job)) for job in islice(jobs, most_begun - len(begun)))
            if not begun:
                return
            job, future = begun.popleft()
            # A job that failed is done again here, so that its error is raised as it is without workers.
            yield answers[0] if (answers := future.result()) else job()
    finally:
        for _, future in begun:
            future.cancel()


class _Worker:
    """A process that does one job at a time. It exits when its stdin closes, so it never outlives us."""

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
        self._has_greeted = False

    def ask(self, job: PicklableJob[Any]) -> list[Any]:
        """Return a list that holds the job's answer, or nothing if the job failed."""
        questions, answers = self._process.stdin, self._process.stdout
        assert questions and answers
        self._has_greeted = self._has_greeted or any(line.endswith(GREETING) for line in answers)
        pickle.dump((registry.trusted_files(), job), questions)
        questions.flush()
        answer: list[Any] = pickle.load(answers)
        return answer

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with suppress(OSError), self._process:
            self.kill()


class _Pool:
    """This process's workers. Each has a thread that waits for its answers."""

    def __init__(self) -> None:
        self.lock = threading.RLock()  # The garbage collector may close an iterator at any moment.
        self.users = 0
        self.threads: ThreadPoolExecutor | None = None
        self._workers: dict[int, _Worker] = {}

    def submit(self, job: PicklableJob[Any]) -> Future[list[Any]]:
        with self.lock:
            self.threads = self.threads or ThreadPoolExecutor(min(usable_cores(), _MOST_WORKERS))
            return self.threads.submit(self._ask, job)

    def _ask(self, job: PicklableJob[Any]) -> list[Any]:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # The worker has died, or could not start.
            if (thread := threading.get_ident()) not in self._workers:
                self._workers[thread] = _Worker()
            return self._workers[thread].ask(job)
        return []

    def stop(self) -> None:
        if self.threads:
            for worker in list(self._workers.values()):
                worker.kill()
            self.threads.shutdown(cancel_futures=True)
        while self._workers:
            self._workers.popitem()[1].close()
        self.threads = None


_pool = _Pool()
