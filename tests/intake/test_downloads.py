"""Downloads as each learning platform lays them out."""

import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest

from tests.config.packing import BOT, zipped
from tests.config.writing import loaded, refusal, write
from tests.intake.test_submissions import contest, moodle, reasons, scripts
from tourney.config import from_json, to_json
from tourney.config.forms import ConfigForm
from tourney.config.model import Receipt, is_named_by_platform
from tourney.config.reader import read_form, without_bots
from tourney.intake.bot_list import read_bots
from tourney.intake.bots import Context

pytestmark = pytest.mark.usefixtures("here")

UUID = "0b9d6c1e-52a7-4c3f-9e18-7a41d2f0c6ab"
FIRST, SECOND = "attempt_2026-11-06-10-15-00", "attempt_2026-11-07-09-00-00"
NOTE = f"""Name: Zoë Lee (z_lee)\r
Assignment: HW_1\r
\r
Files:\r
\tOriginal filename: größe.txt\r
\tFilename: HW_1_z_lee_{SECOND}_grf6dfe.txt\r
"""
INDEX = """\
submission_901:
  :submitters:
  - :name: Zoë Lee
    :sid: '0071'
  :created_at: 2026-11-06 10:15:00.861687000 Z
  :results:
    output: 'A quote that ends in the first column

'
submission_902:
  :submitters:
  - {":name": Bob Ray, ":sid": 2}
  - {":name": Cy Kim, ":email": cy@example.org}
  :created_at: 2026-11-06 10:15:00.000000000 -08:00
submission_903:
  :submitters:
  - :name: Di Fox
submission_904:
  :submitters:
  - :name: Di Fox
submission_905:
  :submitters:
  - :name: Ed Orr
"""

# For each platform: its download, then the files and the receipt of each who plays, then who is left out.
DOWNLOADS = {
    "moodle": (
        {
            moodle("Zoë Lee", 1, "bot.py"): BOT,
            "Zoë Lee_1_assignsubmission_onlinetext/onlinetext.html": "",
            "Participant_2_assignsubmission_file_/bot.py": BOT,
            "Participant_3_assignsubmission_file_a_9_assignsubmission_file_b.py": BOT,
            "Default group_assignsubmission_file/bot.py": BOT,
            "Group A_4_assignsubmission_onlinetext_onlinetext.html": "",
        },
        {
            "Zoë Lee": ("bot.py onlinetext.html", Receipt("moodle", "1")),
            "Participant 2": ("bot.py", Receipt("moodle", "2")),
            "Participant 3": ("a_9_assignsubmission_file_b.py", Receipt("moodle", "3")),
            "Default group": ("bot.py", Receipt("moodle")),
        },
        ["Group A"],
    ),
    "canvas": (
        {
            "leezoë_LATE_101_5001_bot-1.py": BOT,
            "leezoë_LATE_101_5002_book-2024.txt": "",
            "raybob_102_5003_bot.py": BOT,
            "raybob_102_5004_w-1.json": "",
            "raybob_102_5005_w-2.json": "",
            "raybob_103_5006_2024_bot.py": BOT,
            f"raybob_103_5007_2024_help-{UUID}.py": "",
            "team_7_10600_5012_bot.py": BOT,
            "team_7_10600_5013_help.py": "",
            "team_8_10601_5014_bot-2.tar.py": BOT,
            "foxdi_104_text.html": "",
            "orred_LATE_105_link.html": "",
        },
        {
            "leezoë": ("book-2024.txt bot-1.py bot.py", Receipt("canvas", "101", late=True)),
            "raybob 102": ("bot.py w-1.json w-2.json", Receipt("canvas", "102")),
            "raybob 103": (f"2024_bot.py 2024_help-{UUID}.py 2024_help.py", Receipt("canvas", "103")),
            "team_7": ("bot.py help.py", Receipt("canvas", "10600")),
            "team_8": ("bot.tar.py", Receipt("canvas", "10601")),
        },
        ["foxdi", "orred"],
    ),
    "anonymous canvas": (
        {"anon_aB3xZ_5001_a.py": BOT, "LATE_anon_12345_5002_b.py": BOT, "anon_Qq9Tk_text.html": ""},
        {
            "anon_aB3xZ": ("a.py", Receipt("canvas", "anon_aB3xZ")),
            "anon_12345": ("b.py", Receipt("canvas", "anon_12345", late=True)),
        },
        ["anon_Qq9Tk"],
    ),
    "blackboard": (
        {
            f"HW_1_z_lee_{FIRST}.txt": "",
            f"HW_1_z_lee_{FIRST}_main.py": BOT,
            f"HW_1_z_lee_{SECOND}.txt": NOTE,
            f"HW_1_z_lee_{SECOND}_bot.py": BOT,
            f"HW_1_z_lee_{SECOND}_grf6dfe.txt": "",
            f"HW_1_b_lee_{FIRST}_bot.zip": zipped({"a.py": BOT}),
            f"HW_1_20261234_{FIRST}_bot.py": BOT,
            f"HW_1_Group 2_{FIRST}.txt": "Name: Group 2\n",
        },
        {
            "z_lee": ("bot.py größe.txt", Receipt("blackboard", "z_lee", submitted="2026-11-07T09:00:00")),
            "b_lee": ("a.py", Receipt("blackboard", "b_lee", submitted="2026-11-06T10:15:00")),
            "20261234": ("bot.py", Receipt("blackboard", "20261234", submitted="2026-11-06T10:15:00")),
        },
        ["Group 2"],
    ),
    "gradescope": (
        {"submission_metadata.yml": INDEX} | {f"submission_{n}/bot.py": BOT for n in (901, 902, 903, 904)},
        {
            "Zoë Lee": ("bot.py", Receipt("gradescope", "0071", False, "2026-11-06T10:15:00.861687+00:00")),
            "Bob Ray & Cy Kim": (
                "bot.py",
                Receipt("gradescope", "2+cy@example.org", False, "2026-11-06T10:15:00-08:00"),
            ),
            "Di Fox submission_903": ("bot.py", Receipt("gradescope", "submission_903")),
            "Di Fox submission_904": ("bot.py", Receipt("gradescope", "submission_904")),
        },
        ["Ed Orr"],
    ),
}


