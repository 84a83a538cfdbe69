"""Lists matches as lines for a terminal.

The columns are sized from the config, so the first line comes at once.
"""

from collections.abc import Iterable, Iterator

import click

from tourney._text import printable
from tourney.config.model import Config
from tourney.engine.review import Mistake
from tourney.report import layout
from tourney.report.formats import Row
from tourney.report.words import describe_mistake

_NARROWEST_RESULT = 30


def match_lines(config: Config, total: int, matches: Iterable[Row], width: int) -> Iterator[str]:
    """Yield a header and the lines of each match. With no matches, yield nothing at all."""
    digits = max(len(str(total)), len("match"))
    games = [printable(entry.name) for entry in config.games]
    game_width = max(map(layout.cells, ["game", *games])) if len(games) > 1 else 0

    def start(id_: object, game: str, deal: object, moves: object) -> str:
        game = layout.padded(printable(game), game_width + 2) if game_width else ""
        return f"{id_:>{digits}}  {game}{deal:>{digits}}  {moves:>5}  "

    header = start("match", "game", "deal", "moves")
    indent = " " * (len(header) if width - len(header) >= _NARROWEST_RESULT else digits + 2)
    for number, match in enumerate(matches):
        if not number:
            yield click.style(f"{header}bots and scores, best first", bold=True)
        line = start(match["id"], match["name"], match["deal"], match["moves"])
        for place, part in enumerate(_result(match)):
            if place and layout.cells(line + part) > width:
                yield line.rstrip()
                line = indent
            line += f"{part} "
        yield line.rstrip()
        if mistake := match.get("mistake"):
            text = describe_mistake(Mistake(**mistake), match["bots"])
            yield from layout.paragraph(text, width, " " * (digits + 2), " " * (digits + 2), fg="yellow")


def _result(match: Row) -> Iterator[str]:
    """Yield each seat's result as text, the best first.

    Examples are "ann (9)", "> bob (4)", "= cy (4)" and "> di (0, timeout)".
    """
    ranks = match["ranks"]
    faults = {fault["seat"]: f", {fault['kind']}" for fault in match["faults"]}
    above = None
    for seat in sorted(range(len(ranks)), key=ranks.__getitem__):
        sign = "" if above is None else "= " if ranks[seat] == above else "> "
        yield printable(f"{sign}{match['bots'][seat]} ({match['scores'][seat]}{faults.get(seat, '')})")
        above = ranks[seat]
    if match["ending"] == "stalled":
        yield "[stalled]"
    if reason := match["not_counted"]:
        yield f"[not counted: {reason}]"
