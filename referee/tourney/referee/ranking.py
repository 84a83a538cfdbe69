"""How faults change the ranks that the game gives."""

from collections.abc import Sequence

from tourney.model import Fault


def final_ranks(standing_ranks: Sequence[int], faults: Sequence[Fault]) -> tuple[int, ...]:
    """Seats that faulted rank last, the earliest worst; withdrawn ones share the very last place."""
    places = [(0, rank) for rank in standing_ranks]
    for order, fault in enumerate(faults):
        places[fault.seat] = (2, 0) if fault.kind == "withdrawn" else (1, -order)
    return tuple(1 + sum(other < place for other in places) for place in places)
