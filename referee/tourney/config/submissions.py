"""Sorts what was handed in into entries, and finds each one's bot inside its archives and folders."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

from tourney._errors import InputError
from tourney._text import listed
from tourney.config import archives, notebooks, paths
from tourney.config.archives import Member, readable
from tourney.config.forms import MAX_BOTS
from tourney.config.model import MOST_FILES, MOST_LEVELS
from tourney.config.names import name_of
from tourney.config.unpacked import Notes, is_being_written, unpacked

_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS = re.compile(r"(?P<name>[^_]+)_(?:(?i:late)_)?(?P<id>\d+)_\d{3,}_(?P<file>.+)")
_CANVAS_COUNTER = re.compile(r"-\d+(?=(\.tar)?\.\w+$)")
"""Canvas calls a file that is handed in again helper-1.py, which no import finds."""
_DOCUMENTS = {".pdf", ".md", ".txt", ".doc", ".docx", ".odt", ".rtf", ".html", ".pptx", ".png", ".jpg"}
_PARTIAL_COPIES = {".part", ".partial", ".filepart", ".crdownload", ".tmp"}
_SIGNS_OF_ONE_BOT = {"bot.yaml", "bot.yml", "main.py"}
_CALL_OF_RUN = re.compile(
    rb"(?<!def )(?<!self\.)(?<!subprocess\.)(?<!asyncio\.)(?<!tourney\.)\brun(_batch)?\("
)
_DOWNLOAD_ALLOWANCE = 10
"""A download may hold so many times the limits of one entry."""
_MOST_PACKINGS = 3
_MOST_NAMED = 6

FORMS = "Hand in a Python file, a notebook, or a folder, .zip or .tar.gz with one of these or a bot.yaml."


class _Sender(NamedTuple):
    name: str
    id: str
    file: str
    """What the sender called the file; empty for a folder of the platform's."""


class Submission(NamedTuple):
    """All that one entrant handed in."""

    names: tuple[str, ...]
    """Its name, and then longer ones in case another entry has that too."""
    files: dict[Path, str]
    """Its files or folders, each with the name that its sender gave it."""
    source: str
    """Where it lies, which stays the same when it changes."""
    sender: str = ""
    """What tells it from another of its name: "Ann 7" where a platform numbers them, or else "in/ann.py"."""
    problem: str = ""
    """Why it could not be taken out of its download."""
    is_arriving: bool = False
    """Whether it may still be being copied. It holds on to its name, but is not read."""
    download: Path | None = None
    """The archive of many entries that it came in."""

    @property
    def path(self) -> Path:
        return next(iter(self.files))

    @property
    def is_stray(self) -> bool:
        """Whether it is one file of a kind that never holds a bot, or an archive beside its own contents."""
        is_useless = self.is_unpacked_beside or not (self.problem or _may_be_a_bot(self.path))
        return len(self.files) == 1 and is_useless

    @property
    def is_unpacked_beside(self) -> bool:
        return archives.is_archive(self.path) and paths.is_folder(self.path.parent / _name_of_file(self.path))


