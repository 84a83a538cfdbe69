"""Reads the bots and games that a command names in its arguments."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tourney._errors import InputError
from tourney.config import values
from tourney.config.bot_list import single_bot
from tourney.config.bots import Setting
from tourney.config.game_entries import entries_called, game_entry
from tourney.config.loading import Source, read_form, with_bots, without_bots
from tourney.config.model import Bot, Config, GameEntry, Limits
from tourney.config.names import first_free, folded
from tourney.config.places import Place, Refusal, shown
from tourney.game._registry import NAMES


def bots_from_arguments(
    arguments: Sequence[str], games: Sequence[GameEntry], limits: Limits
) -> tuple[Bot, ...]:
    """A bot for each house bot's name, Python file or folder."""
    setting = Setting(games, limits)
    return _told_apart([_bot(argument, setting) for argument in arguments], arguments)


def load_for_duel(
    source: Source | None,
    arguments: Sequence[str],
    *,
    game: str | None = None,
    players: int | None = None,
    seed: int | None = None,
    workers: int | str | None = None,
) -> Config:
    """A config of one game entry and a bot for each argument, with the other settings of `source`.

    The source needs no games or bots. `game` may name one of its entries, and an argument one of its bots.
    """
    form, place = read_form({"name": "duel"} if source is None else source, seed, workers)
    config = without_bots(form, place)
    entry = _chosen_entry(config.games, game, players)
    offered = {other.name: other for other in (*config.games, entry)}
    config = with_bots(replace(config, games=tuple(offered.values())), form, place)

    listed = {folded(bot.name): bot for bot in config.bots}
    setting = Setting([entry], config.limits, config.contest)
    bots = [listed.get(folded(argument)) or _bot(argument, setting) for argument in arguments]
    for bot in bots:
        if entry.name not in bot.games:
            raise place.error(f"{shown(bot.name)} does not play {shown(entry.name)}. Add it to its `games`.")
    bots = [replace(bot, games=(entry.name,)) for bot in bots]
    return replace(config, games=(entry,), bots=_told_apart(bots, arguments), left_out=())


def _chosen_entry(entries: Sequence[GameEntry], game: str | None, players: int | None) -> GameEntry:
    called = entries if game is None else entries_called(game, entries)
    if game is not None:
        if not called:
            return game_entry(game, 2 if players is None else players)
        called = [entry for entry in called if folded(entry.name) == folded(game)] or called
    if len(called) != 1:
        choices = ", ".join([entry.name for entry in called] or NAMES)
        raise InputError(f"Say which game to play, with --game: {choices}.")
    (entry,) = called
    return (
        entry if players is None else replace(game_entry(entry.game, players, entry.rules), name=entry.name)
    )


def _bot(argument: str, setting: Setting) -> Bot:
    place = Place(Path.cwd())
    try:
        return single_bot(values.path(argument), place, setting)
    except Refusal as refusal:
        raise place.error(str(refusal)) from None


def _told_apart(bots: Sequence[Bot], arguments: Sequence[str]) -> tuple[Bot, ...]:
    """Bots of one name are called by their paths, and one that is given twice by a number too."""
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
