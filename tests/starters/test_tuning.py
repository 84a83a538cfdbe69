"""A compiled starter is tuned from start to end, with its params for each match."""

import json

import pytest

from tests.starters.workshop import BUILD_TIMEOUT, write_config
from tests.support import tourney


@pytest.mark.slow
@BUILD_TIMEOUT
def test_the_go_starter_is_tuned_without_a_restart(here, workshop):
    bot = workshop.built("go").entry(params={"noise": 25})
    config = write_config(here, games="balloon-cup", bots=[bot])
    done = tourney(
        "tune", "mine", "--config", config, "--param=noise=0..40", "--matches=600", "--format=json"
    )
    result = json.loads(done.stdout)
    assert "restarted" not in done.stderr
    assert "started anew" not in done.stderr
    assert result["params"]["noise"] < 12
    assert (result["verdict"], result["mattered"]) == ("first", ["noise"])
