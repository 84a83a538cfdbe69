"""Says which stored matches the tables leave out, and why."""

from typing import Literal

from tourney.config.model import Config
from tourney.model import Result
from tourney.store.catalogue import Catalogue
from tourney.store.rulings import void_ids

NotCounted = Literal["void", "banned", "replaced"]


def needs_playing_versions(config: Config, catalogue: Catalogue, *, graded: bool = False) -> bool:
    """Tell whether a match counts only while all its versions play.

    That holds in a graded round robin, so that all have the same opponents.
    """
    schedule = catalogue.schedule if catalogue.is_league else config.schedule.kind
    return schedule == "round-robin" and (graded or config.policy.ranks_entrants)


class Counting:
    """Tells of single matches whether they count, as of one config and catalogue."""

    def __init__(self, config: Config, catalogue: Catalogue) -> None:
        self.config, self.catalogue = config, catalogue
        self._void, self._banned = void_ids(catalogue.rulings), catalogue.banned()
        games = range(len(config.games)) if needs_playing_versions(config, catalogue) else ()
        self._playing = {game: set(catalogue.playing(config, game)) for game in games}

    def why_not(self, result: Result) -> NotCounted | None:
        if result.id in self._void:
            return "void"
        if not self._banned.isdisjoint(result.bots):
            return "banned"
        if self._playing and not self._playing[result.game].issuperset(result.bots):
            return "replaced"
        return None
