"""Lists and unpacks a stranger's archive or folder, within bounds. Only plain files and folders are made."""

import errno
import gzip
import os
import re
import shutil
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from tourney._errors import InputError
from tourney._values import quoted
from tourney.config.forms import MAX_BOTS
from tourney.config.model import MOST_FILES, MOST_LEVELS

ENDINGS = (".zip", ".tar.gz", ".tgz")
DOWNLOAD_ALLOWANCE = 10
"""The size allowed to a download of many entries, as a multiple of the limits of one entry."""

_LITTER = {"__MACOSX", "__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", ".git"}
_CODE_PAGES = ("cp437", "cp850", "cp852", "cp857", "cp866", "cp932", "cp949", "gb18030", "big5")
"""The encodings in which Windows writes the names of a zip file."""
_WORD = re.compile(rb"[A-Za-z]*(?:[\x80-\xff][\x40-\xff]?[A-Za-z ]*)+")
_CHUNK = 1 << 20
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError)
_MORE_DAMAGE = (NotImplementedError, RecursionError, OverflowError, IndexError)
_TROUBLE_OF_A_NAME = (errno.ENAMETOOLONG, errno.EILSEQ, errno.EINVAL)
_LINK = "is a link or a device. Hand in the files themselves."


class Member(NamedTuple):
    """A file or a folder that is yet to be written."""

    parts: tuple[str, ...]
    size: int = 0
    open: Callable[[], Any] | None = None
    """The function that opens the file for reading, or None for a folder."""
    is_program: bool = False
    problem: str = ""
    """Why the member must not be written, in words that follow its name."""


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(ENDINGS) and os.path.isfile(path)  # noqa: PTH113


def is_litter(name: str) -> bool:
    """Tell whether archivers, editors or Python leave such a file or folder."""
    return name in _LITTER or name.startswith("._")


def readable(name: str) -> str:
    """Return a name from the disk with its accents composed, and in the right letters if it is not UTF-8."""
    return _decoded([os.fsencode(name)])[0]


