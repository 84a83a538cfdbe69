"""Keeps track of the matches that are still to be played, and cuts them into units of a few seconds."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Set

from tourney.model import Fixture
from tourney.schedule import Round
from tourney.store import RunReader
from tourney.worker.messages import Done

_FIRST_UNIT = 2
_LARGEST_UNIT = 4096
_LARGEST_BLOCK = 100_000
_MOST_WAITING = 200_000


class Speed:
    """How quickly one worker has been playing of late."""

    def __init__(self) -> None:
        self._matches = 0.0
        self._seconds = 0.0
        self._worth_opening = 1

    def note(self, matches: int, done: Done) -> None:
        self._matches = self._matches / 2 + matches
        self._seconds = self._seconds / 2 + done.seconds
        self._worth_opening = max(done.worth_opening, self._worth_opening // 2)

    def matches_in(self, seconds: float) -> int:
        expected = self._matches / self._seconds * seconds if self._seconds else _FIRST_UNIT
        return max(1, min(round(expected), _LARGEST_UNIT))

    def unit_size(self, seconds: float) -> int:
        """By time alone, a slow start would keep units small, and so batches, and so the run slow."""
        return max(_FIRST_UNIT, self.matches_in(seconds), self._worth_opening)


def unplayed_tables(
    round_: Round, run: RunReader, first_id: int, size: Callable[[], int]
) -> Iterator[list[Fixture]]:
    """The fixtures from `first_id` on that are not stored, in blocks of about `size()` for each table.

    Every table plays a block before any plays the next, so a run that is cut short is balanced.
    """
    for block in _blocks(round_, first_id, size):
        stored = run.stored_ids(round_.ids(block))
        for table in round_.tables(block):
            yield [fixture for fixture in table if fixture.id not in stored]


def unfinished_deals(round_: Round, run: RunReader, first_id: int) -> Iterator[list[Fixture]]:
    """The fixtures from `first_id` on that are not stored, though another seating of their deal is."""
    last_id = run.last_id()
    for block in _blocks(round_, first_id, lambda: _LARGEST_UNIT):
        if round_.ids(block).start > last_id:
            return
        stored = run.stored_ids(round_.ids(block))
        for table in round_.tables(block):
            seats = len(table[0].bots)
            for first in range(0, len(table), seats):
                lacking = [fixture for fixture in table[first : first + seats] if fixture.id not in stored]
                if 0 < len(lacking) < seats:
                    yield lacking


def _blocks(round_: Round, first_id: int, size: Callable[[], int]) -> Iterator[range]:
    """The round's steps from the one that holds `first_id`, about `size()` at a time."""
    steps = range(round_.steps)
    longest = max(1, _LARGEST_BLOCK * len(steps) // max(1, len(round_.ids(steps))))
    step = bisect_right(steps, first_id, key=lambda step: round_.ids(steps[: step + 1]).stop)
    while block := steps[step : step + min(size(), longest)]:
        yield block
        step = block.stop


def table_of(fixture: Fixture) -> Hashable:
    return fixture.game, frozenset(fixture.bots)


class MatchQueue:
    """Every match that is not yet played is either waiting here or with exactly one worker."""

    def __init__(self, group_of: Callable[[Fixture], Hashable] = table_of) -> None:
        """A unit holds only fixtures of one group."""
        self.speed = Speed()
        self._group_of = group_of
        self._source: Iterator[Iterable[Fixture]] | None = None
        self._groups: dict[Hashable, deque[Fixture]] = {}
        self._waiting = 0
        self._unreported: dict[int, dict[int, Fixture]] = {}
        """For each busy worker, the matches of its unit that it has not reported, by id."""
        self._unit_sizes: dict[int, int] = {}

    @property
    def waiting(self) -> int:
        """How many matches wait for a worker, not counting those that are yet to be drawn."""
        return self._waiting

    @property
    def with_workers(self) -> int:
        return sum(map(len, self._unreported.values()))

    @property
    def busy_workers(self) -> Set[int]:
        return self._unreported.keys()

    @property
    def finished(self) -> bool:
        return self._source is None and not self._groups and not self._unreported

    def draw_from(self, tables: Iterable[Iterable[Fixture]]) -> None:
        """Replace the waiting matches by these, which are drawn only as they are needed."""
        self._source, self._groups, self._waiting = iter(tables), {}, 0

    def take(self, worker: int, wanted: int, can_play: Callable[[Fixture], bool]) -> tuple[Fixture, ...]:
        """Give an idle worker about so many next matches of one group that it can play, or none."""
        ready = [queue for queue in self._groups.values() if can_play(queue[0])]
        queue = min(ready, key=lambda queue: queue[0].id) if ready else self._draw(can_play)
        # A small rest would make a unit with small batches.
        size = len(queue) if len(queue) < 1.5 * wanted else wanted
        if unit := tuple(queue.popleft() for _ in range(size)):
            self._waiting -= len(unit)
            self._unreported[worker] = {fixture.id: fixture for fixture in unit}
            self._unit_sizes[worker] = len(unit)
            if not queue:
                del self._groups[self._group_of(unit[0])]
        return unit

    def note_played(self, worker: int, id_: int) -> Fixture:
        return self._unreported[worker].pop(id_)

    def note_done(self, worker: int, done: Done) -> None:
        """The matches that the worker did not get to wait again."""
        unplayed = self._unreported.pop(worker)
        self.speed.note(self._unit_sizes[worker] - len(unplayed), done)
        self.put_back(unplayed.values())

    def note_death(self, worker: int) -> bool:
        """The worker's unreported matches wait again. Returns whether there were any."""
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

    def _draw(self, can_play: Callable[[Fixture], bool]) -> deque[Fixture]:
        while self._source is not None and self._waiting < _MOST_WAITING:
            table = next(self._source, None)
            if table is None:
                self._source = None
            elif fixtures := list(table):
                queue = self._groups.setdefault(self._group_of(fixtures[0]), deque())
                queue += fixtures
                self._waiting += len(fixtures)
                if can_play(fixtures[0]):
                    return queue
        return deque()
