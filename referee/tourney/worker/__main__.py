"""Starts a worker process: it takes the pipes to the runner for itself, and then loads the rest."""

import faulthandler
import gc
import os
import sys


def start() -> None:
    gc.disable()  # Loading modules makes no garbage worth a search. `main` turns this on again.
    from tourney.worker import messages

    # On Windows, loading a library such as numpy blocks for as long as another thread reads stdin.
    # And nothing that is printed may pass for a report.
    null = os.open(os.devnull, os.O_RDWR)  # It takes the place of stderr, if that is closed.
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(null, 0)
    os.dup2(2, 1)
    reports.write(messages.GREETING)
    reports.flush()
    # A game may crash in compiled code. Windows is left out, since it reports harmless exceptions too.
    if sys.platform != "win32":
        faulthandler.enable(reports, all_threads=False)
    try:
        from tourney.worker.main import main

        main(orders, reports)
    except Exception as error:
        messages.write(reports, messages.machine_failure(f"a worker cannot start: {error!r}"))
        sys.exit(1)


if __name__ == "__main__":
    start()
