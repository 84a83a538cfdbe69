"""Plays a league's next matches as an ordinary run, and moves that run's matches into the league.

The run lies in the folder `playing` until one transaction has stored it. A kill at any moment leaves either
an open run, which the next command stores, or a folder that is only to be removed.
"""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tourney._errors import TourneyError
from tourney.botfiles.walk import remove_tree
from tourney.config.model import Bot, Config, Schedule
from tourney.model import Played, Result
from tourney.runner.loop import Loop
from tourney.runner.luck import align_judges
from tourney.runner.options import Options
from tourney.runner.supervisor import Supervisor
from tourney.schedule import plan
from tourney.schedule.pairings import Table
from tourney.store import Facts, RunReader, RunWriter
from tourney.store.facts import LedgerPosition
from tourney.store.folder import DATABASE
from tourney.store.league import LeagueWriter

_FOLDER = "playing"


class Batch(NamedTuple):
    """Each table plays one deal in every rotation of the seats. Bots are the league's versions."""

    game: int
    tables: Sequence[Table]
    deals: Sequence[int] | None = None
    """One for each table, or None for deals that no match has had."""


def play(
    league: LeagueWriter, batch: Batch, bots: dict[int, Bot], luck: bool, options: Options
) -> dict[int, str]:
    """Play a batch with these versions, given as they are started. The caller holds the league's lock.

    If any version does not start, it plays nothing and returns why.
    """
    config = _config(league, batch, bots, luck)
    versions = list(bots)
    # Workers get the config with every order, and have no use for the list of tables.
    with Supervisor(replace(config, schedule=Schedule()), league.path, options) as supervisor:
        # In a contest, not to start is a fault.
        if failures := supervisor.try_bots(() if config.contest else range(len(bots))):
            return {versions[bot]: reason for bot, reason in failures.items()}
        facts, total = _facts(league, batch.game, versions), plan(config).total
        try:
            with RunWriter.create(
                league.path / _FOLDER, config, {}, total, facts=facts, remember=False
            ) as run:
                with league.editing():
                    league.open_run(config.seed)
                    next_deal = max(league.league.next_deal, _deal_after(config, total))
                    league.set_catalogue(replace(league.league, next_deal=next_deal))
                Loop(run, supervisor, options).play()
        except (KeyboardInterrupt, TourneyError):
            with suppress(TourneyError):
                close(league)
            raise
    close(league)
    return {}


def close(league: LeagueWriter) -> None:
    """Store the open run, if there is one, as far as it got. The caller holds the league's lock."""
    folder = league.path / _FOLDER
    if league.has_open_run():
        with league.editing():
            if (folder / DATABASE).exists():
                with RunReader(folder) as run:
                    store_run(league, run)
            else:
                league.drop_open_run()
    remove_tree(folder)


def store_run(league: LeagueWriter, run: RunReader, suffix: str = "") -> None:
    """Close the league's open run with this run's matches, and keep what it learnt about the bots.

    `suffix` turns the run's names for its bots into the league's.
    """
    versions = {bot.name: index for index, bot in enumerate(league.config.bots)}
    entries = {entry.name: index for index, entry in enumerate(league.config.games)}
    bots = [versions[bot.name + suffix] for bot in run.config.bots]
    games = [entries[entry.name] for entry in run.config.games]
    ours, theirs, before = league.facts, run.facts, league.count()
    if any(ours.judges.get(game, version) != version for game, version in theirs.judges.items()):
        align_judges(league)
        ours = league.facts

    last_played = dict.fromkeys((each.after for each in theirs.withdrawn), before)

    def matches() -> Iterator[Played]:
        for id_, result in enumerate(_whole_rotations(run), before + 1):
            last_played.update({after: id_ for after in last_played if after >= result.id})
            seated = tuple(bots[bot] for bot in result.bots)
            yield Played(result._replace(game=games[result.game], bots=seated), run.packed_record(result.id))

    incidents = [incident._replace(bot=bots[incident.bot]) for incident in run.incidents()]
    league.close_run(run.config.seed, matches(), incidents)
    streaks = [streak for streak in ours.ledger.streaks if streak[0] not in games or streak[1] not in bots]
    streaks += [[games[game], bots[bot], length] for game, bot, length in theirs.ledger.streaks]
    withdrawn = [
        replace(each, bot=each.bot + suffix, after=last_played[each.after])
        for each in theirs.withdrawn
        if each.after
    ]
    league.set_facts(
        replace(
            ours,
            redeal=max(ours.redeal, theirs.redeal),
            ledger=LedgerPosition(streaks=streaks),
            withdrawn=[*ours.withdrawn, *withdrawn],
            unbatched=sorted({*ours.unbatched, *(bots[bot] for bot in theirs.unbatched)}),
            judges=ours.judges | theirs.judges,
        )
    )


def _config(league: LeagueWriter, batch: Batch, bots: dict[int, Bot], luck: bool) -> Config:
    config, first_deal = league.config, league.league.next_deal
    entry = config.games[batch.game]
    place = {version: index for index, version in enumerate(bots)}
    schedule = Schedule(
        "listed",
        tables=tuple(tuple(place[version] for version in table) for table in batch.tables),
        deals=tuple(batch.deals or range(first_deal, first_deal + len(batch.tables))),
        first_deal=first_deal,
    )
    return replace(
        config,
        games=(entry,),
        bots=tuple(replace(bot, games=(entry.name,)) for bot in bots.values()),
        seed=secrets.randbits(128) if config.contest else config.seed,
        schedule=schedule,
        matches=1,
        luck=luck,
        method=None,
        left_out=(),
        patterns=(),
    )


def _deal_after(config: Config, total: int) -> int:
    return config.schedule.first_deal + total if config.contest else max(config.schedule.deals) + 1


def _facts(league: LeagueWriter, game: int, versions: list[int]) -> Facts:
    """Return what a run must know of the bots' earlier faults."""
    facts, entry = league.facts, league.config.games[game]
    place = {version: index for index, version in enumerate(versions)}
    names = [league.config.bots[version].name for version in versions]
    streaks = [[0, place[bot], n] for of, bot, n in facts.ledger.streaks if of == game and bot in place]
    return Facts(
        copied=names,
        ledger=LedgerPosition(streaks=streaks),
        withdrawn=[replace(w, after=0) for w in facts.withdrawn if w.game == entry.name and w.bot in names],
        unbatched=[place[bot] for bot in facts.unbatched if bot in place],
    )


def _whole_rotations(run: RunReader) -> Iterator[Result]:
    """Yield the matches of the deals that were played from every seat. Any other would favour a seating."""
    rotation: list[Result] = []
    for result in run.results():
        if rotation and not _follows(rotation[-1], result, run.config.contest):
            rotation = []
        rotation.append(result)
        if len(rotation) == len(result.bots):
            yield from rotation
            rotation = []


def _follows(earlier: Result, later: Result, contest: bool) -> bool:
    turned = earlier.bots[1:] + earlier.bots[:1]
    return (earlier.game, turned) == (later.game, later.bots) and (contest or earlier.deal == later.deal)
