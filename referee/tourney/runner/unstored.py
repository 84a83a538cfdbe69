"""Plays matches that are scored and not stored, for a tuning or an arena."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from time import monotonic
from typing import Any, Self

from tourney.config.model import Config, secret_seed
from tourney.model import Fixture, Played
from tourney.runner import prepare
from tourney.runner.dispatcher import Dispatcher, Terms
from tourney.runner.options import Options
from tourney.runner.supervisor import Supervisor
from tourney.worker.messages import News


def seatings(first_id: int, deal: int, table: Mapping[int, Mapping[str, Any]]) -> Iterator[Fixture]:
    """Yield one deal of the first game entry from every seat. `table` gives each of its bots' params."""
    bots, params = tuple(table), tuple(json.dumps(dict(each)) for each in table.values())
    for turn in range(len(bots)):
        yield Fixture(first_id + turn, 0, deal, bots[turn:] + bots[:turn], params[turn:] + params[:turn])


class _MemorySink:
    """Keeps played matches by id. It withdraws no bot: a fault is a result like any other."""

    def __init__(self, luck: bool, keep_records: bool, redeals: bool) -> None:
        self.played: dict[int, Played] = {}
        self._luck = luck
        self._keep_records = keep_records
        self._redeals = redeals
        self._redeal = 0

    def terms(self, game: int) -> Terms:
        return Terms(self._luck, redeal=self._redeal)

    def receive(self, news: News) -> list[Fixture]:
        for played in news.played:
            self.played[played.result.id] = played if self._keep_records else played._replace(record=b"")
        return []

    def before_replay(self) -> None:
        if self._redeals:
            self._redeal += 1


class UnstoredMatches:
    """Starts a config's bots, which must have been built, and plays fixtures that carry their own params.

    Fixtures that are added before earlier ones are asked for keep the workers from waiting.

    Where an untrusted bot plays, the seed is a fresh secret one, and each match gets the next of `deals` in
    place of its fixture's deal.
    """

    def __init__(
        self,
        config: Config,
        options: Options,
        *,
        luck: bool,
        keep_records: bool = False,
        deals: Iterator[int] | None = None,
    ) -> None:
        if config.policy.secret_seed:
            config = replace(config, seed=secret_seed())
        self._config = config
        self._deals = deals or count()
        self._supervisor = Supervisor(config, None, options)
        try:
            prepare.refuse(config, self._supervisor.try_bots(range(len(config.bots))))
        except BaseException:
            self.close(hurry=True)
            raise
        self._sink = _MemorySink(luck, keep_records, config.policy.secret_seed)
        self._dispatcher = Dispatcher(self._supervisor, self._sink, in_pairs=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        self.close(hurry=error_type is not None)

    def close(self, *, hurry: bool = False) -> None:
        self._supervisor.close(hurry=hurry)

    def accepts_params(self, bot: int) -> bool:
        """Return whether new params cost this bot no new process."""
        return self._supervisor.accepts_params(bot)

    def use_seed(self, seed: int) -> None:
        """Deal the next matches from another seed. No match may be waiting."""
        self._supervisor.use(replace(self._config, seed=seed))

    def add(self, fixtures: Iterable[Fixture]) -> None:
        """Queue fixtures. Their ids must differ from those of all matches that have not been taken."""
        if self._config.policy.deal_per_match:
            fixtures = [each._replace(deal=next(self._deals), start=each.deal) for each in fixtures]
        self._dispatcher.add(fixtures)

    def play(self, ids: Sequence[int], deadline: float = math.inf) -> bool:
        """Play until these matches have ended. Return False if the `monotonic` deadline comes first."""
        lacking = list(ids)

        def have_ended() -> bool:
            while lacking and lacking[-1] in self._sink.played:
                lacking.pop()
            return not lacking

        self._dispatcher.play(until=lambda: have_ended() or monotonic() >= deadline)
        return have_ended()

    def take(self, ids: Sequence[int]) -> list[Played]:
        """Play until these matches have ended, and hand them over. Only `keep_records` keeps a record."""
        self.play(ids)
        return [self._sink.played.pop(id_) for id_ in ids]
