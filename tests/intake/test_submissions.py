"""Entries as a learning platform hands them out."""

import io
import json
import os
import tarfile
import unicodedata
import zipfile
from pathlib import Path

import pytest

from tests.config.packing import BOT, notebook, tarred, zipped
from tests.config.writing import loaded, refusal, write
from tourney.config import from_json, to_json

pytestmark = pytest.mark.usefixtures("here")


def contest(bots="in/*", more=""):
    return loaded(f"games: pickomino\ncontest: true\nbots: [{bots}, greedy, random]\n{more}")


def scripts(config):
    return {bot.name: os.path.relpath(bot.script, bot.dir) for bot in config.bots if bot.script}


def reasons(config):
    return {entry.name: entry.reason for entry in config.left_out}


def moodle(name, number, file):
    return f"{name}_{number}_assignsubmission_file/{file}"


@pytest.mark.parametrize("bots", ["in/*", "in/all.zip", "{glob: in/all.zip}"])
def test_a_moodle_download_is_many_entries(bots):
    files = {
        moodle("Ada L", 1, "ada.py"): BOT,
        moodle("Bo", 2, "x.zip"): zipped({"x/y/main.py": BOT, "x/y/b.py": BOT, "__MACOSX/x/._main.py": ""}),
        moodle("Bo", 2, "report.pdf"): "",
        moodle("Cy", 3, "x.tar.gz"): tarred({"./x/bot.yaml": "script: b.py", "./x/b.py": "", "./x/c.py": ""}),
        moodle("Di", 4, "Untitled.ipynb"): notebook(BOT),
        moodle("Di", 4, "helper.py"): "",
        moodle("Di", 5, "agent.py"): BOT,
        moodle("Di", 5, "util.py"): "",
        "Di_5_assignsubmission_onlinetext/onlinetext.html": "",
        moodle("Ed", 6, "a.py"): BOT,
        moodle("Ed", 6, "b.py"): BOT,
        moodle("Fi", 7, "entry.pdf"): "",
        moodle("Gu", 8, "../../out.py"): "",
        "Hu_9_assignsubmission_file_entry.py.txt": BOT,
        moodle("Io", 10, "x.zip"): zipped({"src/bot.py": BOT, "data/w.bin": ""}),
    }
    write("in/all.zip", zipped({f"Task 1/{name}": content for name, content in files.items()}))
    config = contest(bots)
    assert scripts(config) == {
        **{"Ada L": "ada.py", "Bo": "main.py", "Cy": "b.py"},
        **{"Di 4": "Untitled.ipynb", "Di 5": "agent.py", "Io": "src/bot.py"},
    }
    said = reasons(config)
    assert list(said) == ["Ed", "Fi", "Gu", "Hu"]
    assert "ambiguous which bot to run: the entry holds a.py and b.py" in said["Ed"]
    assert "no bot, only entry.pdf" in said["Fi"]
    assert "leads outside" in said["Gu"]
    assert "entry.py.txt" in said["Hu"]
    assert from_json(to_json(config)) == config


TASK = {moodle("Ann", 1, "main.py"): BOT, moodle("Bo", 2, "b.py"): BOT}


def unpack_task():
    for name, content in TASK.items():
        write(f"in/task/{name}", content)


def test_a_download_that_was_unpacked_by_hand_is_many_entries():
    unpack_task()
    assert scripts(contest()) == {"Ann": "main.py", "Bo": "b.py"}


@pytest.mark.parametrize("second", ["task.zip", "task (1).zip"])
def test_students_who_are_in_two_downloads_are_refused(second):
    unpack_task()
    write(f"in/{second}", zipped(TASK))
    error = refusal("games: pickomino\ncontest: true\nbots: in/*")
    assert f"in/task and in/{second} have entries of the same students: Ann 1 and Bo 2" in error


PLOT = "import subprocess, tourney\ndef run(): subprocess.run([]), tourney.run({})"


@pytest.mark.parametrize(
    ("files", "script"),
    [
        ({"bot.py": BOT, "plot.py": PLOT}, "bot.py"),
        ({"x/bot.yaml": "script: b.py", "x/b.py": BOT, "plot.py": PLOT}, "b.py"),
        ({"x/bot.yaml": "script: b.py", "x/b.py": "", "plot.ipynb": notebook(PLOT)}, "b.py"),
        ({"src/b.py": BOT, "plot.ipynb": notebook(PLOT)}, "src/b.py"),
        ({"x.zip": zipped({"b.py": BOT}), "plot.ipynb": notebook(PLOT)}, "b.py"),
        ({"a.ipynb": notebook(BOT).replace("My bot", "x" * 2**20), "plot.py": PLOT}, "a.ipynb"),
    ],
)
def test_an_analysis_beside_the_bot_is_not_taken_for_it(files, script):
    write("in/ann.zip", zipped(files))
    assert scripts(contest()) == {"ann": script}


def test_the_files_of_a_canvas_download_get_their_own_names_back():
    files = ["lee_LATE_12_3456_bot-1.py", "lee_LATE_12_3457_help-2.py", "kim_13_3458_b.py"]
    write("in/submissions.zip", zipped(dict(zip(files, [BOT, "", BOT], strict=True))))
    config = contest()
    assert scripts(config) == {"kim": "b.py", "lee": "bot.py"}
    assert Path(config.bots[1].dir, "help.py").exists()


