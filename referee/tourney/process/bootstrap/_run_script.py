"""Runs a bot's script, in any Python, with this folder first on the path and so the SDK within reach.

The script's folder comes after the standard library, so that a bot called random.py breaks neither
itself nor its neighbours.
"""

import os
import runpy
import sys

if __name__ == "__main__":
    del sys.argv[0]
    standard_library = os.path.dirname(os.__file__)
    last_standard = max(
        place
        for place, folder in enumerate(sys.path)
        if place == 0 or folder == standard_library or os.path.basename(folder) in ("lib-dynload", "DLLs")
    )
    sys.path.insert(last_standard + 1, os.path.dirname(os.path.realpath(sys.argv[0])))
    try:
        if sys.argv[0].lower().endswith(".ipynb"):
            from _run_notebook import run_notebook  # type: ignore[import-not-found]

            run_notebook(sys.argv[0], last_standard + 1)
        else:
            runpy.run_path(sys.argv[0], run_name="__main__")
    except Exception as error:
        frames = error.__traceback__
        while frames and not frames.tb_frame.f_code.co_filename.startswith((sys.argv[0], "<ipython-input")):
            frames = frames.tb_next  # The author's traceback begins in the author's file.
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.exit(1)
