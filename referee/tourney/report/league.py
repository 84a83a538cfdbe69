"""What is said of a league's versions and trials, to people and to programs."""

from collections.abc import Callable
from dataclasses import asdict
from time import monotonic
from typing import Any

from tourney._text import command_line, counted, listed
from tourney.botfiles.changes import changed_files, changed_settings
from tourney.botfiles.copies import Copies
from tourney.ratings import DEFAULT_ERROR
from tourney.report.duel import describe_verdict, percent
from tourney.report.leaderboard import Leaderboard
from tourney.report.progress import Console
from tourney.store import RunReader, seed_hash
from tourney.store.catalogue import Outcome, Trial

Row = dict[str, Any]


class LeagueConsole(Console):
    """It shows the runs that one command plays as one stretch of play."""

    def __init__(self, league: RunReader) -> None:
        super().__init__()
        self._league = league
        self._first_count = league.count()
        self._playing = False
        self._seconds: float | None = None
        self._latest: Callable[[], tuple[Trial, Outcome] | None] = lambda: None

    def follow(self, seconds: float | None, latest: Callable[[], tuple[Trial, Outcome] | None]) -> None:
        """The bar fills over `seconds`, and `latest` gives the trial that is being played, if any."""
        self._seconds, self._latest = seconds, latest

    def started(self, run: RunReader, done: int) -> None:
        if not self._playing:
            self._playing, self._began, self._first_count = True, monotonic(), self._league.count()
            self.status(self.opening(run, done))
        if run.config.contest:
            matches = f"the matches from {self._league.count() + 1} on"
            self._say(f"SHA-256 of the secret seed of {matches}: {seed_hash(run.config.seed)}")

    def opening(self, run: RunReader, done: int) -> str:
        if (latest := self._latest()) and self._league.league and self._league.league.schedule == "adaptive":
            new, old = (self._league.config.bots[bot].name for bot in (latest[0].new, latest[0].old))
            return f"Playing {new} against {old} until it is clear, into {self._league.path}"
        return f"Playing into {self._league.path}"

    def share_done(self, done: int) -> float:
        return (monotonic() - self._began) / self._seconds if self._seconds else 0.0

    def describe(self, done: int) -> str:
        text = counted(self._league.count() - self._first_count + done, "match", "matches")
        if (latest := self._latest()) and latest[1].matches:
            trial, outcome = latest
            low, high = percent(outcome.score_low), percent(outcome.score_high)
            text += f": {self._league.config.bots[trial.new].name} scores between {low} and {high}"
        return text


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
    assert league.league
    name = league.config.bots[version].name
    earlier = [
        index
        for index in league.league.of_entrant(league.league.versions[version].entrant)
        if index < version
    ]
    if earlier and (found := changes(league, earlier[-1], version)):
        return f"Added {name}. Since {league.config.bots[earlier[-1]].name}: {'; '.join(found)}."
    return f"Added {name}."


def known_sentence(league: RunReader, index: int) -> str:
    """Say that a bot is a version that the league has, and what keeps that from playing."""
    assert league.league
    catalogue, version = league.league, league.league.versions[index]
    sentence = f"This is {version.name}, unchanged, so nothing was added."
    if version.retired:
        undo = command_line("tourney", "league", "retire", league.path, version.name, "--undo")
        return f"{sentence} It is retired; bring it back with: {undo}"
    later = [catalogue.versions[other] for other in catalogue.of_entrant(version.entrant) if other > index]
    in_the_way = [each.name for each in later if not each.retired]
    if in_the_way and catalogue.only_newest_play(league.config):
        return f"{sentence} For it to play again, retire {listed(in_the_way)}."
    return sentence


def trial_summary(league: RunReader, trial: Trial, outcome: Outcome) -> Row:
    """Return the keys of a duel, and those that name the two versions and the game entry."""
    new, old = (league.config.bots[bot].name for bot in (trial.new, trial.old))
    return {
        "bot": new,
        "against": old,
        "game": league.config.games[trial.game].name,
        **_duel_keys(league, outcome),
        "margin": trial.margin,
        "error": trial.error,
        "bots": [new, old],
        "complete": trial.outcome is not None,
    }


def no_trial_summary(league: RunReader, version: int, margin: float) -> Row:
    """Return the keys of `trial_summary` for a version that had nobody to be compared with."""
    name = league.config.bots[version].name
    keys = {"bot": name, "against": None, "game": None, **_duel_keys(league, Outcome())}
    return keys | {"margin": margin, "error": DEFAULT_ERROR, "bots": [name], "complete": False}


def trial_sentence(league: RunReader, trial: Trial, outcome: Outcome) -> str:
    summary, entry = trial_summary(league, trial, outcome), league.config.games[trial.game]
    new, old = summary["bots"]
    if outcome.neither_plays:
        sentence = f"There is no verdict: both {new} and {old} fault, and neither finishes a match."
    elif not outcome.matches:
        sentence = f"{new} has not yet played against {old}."
    else:
        ended = f"The matches against {old} ran out" if trial.outcome else f"Play against {old} stopped"
        sentence = describe_verdict(summary, entry.players, ended)
    return f"{entry.name}: {sentence}" if len(league.config.games) > 1 else sentence


def place_sentence(leaderboard: Leaderboard, version: int) -> str | None:
    """Say where a version stands, if it has played."""
    standings, names = leaderboard.ratings.standings, leaderboard.names
    for row in standings:
        if row.bot == version:
            above = [f"below {names[other.bot]}" for other in standings if other.rank < row.rank][-1:]
            below = [f"above {names[other.bot]}" for other in standings if other.rank > row.rank][:1]
            figures = f"{row.mu:z.1f} ({row.mu_low:z.1f}..{row.mu_high:z.1f})"
            place = f"number {row.rank} of {len(standings)} in {leaderboard.entry.name}"
            neighbours = f", {' and '.join(above + below)}" if above or below else ""
            return f"{names[version]} is rated {figures}: {place}{neighbours}."
    return None


def _duel_keys(league: RunReader, outcome: Outcome) -> Row:
    keys = asdict(outcome) | {"faults": list(outcome.faults), "run": str(league.path)}
    del keys["neither_plays"]
    return keys | {"seed": None if league.public_seed is None else str(league.public_seed)}
