"""Writes RUN/addresses.csv, from which the organiser sends each entrant its private address."""

import csv
from contextlib import suppress
from pathlib import Path

from tourney._atomic import replacing
from tourney._errors import InputError
from tourney._file_names import ADDRESSES
from tourney.config.names import folded
from tourney.report.formats import write_csv
from tourney.store.aliases import site_key
from tourney.store.public import PublicReader

_COLUMNS = ["bot", "address"]
_ROSTER_COLUMNS = ["name", "email"]


def write_addresses(reader: PublicReader, base: str) -> None:
    """Write a row for each entrant, or for each member of a team. Each address begins with `base`."""
    key, roster = site_key(reader.path), reader.whole[0].roster
    require_own_sheet(reader.path)
    rows = []
    for entrant in sorted(reader.entrants):
        row = {"bot": entrant, "address": f"{base}private/{key.address(entrant)}.html"}
        people = [person for person in roster if folded(person.entrant) == folded(entrant)]
        rows += [row | {"name": person.name, "email": person.email} for person in people] or [row]
    with (
        replacing(reader.path / ADDRESSES, mode=0o600) as draft,
        draft.open("w", encoding="utf-8-sig", newline="") as sheet,
    ):
        write_csv(_COLUMNS + _ROSTER_COLUMNS * bool(roster), rows, sheet)


def served_at(run: Path) -> str:
    """Return the base of the addresses that were last written. It is empty unless `serve` wrote them."""
    require_own_sheet(run)
    return next((row[1].rpartition("private/")[0] for row in _rows(run)[1:] if row[1:]), "")


def require_own_sheet(run: Path) -> None:
    """Refuse to overwrite a file of that name which tourney did not write."""
    if (run / ADDRESSES).exists() and _rows(run)[:1] not in ([_COLUMNS], [_COLUMNS + _ROSTER_COLUMNS]):
        raise InputError(
            f"{run / ADDRESSES} is needed for the addresses, and tourney did not write it. Move it."
        )


def _rows(run: Path) -> list[list[str]]:
    with (
        suppress(FileNotFoundError, csv.Error),
        (run / ADDRESSES).open(encoding="utf-8-sig", errors="replace", newline="") as sheet,
    ):
        return list(csv.reader(sheet))
    return []
