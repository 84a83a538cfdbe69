"""A third of the bots misbehave at random. The matches among the others must be those of a clean run.

python -m benchmarks.chaos [--matches 40]
"""

import argparse
import sys
from collections import Counter

import tourney
from benchmarks.measuring import BOTS, play, scratch, timeless_records, twins


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--matches", type=int, default=40, help="for each pair of bots")
    healthy = [*twins("greedy"), *twins("random")]
    limits = {"move": "500ms", "bank": 0, "memory": "250MB"}
    chaotic = [
        {
            "name": f"chaotic-{n}",
            "script": str(BOTS / "chaotic.py"),
            "params": {"rate": 0.2, "salt": n},
            "limits": limits,
        }
        for n in (1, 2)
    ]
    config = {"games": ["balloon-cup"], "matches": parser.parse_args().matches, "luck": False}
    names = {bot["name"] for bot in healthy}
    with scratch() as home:
        clean, chaos = play(home, **config, bots=healthy), play(home, **config, bots=[*healthy, *chaotic])
        expected, got = (
            {
                (record.deal, *record.bots): record
                for record in timeless_records(run.folder)
                if set(record.bots) <= names
            }
            for run in (clean, chaos)
        )
        run = tourney.open_run(chaos.folder)
        blamed = [(match["bots"][f["seat"]], f["kind"]) for match in run.matches() for f in match["faults"]]
        incidents = sum(bot["incidents"] for bot in run.summary()["bots"])
    for record in (*expected.values(), *got.values()):
        record.id = 0
    if expected != got or any(name in names for name, _ in blamed):
        sys.exit("The matches among healthy bots differ from the clean run's, or a healthy bot was blamed.")
    kinds = dict(Counter(kind for _, kind in blamed))
    print(f"{chaos.matches:,} matches, {incidents} incidents, faults: {kinds}")
    print(
        f"The {len(got):,} matches among healthy bots equal the clean run's, and no healthy bot has a fault."
    )


if __name__ == "__main__":
    main()
