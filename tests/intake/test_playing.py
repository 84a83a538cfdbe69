"""Entries that only a real start can judge: notebooks, requirements, and files under two names."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.config.packing import notebook, zipped
from tests.config.writing import loaded, write
from tests.intake.test_submissions import contest
from tests.support import tourney
from tourney.config.model import Receipt
from tourney.process.jobs import build_job, play_job
from tourney.store.reader import RunReader

pytestmark = pytest.mark.usefixtures("here")

ANSWERS = "import sys\nfor line in sys.stdin: print(0, flush=True)"
CHECKS_DOTNET = "import os; assert os.environ['DOTNET_EnableWriteXorExecute'] == '0'"

# Each leaves N at 9 in Jupyter.
CELLS = [
    ["%time N = 9"],
    ["N = 9", "%%timeit -n1 -r1\nN = 0"],
    ["%%writefile helper.py\nN = 9", "from helper import N"],
    ["%%writefile handed_in.py\nN = 9", "from handed_in import N"],
    ["N = 9\ndisplay(N)"],
    ["%matplotlib inline\nN = (19\n     % 10)"],
    ["!pip install x && touch ran\n%pip install x", "import os\nN = 0 if os.path.exists('ran') else 9"],
    ["from __future__ import annotations\nN: Unknown = 9"],
    ["!echo 9 > nine", "N = int(open('nine').read())"],
    ["import asyncio\nN = await asyncio.sleep(0, 9)"],
    ["%%capture\nN = len(open('../data/large', 'rb').read()) // 2_000_000"],
]


def started(job):
    return subprocess.run(job.argv, cwd=job.cwd, env=job.env, capture_output=True, text=True, input="")


def test_a_notebook_runs_as_in_jupyter_and_changes_none_of_its_files():
    cells = [cell for each in CELLS for cell in ("N = 0", *each, "seen.append(N)")]
    ending = ["print(seen)", "x = 1\nx / 0", "print('too far')"]
    write("in/ann/src/Bot.IPYNB", notebook("seen = []  # tourney run()", *cells, *ending))
    write("in/ann/src/handed_in.py", "N = 0")
    write("in/ann/data/large", bytes(18_000_000))
    write("in/ann/bot.yaml", "script: src/Bot.IPYNB")
    done = started(play_job(contest().bots[0], {}, None))
    assert done.stdout.splitlines()[-1] == str([9] * len(CELLS)), done.stderr
    assert done.returncode == 1
    assert "x / 0" in done.stderr
    assert done.stderr.endswith("ZeroDivisionError: division by zero\n")
    assert sorted(path.name for path in Path("in/ann/src").iterdir()) == ["Bot.IPYNB", "handed_in.py"]
    assert Path("in/ann/src/handed_in.py").read_text() == "N = 0"


@pytest.mark.slow
def test_notebooks_and_renamed_files_play_in_the_sandbox(sandbox):
    bot = "from tourney.sdk import run\nrun(lambda view: 0)"
    files = {
        "ann_101_5001_a.ipynb": notebook("!pip install x", "%%writefile b.py\nN = 9", "import b\n!ls", bot),
        "bob_102_5002_bot-1.py": f"import helper; open('w-1.json'); open('w.json')\n{bot}",
        "bob_102_5003_helper-2.py": "",
        "bob_102_5004_w-1.json": "",
        "di_LATE_104_5007_a.py": "raise SystemExit",
        "cy_103_5005_Bot.YAML": "protocol: stdio\nscript: a-1.py",
        "cy_103_5006_a-1.py": f"{CHECKS_DOTNET}\n{ANSWERS}",
    }
    write("in/all.zip", zipped(files))
    write("course.yaml", "contest: true\ngames: pinata\nbots: in/*\nmatches: 2")
    tourney("run", "course.yaml", "--out", "run")
    rows = json.loads(tourney("grades", "run", "--format", "json").stdout)["rows"]
    assert {
        row["bot"]: [game["faults"] for game in row["games"].values()] for row in rows if row["bot"] != "di"
    } == {name: [0] for name in ("ann", "bob", "cy")}
    with RunReader(Path("run")) as run:
        assert [entry.receipt for entry in run.config.left_out] == [Receipt("canvas", "104", late=True)]


def wheel(name, files):
    info = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        "RECORD": "",
    }
    content = zipped(files | {f"{name}-1.dist-info/{file}": text for file, text in info.items()})
    write(f"in/ann/{name}-1-py3-none-any.whl", content)


@pytest.mark.slow
def test_requirements_work_as_under_plain_pip():
    wheel("dataclasses", {"dataclasses.py": "raise SystemExit('the backport')"})
    wheel("hooked", {"hooked.pth": "inner\nimport os; os.environ['HOOK'] = 'ran'", "inner/hooked.py": ""})
    wheel("careless", {"utils.py": "WHOSE = 'a library'"})
    frozen = [
        *("--no-index", "--find-links .", "dataclasses==1", "hooked", "careless"),
        "tourney-referee @ file:///home/ann/tourney",
        "tourney_referee[fast]==0.1.0",
        "-e git+file:///home/ann/tourney@abc#egg=tourney_referee",
        "# Editable install with no version control (tourney-referee==0.1.0)",
        "-e /home/ann/tourney",
    ]
    write("in/ann/Requirements.txt", "\r\n".join(frozen).encode("utf-16"))  # As PowerShell saves it.
    write("in/ann/utils.py", "WHOSE = 'own'")
    write("in/ann/main.py", "import dataclasses, hooked, os, utils\nprint(os.environ['HOOK'], utils.WHOSE)")
    bot = contest(more="build_network: true").bots[0]
    built = started(build_job(bot, bot.build[0], None))
    assert built.returncode == 0, built.stderr
    assert started(play_job(bot, {}, None)).stdout == "ran own\n"


@pytest.mark.slow
def test_a_pattern_takes_nothing_that_tourney_wrote():
    for folder in ("bots/mine", "other"):
        write(f"{folder}/bot.yaml", "protocol: stdio\nscript: a.py")
        write(f"{folder}/a.py", ANSWERS)
    write("league.yaml", "games: pinata\nbots: [bots/*, random]")
    tourney("league", "play", ".", "--matches", "2")
    tourney("duel", "other", "random", "--game", "pinata", "--max-matches", "2", "--out", "bots/duel")
    tourney("report", "bots/duel", "--out", "bots/page.html")
    assert len(list(Path("bots").iterdir())) > 4
    for pattern, name in {"bots/*": "mine", "b*/*": "mine", "[a-km-z]*": "other"}.items():
        config = loaded(f"contest: true\ngames: pinata\nbots: ['{pattern}', random]")
        assert [entry.name for entry in (*config.bots, *config.left_out) if entry.name != "club"] == [
            name,
            "random",
        ]
