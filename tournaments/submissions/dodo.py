"""Does not start, and so is left out."""

from pathlib import Path

WEIGHTS = Path("weights-that-were-not-handed-in.bin").read_bytes()
