"""Finds what a sandbox must show for compilers and interpreters to run, and no more."""

import os
import shutil
import site
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tourney.botfiles.behaviour import house_folder

_SYSTEM = "usr bin sbin lib lib32 lib64 libx32 nix/store"
_ETC = """
    alternatives ld.so.cache ld.so.conf ld.so.conf.d localtime os-release java* .java maven/m2.conf
    maven/logging mono python3* R ssl/certs ssl/openssl.cnf ca-certificates pki/ca-trust pki/java
    pki/tls/certs pki/tls/cert.pem ssl/cert.pem crypto-policies
"""
_TOOLS = """
    python3 python uv node npm deno bun java javac mvn gradle kotlin go cargo rustc cmake ninja make cc
    gcc g++ clang protoc dotnet ruby julia ghc zig swift
"""
_PARTS_OF_A_PREFIX = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")


@cache
def toolchain_paths() -> tuple[Path, ...]:
    """List the system's programs and libraries, tourney's Python, and the known tools on the PATH."""
    paths = [Path("/", name) for name in _SYSTEM.split()]
    paths += [path for pattern in _ETC.split() for path in Path("/etc").glob(pattern)]
    paths += [Path(__file__).parent.parent, house_folder()]
    paths += [path for prefix in (sys.prefix, sys.base_prefix) for path in _parts(Path(prefix))]
    paths += interpreter_paths(Path(sys.executable))
    if site.ENABLE_USER_SITE:
        paths.append(Path(site.getusersitepackages()))
    search_path = os.pathsep.join(map(str, _search_path()))
    for tool in filter(None, (shutil.which(name, path=search_path) for name in _TOOLS.split())):
        paths += _installation(Path(tool))
    paths += [Path(folder) for name, folder in toolchain_settings().items() if name != "PYTHONUSERBASE"]
    paths.append(_pyenv() / "versions")
    return tuple(path for path in dict.fromkeys(paths) if os.path.exists(path))


@cache
def toolchain_search_path() -> str:
    """Return the runner's PATH, without the folders in which a sandbox shows nothing."""
    shown = set(toolchain_paths())
    holders = shown | {path.parent for path in shown}
    folders = [folder for folder in _search_path() if folder in holders or shown & set(folder.parents)]
    return os.pathsep.join(map(str, folders))


def toolchain_settings() -> dict[str, str]:
    """Return the variables that tell tools where they are installed, since HOME differs in a sandbox."""
    usual = {"RUSTUP_HOME": Path.home() / ".rustup", "JAVA_HOME": "", "GOROOT": ""}
    settings = {name: os.environ.get(name, str(default)) for name, default in usual.items()}
    if site.ENABLE_USER_SITE:
        settings["PYTHONUSERBASE"] = site.getuserbase()
    return {name: folder for name, folder in settings.items() if os.path.isdir(folder)}


def interpreter_paths(python: Path) -> list[Path]:
    """List a Python's virtualenv, and every installation that its links lead through."""
    paths = [path for link in _link_chain(python) for path in (link, *_parts(link.parent.parent))]
    return [path for path in paths if os.path.exists(path)]


def _search_path() -> list[Path]:
    folders = map(Path, filter(os.path.isabs, [*os.get_exec_path(), "/usr/local/bin", "/usr/bin", "/bin"]))
    # pyenv's shims fail after `pip install` if they cannot write, so the Python behind them stands in.
    shims = _pyenv() / "shims"
    return list(dict.fromkeys(_pyenv_programs() if folder == shims else folder for folder in folders))


def _pyenv() -> Path:
    return Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")


def _pyenv_programs() -> Path:
    """Find the programs of pyenv's chosen Python, or else of the one that tourney runs on."""
    choice = _pyenv() / "version"
    names = os.environ.get("PYENV_VERSION") or (choice.read_text() if choice.is_file() else "")
    folders = [_pyenv() / "versions" / name / "bin" for name in names.replace(":", " ").split()]
    return next(filter(os.path.isdir, folders), Path(sys.base_prefix, "bin"))


def _installation(tool: Path) -> Iterator[Path]:
    """List the tool, and the folder above its `bin` where that folder is the tool's alone."""
    chain = _link_chain(tool)
    yield from chain
    real = chain[-1]
    prefix = real.parent.parent
    if real.parent.name != "bin" or prefix.is_relative_to("/usr"):
        return
    if real.name == "rustup":
        yield real.parent  # Cargo's credentials lie beside it.
    elif real.name.startswith("python") or (prefix / "conda-meta").exists():
        yield from _parts(prefix)
    elif not _is_shared(prefix) and any((prefix / sign).is_dir() for sign in ("lib", "pkg", "share")):
        yield prefix


def _parts(prefix: Path) -> list[Path]:
    """List the parts of an installation that a sandbox shows.

    A virtualenv can be made in a project's own folder, so only its known parts are shown.
    """
    return [] if _is_shared(prefix) else [prefix / part for part in _PARTS_OF_A_PREFIX]


def _is_shared(folder: Path) -> bool:
    return Path.home().is_relative_to(folder) or folder == Path.home() / ".local"


def _link_chain(path: Path) -> list[Path]:
    """List a path, each path that its links lead through, and the real file."""
    chain = [path]
    while chain[-1].is_symlink() and len(chain) < 40:
        chain.append(Path(os.path.normpath(chain[-1].parent.resolve() / chain[-1].readlink())))
    return [*chain, Path(os.path.realpath(path))]
