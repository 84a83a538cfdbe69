"""Measures tourney against its speed targets, each as a ratio to something measured beside it.

python -m benchmarks.speed [--fastchess PATH --random-mover PATH] [--rounds N] [--only NAME]...
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import NamedTuple

import tourney
from benchmarks import large_run
from benchmarks.bots import thinker
from benchmarks.measuring import BOTS, TOURNEY, cpu_timed, play, play_watched, prepare, scratch, timed, twins
from tourney.process.capacity import usable_cores

_MB = 1_000_000


class Line(NamedTuple):
    what: str
    value: float
    target: str
    figures: str


def throughput(home: Path, options: argparse.Namespace) -> Iterator[Line]:
    """Measure whole runs between random movers, start-up included. The short runs last about a second."""
    timed(["cc", "-O2", "-o", home / "random_lines", BOTS / "random_lines.c"], home)
    in_c = [{"name": name, "protocol": "stdio", "command": [str(home / "random_lines")]} for name in "ab"]
    unbatched, contest = {"limits": {"open_matches": 1}}, {"contest": True, "seed": None}
    cases: dict[str, tuple[str, dict[str, object]]] = {
        "batched": (">= 2", {"matches": 1500}),
        "batched balloon-cup": (">= 1", {"games": "balloon-cup", "matches": 10_000}),
        "unbatched": (">= 0.8", {"matches": 200, **unbatched}),
        "contest": (">= 0.45", {"matches": 120, **contest}),
        "C on stdio": (">= 1.25", {"matches": 240, "bots": in_c}),
        "unbatched, short": ("", {"matches": 12, **unbatched}),
        "contest, short": ("", {"matches": 8, **contest}),
        "C on stdio, short": ("", {"matches": 40, "bots": in_c}),
    }
    speeds: dict[str, list[float]] = {name: [] for name in ("fastchess", *cases)}
    for _ in range(options.rounds):
        if options.fastchess:
            speeds["fastchess"].append(_fastchess(home, options.fastchess, options.random_mover))
        for name, (_target, config) in cases.items():
            run = play(home, **{"games": "pickomino", "bots": twins("random"), **config})
            speeds[name].append(run.moves / run.seconds)
    for name, (target, _config) in cases.items():
        ours = median(speeds[name])
        if options.fastchess:
            theirs = median(speeds["fastchess"])
            figures = f"{ours:,.0f} / {theirs:,.0f}"
            yield Line(f"{name}: moves a second / fastchess's", ours / theirs, target, figures)
        else:
            yield Line(f"{name}: moves a second", ours, "", "give --fastchess for the ratio")


def _fastchess(home: Path, binary: Path, random_mover: Path) -> float:
    """Moves a second, with a match on each core and every match written to a file."""
    games = home / "games.pgn"
    games.unlink(missing_ok=True)
    engines = [word for name in "ab" for word in ("-engine", f"cmd={random_mover.resolve()}", f"name={name}")]
    settings = ["-each", "tc=60+1", "-rounds", 250, "-repeat", "-concurrency", usable_cores()]
    seconds = timed([binary.resolve(), *engines, *settings, "-pgnout", f"file={games}"], home)
    return sum(map(int, re.findall(r'\[PlyCount "(\d+)"\]', games.read_text()))) / seconds


def short_run(home: Path, options: argparse.Namespace) -> Iterator[Line]:
    """Measure 200 matches against a long run, both less start-up.

    A run of two matches starts only one worker and its bots. A run of four matches a core starts them all.
    """
    cases = ("balloon-cup", "random", 4000), ("pickomino", "random", 1000), ("pickomino", "greedy", 4000)
    for game, house, many in cases:
        sizes = (2, 4 * usable_cores(), 200, many)
        rounds = [
            [play(home, games=[game], bots=twins(house), matches=n, luck=False) for n in sizes]
            for _repeat in range(options.rounds)
        ]
        *starts, short, long = (
            runs[0]._replace(seconds=median(run.seconds for run in runs))
            for runs in zip(*rounds, strict=True)
        )
        for start in starts:
            ours, theirs = (
                (run.moves - start.moves) / (run.seconds - start.seconds) for run in (short, long)
            )
            what = f"{game}, {house}: 200 / {many:,} matches, less {start.matches}"
            yield Line(what, ours / theirs, ">= 0.7", f"{ours:,.0f} / {theirs:,.0f} moves a second")


def duel(home: Path, options: argparse.Namespace) -> Iterator[Line]:
    """Measure a duel against a run of the same matches, by CPU time. Repeat it on a busy machine."""
    # Bots that make the same moves would end the duel early.
    other = home / "other.py"
    other.write_text(
        "from tourney.sdk import run\n"
        "run(lambda view, match: match.random.choice(range(len(view.legal_moves))[::-1]))"
    )
    words = ["duel", "random", other, "--game", "balloon-cup", "--seed", 1, "--no-luck", "--margin", 0.001]
    rounds: list[tuple[float, float]] = []
    for _repeat in range(options.rounds):
        out = home / f"duel-{len(rounds)}"
        seconds = cpu_timed([*TOURNEY, *words, "--max-matches", 2000, "--out", out], home)
        same = {"bots": ["random", str(other)], "matches": len(tourney.open_run(out).matches())}
        rounds.append((seconds, play(home, games=["balloon-cup"], **same, luck=False).cpu_seconds))
    ours, run = (median(times) for times in zip(*rounds, strict=True))
    yield Line("a duel / a run of its matches, CPU", ours / run, "about 1", f"{ours:.1f} / {run:.1f} s")


def thinking(home: Path, _: argparse.Namespace) -> Iterator[Line]:
    bots = [{"name": name, "script": str(BOTS / "thinker.py")} for name in "ab"]
    for luck, what, target in (("auto", "10 ms bots", ">= 0.9"), (False, "the same, luck off", "")):
        run = play(home, games=["balloon-cup"], bots=bots, matches=100 * usable_cores(), luck=luck)
        thought, available = run.moves * thinker.SECONDS, run.seconds * usable_cores()
        figures = f"{thought:.1f} / {available:.1f} s"
        yield Line(f"{what}: thinking / core time", thought / available, target, figures)


def arena(home: Path, options: argparse.Namespace) -> Iterator[Line]:
    """Twenty deals on a warm arena, against what the same number of matches adds to a long run."""
    for game in ("pickomino", "balloon-cup"):
        for luck in (True, False):
            config = {"games": [game], "bots": twins("greedy"), "workers": 1, "luck": luck}
            rounds = []
            with tourney.Arena(game, workers=1, luck=luck) as warm:
                warm.score("greedy", against="greedy", deals=40, seed=0)
                for _repeat in range(options.rounds):
                    began = perf_counter()
                    for seed in range(4):
                        warm.score("greedy", against="greedy", deals=20, seed=seed)
                    call = (perf_counter() - began) / 4
                    short, long = (play(home, **config, matches=n) for n in (200, 800))
                    rounds.append(
                        (call, 40 * (long.seconds - short.seconds) / (long.matches - short.matches))
                    )
            ours, theirs = (median(times) * 1000 for times in zip(*rounds, strict=True))
            what = f"{game}, luck {'on' if luck else 'off'}: arena.score / a long run"
            yield Line(what, ours / theirs, "<= 1.3" if luck else "<= 2", f"{ours:.0f} / {theirs:.0f} ms")


def start_up(home: Path, _: argparse.Namespace) -> Iterator[Line]:
    commands: dict[str, Callable[[], list[str]]] = {
        "grpc": lambda: [sys.executable, "-c", "import grpc"],
        "tourney --help": lambda: [*TOURNEY, "--help"],
        "two-match run": lambda: prepare(home, games=["balloon-cup"], bots=twins("random"), matches=2)[0],
    }
    rounds = [[timed(command(), home) for command in commands.values()] for _repeat in range(15)]
    base, *ours = (median(times) * 1000 for times in zip(*rounds, strict=True))
    for name, time, target in zip(list(commands)[1:], ours, ("<= 3", "<= 8"), strict=True):
        yield Line(f"{name} / import grpc", time / base, target, f"{time:.0f} / {base:.0f} ms")


def scaling(home: Path, _: argparse.Namespace) -> Iterator[Line]:
    config = {"games": ["balloon-cup", "pickomino"], "bots": twins("greedy")}
    (few, few_samples), (many, many_samples) = (
        play_watched(home, **config, matches=n) for n in (2000, 20_000)
    )
    times = f"{many.seconds:.1f} / {few.seconds:.1f} s"
    yield Line("10 times the matches: time", many.seconds / few.seconds, "<= 11", times)
    for who in ("runner", "worker"):
        before, after = (
            max(getattr(s, f"{who}_memory") for s in each) / _MB for each in (few_samples, many_samples)
        )
        yield Line(
            f"10 times the matches: {who}'s memory",
            after / before,
            "about 1",
            f"{after:.0f} / {before:.0f} MB",
        )
    yield Line("worker's memory / 200 MB", after / 200, "<= 1", f"{after:.0f} MB")
    stored = (many.folder / "run.sqlite").stat().st_size / many.matches
    yield Line("stored match / 2 KB", stored / 2000, "<= 1", f"{stored:,.0f} bytes")


def million(home: Path, _: argparse.Namespace) -> Iterator[Line]:
    small, large = home / "thousand", home / "million"
    large_run.build(small, 1000)
    large_run.build(large)
    for what, few, many in (
        ("listing", large_run.time_listing(small), large_run.time_listing(large)),
        ("one log", large_run.time_log(small, 1000), large_run.time_log(large)),
    ):
        times = f"{many:.2f} / {few:.2f} s"
        yield Line(f"{what}: a million matches / a thousand", many / few, "about 1", times)
    rating = large_run.time_rating(large)
    for game in ("balloon-cup", "pickomino"):
        playing = play(home, games=[game], bots=twins("greedy"), matches=3000).seconds
        yield Line(
            f"rating a million / playing 3,000 of {game}",
            rating / playing,
            "< 1",
            f"{rating:.1f} / {playing:.1f} s",
        )


def main() -> None:
    parts = {
        part.__name__: part
        for part in (
            throughput,
            short_run,
            duel,
            thinking,
            arena,
            start_up,
            scaling,
            million,
        )
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fastchess", type=Path, help="a fastchess binary")
    parser.add_argument("--random-mover", type=Path, help="the random mover from fastchess's tests")
    parser.add_argument("--rounds", type=int, default=3, help="how many rounds a median is taken of")
    parser.add_argument("--only", action="append", choices=list(parts), help="measure only this part")
    options = parser.parse_args()
    if bool(options.fastchess) != bool(options.random_mover):
        parser.error("--fastchess and --random-mover go together")
    print(f"{'':<48}{'ratio':>10}  {'target':<8} from")
    for name in options.only or parts:
        with scratch() as home:
            for line in parts[name](home, options):
                print(f"{line.what:<48}{line.value:>10,.2f}  {line.target:<8} {line.figures}", flush=True)


if __name__ == "__main__":
    main()
