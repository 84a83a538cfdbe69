"""conda-forge's newest Python. It is built for an old glibc, and so lacks parts of `os`."""

import pytest

from tests.platforms.installs import on_conda

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]


@pytest.fixture(scope="module")
def conda(tmp_path_factory):
    return on_conda(tmp_path_factory.mktemp("conda") / "python")


def test_the_quickstart(here, conda):
    conda.plays_the_quickstart()


def test_a_duel_with_luck(here, conda):
    conda.plays_a_duel_with_luck()


def test_a_contest_in_the_sandbox(here, conda, sandbox):
    (here / "config.yaml").write_text("{games: pickomino, bots: [greedy, random], matches: 2, contest: true}")
    (table,) = conda.json("run", "config.yaml")["tables"]
    assert [(row["matches"], row["faults"]) for row in table["rows"]] == [(2, 0), (2, 0)]
