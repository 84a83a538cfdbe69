"""Reads a roster: the CSV file of the people who may enter a contest."""

import csv
import io
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from tourney._text import printable
from tourney._values import quoted
from tourney.config.model import Config, Person
from tourney.config.names import MAX_NAME, folded, read_name
from tourney.config.places import Place, short_path

_COLUMNS = ("name", "id", "email", "team")
# The tab comes first, so that a roster of names alone is not cut at the comma of "Lee, Ann".
_SEPARATORS = "\t,;|"
_MOST_BYTES = 5_000_000

_Rows = list[list[str]]


class _BadRoster(Exception):
    pass


def with_roster(config: Config, place: Place) -> Config:
    """Return the config with the people of its roster file, if it names one. `place` is the config's top."""
    if not config.roster_file:
        return config
    file = Path(config.roster_file)
    try:
        if not file.is_file():
            raise _BadRoster("There is no such file.")
        if file.stat().st_size > _MOST_BYTES:
            raise _BadRoster(f"It is larger than {_MOST_BYTES // 10**6} MB.")
        return replace(config, roster=_people(file.read_bytes()))
    except (_BadRoster, csv.Error, OSError) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else error
        raise place.error(f"The roster {short_path(file)} cannot be read. {cause}", "roster") from None


@lru_cache(maxsize=2)  # A league that watches reads its roster again and again.
def _people(content: bytes) -> tuple[Person, ...]:
    import chardet

    text = content.decode(chardet.detect(content)["encoding"] or "utf-8", "replace")
    rows, header = _table(text)
    headings = _headings(rows[header])
    if doubled := [column for column in _COLUMNS if headings.count(column) > 1]:
        raise _BadRoster(f"Two columns are headed `{doubled[0]}`. Rename one.")
    people = []
    for number, row in enumerate(rows[header + 1 :], header + 2):
        cells = {column: cell for column, cell in zip(headings, row, strict=False) if column in _COLUMNS}
        if any(row[len(headings) :]):
            raise _BadRoster(f"Row {number} has more cells than the header. Put quotes round the name.")
        if any(cells.values()) and _headings(row) != headings:
            people.append(_person(cells, number))
    if not people:
        raise _BadRoster("It lists nobody under its header.")
    return _with_entrants(list(dict.fromkeys(people)))


def _table(text: str) -> tuple[_Rows, int]:
    """Return the rows and the index of the header, by the separator that reveals the most columns."""
    found = []
    for separator in _SEPARATORS:
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        rows = [[" ".join(cell.split()) for cell in line] for line in lines]
        for index, row in enumerate(rows):
            if "name" in (headings := _headings(row)):
                found.append((len(set(headings) & set(_COLUMNS)), rows, index))
    if not found:
        raise _BadRoster("No column is headed `name`. Add such a header, and save the sheet as CSV.")
    return max(found, key=lambda candidate: candidate[0])[1:]


def _headings(row: list[str]) -> list[str]:
    return ["".join(filter(str.isalnum, folded(cell))) for cell in row]


def _person(cells: dict[str, str], number: int) -> Person:
    name, team = cells.get("name", ""), cells.get("team", "")
    if not any(map(str.isalnum, name)):
        raise _BadRoster(f"Row {number} has no name.")
    if "\0" in name + team:
        raise _BadRoster(f"Row {number} holds a null character. Save the sheet again.")
    if max(len(name), len(team)) > MAX_NAME:
        raise _BadRoster(f"Row {number} has a name of over {MAX_NAME} characters. Is a quote left open?")
    return Person("", read_name(name), cells.get("id", ""), cells.get("email", ""), team and read_name(team))


def _with_entrants(people: list[Person]) -> tuple[Person, ...]:
    """Give each person an entrant: their team, or their name, with their id if another has that name."""
    ids = Counter(person.id for person in people)
    if shared := [id_ for id_, times in ids.items() if id_ and times > 1]:
        raise _BadRoster(f"Two rows have the id {quoted(shared[0])}. Correct one.")
    teams = {folded(person.team): person.team for person in reversed(people) if person.team}
    claims = Counter([*teams, *(folded(person.name) for person in people if not person.team)])
    named, taken = [], set(teams)
    for person in people:
        if person.team:
            entrant = teams[folded(person.team)]
        else:
            is_shared = claims[folded(person.name)] > 1
            entrant = f"{person.name} {person.id or person.email}".strip() if is_shared else person.name
            if folded(entrant) in taken:
                raise _BadRoster(f"Two entrants are called {quoted(entrant)}. Give each an `id`.")
            taken.add(folded(entrant))
        named.append(replace(person, entrant=printable(entrant)))
    return tuple(named)
