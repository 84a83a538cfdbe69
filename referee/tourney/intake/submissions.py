"""Sorts the matches of a pattern into one submission for each entrant, and opens each as a bot's folder.

A match is a download if a platform named all possible bots in it. If it named only some, the config must say
which platform it is. A file inside an entry is never a download. A folder wins over an archive of its name.
"""

import re
import stat
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from tourney._errors import InputError
from tourney.config import paths
from tourney.config.model import MOST_FILES, MOST_LEVELS, Receipt
from tourney.config.names import name_of
from tourney.intake import archives, finding, platforms
from tourney.intake.archives import readable
from tourney.intake.platforms import GRADESCOPE_INDEX, Label, Labels
from tourney.intake.unpacked import Notes, is_being_written, unpacked

_PARTIAL_COPIES = {".part", ".partial", ".filepart", ".crdownload", ".tmp"}
_SIGNS_OF_ONE_BOT = {"bot.yaml", "bot.yml", "main.py"}
_BOTS_FILE = re.compile(r"(\.(py|ipynb|zip|tgz|tar\.gz)|^bot(-.+)?\.ya?ml)$", re.IGNORECASE)
_MOST_PACKINGS = 3

_Kind = Literal["entry", "download", "doubt"]


class Submission(NamedTuple):
    """All that one entrant handed in."""

    names: tuple[str, ...]
    """The submission's name, and then longer names in case another entry has the same."""
    files: dict[Path, Label]
    source: str
    """The submission's path, which stays the same when its content changes."""
    sender: str
    """What tells this submission from another of its name.

    It is "Ann 7" where a platform numbers them, or else "in/ann.py".
    """
    receipt: Receipt | None
    warnings: tuple[str, ...]
    problem: str
    """Why the submission could not be taken out of its download."""
    is_in_doubt: bool = False
    """Whether the submission may instead be a platform's download of many entries, or a part of one."""
    is_arriving: bool = False
    """Whether the submission may still be being copied. It holds on to its name, but is not read."""
    download: Path | None = None
    """The archive or folder of many entries that the submission came in."""
    entrant: str = ""
    """The entrant's name in the roster, if it has one there."""
    later: "Submission | None" = None
    """The entrant's last attempt, if that was late and this one was not."""

    @property
    def path(self) -> Path:
        return next(iter(self.files))

    @property
    def is_stray(self) -> bool:
        """Whether the submission cannot be an entry.

        It is then one file of a kind that never holds a bot, or an archive beside its own contents.
        """
        is_useless = self.is_unpacked_beside or not (self.problem or finding.may_be_a_bot(self.path))
        return len(self.files) == 1 and is_useless

    @property
    def is_unpacked_beside(self) -> bool:
        return archives.is_archive(self.path) and paths.is_folder(self.path.parent / _name_of_file(self.path))


