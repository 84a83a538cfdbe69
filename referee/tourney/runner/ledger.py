"""Reads the stored results in id order, and decides what depends on that order.

Workers finish matches in any order, and each is stored at once. So a withdrawal can come to light after later
matches of that bot were played. They are removed and played again as forfeits, which leaves what one worker,
playing one match at a time, would have left.
"""

from collections.abc import Callable
from dataclasses import replace

from tourney.model import Fixture, Result
from tourney.store import RunReader, RunWriter
from tourney.store.facts import LedgerPosition, Withdrawal
from tourney.store.rulings import void_ids

StopRule = Callable[[Result], bool]
"""A function that is shown each result in id order, from the first.

Returning True ends the run with that match.
"""

Until = Callable[[RunWriter], StopRule]


class Ledger:
    """Reads a run's results in id order, to withdraw bots that keep faulting and to apply a stop rule."""

    def __init__(self, writer: RunWriter, until: Until | None = None) -> None:
        self._writer = writer
        self._until = until(writer) if until else None
        self.stopped = False
        self._withdrawn: list[dict[int, int]] = [{} for _ in writer.config.games]
        # A stop rule must see every result again; without one the reading goes on where it was.
        saved = LedgerPosition() if until else writer.facts.ledger
        self.next_id = saved.next_id
        self._streaks = {(game, bot): length for game, bot, length in saved.streaks}
        games = [entry.name for entry in writer.config.games]
        bots = [bot.name for bot in writer.config.bots]
        for each in writer.facts.withdrawn:
            self._withdrawn[games.index(each.game)][bots.index(each.bot)] = each.after

    def withdrawn(self, game: int) -> dict[int, int]:
        """Return, for each bot withdrawn from a game entry, the id of the last match that it may play."""
        return dict(self._withdrawn[game])

    def is_void(self, result: Result) -> bool:
        """Tell whether a match seated a bot that had been withdrawn by then."""
        withdrawn = self._withdrawn[result.game]
        return bool(withdrawn) and any(
            result.id > withdrawn.get(bot, result.id)
            and not any(fault.seat == seat and fault.kind == "withdrawn" for fault in result.faults)
            for seat, bot in enumerate(result.bots)
        )

    def catch_up(self) -> list[Fixture]:
        """Read on as far as no match is missing. Returns the matches that must be played again."""
        for result in self._writer.results(self.next_id):
            if result.id != self.next_id or self.stopped:
                break
            self.next_id += 1
            leaving = self._count_faults(result) if result.faults or self._streaks else []
            void = self._withdraw(result, leaving) if leaving else []
            if self._until and self._until(result):
                self._writer.remove_from(self.next_id)
                self._writer.update(total=result.id)
                self.stopped = True
                break
            if void:
                return void
        return []

    def save(self) -> None:
        streaks = [[game, bot, length] for (game, bot), length in self._streaks.items()]
        self._writer.set_facts(replace(self._writer.facts, ledger=LedgerPosition(self.next_id, streaks)))

    def _count_faults(self, result: Result) -> list[int]:
        """Count a match's faults, and return the bots whose streak of faults it completes."""
        faulted = {fault.seat: fault.kind for fault in result.faults}
        leaving = []
        for seat, bot in enumerate(result.bots):
            key = result.game, bot
            if faulted.get(seat, "withdrawn") != "withdrawn":
                self._streaks[key] = self._streaks.get(key, 0) + 1
                if self._is_long_enough(*key, result.id):
                    del self._streaks[key]
                    leaving.append(bot)
            elif result.ending != "forfeit":
                # A match that another bot cut short proves nothing, or two broken bots would save each other.
                self._streaks.pop(key, None)
        return leaving

    def _is_long_enough(self, game: int, bot: int, last_id: int) -> bool:
        """Tell whether a streak withdraws its bot. Faults in matches that are void by now do not count."""
        writer, length = self._writer, self._streaks[game, bot]
        limit = writer.config.bots[bot].limits.faults_in_a_row
        if not 0 < limit <= length:
            return False
        if writer.catalogue.is_league:
            writer.refresh()  # A league takes rulings while it plays.
        if void := void_ids(writer.catalogue.rulings):
            length -= len(void.intersection(faulted_ids(writer, game, bot, last_id)[-length:]))
        return length >= limit

    def _withdraw(self, last: Result, bots: list[int]) -> list[Fixture]:
        config = self._writer.config
        self._withdrawn[last.game].update(dict.fromkeys(bots, last.id))
        void = [later.fixture for later in self._writer.results(last.id + 1) if self.is_void(later)]
        # In this order, a kill between the two writes leaves a withdrawal that is simply found again.
        self._writer.remove(fixture.id for fixture in void)
        facts = self._writer.facts
        new = [Withdrawal(config.games[last.game].name, config.bots[bot].name, last.id) for bot in bots]
        withdrawn = [*facts.withdrawn, *(each for each in new if each not in facts.withdrawn)]
        self._writer.set_facts(replace(facts, withdrawn=withdrawn))
        return void


def faulted_ids(run: RunReader, game: int, bot: int, last_id: int) -> list[int]:
    """Return the matches up to `last_id` in which a bot played and faulted, in id order."""
    return [
        result.id
        for result in run.results(game=game, bot=bot, faults=True)
        if result.id <= last_id
        and any(result.bots[fault.seat] == bot and fault.kind != "withdrawn" for fault in result.faults)
    ]
