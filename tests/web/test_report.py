"""`tourney report`, read without a browser."""

import json
import re
from dataclasses import replace

import pytest

from tests.store.making import bare, cli, config_of, entry, play, round_robin, store
from tests.web.helpers import HOSTILE, replays_of, setup_of, text_of
from tourney.model import Fault, Fixture
from tourney.store import RunReader, seed_hash
from tourney.web.redact import redactor
from tourney.web.single_file import MOST_LISTED


def written(run, *arguments):
    cli("report", run, "--out", run / "report.html", *arguments)
    return (run / "report.html").read_text(encoding="utf-8")


def test_the_figures_are_those_of_the_ratings_command(tmp_path):
    played = round_robin(4, 170, lambda one, other: 0.55 + 0.1 * (other - one))
    run = store(tmp_path / "run", config_of(("ann", "bob", "cy", "di")), played)
    [table] = json.loads(cli("ratings", run, "--format", "json").stdout)["tables"]
    html = written(run, "--replays", 0)
    text = text_of(html)
    for row in table["rows"]:
        interval = f"{row['mu_low']:.2f} to {row['mu_high']:.2f}"
        assert f"{row['rank']} {row['bot']} {row['mu']:.2f} {interval} {row['score']:.1%}" in text
    for met in table["head_to_head"]:
        assert f'{met["wins"]} won, 0 tied, {met["losses"]} lost">{100 * met["score"]:.0f}<' in html
    assert f"0 {table['first_seat']['score']:.1%} 1 {1 - table['first_seat']['score']:.1%}" in text
    assert "ann 500 µs" in text
    assert html.count('class="band"') == 4
    assert len(setup_of(html)["matches"]) == MOST_LISTED
    assert "The list has 2,000 of the 2,040 matches" in text


@pytest.mark.slow
def test_faults_and_upsets_come_first_and_the_rest_is_owned_up_to(tmp_path):
    config = config_of(entries=[entry("balloon-cup")])
    played = []
    for id_ in range(1, 21):
        seats = (0, 1) if id_ % 2 else (1, 0)
        faults = {20: ("crash", "gone")} if id_ == 18 else None
        result, record = play(config, Fixture(id_, 0, (id_ - 1) // 2, seats), faults)
        winner = 1 if id_ == 13 else 0
        ranks = tuple(1 if bot == winner else 2 for bot in seats)
        played.append(bare(id_)._replace(result=result._replace(ranks=ranks), record=record))
    html = written(store(tmp_path / "run", config, played), "--replays", 0.07)
    replays = setup_of(html)["replays"]
    assert list(replays)[:4] == ["18", "17", "13", "14"]
    assert sum(map(len, replays.values())) <= 70_000
    assert (
        f"within a limit of 0.07 MB, faults and upsets first. It leaves out {20 - len(replays)} "
        in text_of(html)
    )
    assert [replays_of(html)[id_]["rotation"] for id_ in (13, 14)] == [14, 13]


def test_a_running_contest_keeps_its_seed_and_owns_up_to_what_happened(tmp_path):
    seed = 2**127 + 12345
    config = config_of(contest=True, sandbox=False, seed=seed)
    withdrawn = [{"game": "pickomino", "bot": "bob", "after": 1}]
    played = [play(config, Fixture(1, 0, 0, (0, 1)), {3: ("timeout", "took 7 s")})]
    html = written(store(tmp_path / "run", config, played, total=2, withdrawn=withdrawn))
    assert str(seed) not in html + json.dumps(replays_of(html))
    for expected in (
        seed_hash(seed),
        "without the sandbox",
        "bob withdrawn",
        "Incomplete: 1 of 2",
    ):
        assert expected in text_of(html)
    assert [notice for notice in re.findall(r'class="notice">([^<]*)', html) if "seed" in notice] == []
    assert str(seed) in written(store(tmp_path / "over", config, played))


def test_no_folder_of_this_machine_is_published(tmp_path):
    folder = tmp_path / "class of secrets" / "ann"
    config = config_of()
    config = replace(config, bots=(replace(config.bots[0], dir=str(folder)), config.bots[1]))
    detail = f'File "{folder}/bot.py", line 3\ncannot open {folder}/weights.bin'
    html = written(
        store(tmp_path / "run", config, [play(config, Fixture(1, 0, 0, (0, 1)), {0: ("error", detail)})]),
        "--private",
    )
    assert replays_of(html)[1]["faults"][0]["detail"] == 'File "…/bot.py", line 3\ncannot open …/weights.bin'
    assert "secrets" not in html
    assert tmp_path.name not in html


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at RUN/bots/ann/bot.js:3", "at …/bots/ann/bot.js:3"),
        ("at file://RUN/bot.js:3 in RUN.", "at file://…/bot.js:3 in …."),
        ("wins /losses/ 3 /4/ 5", None),
        ("cannot open '/data/weights/a.bin', /tmp/a/b or /dev/null", None),
        ("see https://example.org/a/b, src/a/b.rs, ./a/b and 1/2/3", None),
    ],
)
def test_only_the_organisers_folders_are_cut(run, text, expected):
    with RunReader(run) as reader:
        assert redactor(reader)(text.replace("RUN", str(run))) == (expected or text)


