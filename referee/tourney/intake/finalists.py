"""Takes the entrants of a league into a config that lists `{league: DIR}`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tourney._errors import TourneyError
from tourney._text import command_line, listed
from tourney.config import paths
from tourney.config.forms import ConfigForm, ListedBotForm
from tourney.config.model import Bot, Config, LeftOut, Person
from tourney.config.places import Place, short_path
from tourney.intake.bots import Context

_KEYS = ("league", "top", "limits")
_INHERITED = ("contest", "build_network", "public_names")
_MOST_NAMED = 5


class RankedLeague(NamedTuple):
    """A league's entrants under their own names, each bot as it is run from the league's copy."""

    config: Config
    bots: list[Bot]
    """The entrants' bots. The best comes first, and those without a rank last."""
    unranked: list[str]
    left_out: list[LeftOut]


LeagueReader = Callable[[Path], RankedLeague]


def read_leagues(form: ConfigForm, place: Place, read: LeagueReader) -> dict[str, RankedLeague]:
    """Read each league that the config lists, and return it under the word that names it."""
    leagues = {}
    for index, item in enumerate(form.bots):
        if isinstance(item, ListedBotForm) and item.league:
            try:
                leagues[item.league] = read(paths.located(item.league, place.folder))
            except TourneyError as error:
                raise place.error(str(error), "bots", index, "league") from None
    return leagues


def with_league_settings(form: ConfigForm, leagues: Mapping[str, RankedLeague]) -> ConfigForm:
    """Return the form with the leagues' settings where it has none. So a contest's final is a contest."""
    theirs = {key: [getattr(league.config, key) for league in leagues.values()] for key in _INHERITED}
    inherited = {key: (any if key == "contest" else all)(values) for key, values in theirs.items() if values}
    return form.model_copy(update={key: on for key, on in inherited.items() if on and key not in form.given})


def roster_of(config: Config, leagues: Mapping[str, RankedLeague]) -> tuple[Person, ...]:
    """Return the config's own roster, or else the leagues' rosters."""
    people = (person for league in leagues.values() for person in league.config.roster)
    return config.roster or tuple(dict.fromkeys(people))


def finalists(
    form: ListedBotForm, place: Place, leagues: Mapping[str, RankedLeague], context: Context
) -> list[Bot | LeftOut]:
    """Return the entries that one `{league: DIR}` stands for."""
    if not (league := leagues.get(form.league or "")):
        raise place.error("Only the config of a run can take a league's entrants.", "league")
    if other := next((key for key in form.given if key not in _KEYS), None):
        raise place.error(f"`{other}` cannot go with `league`, whose bots play as they were.", other)
    folder = short_path(paths.located(form.league or "", place.folder))
    if not league.bots:
        raise place.error(f"No entrant of {folder} has a working version.", "league")
    if form.top and form.top < len(league.bots) and league.unranked:
        cause = (
            f"The top {form.top} are not known, as {listed(league.unranked, _MOST_NAMED)} must still play."
        )
        raise place.error(f"{cause} Run `{command_line('tourney', 'league', 'play', folder)}` first.", "top")
    bots = [_fitted(bot, form, league, context) for bot in league.bots[: form.top]]
    reason = f"It is outside the league's top {form.top}."
    below = [LeftOut(bot.name, reason, "top", bot.sender, bot.receipt) for bot in league.bots[len(bots) :]]
    return [*bots, *below, *league.left_out]


def _fitted(bot: Bot, form: ListedBotForm, league: RankedLeague, context: Context) -> Bot | LeftOut:
    """Return a league's bot with the games and the limits of the new config."""
    skipped = {entry.game for entry in league.config.games}
    skipped -= {entry.game for entry in league.config.games if entry.name in bot.games}
    if not (games := tuple(entry.name for entry in context.games if entry.game not in skipped)):
        return LeftOut(bot.name, "It plays none of these games.", "league", bot.sender, bot.receipt)
    limits = replace(context.limits, **form.limits.given)
    if bot.sandbox or context.bots_are_entries:
        limits = replace(limits, open_matches=1)
    return replace(bot, games=games, limits=limits)
