"""Turns the `bots` of a config into the bots that play and the entries that are left out."""

import glob
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tourney._errors import InputError
from tourney._text import did_you_mean, listed
from tourney._values import quoted
from tourney.config import paths
from tourney.config.archives import ENDINGS
from tourney.config.bots import Context, Layer, existing_folder, resolve_bot
from tourney.config.forms import HOUSE_BOTS, MAX_BOTS, ListedBotForm
from tourney.config.game_entries import house_bots
from tourney.config.model import Bot, LeftOut
from tourney.config.names import first_free, folded, name_of
from tourney.config.places import Place, short_path
from tourney.config.submissions import Inbox, Submission, is_numbered, is_packed
from tourney.config.unpacked import without_inner_paths

# What Python and archivers leave among the entries. Patterns pass over hidden files by themselves.
_LITTER = ("__pycache__", "__MACOSX", "__init__.py", "Thumbs.db", "desktop.ini")
_NOT_FOR_A_FILE = ("script", "command", "build")
_MOST_NAMED = 3


class _Listing(NamedTuple):
    """One bot as the config lists it, or as a pattern found it."""

    layer: Layer
    folder: Path | None
    match: Submission | None = None
    inbox: Inbox | None = None
    """Set if the match is to be unpacked and searched for its bot."""


def read_bots(
    items: Sequence[str | ListedBotForm],
    place: Place,
    context: Context,
    warn: Callable[[str], None] | None = None,
) -> tuple[tuple[Bot, ...], tuple[LeftOut, ...]]:
    """With `warn`, a bot that cannot be read is passed over, and is no error."""
    listings: list[_Listing] = []
    for index, item in enumerate(items):
        with _passed_over(warn):
            listings += _listings(item, place / index, context)
        if len(listings) > MAX_BOTS:
            raise place.error(f"There are more than {MAX_BOTS:,} bots, which is the limit.", index)
    made = []
    for listing in _without_doubled_senders(list(_without_repeats(listings)), place, warn):
        with _passed_over(warn):
            made.append((listing, _bot_or_reason(listing, context)))
    named = [
        bot
        for (listing, _), bot in zip(made, _named_apart(made, context.entrants), strict=True)
        if not (listing.match and listing.match.is_arriving)
    ]
    return (
        tuple(bot for bot in named if isinstance(bot, Bot)),
        tuple(entry for entry in named if isinstance(entry, LeftOut)),
    )


def single_bot(word: str, place: Place, context: Context, pattern: ListedBotForm | None = None) -> Bot:
    """The bot that a house bot's name, a Python file, a folder, an archive or a notebook stands for.

    With a `pattern`, it is read as if that had matched it.
    """
    path = paths.located(word, place.folder)
    if not (is_packed(path) and paths.exists(path)):
        form = _long_form(word, place, context)
        if form.house or not (pattern or context.contest):
            listing = _listing(form, place)
            return resolve_bot(listing.layer, listing.folder, context)
        path = paths.located(form.dir or word, place.folder)
    pattern = pattern or ListedBotForm.model_construct()
    inbox = replace(_inbox(pattern, place, context), is_alone=True)
    match, *others = inbox.submissions([path.parent.resolve() / path.name if path.name else path])
    if others:
        raise place.error(
            f"{short_path(path)} holds {len(others) + 1} entries. List it in a config's `bots`."
        )
    bot = _matched_bot(_Listing(Layer(pattern, place), None, match, inbox), context)
    return replace(bot, name=match.names[0], is_match=False)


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


def _listings(item: str | ListedBotForm, place: Place, context: Context) -> list[_Listing]:
    if pattern := _as_pattern(item, place):
        return _matches(pattern, place, context, is_word=isinstance(item, str))
    return [_listing(_long_form(item, place, context) if isinstance(item, str) else item, place)]


