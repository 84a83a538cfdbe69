"""Makes an organiser's rulings, with all that follows from each, and checks the stored ones."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from tourney._errors import InputError
from tourney._text import command_line, listed
from tourney.config.names import folded
from tourney.model import Fixture, Result
from tourney.runner.ledger import faulted_ids
from tourney.schedule import plan
from tourney.schedule.pairings import Table, laps_in
from tourney.schedule.rounds import rotation
from tourney.schedule.timeline import Timeline
from tourney.store import RunReader, RunWriter
from tourney.store.facts import Withdrawal
from tourney.store.rulings import Ruling, RulingKind, added_fixtures, banned_entrants, void_ids

_LONGEST_REASON = 2000
_MOST_NAMED = 12


def ban(run: RunWriter, entrant: str, reason: str, *, undo: bool) -> Ruling:
    """Ban an entrant, or with `undo` lift its ban. What it forfeited while it was banned is then void."""
    with run.editing():
        is_banned = folded(entrant) in banned_entrants(run.catalogue.rulings)
        if is_banned and not undo:
            raise InputError(f"{entrant} is banned already. --undo lifts the ban.")
        if undo and not is_banned:
            raise InputError(f"{entrant} is not banned, so there is nothing to undo.")
        if not undo:
            return rule(run, "ban", reason, entrant=entrant)
        forfeits = _unfounded_forfeits(run, run.catalogue.of_entrant(entrant))
        return rule(run, "unban", reason, entrant=entrant, voided=forfeits)


def void(run: RunWriter, ids: Collection[int], reason: str) -> Ruling:
    """Make matches void. If a fault in them had a bot withdrawn, that and its forfeits are void too."""
    with run.editing():
        results = [run.result(id_) for id_ in sorted(ids)]
        if again := sorted(void_ids(run.catalogue.rulings).intersection(ids)):
            named = listed(list(map(str, again)), _MOST_NAMED)
            raise InputError(f"these matches are void already: {named}. Nothing was changed.")
        lifted = [each for each in run.facts.withdrawn if _rests_on(each, results, run)]
        run.set_facts(replace(run.facts, withdrawn=[w for w in run.facts.withdrawn if w not in lifted]))
        bots = {run.version_called(each.bot) for each in lifted} - run.catalogue.banned()
        _reopen_trials(run, results)
        return rule(run, "void", reason, voided={*ids, *_unfounded_forfeits(run, bots)})


def rule(
    run: RunWriter,
    kind: RulingKind,
    reason: str,
    *,
    entrant: str = "",
    voided: Collection[int] = (),
    tables: Sequence[tuple[int, Table]] = (),
) -> Ruling:
    """Store a ruling. A run gains a replacement for each void match, and the matches of `tables`.

    Each of `tables` is a game entry and its bots. A league chooses its own matches, so it takes none.
    """
    with run.editing():
        _require_open_to_rulings(run)
        if len(reason) > _LONGEST_REASON:
            raise InputError(f"the reason has {len(reason):,} characters. Keep it to {_LONGEST_REASON:,}.")
        after = max([run.last_id(), *(each.id for each in added_fixtures(run.catalogue.rulings))])
        time = datetime.now(UTC).isoformat(timespec="seconds")
        ruling = Ruling(kind, time, reason.strip(), entrant, tuple(sorted(voided)), after)
        if run.catalogue.is_league:
            run.add_rulings(ruling)
            return ruling
        fixtures = [*(run.result(id_).fixture for id_ in ruling.voided), *_fixtures_of(run, tables)]
        added = tuple(fixture._replace(id=id_) for id_, fixture in enumerate(fixtures, after + 1))
        was_complete, ruling = run.complete, replace(ruling, added=added)
        run.add_rulings(ruling)
        run.update(total=Timeline(run).follow().total)
        if added or (was_complete and not run.complete):
            _deal_anew(run)
        return ruling


def problems(run: RunReader) -> Iterator[str]:
    """Yield what is wrong with the stored rulings, and with the matches that they added."""
    taken = 0
    for number, ruling in enumerate(rulings := run.catalogue.rulings):
        earlier, where = rulings[:number], f"ruling {number + 1} fails:"
        if ruling.after < taken:
            yield f"{where} it is out of order"
        taken = ruling.after + len(ruling.added)
        was_banned = folded(ruling.entrant) in banned_entrants(earlier)
        if ruling.kind == ("ban" if was_banned else "unban"):
            yield f"{where} {ruling.entrant} was {'already' if was_banned else 'not'} banned"
        void_before = void_ids(earlier)
        if wrong := [i for i in ruling.voided if i > ruling.after or i in void_before or not _has(run, i)]:
            yield f"{where} match {wrong[0]} was not there to be made void"
        elif not run.catalogue.is_league:
            yield from (f"{where} {problem}" for problem in _added_problems(run, ruling))


def _added_problems(run: RunReader, ruling: Ruling) -> Iterator[str]:
    if len(ruling.added) < len(ruling.voided):
        yield "it does not replace every void match"
    for id_, fixture in enumerate(ruling.added, ruling.after + 1):
        if fixture.id != id_ or (_has(run, id_) and run.result(id_)[:4] != fixture[:4]):
            yield f"match {id_} is not the one that it added"
    for id_, fixture in zip(ruling.voided, ruling.added, strict=False):
        if run.result(id_)[1:4] != fixture[1:4]:
            yield f"match {fixture.id} does not seat the bots of match {id_}"
        elif _has(run, fixture.id) and run.record(fixture.id).redeal == run.record(id_).redeal:
            yield f"match {fixture.id} repeats the deal of match {id_}"


def _has(run: RunReader, id_: int) -> bool:
    return bool(run.stored_ids(range(id_, id_ + 1)))


def _require_open_to_rulings(run: RunReader) -> None:
    facts = run.facts
    if facts.published:
        raise InputError(f"{run.path} is a published copy. Rule on the original, and publish that again.")
    if facts.duel or facts.only_deal is not None:
        raise InputError(f"{run.path} is a duel or a single match, which takes no rulings. Play a new one.")
    if facts.admitting:
        go_on = command_line("tourney", "resume", run.path)
        raise InputError(f"the bots of {run.path} are not all taken in yet. Go on with `{go_on}` first.")


def _fixtures_of(run: RunReader, tables: Sequence[tuple[int, Table]]) -> Iterator[Fixture]:
    """Yield the matches of tables that the schedule lacks, on deals that no other match has."""
    config = run.config
    next_deal = plan(config).total + len(added_fixtures(run.catalogue.rulings))
    for game, table in tables:
        for lap in range(laps_in(config.matches, len(table))):
            own_deals_from = next_deal if config.policy.deal_per_match else None
            yield from rotation(config.seed, game, table, lap, 0, own_deals_from)
            next_deal += len(table)


def _deal_anew(run: RunWriter) -> None:
    """Give the matches that are still to be played other chance than any match has had."""
    if run.config.policy.secret_seed:
        run.renew_seed()
    else:
        run.set_facts(replace(run.facts, redeal=run.facts.redeal + 1))


def _rests_on(withdrawal: Withdrawal, results: Sequence[Result], run: RunReader) -> bool:
    """Tell whether one of these matches has one of the faults in a row that led to a withdrawal."""
    bot = run.version_called(withdrawal.bot)
    game = [entry.name for entry in run.config.games].index(withdrawal.game)
    void = void_ids(run.catalogue.rulings)
    faulted = [id_ for id_ in faulted_ids(run, game, bot, withdrawal.after) if id_ not in void]
    streak = faulted[-run.config.bots[bot].limits.faults_in_a_row :]
    return not {result.id for result in results}.isdisjoint(streak)


def _unfounded_forfeits(run: RunReader, bots: Collection[int]) -> set[int]:
    """Return the matches that these bots forfeited unplayed, though no withdrawal of theirs stands."""
    standing = {(each.game, each.bot): each.after for each in run.facts.withdrawn}
    config = run.config
    forfeits = {
        result.id
        for bot in bots
        for result in run.results(bot=bot, faults=True)
        if any(fault.kind == "withdrawn" and result.bots[fault.seat] == bot for fault in result.faults)
        and result.id <= standing.get((config.games[result.game].name, config.bots[bot].name), result.id)
    }
    return forfeits - void_ids(run.catalogue.rulings)


def _reopen_trials(run: RunWriter, results: Sequence[Result]) -> None:
    """Take back a league's verdicts that rest on these matches."""
    trials = tuple(
        replace(trial, outcome=None)
        if any(
            each.game == trial.game and each.id >= trial.first_id and {trial.new, trial.old} <= set(each.bots)
            for each in results
        )
        else trial
        for trial in run.catalogue.trials
    )
    run.set_catalogue(replace(run.catalogue, trials=trials))
