"""Keeps a league's site fresh for the commands that play it: `league play --site` and `serve`."""

from functools import partial
from pathlib import Path

from tourney.league.beside_play import keep_site_fresh
from tourney.process.side_process import SideProcess
from tourney.store import RunReader
from tourney.web.single_file import Room
from tourney.web.site import Site

# A ladder's pages are written again and again, so they hold less than those of `report --site`.
_MEGABYTES, _REPLAYS, _MOST_REVIEWED = 0.15, 20, 20


def league_site(league: Path, folder: Path, served_at: str = "") -> Site:
    return Site(league, folder, Room(_MEGABYTES, _REPLAYS), _MOST_REVIEWED, served_at)


def start_site(league: RunReader, folder: Path, served_at: str = "") -> tuple[Site, SideProcess]:
    """Write the addresses and the seeds now, and start the process that writes the pages."""
    site = league_site(league.path, folder, served_at)
    site.begin()
    return site, SideProcess(partial(keep_site_fresh, site, league.config.games))
