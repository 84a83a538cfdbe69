"""Decides for each game entry of a run whether its luck is measured."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from statistics import median_high

from tourney.model import Result
from tourney.runner.luck import align_judges, fill_luck, measurable
from tourney.store import RunWriter

# Enough for quick bots to be playing in batches, so that round trips do not pass for thinking.
_SAMPLE = 64
_SMALLEST_SAMPLE = 8
# Bots this many times slower need no large sample, whose matches the runner would have to measure alone.
_PLAINLY, _PLAIN_SAMPLE = 3, 4


def median_thinking_us(results: Iterable[Result]) -> float:
    """Return the bots' time for a move in the median match, since a bot's first pays for its imports."""
    timed = (result for result in results if any(result.moves) and not result.faults)
    return median_high([sum(result.thinking_us) / sum(result.moves) for result in timed] or [0])


def _pays(thinking_us: float) -> bool:
    from tourney.ratings import luck_pays  # It loads numpy, which the bots' start need not wait for.

    return luck_pays(thinking_us=thinking_us)


class LuckPolicy:
    """Says which entries have their luck measured. With `luck: auto` the first matches decide, for good.

    A run plays a fixed number of matches, so it measures luck only where that costs little.
    """

    def __init__(self, writer: RunWriter) -> None:
        self._writer = writer
        self._names = [entry.name for entry in writer.config.games]
        self._decided = writer.facts.luck
        self._measurable = measurable(writer)
        self._samples: defaultdict[int, list[Result]] = defaultdict(list)
        if self.games:
            align_judges(writer, self.games)

    @property
    def games(self) -> list[int]:
        """The entries whose luck is measured."""
        return [game for game in range(len(self._names)) if self._decision(game)]

    def observe(self, results: Iterable[Result]) -> None:
        for result in results:
            if self._decision(result.game) is None and not result.faults:
                sample = self._samples[result.game]
                sample.append(result)
                is_plain = _pays(median_thinking_us(sample) / _PLAINLY)
                if (is_plain and len(sample) >= _PLAIN_SAMPLE) or len(sample) == _SAMPLE:
                    self._decide(result.game)

    def finish(self) -> None:
        """Measure the matches that were played before the decision."""
        for game in [game for game, sample in self._samples.items() if len(sample) >= _SMALLEST_SAMPLE]:
            self._decide(game)
        if self.games:
            fill_luck(self._writer, games=self.games)

    def _decision(self, game: int) -> bool | None:
        config = self._writer.config
        if game not in self._measurable:
            return False
        configured = True if config.method == "adjusted" else config.luck
        return self._decided.get(self._names[game]) if configured is None else configured

    def _decide(self, game: int) -> None:
        self._decided[self._names[game]] = _pays(median_thinking_us(self._samples.pop(game)))
        if self._decision(game):
            align_judges(self._writer, [game])
        self._writer.set_facts(replace(self._writer.facts, luck=self._decided))
