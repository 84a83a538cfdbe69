"""Private. The run folder and its SQLite file: one writer, any number of readers."""

from tourney.store.facts import Facts
from tourney.store.folder import file_name, find_run, output_file
from tourney.store.league import open_reader
from tourney.store.reader import FaultCount, RunReader, seed_hash
from tourney.store.writer import RunWriter

__all__ = [
    "Facts",
    "FaultCount",
    "RunReader",
    "RunWriter",
    "file_name",
    "find_run",
    "open_reader",
    "output_file",
    "seed_hash",
]
