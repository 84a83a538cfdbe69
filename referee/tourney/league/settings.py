"""Reads league.yaml, and brings a stored league up to date with it."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from tourney._file_names import LEAGUE_CONFIG, UPLOADS
from tourney._values import quoted
from tourney.botfiles.versions import version_in
from tourney.config import paths
from tourney.config.forms import LeagueForm
from tourney.config.model import Bot, Config, GameEntry, LeftOut, Limits, Receipt
from tourney.config.names import folded
from tourney.config.places import Place
from tourney.config.reader import read_form, with_seed, without_bots
from tourney.engine import registry as games
from tourney.intake.bot_list import read_bots
from tourney.intake.bots import Context
from tourney.intake.claims import with_kept_entrants
from tourney.intake.roster import with_roster
from tourney.intake.starts import with_starts
from tourney.model import Start
from tourney.store import RunReader, RunWriter
from tourney.store.aliases import in_secret_order
from tourney.store.catalogue import Catalogue
from tourney.store.folder import game_file

Warn = Callable[[str], None]


class LeagueSettings(NamedTuple):
    """A league.yaml as it was read."""

    config: Config
    """The league's config, without any bots."""
    form: LeagueForm
    place: Place

    def listed_bots(
        self, warn: Warn | None, *, waits: bool = False, league: RunWriter | None = None
    ) -> tuple[tuple[Bot, ...], tuple[LeftOut, ...]]:
        """Return the bots. With `warn`, one that cannot be read is no error, since its copy plays on.

        With `waits`, a pattern's match that may still be being copied is left for a later call. The
        entrants of a `league` keep their names.
        """
        context = replace(Context.of(self.config), is_league=self.config.policy.bots_are_entries, waits=waits)
        if league:
            context = replace(context, entrants=_entrants(league), roster=league.config.roster)
        bots, left_out = read_bots(self.form.bots, self.place / "bots", context, warn)
        return tuple(sorted(in_secret_order(bots), key=lambda bot: bot.late)), left_out


def _entrants(league: RunWriter) -> dict[str, str]:
    """Return the entrants by their senders. Each goes by the last that it had."""
    senders = {entry.name: entry.sender for entry in league.config.left_out if entry.sender}
    for version, bot in zip(league.catalogue.versions, league.config.bots, strict=True):
        if bot.sender:
            senders[version.entrant] = bot.sender
    return {sender: name for name, sender in senders.items()}


def receipts(league: RunReader) -> dict[str, Receipt | None]:
    """Return each entrant that has handed something in, with its last receipt."""
    versions = zip(league.catalogue.versions, league.config.bots, strict=True)
    found = {entry.name: entry.receipt for entry in league.config.left_out}
    return found | {version.entrant: bot.receipt for version, bot in versions if not bot.house}


def read(file: Path, stored: Config | None = None) -> LeagueSettings:
    """Read a league.yaml. With the `stored` config a game's file may be missing, since its hash finds it."""
    form, place = read_form(file, None, None, LeagueForm)
    if not form.games:
        raise place.error("The key 'games' is missing or empty. Write, say, `games: [pickomino]`.", "games")
    if form.listen:
        raise place.error("A league plays copies of its bots, so none is remote. Remove `listen`.", "listen")
    files = [entry.game for entry in form.games if games.is_file_name(entry.game)]
    if stored and not all(paths.existing(file, [place.folder]) for file in files):
        config = without_bots(form.model_copy(update={"games": []}), place)
        return LeagueSettings(replace(with_roster(config, place), games=stored.games), form, place)
    config = with_roster(without_bots(form, place), place)
    if stored:
        return LeagueSettings(_with_stored_starts(config, stored, form, place), form, place)
    return LeagueSettings(with_seed(with_starts(config, form, place), form.seed, place), form, place)


def _with_stored_starts(config: Config, stored: Config, form: LeagueForm, place: Place) -> Config:
    """Give the entries the starts that the league was made with. No position file is read again."""
    entries = list(config.games)
    for index, (old, written) in enumerate(zip(stored.games, form.games, strict=False)):
        kept = old.start or Start()
        is_kept = (
            bool(kept.positions) if isinstance(written.start, tuple) else kept == Start(written.start or 0)
        )
        if written.start is not None and not is_kept:
            cause = "A league keeps the start that it was made with. Undo the change, or start a new league."
            raise place.error(cause, "games", index, "start")
        entries[index] = replace(entries[index], start=old.start)
    return replace(config, games=tuple(entries))


def update(league: RunWriter) -> LeagueSettings:
    """Take over what league.yaml may change, and refuse any change that would spoil the stored matches."""
    settings = read(league.path / LEAGUE_CONFIG, league.config)
    _require_same_matches(league, settings)
    league.require_same_rules()
    if _updated(league, settings) != (league.config, league.catalogue):
        with league.editing():
            config, catalogue = _updated(league, settings)
            league.update(config)
            league.set_catalogue(catalogue)
    return settings


