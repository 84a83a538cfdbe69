"""Finds whose entry each submission is, by a contest's roster."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from tourney._text import listed
from tourney.config.model import Config, Person, Receipt
from tourney.config.names import folded, plain_words
from tourney.intake.submissions import Submission

_LONGEST_NAME_IN_WORDS = 8


class RosterIndex:
    """Finds people by the names and ids that files and platforms give them."""

    def __init__(self, roster: Iterable[Person]) -> None:
        self._by_name: dict[str, set[Person]] = defaultdict(set)
        self._by_id: dict[str, set[Person]] = defaultdict(set)
        for person in roster:
            for name in {person.entrant, person.name, person.team} - {""}:
                for spelling in _spellings(name):
                    self._by_name[spelling].add(person)
            for id_ in {person.id, person.email, person.email.partition("@")[0]} - {""}:
                self._by_id[folded(id_)].add(person)

    def with_id(self, name: str, receipt: Receipt | None) -> set[Person]:
        """Return the people whose id or email is the submission's name, or its id on a platform."""
        # Moodle numbers the participants of each assignment afresh.
        ids = receipt.id.split("+") if receipt and receipt.platform != "moodle" else []
        return {person for id_ in (name, *ids) for person in self._by_id.get(folded(id_), ())}

    def entrant_of(self, name: str, receipt: Receipt | None) -> str | None:
        """Return the one entrant that a submission can belong to. An id decides between namesakes."""
        parts = (name, *name.split(" & "))
        by_name = {person for part in parts for person in self._by_name.get("".join(plain_words(part)), ())}
        by_id = self.with_id(name, receipt)
        people = (by_name & by_id) or by_name or by_id
        entrants = {person.entrant for person in people}
        exact = {entrant for entrant in entrants if folded(entrant) == folded(name)}
        return min(exact or entrants) if len(exact or entrants) == 1 else None


def claimed(
    matches: Mapping[int, Submission], roster: Sequence[Person], deadline: str
) -> dict[int, Submission]:
    """Return one submission for each entrant of the roster that has any, and those of other people."""
    index, kept = RosterIndex(roster), {}
    claims: dict[str | None, dict[int, Submission]] = defaultdict(dict)
    for place, match in matches.items():
        claims[index.entrant_of(match.names[0], match.receipt)][place] = match
    strangers = claims.pop(None, {})
    for entrant, own in claims.items():
        assert entrant
        proven = {match.names[0] for match in own.values() if index.with_id("", match.receipt)}
        for place, match in list(own.items()):
            if match.names[0] in proven and match.receipt and not index.with_id("", match.receipt):
                strangers[place] = own.pop(place)  # It is a namesake's.
        kept[min(own)] = _that_plays(list(own.values()), deadline)._replace(entrant=entrant)
    for place, match in strangers.items():
        kept[place] = match._replace(warnings=(*match.warnings, "It fits no one name on the roster."))
    # The receipt keeps the name private, also in a final that has no roster.
    return {place: each._replace(receipt=each.receipt or Receipt("roster")) for place, each in kept.items()}


def with_kept_entrants(
    roster: Sequence[Person], stored: Config, receipts: Mapping[str, Receipt | None]
) -> tuple[Person, ...]:
    """Return a changed roster in which people keep the entrants that they have in a league.

    `receipts` has each of those entrants. With its name, an entrant keeps its matches and its address.
    """
    index, before = RosterIndex(roster), {_identity(person): person.entrant for person in stored.roster}
    kept = {person.entrant: before[_identity(person)] for person in roster if _identity(person) in before}
    on_a_roster = {person.entrant for person in (*stored.roster, *roster)}
    for name, receipt in receipts.items():
        entrant = None if name in on_a_roster else index.entrant_of(name, receipt)
        if entrant and kept.get(entrant, entrant) not in receipts:
            kept[entrant] = name
    return tuple(replace(person, entrant=kept.get(person.entrant, person.entrant)) for person in roster)


def _identity(person: Person) -> tuple[str, str]:
    return folded(person.team), person.id or folded(person.email or person.name)


def _that_plays(own: list[Submission], deadline: str) -> Submission:
    """Choose among one entrant's submissions, such as those of a team's members: the last in time."""
    if len(own) == 1:
        return own[0]
    bots = [match for match in own if not match.is_stray] or own
    late = [match for match in bots if match.receipt and match.receipt.is_late(deadline)]
    in_time = [match for match in bots if match not in late]
    chosen = _latest(in_time or late)
    late += [match.later for match in in_time if match.later]
    warning = f"Of its {len(own)} submissions, {chosen.path.name} plays."
    return chosen._replace(
        warnings=(*chosen.warnings, warning),
        later=_latest(late) if in_time and late else None,
        is_arriving=any(match.is_arriving for match in own),
    )


def _latest(matches: list[Submission]) -> Submission:
    """Return the submission that came last. It has a `problem` if nothing tells which that is."""
    times = [match.receipt.submitted if match.receipt else "" for match in matches]
    last = [match for match, time in zip(matches, times, strict=True) if time == max(times)]
    if len(last) == 1 or len(set(map(_contents, last))) == 1:
        return last[0]
    names = listed([match.path.name for match in last])
    return last[0]._replace(problem=f"{names} differ, and are of the same entrant. Keep only one.")


def _contents(match: Submission) -> frozenset[bytes]:
    """Return the hashes of a submission's files. A download may repeat a team's files for each member."""
    hashes = set()
    for file in (file for path in match.files for file in (path, *path.rglob("*"))):
        if file.is_file() and not file.is_symlink():
            with file.open("rb") as stream:
                hashes.add(hashlib.file_digest(stream, "sha256").digest())
    return frozenset(hashes)


def _spellings(name: str) -> set[str]:
    """Return a name's letters with each word first in turn, since Canvas writes Ann Lee as leeann."""
    words = plain_words(name)
    turns = range(min(len(words), _LONGEST_NAME_IN_WORDS))
    return {"".join(words[first:] + words[:first]) for first in turns}
