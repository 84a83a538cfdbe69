"""Turns the referee's messages into calls of the author's code, and what that returns into moves."""

import operator
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from inspect import signature
from typing import Any

from google.protobuf.message import Message

from tourney.sdk._match import Match
from tourney.v1.session_pb2 import BotMessage, MatchEnd, Observation, RefereeMessage

_MAX_ERROR_CHARACTERS = 4000


class Answerer:
    """Keeps the open matches of one stream. A subclass says how a view is answered."""

    def __init__(self, params: Mapping[str, Any]) -> None:
        self._params = params
        self._matches: dict[int, Match] = {}
        self._data = b""
        self._untouched: dict[int, Observation] = {}

    def answer(self, data: bytes, with_events: bool) -> BotMessage:
        message = RefereeMessage.FromString(data)
        self._data, self._untouched = data, {}
        for end in message.ends:
            self._end(self._matches.pop(end.match_id), end)
        for start in message.starts:
            self._matches[start.match_id] = Match._from_start(start, self._params, with_events)
        matches, views = [], []
        for observation in message.observations:
            match = self._matches[observation.match_id]
            match._observation = observation
            if with_events:
                match.events.extend(observation.events)
            matches.append(match)
            field = observation.WhichOneof("view")
            views.append(getattr(observation, field) if field else None)
        reply = BotMessage()
        add = reply.moves.add
        for match, choice in zip(matches, self._choose(views, matches), strict=True):
            if isinstance(choice, str):
                move = add(observation_id=match._observation.id, error=choice)
            else:
                move = add(observation_id=match._observation.id, index=choice)
            if match._note:
                move.note, match._note = match._note, ""
        return reply

    def _choose(self, views: list[Any], matches: list[Match]) -> list[int | str]:
        """For each view an index, or the text of an error."""
        raise NotImplementedError

    def _end(self, match: Match, end: MatchEnd) -> None:
        if end.events:
            match.events.extend(end.events)

    def _index(self, choice: Any, match: Match) -> int:
        if type(choice) is int and 0 <= choice < 2**32:
            return choice
        # From a second reading of the message, since the bot may have sorted or filtered its own view.
        if not self._untouched:
            self._untouched = {each.id: each for each in RefereeMessage.FromString(self._data).observations}
        observation = self._untouched[match._observation.id]
        return index_of(choice, getattr(observation, observation.WhichOneof("view") or "", None))


class FunctionAnswerer(Answerer):
    def __init__(self, params: Mapping[str, Any], choose: Callable[..., Any]) -> None:
        super().__init__(params)
        self._function = with_optional_last(choose, 2)

    def _choose(self, views: list[Any], matches: list[Match]) -> list[int | str]:
        choices: list[int | str] = []
        for view, match in zip(views, matches, strict=True):
            try:
                choices.append(self._index(self._function(view, match), match))
            except Exception as error:
                choices.append(_report(error))
        return choices


class ClassAnswerer(FunctionAnswerer):
    def __init__(self, params: Mapping[str, Any], bot_class: type[Any]) -> None:
        super().__init__(params, self._ask_instance)
        self._new_bot = with_optional_last(bot_class, 1)
        self._method = with_optional_last(bot_class.choose, 3)
        self._bots: dict[Match, Any] = {}

    def _ask_instance(self, view: Any, match: Match) -> Any:
        if match not in self._bots:
            self._bots[match] = self._new_bot(match)
        return self._method(self._bots[match], view, match)

    def _end(self, match: Match, end: MatchEnd) -> None:
        super()._end(match, end)
        bot = self._bots.pop(match, None)
        if hasattr(bot, "end") and not end.abandoned:
            try:
                bot.end(end)
            except Exception as error:
                _report(error)


class BatchAnswerer(Answerer):
    def __init__(self, params: Mapping[str, Any], choose_all: Callable[..., Iterable[Any]]) -> None:
        super().__init__(params)
        self._function = with_optional_last(choose_all, 2)

    def _choose(self, views: list[Any], matches: list[Match]) -> list[int | str]:
        if not views:
            return []
        try:
            choices = list(self._function(views, matches))
            if len(choices) != len(views):
                raise ValueError(f"the bot returned {len(choices)} moves for {len(views)} views")
            return list(map(self._index, choices, matches))
        except Exception as error:
            if len(views) == 1:
                return [_report(error)]
        # Asked again one by one, so that the exception costs only the match that caused it.
        for match in matches:
            match._note = ""
        return [self._choose([view], [match])[0] for view, match in zip(views, matches, strict=True)]


def with_optional_last(function: Callable[..., Any], count: int) -> Callable[..., Any]:
    """A function of `count` arguments, from one that may leave out the last, which is the match."""
    form = signature(function)
    try:
        last = form.parameters[list(form.bind(*range(count)).arguments)[-1]]
        # In `choose(view, depth=2)` it is the bot's own.
        if last.default is last.empty or "match" in f"{last.name} {last.annotation}".lower():
            return function
    except TypeError:
        pass
    return lambda *arguments: function(*arguments[:-1])


def index_of(choice: Any, view: Any) -> int:
    if isinstance(choice, Message):
        for index, move in enumerate(view.legal_moves):
            if move == choice:
                return index
        shown = " ".join(str(choice).split())
        raise ValueError(
            f"the bot returned a move that is not among view.legal_moves: {shown}. "
            "Pick one from that list, since every field must agree."
        )
    if hasattr(choice, "__index__") and not isinstance(choice, bool) and 0 <= choice < 2**32:
        return operator.index(choice)
    raise TypeError(f"the bot returned {choice!r:.200}; it must return one of view.legal_moves, or its index")


def _report(error: Exception) -> str:
    """Print the traceback, from the author's own code on, and return it."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    print(text, end="", file=sys.stderr, flush=True)
    return text[-_MAX_ERROR_CHARACTERS:].encode(errors="replace").decode().rstrip()