def _updated(league: RunWriter, settings: LeagueSettings) -> tuple[Config, Catalogue]:
    old, new, catalogue = league.config, settings.config, league.catalogue
    bots = tuple(replace(bot, limits=_rebased(bot.limits, old.limits, new.limits)) for bot in old.bots)
    if old.sandbox and not new.sandbox:
        # Its versions stay sandboxed, unless the file now says `sandbox: false`.
        bots = tuple(replace(bot, sandbox=bool(bot.dir)) for bot in bots)
    name = new.name if "name" in settings.place.value else old.name
    # The stored entries stay, so that a league never takes on a default that came after it was made.
    entries = tuple(
        replace(kept, weight=read.weight) for kept, read in zip(old.games, new.games, strict=True)
    )
    config = replace(new, name=name, games=entries, seed=old.seed, bots=bots, left_out=old.left_out)
    config = replace(config, roster=with_kept_entrants(new.roster, old, receipts(league)))
    # After an upgrade, `expert` may have other weights, and then its old version cannot play.
    versions = tuple(
        replace(version, retired=True, has_files=False)
        if bot.house and version_in(old, bot) != bot.version
        else version
        for version, bot in zip(catalogue.versions, bots, strict=True)
    )
    anchor = _anchor(catalogue, settings)
    catalogue = replace(catalogue, schedule=settings.form.schedule, anchor_name=anchor, versions=versions)
    return _with_deadline(config, catalogue)


def _with_deadline(config: Config, catalogue: Catalogue) -> tuple[Config, Catalogue]:
    """Let the versions play that were late, and no longer are since the deadline has moved."""
    bots, versions = list(config.bots), list(catalogue.versions)
    for index, bot in enumerate(config.bots):
        if bot.is_held and bot.receipt and not bot.receipt.is_late(config.deadline):
            bots[index] = replace(bot, late=False)
            versions[index] = replace(versions[index], retired=not versions[index].has_files)
    return replace(config, bots=tuple(bots)), replace(catalogue, versions=tuple(versions))


def _rebased(own: Limits, old: Limits, new: Limits) -> Limits:
    """Return a bot's limits with the league's new values wherever it had the league's old ones."""
    inherited = [key for key, value in asdict(old).items() if getattr(own, key) == value]
    return replace(own, **{key: getattr(new, key) for key in inherited})


def _anchor(catalogue: Catalogue, settings: LeagueSettings) -> str:
    """Return the anchor's name. A bare name keeps the stored version, or else the ratings would drift."""
    wanted = settings.form.anchor
    stored = folded(catalogue.anchor_name)
    if not wanted or folded(wanted) in (stored, stored.rpartition("@")[0]):
        return catalogue.anchor_name
    if (index := catalogue.find(wanted)) is None:
        raise settings.place.error(f"The league has no bot {quoted(wanted)}. Add it first.", "anchor")
    return catalogue.versions[index].name


def _is_same_entry(league: RunWriter, stored: GameEntry, read: GameEntry) -> bool:
    """Tell whether league.yaml still asks for the game entry that the league plays."""
    misstated = league.misstated_rules.get(stored.name, stored.rules)
    allowed = {name: (value, misstated.get(name)) for name, value in stored.rules.items()}
    has_same_rules = read.rules.keys() == allowed.keys() and all(read.rules[n] in allowed[n] for n in allowed)
    keys = ("name", "game", "game_hash", "players")
    return has_same_rules and all(getattr(read, key) == getattr(stored, key) for key in keys)


def _require_same_matches(league: RunWriter, settings: LeagueSettings) -> None:
    stored, config, place = league.config, settings.config, settings.place
    anew = "or start a new league with `tourney league new`"
    for old, new in zip(stored.games, config.games, strict=False):
        if old.game == new.game and old.game_hash != new.game_hash:
            cause = f"The game {old.game} has changed, so its new matches would not compare with the old."
            copy = game_file(league.path, old)
            kept = f" (kept as {copy})" if copy.is_file() else ""
            raise place.error(f"{cause} Go back to the version that was played{kept}, {anew}.", "games")
    pairs = zip(stored.games, config.games, strict=False)
    if len(stored.games) != len(config.games) or not all(_is_same_entry(league, *pair) for pair in pairs):
        cause = "A league keeps the games, table sizes and rules that it was made with."
        raise place.error(f"{cause} Undo the change, {anew}.", "games")
    for index, (old, written) in enumerate(zip(stored.games, settings.form.games, strict=False)):
        if written.rate not in (None, old.rate):
            cause = f"This league is rated by {old.rate}, as it was when it was made."
            raise place.error(f"{cause} Undo the change, {anew}.", "games", index, "rate")
    if not config.sandbox and (league.path / UPLOADS).exists():
        raise place.error(
            "This league takes uploads, which play only in the sandbox. Remove the key.", "sandbox"
        )
    for key in ("contest", "seed"):
        if getattr(config, key) != getattr(stored, key) and (
            key == "contest" or settings.form.seed is not None
        ):
            raise place.error(f"A league's `{key}` is fixed when it is made. Undo the change, {anew}.", key)
