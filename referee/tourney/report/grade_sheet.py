"""Writes a standing as a table for the terminal, as CSV rows and as JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from tourney._text import listed
from tourney.ratings.likeness import Likeness
from tourney.report import layout
from tourney.report.paperwork import Paperwork, paperwork
from tourney.report.standing import Grade, Standing
from tourney.report.summary import POINT_KEYS
from tourney.report.words import SHARE_OF_THE_RANGE, about_order
from tourney.store import RunReader
from tourney.store.aliases import lasting_aliases

Row = dict[str, Any]
Alike = Mapping[str, Likeness]

_NO_PROOF = "That is no proof of copying: bots with one idea or one starter can play alike. Read the code."
_DIGITS = 4


def summary(reader: RunReader, standing: Standing, alike: Alike) -> Row:
    games = [
        {
            "name": table.entry.name,
            "weight": table.entry.weight,
            "rate": table.entry.rate,
            "predicted": table.ratings.predicted,
        }
        for table in standing.tables
    ]
    rows = _rows(reader, standing, alike)
    return {"name": reader.config.name, "against": standing.against, "games": games, "rows": rows}


def csv_table(reader: RunReader, standing: Standing, alike: Alike) -> tuple[list[str], list[Row]]:
    """Return the columns and the rows. A game's columns are called as in `pickomino_score`."""
    figures = ["score", "rank", "mu", "matches", "faults", *(["beats"] if standing.against else [])]
    columns = ["bot", *(["entrant"] if reader.catalogue.is_league else []), "rank", "score"]
    columns += [f"{entry.name}_{figure}" for entry in standing.games for figure in figures]
    columns += [f"{entry.name}_{key}" for entry in standing.games if entry.points for key in POINT_KEYS]
    rows = []
    for cells in _rows(reader, standing, alike):
        cells["skipped"] = ", ".join(cells["skipped"])
        cells["late"] = "yes" if cells["late"] else "no"
        cells |= {
            f"{name}_{key}": value for name, game in cells["games"].items() for key, value in game.items()
        }
        rows.append({key: round(v, _DIGITS) if isinstance(v, float) else v for key, v in cells.items()})
    columns += ["skipped", "left_out", "score_low", "score_high", "alias", *Paperwork._fields]
    return [*columns, "plays_like", "plays_like_share", "plays_like_note"], rows


def _rows(reader: RunReader, standing: Standing, alike: Alike) -> list[Row]:
    """Return a row for each entrant, or for each of its members if it is a team."""
    aliases = lasting_aliases(reader)
    return [
        asdict(row) | {"alias": aliases.get(row.entrant)} | person._asdict() | _likeness(alike.get(row.bot))
        for row in standing.rows
        for person in paperwork(reader, row)
    ]


def _likeness(likeness: Likeness | None) -> Row:
    return {
        "plays_like": likeness and likeness.other,
        "plays_like_share": likeness and likeness.share,
        "plays_like_note": likeness and f"It chose {_same_moves(likeness)}. {_NO_PROOF}",
    }


def _same_moves(likeness: Likeness) -> str:
    return (
        f"the same move as {likeness.other} in {likeness.share:.0%} of {likeness.positions} telling positions"
    )


def lines(reader: RunReader, standing: Standing, alike: Alike, width: int) -> Iterator[str]:
    aliases = lasting_aliases(reader)
    several = len(standing.games) > 1
    header = ["#", "bot", "score", "95% range"]
    for entry in standing.games:
        header += (
            [entry.name] * several + ["points"] * bool(entry.points) + ["beats"] * bool(standing.against)
        )
    header += ["alias"] * bool(aliases)

    def cells(row: Grade) -> list[str]:
        found = [str(row.rank or ""), row.bot, "-" if row.score is None else f"{row.score:.1%}"]
        found.append(
            "" if row.score is None or row.left_out else f"{row.score_low:z.1%}..{row.score_high:.1%}"
        )
        for table, game in zip(standing.tables, row.games.values(), strict=True):
            found += [f"{game.score:.1%}" if game.matches else "-"] * several
            found += ["-" if game.points is None else table.in_digits(game.points)] * bool(table.entry.points)
            found += [game.beats or ""] * bool(standing.against)
        return found + [aliases.get(row.entrant, "")] * bool(aliases)

    yield from layout.grid(header, list(map(cells, standing.rows)), width)
    yield ""
    copies = [f"{name} chose {_same_moves(likeness)}." for name, likeness in alike.items()]
    for remark in [*_remarks(standing), *copies, *[_NO_PROOF] * bool(copies)]:
        yield from layout.paragraph(remark, width, rest="  ")
    beats = f" beats: whether it is shown, at 95%, to beat {standing.against}." if standing.against else ""
    yield from layout.paragraph(f"{about_score(standing)}{beats}", width, dim=True)


def _remarks(standing: Standing) -> Iterator[str]:
    for table in standing.tables:
        game = f"{table.entry.name}: " if len(standing.tables) > 1 else ""
        yield from (game + sentence for sentence in about_order(table))
    for row in standing.rows:
        if row.left_out:
            yield f"{row.bot} is left out. {row.left_out}"
        elif row.score is None and not row.house:
            yield f"{row.bot} is not ranked yet, as it has yet to play."
        elif row.skipped and not row.house:
            yield f"{row.bot} skips {listed(row.skipped)}."


def about_score(standing: Standing) -> str:
    """Say how the score is made."""
    games = standing.games
    text = "The score is the share of opponents beaten, a tie counting half."
    if all(entry.points for entry in games):
        text = f"The score is {SHARE_OF_THE_RANGE}."
    elif by_points := [entry.name for entry in games if entry.points]:
        text += f" In {listed(by_points)} it is {SHARE_OF_THE_RANGE}."
    if len(games) > 1:
        weights = [f"{entry.name} {entry.weight:g}" for entry in games]
        is_even = len({entry.weight for entry in games}) == 1
        text += f" It is the mean over the games{'' if is_even else f', weighted {listed(weights)}'}"
        text += "; a skipped game counts 0."
    if predicted := [table.entry.name for table in standing.tables if table.ratings.predicted]:
        where = f" in {listed(predicted)}" if len(games) > 1 else ""
        text += f" Opponents differed{where}, so it is what the ratings predict against the whole field."
    return text
