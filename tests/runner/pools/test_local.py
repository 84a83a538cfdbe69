"""When the workers of this machine start and end."""

import psutil
import pytest

from tests.runner.playing import config
from tourney.intake.loading import load
from tourney.runner.options import Options
from tourney.runner.supervisor import Supervisor


@pytest.mark.parametrize(("matches", "workers"), [(0, 1), (2, 1), (4, 2), (1000, 3)])
def test_the_workers_that_a_run_needs_start_at_once_and_end_even_if_unused(matches, workers):
    others = set(psutil.Process().children())
    with Supervisor(load(config("random", "greedy", workers=3)), None, Options(), matches) as supervisor:
        assert supervisor.try_bots(()) == {}
        started = set(psutil.Process().children()) - others
        assert len(started) == workers
    assert not any(worker.is_running() for worker in started)
