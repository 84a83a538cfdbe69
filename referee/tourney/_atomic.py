"""Writes a file atomically: a reader, or the next command after a kill, finds the old file or the new one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT_SUFFIX = ".tourney-draft"
"""The ending of a file that is still being written. A kill can leave such a file behind."""


@contextmanager
def replacing(
    file: Path, *, mode: int = 0o666, durable: bool = True, drafts: Path | None = None
) -> Iterator[Path]:
    """Yield a new, empty draft to write. The draft replaces `file` if the block ends without an error.

    `durable` waits for the disk, so that the file survives a power cut too. `drafts` is a folder on the same
    file system to hold the draft, for a `file` whose own folder is public.
    """
    draft = (drafts or file.parent) / f".{os.urandom(16).hex()}{DRAFT_SUFFIX}"
    draft.touch(mode, exist_ok=False)
    try:
        yield draft
        if durable:
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        draft.replace(file)
    finally:
        with suppress(OSError):
            draft.unlink()
