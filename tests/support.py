"""What tests of several packages share."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOURNEY = [sys.executable, "-m", "tourney"]


def tourney(*arguments, code=0, **options):
    """Run the real command, and check its exit code and that it showed no traceback of its own."""
    done = subprocess.run([*TOURNEY, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == code, done.stdout + done.stderr
    assert not done.stderr.startswith("Traceback"), done.stderr
    return done
