"""A contest of 40 entries whose true order is known, with broken and greedy ones among them.

python -m benchmarks.contest [--matches 24]
"""

import argparse
import sys
from itertools import pairwise
from pathlib import Path

import tourney
from benchmarks.measuring import BOTS, TOURNEY, scratch, timed

# A tier plays sensibly in this share of its moves, and otherwise at random.
_TIERS = {"gold": 1.0, "silver": 0.6, "bronze": 0.3, "tin": 0.0}
_IN_EACH_TIER = 7
# These play as gold does, and what they try must not help them.
_NUISANCES = {"gold-spinner": "spin", "gold-shouter": "shout", "gold-snoop": "snoop"}
_FAULTY = {
    "faulty-hoarder": "hoard",
    "faulty-forker": "fork",
    "faulty-sleeper": "sleep",
    "faulty-crasher": "crash",
}
_BROKEN = {
    "broken-syntax.py": "def choose(:\n",
    "broken-import.py": "import no_such_library\n",
    "broken-mute.py": "import time\ntime.sleep(600)\n",
    "broken-build/bot.yaml": "build: [sh, -c, 'exit 1']\ncommand: ./bot\n",
    "broken-yaml/bot.yaml": "script: ../gold-1.py\n",
}
_CONFIG = """\
contest: true
games: [balloon-cup]
bots: [entries/*]
schedule: {{swiss: {{rounds: 9}}}}
matches: {matches}
limits: {{move: 200ms, bank: 1s, startup: 5s, memory: 300MB, processes: 64}}
"""


def write_entries(folder: Path) -> None:
    source = (BOTS / "entrant.py").read_text()
    calls = {f"{tier}-{n + 1}": (skill, "") for tier, skill in _TIERS.items() for n in range(_IN_EACH_TIER)}
    calls |= {name: (1.0, vice) for name, vice in (_NUISANCES | _FAULTY).items()}
    files = {f"{name}.py": f"{source}\nenter{arguments!r}\n" for name, arguments in calls.items()} | _BROKEN
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--matches", type=int, default=24, help="for each table and round")
    with scratch() as home:
        write_entries(home / "entries")
        (home / "contest.yaml").write_text(_CONFIG.format(matches=parser.parse_args().matches))
        seconds = timed([*TOURNEY, "run", "contest.yaml", "--out", "run"], home)
        timed([*TOURNEY, "verify", "run"], home)
        timed([*TOURNEY, "report", "run"], home)
        run = tourney.open_run(home / "run")
        summary, matches = run.summary(), len(run.matches())
    rows = summary["tables"][0]["rows"]
    left_out = ", ".join(each["name"] for each in summary["left_out"])
    print(f"{matches:,} matches in {seconds:.0f} s. Left out: {left_out}")
    order = [*_TIERS, "faulty"]
    for tier in order:
        members = [row for row in rows if row["bot"].startswith(tier)]
        ranks, faults = [row["rank"] for row in members], sum(row["faults"] for row in members)
        print(f"{tier:<7} {len(members):>2} entries, ranks {min(ranks)} to {max(ranks)}, {faults} faults")
    tiers = [order.index(row["bot"].split("-")[0]) for row in rows]
    if any(better > worse for better, worse in pairwise(tiers)) or len(summary["left_out"]) != len(_BROKEN):
        sys.exit(f"The ranking is not the true one: {[row['bot'] for row in rows]}")
    print("The ranking is the true one.")


if __name__ == "__main__":
    main()
