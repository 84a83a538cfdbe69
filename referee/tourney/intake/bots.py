"""Makes one bot from the keys that a config gives it and those of its folder's bot.yaml."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from tourney._text import did_you_mean, spelt_like, unknown
from tourney._values import quoted
from tourney.config import contest, paths
from tourney.config.forms import HOUSE_BOTS, BotForm
from tourney.config.game_entries import entries_called, house_bots
from tourney.config.model import INSTALL, LIBRARIES, Bot, Config, GameEntry, Limits, Person
from tourney.config.names import name_of
from tourney.config.places import Place, short_path
from tourney.config.yaml_file import read_file
from tourney.engine import registry as games
from tourney.intake.archives import is_archive
from tourney.intake.finding import bot_in
from tourney.intake.sandboxed_copies import lies_in_sandboxed_copy
from tourney.intake.unpacked import is_unpacked

_KINDS = ("house", "script", "command", "remote")
# These keys of a bot need more than copying. Any other reaches the `Bot` field of its name as it is.
_RESOLVED = {
    *_KINDS,
    "name",
    "dir",
    "python",
    "build",
    "files",
    "env",
    "params",
    "games",
    "limits",
    "sandbox",
}
_KEYS_REFUSED_BY_KIND = {
    "house": ("dir", "python", "build", "files"),
    "remote": ("dir", "python", "build", "files", "env", "params", "sandbox"),
    "command": ("python",),
    "script": (),
}


class Layer(NamedTuple):
    """The keys of a bot from one file: its bot.yaml, or the config, whose keys win."""

    form: BotForm
    place: Place

    def kind(self) -> str | None:
        """Return the key that says how the bot is run."""
        kinds = [kind for kind in _KINDS if getattr(self.form, kind)]
        if len(kinds) > 1:
            raise self.place.error(
                f"A bot cannot have both `{kinds[0]}` and `{kinds[1]}`. Remove one.", kinds[1]
            )
        for kind in kinds:
            for key in _KEYS_REFUSED_BY_KIND[kind]:
                if key in self.form.given:
                    raise self.place.error(f"`{key}` does nothing for a bot with `{kind}`. Remove it.", key)
        return kinds[0] if kinds else None


@dataclass(frozen=True)
class Context:
    """The settings of a tournament that bear on each of its bots."""

    games: Sequence[GameEntry]
    limits: Limits
    bots_are_entries: bool = False
    build_network: bool = False
    sandbox: bool = False
    """Whether every bot is sandboxed."""
    home: Path | None = None
    """Where entries are unpacked; by default beside the config."""
    is_league: bool = False
    """Whether the config is a league's, whose patterns may match nothing yet."""
    waits: bool = False
    """Whether to pass over a pattern's matches that may still be being copied."""
    entrants: Mapping[str, str] = field(default_factory=dict)
    """In a league, the name that each sender has so far."""
    roster: Sequence[Person] = ()
    deadline: str = ""

    @classmethod
    def of(cls, config: Config) -> Self:
        return cls(
            config.games,
            config.limits,
            config.policy.bots_are_entries,
            config.build_network,
            config.sandbox,
            roster=config.roster,
            deadline=config.deadline,
        )


def resolve_bot(listed: Layer, folder: Path | None, context: Context, *, is_match: bool = False) -> Bot:
    """Make a listed bot. `folder` is its own, if it has one; `is_match` says that a pattern found it."""
    return _Resolver(listed, folder, context, is_match).bot()


