"""Reads the bots and games that a command names in its arguments."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from tourney._errors import InputError
from tourney._values import BadValue, quoted
from tourney.config.field_types import WrittenStart, read_params, read_path, read_start
from tourney.config.forms import ConfigForm, ListedBotForm
from tourney.config.game_entries import changed_entry, entries_called, game_entry
from tourney.config.model import Bot, Config, GameEntry, Limits
from tourney.config.names import first_free, folded
from tourney.config.places import Place, read_python
from tourney.config.reader import Source, read_form, with_seed, without_bots
from tourney.engine import registry
from tourney.engine.registry import NAMES
from tourney.intake.bot_list import single_bot
from tourney.intake.bots import Context, Layer, existing_folder, resolve_bot
from tourney.intake.loading import with_bots, with_listen
from tourney.intake.starts import read_positions, refuse_hidden_starts, with_positions, with_start


class Overrides(TypedDict, total=False):
    """What a command's options put on top of its config."""

    game: str | None
    players: int | None
    rules: Mapping[str, object] | None
    start: object
    """The value of --start, written as for a game entry's `start`."""
    seed: int | None
    workers: int | str | None
    sandbox: bool | None


def bots_from_arguments(
    arguments: Sequence[str], games: Sequence[GameEntry], limits: Limits, *, sandbox: bool | None = None
) -> tuple[Bot, ...]:
    """Return a bot for each house bot's name, Python file or folder. `sandbox=False` lifts their sandbox."""
    bots = [_bot(argument, Context(games, limits)) for argument in arguments]
    return _told_apart([replace(bot, sandbox=False) if sandbox is False else bot for bot in bots], arguments)


def bot_from_argument(argument: str, config: Config) -> Bot:
    """Return the bot as it would play in that config. In a contest its bot.yaml is not trusted."""
    return _bot(argument, Context.of(config))


def load_for_duel(
    source: Source | None,
    arguments: Sequence[str],
    *,
    params: Mapping[str, object] | None = None,
    **given: Unpack[Overrides],
) -> Config:
    """Return a config of one game entry and a bot for each argument, with the other settings of `source`.

    The source needs no games or bots. `game` may name one of its entries, and an argument one of its bots.
    `players` and `rules` override the entry's, and `params` those of the first bot.
    """
    source = {"name": "duel"} if source is None else source
    form, place = read_form(source, given.get("seed"), given.get("workers"), ConfigForm, given.get("sandbox"))
    config = without_bots(form, place)
    entry = _started_entry(config.games, form, place, given)
    offered = {other.name: other for other in (*config.games, entry)}
    config = with_bots(replace(config, games=tuple(offered.values())), form, place)

    listed = {folded(bot.name): bot for bot in config.bots}
    context = replace(Context.of(config), games=[entry])
    bots = [listed.get(folded(argument)) or _bot(argument, context) for argument in arguments]
    for bot in bots:
        if entry.name not in bot.games:
            raise place.error(
                f"{quoted(bot.name)} does not play {quoted(entry.name)}. Add it to its `games`."
            )
    bots = [replace(bot, games=(entry.name,)) for bot in bots]
    bots[0] = with_params(bots[0], params or {})
    config = replace(config, games=(entry,), bots=_told_apart(bots, arguments), left_out=())
    config = with_seed(with_listen(config), form.seed, place)
    refuse_hidden_starts(config)
    return config


def entry_from_arguments(
    game: str | None, players: int | None, rules: Mapping[str, object], start: object
) -> GameEntry:
    """Return the entry for a command's game and --start. A position gives whatever else is left out."""
    written, place = _start_argument(start)
    if not isinstance(written, tuple):
        return with_start(_chosen_entry((), game, players, rules), written, place)
    named = None if game is None else game_entry(game)
    positions = read_positions(written, place.folder, registry.of(named) if named else None)
    own = next(iter(positions.values())).entry
    if named and named.game != own.game:
        return with_positions(named, positions)
    return with_positions(
        changed_entry(replace(own, game_hash=(named or own).game_hash), players, rules), positions
    )


