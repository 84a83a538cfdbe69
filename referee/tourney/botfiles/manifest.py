"""Lists a bot's files, each as source, data or product. Hashes, copies and watches all go by this list."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from tourney._errors import BotFailure
from tourney._outputs import is_being_printed_to, is_export, is_redirected_output
from tourney.botfiles import kinds, references
from tourney.botfiles.walk import MAX_FILES_BEHIND_A_LINK, Skip, Walk
from tourney.config.model import MOST_FILES, Bot, Config

Trust = Literal["own", "stranger", "sandboxed"]
"""How far a bot's files are trusted.

No link in a stranger's folder is followed. A sandboxed bot also gets none of its script's neighbours.
"""

Files = dict[str, Path]
"""Files by name. A name is a POSIX path from the bot's folder, and may begin with `..`."""

_BUILD_ALLOWANCE = 10
"""What a build leaves may be this many times a bot's limits in all, since compilers keep large caches."""


class Manifest(NamedTuple):
    """Lists all that a working copy of a bot needs.

    Each file is in one of `sources`, `data` and `products`.
    """

    sources: Files
    data: Files
    products: Files
    """The files that the bot's build seems to leave among its sources.

    A copy gets these, in case its build does not make them.
    """
    tools: Files
    """The files that the bot uses beside its own sources, such as /bin/sh or a generated module."""
    links: Files
    """The symbolic links in an untrusted bot's folder, which are copied as links."""
    folders: list[Path]
    """The innermost folders. A bot may count on them, even if they are empty."""
    is_strange: bool
    """Whether the folder is a stranger's, so that a copy must share nothing with it."""

    @property
    def versioned(self) -> Files:
        """The files that count towards the bot's version."""
        return self.sources | self.data

    @property
    def files(self) -> Files:
        """The sources, the data and the products, in order of name."""
        return dict(sorted((self.sources | self.data | self.products).items()))


def trust_in(config: Config, bot: Bot) -> Trust:
    """Return how far a bot's files are trusted under a config."""
    return "sandboxed" if config.sandboxes(bot) else "stranger" if config.policy.bots_are_entries else "own"


def manifest_of(bot: Bot, trust: Trust = "own", *, bounded: bool = True) -> Manifest:
    """List a bot's files, without its bot.yaml, caches, logs, build folders and tourney's own output.

    If `bounded`, it raises BotFailure for a bot with too many, too large or too deeply nested files.
    """
    follows_links = trust == "own" or not bot.owns_dir
    walk = Walk(bot, follow_links=follows_links, most_files=MOST_FILES if bounded else None)
    manifest = _manifest(bot, trust, walk, None)
    if bounded:
        _require_size(bot, manifest.files.values(), bot.limits.size, "its files hold")
    return manifest


def manifest_in_place(bot: Bot) -> Manifest:
    """List the files of a bot that plays in its own folder. It may be of any size, so links are cut short."""
    return _manifest(bot, "own", Walk(bot), MAX_FILES_BEHIND_A_LINK)


def check_built_size(bot: Bot, trust: Trust) -> None:
    """Raise BotFailure if a build has left more behind than the bot's limits allow."""
    try:
        manifest_of(bot, trust)
        check_folder_size(bot)
    except BotFailure as failure:
        raise BotFailure(bot.name, f"after its build, {failure.reason}", "build") from None


def check_folder_size(bot: Bot) -> None:
    """Raise BotFailure if the bot's folder, with its caches, holds more than a build may put there."""
    walk = Walk(bot, follow_links=False, most_files=_BUILD_ALLOWANCE * MOST_FILES)
    files = walk.files(Path(bot.dir), os.path.islink)
    _require_size(bot, files, _BUILD_ALLOWANCE * bot.limits.size, "its folder holds")


def by_name(bot: Bot, files: Iterable[Path]) -> Files:
    """Return files by their names from the bot's folder, in order of name."""

    def name(file: Path) -> str:
        try:
            return Path(os.path.relpath(file, bot.dir)).as_posix()
        except ValueError:  # It is on another of Windows's drives.
            return f"../{file.name}"

    return dict(sorted((name(file), file) for file in files))