def test_hostile_text_stays_text_and_nothing_is_fetched(report):
    html = report.read_text(encoding="utf-8")
    assert "<img" not in html
    assert "\x1b" not in html
    assert f"late no build {HOSTILE}" in text_of(html)
    assert rf"exit code 3 \x1b[31m{HOSTILE}" in text_of(html)
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:href|src)="([^"]*)"', html))
    assert "connect-src" not in html


def test_a_run_without_matches_or_without_moves_has_a_report(tmp_path):
    assert "No match has been played yet." in written(store(tmp_path / "empty", config_of(), [], total=4))
    forfeit = bare(1, moves=(0, 0), ending="forfeit", faults=(Fault(1, "withdrawn", ""),))
    assert "No bot has moved yet." in written(store(tmp_path / "idle", config_of(), [forfeit]))


def test_a_damaged_record_costs_only_its_own_replay(tmp_path):
    config = config_of(entries=[entry("balloon-cup")])
    first, second = (play(config, Fixture(id_, 0, id_, (0, 1))) for id_ in (1, 2))
    run = store(tmp_path / "run", config, [first._replace(record=b"rubbish"), second])
    out = tmp_path / "site" / "index.html"
    assert "the record of match 1 cannot be read" in cli("report", run, "--out", out).stderr
    html = out.read_text(encoding="utf-8")
    assert list(replays_of(html)) == [2]
    assert "Some records could not be replayed" in html


def test_bad_arguments_are_refused_and_nothing_is_lost(tmp_path):
    run = store(tmp_path / "run", config_of(), [], total=4)
    (tmp_path / "bot.py").write_text("precious")
    assert "end --out with .html" in cli("report", run, "--out", tmp_path / "bot.py", code=2).stderr
    assert "cannot write" in cli("report", run, "--out", tmp_path / "bot.py" / "a.html", code=2).stderr
    assert "number of megabytes" in cli("report", run, "--replays", "nan", code=2).stderr
    assert (tmp_path / "bot.py").read_text() == "precious"


def test_the_head_to_head_table_of_a_large_field_says_whom_it_shows(tmp_path):
    played = [bare(bot + 1, (bot, (bot + 1) % 70), (1, 2)) for bot in range(70)]
    run = store(tmp_path / "run", config_of([f"bot-{number}" for number in range(70)]), played)
    html = written(run, "--replays", 0)
    assert [html.count(f'data-key="{kind}-') for kind in ("bot", "heat", "times")] == [70, 60, 70]
    assert "The best 60 are shown." in text_of(html)
