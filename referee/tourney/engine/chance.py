"""Draws all chance from a keyed hash, so that a seed gives the same deals in every version.

The key is made of the seed, the game, the deal and a purpose, so no draw depends on when a match is played.
Python's `random` is not used, since its methods change between versions.
"""

from hashlib import blake2b


def _key(*parts: object) -> bytes:
    return blake2b("/".join(map(str, parts)).encode(), digest_size=32).digest()


REPLAYED = 1 << 31
"""The bit of `redeal` that gives other luck to a match that is played again because its batch failed."""


class DealRng:
    """The source of chance for one deal.

    It gives random bytes for each named purpose, always the same ones.
    """

    __slots__ = ("_key", "memo")

    def __init__(self, seed: int, game: str, deal: int, redeal: int = 0) -> None:
        self._key = _key("deal", seed, game, deal, redeal)
        # Room for an engine to keep what it has derived, such as the order of a shuffle.
        self.memo: dict[object, object] = {}

    def digest(self, purpose: bytes) -> bytes:
        """Return 64 random bytes for a purpose.

        No purpose may serve two chance steps of a match in ways that overlap.
        """
        # BLAKE2 is safe with its key as a prefix, which costs one block where `key=` costs two.
        return blake2b(self._key + purpose).digest()

    def below(self, limit: int, purpose: bytes) -> int:
        """Return a random number from 0 to `limit` - 1, uniform for any limit of up to 400 bits."""
        return int.from_bytes(self.digest(purpose)) % limit


def bot_seed(seed: int, deal: int, seat: int, redeal: int = 0) -> int:
    """Return the 32-bit seed that a seat's bot gets for its own random choices."""
    return int.from_bytes(_key("bot", seed, deal, redeal, seat)[:4])
