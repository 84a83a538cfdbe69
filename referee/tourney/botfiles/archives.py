"""A bot's files as one archive, named by its content, to be unpacked on another machine."""

import hashlib
import os
import tarfile
import zlib
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from tourney._errors import BotFailure
from tourney.botfiles.relocate import Move
from tourney.botfiles.sources import bot_files
from tourney.config.model import Bot

_MOST_BYTES = 1_000_000_000


class Archive(NamedTuple):
    name: str
    data: bytes
    bot: Bot
    """With paths relative to where it is unpacked."""


def pack(bot: Bot, *, confined: bool) -> Archive:
    """The same files give the same name, whatever their times, owners and place. Raises BotFailure."""
    files = [file for file in bot_files(bot, confined=confined).values() if os.path.isfile(file)]
    move = Move(bot, files)
    buffer = BytesIO()
    try:
        if (size := sum(file.stat().st_size for file in files)) > _MOST_BYTES:
            fix = "Keep large data on the workers, and give its path in `params`."
            raise BotFailure(bot.name, f"its {size / 1e9:.1f} GB are over a cluster's limit of 1 GB. {fix}")
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            for file in files:
                member = tarfile.TarInfo(file.relative_to(move.root).as_posix())
                member.size, member.mode = file.stat().st_size, 0o755 if os.access(file, os.X_OK) else 0o644
                with file.open("rb") as content:
                    archive.addfile(member, content)
    except OSError as error:
        raise BotFailure(bot.name, f"its files cannot be sent to the cluster: {error}.") from None
    name = hashlib.sha256(buffer.getbuffer()).hexdigest()[:32]
    return Archive(name, zlib.compress(buffer.getbuffer(), 1), move.bot)


def unpack(data: bytes, folder: Path) -> None:
    with tarfile.open(fileobj=BytesIO(zlib.decompress(data))) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python 3.11.4 brought it.
        archive.extractall(folder)
