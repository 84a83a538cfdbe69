"""Turns the `bots` of a config into the bots that play and the entries that are left out."""

import glob
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tourney._errors import InputError
from tourney._text import did_you_mean
from tourney._values import quoted
from tourney.config import paths
from tourney.config.bots import Context, Layer, existing_folder, resolve_bot
from tourney.config.forms import HOUSE_BOTS, MAX_BOTS, ListedBotForm
from tourney.config.game_entries import house_bots
from tourney.config.model import Bot, LeftOut
from tourney.config.names import first_free, folded, name_of
from tourney.config.places import Place, short_path

# What Python and archivers leave among the entries. Patterns pass over hidden files by themselves.
_LITTER = ("__pycache__", "__MACOSX", "__init__.py")
# A contest says that it leaves these out, since each is likely to be somebody's entry.
_WRONG_FORMS = {".zip", ".tar", ".gz", ".tgz", ".7z", ".rar", ".ipynb", ".jar", ".exe"}
_WRONG_FORMS |= {".js", ".ts", ".go", ".rs", ".java", ".c", ".cc", ".cpp"}
_NOT_FOR_A_FILE = ("script", "command", "build")


class _Listing(NamedTuple):
    """One bot as the config lists it, or as a pattern found it."""

    layer: Layer
    folder: Path | None
    match: Path | None = None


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
    for listing in _without_repeats(listings):
        with _passed_over(warn):
            made.append((listing, _bot_or_reason(listing, context)))
    named = list(_named_apart(made))
    return (
        tuple(bot for bot in named if isinstance(bot, Bot)),
        tuple(entry for entry in named if isinstance(entry, LeftOut)),
    )


def single_bot(word: str, place: Place, context: Context) -> Bot:
    """The bot that a house bot's name, a Python file or a folder stands for."""
    listing = _listing(_long_form(word, place, context), place)
    return resolve_bot(listing.layer, listing.folder, context)


@contextmanager
def _passed_over(warn: Callable[[str], None] | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not warn:
            raise
        warn(str(error))


def _listings(item: str | ListedBotForm, place: Place, context: Context) -> list[_Listing]:
    if isinstance(item, str):
        is_pattern = glob.escape(item) != item and not paths.existing(item, [place.folder])
        item = ListedBotForm.model_construct(glob=item) if is_pattern else _long_form(item, place, context)
    return _matches(item, item.glob, place, context.contest) if item.glob else [_listing(item, place)]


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
    return _Listing(layer, existing_folder(form.dir, place / "dir") if form.dir else None)


def _matches(form: ListedBotForm, pattern: str, place: Place, contest: bool) -> list[_Listing]:
    for key in ("name", "dir", "house", "remote"):
        if getattr(form, key):
            raise place.error(f"`{key}` cannot go with `glob`, where each bot is a file or folder.", key)
    Layer(form, place).kind()
    found = list(islice(_found(pattern, place, contest), MAX_BOTS + 1))
    if not found:
        cause = f"No Python file or folder matches {quoted(pattern)} in {place.folder}."
        raise place.error(f"{cause} Put the bots there, or change the pattern.", "glob")
    shared = {key: value for key, value in form.given.items() if key not in _NOT_FOR_A_FILE}
    return [
        _Listing(Layer(form, place), path, path)
        if paths.is_folder(path)
        else _Listing(Layer(ListedBotForm.model_construct(**shared, script=str(path)), place), None, path)
        for path in sorted(found, key=Path.as_posix)
    ]


def _found(pattern: str, place: Place, contest: bool) -> Iterator[Path]:
    pattern = paths.native(pattern)
    if "**" in pattern or len(Path(pattern).parts) > 100:
        raise place.error("A pattern cannot search to any depth. Give each level, as in */*.py.", "glob")
    for match in glob.iglob(pattern, root_dir=place.folder):  # noqa: PTH207
        path = paths.located(match, place.folder)
        is_bot = paths.is_folder(path) or paths.is_python_file(path)
        if path.name not in _LITTER and (is_bot or (contest and _is_in_the_wrong_form(path))):
            yield path


def _is_in_the_wrong_form(path: Path) -> bool:
    """Whether the file looks like an entry that cannot be run. An unpacked archive does not count."""
    unpacked = path.parent / path.name.partition(".")[0]
    return path.suffix.lower() in _WRONG_FORMS and not paths.exists(unpacked) and paths.is_file(path)


def _without_repeats(listings: list[_Listing]) -> Iterator[_Listing]:
    """Drops a pattern's match if it is also listed by itself, or if an earlier pattern found it."""
    seen = {
        folder or paths.located(form.script or "", place.folder)
        for (form, place), folder, match in listings
        if not match and (folder or form.script)
    }
    for listing in listings:
        if listing.match not in seen:
            yield listing
        if listing.match:
            seen.add(listing.match)


def _bot_or_reason(listing: _Listing, context: Context) -> Bot | LeftOut:
    layer, folder, match = listing
    entry = match or folder
    try:
        if context.contest and match and match.is_symlink():
            raise layer.place.error(f"{short_path(match)} is a symbolic link. Hand in the files themselves.")
        if match and _is_in_the_wrong_form(match):
            raise InputError(f"{short_path(match)} is not a Python file or a folder with a bot.yaml.")
        return resolve_bot(layer, folder, context, is_match=match is not None)
    except InputError as error:
        if not context.contest or entry is None:
            raise
        return LeftOut(layer.form.name or name_of(entry, is_file=folder is None), str(error))


def _named_apart(made: list[tuple[_Listing, Bot | LeftOut]]) -> Iterator[Bot | LeftOut]:
    """Refuses a name that the config gives twice. A pattern's match whose name is taken gets another."""
    taken: dict[str, Place] = {}
    for ((_, place), _, match), bot in made:
        if not match:
            if (first := taken.get(folded(bot.name))) is not None:
                where = f"on line {first.line}" if first.line else "above"
                cause = f"Duplicate bot name {quoted(bot.name)}: the bot {where} has it too, case aside."
                raise place.error(f"{cause} Give one of them another `name`.", "name")
            taken[folded(bot.name)] = place / "name"
    choices = {
        match: [bot.name, match.name, f"{match.parent.name}/{match.name}"]
        for (_, _, match), bot in made
        if match
    }
    claims = Counter(
        (length, folded(name)) for names in choices.values() for length, name in enumerate(names)
    )
    for ((_, place), _, match), bot in made:
        if match:
            # A name that two entries claim goes to neither, so that none can take another's.
            own = [name for length, name in enumerate(choices[match]) if claims[length, folded(name)] == 1]
            bot = replace(bot, name=first_free(own or [match.name], taken))
            taken[folded(bot.name)] = place
        yield bot