@dataclass(frozen=True)
class Inbox:
    """The matches of one pattern."""

    home: Path
    """The folder in which `.unpacked` is made."""
    most_bytes: int
    names: re.Pattern[str] | None = None
    by_platform: bool = True
    """Whether files that are named as Moodle or Canvas names them go by their senders."""
    waits: bool = False
    """Whether to mark what may still be being copied."""
    is_alone: bool = False
    """Whether the user named this very file, with no wildcard."""
    script: str | None = None
    """The file that the config runs in each folder."""
    has_commands: bool = False
    """Whether the config builds or runs each folder by commands of its own."""

    def submissions(self, matches: Sequence[Path], *, is_download: bool = False) -> Iterator[Submission]:
        """With `is_download`, an archive holds many entries unless it is plainly one bot."""
        files = [file for path in matches for file in self._in_download_folder(path) or [path]]
        is_download = is_download and files == list(matches)
        for each in self._grouped({path: str(path) for path in files}):
            if self.waits and (each.path.suffix in _PARTIAL_COPIES or is_being_written(each.files)):
                yield each._replace(is_arriving=True)
                continue
            inside = None
            may_be_many = is_download or not self._sender(readable(each.path.name))
            if may_be_many and archives.is_archive(each.path) and not each.path.is_symlink():
                with suppress(InputError):  # Opening it as an entry gives the reason.
                    inside = self._entries_in(each, is_download)
            yield from [each] if inside is None else inside

    def open(self, submission: Submission) -> Path:
        """Return the Python file or the folder that is the entry's bot. Raises InputError."""
        if submission.problem:
            raise InputError(submission.problem)
        path, source = submission.path, submission.source
        if submission.is_stray and submission.is_unpacked_beside and not self.is_alone:
            raise InputError(f"{path.name} is passed over for the folder of its name. Remove one of the two.")
        label = submission.files[path] or readable(path.name)
        if len(submission.files) > 1 or (paths.is_file(path) and label != path.name):
            path, label = self._gathered(submission), "The entry"
        packings = 0
        for _ in range(MOST_LEVELS):
            if archives.is_archive(path):
                if (packings := packings + 1) > _MOST_PACKINGS:
                    raise InputError(f"{label} is packed more than {_MOST_PACKINGS} times over.")
                path = self._unpacked(path, f"{source}/{packings}", label)[0]
            elif notebooks.is_notebook(path):
                return self._with_script(path, None, source)
            elif not paths.is_folder(path):
                if paths.is_python_file(path):
                    return path
                raise InputError(f"{label} is not a Python file or a folder with a bot.yaml. {FORMS}")
            elif self._is_described(path, packings) or (inner := _inner(path, label)) is None:
                return self._with_readable_names(path, source)
            elif notebooks.is_notebook(inner):
                return self._with_script(inner, path, source)
            else:
                path, label = inner, readable(inner.name)
        raise InputError(f"Its folders are nested more than {MOST_LEVELS} levels deep.")

    def _is_described(self, folder: Path, packings: int) -> bool:
        """Tell whether the config's own keys are meant for this folder, and not for one inside it."""
        if self.script and paths.existing(self.script, [folder]):
            return True
        essential = [path for path in _contents(folder) if not _is_document(path)]
        wrapped = [path for path in essential if archives.is_archive(path) or (packings and path.is_dir())]
        return self.has_commands and not (len(essential) == 1 and wrapped)

    def _sender(self, file: str) -> _Sender | None:
        if self.names and (found := self.names.search(file)) and found[1]:
            usual = _MOODLE.fullmatch(file) or _CANVAS.fullmatch(file)
            return _Sender(found[1], "", usual["file"] if usual else file)
        if self.by_platform and (found := _MOODLE.fullmatch(file)):
            return _Sender(found["name"], found["id"], found["file"])
        if self.by_platform and (found := _CANVAS.fullmatch(file)):
            return _Sender(found["name"], found["id"], _CANVAS_COUNTER.sub("", found["file"]))
        return None

    def _grouped(self, sources: dict[Path, str], problems: Notes | None = None) -> Iterator[Submission]:
        groups: dict[object, dict[Path, _Sender | None]] = defaultdict(dict)
        for path in sources:
            sender = self._sender(readable(path.name))
            groups[(path.parent, *sender[:2]) if sender else path][path] = sender
        for group in groups.values():
            path, sender = next(iter(group.items()))
            name = _plain(sender.name) if sender else _name_of_file(path)
            longer = f"{name} {sender.id}" if sender and sender.id else readable(path.name)
            longest = f"{readable(path.parent.name)}/{readable(path.name)}"
            yield Submission(
                (name, longer, longest),
                {each: by.file if by else each.name for each, by in group.items()},
                sources[path],
                longer if sender and sender.id else longest,
                " ".join((problems or {}).get(each.name, "") for each in group).strip(),
            )

    def _in_download_folder(self, path: Path) -> list[Path]:
        """Return what is in a platform's download that is already unpacked, as by Safari; or else nothing."""
        if not paths.is_folder(path) or path.is_symlink() or self._sender(readable(path.name)):
            return []
        with suppress(InputError):  # Opening it as an entry gives the reason.
            contents = _contents(path)
            has_script = self.script and paths.existing(self.script, [path])
            if not has_script and self._are_entries([readable(each.name) for each in contents], False):
                return contents
        return []

    def _entries_in(self, archive: Submission, is_download: bool) -> list[Submission] | None:
        """Return the entries of a platform's download, or None for an archive of one entry."""
        source = f"{archive.source}/1"
        folder, notes = self._unpacked(archive.path, source, archive.path.name, is_download)
        if "tops" not in notes:
            return None
        entries = self._grouped({folder / top: f"{source}/{top}" for top in notes["tops"]}, notes["tops"])
        return [each._replace(download=archive.path) for each in entries]

    def _unpacked(
        self, archive: Path, source: str, label: str, is_download: bool | None = None
    ) -> tuple[Path, Notes]:
        """`is_download` is None for an archive that is known to be one entry."""

        def fill(folder: Path) -> Notes:
            most = _DOWNLOAD_ALLOWANCE * self.most_bytes, _DOWNLOAD_ALLOWANCE * MOST_FILES
            try:
                with archives.members_of(archive, *most) as members:
                    tops = self._by_top(members)
                    if is_download is not None and self._are_entries(tops, is_download):
                        return {"tops": self._write_each(tops, folder)}
                    archives.write(members, folder, self.most_bytes)
                    return {}
            except InputError as error:
                raise InputError(f"{label} cannot be unpacked: {error}") from None

        settings = self.most_bytes, self.names and self.names.pattern, bool(is_download)
        return unpacked(self.home, source, [archive], settings, fill)

    def _by_top(self, members: Iterable[Member]) -> dict[str, list[Member]]:
        """Group an archive's members by their first part, below any one folder that is around them all."""
        tops = defaultdict(list)
        for member in members:
            if not member.parts[0].startswith(".") or member.parts[0] == "..":
                tops[member.parts[0]].append(member)
        if len(tops) == 1 and not self._sender(top := next(iter(tops))) and top not in ("", ".."):
            inside = [member._replace(parts=member.parts[1:]) for member in tops[top] if member.parts[1:]]
            if inside and max(len(member.parts) for member in inside) <= MOST_LEVELS:
                return self._by_top(inside)
        return tops

    def _are_entries(self, tops: Collection[str], is_download: bool) -> bool:
        if not _SIGNS_OF_ONE_BOT.isdisjoint(tops):
            return False
        return is_download or 2 * sum(self._sender(top) is not None for top in tops) > len(tops)

    def _write_each(self, tops: dict[str, list[Member]], folder: Path) -> dict[str, str]:
        """Write a download's entries one by one, so that a bad one costs no other. Return their problems."""
        if len(tops) > 10 * MAX_BOTS:
            raise InputError(f"it holds more than {10 * MAX_BOTS:,} entries.")
        problems, room = {}, _DOWNLOAD_ALLOWANCE * self.most_bytes
        for top, members in sorted(tops.items()):
            try:
                archives.write(members, folder, min(self.most_bytes, room))
                problems[top], room = "", room - sum(member.size for member in members)
            except InputError as error:
                is_plain = top.strip(".") and ":" not in top
                problems[top if is_plain else "outside"] = f"It cannot be unpacked: {error}"
                if is_plain:
                    shutil.rmtree(folder / top, ignore_errors=True)
        return problems

    def _gathered(self, submission: Submission) -> Path:
        """Put an entrant's files into one folder, under the names that the entrant gave them."""

        def members() -> Iterator[Member]:
            for path, name in submission.files.items():
                parts = (readable(name or path.name),) if name or not paths.is_folder(path) else ()
                yield from archives.members_at(path, parts)

        def fill(folder: Path) -> None:
            archives.write(list(members()), folder, self.most_bytes)

        settings = self.most_bytes, list(submission.files.values())
        return unpacked(self.home, f"{submission.source}/files", submission.files, settings, fill)[0]

    def _with_script(self, notebook: Path, folder: Path | None, source: str) -> Path:
        """Make a folder with the notebook's code as main.py, and with the rest of its own `folder`."""

        def fill(target: Path) -> None:
            try:
                code = notebooks.script_of(notebook)
            except InputError as error:
                raise InputError(f"{readable(notebook.name)}: {error}") from None
            beside = archives.members_at(folder) if folder else []
            members = [member for member in beside if member.parts != (readable(notebook.name),)]
            script = Member(("main.py",), len(code), partial(BytesIO, code))
            archives.write([*members, script], target, self.most_bytes)

        return unpacked(self.home, f"{source}/notebook", [folder or notebook], self.most_bytes, fill)[0]

    def _with_readable_names(self, folder: Path, source: str) -> Path:
        """A Mac's folder has decomposed names, under which Linux does not find what the code asks for."""
        if all(readable(path.name) == path.name for path in _contents(folder)):
            return folder
        return self._gathered(Submission((), {folder: ""}, f"{source}/renamed"))


