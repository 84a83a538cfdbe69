import subprocess
import sys

INTERRUPTED_IN_A_THREAD = """
import signal, threading
import webbrowser  # Loaded first, so that the signal comes during the wait.
from tourney.cli.web_server import announce_and_wait
from tourney.web.server import Served

threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
announce_and_wait(Served("address", "ticket"), browser=False)
"""


def test_ctrl_c_ends_serving_even_if_another_thread_receives_it():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_IN_A_THREAD], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout.strip()) == (0, b"address")
