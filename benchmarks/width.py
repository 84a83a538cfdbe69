"""Compares the CPU time of using a folder with that of using one which is ten times as large.

python -m benchmarks.width [contest] [ladder] [site] [run] [league] [--scale 1]

contest  6 and 60 entrants with 6 matches each, played for real
ladder   as many, in a league
site     2 and 20 entrants with 100 matches each of Balloon Cup, by random moves
run      10,000 and 100,000 made-up results of 20 bots
league   as many, of 200 versions

Commands are whole processes. Python calls are timed in this process, after its imports. A page is timed in
Chromium until it is painted, with its server. Every line starts with an empty cache of reviews.
"""

import argparse
import os
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from playwright.sync_api import Page

from benchmarks import large_league, large_run
from benchmarks.first_loads import chromium, load, load_served, load_viewed
from benchmarks.measuring import TOURNEY, cpu_timed, scratch, timed
from tourney import open_run
from tourney._files import data_home
from tourney.cli.league_site import league_site
from tourney.config import game_entry
from tourney.config.model import Bot, Config
from tourney.model import Fixture
from tourney.store import RunReader, RunWriter

Measurements = Iterator[tuple[str, Callable[[], float]]]

_ENTRANTS, _MATCHES = 6, 10_000
_SITE_ENTRANTS, _MATCHES_OF_AN_ENTRANT = 2, 100
_CONTEST = "contest: true\ngames: balloon-cup\nbots: [entries/*]\n"
_REPLAY = "main:has(.ratings) .table > *"  # Behind a replay, the overview loads too.
_READING = [
    "ratings RUN",
    "grades RUN",
    "matches RUN --format csv",
    "matches RUN --bot BOT --lost --limit 50",
    "log RUN 1",
    "export RUN --limit 50",
]
_OF_REAL_RECORDS = [
    "profile RUN --bot BOT",
    "matches RUN --sort mistake",
    "export RUN --per move --cost",
    "export RUN --per move --format npz --out moves.npz",
    "analyse RUN:1:5",
    "report RUN --bot BOT --replays 0.02",
    "publish RUN published",
    "verify RUN",
]
_OF_A_LEAGUE = [
    "league add RUN first --no-play",
    "league add RUN second --max-matches 2",
    "league play RUN --matches 2",
    "league retire RUN first",
]
_OF_A_LADDER = ["void RUN 1 -m why", "ban RUN BOT -m why", "address RUN BOT --replace"]


def write_bot(folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / "bot.yaml").write_text("protocol: stdio\ncommand: sh bot.sh\n")
    (folder / "bot.sh").write_text(f"# {folder.name}\nwhile read -r line; do echo 0; done\n")


def write_contest(home: Path, size: int, schedule: str) -> None:
    for number in range(_ENTRANTS * size):
        write_bot(home / "entries" / f"entry-{number}")
    (home / "contest.yaml").write_text(f"{_CONTEST}schedule: {schedule}\n")


def build_contest(home: Path, size: int) -> Path:
    write_contest(home, size, "{sample: {matches_per_bot: 6}}")
    timed([*TOURNEY, "run", "contest.yaml", "--out", "run"], home)
    return home / "run"


def build_ladder(home: Path, size: int) -> Path:
    write_contest(home, size, "adaptive")
    timed([*TOURNEY, "league", "new", "ladder", "--config", "contest.yaml"], home)
    timed([*TOURNEY, "league", "play", "ladder", "--matches", 3 * _ENTRANTS * size], home)
    return home / "ladder"


def build_site(home: Path, size: int) -> Path:
    entry, entrants = game_entry("balloon-cup"), _SITE_ENTRANTS * size
    bots = tuple(Bot(f"entry-{number}", remote=True, games=(entry.name,)) for number in range(entrants))
    config, matches = Config("site", (entry,), bots, seed=1), entrants * _MATCHES_OF_AN_ENTRANT // 2
    with RunWriter.create(home / "run", config, {}, matches, remember=False) as writer:
        for deal in range(matches):
            lap, first = divmod(deal, entrants)
            seats = first, (first + 1 + lap % (entrants - 1)) % entrants
            writer.add([large_run.real_match(config, Fixture(deal + 1, 0, deal, seats))])
    return home / "run"


def build_run(home: Path, size: int) -> Path:
    large_run.build(home / "run", _MATCHES * size)
    return home / "run"


def build_league(home: Path, size: int) -> Path:
    large_league.build(home / "league", home / "same", _MATCHES * size)
    return home / "league"