@dataclass(frozen=True)
class Inbox:
    """The rules by which the matches of one pattern are read."""

    home: Path
    """The folder in which `.unpacked` is made."""
    most_bytes: int
    names: str | None = None
    platform: str | None = None
    script: str | None = None
    """The file that the config runs in each folder."""
    has_commands: bool = False
    """Whether the config builds or runs each folder by commands of its own."""
    is_literal: bool = False
    """Whether the user named this very file, with no wildcard."""
    holds_many: bool = False
    """Whether an archive holds many entries, whatever they are called, unless it is plainly one bot."""
    has_one_match: bool = True
    deadline: str = field(default="", repr=False)
    """The contest's deadline. It is not in the `repr`, which decides whether an archive is unpacked again."""

    def submissions(self, matches: Sequence[Path], *, waits: bool = False) -> Iterator[Submission]:
        """Yield the submissions. With `waits`, those that may still be being copied are marked."""
        for folder in dict.fromkeys(path.parent for path in matches):
            siblings = [path for path in matches if path.parent == folder]
            found = list(self._grouped(siblings, str(folder)))
            # Anyone may call a file bot_2_2024_final.py, so a few such names among others prove nothing.
            is_weak = not self.platform and 2 * sum(each.receipt is not None for each in found) < len(found)
            for each in found:
                if waits and (each.path.suffix in _PARTIAL_COPIES or is_being_written(each.files)):
                    yield each._replace(is_arriving=True)
                elif each.receipt:
                    yield each._replace(is_in_doubt=is_weak and each.receipt.platform == "canvas")
                else:
                    yield from self._entries_in(each)

    def _entries_in(self, match: Submission) -> list[Submission]:
        """Return the submissions in a match if it is a download, and else the match itself."""
        kind, path = "entry", match.path
        with suppress(InputError, OSError):  # Opening it as an entry gives the reason.
            if self.platform == "none" or path.is_symlink():
                return [match]
            if archives.is_archive(path):
                folder, notes = self._unpacked(path, f"{match.source}/1", path.name, is_top=True)
                kind, problems = notes["kind"], notes.get("problems", {})
                files = [folder / name for name in problems]
            elif paths.is_folder(path):
                files, problems = finding.contents(path), {}
                while (
                    len(files) == 1
                    and stat.S_ISDIR(files[0].lstat().st_mode)
                    and not self._labels([files[0].name])
                ):
                    files = finding.contents(files[0])
                kind = replace(self, holds_many=False)._kind([readable(file.name) for file in files])
        if kind != "download":
            return [match._replace(is_in_doubt=kind == "doubt")]
        found = list(self._grouped(files, f"{match.source}/1", problems))
        # A file that cannot be placed may still bear a student's name, which its receipt keeps private.
        unplaced = Receipt("other") if any(each.receipt for each in found) else None
        return [each._replace(download=path, receipt=each.receipt or unplaced) for each in found]

    def _kind(self, names: Collection[str]) -> _Kind:
        """Tell from the names at its top whether an archive or a folder is one entry or a download."""
        labels = self._labels(names)
        rest = [name for name in names if name not in labels]
        is_one_bot = self.script in rest or any(name.lower() in _SIGNS_OF_ONE_BOT for name in rest)
        if self.holds_many and not is_one_bot:
            return "download"
        # Beside a main.py, archives are its weights, as ppo_1_10000_steps.zip is.
        if not labels or (is_one_bot and all(name.lower().endswith(archives.ENDINGS) for name in labels)):
            return "entry"
        if self.names:
            return "download" if 2 * len(labels) > len(names) and not is_one_bot else "entry"
        receipts = {label.receipt for label in labels.values()}
        is_weak = len(receipts) == 1 and all(each and each.platform == "canvas" for each in receipts)
        has_other_bots = any(_BOTS_FILE.search(name) or "." not in name for name in rest)
        is_plain = not has_other_bots and (self.has_one_match or not is_weak)
        return "download" if is_plain or self.platform else "doubt"

    def _labels(self, names: Collection[str]) -> Labels:
        """Label the names that a platform made, unless none of those can be a bot."""
        labels = platforms.labels_of(names, self.platform)
        is_all_built = self.has_commands and len(labels) == len(names)
        if not (is_all_built or any(not one.file or _BOTS_FILE.search(one.file) for one in labels.values())):
            labels = {}
        return self._renamed(labels, names)

    def _renamed(self, labels: Labels, names: Collection[str]) -> Labels:
        """Put the students' names that the config's `names` finds on top of the platform's."""
        found = {name: re.search(self.names, name) for name in names} if self.names else {}
        return labels | {
            name: labels.get(name, Label("", name, Receipt("other")))._replace(
                student=match[1], is_renamed=True
            )
            for name, match in found.items()
            if match and match[1]
        }

    def _grouped(
        self, found: Sequence[Path], source: str, problems: Mapping[str, str] = {}
    ) -> Iterator[Submission]:
        """Join the files of each student, which lie in one folder. The last attempt in time counts."""
        files = {readable(path.name): path for path in found}
        labels = self._renamed(platforms.completed(self._labels(files), files), files)
        groups: dict[object, dict[Path, Label]] = defaultdict(dict)
        for path in [*found, *(found[0].parent / name for name in labels if name not in files)]:
            if label := labels.get(name := readable(path.name)):
                groups[label.student, label.is_renamed or label.id][path] = label
            elif name != GRADESCOPE_INDEX or not labels:
                groups[path][path] = Label(_name_of_file(path), name)
        for group in groups.values():
            in_time = {
                path: label
                for path, label in group.items()
                if not (label.receipt and label.receipt.is_late(self.deadline))
            }
            late = {path: label for path, label in group.items() if path not in in_time}
            later = _last_attempt(late, source, problems) if in_time and late else None
            yield _last_attempt(in_time or late, source, problems)._replace(later=later)

    def open(self, submission: Submission) -> Path:
        """Return the Python file or the folder that is the entry's bot. Raises InputError."""
        path, source = submission.path, submission.source
        if submission.problem or not paths.exists(path):
            raise InputError(submission.problem or f"The download lacks its folder {path.name}.")
        if submission.is_stray and submission.is_unpacked_beside and not self.is_literal:
            raise InputError(f"{path.name} is passed over for the folder of its name. Remove one of the two.")
        name = submission.files[path].file or readable(path.name)
        if (
            len(submission.files) > 1
            or finding.is_notebook(path)
            or (paths.is_file(path) and name != path.name)
        ):
            path, name = self._gathered(submission.files, source), "The entry"
        packings = 0
        for _ in range(MOST_LEVELS):
            if archives.is_archive(path):
                if (packings := packings + 1) > _MOST_PACKINGS:
                    raise InputError(f"{name} is packed more than {_MOST_PACKINGS} times over.")
                path = self._unpacked(path, f"{source}/{packings}", name)[0]
            elif paths.is_python_file(path):
                return path
            elif not paths.is_folder(path):
                raise InputError(f"{name} is not a Python file or a folder with a bot.yaml. {finding.FORMS}")
            elif inner := self._inner(path, name, packings):
                path, name = inner, readable(inner.name)
            elif all(readable(each.name) == each.name for each in finding.contents(path)):
                return path
            else:  # A Mac decomposes accents, and Linux then does not find the files that the code asks for.
                return self._gathered({path: Label("", "")}, f"{source}/renamed")
        raise InputError(f"Its folders are nested more than {MOST_LEVELS} levels deep.")

    def _inner(self, folder: Path, name: str, packings: int) -> Path | None:
        """Return the folder or archive that holds a folder's bot, or None if the folder itself is the bot."""
        if paths.bot_file_in(folder) or (self.script and paths.existing(self.script, [folder])):
            return None
        if self.has_commands:
            only = finding.only_content(folder)
            return only if only and (archives.is_archive(only) or (packings and only.is_dir())) else None
        if not (inner := finding.bot_in(folder)):
            held = finding.names_of(finding.contents(folder), folder)
            raise InputError(f"{name} holds no bot{held and f', only {held}'}. {finding.FORMS}")
        return inner if paths.is_folder(inner) or archives.is_archive(inner) else None

    def _unpacked(self, archive: Path, source: str, name: str, *, is_top: bool = False) -> tuple[Path, Notes]:
        """Unpack an archive. Only one that a pattern matched (`is_top`) can be a download."""

        def fill(folder: Path) -> Notes:
            most = archives.DOWNLOAD_ALLOWANCE * self.most_bytes, archives.DOWNLOAD_ALLOWANCE * MOST_FILES
            try:
                with archives.members_of(archive, *most) as members:
                    tops = archives.by_top(members, lambda top: bool(self._labels([top])))
                    if (kind := self._kind(tops) if is_top else "entry") == "download":
                        return {"kind": kind, "problems": archives.write_each(tops, folder, self.most_bytes)}
                    archives.write(members, folder, self.most_bytes)
                    return {"kind": kind}
            except InputError as error:
                raise InputError(f"{name} cannot be unpacked: {error}") from None

        return unpacked(self.home, source, [archive], self, fill)

    def _gathered(self, files: Mapping[Path, Label], source: str) -> Path:
        """Put an entrant's files into one folder, under the names that the entrant gave them."""

        def fill(folder: Path) -> None:
            members = []
            for path, label in files.items():
                is_platforms_folder = not label.file and paths.is_folder(path)
                members += archives.members_at(
                    path, () if is_platforms_folder else (label.file or path.name,)
                )
            archives.write(members, folder, self.most_bytes)
            for label in files.values():
                if label.link and len(files) > 1:
                    with suppress(OSError):  # Windows may allow no links.
                        (folder / label.link).symlink_to(label.file)

        return unpacked(self.home, f"{source}/files", files, (self.most_bytes, *files.values()), fill)[0]


