"""Times reading a run of a million matches among 20 bots.

The results are made up, from known strengths, and stored by the real writer. Every match has the same real
record, so that the file has its true size: about 1 GB for a million.
"""

from collections.abc import Iterator
from itertools import count, islice, permutations
from pathlib import Path
from random import Random

from benchmarks.measuring import TOURNEY, timed
from tourney.config import game_entry
from tourney.config.model import Bot, Config
from tourney.engine.base import OVER
from tourney.model import Fixture, Played
from tourney.referee.encoding import GameCodec
from tourney.referee.match import RefereedMatch
from tourney.store import RunWriter

BOTS = 20
MATCHES = 1_000_000
_MATCHES_A_WRITE = 500
_FIRST_FIXTURE = Fixture(1, 0, 0, (0, 1))


def build(folder: Path, matches: int = MATCHES) -> None:
    """Store a round robin in a new folder."""
    entry = game_entry("balloon-cup")
    bots = tuple(Bot(f"bot-{number}", house="random", games=(entry.name,)) for number in range(BOTS))
    config = Config("large", (entry,), bots, seed=1)
    stream = islice(_made_up(config), matches)
    with RunWriter.create(folder, config, {}, matches, remember=False) as writer:
        while block := list(islice(stream, _MATCHES_A_WRITE)):
            writer.add(block)


def time_rating(folder: Path) -> float:
    """All of `tourney ratings`, with intervals."""
    return _time("ratings", folder, "--format", "json")


def time_listing(folder: Path) -> float:
    """The first screen of one bot's lost matches."""
    return _time("matches", folder, "--bot", "bot-0", "--lost", "--limit", 50)


def time_log(folder: Path, match: int = MATCHES) -> float:
    return _time("log", folder, match)


def _time(command: str, folder: Path, *arguments: object) -> float:
    return timed([*TOURNEY, command, folder, *arguments], folder)


def real_match(config: Config, fixture: Fixture = _FIRST_FIXTURE) -> Played:
    """Play one match of the config's first game at random."""
    random = Random(fixture.id)
    match = RefereedMatch(config, GameCodec(config.games[0]), fixture, redeal=0)
    match.advance()
    while match.to_move != OVER:
        match.play(random.randrange(len(match.legal_moves)), thinking_us=random.randrange(20, 60))
    return match.played()


def _made_up(config: Config) -> Iterator[Played]:
    random, ids = Random(1), count(1)
    real, record = real_match(config)
    for deal in count():
        for first, second in permutations(range(BOTS), 2):
            ranks = (1, 2) if random.gauss((second - first) / BOTS, 1) > 0 else (2, 1)
            yield Played(real._replace(id=next(ids), deal=deal, bots=(first, second), ranks=ranks), record)
