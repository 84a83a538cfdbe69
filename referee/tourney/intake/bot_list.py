"""Turns the `bots` of a config into the bots that play and the entries that are left out."""

import glob
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from tourney._errors import InputError
from tourney._outputs import holds_results, is_copy, is_output
from tourney._text import did_you_mean, listed
from tourney._values import quoted
from tourney.config import paths
from tourney.config.forms import HOUSE_BOTS, MAX_BOTS, ListedBotForm
from tourney.config.game_entries import house_bots
from tourney.config.model import LATE_ATTEMPT, Bot, LeftOut
from tourney.config.names import folded, name_of
from tourney.config.places import Place, short_path
from tourney.intake.archives import ENDINGS, is_litter
from tourney.intake.bots import Context, Layer, existing_folder, resolve_bot
from tourney.intake.claims import claimed
from tourney.intake.finalists import RankedLeague, finalists
from tourney.intake.finding import is_packed, may_be_a_bot
from tourney.intake.naming import has_id, names_for
from tourney.intake.submissions import Inbox, Submission
from tourney.intake.unpacked import without_inner_paths

_NOT_FOR_A_FILE = ("script", "command", "build")
_MOST_NAMED = 3


class _ListedBot(NamedTuple):
    """One bot as the config lists it, or as a pattern found it."""

    layer: Layer
    folder: Path | None
    match: Submission | None = None
    inbox: Inbox | None = None
    """The rules for unpacking the matched file and searching it for its bot, if that is needed."""
    finalist: Bot | LeftOut | None = None
    """The entrant, if the bot comes from a league."""


def read_bots(
    items: Sequence[str | ListedBotForm],
    place: Place,
    context: Context,
    warn: Callable[[str], None] | None = None,
    leagues: Mapping[str, RankedLeague] | None = None,
) -> tuple[tuple[Bot, ...], tuple[LeftOut, ...]]:
    """Return the bots and the entries that are left out. With `warn`, what cannot be read is no error."""
    listings: list[_ListedBot] = []
    for index, item in enumerate(items):
        with _passed_over(warn):
            listings += _listings(item, place / index, context, leagues or {})
        if len(listings) > MAX_BOTS:
            raise place.error(f"There are more than {MAX_BOTS:,} bots, which is the limit.", index)
    made = []
    listings = _without_doubled_senders(list(_without_repeats(listings)), place, warn)
    for listing in _by_roster(listings, context) if context.roster else listings:
        with _passed_over(warn):
            made.append((listing, _bot_or_reason(listing, context)))
    made = _without_doubled_absentees(made)
    matches = {index: listing.match for index, (listing, _) in enumerate(made) if listing.match}
    names = names_for(matches, _given_names(made, context), context.entrants)
    named: list[Bot | LeftOut] = []
    for index, (listing, bot) in enumerate(made):
        if not listing.match:
            named.append(bot)
        elif not listing.match.is_arriving:
            named += _attempts(listing, _named(bot, names[index], listing.match, context), context)
    return (
        tuple(bot for bot in named if isinstance(bot, Bot)),
        tuple(entry for entry in named if isinstance(entry, LeftOut)),
    )


def single_bot(word: str, place: Place, context: Context, pattern: ListedBotForm | None = None) -> Bot:
    """Read the bot that a house bot's name, a Python file, a folder, an archive or a notebook stands for.

    With a `pattern`, it is read as if that had matched it.
    """
    path = paths.located(word, place.folder)
    if not (is_packed(path) and paths.exists(path)):
        form = _long_form(word, place, context)
        if form.house or not (pattern or context.bots_are_entries):
            listing = _listing(form, place)
            return resolve_bot(listing.layer, listing.folder, context)
        path = paths.located(form.dir or word, place.folder)
    return entry_at(path, place, context, pattern, may_be_download=True)


def entry_at(
    path: Path, place: Place, context: Context, pattern: ListedBotForm | None, *, may_be_download: bool
) -> Bot:
    """Read a file or a folder as one entry, as if the `pattern` had matched it."""
    pattern = pattern or ListedBotForm.model_construct()
    inbox = replace(_inbox(pattern, place, context), is_literal=True)
    if not may_be_download:
        inbox = replace(inbox, platform="none", names=None)
    match, *others = inbox.submissions([path.parent.resolve() / path.name if path.name else path])
    if others:
        raise place.error(
            f"{short_path(path)} holds {len(others) + 1} entries. List it in a config's `bots`."
        )
    bot = _matched_bot(_ListedBot(Layer(pattern, place), None, match, inbox), context)
    return replace(bot, name=match.names[0], is_match=False, receipt=match.receipt)


