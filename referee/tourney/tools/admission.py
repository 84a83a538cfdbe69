"""Admits a late entry by a ruling, and checks that no late entry has played without one."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from tourney._errors import InputError
from tourney.config.names import folded
from tourney.schedule.pairings import Table, laps_in
from tourney.store import RunReader, RunWriter
from tourney.store.rulings import Ruling
from tourney.store.uploads import Uploads
from tourney.tools.rulings import rule


def admit(run: RunWriter, entrant: str, reason: str) -> Ruling:
    """Let an entrant's last late entry play. What it hands in afterwards needs an admission of its own."""
    with run.editing():
        index, config, catalogue = _late_version(run, entrant), run.config, run.catalogue
        tables = [] if catalogue.is_league else list(_tables_for(run, index))
        bots, versions = list(config.bots), list(catalogue.versions)
        bots[index] = replace(bots[index], admitted=True)
        run.update(replace(config, bots=tuple(bots)))
        if catalogue.is_league:
            handed_in = 1 + max(versions[own].handed_in for own in catalogue.of_entrant(entrant))
            versions[index] = replace(versions[index], retired=False, handed_in=handed_in)
            run.set_catalogue(replace(catalogue, versions=tuple(versions)))
        return rule(run, "admit", reason, entrant=entrant, tables=tables)


def admission_problems(run: RunReader) -> Iterator[str]:
    """Yield a line for each late version that plays, or has played, before a ruling admitted it."""
    admissions = [ruling for ruling in run.catalogue.rulings if ruling.kind == "admit"]
    for index, (version, bot) in enumerate(zip(run.catalogue.versions, run.config.bots, strict=True)):
        if not bot.late:
            continue
        first = next(iter(run.results(bot=index)), None)
        afters = [each.after for each in admissions if folded(each.entrant) == folded(version.entrant)]
        if first and not (bot.admitted and afters and min(afters) < first.id):
            yield f"match {first.id} fails: {bot.name} was late, and had not been admitted"
        elif bot.admitted and not afters:
            yield f"{bot.name} fails: it was late, and no ruling admits it"


def _late_version(run: RunReader, entrant: str) -> int:
    """Return the entrant's last late version, or say why there is none to admit."""
    if any(not upload.verdict for upload in Uploads(run.path).of_entrant(entrant)):
        raise InputError(
            f"an upload of {entrant} has yet to be tried. `tourney serve` or `league play` does so."
        )
    if run.config.schedule.kind == "knockout":
        raise InputError("a knockout's bracket is fixed. Admit the entrant in its league, and start again.")
    late = [index for index in run.catalogue.of_entrant(entrant) if run.config.bots[index].late]
    if not late:
        raise InputError(f"{entrant} has no late entry that works, so there is nothing to admit.")
    if (bot := run.config.bots[max(late)]).admitted:
        raise InputError(f"{bot.name} is admitted already.")
    if not run.catalogue.versions[max(late)].has_files:
        raise InputError(f"the files of {bot.name} are gone. Add them with `tourney league add`.")
    return max(late)


def _tables_for(run: RunReader, newcomer: int) -> Iterator[tuple[int, Table]]:
    """Yield the tables that a run adds for a late bot, each with its game entry. No other table changes."""
    from tourney.report.leaderboard import leaderboards  # It loads numpy, which `verify` does not need.

    config, schedule = run.config, run.config.schedule
    own = run.catalogue.of_entrant(run.catalogue.versions[newcomer].entrant)
    challengers = {index for index, bot in enumerate(config.bots) if bot.name in schedule.challengers}
    for game, (entry, leaderboard) in enumerate(zip(config.games, leaderboards(run), strict=True)):
        others = [bot for bot in run.catalogue.playing(config, game) if bot not in own]
        if entry.name not in config.bots[newcomer].games or len(others) < entry.players - 1:
            continue
        if schedule.kind in ("swiss", "sample"):
            places = {row.bot: place for place, row in enumerate(leaderboard.ratings.rows)}
            others.sort(key=lambda bot: places.get(bot, len(places)))
            number = schedule.rounds or laps_in(schedule.matches_per_bot, config.matches)
            rivals = _spread(others, entry.players - 1, number)
        else:
            rivals = list(combinations(others, entry.players - 1))
        for table in rivals:
            if not challengers or challengers.intersection((*table, *own)):
                yield game, (*table, newcomer)


def _spread(ranked: list[int], size: int, number: int) -> list[Table]:
    """Return so many groups of neighbours, evenly spaced from the top of a ranking to its bottom."""
    places = len(ranked) - size + 1
    firsts = (int((group + 0.5) * places / number) for group in range(number))
    return [tuple(ranked[first : first + size]) for first in firsts]
