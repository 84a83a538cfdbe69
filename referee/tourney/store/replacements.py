"""Finds the void matches that a league has yet to play again."""

from tourney.model import Fixture
from tourney.store.reader import RunReader
from tourney.store.rulings import void_ids


def unreplaced(league: RunReader, game: int) -> list[Fixture]:
    """Return a game entry's void matches whose versions still play, and which have no replacement yet.

    A replacement has the seats and the deal number of its void match, in a later batch with another seed.
    """
    results = map(league.result, sorted(void_ids(league.catalogue.rulings)))
    playing = set(league.catalogue.playing(league.config, game))
    wanted = {
        (result.deal, result.bots): result.fixture
        for result in results
        if result.game == game and playing.issuperset(result.bots)
    }
    if wanted:
        counted = league.columns(game)
        for deal, bots in zip(counted["deal"].tolist(), counted["bots"].tolist(), strict=True):
            wanted.pop((deal, tuple(bots)), None)
    return list(wanted.values())
