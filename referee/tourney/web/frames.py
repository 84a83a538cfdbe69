"""Cuts a match into frames: what a board shows at one moment, and the words for what led to it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from tourney._text import printable
from tourney.engine.base import Engine

Json = dict[str, Any]
Events = Sequence[Any]
"""The event messages of one step: its own, then those that follow from it."""


def describe_move(game: Engine, move: Any, seat: int) -> Json:
    """Return a move message as JSON and in words."""
    return {"move": game.json_value(move), "words": game.describe_move(move, seat)}


class FrameWriter:
    """Makes one frame after another. Each holds only those fields of its views that have changed."""

    def __init__(self, game: Engine, rules: Any, names: Sequence[str], person: int | None = None) -> None:
        """Take the game's field of Rules, and the seat of any `person`, whom the words call "you"."""
        self._game, self._rules = game, rules
        self._names = tuple(map(printable, names))
        self._person = person
        self._shown: dict[int, tuple[bytes, Json]] = {}

    def frame(self, steps: Sequence[Events], views: Sequence[bytes]) -> Json:
        return {**self.tell(steps), "changes": [self._changes(*view) for view in enumerate(views)]}

    def tell(self, steps: Sequence[Events]) -> Json:
        words, events = [], []
        for step in filter(None, steps):
            encoded = tuple(event.SerializeToString() for event in step)
            its_words, its_events = _told(self._game, encoded, self._names, self._person)
            words.append(its_words)
            events += its_events
        return {"words": words, "events": events}

    def _changes(self, place: int, encoded: bytes) -> Json:
        last_encoded, old = self._shown.get(place, (None, {}))
        if encoded == last_encoded:
            return {}
        new = self._game.board(encoded, self._rules, len(self._names))
        self._shown[place] = encoded, new
        return {name: _patch(old.get(name), value) for name, value in new.items() if value != old.get(name)}


@lru_cache(maxsize=4096)
def _told(
    game: Engine, step: tuple[bytes, ...], names: tuple[str, ...], you: int | None
) -> tuple[str, list[Any]]:
    """Return the words and the JSON of a step's encoded events. Most steps recur in many matches."""
    events = list(map(game.event_type.FromString, step))
    return game.describe_events(events, names, you), list(map(game.json_value, events))


def _patch(old: Any, new: Any) -> Any:
    """Return a field's new value; for a list of objects, its length and the changed items by index."""
    if not (isinstance(old, list) and new and isinstance(new[0], dict)):
        return new
    changed = {index: item for index, item in enumerate(new) if index >= len(old) or item != old[index]}
    return {"length": len(new), **changed}
