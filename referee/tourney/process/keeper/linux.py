"""Starts, finds and measures processes on Linux. `portable` has the same two classes."""

import os
import signal
import time
from collections.abc import Iterable
from contextlib import suppress

from .messages import Job

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_LISTING_SECONDS = 0.25
_MOST_SWEEPS = 8

_load_files: list[int] = []


class Child:
    """The command, run by a keeper that adopts every orphan below it. Raises OSError if it cannot start."""

    def __init__(self, job: Job, output: int) -> None:
        import ctypes

        self._prctl = ctypes.CDLL(None).prctl
        self._prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        self._job = job
        self._oom_kills_before = _oom_kills()
        self._sandbox_status = -1 if job.sandbox_files is None else _anonymous_file()
        for end in job.stdio or ():
            os.set_inheritable(end, False)
        errors, errors_end = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            try:
                self._exec(output)
            except OSError as error:
                os.write(errors_end, str(error.errno).encode())
            finally:
                os._exit(127)
        os.close(errors_end)
        if number := os.read(errors, 16):
            raise OSError(int(number), os.strerror(int(number)))
        if job.processes:
            # A keeper that counts processes must get a core however many there are. Only root may do
            # this, and only root needs it: the kernel holds other users to the count.
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, 0, -15)

    def _exec(self, output: int) -> None:
        os.setsid()
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        with suppress(OSError):  # If memory runs out, the kernel should take a bot and spare the run.
            os.write(os.open("/proc/self/oom_score_adj", os.O_WRONLY), b"500")
        if self._job.often_paused:
            # The signal that pauses a process also wakes it. Under this policy it gets the same share of the
            # CPU, but waking does not push the worker off its core.
            with suppress(OSError):
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        stdin, stdout = self._job.stdio or (os.open(os.devnull, os.O_RDONLY), output)
        os.dup2(stdin, 0)
        os.dup2(stdout, 1)
        os.dup2(output, 2)
        if self._job.sandbox_files is not None:
            os.dup2(self._sandbox_status, self._job.sandbox_status)
            for descriptor, content in self._job.sandbox_files.items():
                os.dup2(_anonymous_file(), descriptor)
                os.pwrite(descriptor, content, 0)
        os.chdir(self._job.cwd)
        os.execve(self._job.argv[0], self._job.argv, self._job.env)

    def wait(self) -> int:
        """Return the exit code, or minus the signal. Adopted orphans are reaped meanwhile."""
        pid, status = os.wait()
        while pid != self._pid:
            pid, status = os.wait()
        code = os.waitstatus_to_exitcode(status)
        if self._job.sandbox_files is not None and 128 < code < 128 + signal.SIGRTMIN:
            return 128 - code  # Bubblewrap tells of a signal as a shell does.
        return code

    def reap(self) -> bool:
        """Reap what has died since `wait`, and tell whether nothing is left."""
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return True
        return False

    def machine_failure(self, code: int) -> tuple[str, bool] | None:
        """Return the cause if the machine ended the command, with whether another try may succeed."""
        if code == -signal.SIGKILL and _oom_kills() > self._oom_kills_before:
            return "the machine ran out of memory; use fewer workers or lower `limits.memory`", True
        if self._sandbox_status >= 0 and b"exit-code" not in os.pread(self._sandbox_status, 4096, 0):
            # Bubblewrap exits with an error of its own, unless someone killed it.
            return "the sandbox failed", code < 0
        return None


