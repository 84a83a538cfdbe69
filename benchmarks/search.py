"""How quick the SDK's calls for search are in Balloon Cup, and how much a search on them gains.

    python -m benchmarks.search rates
    python -m benchmarks.search strength SEED DEALS LINES...  # examples/monte_carlo.py against `expert`

Both play in this process and count CPU time, so other load on the machine does not change the results.
"""

import sys
import time
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import numpy as np

from benchmarks.luck import mean_with_range
from examples import monte_carlo
from tourney import sdk
from tourney.engine.base import CHANCE, OVER, State
from tourney.engine.chance import DealRng, bot_seed
from tourney.games.balloon_cup import BALLOON_CUP as GAME
from tourney.model import share_beaten
from tourney_bots.balloon_cup import expert

Choose = Callable[[Any], int]


def steps(state: State, seed: int, deal: int, seats: list[Choose]) -> Iterator[tuple[State, Any]]:
    """Play a match to its end, and yield each step with the position before it."""
    luck = DealRng(seed, GAME.name, deal)
    while state.to_move != OVER:
        if state.to_move == CHANCE:
            yield state, (outcome := state.draw(luck))
            state.resolve(outcome)
        else:
            index = seats[state.to_move](GAME.view(state, state.to_move))
            yield state, (move := state.legal_moves()[index])
            state.play(move)


def new_match() -> State:
    return GAME.start(GAME.rules(GAME.complete_rules({})), 2)


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def rates() -> None:
    """Print the rates over all positions of some random matches."""
    random = Random(0)
    seats: list[Choose] = [lambda view: random.randrange(len(view.legal_moves))] * 2
    states = (state for deal in range(30) for state, _ in steps(new_match(), 1, deal, seats))
    views = [GAME.view(state, state.to_move) for state in states if state.to_move != CHANCE]
    positions = [sdk.sample(view, random) for view in views]
    first, some = positions[0], positions[::20]

    def show(name: str, count: int, work: Callable[[], object]) -> None:
        print(f"{name}: {count / cpu_seconds(work):,.0f} a CPU second", flush=True)

    first.win_chances()  # This loads the value function.
    show("win_chances(positions)", len(positions), lambda: sdk.win_chances(positions))
    show("position.move_values()", len(some), lambda: [position.move_values() for position in some])
    show("all_move_values(positions)", len(positions), lambda: sdk.all_move_values(positions))
    show("sample()", len(views), lambda: [sdk.sample(view, random) for view in views])
    show("playouts from the first move, unprepared", 200, lambda: first.playouts(200))
    print(f"prepare: {cpu_seconds(lambda: sdk.prepare(GAME.name)):.1f} CPU seconds")
    show("playouts from the first move", 20_000, lambda: first.playouts(20_000))
    show("playouts from any move, 100 a call", 100 * len(some), lambda: [each.playouts(100) for each in some])


def play_expert(seed: int, deal: int, seat: int, lines: int, times: list[float]) -> tuple[float, float]:
    """Return the example's score and luck in one match, and add its thinking times to `times`."""
    own = sdk.Match(seat=seat, players=2, seed=bot_seed(seed, deal, seat), params={"lines": lines})
    other = sdk.Match(seat=1 - seat, players=2, seed=bot_seed(seed, deal, 1 - seat))

    def search(view: Any) -> int:
        began = time.process_time()
        index = monte_carlo.choose(view, own)
        times.append(time.process_time() - began)
        return index

    seats: list[Choose] = [lambda view: expert.choose(view, other)] * 2
    seats[seat], state = search, new_match()
    lucks = GAME.load_judge().lucks(steps(state, seed, deal, seats))
    return share_beaten(state.placings().ranks, seat), sum(luck[seat] for luck in lucks)


def strength(seed: str, deals: str, *all_lines: str) -> None:
    """Print the example's score for each amount of search, with 95% intervals by deal."""
    for lines in map(int, all_lines):
        times: list[float] = []
        matches = [
            [play_expert(int(seed), deal, seat, lines, times) for seat in (0, 1)]
            for deal in range(int(deals))
        ]
        scores, luck = np.moveaxis(np.array(matches), -1, 0)
        mean, most = 1e3 * np.mean(times), 1e3 * np.quantile(times, 0.9)
        print(f"{lines} lines: {mean:.0f} ms a move, and 9 in 10 under {most:.0f} ms; {scores.size} matches")
        print(f"  score {mean_with_range(scores)}, without luck {mean_with_range(scores - luck)}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["rates"]:
        rates()
    elif sys.argv[1:2] == ["strength"] and len(sys.argv) > 4:
        strength(*sys.argv[2:])
    else:
        sys.exit(__doc__)