def _manifest(bot: Bot, trust: Trust, walk: Walk, through_a_link: int | None) -> Manifest:
    if not bot.dir:
        return Manifest({}, {}, {}, {}, {}, [], False)
    folder, is_strange = Path(bot.dir), trust != "own" and bot.owns_dir
    skip = references.no_part_of(bot)
    inside = set(walk.files(folder, skip, through_a_link=through_a_link)) if bot.owns_dir else set()
    listed = references.listed(bot, walk)
    found = inside | (_strangers_extras if is_strange else _own_extras)(bot, trust, listed, walk)
    found -= {path for path in found if path.name.lower() in kinds.BOT_FILES and path.parent == folder}
    links = {path for path in found if is_strange and folder in path.parents and os.path.islink(path)}
    files = set(filter(os.path.isfile, found - links))
    unused = _unused_output(bot, files)
    files -= unused

    # A stranger's patterns could be made to match for hours, and such a bot is never built in place.
    ignored = kinds.ignored_by_git(folder) if bot.build and trust == "own" else lambda path: False
    products = _products(bot, files - listed, ignored) if bot.build else set()
    if bot.files:
        code = (listed - unused) | ({Path(bot.script)} if bot.script else set())
    else:
        code = references.named(bot)
        code |= set() if is_strange else references.modules(bot, code)
        code |= {file for file in (inside & files) - products if _is_own_source(bot, file)}
    if is_strange:
        code = {
            file for file in code - links if folder not in file.parents or _is_plainly_inside(folder, file)
        }
    sources = (code & files) - products
    return Manifest(
        sources=by_name(bot, sources),
        data=by_name(bot, files - sources - products),
        products=by_name(bot, products),
        tools=by_name(bot, code - sources),
        links=by_name(bot, links),
        folders=sorted(walk.leaves),
        is_strange=is_strange,
    )


def _own_extras(bot: Bot, trust: Trust, listed: set[Path], walk: Walk) -> set[Path]:
    """Return the files that a bot's settings name, with the modules and the data that these use."""
    found = references.needed(bot) | listed
    if trust != "sandboxed":
        found |= references.modules(bot, found)
        found |= references.mentioned(bot, found, walk)
    return found


def _strangers_extras(bot: Bot, trust: Trust, listed: set[Path], walk: Walk) -> set[Path]:
    """Return what a stranger's settings name, without following a link, and its virtualenv."""
    folder, needed = Path(bot.dir), references.needed(bot)
    # Only the organiser can name a file outside the entry's folder.
    outside = {path for path in needed if folder not in path.parents}
    if trust == "sandboxed":
        found = {path for path in outside if str(path) == bot.script}
    else:
        found = outside | references.modules(bot, outside)
    found |= {path for path in needed | listed if _is_plainly_inside(folder, path)}
    for word in filter(None, (bot.python, *bot.command)):
        environment = kinds.virtualenv_of(references.path_of(bot, word))
        if environment and _is_plainly_inside(folder, environment / "pyvenv.cfg"):
            found.update(walk.files(environment, lambda path: path.name == "__pycache__"))
    return found


def _unused_output(bot: Bot, files: set[Path]) -> set[Path]:
    """Return the exports and the redirected output of tourney, but for those that the bot reads by name."""
    sources = set(filter(kinds.is_source, files))
    output = {file for file in files - sources if is_redirected_output(file) or is_export(file)}
    return {file for file in output if is_being_printed_to(file) or not references.names(bot, sources, file)}


def _products(bot: Bot, files: set[Path], ignored: Skip) -> set[Path]:
    """Return the files that a build in place seems to have left among the sources.

    Data that git ignores is not among them, since large weights often are ignored.
    """
    commanded = references.argument_paths(bot) if any(map(kinds.needs_compiling, files)) else []
    return {
        file
        for file in files
        if kinds.is_by_product(file)
        or (file in commanded and kinds.is_binary(file))
        or (ignored(file) and (kinds.is_source(file) or kinds.is_binary(file)))
    }


def _is_own_source(bot: Bot, file: Path) -> bool:
    """Tell whether a file in the bot's folder is its code, and not a library's or a training run's."""
    if not (kinds.is_source(file) or (kinds.is_compiled(file) and not bot.build)):
        return False
    return not any(
        part[0] == "." or part in ("node_modules", "runs") for part in file.relative_to(bot.dir).parts
    )


def _is_plainly_inside(folder: Path, path: Path) -> bool:
    """Tell whether the way from the folder to the path passes through no link."""
    if folder not in path.parents:
        return False
    return Path(os.path.realpath(path.parent)) == os.path.realpath(folder) / path.parent.relative_to(folder)


def _require_size(bot: Bot, files: Iterable[Path], most: int, subject: str) -> None:
    size = 0
    for file in files:
        with suppress(OSError):
            size += os.path.getsize(file)
    if size > most:
        limit = "`limits.size`" if most == bot.limits.size else f"{_BUILD_ALLOWANCE} times `limits.size`"
        raise BotFailure(bot.name, f"{subject} {size / 1e6:,.6g} MB, more than {limit}, {most / 1e6:,g} MB.")
