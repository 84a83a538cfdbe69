"""Writes grades as a table for the terminal, as CSV rows and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from tourney._text import listed
from tourney.report import layout
from tourney.report.grades import Grade, Grades
from tourney.store import RunReader

Row = dict[str, Any]

_DIGITS = 4


def summary(reader: RunReader, grades: Grades) -> Row:
    games = [
        {"name": entry.name, "weight": entry.weight, "predicted": entry.name in grades.predicted}
        for entry in grades.games
    ]
    rows = [asdict(row) for row in grades.rows]
    return {"name": reader.config.name, "against": grades.against, "games": games, "rows": rows}


def csv_table(reader: RunReader, grades: Grades) -> tuple[list[str], list[Row]]:
    """Return the columns and the rows. A game's columns are called as in `pickomino_score`."""
    figures = ["score", "rank", "mu", "matches", "faults", *(["beats"] if grades.against else [])]
    columns = ["bot", *(["entrant"] if reader.league else []), "rank", "score"]
    columns += [f"{entry.name}_{figure}" for entry in grades.games for figure in figures]
    rows = []
    for row in grades.rows:
        cells: Row = asdict(row) | {"skipped": ", ".join(row.skipped)}
        cells |= {
            f"{name}_{key}": value for name, game in cells["games"].items() for key, value in game.items()
        }
        rows.append({key: round(v, _DIGITS) if isinstance(v, float) else v for key, v in cells.items()})
    return [*columns, "skipped", "left_out"], rows


def lines(grades: Grades, width: int) -> Iterator[str]:
    several = len(grades.games) > 1
    header = ["#", "bot", "score"]
    for entry in grades.games:
        header += [entry.name] * several + ["beats"] * bool(grades.against)

    def cells(row: Grade) -> list[str]:
        found = [str(row.rank or ""), row.bot, f"{row.score:.1%}"]
        for game in row.games.values():
            found += [f"{game.score:.1%}" if game.matches else "-"] * several
            found += [game.beats or ""] * bool(grades.against)
        return found

    yield from layout.grid(header, list(map(cells, grades.rows)), width)
    yield ""
    for row in grades.rows:
        if row.left_out:
            yield from layout.paragraph(f"{row.bot} is left out. {row.left_out}", width, rest="  ")
        elif row.skipped and not row.house:
            yield from layout.paragraph(f"{row.bot} skips {listed(row.skipped)}.", width, rest="  ")
    beats = f" beats: whether it is shown, at 95%, to beat {grades.against}." if grades.against else ""
    yield from layout.paragraph(f"{about_score(grades)}{beats}", width, dim=True)


def about_score(grades: Grades) -> str:
    text = "The score is the share of opponents beaten, a tie counting half."
    if len(grades.games) > 1:
        weights = [f"{entry.name} {entry.weight:g}" for entry in grades.games]
        is_even = len({entry.weight for entry in grades.games}) == 1
        text += f" It is the mean over the games{'' if is_even else f', weighted {listed(weights)}'}"
        text += "; a skipped game counts 0."
    if grades.predicted:
        where = f" in {listed(grades.predicted)}" if len(grades.games) > 1 else ""
        text += f" Opponents differed{where}, so it is what the ratings predict against the whole field."
    return text