class _Resolver:
    def __init__(self, listed: Layer, folder: Path | None, context: Context, is_match: bool) -> None:
        self._listed = listed
        self._folder = folder
        self._context = context
        self._is_match = is_match
        self._warnings: list[str] = []
        self._own = self._read_bot_file(folder) if folder else None
        self._layers = [self._own, listed] if self._own else [listed]

    def _read_bot_file(self, folder: Path) -> Layer | None:
        if (file := paths.bot_file_in(folder)) is None:
            return None
        if self._context.bots_are_entries:
            contest.require_inside(file, folder, self._listed.place)
        # Opening a named pipe would wait for ever.
        if not paths.is_file(file):
            raise self._listed.place.error(f"{short_path(file)} is not a plain file. Replace it with one.")
        place = read_file(file)
        if self._context.bots_are_entries:
            self._warnings += contest.drop_unknown_keys(place)
        form = BotForm.read(place)
        if self._context.bots_are_entries:
            contest.check_keys(form, place, folder)
        return Layer(form, place)

    def _top(self, key: str) -> Layer:
        """Return the layer whose value for the key counts."""
        giving = [layer for layer in self._layers if key in layer.form.given]
        return giving[-1] if giving else self._listed

    def _merged(self, key: str) -> dict[str, Any]:
        return {name: value for layer in self._layers for name, value in getattr(layer.form, key).items()}

    def bot(self) -> Bot:
        bot = self._with_requirements(replace(self._runnable(), env=self._merged("env")))
        given = {key: value for layer in self._layers for key, value in layer.form.given_for(Bot).items()}
        if given.get("protocol") == "stdio" and (bot.house or bot.remote):
            cause = "A house bot or a remote bot talks gRPC, so `protocol` does nothing for it."
            raise self._top("protocol").place.error(f"{cause} Remove it.", "protocol")
        bot = replace(
            bot,
            name=self._name(bot),
            params=self._merged("params"),
            games=self._played_by_house_bot(bot.house) if bot.house else self._games(),
            limits=self._limits(),
            **{key: value for key, value in given.items() if key not in _RESOLVED},
            source=str(self._folder or bot.script or ""),
            overrides=self._overrides(),
            is_match=self._is_match,
            warnings=tuple(self._warnings),
        )
        return self._with_sandbox(bot)

    def _with_sandbox(self, bot: Bot) -> Bot:
        """Return the bot, marked for the sandbox if it belongs there. Its own bot.yaml cannot lift that."""
        wanted, own = self._listed.form.sandbox, self._own
        if wanted is False and self._context.sandbox:
            raise self._listed.place.error("This config sandboxes every bot. Remove the key here.", "sandbox")
        if wanted is False or not bot.dir:
            return replace(bot, sandbox=bool(wanted))
        asks = not self._context.bots_are_entries and (
            bool(own and own.form.sandbox) or lies_in_sandboxed_copy(bot)
        )
        if not (asks or wanted or self._context.sandbox):
            return bot
        if own and self._folder:
            # The sandbox shows the bot's folder and its script, so its bot.yaml must not choose others.
            contest.require_inside(Path(bot.dir), self._folder, own.place / "dir")
            if bot.script and self._top("script") is own:
                contest.require_inside(Path(bot.script), self._folder, own.place / "script")
        # As in its contest, a copy must not get a batch of matches played again by crashing.
        return replace(bot, sandbox=True, limits=replace(bot.limits, open_matches=1) if asks else bot.limits)

    def _with_requirements(self, bot: Bot) -> Bot:
        """Add the step that installs an entry's requirements, unless it has its own build or Python."""
        is_plain = (
            self._context.bots_are_entries and bot.owns_dir and bot.script and not (bot.build or bot.python)
        )
        if not (is_plain and paths.file_in(Path(bot.dir), INSTALL[-1])):
            return bot
        if not self._context.build_network:
            self._warnings.append(
                f"{INSTALL[-1]} is not installed, as the contest lacks `build_network: true`."
            )
            return bot
        path = os.pathsep.join(filter(None, [bot.env.get("PYTHONPATH"), LIBRARIES]))
        return replace(bot, build=(INSTALL,), env={**bot.env, "PYTHONPATH": path})

    def _overrides(self) -> tuple[str, ...]:
        form = self._listed.form
        inner = {"env": form.env, "params": form.params, "limits": form.limits.given}
        plain = [key for key in form.given if key not in inner]
        if self._lacks_the_patterns_script() and not (self._top("build").form.build and not self._own):
            plain.remove("script")
        return (*plain, *(f"{key}.{name}" for key, names in inner.items() for name in names))

    def _runnable(self) -> Bot:
        """Decide how the bot is run, from the last layer of settings that says so, or else from its files.

        The bot that is returned has only the fields that say how it is run.
        """
        deciding = [layer for layer in self._layers if layer.kind()]
        if not deciding or (deciding == [self._listed] and self._lacks_the_patterns_script()):
            deciding = self._by_its_files() or deciding
        if not deciding:
            lack = f"{short_path(self._folder)} has no bot.yaml that says" if self._folder else "Nothing says"
            place = self._layers[0].place
            keys = "`script` or `command`" if self._folder else "`script`, `command` or `house`"
            raise place.error(f"{lack} how to run this bot. Give it {keys}.")
        if len(deciding) > 1 and self._lacks_the_patterns_script():
            deciding.pop()
        form, place = layer = deciding[-1]
        if form.house:
            names = house_bots(self._context.games)
            if not (name := spelt_like(form.house, [*names, *HOUSE_BOTS])):
                raise place.error(unknown("house bot", form.house, names), "house")
            return Bot("", house=name)
        if form.remote:
            return Bot("", remote=True)

        folder = self._working_folder()
        steps = self._top("build").form.build
        script = self._script(layer, form.script, folder, is_built=bool(steps)) if form.script else None
        folder = folder or (script.parent if script else place.folder)
        return Bot(
            "",
            dir=str(folder),
            owns_dir=self._folder is not None,
            script=str(script) if script else None,
            python=self._python(folder, is_built=bool(steps)) if script else None,
            command=paths.native_words(form.command, folder, is_built=bool(steps)),
            build=tuple(paths.native_words(step, folder, is_built=True) for step in steps),
            files=tuple(pattern.replace("\\", "/") for pattern in self._top("files").form.files),
        )

    def _by_its_files(self) -> list[Layer]:
        """Return a layer that names the Python file of an entry that does not say how it is run."""
        folder = self._folder
        if (
            not folder
            or not (self._context.bots_are_entries or is_unpacked(folder))
            or self._top("build").form.build
        ):
            return []
        script = bot_in(folder)
        is_script = script and not (paths.is_folder(script) or is_archive(script))
        return [Layer(BotForm.model_construct(script=str(script)), Place(folder))] if is_script else []

    def _lacks_the_patterns_script(self) -> bool:
        """Tell whether a matched folder lacks the pattern's script. It then runs as its bot.yaml says."""
        script = self._listed.form.script
        return bool(self._is_match and self._folder and script and not paths.existing(script, [self._folder]))

    def _working_folder(self) -> Path | None:
        if self._own and self._own.form.dir:
            return existing_folder(self._own.form.dir, self._own.place / "dir")
        return self._folder

    def _script(self, layer: Layer, written: str, folder: Path | None, *, is_built: bool) -> Path:
        place = layer.place / "script"
        is_in_each_folder = self._is_match and layer is self._listed
        starts = [folder or place.folder] + ([] if is_in_each_folder else [place.folder])
        found = paths.existing(written, starts)
        if len(found) > 1:
            choices = " or ".join(map(short_path, found))
            fix = (
                f"Write {os.path.relpath(found[0], place.folder)} or {os.path.relpath(found[1], starts[0])}."
            )
            raise place.error(f"{quoted(written)} could be {choices}. {fix}")
        script = found[0] if found else paths.located(written, starts[0])
        if (
            self._context.bots_are_entries
            and self._folder
            and (layer is self._own or script.is_relative_to(self._folder))
        ):
            contest.require_inside(script, self._folder, place)
        if paths.is_folder(script):
            raise place.error(f"{short_path(script)} is a folder. Name a Python file, or give it as `dir`.")
        if not paths.is_file(script) and (found or not is_built):
            raise place.error(f"There is no file {short_path(script)}.{paths.nearest_file(script)}")
        return script

    def _python(self, folder: Path, *, is_built: bool) -> str | None:
        form, place = layer = self._top("python")
        if form.python is None:
            return None
        python = paths.interpreter(form.python, [folder, place.folder])
        if python is None and is_built:
            python = paths.future_interpreter(form.python, folder)
        if python is None:
            cause = (
                f"{quoted(form.python)} is not a Python interpreter, a virtualenv or a program on the PATH."
            )
            raise place.error(
                f"{cause} Make the virtualenv, or remove the key to use tourney's own.", "python"
            )
        if (
            self._context.bots_are_entries
            and self._folder
            and (layer is self._own or python.is_relative_to(self._folder))
        ):
            contest.check_interpreter(python, self._folder, place / "python")
        return str(python)

    def _name(self, bot: Bot) -> str:
        may_name_itself = not (self._context.bots_are_entries or self._is_match)
        if name := (self._top("name") if may_name_itself else self._listed).form.name:
            return name
        if self._folder:
            return name_of(self._folder, is_file=False)
        if bot.script:
            return name_of(Path(bot.script), is_file=True)
        if bot.house:
            return bot.house
        raise self._listed.place.error("This bot has no file or folder to be named after. Give it a `name`.")

    def _games(self) -> tuple[str, ...]:
        entries = self._context.games
        form, place = self._top("games")
        if not form.games:
            return tuple(entry.name for entry in entries)
        played = {entry.name for word in form.games for entry in entries_called(word, entries)}
        known = dict.fromkeys([*(entry.name for entry in entries), *games.NAMES])
        for index, word in enumerate(form.games):
            # A name that is like no other may be that of a custom game, which the bot plays elsewhere.
            is_known = entries_called(word, entries) or spelt_like(word, games.NAMES)
            if not is_known and (did_you_mean(word, known) or (entries and not played)):
                raise place.error(unknown("game", word, known), "games", index)
        if not entries:
            return tuple(spelt_like(word, games.NAMES) or word for word in form.games)
        if not played:
            offered = ", ".join(entry.name for entry in entries)
            raise place.error(f"This bot plays none of: {offered}. Add one, or leave the bot out.", "games")
        return tuple(entry.name for entry in entries if entry.name in played)

    def _played_by_house_bot(self, name: str) -> tuple[str, ...]:
        """Return the games of a house bot, which by default are all those that have it."""
        wanted, (form, place) = self._games(), self._top("games")
        lacking = [e for e in self._context.games if e.name in wanted and name not in house_bots([e])]
        if lacking and (form.games or len(lacking) == len(wanted)):
            offered = ", ".join(house_bots(lacking[:1]))
            raise place.error(f"{lacking[0].game} has no house bot {quoted(name)}. It has: {offered}.")
        return tuple(entry for entry in wanted if all(entry != other.name for other in lacking))

    def _limits(self) -> Limits:
        limits = self._context.limits
        for layer in self._layers:
            wanted = replace(limits, **layer.form.limits.given)
            is_untrusted = self._context.bots_are_entries and layer is self._own
            limits = contest.lowered_only(limits, wanted) if is_untrusted else wanted
        return replace(limits, open_matches=1) if self._context.bots_are_entries else limits


def existing_folder(written: str, place: Place) -> Path:
    folder = paths.located(written, place.folder)
    if paths.is_file(folder):
        raise place.error(f"{short_path(folder)} is a file. Name a folder, or give it as `script`.")
    if not paths.is_folder(folder):
        raise place.error(f"There is no folder {short_path(folder)}.{paths.nearest_file(folder)}")
    return folder
