"""Ends a call into a game that does not return, so that an endless loop is reported like any other bug."""

import sys
import threading
import time
from contextlib import suppress
from functools import cache
from types import CodeType, FrameType

# Looks are counted instead of seconds, so that the time for which a machine was suspended does not count.
LOOKS = 30
SECONDS_BETWEEN_LOOKS = 2.0


class EndlessCall(BaseException):
    """Raised inside a call into a game that does not return.

    It is no `Exception`, so that a game's own `except` lets it pass.
    """

    def __str__(self) -> str:
        return f"one call has not returned in {LOOKS * SECONDS_BETWEEN_LOOKS:g} seconds"


@cache
def watch(caller: CodeType, process: int) -> None:
    """Watch every call of this function, in any thread of the process. That costs the calls nothing."""
    threading.Thread(target=_keep_looking, args=[caller], daemon=True).start()


def _keep_looking(caller: CodeType) -> None:
    seen: dict[FrameType, int] = {}
    while True:
        time.sleep(SECONDS_BETWEEN_LOOKS)
        calls = {_call_in(frame, caller): thread for thread, frame in sys._current_frames().items()}
        seen = {call: seen.get(call, 0) + 1 for call in calls if call}
        for call, looks in seen.items():
            if looks > LOOKS:
                _interrupt(calls[call])


def _interrupt(thread: int) -> None:
    with suppress(ImportError):  # A Python built without libffi still plays, with no limit on a call.
        import ctypes

        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(EndlessCall))


def _call_in(frame: FrameType | None, caller: CodeType) -> FrameType | None:
    """Return the caller's frame in a stack, unless a debugger is stepping through it."""
    while frame and frame.f_code is not caller:
        frame = frame.f_back
    return frame if frame and not frame.f_trace else None