def is_numbered(sender: str) -> bool:
    """Tell whether a submission's sender is known by a platform's number, and not only by a file."""
    return "/" not in sender


def script_in(folder: Path) -> Path | None:
    """Return the Python file that a folder's bot is, or None if it has none. Raises InputError if unclear."""
    scripts = _scripts(_contents(folder))
    if not _with_a_bot(scripts) and not any(path.name == "main.py" for path in scripts):
        deeper = _scripts(each for inner in _folders(folder) for each in _contents(inner))
        scripts = _with_a_bot(deeper) or scripts or deeper
    choices = [path for path in scripts if path.name == "main.py"] or _with_a_bot(scripts) or scripts
    if len(choices) > 1:
        raise _ambiguous(path.relative_to(folder) for path in choices)
    return choices[0] if choices else None


def _inner(folder: Path, label: str) -> Path | None:
    """Return the folder, archive or notebook in a folder that holds its bot, or None if the folder is it."""
    if paths.bot_file_in(folder):
        return None
    contents = _contents(folder)
    scripts, books = _scripts(contents), [path for path in contents if notebooks.is_notebook(path)]
    if folder / "main.py" in scripts or _with_a_bot(scripts):
        return None
    essential = [path for path in contents if not _is_document(path)]
    packed = [path for path in essential if archives.is_archive(path)]
    described = [inner for inner in _folders(folder) if paths.bot_file_in(inner)]
    choices = _with_a_bot(books) or described
    if not (choices or scripts) and len(essential) == 1 and _may_be_a_bot(essential[0]):
        choices = essential
    elif not choices and script_in(folder):
        return None
    if not (choices := choices or packed or books):
        names = listed([readable(path.name) for path in contents], _MOST_NAMED)
        raise InputError(f"{label} holds no bot{f', only {names}' if names else ''}. {FORMS}")
    if len(choices) > 1:
        raise _ambiguous(Path(path.name) for path in choices)
    if choices[0].is_symlink():
        raise InputError(f"{choices[0].name} is a symbolic link. Hand in the files themselves.")
    return choices[0]


