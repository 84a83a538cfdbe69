"""Does the work that goes on beside a league's matches, each part in a `SideProcess`.

Each function is given the league's game entries, since those bring a custom game's file along.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from queue import Empty

from tourney._errors import TourneyError
from tourney.config.model import GameEntry
from tourney.league.player import Player
from tourney.league.uploads import take_waiting
from tourney.process.side_process import Ending
from tourney.report.progress import Console
from tourney.runner.options import Options
from tourney.store import RunReader, RunWriter
from tourney.web.site import Site

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_FOR_REVIEWS = 5.0
"""The time for reviews in one writing. Ranks and refusals must not wait minutes for them all."""
_PLAY_TO_WRITING_RATIO = 3
"""The writer's rest while matches are played, as a multiple of the time that its last writing took."""


def keep_site_fresh(site: Site, games: Sequence[GameEntry], ending: Ending) -> None:
    """Write the site whenever the league has changed, and once more at the end."""
    warned, rest = "", 0.0
    while (seconds_left := _wait(ending, rest)) is None:
        began, rest = time.monotonic(), 2 * _SECONDS_BETWEEN_LOOKS
        try:
            site.write(seconds=_SECONDS_FOR_REVIEWS, must_hurry=lambda: not ending.empty())
            with RunReader(site.run) as league:
                if any(batch.seed is None for batch in league.batches()[-1:]):
                    rest = max(rest, _PLAY_TO_WRITING_RATIO * (time.monotonic() - began))
        except TourneyError as error:
            if warned != str(error):
                Console().warn(warned := str(error))
    try:
        site.write(seconds=seconds_left)
    except TourneyError as error:
        Console().warn(str(error))
        raise SystemExit(1) from None


def take_uploads(path: Path, games: Sequence[GameEntry], ending: Ending) -> None:
    """Give each upload its verdict as it comes, on a worker of its own, so that none waits for a batch."""
    with RunWriter.open_league(path) as league, Player(league, Options(Console(), workers=1)) as player:
        while _wait(ending, _SECONDS_BETWEEN_LOOKS) is None:
            take_waiting(league, player.entries)


def _wait(ending: Ending, seconds: float) -> float | None:
    """Wait for so long. If the end is asked for meanwhile, return the seconds that are left for work."""
    try:
        return ending.get(timeout=seconds)
    except Empty:
        return None
