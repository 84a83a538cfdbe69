"""Games in which seats choose at the same time: no pending move reaches another seat."""

import re
from random import Random

import pytest

from tests.game.test_openspiel import NEEDED, PENNIES
from tests.games.playing import NAMES
from tests.support import ROOT
from tourney.config import Bot, Config, game_entry
from tourney.engine.base import OVER
from tourney.engine.custom import openspiel
from tourney.model import Fixture
from tourney.referee.encoding import GameCodec
from tourney.referee.person import PersonsMatch


def all_that_reaches(entry, seat, moves):
    """Play these moves, by index. Return the match, and all that the seat's bot or its page was given."""
    config = Config("test", (entry,), tuple(Bot(name) for name in NAMES[: entry.players]), seed=1)
    sent = []
    fixture = Fixture(1, 0, 0, tuple(range(entry.players)))
    match = PersonsMatch(config, GameCodec(entry), fixture, 0, seat, sent.append)
    match.advance()
    for move in moves:
        match.play(move, 0)
    game, state = match.codec.game, match.state
    return match, (sent, game.encode_view(state, seat), game.as_seen(game.events(state), seat))


def compare_pending_moves(entry, steps=12):
    """Change each move that a later seat answers, and return how often that seat then got the same."""
    random, moves, compared = Random(0), [], 0
    match = all_that_reaches(entry, 0, moves)[0]
    while match.to_move != OVER and len(moves) < steps:
        mover, count = match.to_move, len(match.legal_moves)
        tried = random.sample(range(count), min(count, 3))
        match = all_that_reaches(entry, 0, [*moves, tried[0]])[0]
        if match.to_move > mover:
            for seat in set(range(entry.players)) - {mover}:
                first, *others = (all_that_reaches(entry, seat, [*moves, move])[1] for move in tried)
                assert all(other == first for other in others), f"seat {seat} learns a pending move"
                compared += len(others)
        moves.append(tried[0])
    return compared


@pytest.mark.slow
def test_no_pending_move_reaches_another_seat_in_any_of_openspiels_games(here):
    pyspiel = pytest.importorskip("pyspiel")
    (here / "pennies.nfg").write_text(PENNIES)
    kinds = [kind for kind in pyspiel.registered_games() if kind.dynamics.name == "SIMULTANEOUS"]
    names = {f"openspiel:{kind.short_name}" for kind in kinds} & set(openspiel.playable())
    assert {"openspiel:goofspiel", "openspiel:matrix_rps", "openspiel:oshi_zumo"} < names
    entries = [game_entry(name, rules=NEEDED.get(name)) for name in sorted(names)]
    entries.append(game_entry("openspiel:goofspiel", 3, {"imp_info": True, "num_cards": 4}))
    for entry in entries:
        assert compare_pending_moves(entry), entry.game


def test_no_pending_move_reaches_another_seat_in_the_game_of_the_docs(here):
    page = (ROOT / "docs" / "games" / "custom.md").read_text(encoding="utf-8")
    source = re.search(r"## Simultaneous moves.*?```python\n(.*?)```", page, re.DOTALL)[1]
    (here / "dilemma.py").write_text(source)
    entry = game_entry("./dilemma.py")
    assert compare_pending_moves(entry) == 6
    assert all_that_reaches(entry, 0, [0, 1] * 10)[0].played().result.scores == (0, 50)

    (here / "leaky.py").write_text(source.replace('"seat": seat', '"pending": self.pending'))
    with pytest.raises(AssertionError, match="learns a pending move"):
        compare_pending_moves(game_entry("./leaky.py"))
