"""Describes a league's versions and trials, in words and as JSON."""

from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

from tourney._text import command_line, counted
from tourney.botfiles.changes import changed_files, changed_settings
from tourney.botfiles.copies import Copies
from tourney.model import Verdict
from tourney.ratings import Comparison
from tourney.ratings.scores import clear_deviate
from tourney.report.duel import describe_progress, describe_verdict, verdict_json
from tourney.report.leaderboard import Leaderboard, game_results
from tourney.report.progress import Console
from tourney.store import RunReader
from tourney.store.catalogue import Trial

Row = dict[str, Any]


class LeagueConsole(Console):
    """Shows the runs that one command plays as one stretch of play."""

    def __init__(self, league: RunReader) -> None:
        super().__init__()
        self._league = league
        self._first_count = league.count()
        self._playing = False
        self._seconds: float | None = None
        self._latest: Callable[[], tuple[Trial, Verdict] | None] = lambda: None

    def follow(self, seconds: float | None, latest: Callable[[], tuple[Trial, Verdict] | None]) -> None:
        """Set what the bar shows: it fills over `seconds`, and `latest` gives the trial in play, if any."""
        self._seconds, self._latest = seconds, latest

    def started(self, run: RunReader, done: int) -> None:
        if not self._playing:
            self._playing, self._began, self._first_count = True, monotonic(), self._league.count()
            self.status(self.opening(run, done))
        if run.config.policy.secret_seed:
            matches = f"the matches from {self._league.count() + 1} on"
            self._say(f"SHA-256 of the secret seed of {matches}: {run.batches()[-1].seed_hash}")

    def opening(self, run: RunReader, done: int) -> str:
        if (latest := self._latest()) and self._league.catalogue.schedule == "adaptive":
            new, old = _names(self._league, latest[0])
            return f"Playing {new} against {old} until it is clear, into {self._league.path}"
        return f"Playing into {self._league.path}"

    def share_done(self, done: int) -> float:
        return (monotonic() - self._began) / self._seconds if self._seconds else 0.0

    def describe(self, done: int) -> str:
        if (latest := self._latest()) and latest[1].matches:
            trial, verdict = latest
            new, old = _names(self._league, trial)
            return f"{new} against {old}, {describe_progress(verdict)}"
        return counted(done - self._first_count, "match", "matches")


def changes(league: RunReader, old: int, new: int) -> list[str]:
    """Return phrases for what differs between two versions, such as "bot.py changed"."""
    before, after = league.config.bots[old], league.config.bots[new]
    if before.house and before.house == after.house and not changed_settings(before, after):
        return ["its weights changed"]
    copies = Copies(league.path, league.config)
    files = copies.hashes(before), copies.hashes(after)
    if files[0] is None or files[1] is None:
        return changed_settings(before, after)
    return changed_files(files[0], files[1]) + changed_settings(before, after)


def added_sentence(league: RunReader, version: int) -> str:
    name = league.config.bots[version].name
    earlier = [
        index
        for index in league.catalogue.of_entrant(league.catalogue.versions[version].entrant)
        if index < version
    ]
    if earlier and (found := changes(league, max(earlier), version)):
        return f"Added {name}. Since {league.config.bots[max(earlier)].name}: {'; '.join(found)}."
    return f"Added {name}."


def known_sentence(league: RunReader, index: int) -> str:
    """Say that a bot is a version that the league has, and what keeps that from playing."""
    catalogue, version = league.catalogue, league.catalogue.versions[index]
    sentence = f"This is {version.name}, unchanged, so nothing was added."
    if version.retired:
        undo = command_line("tourney", "league", "retire", league.path, version.name, "--undo")
        return f"{sentence} It is retired; bring it back with: {undo}"
    if catalogue.only_newest_play(league.config) and len(catalogue.of_entrant(version.entrant)) > 1:
        return f"{sentence} It is the version that plays."
    return sentence


