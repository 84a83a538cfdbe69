"""The generated parts of the manual agree with the code."""

import subprocess
import sys

from tests.support import ROOT


def test_the_pages_of_commands_and_config_keys_are_fresh():
    script = ROOT / "scripts" / "generate_reference.py"
    done = subprocess.run([sys.executable, script, "--check"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
