"""Decides for each game entry whether measuring luck saves more time than it costs."""

from collections import defaultdict
from collections.abc import Iterable

from tourney.match.results import Result
from tourney.runs.luck import align_judges, fill_luck
from tourney.store import RunWriter

# Enough for quick bots to be playing in batches, so that round trips do not pass for thinking.
_SAMPLE = 64
_SMALLEST_SAMPLE = 8
# Luck at least halves the matches needed, and measuring it costs less than this for each move.
_WORTHWHILE_US_A_MOVE = 1000


class LuckPolicy:
    """With `luck: auto`, the first matches of an entry decide, once for the whole run."""

    def __init__(self, writer: RunWriter) -> None:
        self._writer = writer
        self._names = [entry.name for entry in writer.config.games]
        self._decided: dict[str, bool] = writer.fact("luck", {})
        if writer.config.luck is not None:
            self._decided = dict.fromkeys(self._names, writer.config.luck)
        self._samples: defaultdict[int, list[float]] = defaultdict(list)
        if self.games:
            align_judges(writer)

    @property
    def games(self) -> list[int]:
        """The entries whose luck is measured."""
        return [game for game, name in enumerate(self._names) if self._decided.get(name)]

    def observe(self, results: Iterable[Result]) -> None:
        for result in results:
            if self._names[result.game] not in self._decided and not result.faults:
                self._samples[result.game].append(sum(result.thinking_us) / sum(result.moves))
                if len(self._samples[result.game]) == _SAMPLE:
                    self._decide(result.game)

    def finish(self) -> None:
        """Measure the matches that were played before the decision."""
        for game in [game for game, sample in self._samples.items() if len(sample) >= _SMALLEST_SAMPLE]:
            self._decide(game)
        if self.games:
            fill_luck(self._writer, games=self.games)

    def _decide(self, game: int) -> None:
        sample = sorted(self._samples.pop(game))
        # The median, since a bot's first match pays for its imports.
        self._decided[self._names[game]] = sample[len(sample) // 2] > _WORTHWHILE_US_A_MOVE
        if game in self.games:
            align_judges(self._writer)
        self._writer.set_fact("luck", self._decided)
