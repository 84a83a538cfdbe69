"""Chooses a league's next tables. Each table of a list plays one fresh deal, in every rotation of the seats.

Two bots that play each other teach most about their order. But if each version met only the one before, the
errors would add up along the chain, and a cycle would never show. So a quarter of the deals go to the anchor
and to other versions in turn.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from tourney.schedule.pairings import Table, shuffled

if TYPE_CHECKING:
    from tourney.ratings import Ratings  # It loads numpy, which a run's schedule does not need.

# A batch is cut into blocks that each have one table, since every further bot is a process to start.
_BLOCKS = 16
# Of each eight blocks, one goes to the anchor and one to another version.
_CYCLE, _WITH_ANCHOR, _WITH_ANOTHER = 8, 3, 7


def trial_tables(
    new: int, old: int, others: Sequence[int], anchor: int, players: int, deals: int, turn: int
) -> list[Table]:
    """Return the tables that compare a new version with an old one, and place it among the other entrants.

    `turn` counts the league's batches. There are no tables if there are too few bots to fill one.
    """
    others = [bot for bot in others if bot not in (new, old)]
    if len(others) + 2 < players:
        return []
    tables = []
    for block, size in _blocks(deals, turn):
        mixed = shuffled(others, block, "others", new)
        guest = _guest(block, anchor, mixed)
        # At a table of two the guest takes the old version's seat. A larger table has room for both.
        tables += [_table(chain([new], guest, [old], mixed), players)] * size
    return sorted(tables)


def next_tables(ratings: "Ratings", players: int, deals: int, turn: int) -> list[Table]:
    """Return the tables that teach most about the order of a league's entrants; none once it is decided.

    `turn` counts the league's batches. There are no tables if there are too few bots to fill one.
    """
    order = [*ratings.entrants, *ratings.unplayed]
    if ratings.decided or len(order) < players:
        return []
    anchor = ratings.anchor if ratings.anchor in order else order[0]
    place = {bot: index for index, bot in enumerate(order)}
    evidence = {(gap.upper, gap.lower): gap.deals for gap in ratings.gaps if gap.needs_matches}
    strangers = _strangers(ratings, order, anchor)
    # A bot that nothing links to the anchor has no place yet, so it comes before all gaps.
    evidence |= {(bot, anchor): -1.0 for bot in strangers}
    even = {frozenset((gap.upper, gap.lower)) for gap in ratings.gaps if gap.state == "even"}

    tables = []
    for block, size in _blocks(deals, turn):
        # This keeps the evidence on each open gap in inverse proportion to its place.
        pair = min(evidence, key=lambda pair: evidence[pair] * (1 + min(place[bot] for bot in pair)))
        others = [bot for bot in order if bot not in pair]
        host, partner = pair if block // _CYCLE % 2 else pair[::-1]
        welcome = [bot for bot in others if frozenset((host, bot)) not in even]
        guest = [] if strangers else _guest(block, anchor, shuffled(welcome, block, "others"))
        nearest = sorted(others, key=lambda bot: abs(place[bot] - place[pair[0]] - 0.5))
        table = _table(chain([host], guest, [partner], nearest), players)
        tables += [table] * size
        for seated in evidence:
            if set(seated) <= set(table):
                evidence[seated] = max(evidence[seated], 0) + size
    return sorted(tables)


def _blocks(deals: int, turn: int) -> Iterator[tuple[int, int]]:
    """Split the deals into blocks, and yield each block's number and its count of deals.

    The numbers go on from batch to batch, so small batches mix too.
    """
    count = min(deals, _BLOCKS)
    for index in range(count):
        yield turn * count + index, (deals + index) // count


def _guest(block: int, anchor: int, others: Sequence[int]) -> list[int]:
    """Return the bot, if any, that this block keeps in play.

    `others` are those that may come, in a random order.
    """
    if block % _CYCLE == _WITH_ANCHOR and anchor in others:
        return [anchor]
    if block % _CYCLE in (_WITH_ANCHOR, _WITH_ANOTHER):
        return sorted(others, key=lambda bot: bot == anchor)[:1]
    return []


def _strangers(ratings: "Ratings", order: Sequence[int], anchor: int) -> list[int]:
    linked = next((group for group in ratings.groups if anchor in group), (anchor,))
    return [bot for bot in order if bot not in linked]


def _table(bots: Iterable[int], players: int) -> Table:
    return tuple(sorted(islice(dict.fromkeys(bots), players)))
