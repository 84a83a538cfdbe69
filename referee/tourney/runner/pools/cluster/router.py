"""Follows a cluster's Dask workers as they come and go, and gives each order to a thread of one."""

import asyncio
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

from distributed import Client

from tourney._errors import TourneyError
from tourney._text import counted
from tourney.runner.pools.cluster import agent
from tourney.runner.pools.cluster.bundle import Bundle, load
from tourney.runner.pools.cluster.node import Gone, Node
from tourney.worker.messages import Died, Done, Notice, Order, Report, Tried, TryBots

_SECONDS_BETWEEN_COUNTS = 0.5
_SECONDS_BETWEEN_LOOKS = 0.02

_Place = tuple[Node, int]


class _RunFiles(NamedTuple):
    """What a node needs before it can play for a run."""

    try_bots: TryBots
    bundle: Bundle
    send_archive: Callable[[str], Any]


class Router:
    """Maps the run loop's workers, which are numbers without gaps, to threads of Dask workers.

    Each number keeps its thread for as long as that lasts.
    """

    def __init__(self, client: Client, tell: Callable[[Notice], None]) -> None:
        self.size = 1
        """The number of workers. It is never 0, so that there is an order to wait for a worker."""
        self._client = client
        self._tell = tell
        self._run: _RunFiles | None = None
        self._nodes: list[Node] = []
        self._admissions: dict[Node, asyncio.Task[None]] = {}
        self._verdicts: dict[Node, Tried | str] = {}
        """For each node that is prepared for this run, how its bots started, or why it cannot be used."""
        self._bots_are_tried = False
        self._free: list[_Place] = []
        self._held: dict[int, _Place] = {}
        self._busy: set[int] = set()

    async def follow(self) -> None:
        """Keep the list of Dask workers up to date, until this is cancelled or the scheduler is lost."""
        before: Mapping[str, int] | None = None
        while True:
            threads: Mapping[str, int] = await self._client.nthreads()
            for node in [node for node in self._nodes if node.address not in threads or node.gone.done()]:
                self._drop(node)
            for address in threads.keys() - {node.address for node in self._nodes}:
                self._nodes.append(Node(self._client, address, threads[address]))
            self._admit_new_nodes()
            if threads != before:
                size = (
                    f"{counted(len(threads), 'Dask worker')}, with {counted(sum(threads.values()), 'thread')}"
                )
                self._tell(
                    Notice(f"The cluster has {size}." if threads else "Waiting for a Dask worker to join.")
                )
            before = threads
            await asyncio.sleep(_SECONDS_BETWEEN_COUNTS)

    async def perform(self, worker: int, order: Order) -> list[Report]:
        if isinstance(order, TryBots):
            self._begin_run(order)
            return [await self._try_on_all(order)]
        if not (place := await self._place(worker)):
            return [Done(0.0)]
        node, thread = place
        self._busy.add(worker)
        try:
            return await node.perform(thread, order)
        except Gone:
            self._drop(node)
            return [Died(f"the Dask worker at {node.address} has left")]
        finally:
            self._busy.discard(worker)
            self._close_gaps()

    async def end_run(self, *, close: bool, hurry: bool) -> None:
        """End the run on every Dask worker, and save the bots' output.

        With `close`, the idle workers end too.
        """
        for admission in self._admissions.values():
            admission.cancel()
        self._run, self._bots_are_tried = None, False
        self._admissions, self._verdicts, self._free, self._held = {}, {}, [], {}
        nodes = {node.name: node for node in self._nodes}
        answers = await self._client.run(agent.end_runs, list(nodes), close, hurry, on_error="ignore")
        for outputs in answers.values():
            for name, output in outputs.items():
                nodes[name].save(output)

    def _begin_run(self, try_bots: TryBots) -> None:
        bundle, archives = load(try_bots.setup.config)

        @cache
        def send(name: str) -> Any:
            """Send an archive to the cluster.

            It goes as a task, since scattered data would be lost with the worker that holds it.
            """
            return self._client.submit(bytes, archives[name], key=f"archive-{name}")

        self._run = _RunFiles(try_bots, bundle, send)
        self._admit_new_nodes()

    def _admit_new_nodes(self) -> None:
        for node in self._nodes:
            if self._run and node not in self._admissions:
                self._admissions[node] = asyncio.create_task(self._admit(node, self._run))

    async def _admit(self, node: Node, run: _RunFiles) -> None:
        verdict: Tried | str
        try:
            verdict = await node.prepare(run.bundle, run.send_archive, run.try_bots)
        except Gone:
            return
        except TourneyError as error:
            verdict = str(error)
        except Exception as error:
            verdict = f"{error!r}. Install this version of tourney on the scheduler and on every worker."
        self._verdicts[node] = verdict
        if isinstance(verdict, Tried) and not verdict.failures:
            self._free += [(node, thread) for thread in reversed(range(node.threads))]
            self._close_gaps()
        elif self._bots_are_tried:
            self._tell(Notice(self._why_unfit(node), is_warning=True))

    async def _try_on_all(self, order: TryBots) -> Tried:
        """Gather how the bots started on all nodes.

        A bot must start on every node that is there at the beginning.
        """
        while not self._nodes or len(self._verdicts) < len(self._nodes):
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        self._bots_are_tried = True
        failures: dict[int, str] = {}
        for node, verdict in self._verdicts.items():
            if isinstance(verdict, str):
                raise TourneyError(self._why_unfit(node))
            asked = {bot: why for bot, why in verdict.failures.items() if bot in order.bots}
            failures = {bot: f"on {node.address}, {why}" for bot, why in asked.items()} | failures
            if verdict.failures and not asked:
                self._tell(Notice(self._why_unfit(node), is_warning=True))
        tried = [verdict for verdict in self._verdicts.values() if isinstance(verdict, Tried)]
        accept_params = frozenset.intersection(*(each.accept_params for each in tried))
        return Tried(failures, accept_params, frozenset().union(*(each.transcripts for each in tried)))

    async def _place(self, worker: int) -> _Place | None:
        """Wait for a thread for this worker's number.

        Return None if the cluster has shrunk below that number.
        """
        while worker not in self._held:
            if worker >= self.size:
                return None
            if self._free:
                self._held[worker] = self._free.pop()
            elif self._nodes and not self._held and len(self._verdicts) == len(self._nodes):
                raise TourneyError(self._why_unfit(self._nodes[0]))
            else:
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        return self._held[worker]

    def _drop(self, node: Node) -> None:
        node.leave()
        self._nodes = [other for other in self._nodes if other is not node]
        self._admissions.pop(node, None)
        self._verdicts.pop(node, None)
        self._free = [place for place in self._free if place[0] is not node]
        self._held = {worker: place for worker, place in self._held.items() if place[0] is not node}
        self._close_gaps()

    def _close_gaps(self) -> None:
        self.size = max(1, len(self._free) + len(self._held))
        for worker in [worker for worker in self._held if worker >= self.size and worker not in self._busy]:
            self._free.append(self._held.pop(worker))

    def _why_unfit(self, node: Node) -> str:
        why = self._verdicts[node]
        if isinstance(why, Tried) and self._run:
            bot, reason = next(iter(why.failures.items()))
            why = f"{self._run.bundle.config.bots[bot].name}: {reason}"
        return f"the Dask worker at {node.address} cannot play: {why}"
