"""Says what a league's matches have shown: its ratings, its trials, and whether luck is worth measuring."""

from dataclasses import replace
from hashlib import sha256

from tourney._errors import InputError
from tourney.league.retiring import is_withdrawn
from tourney.ratings import Ratings, Results, luck_pays, luck_saving
from tourney.report.leaderboard import game_ratings, game_results, method_of
from tourney.runner.luck import measurable
from tourney.runner.luck_policy import median_thinking_us
from tourney.schedule.lacking import lacking_matches
from tourney.store import RunReader, RunWriter
from tourney.store.catalogue import Catalogue
from tourney.store.replacements import unreplaced

_HOUSE_ORDER = ("expert", "planner", "greedy")
_LUCK_SAMPLE = 32  # deals
_LONGEST_LUCK_SAMPLE = 4000  # matches


def rate(league: RunWriter, game: int, without: frozenset[int] = frozenset()) -> Ratings:
    """Rate a game entry as if the versions `without` were retired."""
    results = game_results(league, game, league.columns(game))
    playing = tuple(version for version in results.entrants if version not in without)
    ratings = game_ratings(league, game, replace(results, entrants=playing))
    remember_rating(league, game, ratings, is_of_all=playing == results.entrants)
    return ratings


def remember_rating(league: RunWriter, game: int, ratings: Ratings, *, is_of_all: bool = True) -> None:
    """Store the order and whether it is decided, so that `add` and `is_played_out` need not rate."""
    name = league.config.games[game].name
    order = {name: [row.bot for row in ratings.rows]}
    decided = {name: (_basis(league, game), ratings.decided)} if is_of_all else {}

    def updated(catalogue: Catalogue) -> Catalogue:
        return replace(catalogue, orders=catalogue.orders | order, decided=catalogue.decided | decided)

    if updated(league.catalogue) != league.catalogue:
        with league.editing():
            league.set_catalogue(updated(league.catalogue))


def is_played_out(league: RunReader, game: int) -> bool:
    """Tell whether a game entry has nothing left to play. It rates only if the last rating is out of date."""
    config, catalogue = league.config, league.catalogue
    entry, playing = config.games[game], catalogue.playing(config, game)
    if len(playing) < entry.players:
        return True
    if unreplaced(league, game):
        return False
    if catalogue.schedule == "round-robin":
        return not lacking_matches(league.columns(game)["bots"], playing, config.matches)
    basis, decided = catalogue.decided.get(entry.name, ("", False))
    if basis == _basis(league, game):
        return decided
    return game_ratings(league, game, game_results(league, game, league.columns(game))).decided


def _basis(league: RunReader, game: int) -> str:
    """Hash all that a game entry's ratings depend on."""
    catalogue = league.catalogue
    verdicts = [(trial.new, trial.old, trial.outcome) for trial in catalogue.trials if trial.outcome]
    playing, method = catalogue.playing(league.config, game), method_of(league, None, game)
    basis = [league.count(), playing, catalogue.anchor, method, verdicts, *catalogue.rulings]
    return sha256(ascii(basis).encode()).hexdigest()


def rival(league: RunReader, game: int, new: int, asked: int | None) -> int | None:
    """Return the version to compare with: the one asked for, the entrant's best, or else the leader.

    It is never a withdrawn one, whose forfeits would pass for evidence.
    """
    catalogue, bots, entry = league.catalogue, league.config.bots, league.config.games[game]
    withdrawn = {each.bot for each in league.facts.withdrawn if each.game == entry.name}
    playing = [
        version
        for version in catalogue.playing(league.config, game)
        if version != new and bots[version].name not in withdrawn
    ]
    if asked is not None:
        return asked if asked in playing else None
    own = set(catalogue.of_entrant(catalogue.versions[new].entrant))
    candidates = [version for version in playing if version in own] or playing
    places = {version: place for place, version in enumerate(catalogue.orders.get(entry.name, ()))}

    def promise(version: int) -> tuple[int, int, int]:
        """Return a sort key for choosing a rival.

        Among versions without a match, the stronger house bot comes first, and then the newer.
        """
        house = bots[version].house
        strength = _HOUSE_ORDER.index(house) if house in _HOUSE_ORDER else len(_HOUSE_ORDER)
        return places.get(version, len(places)), strength, -version

    return min(candidates, key=promise, default=None)


def require_rival(league: RunReader, name: str, entrant: str) -> int:
    """Return the version that --against names, if it will still play beside the entrant's next one."""
    asked, catalogue = league.version_called(name), league.catalogue
    version = catalogue.versions[asked]
    if version.retired or is_withdrawn(league, asked):
        state = "retired" if version.retired else "withdrawn"
        raise InputError(f"{version.name} is {state}. Bring it back with `tourney league retire --undo`.")
    if catalogue.only_newest_play(league.config):
        plays = any(
            asked in catalogue.playing(league.config, game) for game in range(len(league.config.games))
        )
        if not plays or asked in catalogue.of_entrant(entrant):
            raise InputError(f"only an entrant's newest version plays in this league, so not {version.name}.")
    return asked


def measures_luck(league: RunWriter, game: int) -> bool:
    """Tell whether to measure luck. With `luck: auto`, that is until close matches show if it pays."""
    config, name = league.config, league.config.games[game].name
    if game not in measurable(league) or config.games[game].points:
        return False
    if config.method == "adjusted" or config.luck is not None or config.policy.ranks_entrants:
        return config.method == "adjusted" or bool(config.luck)
    if name not in league.facts.luck and (decision := _decide_on_luck(league, game)) is not None:
        with league.editing():
            league.set_facts(replace(league.facts, luck=league.facts.luck | {name: decision}))
    return league.facts.luck.get(name, True)


def _decide_on_luck(league: RunReader, game: int) -> bool | None:
    first_id = max(league.catalogue.taken_over, league.count() - _LONGEST_LUCK_SAMPLE) + 1
    sample = [result for result in league.results(first_id, game=game) if result.luck and not result.faults]
    saving = luck_saving(Results.from_matches(sample), _LUCK_SAMPLE) if sample else None
    return None if saving is None else luck_pays(saving, median_thinking_us(sample))
