"""Gives entrants the aliases and the private addresses that come from a folder's secret key.

An address has 128 random bits. A league that is made from a run inherits the run's key.
"""

import hmac
import random
import secrets
from base64 import b32encode
from collections.abc import Sequence
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from tourney._atomic import replacing
from tourney._errors import InputError
from tourney._file_names import SITE_KEY
from tourney.config.model import Bot, is_named_by_platform
from tourney.config.names import folded
from tourney.store.catalogue import all_entrants
from tourney.store.reader import RunReader


class SiteKey(NamedTuple):
    """The file site.key: a secret on its first line, and on each further line an address that has leaked."""

    secret: bytes
    closed: frozenset[str]

    def address(self, entrant: str) -> str:
        """Return the name of an entrant's private page, without its folder and its ending."""
        address = _keyed_hash(self.secret, entrant).hex()[:32]
        while address in self.closed:
            address = _keyed_hash(b"after" + self.secret, address).hex()[:32]
        return address


def site_key(folder: Path) -> SiteKey:
    """Return a folder's secret key, which is made on first use. Raises OSError."""
    file = folder / SITE_KEY
    if not file.exists():
        with replacing(file, mode=0o600) as draft:
            draft.write_text(secrets.token_hex(32))
    secret, *closed = file.read_bytes().split() or [b""]
    if len(secret) < 32:
        raise InputError(f"{file} is damaged. Restore it, or delete it for all new addresses and aliases.")
    return SiteKey(secret, frozenset(line.decode(errors="replace") for line in closed))


def close_address(folder: Path, entrant: str) -> None:
    """Give an entrant a new private address. Its alias stays."""
    key = site_key(folder)
    closed = sorted({*key.closed, key.address(entrant)})
    with replacing(folder / SITE_KEY, mode=0o600) as draft:
        draft.write_bytes(b"\n".join([key.secret, *map(str.encode, closed)]))


def lasting_aliases(reader: RunReader) -> dict[str, str]:
    """Return the alias of each entrant that needs one. A read-only folder without a key has none."""
    with suppress(OSError):
        if entrants := hidden_entrants(reader):
            key = site_key(reader.path).secret
            return {entrant: _alias(key, entrant) for entrant in entrants}
    return {}


def one_time_aliases(reader: RunReader) -> dict[str, str]:
    """Return random aliases, which hide the names in a folder that cannot keep a key."""
    return {entrant: _alias(secrets.token_bytes(), entrant) for entrant in hidden_entrants(reader)}


def in_secret_order(bots: Sequence[Bot]) -> tuple[Bot, ...]:
    """Shuffle the bots that a platform has named, and leave the others in their places.

    Matches are numbered and dealt in the order of the bots, so the order of the names would undo the aliases.
    The seed cannot decide the order, since it is published. A league's standing tells no names, and stays.
    """
    moves = [is_named_by_platform(bot) and not bot.league for bot in bots]
    named = list(compress(bots, moves))
    random.SystemRandom().shuffle(named)
    return tuple(named.pop() if is_moved else bot for bot, is_moved in zip(bots, moves, strict=True))


def hidden_entrants(reader: RunReader) -> set[str]:
    """Return the entrants whose names must not be published."""
    config = reader.config
    if config.public_names:
        return set()
    versions = zip(reader.catalogue.versions, config.bots, strict=True)
    playing = {version.entrant for version, bot in versions if is_named_by_platform(bot)}
    left_out = {entry.name for entry in config.left_out if is_named_by_platform(entry)}
    # The roster of a published copy has aliases already, and no names.
    on_roster = {folded(person.entrant) for person in config.roster if person.name}
    listed = {name for name in all_entrants(config, reader.catalogue) if folded(name) in on_roster}
    return playing | left_out | listed


def _alias(key: bytes, entrant: str) -> str:
    # With 40 bits, two of 1,000 entrants share an alias in one contest of two million.
    return "bot-" + b32encode(_keyed_hash(b"alias" + key, entrant)[:5]).decode().lower()


def _keyed_hash(key: bytes, entrant: str) -> bytes:
    return hmac.digest(key, folded(entrant).encode(errors="backslashreplace"), "sha256")