def test_names_come_from_the_first_group():
    write("in/hw1-ann-final.zip", zipped({"a.py": BOT}))
    write("in/hw1-ben-v2.py", BOT)
    assert list(scripts(contest("{glob: in/*, names: 'hw1-(\\w+)'}"))) == ["ann", "ben"]
    assert "has no group" in refusal("games: pinata\nbots: {glob: in/*, names: hw}")
    assert "no regular expression" in refusal("games: pinata\nbots: {glob: in/*, names: '('}")


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("김민준", "cp949"),
        ("Müller", "cp437"),
        ("José", "cp437"),
        ("김민준", "utf-8"),
        ("Zoë", "utf-8"),
        ("山田太郎", "cp932"),
        ("ソース表", "cp932"),
        ("王小明", "gbk"),
        ("张伟", "gbk"),
        ("Иван Петров", "cp866"),
        ("陳大文", "cp950"),
    ],
)
def test_names_are_read_in_their_code_page_and_composed(name, encoding):
    raw = unicodedata.normalize("NFD" if encoding == "utf-8" else "NFC", name).encode(encoding)
    blank = "#" * len(raw)
    archive = zipped({moodle(blank, 1, "a.py"): BOT, moodle(blank, 1, f"{blank}.dat"): ""})
    write("in/all.zip", archive.replace(blank.encode(), raw))
    bot = contest().bots[0]
    assert bot.name == name
    assert f"{name}.dat" in [path.name for path in Path(bot.dir).iterdir()]


def test_a_notebook_that_is_damaged_or_empty_is_left_out():
    write("in/ben.ipynb", "{")
    write("in/cy.ipynb", json.dumps({"cells": []}))
    assert [reason[:22] for reason in reasons(contest()).values()] == [
        "ben.ipynb: it cannot b",
        "cy.ipynb: it has no co",
    ]


def test_an_unknown_key_is_a_warning():
    write("in/ann/a.py", BOT)
    write("in/ann/bot.yaml", "author: Ann\nlimits: {mvoe: 1s}")
    assert contest().bots[0].warnings == (
        "bot.yaml, line 1: There is no key 'author', so it is ignored.",
        "bot.yaml, line 2: limits: There is no key 'mvoe', so it is ignored. Did you mean 'move'?",
    )


def with_link(kind):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        link = tarfile.TarInfo("out")
        link.type, link.linkname = kind, ".."
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo("out/main.py"))
    return buffer.getvalue()


def zipped_link():
    link = zipfile.ZipInfo("main.py")
    link.external_attr = 0o120777 << 16
    return zipped({link: "../other.py"})


def zip_in_zips():
    packed = zipped({"main.py": BOT})
    for _ in range(4):
        packed = zipped({"a.zip": packed})
    return packed


BAD = [
    ("zip", lambda: zipped({"main.py": "", "../../../../out.py": ""}), "leads outside"),
    ("zip", lambda: zipped({"main.py": "", "..\\..\\..\\..\\out.py": ""}), "leads outside"),
    ("zip", lambda: zipped({"main.py": "", f"{Path.cwd()}/out.py": ""}), "leads outside"),
    ("zip", lambda: zipped({"main.py": "", "C:/out.py": ""}), "leads outside"),
    ("tar.gz", lambda: tarred({"a/../../../../../out.py": ""}), "leads outside"),
    ("tar.gz", lambda: with_link(tarfile.SYMTYPE), "is a link"),
    ("tar.gz", lambda: with_link(tarfile.LNKTYPE), "is a link"),
    ("tar.gz", lambda: with_link(tarfile.FIFOTYPE), "is a link or a device"),
    ("zip", zipped_link, "is a link"),
    ("zip", lambda: zipped({"main.py": bytes(1_100_000)}), "more than 1 MB"),
    ("tar.gz", lambda: tarred({"main.py": bytes(1_100_000)}), "more than 1 MB"),
    ("tar.gz", lambda: tarred({"x" * 3_000_000: ""}), "damaged"),
    ("zip", lambda: zipped({"main.py": ""}, zipfile.ZIP_BZIP2), "unusual method"),
    ("zip", lambda: zipped({"a/" * 51 + "main.py": ""}), "50 levels"),
    ("zip", lambda: zipped({f"{n}/" + "a/" * 48 + "x": "" for n in range(1100)}), "50,000 files"),
    ("zip", lambda: zipped({"a": "", "a/main.py": ""}), "twice"),
    ("zip", lambda: zipped({"x" * 300: ""}), "too long"),
    ("zip", zip_in_zips, "3 times over"),
    ("zip", lambda: zipped({"main.py": BOT})[:-30], "cut short"),
    ("tar.gz", lambda: tarred({"main.py": BOT})[:-12], "cut short"),
]


@pytest.mark.parametrize(("ending", "make", "reason"), BAD)
def test_a_bad_archive_is_left_out_and_writes_nothing_outside(here, ending, make, reason):
    write(f"in/eve.{ending}", make())
    assert reason in reasons(contest(more="limits: {size: 1MB}"))["eve"]
    assert not list(here.rglob("out*"))
    assert not list(here.glob(".unpacked/*/*/files/**/main.py"))


def test_a_new_archive_replaces_what_the_old_one_gave(here):
    for code in ("first", "second"):
        write("in/ann.zip", zipped({"a.py": code}))
        assert Path(contest().bots[0].script).read_text() == code
    assert len(list(here.glob(".unpacked/**/a.py"))) == 1


def test_outside_a_contest_archives_are_taken_only_when_asked_for():
    write("in/backup.zip", zipped({"a.py": BOT}))
    write("in/mine.py", BOT)
    assert list(scripts(loaded("games: pinata\nbots: [in/*, greedy]"))) == ["mine"]
    assert list(scripts(loaded("games: pinata\nbots: [in/*.zip, greedy]"))) == ["backup"]
