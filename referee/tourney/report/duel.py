"""Describes a duel: its progress, its verdict in words, and its verdict as JSON."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from tourney._text import command_line, counted
from tourney.intake.positions import starter_of
from tourney.model import Start
from tourney.ratings import Estimate, Verdict
from tourney.report.digits import in_digits
from tourney.report.progress import Console
from tourney.report.words import PLAYED_ALIKE, points_disagree
from tourney.runner.duel import Duel
from tourney.runner.luck import measurable
from tourney.store import RunReader


class DuelConsole(Console):
    """Shows a duel's progress. The bar shows how near it is to any verdict."""

    def __init__(self, duel: Duel, *, show_progress: bool = True) -> None:
        super().__init__(show_progress=show_progress)
        self._duel = duel
        self._said_alike = False

    def opening(self, run: RunReader, done: int) -> str:
        first, second = _duellists(run)
        return f"Playing {first} against {second} until it is clear, into {run.path}"

    def progress(self, done: int) -> None:
        if not self._said_alike and self._duel.comparison.seem_identical:
            self._said_alike = True
            self.status("So far the two have played every deal identically. A rare difference may yet show.")
        super().progress(done)

    def share_done(self, done: int) -> float:
        return max(self._duel.comparison.progress, super().share_done(done))

    def describe(self, done: int) -> str:
        return describe_progress(self._duel.verdict)


def percent(score: float) -> str:
    """Write a score as a percentage. A stored verdict's can lie beyond 0 or 1, and is clipped."""
    return f"{min(max(score, 0), 1):.1%}"


def describe_progress(verdict: Verdict) -> str:
    """Return a progress line's words for a comparison."""
    matches = counted(verdict.matches, "match", "matches")
    alike = ", all played alike" if verdict.identical else ""
    if lead := _lead(verdict):
        return "{}{}: a lead of {} points, between {} and {}".format(matches, alike, *_written(lead, *lead))
    low, high = percent(verdict.score_low), percent(verdict.score_high)
    return f"{matches}{alike}: {percent(verdict.score)}, between {low} and {high}"


def verdict_json(verdict: Verdict, bots: Sequence[str], run: RunReader, complete: bool) -> dict[str, Any]:
    """Return the keys of `duel --format json`, which a league's trials and a tuning have too."""
    seed = None if run.public_seed is None else str(run.public_seed)
    return asdict(verdict) | {"bots": list(bots), "run": str(run.path), "seed": seed, "complete": complete}


def duel_summary(duel: Duel, run: RunReader) -> dict[str, Any]:
    return verdict_json(duel.verdict, _duellists(run), run, run.complete)


def verdict_sentence(duel: Duel, run: RunReader) -> str:
    if not duel.verdict.matches:
        return "The duel stopped before a whole deal was played."
    ended = "The cap on matches ran out" if run.complete else "The duel stopped"
    return describe_verdict(duel.verdict, _duellists(run), len(run.config.bots), ended)


def describe_verdict(verdict: Verdict, bots: Sequence[str], seats: int, ended: str) -> str:
    """Put a verdict on two bots into words. `ended` says why it is undecided, if it is."""
    sentence = _describe_finding(verdict, bots, seats, ended)
    if verdict.points_favour:
        sentence += " " + points_disagree(*(bots if verdict.points_favour == "first" else bots[::-1]))
    return sentence


def _describe_finding(verdict: Verdict, bots: Sequence[str], seats: int, ended: str) -> str:
    first, second = bots
    if verdict.neither_plays:
        return f"There is no verdict: both {first} and {second} fault, and neither finishes a match."
    if verdict.only_repeats:
        return (
            f"There is no verdict: only {verdict.matches:,} of the {verdict.matches + verdict.repeats:,} "
            f"matches were different, and the others repeated them. {first} "
            f"{describe_result(verdict, second)} in those, which holds for them alone."
        ) + (f" {PLAYED_ALIKE}" if verdict.identical else "")
    if verdict.verdict == "second":
        first, second, verdict = second, first, _mirrored(verdict)
    score = verdict.score
    scores, lead = describe_result(verdict, second), _lead(verdict)
    if verdict.repeats:
        scores += f" over {verdict.matches:,} different matches, not counting {verdict.repeats:,} repeats"
    else:
        scores += f" over {counted(verdict.matches, 'match', 'matches')}"
    if verdict.verdict == "first":
        if seats == 2 and not lead and max(score, verdict.raw_score) < 0.99:
            scores += f", about {400 * math.log10(score / (1 - score)):+.0f} Elo"
        return f"{first} is stronger than {second}: it {scores}, {describe_range(verdict)}."
    opening = f"{ended} before a verdict"
    if verdict.verdict == "even":
        margin = f"{100 * verdict.margin:g} points"
        if lead and verdict.lead_margin:
            margin = f"{in_digits(verdict.lead_margin, verdict.lead_margin)} points a match"
        opening = f"{first} and {second} are even to within {margin}"
    alike = f" {PLAYED_ALIKE}" if verdict.identical else ""
    return f"{opening}: {first} {scores}, {describe_range(verdict)}.{alike}"


