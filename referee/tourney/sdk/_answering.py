"""Turns the referee's messages into calls of the author's code, and what that returns into moves."""

import operator
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from google.protobuf.message import Message

from tourney._frames import MAX_MESSAGE_BYTES
from tourney.engine.custom.messages import CustomView, ListedInt, find_move
from tourney.sdk._match import Match
from tourney.sdk._signatures import with_optional_match
from tourney.v1.session_pb2 import BotMessage, Hello, MatchEnd, MatchStart, Observation, RefereeMessage

_MAX_ERROR_CHARACTERS = 4000


class Answerer:
    """Keeps the open matches of one stream. A subclass says how a view is answered."""

    def __init__(self, hello: Hello, params: Mapping[str, Any]) -> None:
        self._hello = hello
        self._params = params
        self._matches: dict[int, Match] = {}
        self._data = b""
        self._untouched: dict[int, Observation] = {}

    def replies(self, data: bytes) -> Iterator[bytes]:
        """Yield the encoded replies to a message. Each must be sent before the next is asked for."""
        message = RefereeMessage.FromString(data)
        self._data, self._untouched = data, {}
        # A slice is a list, which is much quicker to loop over than protobuf's own container.
        ends, starts, observations = message.ends[:], message.starts[:], message.observations[:]
        for end in ends:
            self._end(self._matches.pop(end.match_id), end)
        if ends and not self._hello.ignores_ends:
            yield BotMessage(ends_done=len(ends)).SerializeToString()
        if observations or starts:
            yield from _encoded(self._answer(starts, observations))

    def _answer(self, starts: list[MatchStart], observations: list[Observation]) -> BotMessage:
        with_events = self._hello.wants_events
        for start in starts:
            self._matches[start.match_id] = Match._from_start(start, self._params, with_events)
        matches, views = [], []
        for observation in observations:
            match = self._matches[observation.match_id]
            match._observation = observation
            if with_events:
                match._add_events(observation.events)
            matches.append(match)
            views.append(match._view_in(observation))
        reply = BotMessage()
        add = reply.moves.add
        for match, choice in zip(matches, self._choose(views, matches), strict=True):
            if isinstance(choice, str):
                move = add(observation_id=match._observation.id, error=choice)
            else:
                move = add(observation_id=match._observation.id, index=choice)
            if match._note or match._metrics:
                match._annotate(move)
        return reply

    def _choose(self, views: list[Any], matches: list[Match]) -> list[int | str]:
        """Return for each view an index, or the text of an error."""
        raise NotImplementedError

    def _end(self, match: Match, end: MatchEnd) -> None:
        if end.events:
            match._add_events(end.events)

    def _index(self, choice: Any, match: Match) -> int:
        if type(choice) is int and 0 <= choice < match._observation.legal_move_count:
            return choice
        # From a second reading of the message, since the bot may have sorted or filtered its own view.
        if not self._untouched:
            self._untouched = {each.id: each for each in RefereeMessage.FromString(self._data).observations}
        return index_of(choice, match._view_in(self._untouched[match._observation.id]))


class FunctionAnswerer(Answerer):
    """Calls one function for each view."""

    def __init__(self, hello: Hello, params: Mapping[str, Any], choose: Callable[..., Any]) -> None:
        super().__init__(hello, params)
        self._function = with_optional_match(choose, 1)

    def _choose(self, views: list[Any], matches: list[Match]) -> list[int | str]:
        choices: list[int | str] = []
        for view, match in zip(views, matches, strict=True):
            try:
                choices.append(self._index(self._function(view, match), match))
            except Exception as error:
                choices.append(_report(error))
        return choices


