"""A bot's files as one archive, named by its content, to be unpacked on another machine."""

import hashlib
import os
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from tourney._errors import InputError
from tourney.config.model import Bot
from tourney.processes.moving import Move
from tourney.processes.sources import bot_files

_MOST_BYTES = 1_000_000_000
_MODE_SHIFT = 16


class Archive(NamedTuple):
    name: str
    data: bytes
    bot: Bot
    """With paths relative to where it is unpacked."""


def pack(bot: Bot, *, confined: bool) -> Archive:
    """The same files give the same name, whatever their times, owners and place."""
    files = [file for file in bot_files(bot, confined=confined).values() if os.path.isfile(file)]
    move = Move(bot, files)
    buffer = BytesIO()
    try:
        if (size := sum(file.stat().st_size for file in files)) > _MOST_BYTES:
            raise InputError(
                f"the files of {bot.name} hold {size / 1e9:.1f} GB, and at most 1 GB is sent to a cluster. "
                "Keep large data on the workers, and give its path in `params`."
            )
        with ZipFile(buffer, "w") as archive:
            archive.writestr(ZipInfo(f"{move.bot.dir}/"), b"")
            for file in files:
                member = ZipInfo(file.relative_to(move.root).as_posix())
                member.external_attr = (0o755 if os.access(file, os.X_OK) else 0o644) << _MODE_SHIFT
                archive.writestr(member, file.read_bytes(), ZIP_DEFLATED, compresslevel=1)
    except OSError as error:
        raise InputError(f"cannot send {error.filename} of {bot.name}: {error.strerror}.") from None
    return Archive(hashlib.sha256(buffer.getbuffer()).hexdigest()[:32], buffer.getvalue(), move.bot)


def unpack(data: bytes, folder: Path) -> None:
    with ZipFile(BytesIO(data)) as archive:
        for member in archive.infolist():
            path = archive.extract(member, folder)
            if not member.is_dir():
                os.chmod(path, member.external_attr >> _MODE_SHIFT)
