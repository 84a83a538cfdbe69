"""Installs a requirements.txt into the folder .libraries. It runs as a build step, in the bot's folder.

pip works in a virtualenv that also sees tourney's own packages, so it installs only what those lack.
"""

import compileall
import py_compile
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
import venv
from importlib.util import find_spec
from pathlib import Path

_LIBRARIES = Path(".libraries")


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


def _install(requirements: str, scratch: str) -> None:
    venv.create(scratch, symlinks=sys.platform != "win32")
    places = sysconfig.get_paths("venv", {"base": scratch, "platbase": scratch})
    ours = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    (link := Path(places["purelib"], "_tourney.pth")).write_text("\n".join(ours), encoding="utf-8")
    options = ["--quiet", "--no-input", "--no-cache-dir", "--no-compile", "--disable-pip-version-check"]
    python = str(Path(places["scripts"], "python"))
    if code := subprocess.call([python, "-I", _pip(), "install", *options, "-r", requirements]):
        sys.exit(code)
    link.unlink()
    shutil.rmtree(_LIBRARIES, ignore_errors=True)
    shutil.move(places["purelib"], _LIBRARIES)
    # This keeps the folder out of the bot's version.
    (_LIBRARIES / "CACHEDIR.TAG").write_text("Signature: 8a477f597d28d172789f06886806bc55\n")
    # A sandbox is read-only in play. Without times in them, these files are the same for every entry.
    by_hash = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compileall.compile_dir(_LIBRARIES, quiet=2, invalidation_mode=by_hash)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        _install(sys.argv[1], temporary)
