"""Turns matches into the rows of a list."""

from tourney._text import printable
from tourney.config.model import Config
from tourney.model import Result
from tourney.store import RunReader
from tourney.web.frames import Json

PAGE_SIZE = 25


def filter_choices(config: Config) -> Json:
    """Return the names by which the list can be filtered."""
    bots = [printable(bot.name) for bot in config.bots]
    return {
        "games": [printable(entry.name) for entry in config.games],
        # The order of a contest's bots could be that of the names behind their aliases.
        "bots": sorted(bots) if config.policy.private_entries else bots,
    }


def match_row(reader: RunReader, result: Result) -> Json:
    config = reader.config
    return {
        "id": result.id,
        "name": printable(config.games[result.game].name),
        "deal": result.deal,
        "bots": [printable(config.bots[bot].name) for bot in result.bots],
        "ranks": result.ranks,
        "scores": result.scores,
        "moves": sum(result.moves),
        "ending": result.ending,
        "faults": [{"seat": fault.seat, "kind": fault.kind} for fault in result.faults],
        "not_counted": reader.not_counted(result),
    }


def rotations(reader: RunReader, result: Result) -> list[Result]:
    """Return the other matches of these bots on this deal: the later ones, then the earlier ones."""
    # A schedule gives the rotations of a table consecutive ids.
    reach = len(result.bots) - 1
    near = reader.stored_ids(range(result.id - reach, result.id + reach + 1)) - {result.id}
    others = map(reader.result, sorted(near, key=lambda id_: (id_ < result.id, id_)))
    return [other for other in others if _table_and_deal(other) == _table_and_deal(result)]


def _table_and_deal(result: Result) -> tuple[int, int, list[int]]:
    return result.game, result.deal, sorted(result.bots)
