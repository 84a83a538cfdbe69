"""Writes a new bot's folder, or the proto files alone, from the files that ship with tourney."""

import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template

from tourney._errors import InputError, TourneyError
from tourney._files import shipped

# What a starter's folder in a checkout may hold beside its sources: a link to the proto files,
# and what playing it in place leaves behind.
_NOT_SOURCES = frozenset(
    {"proto", "build", "gen", "target", "node_modules", "runs", "Cargo.lock", "package-lock.json"}
    | {"__pycache__", ".mypy_cache", ".ruff_cache"}
)


@dataclass(frozen=True)
class Starter:
    """What `tourney new` knows of one language's starter."""

    name: str
    title: str
    strategy: str
    batching: str
    """The strategy file's setting for how many matches to play at once."""
    needs: str
    """What to install, in words."""
    programs: tuple[str, ...]
    """What must be on the PATH to build and run it."""
    lint: tuple[str, ...]

    def missing_programs(self) -> list[str]:
        return [program for program in self.programs if shutil.which(program) is None]


STARTERS = (
    Starter(
        name="python",
        title="Python",
        strategy="strategy.py",
        batching="MAX_MATCHES",
        needs="nothing but tourney",
        programs=(),
        lint=("ruff check .", "mypy --strict strategy.py"),
    ),
    Starter(
        name="typescript",
        title="TypeScript",
        strategy="src/strategy.ts",
        batching="MAX_MATCHES",
        needs="Node.js 20 or later, with npm",
        programs=("node", "npm"),
        lint=("npm run lint",),
    ),
    Starter(
        name="go",
        title="Go",
        strategy="strategy.go",
        batching="maxMatches",
        needs="Go 1.26 or later",
        programs=("go",),
        lint=("go vet ./...", "gofmt -d ."),
    ),
    Starter(
        name="rust",
        title="Rust",
        strategy="src/strategy.rs",
        batching="MAX_MATCHES",
        needs="Rust 1.88 or later, with Cargo",
        programs=("cargo",),
        lint=("cargo clippy --release -- -D warnings", "cargo fmt --check"),
    ),
    Starter(
        name="java",
        title="Java",
        strategy="src/main/java/bot/Strategy.java",
        batching="MAX_MATCHES",
        needs="JDK 17 or later, and Maven 3.8 or later",
        programs=("java", "mvn"),
        lint=("mvn --batch-mode --quiet checkstyle:check",),
    ),
    Starter(
        name="cpp",
        title="C++",
        strategy="src/strategy.cc",
        batching="kMaxMatches",
        needs="a C++17 compiler, CMake, and gRPC "
        "(on Debian and Ubuntu: libgrpc++-dev, libprotobuf-dev and protobuf-compiler-grpc)",
        programs=("cmake", "protoc", "grpc_cpp_plugin"),
        lint=("clang-tidy --quiet -p build src/*.cc", "clang-format --dry-run --Werror src/*"),
    ),
)


def starter_for(language: str) -> Starter:
    for starter in STARTERS:
        if language.lower() in (starter.name, starter.title.lower()):
            return starter
    raise InputError(
        f"there is no starter for {language!r}. Choose --lang from {', '.join(s.name for s in STARTERS)}; "
        "for another language, `tourney proto DIR` writes the proto files."
    )


def write_starter(folder: Path, starter: Starter) -> None:
    """Write a self-contained bot. The folder may hold hidden files, as a new git repository does."""
    starters = shipped("bots/starters")
    files = {
        **dict(_sources(starters / starter.name)),
        **dict(_sources(starters / "common")),
        **{"proto" / path: content for path, content in _proto_files().items()},
    }
    readme = Template(files[Path("README.md")].decode())
    files[Path("README.md")] = readme.substitute(vars(starter), lint="\n".join(starter.lint)).encode()
    try:
        for entry in sorted(folder.iterdir()) if folder.is_dir() else ():
            if not entry.name.startswith(".") or Path(entry.name) in files:
                raise InputError(f"{folder} already holds {entry.name}. Name a new or empty folder.")
        _write(folder, files)
    except OSError as error:
        raise _cannot_write(folder, error) from error


def write_proto(folder: Path) -> list[Path]:
    """Write the proto files that are not there yet, and return the paths of all. None is overwritten."""
    files = _proto_files()
    try:
        there = {path for path in files if os.path.lexists(folder / path)}
        for path in sorted(there):
            if (folder / path).read_bytes() != files[path]:
                raise InputError(
                    f"{folder / path} differs from this version's. "
                    f"Remove {folder / path.parent}, or name another folder."
                )
        _write(folder, {path: content for path, content in files.items() if path not in there})
    except OSError as error:
        raise _cannot_write(folder, error) from error
    return [folder / path for path in files]


def _proto_files() -> dict[Path, bytes]:
    return {path: content for path, content in _sources(shipped("proto")) if path.suffix == ".proto"}


def _sources(root: Path, inside: Path = Path()) -> Iterator[tuple[Path, bytes]]:
    """Yield each source file under `root`, with its relative path."""
    for entry in sorted((root / inside).iterdir()):
        if entry.name in _NOT_SOURCES:
            continue
        if entry.is_dir():
            yield from _sources(root, inside / entry.name)
        else:
            yield inside / entry.name, entry.read_bytes()


def _write(folder: Path, files: Mapping[Path, bytes]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("xb") as file:
            file.write(content)


def _cannot_write(folder: Path, error: OSError) -> TourneyError:
    if isinstance(error, NotADirectoryError | FileExistsError):
        return InputError(f"cannot write into {folder}: a file is in the way. Name another folder.")
    return TourneyError(f"cannot write {error.filename or folder}: {error.strerror}. Name another folder.")
