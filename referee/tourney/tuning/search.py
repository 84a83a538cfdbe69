"""Plays a tuning's generations, and stores each as it ends."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from time import monotonic

import numpy as np

from tourney.runner.options import Options
from tourney.runner.unstored import UnstoredMatches
from tourney.tuning.folder import Generation, Tuning
from tourney.tuning.optimiser import LAG, Optimiser, deals_by_pair, generation_size
from tourney.tuning.pairs import PairPlayer, PlayedPair, QueuedPair


class Search:
    """Plays a tuning's generations.

    What it plays follows from the seed and the stored generations, whatever the workers or interruptions.

    `check` is called before a generation is stored, and raises if a bot has changed.
    """

    def __init__(
        self, tuning: Tuning, unstored: UnstoredMatches, options: Options, check: Callable[[], None]
    ) -> None:
        settings = tuning.settings
        self._tuning = tuning
        self._observer = options.observer
        self._check = check
        self._unstored = unstored
        self._player = PairPlayer(settings, unstored)
        ranges, start = list(settings.ranges.values()), tuple(settings.start.values())
        self._optimiser = Optimiser(ranges, start, by_points=bool(settings.table.games[0].points))
        self._told = 0
        self._waiting: deque[list[QueuedPair]] = deque()
        self._deals_asked = tuning.deals
        self._began = monotonic() - tuning.seconds
        self._seconds = min(settings.seconds or math.inf, tuning.seconds + (options.seconds or math.inf))

    def play(self) -> None:
        """Play generations until the budget or this call's time is spent, but at least one."""
        stored, deadline = self._tuning.generations, math.inf
        while True:
            # Each generation is chosen from the same earlier ones after a resume as without.
            while self._told < min(len(stored), len(stored) + len(self._waiting) - LAG):
                self._optimiser.tell(stored[self._told].pairs)
                self._told += 1
            if len(self._waiting) <= LAG and self._ask():
                continue
            if not self._waiting:
                return
            if not self._play_generation(deadline) or self._tuning.seconds >= self._seconds:
                break
            deadline = self._began + self._seconds
        settings = self._tuning.settings
        if settings.seconds == self._seconds and not self._tuning.budget_is_spent:
            # The generation that was cut short is not stored, and neither is its time.
            self._tuning.save(replace(settings, seconds=self._tuning.seconds))

    def _ask(self) -> bool:
        settings, number = self._tuning.settings, len(self._tuning.generations) + len(self._waiting)
        deals = generation_size(self._deals_asked)
        if settings.matches is not None:
            deals = min(deals, (settings.matches - settings.probe_matches) // 2 - self._deals_asked)
        if deals < 1:
            return False
        shares = deals_by_pair(deals, restarts=self._player.restarts)
        candidates = self._optimiser.ask(len(shares), np.random.default_rng([settings.table.seed, 1, number]))
        queued_pairs = []
        for (first, second), share in zip(candidates, shares, strict=True):
            deal = settings.probe_matches // 2 + self._deals_asked
            queued_pairs.append(self._player.add(first, second, range(deal, deal + share)))
            self._deals_asked += share
        self._waiting.append(queued_pairs)
        return True

    def _play_generation(self, deadline: float) -> bool:
        """Play and store the next generation, or return False if the deadline comes first."""
        matches, played = self._tuning.matches, []
        for queued in self._waiting.popleft():
            if not self._unstored.play(queued.ids, deadline):
                return False
            played.append(self._player.finish(queued))
            matches += len(queued.ids)
            self._observer.progress(matches)
        self._store(played)
        return True

    def _store(self, played: list[PlayedPair]) -> None:
        tuning = self._tuning
        self._check()
        for earlier in tuning.generations[self._told :]:
            self._optimiser.tell(earlier.pairs)
        pairs = [each.pair for each in played]
        self._optimiser.tell(pairs)
        self._told = len(tuning.generations) + 1
        faults = [fault for each in played for fault in each.faults]
        if faults and not any(generation.faults for generation in tuning.generations):
            self._observer.warn(f"A candidate faulted ({faults[0]}). That counts as a loss.")
        seconds = math.ceil(1000 * (monotonic() - self._began)) / 1000
        tuning.add(Generation(pairs, self._optimiser.estimate, seconds, len(faults), "".join(faults[:1])))