def progress_of(league: RunReader, trial: Trial) -> tuple[Verdict, int]:
    """Return what a trial has shown so far, and how many matches the new version has played for it."""
    results = game_results(league, trial.game, league.columns(trial.game, trial.first_id))
    comparison = Comparison(trial.new, trial.old, trial.margin, trial.error, points=results.point_range)
    comparison.add(results)
    return comparison.verdict, int((results.bots == trial.new).sum())


def trial_summary(league: RunReader, trial: Trial, verdict: Verdict) -> Row:
    """Return the keys of a duel, and those that name the two versions and the game entry."""
    new, old = _names(league, trial)
    keys = verdict_json(verdict, [new, old], league, complete=trial.outcome is not None)
    return {"bot": new, "against": old, "game": league.config.games[trial.game].name, **keys}


def no_trial_summary(league: RunReader, version: int, margin: float) -> Row:
    """Return the keys of `trial_summary` for a version that had nobody to be compared with."""
    name = league.config.bots[version].name
    keys = verdict_json(Verdict(margin=margin), [name], league, complete=False)
    return {"bot": name, "against": None, "game": None, **keys}


def trial_sentence(league: RunReader, trial: Trial, verdict: Verdict, *, may_go_on: bool = False) -> str:
    """Put a trial's verdict into words. With `may_go_on`, an open trial is not said to have stopped."""
    entry, (new, old) = league.config.games[trial.game], _names(league, trial)
    if verdict.matches or verdict.neither_plays:
        still_open = "So far," if may_go_on else f"Play against {old} stopped"
        ended = f"The matches against {old} ran out" if trial.outcome else still_open
        sentence = describe_verdict(verdict, (new, old), entry.players, ended)
    else:
        sentence = f"{new} has not yet played against {old}."
    return f"{entry.name}: {sentence}" if len(league.config.games) > 1 else sentence


def place_sentence(leaderboard: Leaderboard, version: int) -> str | None:
    """Say where a version stands, if it has a rank."""
    ranked, names = [row for row in leaderboard.ratings.rows if row.rank], leaderboard.names
    own = next((row for row in ranked if row.bot == version), None)
    if own is None or own.rank is None:
        return None
    above = [f"below {names[row.bot]}" for row in ranked if row.rank and row.rank < own.rank][-1:]
    below = [f"above {names[row.bot]}" for row in ranked if row.rank and row.rank > own.rank][:1]
    figures = f"is rated {own.mu:z.1f} ({own.mu_low:z.1f}..{own.mu_high:z.1f})"
    if own.points:
        figures = "gets {} points a match ({}..{})".format(*map(leaderboard.in_digits, own.points))
    place = f"number {own.rank} of {len(ranked)} in {leaderboard.entry.name}"
    neighbours = f", {' and '.join(above + below)}" if above or below else ""
    sentence = f"{names[version]} {figures}: {place}{neighbours}."
    return " ".join([sentence, *_beaten_from_below(leaderboard, version)])


def _beaten_from_below(leaderboard: Leaderboard, version: int) -> Iterator[str]:
    """Name the bots that stand below a version, and yet beat it beyond chance."""
    order = [row.bot for row in leaderboard.ratings.rows]
    lower = set(order[order.index(version) + 1 :])
    meetings = [
        met for met in leaderboard.ratings.head_to_head if met.bot == version and met.opponent in lower
    ]
    for met in meetings:
        if met.z < -clear_deviate(len(meetings)):
            matches = counted(met.wins + met.ties + met.losses, "match", "matches")
            name = leaderboard.names[met.opponent]
            got = f"scores {met.score.value:.0%}"
            if met.points is not None:
                got = f"gets {leaderboard.in_digits(met.points)} points a match"
            yield f"But {name} beats it: it {got} over their {matches}."


def _names(league: RunReader, trial: Trial) -> tuple[str, str]:
    return league.config.bots[trial.new].name, league.config.bots[trial.old].name
