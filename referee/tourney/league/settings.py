"""Reads league.yaml, and brings a stored league up to date with it."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from tourney._values import quoted
from tourney.botfiles.versions import version_in
from tourney.config import paths
from tourney.config.bot_list import read_bots
from tourney.config.bots import Context
from tourney.config.forms import LeagueForm
from tourney.config.model import Bot, Config, LeftOut, Limits
from tourney.config.names import folded
from tourney.config.places import Place
from tourney.config.reader import read_form, without_bots
from tourney.game import _registry as games
from tourney.store.catalogue import Catalogue
from tourney.store.folder import game_file
from tourney.store.league import LeagueWriter

FILE = "league.yaml"

Warn = Callable[[str], None]


class Settings(NamedTuple):
    config: Config
    """It has no bots."""
    form: LeagueForm
    place: Place

    def listed_bots(
        self, warn: Warn | None, *, waits: bool = False, league: LeagueWriter | None = None
    ) -> tuple[tuple[Bot, ...], tuple[LeftOut, ...]]:
        """Return the bots. With `warn`, one that cannot be read is no error, since its copy plays on.

        With `waits`, a pattern's match that may still be being copied is left for a later call. The
        entrants of a `league` keep their names.
        """
        context = replace(Context.of(self.config), is_league=self.config.contest, waits=waits)
        context = replace(context, entrants=_entrants(league)) if league else context
        return read_bots(self.form.bots, self.place / "bots", context, warn)


def _entrants(league: LeagueWriter) -> dict[str, str]:
    """Return the entrants by their senders. Each goes by the last that it had."""
    senders = {entry.name: entry.sender for entry in league.config.left_out if entry.sender}
    for version, bot in zip(league.league.versions, league.config.bots, strict=True):
        if bot.sender:
            senders[version.entrant] = bot.sender
    return {sender: name for name, sender in senders.items()}


def read(file: Path, stored: Config | None = None) -> Settings:
    """With the `stored` config a game's file may be missing, as after a move: its hash finds the game."""
    form, place = read_form(file, None, None, LeagueForm)
    if not form.games:
        raise place.error("The key 'games' is missing or empty. Write, say, `games: [pickomino]`.", "games")
    if form.listen:
        raise place.error("A league plays copies of its bots, so none is remote. Remove `listen`.", "listen")
    files = [entry.game for entry in form.games if games.is_file_name(entry.game)]
    if stored and not all(paths.existing(file, [place.folder]) for file in files):
        config = without_bots(form.model_copy(update={"games": []}), place)
        return Settings(replace(config, games=stored.games), form, place)
    return Settings(without_bots(form, place), form, place)


def update(league: LeagueWriter) -> Settings:
    """Take over what league.yaml may change, and refuse any change that would spoil the stored matches."""
    settings = read(league.path / FILE, league.config)
    _require_same_matches(league, settings)
    league.require_same_rules()
    if _updated(league, settings) != (league.config, league.league):
        with league.editing():
            config, catalogue = _updated(league, settings)
            league.update(config)
            league.set_catalogue(catalogue)
    return settings


def _updated(league: LeagueWriter, settings: Settings) -> tuple[Config, Catalogue]:
    old, new, catalogue = league.config, settings.config, league.league
    bots = tuple(replace(bot, limits=_rebased(bot.limits, old.limits, new.limits)) for bot in old.bots)
    name = new.name if "name" in settings.place.value else old.name
    config = replace(new, name=name, seed=old.seed, bots=bots, left_out=old.left_out)
    # After an upgrade, `expert` may have other weights, and then its old version cannot play.
    versions = tuple(
        replace(version, retired=True, has_files=False)
        if bot.house and version_in(old, bot) != bot.version
        else version
        for version, bot in zip(catalogue.versions, bots, strict=True)
    )
    anchor = _anchor(catalogue, settings)
    return config, replace(catalogue, schedule=settings.form.schedule, anchor_name=anchor, versions=versions)


def _rebased(own: Limits, old: Limits, new: Limits) -> Limits:
    """Return a bot's limits with the league's new values wherever it had the league's old ones."""
    inherited = [key for key, value in asdict(old).items() if getattr(own, key) == value]
    return replace(own, **{key: getattr(new, key) for key in inherited})


def _anchor(catalogue: Catalogue, settings: Settings) -> str:
    """A bare name keeps the stored version, since an anchor that followed its entrant would drift."""
    wanted = settings.form.anchor
    stored = folded(catalogue.anchor_name)
    if not wanted or folded(wanted) in (stored, stored.rpartition("@")[0]):
        return catalogue.anchor_name
    if (index := catalogue.find(wanted)) is None:
        raise settings.place.error(f"The league has no bot {quoted(wanted)}. Add it first.", "anchor")
    return catalogue.versions[index].name


def _require_same_matches(league: LeagueWriter, settings: Settings) -> None:
    stored, config, place = league.config, settings.config, settings.place
    anew = "or start a new league with `tourney league new`"
    for old, new in zip(stored.games, config.games, strict=False):
        if old.game == new.game and old.game_hash != new.game_hash:
            cause = f"The game {old.game} has changed, so its new matches would not compare with the old."
            copy = game_file(league.path, old.game)
            kept = f" (kept as {copy})" if copy.is_file() else ""
            raise place.error(f"{cause} Go back to the version that was played{kept}, {anew}.", "games")
    if [replace(each, weight=1) for each in config.games] != [
        replace(each, weight=1) for each in stored.games
    ]:
        cause = "A league keeps the games, table sizes and rules that it was made with."
        raise place.error(f"{cause} Undo the change, {anew}.", "games")
    for key in ("contest", "seed"):
        if getattr(config, key) != getattr(stored, key) and (
            key == "contest" or settings.form.seed is not None
        ):
            raise place.error(f"A league's `{key}` is fixed when it is made. Undo the change, {anew}.", key)
