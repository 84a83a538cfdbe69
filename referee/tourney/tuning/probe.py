"""Makes sure, before a search, that the bot's play depends on the params that are to be tuned.

That takes 2 matches for most bots, and at most 192. They count towards `--matches`, but not towards `--for`.
"""

import math
from dataclasses import replace
from time import monotonic

import numpy as np

from tourney._errors import InputError
from tourney._text import duration, listed
from tourney.config.ranges import Range, Span
from tourney.model import unpack
from tourney.runner.options import Options
from tourney.runner.unstored import UnstoredMatches
from tourney.tuning.folder import TuningSettings
from tourney.tuning.optimiser import deals_by_pair, generation_size
from tourney.tuning.pairs import PairPlayer, QueuedPair
from tourney.v1.record_pb2 import MatchRecord

# For each round, its pairs of candidates and the deals of each. Nearly every bot differs in the first.
_ROUNDS = ((1, 1), (1, 1), (2, 3), (4, 3), (8, 3), (8, 6))
_ROUNDS_AT_THE_ENDS = (0, 2)


def probed(settings: TuningSettings, options: Options) -> TuningSettings:
    """Return the settings to search with, or refuse a bot that plays the same whatever its params."""
    bot, probe = settings.table.bots[0], _Probe(options)
    if not probe.finds_a_difference(settings, range(3)):
        options.observer.status(f"{bot.name} has played the same for all params so far. Trying more.")
        # On the same deals with the same candidates, so that only the restarts can make a difference.
        if not probe.restarts and probe.finds_a_difference(restarted := _restarted(settings), range(2)):
            options.observer.warn(
                f"{bot.name} says that it accepts params with each match, but heeds only those that it is "
                "started with. So it is started anew for each match, which is slow."
            )
            return replace(restarted, probe_matches=probe.matches)
        if not probe.finds_a_difference(settings, range(3, len(_ROUNDS))):
            probe.refuse_if_all_faulted(bot.name)
            more = " If they seldom matter, give --matches more." if probe.was_cut_short else ""
            raise InputError(
                f"{bot.name} played the same in {probe.matches} matches with far-apart values of "
                f"{listed(list(settings.ranges), 5)}, so there is nothing to tune. Check that it reads "
                "params of these names (in Python, from `match.params`), and that the ranges are wide enough."
                + more
            )
    if probe.restarts and not bot.limits.fresh_process:
        how = "run(bot, accepts_params=True)" if bot.script else "Hello.accepts_params"
        options.observer.status(
            f"{bot.name} is restarted for each candidate, {_cost_of_restarts(settings, options)}. It needs "
            f"no restarts if it reads its params in each match, and says so with {how}."
        )
    return replace(settings, probe_matches=probe.matches)


def _cost_of_restarts(settings: TuningSettings, options: Options) -> str:
    """Time one restart, and say what the search's restarts will cost."""
    began = monotonic()
    # The workers still hold the probe's last candidates, so this restarts the bot.
    UnstoredMatches(settings.table, options, luck=False).close()
    seconds = monotonic() - began
    if settings.matches is None:
        return f"which takes {seconds:.1f} seconds"
    deals = pairs = 0
    while 2 * deals < settings.matches:
        pairs += len(deals_by_pair(size := generation_size(deals), restarts=True))
        deals += size
    # In self-play, the two candidates of a pair start together.
    in_all = duration(seconds * pairs * (1 if settings.self_play else 2))
    return f"which takes {seconds:.1f} seconds. For {2 * pairs:,} candidates that is about {in_all} a worker"


class _Probe:
    """Plays far-apart candidates on the same deals, to see whether the play differs."""

    def __init__(self, options: Options) -> None:
        self.matches = 0
        self.restarts = False
        self.was_cut_short = False
        """Whether the budget had no room for a round."""
        self._options = options
        self._faults: list[str] = []

    def finds_a_difference(self, settings: TuningSettings, rounds: range) -> bool:
        with UnstoredMatches(settings.table, self._options, luck=False, keep_records=True) as unstored:
            player = PairPlayer(settings, unstored)
            self.restarts = self.restarts if self.matches else player.restarts
            for round_ in rounds:
                pairs, deals = _ROUNDS[round_]
                # One deal is left for the search.
                if self.matches + 2 * (pairs * deals + 1) > (settings.matches or math.inf):
                    self.was_cut_short = True
                    break
                played = [player.finish(queued) for queued in _add_round(player, settings, round_)]
                self._faults += [fault for pair in played for fault in pair.faults]
                plays = [_play_in(record) for pair in played for record in pair.records]
                self.matches += len(plays)
                if settings.table.policy.deal_per_match:
                    # Matches on different deals differ in any case, so only faults can be seen.
                    self.refuse_if_all_faulted(settings.table.bots[0].name)
                    return True
                if plays[::2] != plays[1::2]:
                    return True
                if round_ >= 3:
                    self.refuse_if_all_faulted(settings.table.bots[0].name)
        return False

    def refuse_if_all_faulted(self, name: str) -> None:
        if len(self._faults) == self.matches:
            raise InputError(
                f"{name} faulted in all {self.matches} matches, whatever the params that were tried. "
                f"The first was {self._faults[0]}"
            )


def _play_in(packed: bytes) -> object:
    record = MatchRecord.FromString(unpack(packed))
    return list(record.events), list(record.ranks)


def _add_round(player: PairPlayer, settings: TuningSettings, round_: int) -> list[QueuedPair]:
    rng = np.random.default_rng([settings.table.seed, 0, round_])
    pairs, deals = _ROUNDS[round_]
    begin = sum(count * each for count, each in _ROUNDS[:round_])
    queued_pairs = []
    for deal in range(begin, begin + pairs * deals, deals):
        columns = [_far_apart(each, round_ in _ROUNDS_AT_THE_ENDS, rng) for each in settings.ranges.values()]
        first, second = zip(*columns, strict=True)
        queued_pairs.append(player.add(first, second, range(deal, deal + deals)))
    return queued_pairs


def _far_apart(values: Range, at_the_ends: bool, rng: np.random.Generator) -> tuple[object, object]:
    """Return two values that are far apart. They are not always a span's ends, where play may be alike."""
    if isinstance(values, Span):
        places = rng.permutation(2) if at_the_ends else (rng.random() + np.array([0, 0.5])) % 1
        return values.value(float(places[0])), values.value(float(places[1]))
    first, second = rng.permutation(len(values.values))[:2]
    return values.values[first], values.values[second]


def _restarted(settings: TuningSettings) -> TuningSettings:
    """Return the settings with a new process of the tuned bot for every match."""
    table = settings.table
    copies = table.games[0].players if settings.self_play else 1
    fresh = [replace(bot, limits=replace(bot.limits, fresh_process=True)) for bot in table.bots[:copies]]
    return replace(settings, table=replace(table, bots=(*fresh, *table.bots[copies:])))
