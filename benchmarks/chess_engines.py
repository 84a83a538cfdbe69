"""Duels of Stockfish with itself, beside fastchess: python -m benchmarks.chess_engines FASTCHESS [STOCKFISH]

Each argument is the path of a program. fastchess plays the openings of each duel, from both sides.
"""

import re
import subprocess
import sys
from pathlib import Path

import pyspiel  # type: ignore[import-not-found]

import tourney
from benchmarks.measuring import scratch
from tourney.api.play import DuelResult

BRIDGE = Path(__file__).parents[1] / "examples" / "uci_bridge.py"
SEED = 1
MARGIN, MOST_MATCHES = 0.1, 60
NODES = [(250, 250), (240, 220), (1000, 250)]


def duel(folder: Path, stockfish: str, nodes: tuple[int, int]) -> DuelResult:
    bots = [
        {
            "name": name,
            "script": str(BRIDGE),
            "params": {"engine": stockfish, "nodes": count, "options": {"Hash": 1}},
        }
        for name, count in zip(("new", "old"), nodes, strict=True)
    ]
    config = {"games": ["openspiel:chess"], "bots": bots, "limits": {"move": "60s"}, "seed": SEED}
    return tourney.duel(
        "new",
        "old",
        config=config,
        margin=MARGIN,
        max_matches=MOST_MATCHES,
        out=folder / "duel",
        workers=1,
        progress=False,
    )


def openings(result: DuelResult) -> list[str]:
    """Return the position, as a FEN, at which each rotation of a duel began."""
    found = []
    for match in range(1, result.matches + 1, 2):
        record, state = result.run.record(match), pyspiel.load_game("chess").new_initial_state()
        for action in result.run.view(match, record.start_moves + 1).state["history"]:
            state.apply_action(action)
        found.append(state.board().to_fen())
    return found


def fastchess_score(
    folder: Path, fastchess: str, stockfish: str, nodes: tuple[int, int], fens: list[str]
) -> float:
    (folder / "openings.epd").write_text("\n".join(fens) + "\n")
    command = [fastchess, "-each", f"cmd={stockfish}", "option.Hash=1", "-rounds", str(len(fens)), "-repeat"]
    command += ["-openings", "file=openings.epd", "format=epd", "order=sequential"]
    for name, count in zip(("new", "old"), nodes, strict=True):
        command += ["-engine", f"name={name}", f"nodes={count}"]
    said = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    games, points = re.findall(r"Games: (\d+),.* Points: ([\d.]+)", said)[-1]
    return float(points) / int(games)


def main(fastchess: str, stockfish: str = "/usr/games/stockfish") -> None:
    fastchess, stockfish = (str(Path(program).absolute()) for program in (fastchess, stockfish))
    for nodes in NODES:
        with scratch() as folder:
            result = duel(folder, stockfish, nodes)
            fens = openings(result)
            score = fastchess_score(folder, fastchess, stockfish, nodes, fens)
        where = "inside" if result.score_low <= score <= result.score_high else "OUTSIDE"
        print(f"{nodes[0]} nodes against {nodes[1]}, {len(fens)} openings, faults {result.faults}: {result}")
        print(f"  fastchess: {score:.1%}, {where} that interval", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
