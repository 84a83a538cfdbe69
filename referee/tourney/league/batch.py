"""Plays one batch of a league's matches, straight into the league's store.

Other commands see the matches once the batch is closed. After a kill, the next command that plays closes it.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tourney._errors import TourneyError
from tourney.config.model import Config, secret_seed
from tourney.intake.starts import refuse_hidden_starts
from tourney.model import Fixture
from tourney.runner.dispatcher import Dispatcher
from tourney.runner.luck import align_judges
from tourney.runner.options import Observer
from tourney.runner.rounds import play_deals
from tourney.runner.run_sink import StoreSink
from tourney.runner.supervisor import Supervisor
from tourney.schedule.pairings import Table
from tourney.schedule.rounds import rotation
from tourney.store import RunWriter, seed_hash
from tourney.store.batches import forget_seed, keep_seed, kept_seed


class PlannedBatch(NamedTuple):
    """Matches to be played: each table plays one deal from every seat. Bots are the league's versions."""

    game: int
    tables: Sequence[Table]
    deals: Sequence[int] | None = None
    """The deal of each table, or None for deals that no match has had."""
    replaced: Sequence[Fixture] = ()
    """Void matches, each of another deal. If there are any, just these are played again, on a new seed."""


def play_batch(
    league: RunWriter,
    batch: PlannedBatch,
    supervisor: Supervisor,
    playing: Config,
    observer: Observer,
    *,
    luck: bool,
    closing_at: float,
    announce_seed: Callable[[], None],
) -> None:
    """Play a batch with the bots of `playing`. The caller holds the league's lock."""
    refuse_hidden_starts(playing)
    if playing.policy.secret_seed or batch.replaced:
        playing = replace(playing, seed=secret_seed())
        keep_seed(league.path, playing.seed)
    supervisor.use(playing)
    try:
        with league.editing():
            if luck:
                align_judges(league, [batch.game])
            deals = _fixtures(league, batch, playing)
            after = 1 + max(fixture.deal for deal in deals for fixture in deal)
            league.set_catalogue(replace(league.catalogue, next_deal=max(league.catalogue.next_deal, after)))
            league.open_batch(playing.seed)
        if league.is_secret(playing.seed):
            announce_seed()
        sink = StoreSink(league, observer)
        sink.luck_games = [batch.game] if luck else []
        observer.started(league, sink.stored)
        play_deals(Dispatcher(supervisor, sink), sink, deals, closing_at)
    except (KeyboardInterrupt, TourneyError):
        with suppress(TourneyError):
            close_batch(league, observer)
        raise
    close_batch(league, observer, keep_all=bool(batch.replaced))


def close_batch(league: RunWriter, observer: Observer, *, keep_all: bool = False) -> None:
    """Close the open batch, if there is one, as far as it got. The caller holds the league's lock."""
    if committed := league.open_seed_hash():
        seeds = league.config.seed, kept_seed(league.path)
        seed = next((seed for seed in seeds if seed is not None and seed_hash(seed) == committed), None)
        if seed is None:
            observer.warn("The secret seed of the matches that were cut short is gone, so they are dropped.")
        league.close_batch(seed, keep_all=keep_all)
    forget_seed(league.path)


def _fixtures(league: RunWriter, batch: PlannedBatch, playing: Config) -> list[list[Fixture]]:
    """Return the fixtures of each table, with the league's next ids."""
    if batch.replaced:
        return [[each._replace(id=id_)] for id_, each in enumerate(batch.replaced, league.count() + 1)]
    seats, next_deal = playing.games[batch.game].players, league.catalogue.next_deal
    # Where a rotation uses a deal for each seat, rotations are still counted one by one, for their starts.
    first = next_deal // seats if playing.policy.deal_per_match else next_deal
    deals = batch.deals or range(first, first + len(batch.tables))
    fixtures = []
    for place, (table, deal) in enumerate(zip(batch.tables, deals, strict=True)):
        first_id = league.count() + 1 + place * seats
        own_deals_from = next_deal + place * seats if playing.policy.deal_per_match else None
        fixtures.append(list(rotation(playing.seed, batch.game, table, deal, first_id, own_deals_from)))
    return fixtures
