"""What an entrant wrote reaches that entrant and the organiser, and nobody else."""

import os
from pathlib import Path

import pytest

import tourney
from tests.store.making import cli
from tests.test_course import marks, pages

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the bots are shell scripts")


def write_entry(name, mark):
    """An entry with a mark in its source, params, environment and output. It crashes at its third line."""
    (folder := Path("in", name)).mkdir(parents=True)
    keys = f"protocol: stdio\ncommand: sh bot.sh\nparams: {{p: {mark}-param}}\nenv: {{E: {mark}-env}}\n"
    (folder / "bot.yaml").write_text(keys)
    answer = f"""read -r line; echo '{{"index": 0, "note": "{mark}-note"}}'\n"""
    (folder / "bot.sh").write_text(
        f"# {mark}-source\n{answer * 2}read -r line; echo {mark}-output >&2; exit 1\n"
    )


def test_nothing_that_an_entrant_wrote_reaches_another(here):
    entrants = {"ann": "zq1", "bob": "zq2"}
    for name, mark in entrants.items():
        write_entry(name, mark)
    config = {"games": "pickomino", "bots": "in/*", "matches": 2, "workers": 1, "luck": False}
    tourney.run({**config, "contest": True, "sandbox": False}, out="run", progress=False)

    cli("report", "run", "--out", "report.html")
    cli("report", "run", "--site", "site", "--replays", 0)
    cli("publish", "run", "copy")
    for shared in ("report.html", "site/index.html", "copy"):
        assert not marks(Path(shared)), shared
    for name, page in pages("run", "site").items():
        assert {mark[:3] for mark in marks(page)} == {entrants.pop(name)}
    assert not entrants
    cli("report", "run", "--private", "--out", "private.html")
    assert marks(Path("private.html")) >= {"zq1-output", "zq2-output"}