def _last_attempt(files: Mapping[Path, Label], source: str, problems: Mapping[str, str]) -> Submission:
    """Make a submission of the last attempt among one student's files."""
    times = sorted({label.submitted for label in files.values()})
    last = {path: label for path, label in files.items() if label.submitted == times[-1]}
    last = {path: label for path, label in last.items() if label.file or paths.is_folder(path)} or last
    path, label = next(iter(last.items()))
    name, file = _plain(label.student), readable(path.name)
    has_id = label.receipt and not label.is_renamed
    longer = _plain(f"{name} {label.id}") if has_id else file
    longest = f"{readable(path.parent.name)}/{file}"
    return Submission(
        (name, longer, longest),
        last,
        f"{source}/{path.name}",
        longer if has_id else longest,
        label.receipt,
        (f"Only the last of its {len(times)} attempts plays.",) if times[1:] else (),
        " ".join(problems.get(each.name, "") for each in last).strip(),
    )


def _name_of_file(path: Path) -> str:
    name = readable(path.name)
    if paths.is_folder(path):
        return _plain(name)
    stem = Path(name).stem
    return _plain(stem if paths.is_python_file(path) else re.sub(r"(?i)\.(tar|py|zip|ipynb)$", "", stem))


def _plain(name: str) -> str:
    return name_of(Path(name.replace("/", "-")), is_file=False)
