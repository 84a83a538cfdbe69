"""Chooses this system's `Child` and `Tree`: those of `linux`, `windows` or `portable`."""

import os
import sys


def _what_is_missing() -> str | None:
    if sys.platform != "linux" or os.environ.get("TOURNEY_PORTABLE", "") not in ("", "0"):
        return "Linux, or a Linux virtual machine"
    if not os.access("/proc/thread-self/children", os.R_OK):
        return "a kernel that lists each process's children in /proc"
    try:
        import _ctypes  # noqa: F401 (a Python built without libffi lacks it)
    except ImportError:
        return "a Python with the module ctypes"
    return None


MISSING = _what_is_missing()
"""What this machine lacks to use the module `linux`, if anything."""
LINUX = MISSING is None

TYPE_CHECKING = False
if TYPE_CHECKING or LINUX:
    from .linux import Child, Tree
elif sys.platform == "win32":
    from .windows import Child, Tree
else:
    from .portable import Child, Tree

__all__ = ["LINUX", "MISSING", "Child", "Tree"]