class ClassAnswerer(FunctionAnswerer):
    """Makes an instance of the bot's class for each match, and calls its `choose`."""

    def __init__(self, hello: Hello, params: Mapping[str, Any], bot_class: Callable[..., Any]) -> None:
        super().__init__(hello, params, self._ask_instance)
        self._new_bot = with_optional_match(bot_class, 0)
        self._bots: dict[Match, tuple[Any, Callable[..., Any]]] = {}

    def _ask_instance(self, view: Any, match: Match) -> Any:
        if match not in self._bots:
            bot = self._new_bot(match)
            self._bots[match] = bot, with_optional_match(bot.choose, 1)
        _, choose = self._bots[match]
        return choose(view, match)

    def _end(self, match: Match, end: MatchEnd) -> None:
        super()._end(match, end)
        bot, _ = self._bots.pop(match, (None, None))
        if bot is not None and hasattr(bot, "end") and not end.abandoned:
            if not end.real_scores:
                end.real_scores.extend(end.scores)
            try:
                bot.end(end)
            except Exception as error:
                _report(error)


class BatchAnswerer(Answerer):
    """Calls one function for all the views that share a game and params."""

    def __init__(
        self, hello: Hello, params: Mapping[str, Any], choose_all: Callable[..., Iterable[Any]]
    ) -> None:
        super().__init__(hello, params)
        self._function = with_optional_match(choose_all, 1)

    def _choose(self, views: list[Any], matches: list[Match]) -> list[int | str]:
        # A bot may well take the params of a batch's first match for all of it.
        batches: dict[tuple[str, str], list[int]] = {}
        for place, match in enumerate(matches):
            batches.setdefault((match.game, match._start.params), []).append(place)
        choices: dict[int, int | str] = {}
        for places in batches.values():
            chosen = self._choose_batch([views[at] for at in places], [matches[at] for at in places])
            choices.update(zip(places, chosen, strict=True))
        return [choices[place] for place in range(len(views))]

    def _choose_batch(self, views: list[Any], matches: list[Match]) -> list[int | str]:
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
            match._clear_annotations()
        return [self._choose_batch([view], [match])[0] for view, match in zip(views, matches, strict=True)]


def _encoded(reply: BotMessage) -> list[bytes]:
    """Encode a reply, split into as many messages as the limit on their size needs."""
    data = reply.SerializeToString()
    if len(data) <= MAX_MESSAGE_BYTES:
        return [data] if data else []
    half = len(reply.moves) // 2
    return _encoded(BotMessage(moves=reply.moves[:half])) + _encoded(BotMessage(moves=reply.moves[half:]))


def index_of(choice: Any, view: Any) -> int:
    """Return the index that a bot means by `choice`, which is a move of the view or an index already."""
    is_integer = _is_index(choice)
    if isinstance(view, CustomView):
        found = find_move(operator.index(choice) if is_integer else choice, view.legal_moves)
        if found is not None and not is_integer:
            return found
        if found is not None and not 0 <= choice < len(view.legal_moves):
            raise ValueError(
                f"the bot returned {choice}, and an integer that is not taken from view.legal_moves is an "
                f"index. For the move {choice}, return view.legal_moves.index({choice})."
            )
    elif isinstance(choice, Message):
        for index, move in enumerate(view.legal_moves):
            if move == choice:
                return index
        shown = " ".join(str(choice).split())
        raise ValueError(
            f"the bot returned a move that is not among view.legal_moves: {shown}. "
            "Pick one from that list, since every field must agree."
        )
    if is_integer and 0 <= choice < 2**32:
        return operator.index(choice)
    raise TypeError(f"the bot returned {choice!r:.200}; it must return one of view.legal_moves, or its index")


def _is_index(choice: Any) -> bool:
    try:
        operator.index(choice)
    except TypeError:
        return False
    return not isinstance(choice, bool | ListedInt)


def _report(error: Exception) -> str:
    """Print the traceback, from the author's own code on, and return it."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames))
    print(text, end="", file=sys.stderr, flush=True)
    return text[-_MAX_ERROR_CHARACTERS:].encode(errors="replace").decode().rstrip()