@contextmanager
def members_of(archive: Path, most_bytes: int, most_files: int) -> Iterator[list[Member]]:
    """Open an archive, and list it without its litter. Raises InputError, also for damage found later."""
    try:
        if not os.access(archive, os.R_OK):
            raise InputError("it cannot be read. Fix that with `chmod +r`.")
        _require_within(archive.stat().st_size, 0, most_bytes, most_files)
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                _require_within(0, len(zipped.infolist()), most_bytes, most_files)
                yield _wanted(_zip_members(zipped))
        else:
            with _SmallReads(archive) as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
                members = _wanted(_tar_members(tar, most_bytes, most_files))
                stream.read(_CHUNK)  # The checksum is compared at the end.
                yield members
    except (*_DAMAGE, *_MORE_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise InputError("it is damaged, cut short or no archive at all. Pack it again.") from None


def members_at(path: Path, parts: tuple[str, ...] = ()) -> list[Member]:
    """List a file, or all that is in a folder, to be written under `parts`. No link is followed."""
    members: list[Member] = []
    waiting = [(path, parts)]
    while waiting and len(members) + len(waiting) <= MOST_FILES:
        path, parts = waiting.pop()
        status = path.lstat()
        if not path.is_symlink() and not os.access(path, os.R_OK):
            members.append(Member(parts, problem="cannot be read. Fix that with `chmod +r`."))
        elif stat.S_ISDIR(status.st_mode):
            members.append(Member(parts))
            below = path.iterdir() if len(parts) <= MOST_LEVELS else ()
            waiting += [(each, (*parts, readable(each.name))) for each in below if not is_litter(each.name)]
        else:
            problem = "" if stat.S_ISREG(status.st_mode) else _LINK
            is_program = bool(status.st_mode & stat.S_IXUSR)
            members.append(Member(parts, status.st_size, partial(path.open, "rb"), is_program, problem))
    _require_within(0, len(members) + len(waiting), 0, MOST_FILES)
    return _wanted(members)


def write(members: Sequence[Member], folder: Path, most_bytes: int) -> None:
    """Write the members into a folder. Raises InputError if they are at fault, and OSError if the disk is."""
    paths = set[tuple[str, ...]]()
    for member in members:
        if problem := member.problem or _problem_of_path(member.parts):
            raise InputError(f"{quoted('/'.join(member.parts))} {problem}")
        paths.update(member.parts[:length] for length in range(1, len(member.parts) + 1))
        _require_within(0, len(paths), most_bytes, MOST_FILES)
    _require_within(sum(member.size for member in members), 0, most_bytes, 0)
    for member in members:
        name = quoted("/".join(member.parts))
        try:
            _write_member(member, folder.joinpath(*member.parts))
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise InputError(f"{name} is in it twice. Remove one.") from None
        except _DAMAGE:
            raise InputError(f"{name} is damaged. Pack it again.") from None
        except OSError as error:
            if error.errno not in _TROUBLE_OF_A_NAME:
                raise
            raise InputError(f"{name} cannot be unpacked: {error.strerror}.") from None


def by_top(members: Iterable[Member], is_entry: Callable[[str], bool]) -> dict[str, list[Member]]:
    """Group members by their first part, below any folder that is around them all and is no entry."""
    tops = defaultdict(list)
    for member in members:
        if not member.parts[0].startswith(".") or member.parts[0] == "..":
            tops[member.parts[0]].append(member)
    if len(tops) == 1 and not is_entry(top := next(iter(tops))) and top not in ("", ".."):
        inside = [member._replace(parts=member.parts[1:]) for member in tops[top] if member.parts[1:]]
        if inside and max(len(member.parts) for member in inside) <= MOST_LEVELS:
            return by_top(inside, is_entry)
    return tops


def write_each(tops: Mapping[str, list[Member]], folder: Path, most_bytes: int) -> dict[str, str]:
    """Write a download's entries one by one, so that a bad one costs no other. Return their problems."""
    if len(tops) > 10 * MAX_BOTS:
        raise InputError(f"it holds more than {10 * MAX_BOTS:,} entries.")
    problems, room = {}, DOWNLOAD_ALLOWANCE * most_bytes
    for top, members in sorted(tops.items()):
        try:
            write(members, folder, min(most_bytes, room))
            problems[top], room = "", room - sum(member.size for member in members)
        except InputError as error:
            is_plain = top.strip(".") and ":" not in top
            problems[top if is_plain else "outside"] = f"It cannot be unpacked: {error}"
            if is_plain:
                shutil.rmtree(folder / top, ignore_errors=True)
    return problems


def _write_member(member: Member, path: Path) -> None:
    (path.parent if member.open else path).mkdir(parents=True, exist_ok=True)
    if member.open:
        with member.open() as content, path.open("xb") as file:
            left = member.size  # Whatever the data unpack to, no more than was declared is written.
            while left > 0 and (chunk := content.read(min(left, _CHUNK))):
                left -= file.write(chunk)
        if member.is_program:
            path.chmod(0o755)


def _require_within(size: int, files: int, most_bytes: int, most_files: int) -> None:
    if size > most_bytes:
        raise InputError(f"it unpacks to more than {most_bytes / 1e6:,g} MB. `limits.size` sets the limit.")
    if files > most_files:
        raise InputError(f"it has more than {most_files:,} files.")


def _problem_of_path(parts: tuple[str, ...]) -> str:
    if len(parts) > MOST_LEVELS:
        return f"is nested more than {MOST_LEVELS} levels deep."
    leaves = any(part in ("", "..") or PureWindowsPath(part).drive for part in parts)
    return "leads outside the entry's folder. Pack the entry from inside its folder." if leaves else ""


def _wanted(members: Iterable[Member]) -> list[Member]:
    """Drop litter, and what was installed for another machine: virtualenvs, and npm's links to programs."""
    kept = [member for member in members if member.parts and not any(map(is_litter, member.parts))]
    environments = {member.parts[:-1] for member in kept if member.parts[-1] == "pyvenv.cfg"}
    return [
        member
        for member in kept
        if not (member.problem and "node_modules" in member.parts)
        and not any(member.parts[:end] in environments for end in range(1, MOST_LEVELS) if environments)
    ]


def _split(name: str) -> tuple[str, ...]:
    """Split a member's path. An absolute path keeps an empty first part, by which it is refused."""
    first, *rest = name.replace("\\", "/").split("/")
    return tuple(part for part in (first, *filter(None, rest)) if part != ".")


def _decoded(names: Sequence[bytes]) -> list[str]:
    """Decode the names of one archive, which share an encoding that the archive does not state."""
    try:
        texts = [name.decode() for name in names]
    except UnicodeError:
        import chardet

        # The plain parts of the paths would outweigh the few letters that tell the encoding.
        words = dict.fromkeys(_WORD.findall(b"\n".join(names)))
        found = chardet.detect(b" ".join(words), include_encodings=_CODE_PAGES, no_match_encoding="cp437")
        texts = [name.decode(found["encoding"] or "cp437", "replace") for name in names]
    return [unicodedata.normalize("NFC", text) for text in texts]


def _zip_members(zipped: zipfile.ZipFile) -> Iterator[Member]:
    # Python has read a name without the flag as CP437, unless an extra field gave it in Unicode.
    old = [
        info
        for info in zipped.infolist()
        if not info.flag_bits & _NAMED_IN_UTF8 and info.filename == info.orig_filename.replace(os.sep, "/")
    ]
    names = dict(zip(old, _decoded([info.orig_filename.encode("cp437") for info in old]), strict=True))
    for info in zipped.infolist():
        yield _zip_member(zipped, info, names.get(info) or unicodedata.normalize("NFC", info.filename))


def _zip_member(zipped: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> Member:
    parts = _split(name)
    mode = info.external_attr >> 16
    if name.endswith(("/", "\\")):
        return Member(parts)
    problem = ""
    if stat.S_IFMT(mode) not in (0, stat.S_IFREG):
        problem = _LINK
    elif info.flag_bits & _ENCRYPTED:
        problem = "needs a password. Pack it without one."
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods in steps of unbounded size.
        problem = "is compressed by an unusual method. Pack it as a plain zip file."
    return Member(parts, info.file_size, partial(zipped.open, info), bool(mode & stat.S_IXUSR), problem)


def _tar_members(tar: tarfile.TarFile, most_bytes: int, most_files: int) -> Iterator[Member]:
    """List a tar file. It has no index, so listing it unpacks it, and must stop at the bounds."""
    for files, info in enumerate(tar, 1):
        _require_within(info.offset_data + abs(info.size), files, most_bytes, most_files)
        parts = _split(readable(info.name))
        if info.isdir():
            yield Member(parts)
        else:
            is_program, problem = bool(info.mode & stat.S_IXUSR), "" if info.isreg() else _LINK
            yield Member(parts, abs(info.size), partial(tar.extractfile, info), is_program, problem)


class _SmallReads(gzip.GzipFile):
    """A gzip stream that refuses large reads, since `tarfile` reads a header of any size into memory."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= 2 * _CHUNK:
            raise tarfile.ReadError
        return super().read(size)