def _ambiguous(choices: Iterable[Path]) -> InputError:
    names = listed([readable(path.as_posix()) for path in choices], _MOST_NAMED)
    return InputError(
        f"It is ambiguous which bot to run: the entry holds {names}. "
        "Hand in only one, call it main.py, or name it as `script` in a bot.yaml."
    )


def _contents(folder: Path) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208
    except OSError:
        raise InputError(f"{folder.name} cannot be read. Fix that with `chmod +rx`.") from None
    return [folder / name for name in names if name[0] != "." and not archives.is_litter(name)]


def _folders(folder: Path) -> list[Path]:
    inner = (path for path in _contents(folder) if paths.is_folder(path) and not path.is_symlink())
    return [path for path in inner if not paths.exists(path / "pyvenv.cfg")]


def _scripts(files: Iterable[Path]) -> list[Path]:
    return [path for path in files if paths.is_python_file(path) and path.name != "__init__.py"]


def _with_a_bot(files: Iterable[Path]) -> list[Path]:
    """Return the files that mention tourney and call the SDK's `run` or `run_batch`."""
    found = []
    for path in files:
        if paths.is_file(path) and not path.is_symlink():
            with suppress(OSError, InputError), path.open("rb") as file:
                code = notebooks.script_of(path) if notebooks.is_notebook(path) else file.read(1_000_000)
                if b"tourney" in code and _CALL_OF_RUN.search(code):
                    found.append(path)
    return found


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in _DOCUMENTS and path.name != "requirements.txt" and paths.is_file(path)


def _may_be_a_bot(path: Path) -> bool:
    return paths.is_folder(path) or paths.is_python_file(path) or is_packed(path)


def is_packed(path: Path) -> bool:
    """Tell whether it is an archive or a notebook."""
    return archives.is_archive(path) or notebooks.is_notebook(path)


def _name_of_file(path: Path) -> str:
    name = readable(path.name)
    if paths.is_folder(path):
        return _plain(name)
    stem = Path(name).stem
    return _plain(stem if paths.is_python_file(path) else re.sub(r"(?i)\.(tar|py|zip|ipynb)$", "", stem))


def _plain(name: str) -> str:
    return name_of(Path(name.replace("/", "-")), is_file=False)
