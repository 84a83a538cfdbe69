"""Compares the CPU time of a sandboxed contest with that of one which is ten times as large.

python -m benchmarks.wide_contest [--entries 20]

Each entry is a shell script, so that nearly all of the time is tourney's own. There are twice as many matches
as entries.
"""

import argparse

from benchmarks.measuring import TOURNEY, cpu_timed, scratch

_CONFIG = """\
contest: true
games: [balloon-cup]
bots: [entries/*]
schedule: {sample: {matches_per_bot: 4}}
workers: 2
luck: false
"""


def cpu_seconds(entries: int) -> float:
    with scratch() as home:
        for number in range(entries):
            (folder := home / "entries" / f"entry-{number}").mkdir(parents=True)
            (folder / "bot.yaml").write_text("protocol: stdio\ncommand: sh bot.sh\n")
            (folder / "bot.sh").write_text(f"# Entry {number}\nwhile read -r line; do echo 0; done\n")
        (home / "contest.yaml").write_text(_CONFIG)
        return cpu_timed([*TOURNEY, "run", "contest.yaml", "--out", "run"], home)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--entries", type=int, default=20, help="in the smaller contest")
    entries = parser.parse_args().entries
    small, large = cpu_seconds(entries), cpu_seconds(10 * entries)
    print(f"{small:.1f} and {large:.1f} CPU seconds, {large / small:.1f} times")


if __name__ == "__main__":
    main()
