"""Turns a Jupyter notebook into a Python script."""

import ast
import json
import re
import warnings
from pathlib import Path

from tourney._errors import InputError

_MOST_BYTES = 100_000_000
_MAGIC = re.compile(r"^([ \t]*)(?:(?:\w+ *= *)?(?:%|!(?!=))(?:.*\\\n)*.*|[\w.]+\?\??)$", re.MULTILINE)
_CELL_MAGICS_AROUND_PYTHON = ("%%time", "%%capture", "%%writefile")


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb" and not path.is_dir()


def script_of(notebook: Path) -> bytes:
    """Join the code cells in order, without Jupyter's magics and shell commands. Raises InputError."""
    try:
        if not notebook.is_file() or notebook.stat().st_size > _MOST_BYTES:
            raise InputError(f"it is no plain file of at most {_MOST_BYTES // 10**6} MB. Clear its output.")
        cells = json.loads(notebook.read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        script = "".join(f"# Cell {number}\n{_python(cell)}\n\n" for number, cell in enumerate(code, 1))
        if not "".join(code).strip():
            raise InputError("it has no code.")
        return script.encode()
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        raise InputError("it cannot be read as a notebook. Save it again from Jupyter.") from None


def _python(cell: str) -> str:
    if cell.lstrip().startswith("%%") and not cell.lstrip().startswith(_CELL_MAGICS_AROUND_PYTHON):
        return ""
    try:
        # In a cell that is plain Python, a line that begins with % or ! continues an expression or a text.
        with warnings.catch_warnings(action="ignore"):
            ast.parse(cell)
    except (SyntaxError, MemoryError):
        return _MAGIC.sub(r"\1pass", cell)
    return cell
