"""The docs' listings and the example configs run, and the docs' links lead somewhere."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest

import tourney
from tests.runner.playing import play
from tests.support import ROOT
from tourney.config import load
from tourney.runner.options import Options
from tourney.runner.start import start

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def listings(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_bots_of_the_docs_play(here):
    bots = []
    for number, listing in enumerate(listings("README.md") + listings("docs/writing-a-bot.md")):
        (here / f"bot{number}.py").write_text(listing)
        bots.append(
            {"script": f"bot{number}.py", "games": "pickomino" if "Pickomino" in listing else "balloon-cup"}
        )
    run = play("run", "greedy", *bots, games=["balloon-cup", "pickomino"], schedule={"gauntlet": "greedy"})
    assert [match["ending"] for match in run.matches()] == ["finished"] * 8


@pytest.mark.slow
@pytest.mark.parametrize(("number", "said"), [(0, "planner"), (1, "greedy is stronger"), (2, "planner 0.")])
def test_the_listings_of_the_python_page_run(here, number, said):
    done = subprocess.run(
        [sys.executable, "-c", listings("docs/python.md")[number]], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert said in done.stdout


@pytest.mark.slow
def test_the_bot_of_the_page_on_custom_games_wins_its_game(here):
    for name, listing in zip(("nim.py", "bot.py"), listings("docs/games/custom.md"), strict=True):
        (here / name).write_text(listing)
    run = play("run", "random", "bot.py", games=["nim.py"])
    assert [match["ending"] for match in run.matches(bot="random", lost=True)] == ["finished"] * 2


@pytest.mark.slow
@pytest.mark.parametrize(("number", "said"), [(0, "against the starting params"), (1, "Score(score=")])
def test_the_listings_of_the_tuning_page_run(here, number, said):
    subprocess.run([sys.executable, "-m", "tourney", "new", "mine", "--lang", "python"], check=True)
    done = subprocess.run(
        [sys.executable, "-c", listings("docs/tuning.md")[number]], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "'noise'" in done.stdout
    assert said in done.stdout


@pytest.mark.slow
def test_the_monte_carlo_example_beats_random_in_every_game(here):
    bot = {"script": str(ROOT / "examples" / "monte_carlo.py"), "params": {"rollouts": 1}}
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
