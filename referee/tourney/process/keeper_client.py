"""Starts a keeper, sends it requests and reads its reports."""

import codecs
import errno
import os
import subprocess
import sys
import time
from concurrent.futures import Future
from contextlib import suppress
from io import BufferedIOBase
from pathlib import Path
from threading import Event, Thread
from typing import Any, cast

from tourney._errors import BotFailure
from tourney._text import printable
from tourney.process.exits import Exit
from tourney.process.keeper import messages
from tourney.process.keeper.messages import MARK, Job, Sender
from tourney.process.keeper.system import LINUX, Tree

_TAIL_LINES = 30
_TAIL_WAIT = 0.5

_COMMAND_ERRORS = {
    errno.ENOENT: "the interpreter on its first line, or a library loader that it needs, is missing",
    errno.ENOEXEC: "it is not a program for this machine. A script needs a first line such as #!/bin/sh",
    errno.EACCES: "permission is denied",
    errno.EPERM: "permission is denied",
    errno.E2BIG: "its arguments, `params` or `env` are too long",
    errno.ENOTDIR: "a part of its path is not a folder",
    errno.ELOOP: "its links form a loop",
    errno.ENAMETOOLONG: "its name is too long",
    errno.EINVAL: "it is not a program for this machine",
}
"""The errors at a start that are the command's own fault. Any other error is the machine's."""


class KeeperClient:
    """Runs a job under a keeper. A thread of its own reads the keeper's reports and settles the futures."""

    def __init__(self, bot: str, job: Job) -> None:
        self.started: Future[None] = Future()
        """The future of the command's start.

        It raises BotFailure if the command is at fault. If the machine is, `ended` says so.
        """
        self.ended: Future[Exit] = Future()
        self.peak_memory = 0
        self.pid = 0
        """The keeper's own pid, once it has started the command."""
        self.tree: Tree | None = None
        """The job's processes while it is running, and otherwise None."""
        self._bot = bot
        self._job = job
        self._tail = b""
        self._is_resting = False
        self._tail_came = Event()
        self._requests: Sender | None = None
        for future in (self.started, self.ended):
            future.set_running_or_notify_cancel()  # No waiter can cancel it for the others.
        job.env[MARK] = os.urandom(8).hex()
        try:
            self._start()
        except (OSError, RuntimeError) as error:
            self.kill()
            self._settle(Exit(None, machine_failure=f"the machine could not start a process ({error})"))

    def stop(self, grace: float) -> None:
        """Stop the job: send SIGTERM when half of the grace has passed, and SIGKILL at its end."""
        if self._requests:
            self._requests.send(messages.STOP, grace)

    def log_to(self, log: str | None) -> None:
        if self._requests and log != self._job.log:
            self._job.log = log
            self._requests.send(messages.LOG, log)

    def set_resting(self, is_resting: bool) -> None:
        if self._requests and is_resting != self._is_resting:
            self._is_resting = is_resting
            self._requests.send(messages.REST, is_resting)

    def kill(self) -> None:
        if self._requests:
            self._requests.close()

    def tail(self) -> str:
        """Return the last lines of the output, fit to print. While the job runs, this asks the keeper."""
        if self._requests and self.tree:
            self._tail_came.clear()
            self._requests.send(messages.SEND_TAIL)
            self._tail_came.wait(_TAIL_WAIT)
        text = self._tail.decode(errors="replace").replace("\r\n", "\n").rstrip()
        return printable("\n".join(text.split("\n")[-_TAIL_LINES:]), keep_lines=True)

    def _start(self) -> None:
        # -I keeps out the user's modules and settings. -S saves time, but would hide psutil.
        flags = ["-I", "-S"] if LINUX else ["-I"]
        paths = [str(Path(__file__).parent), *([] if LINUX else [_psutil_folder()])]
        program = "import sys; sys.path += sys.argv[1:]; from keeper.main import main; main()"
        keeper = subprocess.Popen(
            [sys.executable, *flags, "-X", f"utf8={sys.flags.utf8_mode}", "-c", program, *paths],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # Out of the terminal's reach, so that Ctrl-C comes only to the runner.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            **_passing(self._job.stdio or ()),
        )
        self._requests = Sender(cast(BufferedIOBase, keeper.stdin))
        self._requests.send(messages.RUN, vars(self._job))
        Thread(target=self._follow, args=(keeper,), name=f"keeper of {self._bot}", daemon=True).start()

    def _follow(self, keeper: subprocess.Popen[bytes]) -> None:
        with cast(BufferedIOBase, keeper.stdout) as reports:
            self._tail = _read_to_greeting(reports)
            ending = self._read(reports)
        self.tree = None
        self.kill()
        code = keeper.wait()
        try:
            if ending is None or ending.code is None:
                _kill_strays(self._job.env[MARK])
        finally:
            lost = f"its keeper {Exit(code).describe()}"
            # Windows does not tell a kill from an exit, but only a kill ends a running keeper in silence.
            self._settle(ending or Exit(None, machine_failure=lost, may_pass=code < 0 or self.started.done()))

    def _read(self, reports: BufferedIOBase) -> Exit | None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        for kind, value in messages.receive(reports):
            match kind:
                case messages.STARTED:
                    self.pid = value
                    self.tree = Tree(value, self._job.env[MARK])
                    self.started.set_result(None)
                case messages.REFUSED:
                    return self._refusal(value)
                case messages.OUTPUT:
                    _echo(decoder.decode(value))
                case messages.TAIL:
                    self._tail = value
                    self._tail_came.set()
                case messages.PEAK:
                    self.peak_memory = value
                case messages.ENDED:
                    return Exit(**value)
        return None

    def _refusal(self, number: int) -> Exit:
        if number not in _COMMAND_ERRORS or self._job.sandbox_files is not None:
            return Exit(None, machine_failure=f"the machine could not start it ({os.strerror(number)})")
        reason = f"{self._job.argv[0]} cannot be run: {_COMMAND_ERRORS[number]}."
        self.started.set_exception(BotFailure(self._bot, reason))
        return Exit(127)

    def _settle(self, ending: Exit) -> None:
        self._tail_came.set()
        self.ended.set_result(ending)
        if not self.started.done():
            self.started.set_result(None)


def _passing(files: tuple[int, ...]) -> dict[str, Any]:
    """Return the options of Popen with which a process inherits these file descriptors or handles."""
    if sys.platform == "win32":
        for handle in files:
            os.set_handle_inheritable(handle, True)
        return {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": list(files)})}
    return {"pass_fds": files}


def _read_to_greeting(reports: BufferedIOBase) -> bytes:
    """Return what the keeper printed if it died before its greeting, and otherwise nothing."""
    printed = b""
    for line in reports:
        if line.endswith(messages.GREETING):
            return b""
        printed += line
    return printed


def _psutil_folder() -> str:
    """Return the folder that holds psutil. It may be among the user's own packages, which -I leaves out."""
    import psutil

    return str(Path(psutil.__file__).parent.parent)


def _echo(text: str) -> None:
    with suppress(OSError, ValueError):
        sys.stderr.write(printable(text.replace("\r\n", "\n"), keep_lines=True))
        sys.stderr.flush()


def _kill_strays(mark: str) -> None:
    """Kill the processes of a keeper that died before it could."""
    if sys.platform == "win32":
        return  # They died with the keeper's Job Object.
    from tourney.process.keeper.portable import Tree as MarkedTree

    strays = MarkedTree(-1, mark)
    for _ in range(500):
        if not strays.kill():
            return
        time.sleep(0.01)
