"""Finds the bots of a contest that play alike, and caches the finding until a bot or the positions change."""

from itertools import islice
from typing import TYPE_CHECKING

from tourney.botfiles.copies import Copies
from tourney.ratings.likeness import Likeness
from tourney.store import RunReader
from tourney.tools.folder_cache import FolderCache, key_of

if TYPE_CHECKING:
    from tourney.tools.same_positions import ProgressBar

_CACHE = "plays_like.json"
_MOST_MATCHES = 100


def plays_like(run: RunReader, progress: "ProgressBar") -> dict[str, Likeness]:
    """Return, by a playing version's name, the bot that it plays like, if there is one."""
    config, copies = run.config, Copies(run.path, run.config)
    if not config.policy.ranks_entrants:
        return {}
    # A build that was made outside the sandbox would have to be made again, perhaps while it is playing.
    newest = [config.bots[version] for version in run.catalogue.newest()]
    entries = [b for b in newest if b.dir and copies.has(b) and (config.sandboxes(b) or not b.build)]
    matches = [_first_sound_matches(run, game) for game in range(len(config.games))]
    cache = FolderCache(run.path / _CACHE, dict[str, Likeness])
    key = key_of([(bot.name, bot.version, bot.params, bot.games) for bot in entries], matches)
    if key not in cache.values:
        from tourney.tools.same_positions import alike_in  # It needs the games, which are slow to import.

        found: dict[str, Likeness] = {}
        for entry, ids in zip(config.games, matches, strict=True):
            if bots := [bot for bot in entries if entry.name in bot.games]:
                for name, likeness in alike_in(run, bots, ids, progress).items():
                    found[name] = max(likeness, found.get(name, likeness), key=lambda each: each.share)
        cache.values = {key: found}
        cache.save()
    return cache.values[key]


def _first_sound_matches(run: RunReader, game: int) -> list[int]:
    return list(islice((each.id for each in run.results(game=game) if not each.faults), _MOST_MATCHES))
