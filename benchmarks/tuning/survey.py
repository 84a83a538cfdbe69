"""Plays real matches between random candidates, to which the surrogates are fitted.

A row is a deal: whether the two candidates each met `planner` and not each other, their places, and the
first one's lead, raw and with the luck taken out.
"""

import json

import numpy as np

from benchmarks.tuning.problems import DIALS, LIVE, bot_of, planner_place
from tourney.intake.arguments import load_for_duel
from tourney.model import Fixture, share_beaten
from tourney.runner.options import Options
from tourney.runner.unstored import UnstoredMatches
from tourney.tuning.optimiser import Floats


def survey(game: str, deals: int, seed: int) -> Floats:
    rng, home = np.random.default_rng(seed), planner_place(game)[:LIVE]
    rows, fixtures = [], []
    for deal in range(deals):
        first, second = rng.random((2, LIVE))
        if rng.random() < 0.5:  # Mirrored, and nearer to the best, as in a tuning.
            centre = home + (first - home) * rng.random()
            step = rng.uniform(0.03, 0.35) * rng.choice([-1, 1], LIVE)
            first, second = np.clip([centre + step, centre - step], 0, 1)
        if rng.random() < 0.4:
            first[3:] = second[3:] = home[3:]
        against = rng.random() < 0.2
        one, other = _params(game, first), _params(game, second)
        if against:
            order = 1 if deal % 2 else -1
            seatings = [((0, 2)[::order], (params, "{}")[::order]) for params in (one, other)]
        else:
            seatings = [((0, 1), (one, other)), ((1, 0), (other, one))]
        fixtures += [Fixture(2 * deal + 1 + n, 0, deal, *seating) for n, seating in enumerate(seatings)]
        rows.append([against, *first, *second])

    config = load_for_duel(None, [str(bot_of(game))] * 2 + ["planner"], game=game, seed=seed)
    with UnstoredMatches(config, Options(), luck=True) as unstored:
        unstored.add(fixtures)
        results = [played.result for played in unstored.take([fixture.id for fixture in fixtures])]
    raw = np.array([share_beaten(result.ranks, result.bots.index(0)) for result in results])
    adjusted = raw - [np.asarray(result.luck)[result.bots.index(0)] for result in results]
    met_planner = np.array([row[0] for row in rows])
    leads = [np.where(met_planner, s[::2] - s[1::2], (s[::2] + s[1::2] - 1) / 2) for s in (raw, adjusted)]
    return np.column_stack([rows, *leads])


def _params(game: str, places: Floats) -> str:
    dials = zip(DIALS[game].items(), places.tolist(), strict=False)
    return json.dumps({name: dial.span.exact(place) for (name, dial), place in dials})