def patterns_of(items: Sequence[str | ListedBotForm], place: Place) -> list[ListedBotForm]:
    return [pattern for item in items if (pattern := _as_pattern(item, place))]


@contextmanager
def _passed_over(warn: Callable[[str], None] | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not warn:
            raise
        warn(str(error))


def _listings(
    item: str | ListedBotForm, place: Place, context: Context, leagues: Mapping[str, RankedLeague]
) -> list[_ListedBot]:
    if not isinstance(item, str) and item.league:
        entries = finalists(item, place, leagues, context)
        return [_ListedBot(Layer(item, place), None, finalist=entry) for entry in entries]
    if not isinstance(item, str) and item.top:
        raise place.error("`top` chooses among the entrants of a `league`. Name one, or remove it.", "top")
    if pattern := _as_pattern(item, place):
        return _matches(pattern, place, context, is_word=isinstance(item, str))
    return [_listing(_long_form(item, place, context) if isinstance(item, str) else item, place)]


def _as_pattern(item: str | ListedBotForm, place: Place) -> ListedBotForm | None:
    """Return an item as a pattern, if it is one. An archive is one, since it may hold many entries."""
    if not isinstance(item, str):
        return item if item.glob else None
    if found := paths.existing(item, [place.folder]):
        return ListedBotForm.model_construct(glob=glob.escape(item)) if is_packed(found[0]) else None
    return ListedBotForm.model_construct(glob=item) if glob.escape(item) != item else None


def _long_form(word: str, place: Place, context: Context) -> ListedBotForm:
    path, house = paths.located(word, place.folder), house_bots(context.games)
    if word in house or (word.lower() in (*house, *HOUSE_BOTS) and not paths.exists(path)):
        return ListedBotForm.model_construct(house=word.lower())
    if paths.is_folder(path):
        return ListedBotForm.model_construct(dir=word)
    if paths.is_python_file(path):
        return ListedBotForm.model_construct(script=word)
    if path == paths.bot_file_in(path.parent):
        return ListedBotForm.model_construct(dir=str(path.parent))
    if paths.exists(path):
        cause = f"{short_path(path)} is not a Python file or a folder."
        raise place.error(f"{cause} Name the folder with its bot.yaml, or give `command` in a config.")
    fix = did_you_mean(word, house) or paths.nearest_file(path) or f" The house bots are {', '.join(house)}."
    if "," in word:
        fix = " A list needs brackets, as in [greedy, random]."
    raise place.error(f"There is no house bot, Python file or folder {quoted(word)}.{fix}")


def _listing(form: ListedBotForm, place: Place) -> _ListedBot:
    layer = Layer(form, place)
    layer.kind()
    for key in ("names", "platform"):
        if getattr(form, key):
            raise place.error(f"`{key}` names the matches of a `glob`. Give this bot a `name`.", key)
    return _ListedBot(layer, existing_folder(form.dir, place / "dir") if form.dir else None)


def _matches(form: ListedBotForm, place: Place, context: Context, *, is_word: bool) -> list[_ListedBot]:
    layer = Layer(form, place)
    for key in ("name", "dir", "house", "remote"):
        if getattr(form, key):
            raise place.error(f"`{key}` cannot go with `glob`, where each bot is a file or folder.", key)
    layer.kind()
    pattern = paths.native(form.glob or "")
    # Among a user's own bots, an archive is a backup and a notebook an analysis, unless they are asked for.
    is_asked = bool(form.names or form.platform) or pattern.lower().endswith((*ENDINGS, ".ipynb"))
    unpacks = context.bots_are_entries or is_asked
    # A contest takes every file, so that it can say of each why it does not play.
    takes_all = context.bots_are_entries or form.platform not in (None, "none")
    wanted = (
        path
        for path in _found(pattern, place)
        if takes_all or (may_be_a_bot(path) and (unpacks or not is_packed(path)))
    )
    found = sorted(islice(wanted, 10 * MAX_BOTS), key=Path.as_posix)
    if not found and not (context.is_league and paths.is_folder(paths.located(pattern, place.folder).parent)):
        cause = f"No Python file or folder matches {quoted(form.glob)} in {place.folder}."
        raise place.error(f"{cause} Put the bots there, or change the pattern.", "glob")
    is_literal = glob.escape(pattern) == pattern
    inbox = replace(
        _inbox(form, place, context),
        platform=form.platform if unpacks else "none",
        is_literal=is_literal,
        holds_many=is_literal and not is_word,
        has_one_match=len(found) == 1,
        deadline=context.deadline,
    )
    matches = inbox.submissions(found, waits=context.waits)
    return [_ListedBot(layer, None, match, inbox if unpacks else None) for match in matches]


def _inbox(form: ListedBotForm, place: Place, context: Context) -> Inbox:
    return Inbox(
        home=context.home or place.folder,
        most_bytes=form.limits.given.get("size", context.limits.size),
        names=form.names,
        platform=form.platform,
        script=form.script,
        has_commands=bool(form.command or form.build),
    )


def _found(pattern: str, place: Place) -> Iterator[Path]:
    """Yield a pattern's matches. A wildcard passes over litter, hidden files and what tourney wrote."""
    parts = Path(pattern).parts
    if "**" in pattern or len(parts) > 100:
        raise place.error("A pattern cannot search to any depth. Give each level, as in */*.py.", "glob")
    wild_levels = len(parts) - len(list(takewhile(lambda part: glob.escape(part) == part, parts)))
    for match in glob.iglob(pattern, root_dir=place.folder):  # noqa: PTH207
        path = paths.located(match, place.folder)
        matched = [path, *path.parents][:wild_levels]
        if not (
            path.name == "__init__.py" or any(_is_no_entry(part, path, place.folder) for part in matched)
        ):
            yield path


def _is_no_entry(part: Path, match: Path, home: Path) -> bool:
    """Tell whether a part of a match's path is litter or tourney's own. `home` may be a league's folder."""
    is_folder_of_league = part in (home / "games", home / "output") or match == home / "bots"
    if (is_folder_of_league and holds_results(home)) or (part.parent.parent == home and is_copy(part)):
        return True
    # A student may have kept a league in the very folder of their bot.
    return is_litter(part.name) or (
        is_output(part) and not (paths.bot_file_in(part) or any(part.glob("*.py")))
    )


def _without_repeats(listings: list[_ListedBot]) -> Iterator[_ListedBot]:
    """Drop a pattern's match if it is also listed by itself, or if an earlier pattern found it."""
    seen = {
        folder or paths.located(form.script or "", place.folder)
        for (form, place), folder, match, *_ in listings
        if not match and (folder or form.script)
    }
    for listing in listings:
        if not listing.match or listing.match.path not in seen:
            yield listing
        if listing.match:
            seen.add(listing.match.path)


def _without_doubled_senders(
    listings: list[_ListedBot], place: Place, warn: Callable[[str], None] | None
) -> list[_ListedBot]:
    """Refuse students who are in two downloads, since only the user knows which of them counts."""
    downloads = defaultdict(list)
    for match in (listing.match for listing in listings):
        if match and has_id(match.sender):
            downloads[match.sender].append(short_path(match.download or match.path.parent))
    doubled = {sender: found for sender, found in downloads.items() if len(found) > 1}
    if doubled:
        where = listed(sorted({path for found in doubled.values() for path in found}), _MOST_NAMED)
        cause = f"{where} have entries of the same students: {listed(list(doubled), _MOST_NAMED)}."
        with _passed_over(warn):
            raise place.error(f"{cause} Keep only the download that counts.")
    return [listing for listing in listings if not (listing.match and listing.match.sender in doubled)]


def _without_doubled_absentees(
    made: list[tuple[_ListedBot, Bot | LeftOut]],
) -> list[tuple[_ListedBot, Bot | LeftOut]]:
    """Drop an entrant that a league leaves out, if another item of the config has an entry of that name."""
    entered = {
        folded(listing.match.entrant if listing.match else bot.name)
        for listing, bot in made
        if not isinstance(listing.finalist, LeftOut)
    }
    kept = []
    for listing, bot in made:
        if isinstance(listing.finalist, LeftOut):
            if folded(bot.name) in entered:
                continue
            entered.add(folded(bot.name))
        kept.append((listing, bot))
    return kept


def _by_roster(listings: list[_ListedBot], context: Context) -> list[_ListedBot]:
    """Keep one match for each entrant of the roster, and mark it with that entrant's name."""
    matches = {index: listing.match for index, listing in enumerate(listings) if listing.match}
    kept = claimed(matches, context.roster, context.deadline)
    return [
        listing._replace(match=kept.get(index))
        for index, listing in enumerate(listings)
        if index in kept or not listing.match
    ]


def _attempts(listing: _ListedBot, entry: Bot | LeftOut, context: Context) -> list[Bot | LeftOut]:
    """Return an entry, and after it the entrant's late attempt if there is one that can be read."""
    if not (later := listing.match and listing.match.later):
        return [entry]
    late = _bot_or_reason(listing._replace(match=later), context)
    if isinstance(late, Bot):
        return [entry, _named(late, entry.name + LATE_ATTEMPT, later, context)]
    warning = f"Its late attempt cannot be read: {late.reason}"
    return [replace(entry, warnings=(*entry.warnings, warning)) if isinstance(entry, Bot) else entry]


def _bot_or_reason(listing: _ListedBot, context: Context) -> Bot | LeftOut:
    layer, folder, match, _, finalist = listing
    if finalist:
        return finalist
    if match and match.is_arriving:
        return LeftOut(match.names[0], "It is still being copied.")
    if match and match.is_in_doubt and match.sender not in context.entrants:
        cause = f"{short_path(match.path)} may be one entry, or may have come from a learning platform."
        fix = "Say which in its pattern: `{glob: PATTERN, platform: NAME}`, or `platform: none`."
        raise layer.place.error(f"{cause} {fix}")
    try:
        return _matched_bot(listing, context) if match else resolve_bot(layer, folder, context)
    except InputError as error:
        if not context.bots_are_entries or not (entry := match.path if match else folder):
            raise
        return LeftOut(layer.form.name or name_of(entry, is_file=False), str(error), "files")


def _matched_bot(listing: _ListedBot, context: Context) -> Bot:
    (form, place), _, match, inbox, _ = listing
    assert match
    for file in match.files:
        if context.bots_are_entries and os.path.islink(file):  # noqa: PTH114
            raise place.error(f"{short_path(file)} is a symbolic link. Hand in the files themselves.")
    try:
        path = inbox.open(match) if inbox else match.path
        if paths.is_folder(path):
            return resolve_bot(listing.layer, path, context, is_match=True)
        shared = {key: value for key, value in form.given.items() if key not in _NOT_FOR_A_FILE}
        layer = Layer(ListedBotForm.model_construct(**shared, script=str(path)), place)
        return resolve_bot(layer, None, context, is_match=True)
    except InputError as error:
        whose = "" if context.bots_are_entries else f"{match.names[0]}: " * bool(inbox)
        raise InputError(whose + without_inner_paths(str(error))) from None


def _given_names(made: list[tuple[_ListedBot, Bot | LeftOut]], context: Context) -> Collection[str]:
    """Return the folded names of the roster and of the bots listed one by one. Refuse a doubled name."""
    taken: dict[str, Place] = {}
    entrants = {folded(person.entrant) for person in context.roster}
    matched = {folded(listing.match.entrant) for listing, _ in made if listing.match}
    for ((_, place), _, match, *_), bot in made:
        if not match:
            if folded(bot.name) in (entrants if isinstance(bot, Bot) and bot.house else matched):
                raise place.error(f"{quoted(bot.name)} is an entrant on the roster. Give this bot a `name`.")
            if (first := taken.get(folded(bot.name))) is not None:
                where = f"on line {first.line}" if first.line else "above"
                cause = f"Duplicate bot name {quoted(bot.name)}: the bot {where} has it too, case aside."
                raise place.error(f"{cause} Give one of them another `name`.", "name")
            taken[folded(bot.name)] = place / "name"
    return taken.keys() | entrants


def _named(bot: Bot | LeftOut, name: str, match: Submission, context: Context) -> Bot | LeftOut:
    bot = replace(bot, name=name, sender=match.sender, receipt=match.receipt)
    if isinstance(bot, LeftOut):
        return bot
    late = bool(match.receipt and match.receipt.is_late(context.deadline))
    return replace(bot, warnings=(*bot.warnings, *match.warnings), late=late)