class Threads:
    """Sums the CPU and waiting seconds of threads that come and go.

    What a thread does after its last reading is missed.
    """

    def __init__(self) -> None:
        self.ran = self.waited = 0.0
        self._readings: dict[str, tuple[int, int]] = {}

    def read(self, pids: Iterable[int]) -> None:
        readings = {}
        for thread in (thread for pid in pids for thread in _threads(pid)):
            if fields := _read(f"{thread}/schedstat").split():
                ran, waited = readings[thread] = int(fields[0]), int(fields[1])
                ran_before, waited_before = self._readings.get(thread, (0, 0))
                self.ran += max(0, ran - ran_before) / 1e9
                self.waited += max(0, waited - waited_before) / 1e9
        self._readings = readings

    def runnable(self) -> set[int]:
        """Return the ids of the threads of the last reading that are on a core, or waiting for one."""
        stats = (_read(f"{thread}/stat") for thread in self._readings)
        return {int(stat.split()[0]) for stat in stats if stat.rpartition(b") ")[2].startswith(b"R")}


class Tree:
    """All the processes below a keeper."""

    def __init__(self, keeper: int, mark: str) -> None:
        self._keeper = keeper
        self._pids: list[int] = []
        self._newest_pid = b""
        self._listed_at = 0.0
        self._paused: set[int] = set()
        self._left_paused: set[int] = set()
        self._cpu = self._cpu_of_reaped = 0.0
        self._times: dict[int, float] | None = None
        self._at_rest: tuple[list[int], int] | None = None
        """What was measured after none of the processes had run for a while, if none has run since."""
        self.threads = Threads()

    def _current(self) -> list[int]:
        """List the pids, parents first. The last listing holds if the machine has started nothing since."""
        newest, now = _load_average().rpartition(b" ")[2], time.monotonic()
        if newest != self._newest_pid or now > self._listed_at + _LISTING_SECONDS:
            self._pids, self._newest_pid, self._listed_at = self._list(), newest, now
        return self._pids

    def _list(self) -> list[int]:
        found = [self._keeper]
        for pid in found:
            for thread in _threads(pid):
                found += map(int, _read(f"{thread}/children").split())
        return list(dict.fromkeys(found[1:]))

    def terminate(self, *, spared: int) -> None:
        """Send SIGTERM to all but the first `spared`."""
        _signal(self._list()[spared:], signal.SIGTERM)

    def kill(self) -> bool:
        """Kill all the processes, and tell whether there was anything to kill."""
        for pid in (pids := self._list()):
            with suppress(OSError):  # By group, since no fork outruns a signal to a group.
                os.killpg(os.getpgid(pid), signal.SIGKILL)
        _signal(pids, signal.SIGKILL)
        return bool(pids)

    def pause(self) -> None:
        """Suspend all the processes, and then those that they started meanwhile."""
        for _ in range(_MOST_SWEEPS):
            running = set(self._current()) - self._paused
            if not running:
                return
            _signal(running, signal.SIGSTOP)
            self._paused |= running

    def resume(self, *, spared: int = 0) -> None:
        """Let the paused processes run again, except for the first `spared` of the tree."""
        stopped, self._paused = self._paused | self._left_paused, set()
        if stopped and time.monotonic() > self._listed_at + _LISTING_SECONDS:
            stopped &= set(self._current())  # In a long pause one may be killed, and its pid reused.
        self._left_paused = stopped.intersection(self._pids[:spared])
        _signal(stopped - self._left_paused, signal.SIGCONT)

    def measure(self, memory_limit: float) -> tuple[list[int], int]:
        """Return each process's bytes of memory, and the number of threads in all.

        Most bots of a large field are idle. Processes that do not run can neither grow nor start others,
        so it is enough to read their clocks.
        """
        times = {pid: _own_cpu(pid) for pid in self._pids}
        if times != self._times or not min(times.values(), default=0):
            self._times, self._at_rest = times, None
            return self._measure(self._current(), memory_limit)
        if self._at_rest is None:
            self._pids = self._list()  # A listing that was made while they ran may lack one.
            self._at_rest = self._measure(self._pids, memory_limit)
        return self._at_rest

    def is_at_rest(self) -> bool:
        """Tell whether none of the processes has run since they were measured at rest."""
        return self._at_rest is not None and {pid: _own_cpu(pid) for pid in self._pids} == self._times

    def _measure(self, pids: list[int], memory_limit: float) -> tuple[list[int], int]:
        """Measure each process's memory, and count the threads.

        Mapped files do not count, since the kernel can drop them.

        Sharing pages out among their holders is slow, so it is done only where it could decide the matter.
        """
        statuses = {pid: _status(pid) for pid in pids}
        held = {pid: _bytes(text, b"RssAnon", b"RssShmem", b"VmSwap") for pid, text in statuses.items()}
        if max(held.values(), default=0) <= memory_limit < sum(held.values()):
            for pid in held:
                shares = _read(f"/proc/{pid}/smaps_rollup")
                held[pid] = _bytes(shares, b"Pss_Anon", b"Pss_Shmem", b"SwapPss") or held[pid]
        return list(held.values()), sum(_field(text, b"Threads") for text in statuses.values())

    def usage(self) -> tuple[float, float]:
        """Return the seconds on a core and those spent waiting for one, over all threads. Neither falls."""
        pids = self._current()
        self._cpu_of_reaped = sum(map(_reaped_cpu, [self._keeper, *pids]))
        self.threads.read(pids)
        return self.cpu_seconds(), self.threads.waited

    def cpu_seconds(self) -> float:
        """Return the seconds on a core quickly, by leaving out processes that are not yet listed."""
        self._cpu = max(self._cpu, sum(map(_own_cpu, self._pids), self._cpu_of_reaped))
        return self._cpu


