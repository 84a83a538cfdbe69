"""The docs' listings and the example configs run, and the docs' links lead somewhere."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest

import tourney
from tests.runner.playing import play
from tests.support import ROOT
from tourney.intake.loading import load
from tourney.runner.options import Options
from tourney.runner.start import start

PAGES = [ROOT / "README.md", ROOT / "benchmarks" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def listings(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_bots_of_the_docs_play(here):
    bots = []
    sources = [*listings("README.md"), *listings("docs/writing-a-bot.md"), listings("docs/python.md")[0]]
    for number, source in enumerate(dict.fromkeys(sources)):
        (here / f"bot{number}.py").write_text(source)
        game = "pickomino" if "Pickomino" in source else "balloon-cup"
        bots.append({"script": f"bot{number}.py", "games": game, "params": {"worlds": 1}})
    run = play("run", "greedy", *bots, games=["balloon-cup", "pickomino"], schedule={"gauntlet": "greedy"})
    assert [match["ending"] for match in run.matches()] == ["finished"] * 12


@pytest.mark.slow
@pytest.mark.parametrize(("number", "said"), [(1, "planner"), (2, "greedy is stronger"), (3, "planner 0.")])
def test_the_listings_of_the_python_page_run(here, number, said):
    assert said in python("-c", listings("docs/python.md")[number])


@pytest.mark.slow
def test_the_bot_of_the_page_on_custom_games_wins_its_game(here):
    game, bot, *_ = listings("docs/games/custom.md")
    (here / "nim.py").write_text(game)
    (here / "bot.py").write_text(bot)
    run = play("run", "random", "bot.py", games=[{"game": "nim.py", "start": "initial"}])
    assert [match["ending"] for match in run.matches(bot="random", lost=True)] == ["finished"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("number", [0, 2, 3])
def test_the_games_of_the_page_on_custom_games_pass_the_check(here, number):
    (here / "game.py").write_text(listings("docs/games/custom.md")[number])
    python("-m", "tourney", "game", "check", "game.py")


@pytest.mark.slow
def test_the_guide_finds_a_blunder_and_fixes_it(here):
    page = (ROOT / "docs/stronger.md").read_text()
    weak, test, fixed = listings("docs/stronger.md")
    (here / "my_bot.py").write_text(weak)
    (here / "test_my_bot.py").write_text(test)

    said = ""
    for command in ("duel", "profile", "position", "analyse"):
        first_use = re.search(rf"^tourney {command} .*", page, re.MULTILINE)[0]
        said += python("-m", *first_use.split())
    for quoted in re.findall(r"\n\n```\n(.*?)```", page, re.DOTALL):
        for line in quoted.splitlines():
            assert " ".join(line.split()) in " ".join(said.split())

    before = subprocess.run(
        [sys.executable, "-m", "pytest", "test_my_bot.py"], capture_output=True, text=True
    )
    assert "1 failed" in before.stdout
    (here / "my_bot.py").write_text(fixed)
    assert "1 passed" in python("-m", "pytest", "test_my_bot.py")


@pytest.mark.slow
@pytest.mark.parametrize(("number", "said"), [(0, "against the starting params"), (1, "Score(score=")])
def test_the_listings_of_the_tuning_page_run(here, number, said):
    python("-m", "tourney", "new", "mine", "--lang", "python")
    output = python("-c", listings("docs/tuning.md")[number])
    assert "'noise'" in output
    assert said in output


@pytest.mark.slow
def test_the_monte_carlo_example_beats_random_in_every_game(here):
    bot = {"script": str(ROOT / "examples" / "monte_carlo.py"), "params": {"lines": 2}}
    run = play("run", "random", bot, games=["balloon-cup", "pinata", "pickomino"], limits={"bank": 100})
    assert not run.matches(faults=True)
    assert len(run.matches(bot="random", lost=True)) >= 5


@pytest.mark.parametrize("name", ["quickstart", pytest.param("ladder", marks=pytest.mark.slow)])
def test_an_example_config_plays(here, name):
    config = replace(load(ROOT / "tournaments" / f"{name}.yaml"), matches=1, luck=False)
    run = tourney.open_run(start(config, None, Options()))
    assert run.complete
    assert not run.matches(faults=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