def with_params(bot: Bot, params: Mapping[str, object]) -> Bot:
    """Return the bot with these params on top of its own."""
    if not params:
        return bot
    if bot.remote:
        raise InputError(f"{quoted(bot.name)} is remote, so tourney cannot give it params.")
    place = read_python({**bot.params, **params}, "params")
    try:
        merged = read_params(place.value)
    except BadValue as error:
        raise place.error(str(error), *error.steps) from None
    overrides = dict.fromkeys([*bot.overrides, *(f"params.{name}" for name in params)])
    return replace(bot, params=merged, overrides=tuple(overrides))


def read_again(bot: Bot, config: Config) -> Bot:
    """Return a stored bot as its bot.yaml describes it now. What overrode that file still does."""
    if not (bot.owns_dir and bot.source):
        return bot
    given: dict[str, Any] = {"params": {}, "env": {}, "limits": {}}
    for key, _, inner in (override.partition(".") for override in bot.overrides):
        if inner:
            given[key][inner] = getattr(bot.limits, inner) if key == "limits" else getattr(bot, key)[inner]
        elif hasattr(bot, key):
            given[key] = getattr(bot, key)
    limits = given.pop("limits")
    given |= {"name": bot.name, "games": list(bot.games)}
    form = ListedBotForm.model_construct(**given)
    place = Place(Path(bot.source))
    context = Context.of(config)
    fresh = resolve_bot(Layer(form, place), existing_folder(bot.source, place), context)
    fresh = replace(fresh, overrides=bot.overrides, sandbox=fresh.sandbox or bot.sandbox)
    return replace(fresh, limits=replace(fresh.limits, **limits))


def _started_entry(
    entries: Sequence[GameEntry], form: ConfigForm, place: Place, given: Overrides
) -> GameEntry:
    game, players, rules = given.get("game"), given.get("players"), given.get("rules") or {}
    if not (entries if game is None else entries_called(game, entries)):
        return entry_from_arguments(game, players, rules, given.get("start"))
    entry = _chosen_entry(entries, game, players, rules)
    if given.get("start") is not None:
        return with_start(entry, *_start_argument(given["start"]))
    index = [each.name for each in entries].index(entry.name)
    return with_start(entry, form.games[index].start, place / "games" / index / "start")


def _start_argument(start: object) -> tuple[WrittenStart | None, Place]:
    place = read_python(start, "--start")
    try:
        return None if start is None else read_start(place.value), place
    except BadValue as error:
        raise place.error(str(error), *error.steps) from None


def _chosen_entry(
    entries: Sequence[GameEntry], game: str | None, players: int | None, rules: Mapping[str, object]
) -> GameEntry:
    called = entries if game is None else entries_called(game, entries)
    if game is not None:
        if not called:
            return game_entry(game, players, rules)
        called = [entry for entry in called if folded(entry.name) == folded(game)] or called
    if len(called) != 1:
        choices = ", ".join([entry.name for entry in called] or [*NAMES, "or a game's Python file"])
        raise InputError(f"Say which game to play, with --game: {choices}.")
    (entry,) = called
    return changed_entry(entry, players, rules)


def _bot(argument: str, context: Context) -> Bot:
    place = Place(Path.cwd())
    try:
        return single_bot(read_path(argument), place, context)
    except BadValue as error:
        raise place.error(str(error)) from None


def _told_apart(bots: Sequence[Bot], arguments: Sequence[str]) -> tuple[Bot, ...]:
    """Rename bots that share a name after their paths. A bot that is given twice gets a number."""
    paths = [Path(argument).as_posix() for argument in arguments]
    sources = Counter(
        name for name, _ in {(folded(bot.name), path) for bot, path in zip(bots, paths, strict=True)}
    )
    named: dict[str, Bot] = {}
    for bot, path in zip(bots, paths, strict=True):
        wanted = path if sources[folded(bot.name)] > 1 else bot.name
        name = first_free([wanted], named)
        named[folded(name)] = replace(bot, name=name)
    return tuple(named.values())
