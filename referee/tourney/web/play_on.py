"""Lets the reader of `tourney view` take a seat at any moment of a replay."""

import threading
from typing import TYPE_CHECKING

from tourney.store import RunReader
from tourney.web.frames import Json
from tourney.web.live import LiveRun
from tourney.web.routes import Query, whole_number

if TYPE_CHECKING:
    from tourney.web.human_match import HumanMatch

_PAGE = "play/"


class PlayableRun:
    """Adds the pages of `tourney play` to those of a run, once the reader first plays on."""

    def __init__(self, reader: RunReader) -> None:
        self._reader = reader
        self._lock = threading.Lock()
        self.routes = {**LiveRun(reader).routes(plays_on=_PAGE), "POST /data/play-on": self._play_on}
        self.human_match: HumanMatch | None = None
        """The person's match, once the first one is asked for. The main thread must then play it."""

    def _play_on(self, query: Query) -> Json:
        # Most readers never play, and these imports would slow the start of the command.
        from tourney.web.human_config import config_from
        from tourney.web.human_match import HumanMatch

        config = config_from(self._reader, *(whole_number(query, key) for key in ("id", "move", "seat")))
        with self._lock:
            if self.human_match:
                return self.human_match.play_on(config, query, repeats=True)
            self.human_match = HumanMatch(config)
            for route, answer in {**self.human_match.routes(), "GET /data/ping": lambda _: {}}.items():
                self.routes[route.replace("/", f"/{_PAGE}", 1)] = answer
        return {"begun": True}