def describe_result(verdict: Verdict, second: str) -> str:
    """Return the phrase that says what the first bot got, such as "scores 54.0%"."""
    if (lead := _lead(verdict)) and verdict.points is not None:
        own, other = _written(lead, verdict.points, verdict.points - lead.value)
        return f"gets {own} points a match to {other} for {second}"
    luck = f" with luck taken out ({verdict.raw_score:.1%} raw)" if verdict.luck_taken_out else ""
    return f"scores {percent(verdict.score)}{luck}"


def describe_range(verdict: Verdict) -> str:
    """Return the clause that says where the first bot's true score or lead lies."""
    sure = f"and we are {100 * (1 - verdict.error):.12g}% sure that its true"
    if lead := _lead(verdict):
        return "{} lead is between {} and {}".format(sure, *_written(lead, lead.low, lead.high))
    if Estimate(verdict.score, verdict.score_low, verdict.score_high).holds_every_score:
        return "which is too few to tell its true score"
    span = f"between {percent(verdict.score_low)} and {percent(verdict.score_high)}"
    return f"{sure} score is {span}"


def _lead(verdict: Verdict) -> Estimate | None:
    """Return the first bot's lead in points, if the verdict goes by them."""
    if verdict.lead is None or verdict.lead_low is None or verdict.lead_high is None:
        return None
    return Estimate(verdict.lead, verdict.lead_low, verdict.lead_high)


def _written(lead: Estimate, *points: float) -> list[str]:
    return [in_digits(each, (lead.high - lead.low) / 4) for each in points]


def _mirrored(verdict: Verdict) -> Verdict:
    """Return a verdict for the second bot as that bot sees it. The interval of its points is not known."""
    if (lead := _lead(verdict)) and verdict.points is not None:
        verdict = replace(verdict, points=verdict.points - lead.value, points_low=None, points_high=None)
        verdict = replace(verdict, lead=-lead.value, lead_low=-lead.high, lead_high=-lead.low)
    return replace(
        verdict,
        verdict="first",
        score=1 - verdict.score,
        score_low=1 - verdict.score_high,
        score_high=1 - verdict.score_low,
        raw_score=1 - verdict.raw_score,
    )


def _duellists(run: RunReader) -> list[str]:
    return [bot.name for bot in run.config.bots[:2]]


def next_step(duel: Duel, run: RunReader) -> str:
    """Return the command to run next, with a few words on why."""
    only_faults = duel.verdict.verdict == "undecided" and 0 < duel.verdict.matches <= sum(duel.verdict.faults)
    if duel.verdict.neither_plays or only_faults:
        return f"See what goes wrong with: {command_line('tourney', 'log', run.path, 1)}"
    if duel.verdict.only_repeats:
        entry = run.config.games[0]
        moves = (entry.start or Start()).random_moves + 2
        if not starter_of(entry).can_open_with(moves):
            return f"See the matches with: {command_line('tourney', 'matches', run.path)}"
        return f"For more openings, duel again with: {command_line('--start', f'{{random_moves: {moves}}}')}"
    if duel.verdict.verdict != "undecided":
        weaker = run.config.bots[duel.verdict.verdict == "first"].name
        lost = ("tourney", "matches", run.path, "--bot", weaker, "--lost")
        if measurable(run):
            return f"See the costliest choices with: {command_line(*lost, '--sort', 'mistake')}"
        return f"See the lost matches with: {command_line(*lost)}"
    more = ["--matches", 2 * run.total] if run.complete else []
    return f"Go on with: {command_line('tourney', 'resume', run.path, *more)}"
