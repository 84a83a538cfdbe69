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
    """The strategy file's setting for how many matches to play at once. A bot on stdio has none."""
    needs: str
    """What the user must install, in words."""
    programs: tuple[str, ...]
    """The programs that must be on the PATH to build and run the starter."""
    lint: tuple[str, ...]
    protocol: str = "grpc"

    @property
    def folder(self) -> str:
        return self.name if self.protocol == "grpc" else f"{self.name}-{self.protocol}"

    @property
    def advice(self) -> str:
        """The README's paragraph on what the protocol asks of the strategy."""
        if self.protocol == "stdio":
            return (
                "The bot answers on stdout, so print with `std::cerr` or `std::cout`, and not with `printf`."
            )
        return (
            "The bot plays many matches at once, which is much faster. If it thinks by the clock,\n"
            f"set `{self.batching}` in the strategy file to 1."
        )

    def missing_programs(self) -> list[str]:
        return [program for program in self.programs if shutil.which(program) is None]


_CPP_LINT = ("clang-tidy --quiet -p build src/*.cc", "clang-format --dry-run --Werror src/*")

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
        lint=_CPP_LINT,
    ),
    Starter(
        name="cpp",
        protocol="stdio",
        title="C++",
        strategy="src/strategy.cc",
        batching="",
        needs="a C++17 compiler, CMake, and the JSON library of nlohmann "
        "(on Debian and Ubuntu: nlohmann-json3-dev)",
        programs=("cmake",),
        lint=_CPP_LINT,
    ),
)


def starter_for(language: str, protocol: str = "grpc") -> Starter:
    starters = [starter for starter in STARTERS if starter.protocol == protocol]
    for starter in starters:
        if language.lower() in (starter.name, starter.title.lower()):
            return starter
    choices = ", ".join(starter.name for starter in starters)
    if protocol == "stdio":
        raise InputError(f"there is no starter for {language!r} on stdio. Choose --lang {choices}.")
    raise InputError(
        f"there is no starter for {language!r}. Choose --lang from {choices}; "
        "for another language, `tourney proto DIR` writes the proto files."
    )


def write_starter(folder: Path, starter: Starter, kit: Mapping[Path, bytes] | None = None) -> None:
    """Write a self-contained bot, with the files of a `kit` in place of the usual ones.

    The folder may hold hidden files, as a new git repository does.
    """
    starters = shipped("bots/starters")
    files = {
        **dict(_sources(starters / starter.folder)),
        **dict(_sources(starters / "common")),
        **{"proto" / path: content for path, content in _proto_files().items()},
        **(kit or {}),
    }
    readme = Template(files[Path("README.md")].decode())
    text = readme.substitute(vars(starter), lint="\n".join(starter.lint), advice=starter.advice)
    files[Path("README.md")] = text.encode()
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
