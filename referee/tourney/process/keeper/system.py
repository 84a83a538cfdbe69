"""The one place that chooses between Linux's means and the portable ones."""

import os
import sys

LINUX = (
    sys.platform == "linux"
    and os.environ.get("TOURNEY_PORTABLE", "") in ("", "0")
    and os.access("/proc/thread-self/children", os.R_OK)
)

TYPE_CHECKING = False
if TYPE_CHECKING or LINUX:
    from .linux import Child, Tree
else:
    from .portable import Child, Tree

__all__ = ["LINUX", "Child", "Tree"]
