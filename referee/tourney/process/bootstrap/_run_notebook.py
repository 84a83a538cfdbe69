"""Runs a notebook's cells in IPython, as Jupyter's "Run All" does."""

import atexit
import importlib
import json
import os
import re
import shutil
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

_INSTALLING = re.compile(r"\b(pip[\d.]*|conda|mamba|uv|apt|apt-get)\b.*\b(install|uninstall|add|update)\b")
_MOST_COPIED = 16_000_000


def run_notebook(file: str, place_on_path: int) -> None:
    """Run the cells until one raises. `place_on_path` is where `sys.path` has the notebook's folder."""
    notebook = Path(file).resolve()
    cells = json.loads(notebook.read_bytes())["cells"]
    top = Path.cwd() if notebook.is_relative_to(Path.cwd()) else notebook.parent
    scratch = tempfile.mkdtemp(prefix="tourney-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    _mirror(top, Path(scratch, "bot"))
    os.chdir(Path(scratch, "bot", notebook.parent.relative_to(top)))
    sys.path[place_on_path] = os.getcwd()
    os.environ.update(IPYTHONDIR=scratch, MPLBACKEND="agg")
    shell = _shell()
    for number, cell in enumerate((cell for cell in cells if cell["cell_type"] == "code"), 1):
        shell.execution_count = number
        shell.run_cell("".join(cell["source"])).raise_error()
        importlib.invalidate_caches()  # The cell may have written a module.


def _shell() -> Any:
    """Make a shell that prints no results, draws nothing and installs nothing."""
    shell: Any = InteractiveShell.instance(ast_node_interactivity="none", colors="nocolor")
    shell.showtraceback = shell.showsyntaxerror = lambda *_, **__: None
    sys.excepthook = traceback.print_exception  # Unlike the default, it finds the lines of a cell.
    shell.system = lambda command: None if _INSTALLING.search(command) else shell.system_raw(command)
    for name in ("matplotlib", "pip", "conda", "mamba", "uv"):
        shell.register_magic_function(lambda line: None, "line", name)
    return shell


def _mirror(source: Path, target: Path) -> None:
    """Make a writable folder of links to a bot's files. Small files are copied, for cells to rewrite."""
    files = []
    for folder, folders, names in os.walk(source):
        (target / Path(folder).relative_to(source)).mkdir()
        linked = [name for name in folders if name[0] == "." or Path(folder, name).is_symlink()]
        folders[:] = set(folders) - set(linked)
        files += [Path(folder, name) for name in (*names, *linked)]
    room = _MOST_COPIED
    for size, file in sorted(
        (file.stat().st_size if file.is_file() else sys.maxsize, file) for file in files
    ):
        mirrored = target / file.relative_to(source)
        if (room := room - size) >= 0:
            shutil.copyfile(file, mirrored)
            mirrored.chmod(file.stat().st_mode | 0o200)
        else:
            mirrored.symlink_to(file)
