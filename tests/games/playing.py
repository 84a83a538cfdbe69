"""Whole matches played in this process, for any test that needs a position or a record."""

from random import Random

from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER
from tourney.engine.chance import DealRng
from tourney.v1.record_pb2 import MatchRecord
from tourney.v1.session_pb2 import ENDING_FINISHED, ENDING_STALLED

NAMES = ("ann", "bob", "cy", "di", "ed", "flo", "gus")


def rules_of(game, options=None):
    """The rules message, with defaults for the options that are left out."""
    return game.rules({name: option.default for name, option in game.options.items()} | dict(options or {}))


def positions(state, luck, choose):
    """Play to the end, yielding `state` before each step. `choose(state)` gives a move."""
    while state.to_move != OVER:
        yield state
        if state.to_move == CHANCE:
            state.resolve(state.draw(luck))
        else:
            state.play(choose(state))


def at_random(seed):
    """A `choose` that plays the same on every version of Python."""
    random = Random(seed)

    def choose(state):
        moves = state.legal_moves()
        return moves[int(random.random() * len(moves))]

    return choose


def play_record(game, choose, players=2, options=None, seed=0):
    """The record of match 1, on deal 0 of the seed, between bots called as in NAMES."""
    game = games.get(game) if isinstance(game, str) else game
    rules = rules_of(game, options)
    state = game.start(rules, players)
    moves = sum(state.to_move != CHANCE for _ in positions(state, DealRng(seed, game.name, 0), choose))
    placings = state.placings()
    return MatchRecord(
        id=1,
        name=game.name,
        game=game.name,
        rules={game.field: rules},
        bots=NAMES[:players],
        ranks=placings.ranks,
        scores=placings.scores,
        ending=ENDING_STALLED if placings.stalled else ENDING_FINISHED,
        events=[{game.field: event} for event in game.events(state)],
        thinking_us=[100] * moves,
    )


def random_record(game, players=2, options=None, seed=0):
    """A whole match of random moves. `game` is an Engine or its name."""
    return play_record(game, at_random(seed), players, options, seed)
