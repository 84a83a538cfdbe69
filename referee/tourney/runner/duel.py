"""Ends a run of two bots as soon as their comparison has a verdict."""

from dataclasses import replace
from typing import Self

from tourney.engine.review import match_luck
from tourney.model import PointRange, Result, Verdict
from tourney.ratings import Comparison, Results, luck_pays, luck_saving
from tourney.ratings.rotations import played_alike
from tourney.runner.ledger import StopRule
from tourney.runner.luck import align_judges
from tourney.runner.luck_policy import median_thinking_us
from tourney.store import RunReader, RunWriter
from tourney.store.facts import DuelSettings

_SAMPLED_DEALS = 16
# Only a long duel repays measuring the sample: one that is this close, or has gone on for so many deals.
_CLOSE, _DEALS_OF_A_LONG_DUEL = 0.1, 64


class Duel:
    """Compares the config's first two bots. Any others fill the table.

    It reads the stored results in id order, and never the clock. So a seed gives the same verdict with any
    workers, on any machine, and after any interruption.
    """

    def __init__(self, settings: DuelSettings, points: PointRange | None = None) -> None:
        self.settings = settings
        self.comparison = Comparison(
            0, 1, settings.margin, settings.error, points=points, bets_on_a_rout=settings.edition > 1
        )
        self._takes_luck_out = settings.luck
        self._rotation: list[Result] = []
        self._sample: list[Result] = []
        self._deals = 0

    @classmethod
    def of(cls, run: RunReader) -> Self | None:
        """Return a stored run's duel as it was before its first match, or None if the run is no duel."""
        settings = run.facts.duel
        return cls(settings, run.config.games[0].points) if settings else None

    @property
    def verdict(self) -> Verdict:
        return self.comparison.verdict

    def follow(self, writer: RunWriter) -> StopRule:
        """Return the rule that ends the run. It also has the workers measure luck once that is decided."""
        if self._takes_luck_out is not False and writer.facts.judges:
            align_judges(writer)  # It reads stored luck beside luck that it measures itself.

        def until(result: Result) -> bool:
            self._rotation.append(result)
            if len(self._rotation) == len(result.bots):
                self._read_rotation(writer)
            if self._takes_luck_out and not writer.config.luck:
                align_judges(writer)
                writer.update(config=replace(writer.config, luck=True))
            return self.comparison.has_ended

        return until

    def _read_rotation(self, run: RunReader) -> None:
        rotation, self._rotation = self._rotation, []
        self._deals += 1
        if self._takes_luck_out:
            self.comparison.add(_with_luck(run, rotation))
            return
        results = replace(Results.from_matches(rotation), luck=None)
        # Luck averages zero, so raw deals followed by adjusted ones bias nothing.
        if self.comparison.add(results).has_ended or self._takes_luck_out is False:
            return
        if self.settings.edition == 1:
            self._takes_luck_out = self._deals == _first_edition_switch(run) or None
            return
        sample_size = _SAMPLED_DEALS * results.players
        if len(self._sample) < sample_size and not played_alike(results).all():
            self._sample += rotation
        if len(self._sample) == sample_size and self._looks_long():
            saving = luck_saving(_with_luck(run, self._sample), _SAMPLED_DEALS)
            self._takes_luck_out = saving is not None and luck_pays(saving)

    def _looks_long(self) -> bool:
        return self._deals >= _DEALS_OF_A_LONG_DUEL or abs(self.verdict.score - 0.5) < _CLOSE


def _with_luck(run: RunReader, matches: list[Result]) -> Results:
    measured = [match._replace(luck=match.luck or match_luck(run.record(match.id))) for match in matches]
    return Results.from_matches(measured)


def _first_edition_switch(run: RunReader) -> int | None:
    """Return the deal after which a stored duel of edition 1 began to take luck out, if it ever did."""
    if not run.config.luck:
        return None
    first_matches = [run.result(id_) for id_ in range(1, min(12 * len(run.config.bots), run.count()) + 1)]
    return 12 if median_thinking_us(first_matches) > 2000 else 64
