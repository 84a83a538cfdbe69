"""Reads the file names that learning platforms give to what students hand in."""

import os
import re
from collections import ChainMap, Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tourney._errors import InputError
from tourney.config.model import Receipt

GRADESCOPE_INDEX = "submission_metadata.yml"
_LONGEST_NAME = 255
_CANVAS_COUNTER = re.compile(r"-([1-7]|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(\.\w+)*$)")
_BLACKBOARD_FILE = re.compile(r"(?m)^\t.+?: (.+?)\r?\n\t.+?: (.+?)\r?$")


class Label(NamedTuple):
    """What the name of one file or folder says."""

    student: str
    file: str
    """What the student called the file. It is empty for a folder or a note that the platform made."""
    receipt: Receipt | None = None
    file_id: str = ""
    link: str = ""
    """A second name that the file may have had."""
    is_renamed: bool = False
    """Whether the config's `names` gave `student`."""

    @property
    def id(self) -> str:
        return self.receipt.id if self.receipt else ""

    @property
    def submitted(self) -> str:
        return self.receipt.submitted if self.receipt else ""


Labels = dict[str, Label]
"""The labels of one folder, by file name."""


def labels_of(names: Collection[str], only: str | None) -> Labels:
    """Label the names that a platform may have made. `only` restricts that to one platform, or to "none"."""
    claims = []
    for platform, (pattern, _) in _PLATFORMS.items():
        if only in (None, platform) and (platform != "gradescope" or GRADESCOPE_INDEX in names):
            found = (pattern.fullmatch(name) for name in names if len(name) <= _LONGEST_NAME)
            claims.append({match[0]: _label(platform, match) for match in found if match})
    # A name that fits two platforms goes to the one that more names fit, and then to the first in the table.
    claims.sort(key=len, reverse=True)
    return dict(ChainMap(*claims))


def completed(labels: Labels, files: Mapping[str, Path]) -> Labels:
    """Add to the labels what only the whole download tells. `files` has the path of each name."""
    whole: Labels = {}
    for platform, (_, complete) in _PLATFORMS.items():
        own = {
            name: each for name, each in labels.items() if each.receipt and each.receipt.platform == platform
        }
        whole |= complete(own, files) if own else {}
    return whole


def _label(platform: str, match: re.Match[str]) -> Label:
    part = defaultdict(str, match.groupdict(""))
    submitted = part["day"] and f"{part['day']}T{part['time'].replace('-', ':')}"
    receipt = Receipt(platform, part["id"], bool(part["late"]), submitted)
    return Label(part["student"] or part["id"], part["file"], receipt, part["file_id"])


def _canvas(labels: Labels, _: Mapping[str, Path]) -> Labels:
    """Find where each student's name ends, and undo the counter that Canvas adds to a repeated file name."""
    readings = {name: [label] for name, label in labels.items()}
    for name, label in labels.items():
        # In team_7_10600_5012_bot.py, the first number may be a part of the name.
        shifted = _PLATFORMS["canvas"].pattern.fullmatch(f"_{label.file_id}_{label.file}")
        if shifted and not shifted["student"] and name.startswith(prefix := f"{label.student}_{label.id}"):
            readings[name].append(_label("canvas", shifted)._replace(student=prefix))
    # The right reading gives each of a student's files an id of its own.
    file_ids = Counter(
        id for id, _ in {(each.id, each.file_id) for both in readings.values() for each in both}
    )
    chosen = {
        name: max(both, key=lambda label: (file_ids[label.id], len(label.id) > 2))
        for name, both in readings.items()
    }
    # The -1 of weights-1.json may be the student's own, so the file keeps that name too.
    plain = {name: _CANVAS_COUNTER.sub("", label.file, 1) for name, label in chosen.items()}
    claims = Counter((label.id, file) for name, label in chosen.items() for file in {label.file, plain[name]})
    return {
        name: label._replace(file=plain[name], link=label.file)
        if plain[name] != label.file and claims[label.id, plain[name]] == 1
        else label
        for name, label in chosen.items()
    }


