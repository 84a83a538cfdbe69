"""Kills the runner or a worker with SIGKILL at random moments, and checks that the run comes out the same.

python -m benchmarks.soak [--kills 100] [--seed 1] [--league]

With --league it keeps two of `league add` and `league play` going at once, and kills them or their workers.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import psutil

import tourney
from benchmarks.measuring import BOTS, TOURNEY, play, prepare, scratch, timed, timeless_records

_SECONDS_TO_VANISH = 5


def config(matches: int) -> dict[str, Any]:
    """One bot faults often enough to be withdrawn somewhere along the way."""
    flaky = {"name": "flaky", "script": str(BOTS / "flaky.py"), "games": ["balloon-cup"]}
    return {
        "games": ["balloon-cup", {"game": "pickomino", "players": 3}],
        "bots": ["random", "greedy", {"name": "greedy-2", "house": "greedy"}, flaky],
        "matches": matches,
        "luck": False,
        "limits": {"faults_in_a_row": 9},
    }


def soak(home: Path, kills: int, random: Random, longest_life: float) -> tuple[Path, int, Counter[str]]:
    """The broken run, its final size, and who was killed. It is extended whenever it nears its end."""
    matches = 60
    start, folder = prepare(home, **config(matches))
    victims: Counter[str] = Counter()
    while victims.total() < kills:
        exists = (folder / "run.sqlite").exists()
        if exists and len(tourney.open_run(folder).matches(game="pickomino")) > matches / 2:
            matches = matches * 3 // 2
        command = [*TOURNEY, "resume", str(folder), "--matches", str(matches)] if exists else start
        with psutil.Popen(command, cwd=home, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as runner:
            while victims.total() < kills and runner.poll() is None:
                time.sleep(random.uniform(0, longest_life))
                with suppress(psutil.NoSuchProcess):
                    victim = random.choice([runner, runner, *runner.children()])
                    if victim.status() != psutil.STATUS_ZOMBIE:
                        _kill(victim)
                        victims["runner" if victim is runner else "worker"] += 1
            errors = runner.communicate()[1]
            if runner.returncode > 0:
                sys.exit(f"The runner failed:\n{errors.decode()}")
    if not (folder / "run.sqlite").exists():
        timed(start, home)
    timed([*TOURNEY, "resume", folder, "--matches", matches], home)
    return folder, matches, victims


def soak_league(home: Path, kills: int, random: Random, longest_life: float) -> str:
    """After each kill, all that the league has shown must still be there, with the same ids."""
    (home / "config.yaml").write_text(json.dumps({**config(0), "matches": 1, "workers": 1}))
    timed([*TOURNEY, "league", "new", "arena", "--config", "config.yaml"], home)
    (home / "built").mkdir()
    shutil.copy(BOTS / "flaky.py", home / "built")
    (home / "built" / "bot.yaml").write_text("{script: flaky.py, build: mkdir build, games: balloon-cup}")
    league, victims = tourney.open_run(home / "arena"), Counter[str]()
    matches: list[dict[str, Any]] = []
    versions: list[tuple[str, int]] = []

    def start() -> psutil.Popen:
        # Half of the adds repeat a version that is there, or that the other command is adding.
        number = len(versions) + random.randrange(-1, 1)
        add = ["add", "arena", "built", "--param", f"number={number}", "--max-matches", "60"]
        words = random.choice([add, add, ["play", "arena", "--matches", "300"]])
        return psutil.Popen([*TOURNEY, "league", *words], cwd=home, stdout=subprocess.DEVNULL, stderr=errors)

    def check() -> None:
        nonlocal matches, versions
        now = league.matches()
        built = [(bot["name"], bot["params"]["number"]) for bot in league.summary()["bots"][4:]]
        if now[: len(matches)] != matches or built[: len(versions)] != versions:
            sys.exit("A match or a version was lost or changed.")
        matches, versions = now, built

    with (home / "errors").open("w") as errors:
        commands = [start(), start()]
        try:
            while victims.total() < kills:
                time.sleep(random.uniform(0, longest_life))
                with suppress(psutil.NoSuchProcess):
                    command = random.choice(commands)
                    victim = random.choice([command, command, command, *command.children()])
                    if victim.status() != psutil.STATUS_ZOMBIE:
                        name = (
                            ("add" if "add" in command.cmdline() else "play")
                            if victim is command
                            else "worker or build"
                        )
                        _kill(victim)
                        victims[name] += 1
                if any((command.poll() or 0) > 0 for command in commands):
                    sys.exit(f"A command failed:\n{(home / 'errors').read_text()[-3000:]}")
                commands = [command if command.poll() is None else start() for command in commands]
                check()
        finally:
            for command in (command for command in commands if command.poll() is None):
                _kill(command)
    timed([*TOURNEY, "league", "play", "arena", "--matches", 10], home)
    timed([*TOURNEY, "verify", "arena"], home)
    check()
    _check_nothing_is_doubled(matches, versions)
    kept = f"{len(matches):,} matches and {len(versions)} added versions"
    return f"Killed: {dict(victims)}. No process was left, and none of {kept} was lost or doubled."


def _check_nothing_is_doubled(matches: list[dict[str, Any]], versions: list[tuple[str, int]]) -> None:
    if [match["id"] for match in matches] != list(range(1, len(matches) + 1)):
        sys.exit("The match ids have gaps.")
    seatings = defaultdict(list)
    for match in matches:
        seatings[match["deal"]].append(tuple(match["bots"]))
    for deal, played in seatings.items():
        if played != [played[0][turn:] + played[0][:turn] for turn in range(len(played[0]))]:
            sys.exit(f"Deal {deal} was not played once from each seat: {played}")
    names = [f"built@{number}" for number in range(1, len(versions) + 1)]
    if [name for name, _ in versions] != names or len({number for _, number in versions}) < len(versions):
        sys.exit(f"A version was doubled: {versions}")


def _kill(victim: psutil.Process) -> None:
    family = [victim, *victim.children(recursive=True)]
    victim.kill()
    deadline = time.monotonic() + _SECONDS_TO_VANISH
    while left := [process for process in family if _is_alive(process)]:
        if time.monotonic() > deadline:
            sys.exit(f"Still running {_SECONDS_TO_VANISH} s after the kill: {left}")
        time.sleep(0.01)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1, help="for the moments and the victims")
    parser.add_argument("--longest-life", type=float, default=2.0, help="seconds between kills, at most")
    parser.add_argument("--league", action="store_true", help="soak a league in place of a run")
    options = parser.parse_args()
    with scratch() as home:
        if options.league:
            print(soak_league(home, options.kills, Random(options.seed), options.longest_life))
            return
        broken, matches, victims = soak(home, options.kills, Random(options.seed), options.longest_life)
        unbroken = play(home, **config(matches))
        pairs = zip(timeless_records(broken), timeless_records(unbroken.folder), strict=True)
        if differing := [ours.id for ours, theirs in pairs if ours != theirs]:
            sys.exit(f"Matches differ from the unbroken run's: {differing[:20]}")
        if (
            tourney.open_run(broken).summary()["tables"]
            != tourney.open_run(unbroken.folder).summary()["tables"]
        ):
            sys.exit("The ratings differ from the unbroken run's.")
        faults = Counter(
            f["kind"] for match in tourney.open_run(broken).matches(faults=True) for f in match["faults"]
        )
    print(
        f"Killed the runner {victims['runner']} times and a worker {victims['worker']}; no process was left."
    )
    print(f"All {unbroken.matches:,} matches and the ratings equal an unbroken run's. Faults: {dict(faults)}")


if __name__ == "__main__":
    main()
