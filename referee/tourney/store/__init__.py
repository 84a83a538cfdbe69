"""Reads and writes the folder of a run or a league, and its SQLite file."""

from tourney.store.batches import seed_hash
from tourney.store.facts import Facts
from tourney.store.folder import file_name, find_run, output_file
from tourney.store.matches import FaultCount
from tourney.store.reader import RunReader
from tourney.store.writer import RunWriter

__all__ = [
    "Facts",
    "FaultCount",
    "RunReader",
    "RunWriter",
    "file_name",
    "find_run",
    "output_file",
    "seed_hash",
]
