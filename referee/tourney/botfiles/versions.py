"""Hashes a bot, to tell one version of it from another. Each hash is a filter over the bot's manifest."""

import hashlib
import json
import os
import zipfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from tourney._errors import BotFailure
from tourney.botfiles import kinds
from tourney.botfiles.behaviour import expert_hashes
from tourney.botfiles.hashing import content_hash
from tourney.botfiles.manifest import (
    Files,
    Manifest,
    Trust,
    by_name,
    manifest_in_place,
    manifest_of,
    trust_in,
)
from tourney.botfiles.references import built_programs
from tourney.botfiles.relocate import Relocation
from tourney.config.model import Bot, Config


def version(bot: Bot, games: Collection[str], trust: Trust = "own") -> str:
    """Hash a bot's sources and data, with its params, env, command and build. A copy has the same version.

    `games` are those that it plays, such as "pickomino". A bot that is too large to be copied is known by
    its fingerprint in place of its files.
    """
    if bot.remote:
        return ""
    if bot.house:
        return version_of(bot, expert_hashes(games) if bot.house == "expert" else {})
    try:
        manifest = manifest_of(bot, trust)
    except BotFailure:
        return version_of(bot, {"": fingerprint(bot)} if trust == "own" else {})
    return _version_with(bot, manifest)


def version_in(config: Config, bot: Bot) -> str:
    """Return the version of a bot that plays in this config."""
    games = {entry.game for entry in config.games if entry.name in bot.games}
    return version(bot, games, trust_in(config, bot))


def version_of(relocated: Bot, hashes: Mapping[str, str]) -> str:
    """Hash a bot's settings with the hashes of its files. Empty settings stay out of the hash."""
    settings = {
        "house": relocated.house,
        "script": relocated.script and Path(os.path.relpath(relocated.script, relocated.dir)).as_posix(),
        "python": relocated.python and Path(relocated.python).name,
        "command": relocated.command,
        "protocol": relocated.protocol if relocated.protocol != "grpc" else None,
        "build": relocated.build,
        "env": dict(relocated.env),
        "params": dict(relocated.params),
        "files": dict(hashes),
    }
    text = json.dumps({key: value for key, value in settings.items() if value}, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def file_hashes(files: Files, links: Files) -> dict[str, str]:
    """Return the hash of each file, and the target of each link, by its name."""
    hashes = {name: content_hash(file).hex() for name, file in files.items()}
    return hashes | {name: f"link to {os.readlink(link)}" for name, link in links.items()}


def fingerprint(bot: Bot, trust: Trust = "own") -> str:
    """Hash a bot's code alone, without its data and settings. A house bot is known by its name."""
    if bot.house:
        return version_of(bot, {})
    return fingerprint_of(manifest_in_place(bot) if trust == "own" else manifest_of(bot, trust))


def fingerprint_of(manifest: Manifest) -> str:
    """Hash the names and contents of a manifest's sources and tools."""
    return _hash_of_files(manifest.sources | manifest.tools)


def has_fingerprint(bot: Bot, manifest: Manifest, stored: str) -> bool:
    """Tell whether a bot's code is what it was when a run stored this fingerprint, and the bot's version."""
    code = manifest.sources | manifest.tools
    if stored == _hash_of_files(code):
        return True
    if bot.version:
        # A stored fingerprint may also cover the logs that `files` match.
        return bool(bot.files) and bot.version == _version_with(bot, manifest)
    # In a run without versions, it may also cover the sources that git ignores.
    generated = {name: file for name, file in manifest.products.items() if kinds.is_source(file)}
    return stored == _hash_of_files(code | generated)


def program_hashes(bot: Bot) -> dict[str, str]:
    """Return the hash of each program that a bot has built in place, by its name."""
    return {name: program_hash(file) for name, file in by_name(bot, built_programs(bot)).items()}


def program_hash(path: Path) -> str:
    """Hash a built program. A jar is known by its members, since each build writes the time into it."""
    if path.suffix == ".jar":
        with suppress(OSError, ValueError, zipfile.BadZipFile), zipfile.ZipFile(path) as jar:
            members = sorted((member.filename, member.CRC) for member in jar.infolist())
            return hashlib.sha256(ascii(members).encode()).hexdigest()[:16]
    return content_hash(path).hex()[:16]


def _version_with(bot: Bot, manifest: Manifest) -> str:
    return version_of(Relocation(bot, manifest).bot, file_hashes(manifest.versioned, manifest.links))


def _hash_of_files(files: Files) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(name.encode(errors="surrogatepass") + b"\0" + content_hash(files[name]))
    return digest.hexdigest()[:16]
