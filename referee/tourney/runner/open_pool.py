"""Opens the pool that a run's options ask for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec

from tourney._errors import InputError
from tourney._text import counted
from tourney.config.model import Config
from tourney.process.capacity import max_workers, usable_cores
from tourney.runner.options import Options
from tourney.runner.pools.local import LocalPool
from tourney.runner.pools.pool import Pool

_MATCHES_FOR_A_WORKER = 2


def open_pool(config: Config, options: Options, matches: int = 0) -> Pool:
    """Open a pool that is sized for runs like this config's. The caller must close it.

    The workers that so many `matches` will need start now, and load their modules while the bots are tried.
    """
    if not options.cluster:
        return LocalPool(_count_workers(config, options), at_once=matches // _MATCHES_FOR_A_WORKER)
    if not find_spec("distributed"):
        raise InputError('--cluster needs Dask. In tourney\'s folder, run: pip install ".[cluster]"')
    from tourney.runner.pools.cluster.pool import ClusterPool

    return ClusterPool(options.cluster)


@contextmanager
def with_pool(config: Config, options: Options, matches: int = 0) -> Iterator[Options]:
    """Open a pool for several runs or steps, and yield the options that lend it to them."""
    pool = open_pool(config, options, matches)
    try:
        yield replace(options, pool=pool)
    except BaseException:
        pool.close(hurry=True)
        raise
    pool.close()


def _count_workers(config: Config, options: Options) -> int:
    cores = usable_cores()
    wanted = options.workers or config.workers or cores
    workers = min(wanted, max_workers(config))
    if workers < wanted:
        options.observer.warn(
            f"Using {counted(workers, 'worker')}, not {wanted:,}: memory and the limit on open files "
            "(ulimit -n) allow no more."
        )
    if workers > cores:
        options.observer.warn(
            f"{workers} workers share {counted(cores, 'core')}. That is no faster, and bots that think "
            "by the clock get less done."
        )
    return workers
