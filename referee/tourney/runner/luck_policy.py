"""Decides for each game entry whether measuring luck saves more time than it costs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import pvariance

from tourney.model import Result
from tourney.runner.luck import align_judges, fill_luck, measurable
from tourney.store import RunWriter

# Enough for quick bots to be playing in batches, so that round trips do not pass for thinking.
_SAMPLE = 64
_SMALLEST_SAMPLE = 8
# Bots this many times slower need no large sample, whose matches the runner would have to measure alone.
_PLAINLY, _PLAIN_SAMPLE = 3, 4
# Measuring luck costs some tenths of a ms a move (docs/speed.md), which the weakest value function repays
# from about here. Quick bots stay below this on a busy machine too.
_WORTHWHILE_US_A_MOVE = 2000
# Clear of both the 2 of a weak value function and the 10 of a strong one, even in a small sample.
_LARGE_SAVING = 4


def is_worthwhile(results: Iterable[Result], times_over: int = 1) -> bool:
    """By the median match, since a bot's first pays for its imports."""
    timed = (result for result in results if any(result.moves) and not result.faults)
    times = sorted(sum(result.thinking_us) / sum(result.moves) for result in timed)
    return bool(times) and times[len(times) // 2] > times_over * _WORTHWHILE_US_A_MOVE


def is_mostly_luck(scores: Sequence[float], adjusted: Sequence[float]) -> bool:
    """Whether taking the luck out saves so many matches that it pays between quick bots too."""
    return pvariance(scores) > _LARGE_SAVING * pvariance(adjusted)


class LuckPolicy:
    """With `luck: auto`, the first matches of an entry decide, once for the whole run."""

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
                is_plain = len(sample) >= _PLAIN_SAMPLE and is_worthwhile(sample, _PLAINLY)
                if is_plain or len(sample) == _SAMPLE:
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
        self._decided[self._names[game]] = is_worthwhile(self._samples.pop(game))
        if self._decision(game):
            align_judges(self._writer, [game])
        self._writer.set_facts(replace(self._writer.facts, luck=self._decided))
