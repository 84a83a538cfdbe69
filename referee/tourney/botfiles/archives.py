"""Packs a bot's files into one archive, named by its content, to be unpacked on another machine."""

import hashlib
import os
import tarfile
import zlib
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from tourney._errors import BotFailure
from tourney.botfiles.manifest import Trust, manifest_of
from tourney.botfiles.relocate import Relocation
from tourney.config.model import Bot

_MOST_BYTES = 1_000_000_000


class Archive(NamedTuple):
    """A bot's files packed into bytes, under a name that follows from their content."""

    name: str
    data: bytes
    bot: Bot
    """The bot with paths relative to where it is unpacked."""


def pack(bot: Bot, trust: Trust) -> Archive:
    """Pack a bot's files. The same files give the same name, whatever their times. Raises BotFailure."""
    manifest = manifest_of(bot, trust, bounded=trust != "own")
    relocation = Relocation(bot, manifest)
    buffer = BytesIO()
    try:
        if (size := sum(file.stat().st_size for file in manifest.files.values())) > _MOST_BYTES:
            fix = "Keep large data on the workers, and give its path in `params`."
            raise BotFailure(bot.name, f"its {size / 1e9:.1f} GB are over a cluster's limit of 1 GB. {fix}")
        with tarfile.open(fileobj=buffer, mode="w") as archive:
            for name, file in manifest.files.items():
                member = tarfile.TarInfo(relocation.from_root(file))
                member.size, member.mode = file.stat().st_size, 0o755 if os.access(file, os.X_OK) else 0o644
                member.mtime = 0 if name in manifest.products else 1  # So that `make` builds it again.
                with file.open("rb") as content:
                    archive.addfile(member, content)
            for link in manifest.links.values():
                member = tarfile.TarInfo(relocation.from_root(link))
                member.type, member.linkname = tarfile.SYMTYPE, relocation.link_target(link)
                archive.addfile(member)
    except OSError as error:
        raise BotFailure(bot.name, f"its files cannot be sent to the cluster: {error}.") from None
    name = hashlib.sha256(buffer.getbuffer()).hexdigest()[:32]
    return Archive(name, zlib.compress(buffer.getbuffer(), 1), relocation.bot)


def unpack(data: bytes, folder: Path) -> None:
    with tarfile.open(fileobj=BytesIO(zlib.decompress(data))) as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)  # Python 3.11.4 brought it.
        archive.extractall(folder)