def _as_pattern(item: str | ListedBotForm, place: Place) -> ListedBotForm | None:
    """An archive counts as a pattern, since it may hold many entries."""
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


def _listing(form: ListedBotForm, place: Place) -> _Listing:
    layer = Layer(form, place)
    layer.kind()
    if form.names:
        raise place.error("`names` names the matches of a `glob`. Give this bot a `name`.", "names")
    return _Listing(layer, existing_folder(form.dir, place / "dir") if form.dir else None)


def _matches(form: ListedBotForm, place: Place, context: Context, *, is_word: bool) -> list[_Listing]:
    layer = Layer(form, place)
    for key in ("name", "dir", "house", "remote"):
        if getattr(form, key):
            raise place.error(f"`{key}` cannot go with `glob`, where each bot is a file or folder.", key)
    layer.kind()
    pattern = paths.native(form.glob or "")
    # Among a user's own bots, an archive is a backup and a notebook an analysis, unless they are asked for.
    unpacks = context.contest or bool(form.names) or pattern.lower().endswith((*ENDINGS, ".ipynb"))
    found = sorted(islice(_found(pattern, place, context.contest, unpacks), MAX_BOTS + 1), key=Path.as_posix)
    if not found and not (context.is_league and paths.is_folder(paths.located(pattern, place.folder).parent)):
        cause = f"No Python file or folder matches {quoted(form.glob)} in {place.folder}."
        raise place.error(f"{cause} Put the bots there, or change the pattern.", "glob")
    inbox = replace(
        _inbox(form, place, context), by_platform=unpacks, is_alone=glob.escape(pattern) == pattern
    )
    matches = inbox.submissions(found, is_download=not is_word and glob.escape(pattern) == pattern)
    return [_Listing(layer, None, match, inbox if unpacks else None) for match in matches]


def _inbox(form: ListedBotForm, place: Place, context: Context) -> Inbox:
    return Inbox(
        home=context.home or place.folder,
        most_bytes=form.limits.given.get("size", context.limits.size),
        names=re.compile(form.names) if form.names else None,
        waits=context.waits,
        script=form.script,
        has_commands=bool(form.command or form.build),
    )


def _found(pattern: str, place: Place, contest: bool, unpacks: bool) -> Iterator[Path]:
    """A contest takes every file, so that it can say of each why it does not play."""
    if "**" in pattern or len(Path(pattern).parts) > 100:
        raise place.error("A pattern cannot search to any depth. Give each level, as in */*.py.", "glob")
    for match in glob.iglob(pattern, root_dir=place.folder):  # noqa: PTH207
        path = paths.located(match, place.folder)
        is_bot = paths.is_folder(path) or paths.is_python_file(path) or (unpacks and is_packed(path))
        if path.name not in _LITTER and (is_bot or contest):
            yield path


def _without_repeats(listings: list[_Listing]) -> Iterator[_Listing]:
    """Drops a pattern's match if it is also listed by itself, or if an earlier pattern found it."""
    seen = {
        folder or paths.located(form.script or "", place.folder)
        for (form, place), folder, match, _ in listings
        if not match and (folder or form.script)
    }
    for listing in listings:
        if not listing.match or listing.match.path not in seen:
            yield listing
        if listing.match:
            seen.add(listing.match.path)


def _without_doubled_senders(
    listings: list[_Listing], place: Place, warn: Callable[[str], None] | None
) -> list[_Listing]:
    """Refuse students who are in two downloads, since only the user knows which of them counts."""
    downloads = defaultdict(list)
    for match in (listing.match for listing in listings):
        if match and is_numbered(match.sender):
            downloads[match.sender].append(short_path(match.download or match.path.parent))
    doubled = {sender: found for sender, found in downloads.items() if len(found) > 1}
    if doubled:
        where = listed(sorted({path for found in doubled.values() for path in found}), _MOST_NAMED)
        cause = f"{where} have entries of the same students: {listed(list(doubled), _MOST_NAMED)}."
        with _passed_over(warn):
            raise place.error(f"{cause} Keep only the download that counts.")
    return [listing for listing in listings if not (listing.match and listing.match.sender in doubled)]