def _blackboard(labels: Labels, files: Mapping[str, Path]) -> Labels:
    """Take the assignment's title off each user name, and give files the names in their attempt's note."""
    starts = [label.student for label in labels.values()]
    title = os.path.commonprefix(starts).rpartition("_")[0]  # noqa: RUF071
    users: dict[str, str] = {}
    originals: dict[str, str] = {}
    for name, label in labels.items():
        if not label.file and files[name].is_file():
            with suppress(OSError), files[name].open(encoding="utf-8", errors="replace") as file:
                note = file.read(1_000_000)
                if (head := re.match(r".*\((.+)\)\s*\n", note)) and label.student.endswith(f"_{head[1]}"):
                    users[label.student] = head[1]
                pairs = _BLACKBOARD_FILE.findall(note)
                originals |= {stored: file for file, stored in pairs if stored.startswith(f"{name[:-4]}_")}
    whole = {}
    for name, label in labels.items():
        user = users.get(label.student) or label.student.removeprefix(f"{title}_")
        receipt = label.receipt and replace(label.receipt, id=user)
        whole[name] = Label(user, Path(originals.get(name, label.file)).name, receipt)
    return whole


def _gradescope(labels: Labels, files: Mapping[str, Path]) -> Labels:
    """Name each numbered folder after its submitters. A submission that has no folder gets a label too."""
    index, whole = files[GRADESCOPE_INDEX], dict(labels)
    try:
        listed = _parsed(index.read_bytes() if index.is_file() else b"")
        people = {key: each.get(":submitters") or [] for key, each in listed.items()}
        names = {
            key: " & ".join(one.get(":name") or key for one in each) or key for key, each in people.items()
        }
        namesakes = Counter(names.values())
        for key in (key for key in listed if key in labels or not os.path.lexists(index.parent / key)):
            # The number of a submission changes when a student hands in again, so it is the last resort.
            ids = sorted(filter(None, (one.get(":sid") or one.get(":email") for one in people[key])))
            id = "+".join(ids) or (key if namesakes[names[key]] > 1 else "")
            time = re.sub(r" (?=Z|[+-])", "", listed[key].get(":created_at", ""))
            receipt = Receipt("gradescope", id, submitted=time and datetime.fromisoformat(time).isoformat())
            whole[Path(key).name] = Label(names[key], "", receipt)
    except (OSError, YAMLError, ValueError, TypeError, AttributeError, RecursionError):
        raise InputError(f"Gradescope's {GRADESCOPE_INDEX} cannot be read. Export it again.") from None
    return whole


@lru_cache(maxsize=4)  # A league that watches its folder reads the same large file again and again.
def _parsed(content: bytes) -> Any:
    return YAML(typ="base").load(content)


class _Platform(NamedTuple):
    pattern: re.Pattern[str]
    complete: Callable[[Labels, Mapping[str, Path]], Labels] = lambda labels, _: labels


_MOODLE = r"(?P<student>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)"
_BLACKBOARD = (
    r"(?P<student>.+?)_[^\W\d_]+_(?P<day>\d{4}-\d\d-\d\d)-(?P<time>\d\d-\d\d-\d\d)(\.txt|_(?P<file>.+))"
)
_CANVAS = (
    r"((?=(LATE_)?anon_)|(?P<student>.*?)_)(?P<late>(?i:late)_)?(?P<id>\d+|anon_[a-zA-Z0-9]{5})_"
    r"((?P<file_id>\d{3,})_|(?=(text|link)\.html$))(?P<file>.+)"
)
_PLATFORMS = {
    "moodle": _Platform(re.compile(_MOODLE)),
    "blackboard": _Platform(re.compile(_BLACKBOARD), _blackboard),
    "gradescope": _Platform(re.compile(r"(?P<student>submission_\d+)"), _gradescope),
    "canvas": _Platform(re.compile(_CANVAS), _canvas),
}
