"""Installs a requirements.txt into the folder .libraries. It runs as a build step, in the bot's folder.

pip works in a virtualenv that also sees tourney's own packages, so it installs only what those lack.
"""

import compileall
import os
import py_compile
import re
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import venv
from importlib.util import find_spec
from pathlib import Path

import chardet

_LIBRARIES = Path(".libraries")
_TOURNEY = re.compile(
    r"(?im)^(tourney[-_.]referee\b.*|.*#egg=tourney[-_]referee\b.*|#.*\(tourney[-_]referee=.*\n-e .*)$"
)
"""The ways in which `pip freeze` names tourney itself, which every bot already has."""
_SITECUSTOMIZE = """\
import os, site, sys

here = os.path.dirname(__file__)
sys.path[:] = [folder for folder in sys.path if folder != here]
sys.path.insert(next((i for i, f in enumerate(sys.path) if f.endswith("-packages")), len(sys.path)), here)
site.addsitedir(here)
"""
"""The text of a sitecustomize module, which Python runs at its start.

It gives the folder the place and the .pth files of a site-packages.
"""


def _pip() -> str:
    """Find pip without installing it: it also runs from the wheel that comes with Python."""
    if (spec := find_spec("pip")) and spec.origin:
        return str(Path(spec.origin).parent)
    for folder in (
        Path(sysconfig.get_path("stdlib"), "ensurepip/_bundled"),
        Path("/usr/share/python-wheels"),
    ):
        for wheel in folder.glob("pip-*.whl"):
            return str(wheel / "pip")
    sys.exit("The Python that runs tourney has no pip. The organiser must install it there.")


def _without_tourney(name: str) -> str:
    """Return the requirements in a file of this name, in any letter case."""
    content = Path(max(file for file in os.listdir() if file.lower() == name)).read_bytes()
    text = content.decode(chardet.detect(content)["encoding"] or "utf-8", "replace")
    return _TOURNEY.sub("", "\n".join(text.splitlines()))


def _install(requirements: str, scratch: str) -> None:
    venv.create(scratch, symlinks=sys.platform != "win32")
    places = sysconfig.get_paths("venv", {"base": scratch, "platbase": scratch})
    ours = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    (link := Path(places["purelib"], "_tourney.pth")).write_text("\n".join(ours), encoding="utf-8")
    options = ["--quiet", "--no-input", "--no-cache-dir", "--no-compile", "--disable-pip-version-check"]
    python = str(Path(places["scripts"], "python"))
    # It lies beside the original, since paths in it start there.
    (wanted := Path(f".{requirements}")).write_text(_without_tourney(requirements), encoding="utf-8")
    code = subprocess.call([python, "-I", _pip(), "install", *options, "-r", wanted])
    wanted.unlink()
    if code:
        sys.exit(code)
    link.unlink()
    shutil.rmtree(_LIBRARIES, ignore_errors=True)
    shutil.move(places["purelib"], _LIBRARIES)
    (_LIBRARIES / "sitecustomize.py").write_text(_SITECUSTOMIZE)
    # Under plain pip a backport such as `pathlib` is never imported. Here it would be, while Python starts.
    for path in _LIBRARIES.iterdir():
        if path.name.removesuffix(".py") in sys.stdlib_module_names:
            path.rename(path.with_name(f"{path.name}.unused"))
    # This keeps the folder out of the bot's version.
    (_LIBRARIES / "CACHEDIR.TAG").write_text("Signature: 8a477f597d28d172789f06886806bc55\n")
    # A sandbox is read-only in play. Without times in them, these files are the same for every entry.
    by_hash = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(_LIBRARIES, quiet=2, invalidation_mode=by_hash)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        _install(sys.argv[1], temporary)
