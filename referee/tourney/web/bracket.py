"""Gathers what the page shows of a knockout's bracket."""

from collections.abc import Collection
from typing import NamedTuple

from tourney.report.knockout import bracket_of, round_names
from tourney.report.words import figure
from tourney.schedule.knockout import Bracket, Tie
from tourney.store import RunReader
from tourney.store.rulings import void_ids


class Side(NamedTuple):
    """One bot's line in a tie."""

    name: str
    seed: int
    score: str
    goes_on: bool


class ShownTie(NamedTuple):
    """One tie of a knockout, as the page shows it."""

    sides: list[Side]
    ids: list[int]
    """The matches that the tie would have had in any case."""
    later_ids: list[int]
    """The extra matches that the tie had for being level. Showing them gives that away."""
    remark: str


class ShownRound(NamedTuple):
    """One round of a knockout, as the page shows it."""

    name: str
    ties: list[ShownTie]
    """The round's ties. A tie that is not paired yet has no sides."""


class ShownBracket(NamedTuple):
    """A knockout's rounds and its champion, as the page shows them."""

    rounds: list[ShownRound]
    champion: str | None


def shown_bracket(run: RunReader) -> ShownBracket | None:
    """Return the bracket with all its rounds, or None if the run is no knockout."""
    if not (bracket := bracket_of(run)):
        return None
    banned, void = run.catalogue.banned(), void_ids(run.catalogue.rulings)
    rounds = []
    for number, name in enumerate(round_names(bracket)):
        places = 2 ** (bracket.depth - number - 1)
        ties = bracket.rounds[number] if number < len(bracket.rounds) else [Tie((None, None))] * places
        rounds.append(ShownRound(name, [_shown_tie(run, bracket, tie, banned, void) for tie in ties]))
    winner = bracket.rounds[-1][0].winner if len(bracket.rounds) == bracket.depth else None
    return ShownBracket(rounds, None if winner is None or winner in banned else run.config.bots[winner].name)


def ids_by_tie(run: RunReader) -> list[list[int]]:
    """Return the matches of each tie, the final's first. A run that is no knockout has none."""
    rounds = bracket.rounds if (bracket := bracket_of(run)) else []
    return [[result.id for result in tie.results] for ties in reversed(rounds) for tie in ties]


def _shown_tie(
    run: RunReader, bracket: Bracket, tie: Tie, banned: Collection[int], void: Collection[int]
) -> ShownTie:
    sides = [
        Side(
            run.config.bots[bot].name,
            bot + 1,
            figure(bracket.score(tie, bot)) if tie.results else "",
            bot == tie.winner,
        )
        for bot in tie.bots
        if bot is not None
    ]
    ids = [result.id for result in tie.results]
    if out := [run.config.bots[bot].name for bot in tie.present if bot in banned]:
        remark = f"Banned: {', '.join(out)}."
    elif any(id_ in void for id_ in ids):
        remark = "A match was made void after the next round had begun."
    elif len(sides) == 2 and not tie.is_decided:
        remark = "Not decided yet."
    elif len(sides) == 2 and not ids:
        remark = "A walkover."
    elif len(sides) == 2 and bracket.is_level(tie):
        remark = "Level, so the higher seed goes on."
    else:
        remark = ""
    return ShownTie(sides, ids[: bracket.length], ids[bracket.length :], remark)
