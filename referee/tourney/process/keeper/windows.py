"""Starts and finds processes on Windows, with a Job Object.

Windows keeps a dead parent's pid in its children and soon reuses it, so descent proves nothing there.
The keeper joins a job before it starts the command, so all that the command starts is in the job too.
The system kills them all when the keeper's handle closes, however the keeper ends.
"""

import ctypes
import errno
import msvcrt
import struct
import sys
from contextlib import suppress
from ctypes import wintypes

import psutil

from . import portable
from .messages import MARK, Job

assert sys.platform == "win32"

_KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
_KERNEL.CreateJobObjectW.restype = _KERNEL.OpenJobObjectW.restype = wintypes.HANDLE
_THIS_PROCESS = wintypes.HANDLE(-1)
_QUERY_ACCESS = 0x4
_PROCESS_ID_LIST, _EXTENDED_LIMITS = 3, 9
_DIE_ON_UNHANDLED_EXCEPTION = 0x400  # Or a crashed bot would wait behind a dialog box.
_KILL_ON_JOB_CLOSE = 0x2000
_MOST_PROCESSES = 4096
_ERROR_EXE_MACHINE_TYPE_MISMATCH, _ERROR_MORE_DATA = 216, 234


class Child(portable.Child):
    """The command, in a job with its keeper. Raises OSError if it cannot start."""

    def __init__(self, job: Job, output: int) -> None:
        handle = wintypes.HANDLE(_KERNEL.CreateJobObjectW(None, _job_name(job.env[MARK])))
        # A JOBOBJECT_EXTENDED_LIMIT_INFORMATION, in which only the flags are set.
        size = 144 if struct.calcsize("P") == 8 else 112
        limits = struct.pack("16xI", _KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION).ljust(size, b"\0")
        if not (
            handle
            and _KERNEL.SetInformationJobObject(handle, _EXTENDED_LIMITS, limits, size)
            and _KERNEL.AssignProcessToJobObject(handle, _THIS_PROCESS)
        ):
            cause = ctypes.FormatError(ctypes.get_last_error())
            # Not an OSError, which would blame the command.
            raise RuntimeError(f"Windows gave it no Job Object: {cause}")
        if job.stdio:
            job.stdio = msvcrt.open_osfhandle(job.stdio[0], 0), msvcrt.open_osfhandle(job.stdio[1], 0)
        try:
            super().__init__(job, output)
        except OSError as error:
            # Python gives this errno to every error of Windows that it does not know.
            if error.errno == errno.EINVAL and error.winerror != _ERROR_EXE_MACHINE_TYPE_MISMATCH:
                raise RuntimeError(f"Windows could not start it: {error}") from error
            raise


class Tree(portable.Tree):
    """The processes of a keeper's job, without the keeper."""

    def _living(self) -> list[psutil.Process]:
        found = []
        for pid in self._pids():
            with suppress(*portable.UNREADABLE):
                found.append(psutil.Process(pid))
        # A pid may have passed to a stranger after the first listing.
        still_there = self._pids()
        return [process for process in found if process.pid in still_there]

    def _pids(self) -> set[int]:
        # The handle is not kept, since the job must close with the keeper.
        handle = wintypes.HANDLE(_KERNEL.OpenJobObjectW(_QUERY_ACCESS, False, _job_name(self._mark)))
        if not handle:
            return set()
        listing = ctypes.create_string_buffer(struct.calcsize(f"II{_MOST_PROCESSES}P"))
        listed = _KERNEL.QueryInformationJobObject(handle, _PROCESS_ID_LIST, listing, len(listing), None)
        listed = listed or ctypes.get_last_error() == _ERROR_MORE_DATA
        _KERNEL.CloseHandle(handle)
        count = struct.unpack_from("II", listing)[1] if listed else 0
        return set(struct.unpack_from(f"II{count}P", listing)[2:]) - {self._keeper}


def _job_name(mark: str) -> str:
    return f"tourney-{mark}"
