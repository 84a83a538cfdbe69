"""A roster is read as spreadsheets save it, names the entries, and a deadline holds the late ones back."""

from pathlib import Path

import pytest

from tourney._errors import InputError
from tourney.intake.loading import load

DEADLINE = "2026-11-06T17:00+09:00"
SHEET = "name,id,email,team\nZoë Müller,007,zm@example.org,\nJosé García,8,,Red\nBjörn Ström,9,,red\n"
PEOPLE = [("Zoë Müller", "Zoë Müller", "007"), ("Red", "José García", "8"), ("Red", "Björn Ström", "9")]


def loaded(roster, *files, **keys):
    Path("roster.csv").write_bytes(roster if isinstance(roster, bytes) else roster.encode())
    for name in files:
        (file := Path("in", name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"# {name}" if "same" not in name else "")
    bots = ["random", "greedy", *["in/*"] * bool(files)]
    return load({"contest": True, "games": "pickomino", "bots": bots, "roster": "roster.csv"} | keys)


def entries(config):
    return {bot.name: (Path(bot.script).read_text(), bot.late) for bot in config.bots if not bot.house}


@pytest.mark.parametrize(
    "content",
    [
        SHEET.encode("utf-8-sig"),
        SHEET.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        SHEET.replace(",", "\t").encode("utf-16"),
        SHEET.replace("\n", "\r").replace("name,id,email,team", " NAME , Id ,E-mail,Team"),
        "Games, autumn term;;;\n;;;\n" + SHEET.replace(",", ";").replace("\n", "\n;;;\n\n"),
        "sep=|\n" + SHEET.replace(",", "|") + SHEET.replace(",", "|"),
    ],
)
def test_a_roster_is_read_however_it_was_saved(here, content):
    assert [(each.entrant, each.name, each.id) for each in loaded(content).roster] == PEOPLE


def test_names_alone_are_not_cut_at_a_comma(here):
    assert [each.name for each in loaded('Name\nLee, Ann\n"Ray, Bo"\n').roster] == ["Lee, Ann", "Ray, Bo"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("student,id\nAnn,1\n", "No column is headed `name`"),
        ("name,id\n", "lists nobody"),
        ("name,id\nAnn,1\n,2\n", "Row 3 has no name"),
        ("name,id\nLee, Ann,1\n", "Row 2 has more cells"),
        ("name,id\nAnn,1\nBo,1\n", "Two rows have the id '1'"),
        ("name,email\nAnn,\nANN,\n", "Two entrants are called"),
        ("name\nRandom\n", "is an entrant on the roster"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause(here, content, cause):
    with pytest.raises(InputError, match=cause):
        loaded(content)


@pytest.mark.parametrize("deadline", ["2027-03-01T17:00", "2027-03-01", "2027-03-01+09:00", "Friday"])
def test_a_deadline_needs_a_time_and_a_zone(here, deadline):
    with pytest.raises(InputError, match="a date, a time and a zone"):
        loaded(SHEET, deadline=deadline)


def test_files_find_their_people_by_name_id_email_or_team(here):
    roster = SHEET + "Ann Lee,10,,\nAnn Lee,11,,\nCy Do,12,cdo@example.org,\n"
    config = loaded(roster, "muller_zoe.py", "RED.py", "11.py", "cdo.py", "cdo.pdf", "Ann Lee.py")
    assert {name: text for name, (text, _) in entries(config).items()} == {
        "Zoë Müller": "# muller_zoe.py",
        "Red": "# RED.py",
        "Ann Lee 11": "# 11.py",
        "Cy Do": "# cdo.py",
        "Ann Lee": "# Ann Lee.py",
    }


def test_canvas_marks_the_late_and_a_namesake_takes_nobodys_entry(here):
    files = "leeann_12_3456_a.py", "leeann_13_3457_b.py", "raybo_LATE_14_3458_c.py"
    roster = "name,id\nAnn Lee,12\nBo Ray,99\n"
    assert entries(loaded(roster, *files, deadline=DEADLINE)) == {
        "Ann Lee": (f"# {files[0]}", False),
        "leeann": (f"# {files[1]}", False),
        "Bo Ray": (f"# {files[2]}", True),
    }
    assert not any(bot.late for bot in loaded(roster, *files).bots)


def test_blackboards_time_is_in_the_deadlines_zone_and_the_attempt_in_time_plays(here):
    files = [f"HW_alee_attempt_2026-11-06-{time}_bot.py" for time in ("09-00-00", "17-00-00", "17-00-01")]
    config = loaded("name,email\nAnn Lee,alee@example.org\n", *files, deadline=DEADLINE)
    assert entries(config) == {"Ann Lee": (f"# {files[1]}", False), "Ann Lee@2": (f"# {files[2]}", True)}


def test_a_team_is_one_entry_if_its_members_hand_in_the_same(here):
    roster = "name,id,team\nAnn,2,Red\nBo,1,Red\nCy,3,Blue\nDi,4,Blue\n"
    members = {"Ann_3": "same", "Bo_4": "same", "Cy_1": "one", "Di_2": "other"}
    config = loaded(roster, *(f"{who}_assignsubmission_file/{file}.py" for who, file in members.items()))
    assert list(entries(config)) == ["Red"]
    assert [(each.name, "Keep only one" in each.reason) for each in config.left_out] == [("Blue", True)]