def unpack(folder, files):
    for name, content in files.items():
        write(f"{folder}/{name}", content)


def from_a_mac(files):
    litter = {"__MACOSX/._task": "", "task/.DS_Store": ""}
    return {unicodedata.normalize("NFD", f"task/{name}"): content for name, content in files.items()} | litter


WAYS = {
    "as it is": lambda files: write("in/all.zip", zipped(files)),
    "unpacked in place": lambda files: unpack("in", files),
    "unpacked on a Mac": lambda files: unpack("in/all", from_a_mac(files)),
    "zipped again on a Mac": lambda files: write("in/all.ZIP", zipped(from_a_mac(files))),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("platform", DOWNLOADS)
def test_every_student_of_a_download_plays_or_is_listed(platform, way):
    files, playing, left_out = DOWNLOADS[platform]
    WAYS[way](files | {"grades.csv": ""})
    config = from_json(to_json(contest()))
    entries = [bot for bot in config.bots if not bot.house]
    assert {
        bot.name: (" ".join(sorted(path.name for path in Path(bot.dir).iterdir())), bot.receipt)
        for bot in entries
    } == playing
    assert set(reasons(config)) == {*left_out, "grades"}
    public = [entry.name for entry in config.left_out if not is_named_by_platform(entry)]
    assert public == (["grades"] if way == "unpacked in place" else [])


def test_an_entry_is_told_that_only_its_last_attempt_plays():
    unpack("in", DOWNLOADS["blackboard"][0])
    warned = {bot.name: bot.warnings for bot in contest().bots if bot.warnings}
    assert warned == {"z_lee": ("Only the last of its 2 attempts plays.",)}


@pytest.mark.parametrize("index", ["- a", "a: [", "submission_1: {':created_at': soon}", b"\xff"])
def test_a_damaged_index_of_gradescope_is_an_error(index):
    write("in/all.zip", zipped({"submission_metadata.yml": index, "submission_1/a.py": BOT}))
    assert "submission_metadata.yml cannot be read" in refusal("games: pinata\ncontest: true\nbots: in/*")


@pytest.mark.parametrize(
    "pack", [lambda files: write("in/ann.zip", zipped(files)), lambda f: unpack("in/ann", f)]
)
@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": BOT, "ckpt_1_10000_best.npz": "", "ckpt_2_20000_best.npz": ""},
        {"bot.py": BOT, "ckpt_1_10000_best/w.bin": "", "ckpt_2_20000_best/w.bin": ""},
        {"main.py": BOT, "ppo_1_10000_steps.zip": "", "ppo_2_20000_steps.zip": ""},
        {"bot.py": BOT, "net_best_2026-11-06-10-15-00_w.pt": ""},
        {"submission_1/bot.py": BOT},
        {"bot.py": BOT, "old/bob_1_5001_bot.txt": "", f"old/{moodle('Bob', 2, 'bot.py')}": BOT},
    ],
)
def test_an_entrys_own_files_are_not_taken_for_students(pack, files):
    pack(files)
    config = contest()
    assert (list(scripts(config)), config.left_out) == (["ann"], ())
    assert not is_named_by_platform(config.bots[0])


