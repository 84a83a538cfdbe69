"""Makes the columns of the grade sheet that say who handed an entry in, and when. They are private."""

from typing import NamedTuple

from tourney.config.model import Bot, LeftOut, Person, Receipt
from tourney.config.names import folded
from tourney.report.standing import Grade
from tourney.store import RunReader
from tourney.store.uploads import Uploads


class Paperwork(NamedTuple):
    """One person's private cells of the grade sheet.

    `submitted` and `late` are of the version that is graded, or else of the last.
    """

    name: str
    id: str
    submitted: str
    late: bool
    note: str


def paperwork(reader: RunReader, grade: Grade) -> list[Paperwork]:
    """Return the cells of each of an entrant's people. An entrant that is on no roster counts as one."""
    config, entrant = reader.config, folded(grade.entrant)
    entry = _entry(reader, grade)
    receipt = entry.receipt or Receipt("")
    people = [person for person in config.roster if folded(person.entrant) == entrant]

    notes = [grade.left_out] if grade.left_out else []
    notes += entry_notes(reader, grade)
    if config.roster and not people and not grade.house:
        notes.append("It is not on the roster.")
    late = receipt.late or (entry.late if isinstance(entry, Bot) else receipt.is_late(config.deadline))
    # A platform's id means nothing in a column of the roster's ids.
    stand_in = Person(entrant, id="" if config.roster else receipt.id)
    return [
        Paperwork(person.name, person.id, receipt.submitted, late, " ".join(notes))
        for person in people or [stand_in]
    ]


def entry_notes(reader: RunReader, grade: Grade) -> list[str]:
    """Return what happened to the entries that an entrant handed in, such as an admission or a refusal."""
    entry, own = _entry(reader, grade), _versions(reader, grade)
    notes = list(entry.receipt.notes) if entry.receipt else []
    if isinstance(entry, Bot) and not grade.left_out:
        if entry.admitted:
            notes.append("Its late entry was admitted.")
        if own[-1].is_held:
            notes.append(f"{own[-1].name} is late, and is not admitted.")
    if grade.entrant in reader.catalogue.refused:
        notes.append("What it handed in last was refused.")
    if not reader.is_public and any(
        not each.verdict for each in Uploads(reader.path).of_entrant(grade.entrant)
    ):
        notes.append("An upload waits to be tried.")
    return notes


def _versions(reader: RunReader, grade: Grade) -> list[Bot]:
    return [reader.config.bots[index] for index in reader.catalogue.of_entrant(grade.entrant)]


def _entry(reader: RunReader, grade: Grade) -> Bot | LeftOut:
    """Return the entrant's version that is graded, or else its last entry."""
    own, entrant = _versions(reader, grade), folded(grade.entrant)
    entries: list[Bot | LeftOut] = [
        *own,
        *(each for each in reader.config.left_out if folded(each.name) == entrant),
    ]
    graded = [bot for bot in own if bot.name == grade.bot and not grade.left_out]
    return (graded or entries or [LeftOut(entrant, "")])[-1]
