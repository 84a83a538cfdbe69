"""Describes how a bot's process ended, as data and in words."""

import signal
import sys
from dataclasses import dataclass

_CODES_OF_A_KILL = (15,) if sys.platform == "win32" else (-15, -9)
_WINDOWS_ERRORS = 0x80000000
"""The lowest exit code with which Windows reports a crash. Its manuals list such codes in hexadecimal.

Windows reports a crash with a code above this, and its manuals list them in hexadecimal.
"""


@dataclass(frozen=True)
class Exit:
    """The end of a process and of all that it started."""

    code: int | None
    """The exit code, or minus the signal that ended it; None if it never ran or its keeper was lost."""
    memory_limit: int | None = None
    """The limit on processes, if the process was killed for passing it."""
    process_limit: int | None = None
    """The limit on processes, if the process was killed for passing it."""
    stopped: bool = False
    """Whether tourney itself ended the process."""
    machine_failure: str | None = None
    """The cause of the end, if that lies with the machine or with tourney. Then no bot is to blame."""
    may_pass: bool = False
    """Whether another try could escape the machine's failure, as it could a kill from outside."""

    @property
    def out_of_memory(self) -> bool:
        return self.memory_limit is not None

    def describe(self) -> str:
        """Return the words that follow the bot's name, such as "exited with code 3"."""
        if self.machine_failure:
            return f"ended through no fault of its own: {self.machine_failure}"
        if self.memory_limit:
            return f"used more than its {size_in_words(self.memory_limit)} of memory"
        if self.process_limit:
            return f"ran more processes and threads than its limit of {self.process_limit}"
        if self.code is None or (self.stopped and self.code in _CODES_OF_A_KILL):
            return "was stopped"
        if self.code < 0:
            return f"was killed by {_signal_name(-self.code)}"
        if self.code >= _WINDOWS_ERRORS:
            return f"exited with code 0x{self.code:X}"
        return f"exited with code {self.code}"


def size_in_words(size: int) -> str:
    return f"{size / 1e9:.3g} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"


def with_output(reason: str, tail: str) -> str:
    return f"{reason}. Its output ends:\n{tail}" if tail else f"{reason}, with no output."


def _signal_name(number: int) -> str:
    try:
        return f"{signal.Signals(number).name} ({signal.strsignal(number)})"
    except ValueError:
        return f"signal {number}"
