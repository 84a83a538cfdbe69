"""Cuts a match into frames: what a board shows at one moment, and the words for what led to it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from google.protobuf.json_format import MessageToDict

from tourney._text import printable
from tourney.game._custom.messages import CustomView, Step
from tourney.game._engine import CHANCE, Engine
from tourney.web.second_person import PERSON, second_person

Json = dict[str, Any]
Events = Sequence[Any]
"""The event messages of one step: its own, then those that follow from it."""


def to_json(message: Any) -> Json:
    """Return protobuf's JSON, as in exported records. The result is shared, so it must not be changed."""
    if isinstance(message, Step):
        return {"seat": message.seat, "step": message.step}
    return _decoded(message.__class__, message.SerializeToString())


@lru_cache(maxsize=16384)
def _decoded(message_type: type[Any], encoded: bytes) -> Json:
    message = message_type.FromString(encoded)
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def describe_move(game: Engine, move: Any, seat: int) -> Json:
    """A custom game's moves are JSON already."""
    return {"move": move if game.game_hash else to_json(move), "words": game.describe_move(move, seat)}


def ends_frame(step: Events, next_to_move: int) -> bool:
    """Say whether to show the board after a step: it had consequences, or no more chance follows."""
    return len(step) > 1 or next_to_move != CHANCE


class FrameWriter:
    """Makes one frame after another. Each holds only those fields of its views that have changed."""

    def __init__(self, game: Engine, rules: Any, names: Sequence[str], person: int | None = None) -> None:
        """`rules` is the game's field of Rules. The words say "you" for the seat of the `person`."""
        self._game, self._rules = game, rules
        self._names = [PERSON if seat == person else printable(name) for seat, name in enumerate(names)]
        self._views: dict[int, Json] = {}

    def frame(self, steps: Sequence[Events], views: Sequence[bytes]) -> Json:
        return {**self.tell(steps), "changes": [self._changes(*view) for view in enumerate(views)]}

    def tell(self, steps: Sequence[Events]) -> Json:
        return {
            "words": [second_person(self._game.describe_events(step, self._names)) for step in steps if step],
            "events": [to_json(event) for step in steps for event in step],
        }

    def _changes(self, place: int, encoded: bytes) -> Json:
        view = self._game.view_type.FromString(encoded)
        known = self._views.setdefault(place, {})
        if isinstance(view, CustomView):
            is_new, known["custom"] = encoded != known.get("custom"), encoded
            return {"custom": self._custom(view)} if is_new else {}
        changed = {}
        for field in view.DESCRIPTOR.fields:
            value = getattr(view, field.name)
            if field.name != "legal_moves" and (old := known.get(field.name)) != value:
                known[field.name] = value
                changed[field.name] = _patch(field, old, value)
        return changed

    def _custom(self, view: CustomView) -> Json:
        """Return the game's picture of the view, or else the view for the plain board."""
        if self._game.draw is None or view.state is None:
            return {"state": view.state}
        return {"picture": self._game.draw(self._rules, len(self._names), view), "state": view.state}


def _patch(field: Any, old: Any, new: Any) -> Any:
    """Return the field's new value; for a list of messages, its length and the changed items by index."""
    if not (field.message_type and isinstance(old, Sequence)):
        return _field_to_json(field, new)
    changed = {
        index: to_json(item) for index, item in enumerate(new) if index >= len(old) or item != old[index]
    }
    return {"length": len(new), **changed}


def _field_to_json(field: Any, value: Any) -> Any:
    # Field by field, since the pieces of a view recur and `to_json` remembers them, while whole views do not.
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_field_to_json(field, item) for item in value]
    if field.message_type:
        return to_json(value)
    return field.enum_type.values_by_number[value].name if field.enum_type else value
