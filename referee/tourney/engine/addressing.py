"""Names a seat in a game's sentences: by its bot's name, or as "you" if a person reads of their own seat."""

from collections.abc import Sequence
from typing import NamedTuple


class Actor(NamedTuple):
    """The words for one seat, in each place of a sentence."""

    name: str
    is_you: bool = False

    def does(self, verb: str) -> str:
        """Return the start of a sentence, such as "ann draws" or "You draw"."""
        return f"{self.subject} {self.verb(verb)}"

    def verb(self, verb: str) -> str:
        """Return a regular verb in the form that goes with this seat."""
        return verb if self.is_you else verb + ("es" if verb.endswith(("s", "o")) else "s")

    @property
    def subject(self) -> str:
        return "You" if self.is_you else self.name

    @property
    def object(self) -> str:
        return "you" if self.is_you else self.name

    @property
    def possessive(self) -> str:
        return "your" if self.is_you else f"{self.name}'s"

    @property
    def own(self) -> str:
        return "your own" if self.is_you else "its own"


def actors(names: Sequence[str], you: int | None) -> list[Actor]:
    """Return the actors by seat. `you` is the seat of the person who reads, if any."""
    return [Actor(name, seat == you) for seat, name in enumerate(names)]
