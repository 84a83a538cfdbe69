"""Makes a league, and opens one for a command that changes it."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tourney._errors import BotFailure, InputError
from tourney._file_names import DATABASE, LEAGUE_CONFIG, LEAGUE_DATABASE, SITE_KEY
from tourney._outputs import COPY_RECORDS
from tourney._text import command_line, counted, unknown
from tourney.botfiles.copies import Copies
from tourney.botfiles.versions import version_in
from tourney.botfiles.watch import CodeWatch
from tourney.config import game_entry, paths
from tourney.config.model import Bot, secret_seed
from tourney.config.names import folded, name_of
from tourney.league import config_file, settings
from tourney.league.entries import adding, now
from tourney.league.standings import rate
from tourney.model import Played
from tourney.runner.discard import discard
from tourney.runner.options import Observer
from tourney.store import Facts, RunReader, RunWriter, folder
from tourney.store.aliases import lasting_aliases
from tourney.store.catalogue import Catalogue, Version
from tourney.store.database import unwritable
from tourney.store.new_file import tell_git


def open_league(path: Path) -> RunWriter:
    """Open a league. A folder that holds a league.yaml, and has never been a league, becomes one."""
    if not folder.is_league(path) and paths.is_file(path / LEAGUE_CONFIG):
        _require_no_results(path)
        with adding(path, Observer()):
            if not folder.is_league(path):
                return _begin(path)
    if folder.is_league(path) and not (path / LEAGUE_CONFIG).exists():
        with RunReader(path) as league:
            if league.facts.published:
                raise InputError(f"{path} is a published copy, which has no bots to play with.")
        raise InputError(f"{path} holds no league.yaml. Restore it, or write one with the league's `games`.")
    return RunWriter.open_league(path)


def _require_no_results(path: Path) -> None:
    """Refuse to start a league over the remains of another, whose copies of bots it would overwrite."""
    if (path / DATABASE).exists():
        raise InputError(f"{path} holds a run. Make a league of it with `tourney league new --from`.")
    copies = Copies.folders_in(path)[0]
    # A league that another command has made meanwhile has copies too, but only after its database.
    if any(copies.glob(f"{COPY_RECORDS}/*.json")) and not folder.is_league(path):
        anew = command_line("tourney", "league", "new", "DIR", "--config", path / LEAGUE_CONFIG)
        raise InputError(
            f"{path / LEAGUE_DATABASE} is missing, and with it the league's matches and its list of "
            f"versions. Restore that file, or start again in another folder with `{anew}`. "
            f"The files of the versions are still in {path / copies.name}."
        )


def for_games(path: Path, words: Sequence[str], players: int | None, rules: Mapping[str, object]) -> None:
    entries = [game_entry(word, players, rules) for word in words]
    with _claimed(path):
        config_file.write(path, config_file.for_games(path, entries, words))
        _begin(path).close()


def from_config(path: Path, file: Path) -> None:
    source = settings.read(file)
    source.listed_bots(None)
    _first_anchor(source)
    if file.resolve() == (path / LEAGUE_CONFIG).resolve() and not folder.is_league(path):
        open_league(path).close()
        return
    with _claimed(path):
        config_file.write(path, config_file.from_config(path, source))
        _begin(path).close()


def from_run(path: Path, run: RunReader, observer: Observer) -> None:
    """Take over a round robin's config and matches. The run's matches are left as they are."""
    config = run.config
    is_one_off = run.facts.duel or run.facts.only_deal is not None
    if run.catalogue.is_league or is_one_off or config.schedule.kind != "round-robin":
        raise InputError(f"{run.path} is no round robin, and a league can take over no other run.")
    if run.hides_seed:
        finish = command_line("tourney", "resume", run.path)
        raise InputError(f"{run.path} is not complete, so its seed is secret. Finish it with `{finish}`.")
    if run.catalogue.rulings and not run.complete:
        finish = command_line("tourney", "resume", run.path)
        raise InputError(f"{run.path} has rulings, and is not complete. Finish it with `{finish}`.")
    run.require_same_rules()
    _clear_if_half_made(path)
    with _claimed(path):
        # A league's own seed is never a secret one, which is how its batches are told apart.
        seed = secret_seed() if run.facts.secret_seed and not config.policy.bots_are_entries else config.seed
        name = name_of(path.resolve(), is_file=False)
        stored = replace(config, name=name, seed=seed, bots=(), listen=None)
        catalogue = Catalogue("round-robin", _usual_anchor(config.bots))
        # The database comes first, since it keeps the league out of the copy of a bot whose folder holds it.
        with RunWriter.create_league(path, stored, replace(catalogue, unfinished=True)) as league:
            tell_git(path)
            kept = [_take_over(bot, run, Copies(path, config), observer) for bot in config.bots]
            for theirs, (bot, _) in zip(config.bots, kept, strict=True):
                _copy_output(run.path, theirs.name, path, bot.name)
            # The key keeps each entrant's alias and address. Asking for the aliases makes it, if need be.
            if lasting_aliases(run) or (run.path / SITE_KEY).is_file():
                shutil.copy(run.path / SITE_KEY, path)
            config_file.write(path, config_file.from_run(path, config))
            with league.editing():
                league.update(replace(stored, bots=tuple(bot for bot, _ in kept)))
                league.set_catalogue(replace(catalogue, versions=tuple(version for _, version in kept)))
                _take_over_matches(league, run)
            if dropped := run.count() - league.count():
                lost = counted(dropped, "match was", "matches were")
                observer.warn(f"{lost} not taken over, since not every seating of the deal was played.")
            for game in range(len(config.games)):
                rate(league, game)


def _take_over_matches(league: RunWriter, run: RunReader) -> None:
    """Store a run's matches as the league's first batch, with what the run has learnt about the bots."""
    theirs = run.facts
    names = {old.name: new.name for old, new in zip(run.config.bots, league.config.bots, strict=True)}
    league.set_facts(
        Facts(
            redeal=theirs.redeal,
            later_seeds=theirs.later_seeds,
            ledger=theirs.ledger,
            withdrawn=[replace(each, bot=names[each.bot]) for each in theirs.withdrawn],
            unbatched=theirs.unbatched,
            judges=theirs.judges,
        )
    )
    league.open_batch(run.config.seed)
    league.add_many(Played(result, run.packed_record(result.id)) for result in run.results())
    league.add([], run.incidents())
    league.close_batch(run.config.seed, keep_all=bool(run.catalogue.rulings))
    league.add_rulings(*run.catalogue.rulings)
    next_deal = 1 + max((result.deal for result in run.results()), default=-1)
    league.set_catalogue(replace(league.catalogue, next_deal=next_deal, taken_over=league.count()))


def _clear_if_half_made(path: Path) -> None:
    """Remove what a killed `league new --from` has left. It holds nothing that its run does not."""
    if folder.is_league(path):
        with adding(path, Observer()), RunReader(path, half_made=True) as league:
            is_half_made = league.catalogue.unfinished
        if is_half_made:
            discard(path, keep_folder=True)


def _copy_output(run: Path, name: str, league: Path, version: str) -> None:
    """Keep what a bot printed in the run, for its private page. The league's workers write on at the end."""
    for worker, file in folder.output_files(run, name).items():
        copy = folder.output_file(league, version, worker)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)


