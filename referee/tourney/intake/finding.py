"""Finds the bot among the files of one entry.

A bot.yaml or a call of `run` one folder down wins over a script without that call. Letter case in the names
does not matter. A folder with several equal choices is refused.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from tourney._errors import InputError
from tourney._text import listed
from tourney.config import paths
from tourney.intake.archives import is_archive, is_litter, readable

FORMS = "Hand in a Python file, a notebook, or a folder, .zip or .tar.gz with one of these or a bot.yaml."

_DOCUMENTS = {".pdf", ".md", ".txt", ".doc", ".docx", ".odt", ".rtf", ".html", ".pptx", ".png", ".jpg"}
_CALL_OF_RUN = re.compile(
    r"(?<!def )(?<!self\.)(?<!subprocess\.)(?<!asyncio\.)(?<!tourney\.)\brun(_batch)?\("
)
_LARGEST_NOTEBOOK = 100_000_000
_MOST_NAMED = 6


def bot_in(folder: Path) -> Path | None:
    """Return the script, notebook, folder or archive with a folder's bot. Raises InputError if unclear."""
    choices = next(filter(None, _choices(folder)), [])
    if len(choices) > 1:
        raise InputError(
            f"It is ambiguous which bot to run: the entry holds {names_of(choices, folder)}. "
            "Hand in only one, call it main.py, or name it as `script` in a bot.yaml."
        )
    if choices and is_notebook(choices[0]) and not _code_of(choices[0]).strip():
        raise InputError(f"{choices[0].name}: it has no code.")
    return choices[0] if choices else None


def _choices(folder: Path) -> Iterator[list[Path]]:
    """Yield the things that may be the bot, from the most likely kind to the least."""
    everything = contents(folder)
    yield [path for path in everything if path.name.lower() == "main.py"]
    here = [path for path in everything if not path.is_symlink()]
    yield _calling_run(_scripts(here))
    yield _calling_run(filter(is_notebook, here))
    folders = [path for path in here if paths.is_folder(path) and not paths.exists(path / "pyvenv.cfg")]
    is_described = paths.bot_file_in(folder) is not None
    if not is_described:
        yield list(filter(paths.bot_file_in, folders))
        yield [only] if (only := only_content(folder)) in folders else []
    deeper = [path for inner in folders for path in contents(inner) if not path.is_symlink()]
    for scripts in (_calling_run(_scripts(deeper)), _scripts(here), _scripts(deeper)):
        yield [path for path in scripts if path.name.lower() == "main.py"] or scripts
    yield [] if is_described else list(filter(is_archive, here))
    yield _calling_run(filter(is_notebook, deeper))
    yield list(filter(is_notebook, here))


def contents(folder: Path) -> list[Path]:
    """List a folder without hidden files and litter."""
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208
    except OSError:
        raise InputError(f"{folder.name} cannot be read. Fix that with `chmod +rx`.") from None
    return [folder / name for name in names if name[0] != "." and not is_litter(name)]


def only_content(folder: Path) -> Path | None:
    """Return the one thing in a folder that is neither a document nor a link, if there is just one."""
    rest = [path for path in contents(folder) if not (_is_document(path) or path.is_symlink())]
    return rest[0] if len(rest) == 1 else None


def names_of(files: Iterable[Path], folder: Path) -> str:
    return listed([readable(path.relative_to(folder).as_posix()) for path in files], _MOST_NAMED)


def is_notebook(path: Path) -> bool:
    return path.suffix.lower() == ".ipynb" and not paths.is_folder(path)


def is_packed(path: Path) -> bool:
    """Tell whether the path is an archive or a notebook, which play from a folder that tourney makes."""
    return is_archive(path) or is_notebook(path)


def may_be_a_bot(path: Path) -> bool:
    return paths.is_folder(path) or paths.is_python_file(path) or is_packed(path)


def _is_document(path: Path) -> bool:
    return (
        path.suffix.lower() in _DOCUMENTS and path.name.lower() != "requirements.txt" and paths.is_file(path)
    )


def _scripts(files: Iterable[Path]) -> list[Path]:
    return [path for path in files if paths.is_python_file(path) and path.name != "__init__.py"]


def _calling_run(files: Iterable[Path]) -> list[Path]:
    """Return the files that mention tourney and call the SDK's `run` or `run_batch`."""
    found = []
    for path in filter(paths.is_file, files):
        with suppress(OSError, InputError), path.open(encoding="latin-1") as file:
            code = _code_of(path) if is_notebook(path) else file.read(1_000_000)
            if "tourney" in code and _CALL_OF_RUN.search(code):
                found.append(path)
    return found


def _code_of(notebook: Path) -> str:
    try:
        if not notebook.is_file() or notebook.stat().st_size > _LARGEST_NOTEBOOK:
            raise InputError(f"{notebook.name}: it is no plain file of at most 100 MB. Clear its output.")
        cells = json.loads(notebook.read_bytes())["cells"]
        return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        raise InputError(f"{notebook.name}: it cannot be read as a notebook. Save it again.") from None
