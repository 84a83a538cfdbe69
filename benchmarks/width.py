"""Compares the CPU time of reading a folder with that of reading one which is ten times as large.

python -m benchmarks.width [contest] [run] [league] [--scale 1]

The contest is played for real, and grows in entrants and matches. The run and the league have made-up
results, and grow in matches. Commands are whole processes. Python calls and served pages are timed in this
process, after its imports. Every line starts with an empty cache of reviews.
"""

import argparse
import os
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks import large_league, large_run
from benchmarks.measuring import TOURNEY, cpu_timed, scratch, timed
from tourney import open_run
from tourney._files import data_home
from tourney.store import RunReader
from tourney.web.live import LiveRun

_ENTRANTS, _MATCHES = 6, 10_000
_CONTEST = "{contest: true, games: pickomino, bots: [entries/*], schedule: {sample: {matches_per_bot: 6}}}"
_COMMANDS = [
    "ratings RUN",
    "grades RUN",
    "matches RUN --format csv",
    "matches RUN --bot BOT --lost --limit 50",
    "log RUN 1",
    "profile RUN --bot BOT",
    "report RUN --replays 0.02",
    "export RUN --limit 50",
]
_OF_REAL_RECORDS = [
    "matches RUN --sort mistake",
    "export RUN --per move --cost",
    "export RUN --per move --format npz --out moves.npz",
    "analyse RUN:1:5",
    "report RUN --bot BOT --replays 0.02",
    "report RUN --site site --replays 0.02",
    "publish RUN published",
    "verify RUN",
]


def build_contest(home: Path, size: int) -> Path:
    for number in range(_ENTRANTS * size):
        (folder := home / "entries" / f"entry-{number}").mkdir(parents=True)
        (folder / "bot.yaml").write_text("protocol: stdio\ncommand: sh bot.sh\n")
        (folder / "bot.sh").write_text(f"# Entry {number}\nwhile read -r line; do echo 0; done\n")
    (home / "contest.yaml").write_text(_CONTEST)
    timed([*TOURNEY, "run", "contest.yaml", "--out", "run"], home)
    return home / "run"


def build_run(home: Path, size: int) -> Path:
    large_run.build(home / "run", _MATCHES * size)
    return home / "run"


def build_league(home: Path, size: int) -> Path:
    large_league.build(home / "league", home / "same", _MATCHES * size)
    return home / "league"


_BUILDERS = {"contest": build_contest, "run": build_run, "league": build_league}


def first_load(folder: Path, *requests: str, **query: str) -> None:
    """Answer what a page of `tourney view` asks for as it opens."""
    with RunReader(folder) as reader:
        routes = LiveRun(reader).routes()
        for request in requests:
            routes[f"GET {request}"](query)


def cpu_of(call: Callable[[], object]) -> float:
    before = time.process_time() + sum(os.times()[2:4])
    call()
    return time.process_time() + sum(os.times()[2:4]) - before


def measurements(kind: str, folder: Path) -> Iterator[tuple[str, Callable[[], float]]]:
    with RunReader(folder) as reader:
        bot = reader.config.bots[reader.result(1).bots[0]].name
    for line in _COMMANDS + (_OF_REAL_RECORDS if kind == "contest" else []):
        words = line.replace("RUN", folder.name).replace("BOT", bot).split()
        yield line, partial(cpu_timed, [*TOURNEY, *words], folder.parent)
    calls: dict[str, Callable[[], object]] = {
        "Run.complete": lambda: open_run(folder).complete,
        "Run.summary()": lambda: open_run(folder).summary(),
        "Run.matches()": lambda: open_run(folder).matches(),
        "Run.records(), 50": lambda: list(islice(open_run(folder).records(), 50)),
        "Run.moves(), 500": lambda: list(islice(open_run(folder).moves(), 500)),
        "Run.view()": lambda: open_run(folder).view(1, 5),
        "view: overview": partial(first_load, folder, "/", "/data/overview"),
        "view: matches": partial(first_load, folder, "/", "/data/matches", bot=bot, only="lost"),
        "view: replay": partial(first_load, folder, "/", "/data/replay", id="1"),
        "view: profile": partial(first_load, folder, "/profile", bot=bot),
    }
    for name, call in calls.items():
        yield name, partial(cpu_of, call)


def with_empty_cache(measure: Callable[[], float]) -> float:
    shutil.rmtree(data_home() / "reviews", ignore_errors=True)
    return measure()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", default=list(_BUILDERS), help="of folder")
    parser.add_argument("--scale", type=int, default=1, help="makes both sizes so many times larger")
    given = parser.parse_args()
    for kind in given.kinds:
        with scratch() as small_home, scratch() as large_home:
            os.environ["XDG_DATA_HOME"] = str(small_home / "data")
            small = _BUILDERS[kind](small_home, given.scale)
            large = _BUILDERS[kind](large_home, 10 * given.scale)
            first_load(small, "/", "/data/overview", "/data/replay", id="1")  # This pays for the imports.
            for (name, first), (_, second) in zip(
                measurements(kind, small), measurements(kind, large), strict=True
            ):
                if kind == "run" and "profile" in name:
                    continue  # A profile tells records apart by their ids, and the made-up ones share one.
                less, more = with_empty_cache(first), with_empty_cache(second)
                print(f"{kind:8}{name:52}{less:7.2f}{more:7.2f} s {more / less:5.1f} times", flush=True)


if __name__ == "__main__":
    main()