def runnable_threads() -> int:
    """Count the machine's threads that are on a core, or waiting for one."""
    return int(_load_average().partition(b"/")[0].rpartition(b" ")[2] or 0)


def _load_average() -> bytes:
    """Read /proc/loadavg. Each pause does that twice, so the file stays open."""
    try:
        if not _load_files:
            _load_files.append(os.open("/proc/loadavg", os.O_RDONLY))
        return os.pread(_load_files[0], 256, 0)
    except OSError:
        return b""


def _anonymous_file() -> int:
    """Open a file that has no name. Pythons built for an old glibc, as conda's are, lack `memfd_create`."""
    if hasattr(os, "memfd_create"):
        return os.memfd_create("sandbox")
    import tempfile

    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())


def _read(path: str) -> bytes:
    """Read a file of /proc. The result is empty if its process has gone."""
    try:
        file = os.open(path, os.O_RDONLY)  # `open` would take more than twice as long.
        try:
            return b"".join(iter(lambda: os.read(file, 16384), b""))
        finally:
            os.close(file)
    except OSError:
        return b""


def _threads(pid: int) -> list[str]:
    try:
        return [f"/proc/{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]
    except OSError:
        return []


def _status(pid: int) -> bytes:
    status = _read(f"/proc/{pid}/status")
    if b"\nRssAnon:" not in status and _field(status, b"Threads") > 1:
        # Its first thread has ended, and only the others know of its memory.
        return max((_read(f"{thread}/status") for thread in _threads(pid)), key=len, default=status)
    return status


def _field(text: bytes, name: bytes, separator: bytes = b":") -> int:
    rest = text.partition(b"\n" + name + separator)[2]
    return int(rest.split(maxsplit=1)[0]) if rest else 0


def _bytes(text: bytes, *names: bytes) -> int:
    return 1024 * sum(_field(text, name) for name in names)


def _own_cpu(pid: int) -> float:
    try:
        return time.clock_gettime(~pid << 3 | 2)  # The id that clock_getcpuclockid(3) would give.
    except OSError:
        return 0.0


def _reaped_cpu(pid: int) -> float:
    after_name = _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()
    return sum(map(int, after_name[13:15])) / os.sysconf("SC_CLK_TCK")


def _oom_kills() -> int:
    return _field(_read("/proc/vmstat"), b"oom_kill", b" ")


def _signal(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        try:  # noqa: SIM105 (`suppress` would cost as much as the signal, twice in each move of a contest)
            os.kill(pid, number)
        except OSError:
            pass