def test_a_students_file_is_never_a_download():
    write("in/all.zip", zipped({moodle("Eve", 1, "x.zip"): zipped({moodle("Bob", 2, "a.py"): BOT})}))
    assert list(scripts(contest())) == ["Eve"]


@pytest.mark.parametrize(
    ("files", "as_canvas", "as_none"),
    [
        ({"x.zip": zipped({"a_1_5001_a.py": "", "b_2_5002_b.py": "", "c.py": BOT})}, "a b c", "x"),
        ({"x.zip": zipped({"a_1_5001_a.py": "", "main.py": BOT})}, "a main", "x"),
        ({"x.zip": zipped({"bot_2_2024_final.py": BOT}), "y.py": BOT}, "bot y", "x y"),
        ({"a_1_2024_a.py": BOT, "x.py": BOT, "y.py": BOT}, "a x y", "a_1_2024_a x y"),
    ],
)
def test_a_doubt_is_an_error_that_platform_settles(files, as_canvas, as_none):
    unpack("in", files)
    error = refusal("games: pinata\ncontest: true\nbots: in/*")
    assert f"in/{next(iter(files))} may be one entry" in error
    assert "platform: none" in error
    assert list(scripts(contest("{glob: in/*, platform: Canvas}"))) == as_canvas.split()
    assert list(scripts(contest("{glob: in/*, platform: none}"))) == as_none.split()


def test_one_file_in_doubt_can_be_settled_beside_a_download():
    write("in/all.zip", zipped({moodle("Bob", 2, "a.py"): BOT}))
    write("in/ann.zip", zipped({"bot.py": BOT, "ppo_1_10000_steps.zip": ""}))
    assert list(scripts(contest("{glob: in/ann.zip, platform: none}, in/*"))) == ["ann", "Bob"]


def in_a_league(entrants):
    form, place = read_form(
        write("a.yaml", "games: pinata\ncontest: true\nbots: in/*"), None, None, ConfigForm
    )
    context, warnings = replace(Context.of(without_bots(form, place)), entrants=entrants), []
    bots, _ = read_bots(form.bots, place / "bots", context, warnings.append)
    return [bot.name for bot in bots], warnings


def test_a_doubt_costs_a_league_no_other_entry():
    write("in/ann.zip", zipped({"bot.py": BOT, "ppo_1_10000_steps.zip": ""}))
    write("in/bob.py", BOT)
    names, (warning,) = in_a_league({})
    assert names == ["bob"]
    assert "in/ann.zip may be one entry" in warning
    assert in_a_league({"in/ann.zip": "ann"}) == (["ann", "bob"], [])


@pytest.mark.parametrize(
    ("file", "sender", "is_same"),
    [
        (moodle("Ann", 1, "a.py"), "Ann 1", True),
        (moodle("Ann", 1, "a.py"), "Ann 2", False),
        (moodle("Ann", 1, "a.py"), "Bob 1", False),
        (moodle("山田", 1, "a.py"), "ÄRôc 1", True),
        ("team_7_10600_5012_bot.py", "team 7", True),
        ("Default group_assignsubmission_file/a.py", "files/Default group_assignsubmission_file", True),
    ],
)
def test_a_stored_entrant_keeps_its_name(file, sender, is_same):
    write("in/all.zip", zipped({file: BOT}))
    assert (in_a_league({sender: "stored"})[0] == ["stored"]) == is_same


def test_parsing_a_config_writes_nothing(here):
    write("in/all.zip", zipped(DOWNLOADS["canvas"][0]))
    file = write("a.yaml", "games: pinata\ncontest: true\nbots: in/*")
    before = set(here.rglob("*"))
    without_bots(*read_form(file, None, None, ConfigForm))
    assert set(here.rglob("*")) == before


@pytest.mark.parametrize("name", ["bot.YAML", "Bot.yaml", "BOT.YML"])
def test_a_bot_file_is_found_in_any_letter_case(name):
    files = {name: "script: b.py", "a.py": BOT, "b.py": BOT}
    write("in/ann.Zip", zipped({f"x/{file}": content for file, content in files.items()}))
    unpack("in/bob", files)
    unpack("in/cy", {"Main.PY": BOT, "other.py": BOT})
    assert scripts(contest()) == {"ann": "b.py", "bob": "b.py", "cy": "Main.PY"}
    assert Path(loaded(f"games: pinata\nbots: [in/bob/{name}, greedy]").bots[0].script).name == "b.py"
