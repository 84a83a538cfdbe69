"""Stored runs made in this process: of real matches, or of bare results where only the figures matter."""

from dataclasses import replace
from importlib import import_module
from itertools import combinations
from random import Random

from click.testing import CliRunner

from tourney import sdk
from tourney.cli import main
from tourney.config.model import Bot, Config, GameEntry
from tourney.engine import registry as games
from tourney.engine.base import OVER
from tourney.model import Fixture, Played, Result, pack
from tourney.referee.encoding import GameCodec
from tourney.referee.match import RefereedMatch
from tourney.store import RunWriter


def entry(game="pickomino", players=2, name=None, **rules):
    defaults = {option: about.default for option, about in games.get(game).options.items()}
    return GameEntry(name or game, game, players, defaults | rules)


def config_of(names=("ann", "bob"), entries=None, **keys):
    entries = tuple(entries or [entry()])
    bots = tuple(Bot(name, house="random", games=tuple(e.name for e in entries)) for name in names)
    return replace(Config("test", entries, bots, seed=7), **keys)


def play(config, fixture, faults=None, notes=None, redeal=0):
    """`faults` maps a number of moves to the kind and detail of the next mover's fault, and `notes` a move's
    number to its note. The bots play as `greedy` does, but for one move in ten."""
    match = RefereedMatch(config, GameCodec(config.games[fixture.game]), fixture, redeal)
    random, faults, asked = Random(fixture.id), dict(faults or {}), 0
    match.advance()
    while match.to_move != OVER:
        if asked in faults:
            match.fault(match.to_move, *faults.pop(asked))
            match.advance()
            continue
        asked += 1
        if asked in (notes or {}):
            match.note(notes[asked])
        match.play(
            _greedy(match) if random.random() < 0.9 else int(random.random() * len(match.legal_moves)), 250
        )
    return match.played()


def _greedy(match):
    game = match.codec.game
    view = game.view(match.state, match.to_move)
    choice = import_module(f"tourney_bots.{game.field}.greedy").choose(
        view, sdk.Match(seed=1, game=game.name)
    )
    return choice if isinstance(choice, int) else list(view.legal_moves).index(choice)


def bare(id_, bots=(0, 1), ranks=(1, 2), deal=0, game=0, **fields):
    """A result whose record is empty."""
    seats = len(bots)
    result = Result(id_, game, deal, bots, ranks, (3,) * seats, (10,) * seats, (5000,) * seats, "finished")
    return Played(result._replace(**fields), pack(b""))


def round_robin(bots, deals, first_wins):
    """Bare results of every pair in both seatings. `first_wins(a, b)` is the chance that a beats b."""
    random, played = Random(1), []
    for deal in range(deals):
        for pair in combinations(range(bots), 2):
            for seats in (pair, pair[::-1]):
                ranks = (1, 2) if random.random() < first_wins(*seats) else (2, 1)
                played.append(bare(len(played) + 1, seats, ranks, deal))
    return played


def store(path, config, played, total=None, **facts):
    fingerprints = {bot.name: f"print-{index}" for index, bot in enumerate(config.bots)}
    total = len(played) if total is None else total
    with RunWriter.create(path, config, fingerprints, total, remember=False) as writer:
        writer.add(played)
        writer._set_rows({"ledger": {"next_id": writer.count() + 1}, **facts})
    return path


def mixed_run(path):
    """Seven real matches: 1 and 2 of Balloon Cup, 3 to 5 of Pickomino, and 6 and 7 at a table of three."""
    entries = [entry("balloon-cup"), entry(), entry(players=3, name="trio", short=True)]
    config = config_of(("ann", "bob", "cy"), entries)
    played = [
        play(config, Fixture(1, 0, 0, (0, 1)), notes={1: "ann's plan", 2: "bob's plan"}),
        play(config, Fixture(2, 0, 0, (1, 0)), faults={4: ("crash", "exit code 3\nbob's secret output")}),
        play(config, Fixture(3, 1, 0, (0, 1))),
        play(config, Fixture(4, 1, 0, (1, 0))),
        play(config, Fixture(5, 1, 1, (2, 0)), faults={0: ("timeout", "took 6.1 s")}),
        play(config, Fixture(6, 2, 0, (0, 1, 2))),
        play(config, Fixture(7, 2, 0, (1, 2, 0)), faults={1: ("illegal_move", "sent index 99")}),
    ]
    return store(path, config, played)


def cli(*arguments, code=0):
    """Run a command in this process."""
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


def prose(text):
    """The text as if no line had been wrapped."""
    return " ".join(text.split())
