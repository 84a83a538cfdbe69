"""How often equal deterministic bots get a winner: python -m benchmarks.openings [DUELS]

The game is Connect Four. Matches and verdicts come from the referee's own code, and the bots are functions.
Since the bots are deterministic, each opening is played only once, and the duels draw on those results.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from itertools import chain, count, islice, product
from pathlib import Path
from statistics import median

import numpy as np

from tourney.config import game_entry
from tourney.config.model import Bot, Config, GameEntry
from tourney.config.places import read_python
from tourney.engine.base import OVER
from tourney.intake.starts import with_start
from tourney.model import Result, Start, Verdict
from tourney.ratings import Comparison, Results
from tourney.ratings.model import Booleans, Integers
from tourney.referee.encoding import GameCodec
from tourney.referee.match import RefereedMatch
from tourney.runner.duel_setup import DEFAULT_MAX_MATCHES
from tourney.schedule.rounds import rotation

CONNECT_FOUR = Path(__file__).resolve().parent.parent / "examples" / "connect_four.py"
_MATCHES_AT_ONCE = 1000

Player = Callable[[RefereedMatch], int | None]
"""Returns the index of its move, or None to run out of time."""


def salted(salt: int) -> Player:
    """Return a bot that always makes the same move in a position. No salt is better than another."""

    def choose(match: RefereedMatch) -> int:
        view = match.codec.game.encode_view(match.state, match.to_move)
        return int.from_bytes(blake2b(view, digest_size=4, salt=b"%d" % salt).digest()) % len(
            match.legal_moves
        )

    return choose


def entry_of(game: Path, random_moves: int | None = None, **rules: object) -> GameEntry:
    return with_start(game_entry(str(game), rules=rules), random_moves, read_python(None))


def rotations(
    entry: GameEntry, bots: Sequence[Player], seed: int = 0, table: tuple[int, ...] = (0, 1)
) -> Iterator[list[Result]]:
    """Yield the results of one deal after another, each played from every seat."""
    config = Config("", (entry,), tuple(Bot(str(number)) for number in range(len(bots))), seed)
    codec = GameCodec(entry)
    for deal in count():
        fixtures = rotation(seed, 0, table, deal, 1, None)
        yield [_played(RefereedMatch(config, codec, fixture, 0), bots) for fixture in fixtures]


def _played(match: RefereedMatch, bots: Sequence[Player]) -> Result:
    match.advance()
    while match.to_move != OVER:
        if (index := bots[match.fixture.bots[match.to_move]](match)) is None:
            match.fault(match.to_move, "timeout", "")
            match.advance()
        else:
            match.play(index, 0)
    return match.played().result


def duel_from_the_initial_position(seed: int, *, counts_repeats: bool) -> Verdict:
    entry = replace(game_entry(str(CONNECT_FOUR)), start=None if counts_repeats else Start())
    results = Results.from_matches(next(rotations(entry, [salted(2 * seed), salted(2 * seed + 1)])))
    return _duel(results, np.zeros(DEFAULT_MAX_MATCHES // 2, np.int64), np.zeros(1, np.bool_))


def every_opening(most: int | None = None) -> Results:
    """Play each of the game's usual openings once from both seats. All are equally likely."""
    entry = entry_of(CONNECT_FOUR)
    assert entry.start
    openings = list(islice(product(range(7), repeat=entry.start.random_moves), most))
    played = rotations(replace(entry, start=Start.from_steps(openings)), [salted(0), salted(1)])
    return Results.from_matches(list(chain(*islice(played, len(openings)))))


def duel_from_openings(seed: int, table: Results) -> Verdict:
    """Play a whole duel between two new bots. In each opening, a coin says who plays as which old one."""
    random, openings = np.random.default_rng(seed), len(table) // 2
    return _duel(
        table, random.integers(openings, size=DEFAULT_MAX_MATCHES // 2), random.random(openings) < 0.5
    )


def _duel(table: Results, drawn: Integers, is_swapped: Booleans) -> Verdict:
    """Compare the bots on the drawn rotations of a table, each as a new deal."""
    results = table[np.arange(len(table)).reshape(-1, 2)[drawn].ravel()]
    bots = results.bots ^ np.repeat(is_swapped[drawn], 2)[:, None]
    results = replace(results, bots=bots, deals=np.arange(len(results)) // 2)
    comparison = Comparison(0, 1)
    for first in range(0, len(results), _MATCHES_AT_ONCE):
        if comparison.add(results[first : first + _MATCHES_AT_ONCE]).has_ended:
            break
    return comparison.verdict


def main(duels: int = 1000) -> None:
    rows: dict[str, Callable[[int], Verdict]] = {
        "initial, with repeats counted": partial(duel_from_the_initial_position, counts_repeats=True),
        "initial": partial(duel_from_the_initial_position, counts_repeats=False),
        "openings": partial(duel_from_openings, table=every_opening()),
    }
    for name, duel in rows.items():
        verdicts = list(map(duel, range(duels)))
        found = Counter(verdict.verdict for verdict in verdicts)
        matches = median(verdict.matches + verdict.repeats for verdict in verdicts)
        print(
            f"{name}: of {duels} duels {found['first'] + found['second']} name a winner, "
            f"{found['even']} are even and {found['undecided']} undecided; "
            f"the median has {matches:,.0f} matches",
            flush=True,
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