def _take_over(bot: Bot, run: RunReader, copies: Copies, observer: Observer) -> tuple[Bot, Version]:
    theirs = run.catalogue.versions[run.config.bots.index(bot)]
    version = replace(theirs, revision=theirs.revision or 1, added=now())
    renamed = replace(bot, name=version.name)
    with suppress(BotFailure):
        if bot.house and bot.version in ("", version_in(run.config, bot)):
            return replace(renamed, version=version_in(run.config, bot)), version
        if bot.dir and bot.name not in run.facts.changed:
            if (their_copies := Copies(run.path, run.config)).has(bot):
                copied = copies.add(replace(their_copies.stored(bot), name=version.name))
                return replace(renamed, version=copied.version), version
            if _is_unchanged(bot, run):
                return copies.add(renamed), version
    observer.warn(f"The files of {bot.name} are gone or changed, so {version.name} is retired.")
    return renamed, replace(version, retired=True, has_files=False)


def _is_unchanged(bot: Bot, run: RunReader) -> bool:
    if bot.version:
        return version_in(run.config, bot) == bot.version
    return not CodeWatch(bot, run.fingerprints[bot.name], {}).changed()


def _begin(path: Path) -> RunWriter:
    """Make the league's file from its league.yaml. It has no versions yet."""
    read = settings.read(path / LEAGUE_CONFIG)
    config = read.config
    if "name" not in read.place.value:
        config = replace(config, name=name_of(path.resolve(), is_file=False))
    anchor = _first_anchor(read)
    try:
        tell_git(path)
        return RunWriter.create_league(path, config, Catalogue(read.form.schedule, anchor))
    except OSError as error:
        raise unwritable(path, error) from None


def _first_anchor(read: settings.LeagueSettings) -> str:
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
    """Return the default anchor. A house bot comes before an entry, which may only ever crash."""
    preferred = sorted(bots, key=lambda bot: (bot.name != "planner", not bot.house, bot.late))
    return f"{preferred[0].name}@1" if preferred else ""


@contextmanager
def _claimed(path: Path) -> Iterator[None]:
    """Make the folder, or take an empty one, and lock it. If the work inside fails, nothing is left."""
    try:
        existed = path.is_dir()
        _require_unused(path)
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}. Name another.") from None
    is_ours = False
    try:
        with adding(path, Observer()):
            _require_unused(path)  # Another command may have been quicker to the lock.
            is_ours = True
            yield
    except BaseException:
        if is_ours:
            discard(path, keep_folder=existed)
        raise


def _require_unused(path: Path) -> None:
    if path.exists() and not (path.is_dir() and folder.is_unused(path)):
        holds = "already holds a league" if folder.is_league(path) else "is in use"
        raise InputError(f"{path} {holds}, and nothing is overwritten. Name a new or empty folder.")
