"""Makes a league, and opens one for a command that changes it."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tourney._errors import BotFailure, InputError
from tourney._text import command_line, counted, unknown
from tourney.botfiles.copies import Copies
from tourney.botfiles.versions import FileWatch, version_in
from tourney.botfiles.walk import remove_tree
from tourney.config import game_entry, paths
from tourney.config.model import Bot
from tourney.config.names import folded, name_of
from tourney.league import config_file, settings
from tourney.league.entries import adding, now
from tourney.league.runs import store_run
from tourney.league.standings import rate
from tourney.runner.options import Observer
from tourney.store import RunReader, folder
from tourney.store.catalogue import Catalogue, Version
from tourney.store.database import unwritable
from tourney.store.league import LeagueWriter


def open_league(path: Path) -> LeagueWriter:
    """Open a league. A folder that holds only a league.yaml becomes one."""
    if not folder.is_league(path) and paths.is_file(path / settings.FILE):
        with adding(path, Observer()):
            if not folder.is_league(path):
                return _begin(path)
    return LeagueWriter.open(path)


def for_games(path: Path, words: Sequence[str], players: int | None, rules: Mapping[str, object]) -> None:
    entries = [game_entry(word, players, rules) for word in words]
    with _claimed(path):
        config_file.write(path, config_file.for_games(path, entries, words))
        _begin(path).close()


def from_config(path: Path, file: Path) -> None:
    source = settings.read(file)
    source.listed_bots(None)
    _first_anchor(source)
    if file.resolve() == (path / settings.FILE).resolve() and not folder.is_league(path):
        open_league(path).close()
        return
    with _claimed(path):
        config_file.write(path, config_file.from_config(path, source))
        _begin(path).close()


def from_run(path: Path, run: RunReader, observer: Observer) -> None:
    """Take over a round robin's config and matches. The run is left as it is."""
    config = run.config
    is_one_off = run.facts.duel or run.facts.only_deal is not None
    if run.league or is_one_off or config.schedule.kind != "round-robin":
        raise InputError(f"{run.path} is no round robin, and a league can take over no other run.")
    if config.contest and not run.complete:
        finish = command_line("tourney", "resume", run.path)
        raise InputError(f"the contest in {run.path} is not complete. Finish it first, with `{finish}`.")
    run.require_same_rules()
    with _claimed(path):
        stored = replace(config, name=name_of(path.resolve(), is_file=False), bots=(), listen=None)
        catalogue = Catalogue("round-robin", _usual_anchor(config.bots))
        # The file comes first, since it keeps the league out of the copy of a bot whose folder holds it.
        with LeagueWriter.make(path, stored, catalogue) as league:
            kept = [_take_over(bot, run, Copies(path, config), observer) for bot in config.bots]
            with league.editing():
                league.update(replace(stored, bots=tuple(bot for bot, _ in kept)))
                league.set_catalogue(replace(catalogue, versions=tuple(version for _, version in kept)))
                league.open_run(config.seed)
                store_run(league, run, "@1")
                last_deal = max((result.deal for result in run.results()), default=-1)
                league.set_catalogue(
                    replace(league.league, next_deal=last_deal + 1, taken_over=league.count())
                )
            if dropped := run.count() - league.count():
                lost = counted(dropped, "match was", "matches were")
                observer.warn(f"{lost} not taken over, since not every seating of the deal was played.")
            for game in range(len(config.games)):
                rate(league, game)
        config_file.write(path, config_file.from_run(path, config))
        if (run.path / folder.SITE_KEY).is_file():  # So that each entrant's page keeps its address.
            shutil.copy(run.path / folder.SITE_KEY, path)
        for bot, version in kept:
            _copy_output(run.path, version.entrant, path, bot.name)


def _copy_output(run: Path, name: str, league: Path, version: str) -> None:
    """Keep what a bot printed in the run, for its private page. The league's workers write on at the end."""
    for worker, file in folder.output_files(run, name).items():
        copy = folder.output_file(league, version, worker)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)


def _take_over(bot: Bot, run: RunReader, copies: Copies, observer: Observer) -> tuple[Bot, Version]:
    version = Version(bot.name, 1, now(), fingerprint=run.fingerprints[bot.name])
    renamed = replace(bot, name=version.name)
    with suppress(BotFailure):
        if bot.house and bot.version in ("", version_in(run.config, bot)):
            return replace(renamed, version=version_in(run.config, bot)), version
        if bot.dir and bot.name not in run.facts.changed:
            if (theirs := Copies(run.path, run.config)).has(bot):
                copied = copies.add(replace(theirs.stored(bot), name=version.name))
                return replace(renamed, version=copied.version), version
            if _is_unchanged(bot, run):
                return copies.add(renamed), version
    observer.warn(f"The files of {bot.name} are gone or changed, so {version.name} is retired.")
    return renamed, replace(version, retired=True, has_files=False)


def _is_unchanged(bot: Bot, run: RunReader) -> bool:
    if bot.version:
        return version_in(run.config, bot) == bot.version
    return not FileWatch(bot, run.fingerprints[bot.name], {}).changed()


def _begin(path: Path) -> LeagueWriter:
    """Make the league's file from its league.yaml. It has no versions yet."""
    read = settings.read(path / settings.FILE)
    config = read.config
    if "name" not in read.place.value:
        config = replace(config, name=name_of(path.resolve(), is_file=False))
    anchor = _first_anchor(read)
    try:
        return LeagueWriter.make(path, config, Catalogue(read.form.schedule, anchor))
    except OSError as error:
        raise unwritable(path, error) from None


def _first_anchor(read: settings.Settings) -> str:
    """Return the name that the anchor will have once it is added."""
    bots = read.listed_bots(lambda warning: None)[0]
    names = [bot.name for bot in bots]
    if not (wanted := read.form.anchor):
        return _usual_anchor(bots)
    for name in names or [wanted.removesuffix("@1")]:
        if folded(wanted) in (folded(name), folded(f"{name}@1")):
            return f"{name}@1"
    raise read.place.error(unknown("bot", wanted, names), "anchor")


def _usual_anchor(bots: Sequence[Bot]) -> str:
    """A house bot comes before an entry, which may only ever crash."""
    preferred = sorted(bots, key=lambda bot: (bot.name != "planner", not bot.house))
    return f"{preferred[0].name}@1" if preferred else ""


@contextmanager
def _claimed(path: Path) -> Iterator[None]:
    """Make the folder, or take an empty one. If the work inside fails, nothing is left."""
    try:
        existed = path.is_dir()
        if (existed and any(path.iterdir())) or (not existed and path.exists()):
            holds = "already holds a league" if folder.is_league(path) else "is in use"
            raise InputError(f"{path} {holds}, and nothing is overwritten. Name a new or empty folder.")
        path.mkdir(parents=True, exist_ok=existed)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}. Name another.") from None
    try:
        yield
    except BaseException:
        with suppress(OSError):
            for made in list(path.iterdir()) if existed else [path]:
                remove_tree(made)
        raise
