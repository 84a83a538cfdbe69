"""Has many entrants upload to `tourney serve` in the last minute before a deadline, all on loopback.

It shows how quickly pages answer meanwhile, how long the verdicts take, and that no upload is lost.
The exit code is 1 if an upload is lost or counted as late, or if a page takes over a second.
"""

import argparse
import csv
import io
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from tourney.store.uploads import Uploads

TOURNEY = [sys.executable, "-m", "tourney"]
BOT = "from tourney.sdk import run\n\nrun(lambda view: {choice} % len(view.legal_moves))\n"
SECONDS_TO_START = 15
SECONDS_TO_SPARE = 2
"""The last upload begins so long before the deadline."""
READERS = 4

_open = build_opener(ProxyHandler({})).open


def archive(number: int, kilobytes: int) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as file:
        file.writestr("main.py", BOT.format(choice=number))
        file.writestr("weights.bin", random.Random(number).randbytes(1000 * kilobytes))
    return packed.getvalue()


def upload(address: str, content: bytes, at: float) -> float:
    """Upload at a Unix time, and return the seconds until that was acknowledged."""
    time.sleep(max(at - time.time(), 0))
    head = b'--edge-of-the-file\r\nContent-Disposition: form-data; name="file"; filename="bot.zip"\r\n\r\n'
    body = head + content + b"\r\n--edge-of-the-file--\r\n"
    kind = {"Content-Type": "multipart/form-data; boundary=edge-of-the-file"}
    return timed(Request(address, body, kind))


def timed(request: Request) -> float:
    began = time.monotonic()
    with _open(request, timeout=60) as answer:
        answer.read()
    return time.monotonic() - began


def browse(addresses: list[str], start: float, end: float) -> list[float]:
    """Load five pages a second between two Unix times, and return the seconds of each."""
    time.sleep(max(start - time.time(), 0))
    seconds = []
    while time.time() < end:
        seconds.append(timed(Request(random.choice(addresses))))
        time.sleep(0.2)
    return seconds


def describe(what: str, seconds: list[float]) -> None:
    middle, most = statistics.median(seconds), max(seconds)
    print(f"{len(seconds):,} {what}: median {middle:.3f} s, slowest {most:.3f} s")


def make_league(folder: Path, entrants: int, deadline: float) -> Path:
    (folder / "roster.csv").write_text("name,id\n" + "".join(f"Entrant {n},{n}\n" for n in range(entrants)))
    config = {
        "contest": True,
        "games": "pickomino",
        "bots": ["greedy", "random"],
        "roster": "roster.csv",
        "deadline": datetime.fromtimestamp(deadline, UTC).isoformat(),
    }
    (folder / "event.yaml").write_text(json.dumps(config))
    new = [*TOURNEY, "league", "new", "ladder", "--config", "event.yaml"]
    subprocess.run(new, cwd=folder, check=True, capture_output=True)
    return folder / "ladder"


def rush(league: Path, public: str, deadline: float, given: argparse.Namespace) -> bool:
    """Upload, browse and wait for the verdicts. Return whether all went well."""
    with (league / "addresses.csv").open(encoding="utf-8-sig") as sheet:
        addresses = {row["bot"]: row["address"] for row in csv.DictReader(sheet)}
    files = {name: archive(number, given.kilobytes) for number, name in enumerate(addresses)}
    start, draw = deadline - given.seconds, random.Random(1)
    pages = [*addresses.values(), *[public] * len(addresses)]
    with ThreadPoolExecutor(len(addresses) + READERS) as clients:
        readers = [clients.submit(browse, pages, start, deadline) for _ in range(READERS)]
        sent = [
            clients.submit(upload, address, files[name], draw.uniform(start, deadline - SECONDS_TO_SPARE))
            for name, address in addresses.items()
        ]
        describe("uploads acknowledged", [each.result() for each in sent])
        describe("pages", page_seconds := [seconds for each in readers for seconds in each.result()])

    store = Uploads(league)
    while store.waiting() and time.time() < deadline + given.patience:
        time.sleep(0.5)
    print(f"{len(store.waiting())} verdicts were lacking {time.time() - deadline:.0f} s after the deadline")
    kept = [each for name in addresses for each in store.of_entrant(name)]
    whole = sum(store.file_of(each).read_bytes() == files[each.entrant] for each in kept)
    playing = sum(bool(each.verdict and each.verdict.text.startswith("It became")) for each in kept)
    print(f"Of {len(addresses)} uploads, {whole} are stored byte for byte, and {playing} play")
    return whole == playing == len(addresses) and max(page_seconds) <= 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entrants", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=60, help="the time in which they all upload")
    parser.add_argument("--kilobytes", type=int, default=500, help="the size of each upload")
    parser.add_argument("--patience", type=float, default=600, help="the most seconds to wait for verdicts")
    given = parser.parse_args()
    deadline = time.time() + SECONDS_TO_START + given.seconds
    with tempfile.TemporaryDirectory() as folder:
        league = make_league(Path(folder), given.entrants, deadline)
        serve = [*TOURNEY, "serve", str(league), "--listen", "127.0.0.1:0"]
        with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            assert server.stdout
            try:
                went_well = rush(league, server.stdout.readline().strip(), deadline, given)
            finally:
                server.terminate()
                server.communicate()
    sys.exit(0 if went_well else 1)


if __name__ == "__main__":
    main()
