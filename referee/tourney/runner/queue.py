"""Keeps track of the matches that are still to be played, and cuts them into units of a few seconds."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set

from tourney.model import Fixture
from tourney.worker.messages import Done

_SMALLEST_UNIT = 2
LARGEST_UNIT = 4096
_MOST_WAITING = 200_000
_MOST_GROUPS_TO_COMPARE = 128


class Speed:
    """How quickly one worker has been playing of late."""

    def __init__(self) -> None:
        self._matches = 0.0
        self._seconds = 0.0
        self._worth_opening = 1

    @property
    def is_known(self) -> bool:
        return self._seconds > 0

    def note(self, matches: int, done: Done) -> None:
        self._matches = self._matches / 2 + matches
        self._seconds = self._seconds / 2 + done.seconds
        self._worth_opening = max(done.worth_opening, self._worth_opening // 2)

    def unit_size(self, seconds: float) -> int:
        """Return how many matches take so long, or as many as are worth playing side by side if that is more.

        By time alone, a slow start would keep the units small. That would keep batches small, and so slow.
        """
        by_time = round(self._matches / self._seconds * seconds) if self.is_known else 0
        return max(_SMALLEST_UNIT, min(by_time, LARGEST_UNIT), self._worth_opening)


class MatchQueue:
    """Holds the unplayed matches. Each is either waiting here or with exactly one worker."""

    def __init__(self, group_of: Callable[[Fixture], Hashable]) -> None:
        """Make an empty queue. A unit will hold only fixtures for which `group_of` returns the same."""
        self.speed = Speed()
        self._group_of = group_of
        self._source: Iterator[Iterable[Fixture]] | None = None
        self._groups: dict[Hashable, deque[Fixture]] = {}
        self._waiting = 0
        self._undrawn = 0
        self._last_drawn = 0
        """The first id of the table that was drawn last."""
        self._unreported: dict[int, dict[int, Fixture]] = {}
        """For each busy worker, the matches of its unit that it has not reported, by id."""
        self._unit_sizes: dict[int, int] = {}

    @property
    def unplayed(self) -> int:
        """How many matches have not been reported: those to be drawn, waiting, or with a worker."""
        return max(0, self._undrawn) + self._waiting + self.with_workers

    @property
    def with_workers(self) -> int:
        return sum(map(len, self._unreported.values()))

    @property
    def busy_workers(self) -> Set[int]:
        return self._unreported.keys()

    @property
    def finished(self) -> bool:
        return self._source is None and not self._groups and not self._unreported

    def draw_from(self, tables: Iterable[Iterable[Fixture]], count: int) -> None:
        """Replace the waiting matches by these `count`, which are drawn only as they are needed."""
        self._source, self._groups, self._waiting, self._undrawn = iter(tables), {}, 0, count

    def take(
        self, worker: int, wanted: Callable[[Sequence[Fixture]], int], can_play: Callable[[Fixture], bool]
    ) -> tuple[Fixture, ...]:
        """Give an idle worker the next matches of one group that it can play, if there are any.

        `wanted` is shown all that wait in that group, and returns how many to give.
        """
        queue = self._next_group(can_play)
        if not queue:
            return ()
        unit = tuple(queue.popleft() for _ in range(min(wanted(queue), len(queue))))
        self._waiting -= len(unit)
        self._unreported[worker] = {fixture.id: fixture for fixture in unit}
        self._unit_sizes[worker] = len(unit)
        if not queue:
            del self._groups[self._group_of(unit[0])]
        return unit

    def note_played(self, worker: int, id_: int) -> Fixture:
        return self._unreported[worker].pop(id_)

    def note_done(self, worker: int, done: Done) -> None:
        """Mark the worker as idle, and queue again the matches of its unit that it did not play."""
        unplayed = self._unreported.pop(worker)
        self.speed.note(self._unit_sizes[worker] - len(unplayed), done)
        self.put_back(unplayed.values())

    def note_death(self, worker: int) -> bool:
        """Queue a dead worker's unreported matches again, and return whether there were any."""
        lost = self._unreported.pop(worker, {})
        self.put_back(lost.values())
        return bool(lost)

    def add(self, fixtures: Iterable[Fixture]) -> None:
        for fixture in fixtures:
            self._groups.setdefault(self._group_of(fixture), deque()).append(fixture)
            self._waiting += 1

    def put_back(self, fixtures: Iterable[Fixture]) -> None:
        for fixture in sorted(fixtures, reverse=True):
            self._groups.setdefault(self._group_of(fixture), deque()).appendleft(fixture)
            self._waiting += 1

    def _next_group(self, can_play: Callable[[Fixture], bool]) -> deque[Fixture]:
        """Return the playable group whose next match has the lowest id, so that all tables advance alike."""
        ready = [queue for queue in self._groups.values() if can_play(queue[0])]
        # The next table may lag behind what a unit has left unplayed.
        if not ready or (
            self._last_drawn < min(queue[0].id for queue in ready) and len(ready) < _MOST_GROUPS_TO_COMPARE
        ):
            ready.append(self._draw(can_play))
        return min(filter(None, ready), key=lambda queue: queue[0].id, default=deque())

    def _draw(self, can_play: Callable[[Fixture], bool]) -> deque[Fixture]:
        while self._source is not None and self._waiting < _MOST_WAITING:
            table = next(self._source, None)
            if table is None:
                self._source = None
            elif fixtures := list(table):
                queue = self._groups.setdefault(self._group_of(fixtures[0]), deque())
                queue += fixtures
                self._waiting += len(fixtures)
                self._undrawn -= len(fixtures)
                self._last_drawn = fixtures[0].id
                if can_play(fixtures[0]):
                    return queue
        return deque()
