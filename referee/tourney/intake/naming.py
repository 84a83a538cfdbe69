"""Gives each submission a name that no other bot has, and lets a league's entrants keep theirs."""

from collections import Counter
from collections.abc import Collection, Mapping

from tourney.config.names import first_free, folded
from tourney.intake.submissions import Submission


def names_for(
    matches: Mapping[int, Submission], given: Collection[str], entrants: Mapping[str, str]
) -> dict[int, str]:
    """Give a unique name to each submission that a pattern matched.

    `given` are the folded names in the config and its roster. `entrants` are a league's names, by sender.
    """
    names = {index: match.entrant for index, match in matches.items() if match.entrant}
    taken = set(given)
    absent = sorted(entrants.keys() - {match.sender for match in matches.values()})
    for index, match in matches.items():
        senders = [match.sender, *(sender for sender in absent if _is_respelt(sender, match))]
        name = next((entrants[sender] for sender in senders if sender in entrants), None)
        if name and index not in names and folded(name) not in taken and _may_keep(match, name):
            names[index] = name
            taken.add(folded(name))
    # A student who is missing from a later download must not lose grade and private page to a namesake.
    reserved = {folded(name) for sender, name in entrants.items() if has_id(sender)}
    # A stray file comes last, so that bob.pdf does not cost bob.py its name.
    for strays in (False, True):
        rest = {
            index: match
            for index, match in matches.items()
            if index not in names and match.is_stray == strays
        }
        claims = Counter(
            (length, folded(name)) for match in rest.values() for length, name in enumerate(match.names)
        )
        for index, match in rest.items():
            # A name that two entries claim goes to neither, so that none can take another's.
            own = [name for length, name in enumerate(match.names) if claims[length, folded(name)] == 1]
            names[index] = first_free(
                own or match.names[1:2], taken | reserved if has_id(match.sender) else taken
            )
            taken.add(folded(names[index]))
    return names


def has_id(sender: str) -> bool:
    """Tell whether a sender is known by a platform's id, and not only by a file."""
    return "/" not in sender


def _is_respelt(earlier: str, match: Submission) -> bool:
    """Tell whether a league's earlier sender is this one, whose file name was then read in another way."""
    if not (match.receipt and has_id(match.sender)):
        return False
    # A download may be decoded in another code page, and Canvas's team_7_10600_ may be read as "team 7".
    is_foreign = not (earlier.isascii() or match.sender.isascii())
    has_same_id = match.receipt.id and earlier.endswith(f" {match.receipt.id}")
    has_same_start = has_id(earlier) and match.path.name.startswith(f"{earlier.replace(' ', '_')}_")
    return earlier == match.names[2] or bool(is_foreign and has_same_id) or has_same_start


def _may_keep(match: Submission, name: str) -> bool:
    """Tell whether an entrant keeps its name, and with it its matches and its private page.

    A file that came while the one that it replaces was still there gets the plain name once that has gone.
    """
    return has_id(match.sender) or (folded(name) == folded(match.names[0]) and not match.is_stray)