def _bot_or_reason(listing: _Listing, context: Context) -> Bot | LeftOut:
    layer, folder, match, _ = listing
    if match and match.is_arriving:
        return LeftOut(match.names[0], "It is still being copied.")
    try:
        return _matched_bot(listing, context) if match else resolve_bot(layer, folder, context)
    except InputError as error:
        if not context.contest or not (entry := match.path if match else folder):
            raise
        return LeftOut(layer.form.name or name_of(entry, is_file=False), str(error), "files")


def _matched_bot(listing: _Listing, context: Context) -> Bot:
    (form, place), _, match, inbox = listing
    assert match
    for file in match.files:
        if context.contest and os.path.islink(file):  # noqa: PTH114
            raise place.error(f"{short_path(file)} is a symbolic link. Hand in the files themselves.")
    try:
        path = inbox.open(match) if inbox else match.path
        if paths.is_folder(path):
            return resolve_bot(listing.layer, path, context, is_match=True)
        shared = {key: value for key, value in form.given.items() if key not in _NOT_FOR_A_FILE}
        layer = Layer(ListedBotForm.model_construct(**shared, script=str(path)), place)
        return resolve_bot(layer, None, context, is_match=True)
    except InputError as error:
        whose = "" if context.contest else f"{match.names[0]}: " * bool(inbox)
        raise InputError(whose + without_inner_paths(str(error))) from None


def _named_apart(
    made: list[tuple[_Listing, Bot | LeftOut]], entrants: Mapping[str, str]
) -> list[Bot | LeftOut]:
    """Refuses a name that the config gives twice. A pattern's match whose name is taken gets another."""
    taken: dict[str, Place] = {}
    for ((_, place), _, match, _), bot in made:
        if not match:
            if (first := taken.get(folded(bot.name))) is not None:
                where = f"on line {first.line}" if first.line else "above"
                cause = f"Duplicate bot name {quoted(bot.name)}: the bot {where} has it too, case aside."
                raise place.error(f"{cause} Give one of them another `name`.", "name")
            taken[folded(bot.name)] = place / "name"
    named = [replace(bot, sender=match.sender) if match else bot for (_, _, match, _), bot in made]
    waiting = {index: listing.match for index, (listing, _) in enumerate(made) if listing.match}

    def give(index: int, name: str) -> None:
        named[index], taken[folded(name)] = replace(named[index], name=name), made[index][0].layer.place
        del waiting[index]

    for index, match in list(waiting.items()):
        if (name := entrants.get(match.sender)) and folded(name) not in taken and _may_keep(match, name):
            give(index, name)
    # A student who is missing from a later download must not lose grade and private page to a namesake.
    reserved = {folded(name) for sender, name in entrants.items() if is_numbered(sender)}
    # A stray file comes last, so that bob.pdf does not cost bob.py its name.
    for strays in (False, True):
        matches = {index: match for index, match in waiting.items() if match.is_stray == strays}
        claims = Counter(
            (length, folded(name)) for match in matches.values() for length, name in enumerate(match.names)
        )
        for index, match in matches.items():
            # A name that two entries claim goes to neither, so that none can take another's.
            own = [name for length, name in enumerate(match.names) if claims[length, folded(name)] == 1]
            unfree = {*taken, *reserved} if is_numbered(match.sender) else taken
            give(index, first_free(own or match.names[1:2], unfree))
    return named


def _may_keep(match: Submission, name: str) -> bool:
    """Tell whether an entrant keeps its name, and with it its matches and its private page.

    A file that came while the one that it replaces was still there gets the plain name once that has gone.
    """
    return is_numbered(match.sender) or (folded(name) == folded(match.names[0]) and not match.is_stray)
