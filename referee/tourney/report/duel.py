"""What is said of a duel: while it goes on, at its end, and to programs."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any

from tourney._text import command_line, counted
from tourney.report.progress import Console
from tourney.runner.duel import Duel
from tourney.runner.luck import measurable
from tourney.store import RunReader


class DuelConsole(Console):
    """Its bar shows how near the test is to any verdict."""

    def __init__(self, duel: Duel, *, show_progress: bool = True) -> None:
        super().__init__(show_progress=show_progress)
        self._duel = duel

    def opening(self, run: RunReader, done: int) -> str:
        first, second = (bot.name for bot in run.config.bots[:2])
        return f"Playing {first} against {second} until it is clear, into {run.path}"

    def share_done(self, done: int) -> float:
        evidence = self._duel.test.evidence
        return max(evidence.for_first, evidence.for_second, evidence.for_even, super().share_done(done))

    def describe(self, done: int) -> str:
        score = self._duel.test.evidence.score
        matches = counted(self._duel.matches, "match", "matches")
        return f"{matches}: {percent(score.value)}, between {percent(score.low)} and {percent(score.high)}"


def percent(score: float) -> str:
    """An estimate with the luck taken out can pass 0 or 1, which no true score does."""
    return f"{min(max(score, 0), 1):.1%}"


def duel_summary(duel: Duel, run: RunReader) -> dict[str, Any]:
    score = duel.test.evidence.score
    faults = Counter[int]()
    for count in run.fault_counts():
        faults[count.bot] += count.faults
    return {
        "verdict": duel.test.verdict,
        "matches": duel.matches,
        "score": score.value,
        "score_low": score.low,
        "score_high": score.high,
        "raw_score": duel.raw_total / duel.matches if duel.matches else 0.5,
        "luck_taken_out": bool(duel.takes_luck_out),
        "margin": duel.test.margin,
        "error": duel.test.error,
        "bots": [bot.name for bot in run.config.bots[:2]],
        "faults": [faults[0], faults[1]],
        "run": str(run.path),
        "seed": str(run.config.seed),
        "complete": run.complete,
    }


def verdict_sentence(duel: Duel, run: RunReader) -> str:
    first, second = (bot.name for bot in run.config.bots[:2])
    if duel.neither_plays:
        return f"There is no verdict: all {duel.matches} matches had a fault, of {first} or of {second}."
    if not duel.test.deals:
        return "The duel stopped before a whole deal was played."
    ended = "The cap on matches ran out" if run.complete else "The duel stopped"
    return describe_verdict(duel_summary(duel, run), len(run.config.bots), ended)


def describe_verdict(summary: Mapping[str, Any], seats: int, ended: str) -> str:
    """Put the keys of a duel into one sentence. `ended` says why there is no verdict, if there is none."""
    (first, second), verdict = summary["bots"], summary["verdict"]
    score, low, high, raw = (summary[key] for key in ("score", "score_low", "score_high", "raw_score"))
    if verdict == "second":
        first, second, score, low, high, raw = second, first, 1 - score, 1 - high, 1 - low, 1 - raw
    scores = f"scores {percent(score)}"
    if summary["luck_taken_out"]:
        scores += f" with luck taken out ({raw:.1%} raw)"
    scores += f" over {counted(summary['matches'], 'match', 'matches')}"
    if verdict in ("first", "second") and seats == 2 and max(score, raw) < 0.99:
        scores += f", about {400 * math.log10(score / (1 - score)):+.0f} Elo"
    span = f"between {percent(low)} and {percent(high)}"
    sure = f"{100 * (1 - summary['error']):.12g}% sure that its true score is {span}"
    if verdict == "even":
        margin = f"{100 * summary['margin']:g} points"
        return f"{first} and {second} are even to within {margin}: {first} {scores}, and we are {sure}."
    if verdict == "undecided" and low <= 0 and high >= 1:
        return f"{ended} before a verdict: {first} {scores}, which is too few to tell its true score."
    if verdict == "undecided":
        return f"{ended} before a verdict: {first} {scores}, and we are {sure}."
    return f"{first} is stronger than {second}: it {scores}, and we are {sure}."


def next_step(duel: Duel, run: RunReader) -> str:
    if duel.neither_plays:
        return f"See what goes wrong with: {command_line('tourney', 'log', run.path, 1)}"
    if duel.test.verdict != "undecided":
        weaker = run.config.bots[duel.test.verdict == "first"].name
        lost = ("tourney", "matches", run.path, "--bot", weaker, "--lost")
        if measurable(run):
            return f"See the costliest choices with: {command_line(*lost, '--sort', 'mistake')}"
        return f"See the lost matches with: {command_line(*lost)}"
    more = ["--matches", 2 * run.total] if run.complete else []
    return f"Go on with: {command_line('tourney', 'resume', run.path, *more)}"
