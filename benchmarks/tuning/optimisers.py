"""Each optimiser, played on a surrogate. Each returns its estimate for every seed."""

from collections import deque
from collections.abc import Sequence
from itertools import product

import numpy as np

from benchmarks.tuning.surrogate import Surrogate
from tourney.config.ranges import Span
from tourney.tuning.optimiser import LAG, Floats, Optimiser, Pair, deals_by_pair, generation_size

# The size of SPSA's perturbation at the end, and its step then for each pair of matches won, over that size.
SPSA_GAINS = list(product((0.05, 0.1, 0.2, 0.3), (0.002, 0.005, 0.015, 0.05, 0.15, 0.5)))
_SPSA_STEPS = 250
_TRIALS = 100


def tourney(
    surrogate: Surrogate, matches: int, seeds: int, against: bool = False, restarts: bool = False
) -> Floats:
    """The real optimiser, with its lag."""
    estimates = []
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        optimiser = Optimiser([Span(0.0, 1.0)] * surrogate.params, tuple(surrogate.start.tolist()))
        waiting: deque[list[Pair]] = deque()
        asked, budget = 0, matches // 2 - 1  # The probe takes a deal.
        while asked < budget or waiting:
            if asked == budget or len(waiting) > LAG:
                optimiser.tell(waiting.popleft())
                continue
            shares = deals_by_pair(min(generation_size(asked), budget - asked), restarts=restarts)
            candidates = optimiser.ask(len(shares), rng)
            first, second = np.repeat(candidates, shares, axis=0).swapaxes(0, 1)
            leads = iter(surrogate.deal(first, second, against, rng).tolist())
            pairs = zip(candidates, shares, strict=True)
            waiting.append([Pair(*pair, [next(leads) for _ in range(n)], [0.0] * n) for pair, n in pairs])
            asked += sum(shares)
        estimates.append(optimiser.estimate)
    return np.array(estimates)


def spsa(surrogate: Surrogate, matches: int, seeds: int, gains: Sequence[tuple[float, float]]) -> Floats:
    """With fishtest's schedule, on raw matches with a deal each. There is a row for each of the gains.

    A step plays as many pairs of matches as keeps the steps few, as fishtest's workers do.
    """
    rng, pairs = np.random.default_rng(0), matches // 2
    size, rate = np.array(gains).T[:, :, None, None]
    places = np.tile(surrogate.start, (len(gains), seeds, 1))
    ends = np.linspace(0, pairs, min(pairs, _SPSA_STEPS) + 1).round().astype(int)
    for end, batch in zip(ends[1:], np.diff(ends), strict=True):
        radius = size * (pairs / end) ** 0.101
        gain = rate * size**2 * (1.1 * pairs / (0.1 * pairs + end)) ** 0.602
        signs = rng.choice([-1, 1], places.shape)
        first, second = np.clip([places + radius * signs, places - radius * signs], 0, 1)
        lead = 2 * rng.binomial(2 * batch, surrogate.chance(first, second)) - 2 * batch
        places = np.clip(places + gain / radius * signs * lead[..., None], 0, 1)
    return places


def optuna_tpe(surrogate: Surrogate, matches: int, seeds: int) -> Floats:
    """Its default sampler, with a hundred trials against `planner`. The estimate is its best trial."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    estimates, names = [], list(map(str, range(surrogate.params)))
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
        study.enqueue_trial(dict(zip(names, surrogate.start.tolist(), strict=True)))
        for _ in range(_TRIALS):
            trial = study.ask()
            places = np.array([trial.suggest_float(name, 0, 1) for name in names])
            study.tell(trial, _score(surrogate, places, matches // _TRIALS, rng))
        estimates.append([study.best_params[name] for name in names])
    return np.array(estimates)


def cma(surrogate: Surrogate, matches: int, seeds: int, generations: int) -> Floats:
    """CMA-ES of `cmaes`, against `planner`, with the luck taken out. The estimate is its mean."""
    from cmaes import CMA  # type: ignore[import-untyped]

    estimates = []
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        search = CMA(surrogate.start.copy(), 0.25, np.tile([0.0, 1.0], (surrogate.params, 1)), seed=seed)
        each = matches / (generations * search.population_size)
        for _ in range(generations):
            tried = [search.ask() for _ in range(search.population_size)]
            search.tell([(places, -_score(surrogate, places, each, rng)) for places in tried])
        estimates.append(np.clip(search.mean, 0, 1))
    return np.array(estimates)


def _score(surrogate: Surrogate, places: Floats, matches: float, rng: np.random.Generator) -> float:
    """Against `planner`, with the luck taken out."""
    return float(rng.normal(surrogate.score(places), surrogate.match_noise / matches**0.5))
