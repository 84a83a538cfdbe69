"""Stops versions from playing, and says which have stopped: retired by the user, or withdrawn for faults."""

from collections.abc import Iterator
from dataclasses import replace

from tourney._errors import InputError
from tourney.store import RunReader, RunWriter
from tourney.store.rulings import void_ids
from tourney.store.schema import ENDINGS

_FAULTS_OF_A_BROKEN_BOT = 4


def retire(league: RunWriter, index: int, *, undo: bool) -> None:
    """Stop a version from playing, or with `undo` let it play again, even if faults had withdrawn it."""
    with league.editing():
        versions = list(league.catalogue.versions)
        version = versions[index]
        if undo and not version.has_files:
            raise InputError(
                f"the league has no files of {version.name}. Add the bot with `tourney league add`."
            )
        if undo and league.config.bots[index].is_held:
            raise InputError(f"{version.name} is late. Let it play with `tourney admit`.")
        versions[index] = replace(version, retired=not undo)
        league.set_catalogue(replace(league.catalogue, versions=tuple(versions)))
        if undo:
            withdrawn = [each for each in league.facts.withdrawn if each.bot != version.name]
            league.set_facts(replace(league.facts, withdrawn=withdrawn))


def broken_versions(league: RunReader) -> Iterator[tuple[int, str]]:
    """Yield a contest's newest versions that only fault and have an earlier one, each with the reason."""
    catalogue, void = league.catalogue, void_ids(league.catalogue.rulings)
    counts = league.fault_counts() if league.config.policy.newest_only else []
    for index in sorted({count.bot for count in counts} & set(catalogue.newest())):
        version = catalogue.versions[index]
        others = (catalogue.versions[i] for i in catalogue.of_entrant(version.entrant) if i != index)
        if all(other.retired for other in others):
            continue
        faulty = [each for each in league.results(bot=index, faults=True) if each.id not in void]
        if len(faulty) < _FAULTS_OF_A_BROKEN_BOT:
            continue
        if not any(_has_finished(league, game, index) for game in range(len(league.config.games))):
            first = faulty[0]
            detail = next(fault.detail for fault in first.faults if first.bots[fault.seat] == index)
            cause = f"{version.name} faulted in {len(faulty):,} matches and finished none, so it is retired."
            yield index, f"{cause} In match {first.id}:\n{detail}"


def _has_finished(league: RunReader, game: int, version: int) -> bool:
    """Tell whether the version has played a match to its end without a fault of its own."""
    matches = league.columns(game)
    played_on = (matches["bots"] == version) & ~league.faulted(game, matches["id"])
    return bool((played_on.any(axis=1) & (matches["ending"] != ENDINGS.index("forfeit"))).any())


def fallback(league: RunReader, entrant: str) -> str:
    """Return a sentence, after a space, on the entrant's newest version that is not retired, if any."""
    kept = [
        index
        for index in league.catalogue.of_entrant(entrant)
        if not league.catalogue.versions[index].retired
    ]
    if not kept:
        return ""
    state = "stays withdrawn" if is_withdrawn(league, kept[-1]) else "plays on"
    return f" {league.config.bots[kept[-1]].name} {state}."


def is_withdrawn(league: RunReader, version: int) -> bool:
    """Tell whether a version forfeits in every game entry that it plays."""
    games = league.config.bots[version].games
    return bool(games) and set(games) <= set(withdrawn_from(league, version))


def withdrawn_from(league: RunReader, version: int) -> list[str]:
    """Return the game entries in which a version has had too many faults in a row."""
    return [each.game for each in league.facts.withdrawn if each.bot == league.config.bots[version].name]