def cpu_of(call: Callable[[], object]) -> float:
    before = time.process_time() + sum(os.times()[2:4])
    call()
    return time.process_time() + sum(os.times()[2:4]) - before


def first_bot(folder: Path) -> str:
    with RunReader(folder) as reader:
        return reader.config.bots[reader.result(1).bots[0]].name


def commands(folder: Path, *lines: str) -> Measurements:
    for line in lines:
        words = line.replace("RUN", folder.name).replace("BOT", first_bot(folder)).split()
        yield line, partial(cpu_timed, [*TOURNEY, *words], folder.parent)


def reading(folder: Path, page: Page) -> Measurements:
    yield from commands(folder, *_READING)
    calls: dict[str, Callable[[], object]] = {
        "Run.complete": lambda: open_run(folder).complete,
        "Run.summary()": lambda: open_run(folder).summary(),
        "Run.matches()": lambda: open_run(folder).matches(),
        "Run.records(), 50": lambda: list(islice(open_run(folder).records(), 50)),
        "Run.moves(), 500": lambda: list(islice(open_run(folder).moves(), 500)),
        "Run.view()": lambda: open_run(folder).view(1, 5),
    }
    for name, call in calls.items():
        yield name, partial(cpu_of, call)
    yield "page: view", partial(load_viewed, page, folder, "", "#home:has(.ratings) #match-list table")
    yield "page: view, a replay", partial(load_viewed, page, folder, "#match=1", _REPLAY)
    yield from commands(folder, "report RUN --replays 0.02")
    yield "page: report", partial(load, page, (folder / "report.html").as_uri())


def of_a_contest(folder: Path, page: Page) -> Measurements:
    yield from reading(folder, page)
    yield from commands(folder, *_OF_REAL_RECORDS)
    profile = f"profile?bot={first_bot(folder)}"
    yield "page: view, a profile", partial(load_viewed, page, folder, profile, ".finding")
    yield from of_a_site(folder, page)


def of_a_site(folder: Path, page: Page) -> Measurements:
    site = folder.parent / "site"
    yield from commands(folder, "report RUN --site site")
    yield "page: report --site, public", partial(load, page, (site / "index.html").as_uri())
    yield "page: report --site, private", lambda: load(page, (site / private_page(site)).as_uri())


def of_a_league(folder: Path, page: Page) -> Measurements:
    yield from reading(folder, page)
    yield from changing(folder)


def of_a_ladder(folder: Path, page: Page) -> Measurements:
    site = folder.parent / "site"
    yield from commands(folder, "league new again --config contest.yaml")
    yield "serve: writing every page", partial(cpu_of, league_site(folder, site, "http://localhost/").write)
    yield "page: serve, public", partial(load_served, page, folder, site, "")
    yield "page: serve, private", lambda: load_served(page, folder, site, private_page(site))
    yield from changing(folder)
    yield from commands(folder, *_OF_A_LADDER)


def changing(league: Path) -> Measurements:
    for name in ("first", "second"):
        write_bot(league.parent / name)
    yield from commands(league, *_OF_A_LEAGUE)


def private_page(site: Path) -> str:
    return f"private/{max(site.glob('private/*.html'), key=lambda file: file.stat().st_size).name}"


_KINDS = {
    "contest": (build_contest, of_a_contest),
    "ladder": (build_ladder, of_a_ladder),
    "site": (build_site, of_a_site),
    "run": (build_run, reading),
    "league": (build_league, of_a_league),
}


def with_empty_cache(measure: Callable[[], float]) -> float:
    shutil.rmtree(data_home() / "reviews", ignore_errors=True)
    return measure()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", default=list(_KINDS), help="of folder")
    parser.add_argument("--scale", type=int, default=1, help="makes both sizes so many times larger")
    given = parser.parse_args()
    for kind in given.kinds:
        build, measurements = _KINDS[kind]
        with scratch() as small_home, scratch() as large_home, chromium() as page:
            os.environ["XDG_DATA_HOME"] = str(small_home / "data")
            small, large = build(small_home, given.scale), build(large_home, 10 * given.scale)
            load_viewed(page, small, "#match=1", _REPLAY)  # This pays for the imports.
            for (name, first), (_, second) in zip(
                measurements(small, page), measurements(large, page), strict=True
            ):
                less, more = with_empty_cache(first), with_empty_cache(second)
                print(f"{kind:8}{name:52}{less:7.2f}{more:7.2f} s {more / less:5.1f} times", flush=True)


if __name__ == "__main__":
    main()
