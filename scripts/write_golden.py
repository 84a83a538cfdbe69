"""Rewrite the golden playthroughs in tests/games/golden: `python scripts/write_golden.py`.

Read the difference before you commit it. The deals of a seed and the order of legal moves must never change.
"""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from random import Random
from textwrap import indent

from tourney.engine import registry as games
from tourney.engine.base import CHANCE, OVER, Engine, State
from tourney.engine.chance import DealRng
from tourney.sdk import Match

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "games" / "golden"
NAMES = ("ann", "bob", "cy")
SEED = 1
MOVES_BETWEEN_VIEWS = 30
RANDOM_MOVES = 0.15


def choose(game: Engine, state: State, random: Random) -> int:
    """Mostly as `greedy`, so that the match gets somewhere; otherwise at random."""
    if random.random() < RANDOM_MOVES:
        return int(random.random() * len(state.legal_moves()))
    view = game.view(state, state.to_move)
    move = import_module(f"tourney_bots.{game.field}.greedy").choose(view, Match(seed=SEED))
    return move if isinstance(move, int) else list(view.legal_moves).index(move)


def playthrough(game: Engine) -> str:
    return "\n".join(_lines(game)) + "\n"


def _lines(game: Engine) -> Iterator[str]:
    names = NAMES[: game.players[-1]]
    state = game.start(
        game.rules({name: option.default for name, option in game.options.items()}), len(names)
    )
    luck, random, moves = DealRng(SEED, game.name, deal=0), Random(SEED), 0
    yield f"{game.title}, seed {SEED}, deal 0. Written by scripts/write_golden.py."
    yield "In the margin: the move's number, its index among the legal moves, and how many those are.\n"
    while state.to_move != OVER:
        known, margin = len(state.events), ""
        if state.to_move == CHANCE:
            state.resolve(state.draw(luck))
        else:
            if moves % MOVES_BETWEEN_VIEWS == 0:
                yield from _views(game, state, names)
            moves += 1
            index = choose(game, state, random)
            margin = f"{moves:3}. {index:2}/{len(state.legal_moves())}"
            state.play(state.legal_moves()[index])
        events = game.events(state, known)
        yield f"{margin:13}{game.describe_events(events, names)}"
    yield from _views(game, state, names)
    yield repr(state.placings())


def _views(game: Engine, state: State, names: tuple[str, ...]) -> Iterator[str]:
    for seat, name in enumerate(names):
        view = game.view(state, seat)
        parts = [game.describe_view(view, names)]
        parts += [f"{index}: {game.describe_move(move, seat)}" for index, move in enumerate(view.legal_moves)]
        yield f"\n    What {name} sees"
        yield indent("\n".join(parts), "    | ")
    yield ""


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for game_name in games.NAMES:
        (FOLDER / f"{game_name}.txt").write_text(playthrough(games.get(game_name)), encoding="utf-8")
