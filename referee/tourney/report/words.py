"""Writes the sentences that describe a run and its tables. Names in them are not yet escaped."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tourney._text import command_line, counted, gist, listed
from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.report.digits import in_digits
from tourney.report.rulings import ruling_line
from tourney.store import FaultCount, RunReader, seed_hash

if TYPE_CHECKING:
    from tourney.engine.review import Mistake
    from tourney.ratings import Estimate
    from tourney.report.leaderboard import Leaderboard

PLAYED_ALIKE = "Every deal was played identically, whichever bot sat where: nothing tells these bots apart."
WITHOUT_SAMPLE = "The game defines no sample(), so these figures also use whatever the mover cannot see."
SHARE_OF_THE_RANGE = "how far the mean points lie on the way from the least to the most that the game allows"
WHY_NOT_COUNTED = {
    "void": "it is void",
    "banned": "an entrant in it is banned",
    "replaced": "a version in it no longer plays",
}
_MOST_NAMED = 3
_MOST_FAULTY_NAMED = 10
_FAULT_VERBS = {
    "crash": "crashes",
    "timeout": "runs out of time",
    "illegal_move": "makes an illegal move",
    "protocol": "breaks the protocol",
    "memory": "runs out of memory",
    "error": "gives up with an error",
    "withdrawn": "has been withdrawn",
}


class Remark(NamedTuple):
    """Something to say under the tables."""

    text: str
    command: str = ""
    """What to run next, ready to paste."""
    is_warning: bool = True


def command_for(reader: RunReader, name: str, *arguments: object) -> str:
    """Return a tourney command on this run, ready to paste."""
    folder = str(reader.path)
    misread = folder == "last" or folder.startswith("-")
    return command_line("tourney", name, f"./{folder}" if misread else folder, *arguments)


def roughly(number: int) -> int:
    """Round up to two significant digits."""
    unit: int = 10 ** max(len(str(number)) - 2, 0)
    return math.ceil(number / unit) * unit


def figure(value: float) -> str:
    """Write a number of any size briefly: "7", "0.1235", "1,234,568", "1e+20"."""
    return f"{value:z,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:z.4g}"


def without_luck(score: "Estimate | None") -> tuple[str, str]:
    """Write a score with the luck taken out, and its range. Where "±" would pass 0 or 100%, give the ends."""
    if score is None:
        return "", ""
    if score.holds_every_score:
        return "too few", ""
    if score.give_or_take > min(score.value, 1 - score.value):
        return f"{score.value:.1%}", f"({math.floor(100 * score.low)}..{math.ceil(100 * score.high)})"
    return f"{score.value:.1%}", f"±{100 * score.give_or_take:.1f}"


def points_disagree(bot: str, other: str, figures: str = "") -> str:
    """Say that the points favour a bot which the wins do not."""
    return (
        f"The points disagree: {bot} gets more of them than {other}, beyond chance{figures}. "
        "To go by them, write `rate: points` in the game entry."
    )


def describe_entry(entry: GameEntry) -> str:
    """Name an entry and its changed options: "loose-four, Pickomino for 4 players (lower_tile: any)"."""
    # A run is listed and rated without its custom game, whose defaults are then unknown.
    game = games.find(entry)
    rules = game.changed_rules(entry.rules) if game else entry.rules
    changed = [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in rules.items()
        if not (game and name == game.seats_option)
    ]
    if (start := entry.start) and (start.positions or start.random_moves):
        number, unit = (
            (len(start.positions), "position") if start.positions else (start.random_moves, "random move")
        )
        changed.append(f"start: {counted(number, unit)}")
    players = f" for {entry.players} players" if not game or len(game.players) > 1 else ""
    name = "" if entry.name == entry.game else f"{entry.name}, "
    return (
        name
        + (game.title if game else entry.game)
        + players
        + (f" ({', '.join(changed)})" if changed else "")
    )


def describe_fault(name: str, kind: str) -> str:
    """Say what a bot did wrong, such as "greedy runs out of time"."""
    return f"{name} {_FAULT_VERBS.get(kind, 'faults')}"


def describe_mistake(mistake: "Mistake", names: Sequence[str]) -> str:
    return (
        f"Move {mistake.move_number} cost {names[mistake.seat]} {mistake.cost:.1%}: "
        f"{mistake.played}. Better: {mistake.better}."
    )


def about_table(leaderboard: "Leaderboard") -> list[str]:
    """Say how far the order can be trusted, and what the figures alone do not show."""
    return [*about_order(leaderboard), *_absences(leaderboard), *_patterns(leaderboard)]


def about_run(reader: RunReader, *, with_rulings: bool = True) -> list[Remark]:
    """Say what else bears on the tables. Faults and an unfinished run have remarks of their own."""
    config = reader.config
    remarks = [Remark(f"{each.name} was left out: {gist(each.reason)}") for each in config.notably_left_out]
    if changed := reader.facts.changed:
        remarks.append(
            Remark(f"The files of {listed(changed)} changed during the run, so the ratings mix versions.")
        )
    incidents = defaultdict(list)
    for incident in reader.incidents():
        incidents[config.bots[incident.bot].name].append(incident.kind)
    remarks += [
        Remark(
            f"{name} had {counted(len(kinds), 'incident')} ({_by_kind(Counter(kinds))}): it failed with "
            "several matches open, which were played again one at a time."
        )
        for name, kinds in incidents.items()
    ]
    if late := [bot.name for bot in config.bots if bot.is_held]:
        remarks.append(Remark(f"Late, and not admitted: {listed(late, _MOST_FAULTY_NAMED)}."))
    if with_rulings:
        remarks += [Remark(ruling_line(ruling), is_warning=False) for ruling in reader.catalogue.rulings]
    if retired := [each.name for each in reader.catalogue.versions if each.retired and each.name not in late]:
        still = "" if reader.catalogue.schedule == "round-robin" else ", with their matches still counted"
        text = f"Retired{still}: {listed(retired, _MOST_FAULTY_NAMED)}."
        remarks.append(Remark(text, is_warning=False))
    if config.policy.bots_are_entries:
        if not config.sandbox:
            remarks.append(
                Remark("This contest ran without the sandbox, so nothing kept its bots from cheating.")
            )
        remarks.append(Remark(about_seed(reader), is_warning=False))
    return remarks


def about_seed(reader: RunReader) -> str:
    """Say what a folder's secret seeds are, or where they are listed."""
    secret = list(filter(reader.is_secret, reader.seeds()))
    if reader.catalogue.is_league:
        runs = counted(len(secret), "run")
        listing = command_for(reader, "ratings", "--format", "json")
        return (
            f"It was played in {runs}, each with a secret seed. `{listing}` has the seeds and their hashes."
        )
    hidden = reader.hides_seed
    return (
        " ".join(
            f"{'The seed' if seed == reader.config.seed else 'A later seed'} is "
            f"{'secret until the run is complete' if hidden else seed}. "
            f"Its SHA-256, as printed at the start, is {seed_hash(seed)}"
            for seed in secret
        )
        or f"The seed is {reader.config.seed}."
    )


def about_batches(league: RunReader) -> list[str]:
    """Return a line for each of a league's batches that has a secret seed, with the seed's hash."""
    lines = []
    for batch in league.batches():
        if batch.seed is None and batch.seed_hash != seed_hash(league.config.seed):
            lines.append(f"Matches from {batch.first_id}: SHA-256 {batch.seed_hash}, seed still secret")
        elif batch.seed is not None and league.is_secret(batch.seed):
            last = batch.first_id + batch.matches - 1
            matches = f"Matches {batch.first_id} to {last}" if batch.matches else "No matches"
            lines.append(f"{matches}: SHA-256 {batch.seed_hash}, seed {batch.seed}")
    later = league.facts.later_seeds if league.catalogue.is_league else []
    return lines + [f"Matches taken over: SHA-256 {seed_hash(each.seed)}, seed {each.seed}" for each in later]


def about_progress(reader: RunReader, has_stopped: bool) -> Remark | None:
    """Say how to finish the run, or give None if it is complete."""
    if reader.complete:
        return None
    stored, total = reader.count(), reader.total
    unchecked = ", some of which may yet be taken back" if stored >= total else ""
    advice = "Finish it with:" if has_stopped else "Unless it is still going, finish it with:"
    return Remark(
        f"This run is incomplete: {stored:,} of {counted(total, 'match', 'matches')}{unchecked}. {advice}",
        command_for(reader, "resume"),
    )


def about_faults(reader: RunReader) -> list[Remark]:
    """Say how often and how each bot faulted, with the command that shows the first time."""
    by_bot: dict[int, list[FaultCount]] = defaultdict(list)
    for count in reader.fault_counts():
        by_bot[count.bot].append(count)
    remarks, not_counted = [], reader.faults_not_counted()
    for bot, counts in by_bot.items():
        kinds: Counter[str] = Counter()
        for count in counts:
            kinds[count.kind] += count.faults
        left_out = sum(not_counted[count.game, bot, count.kind] for count in counts)
        aside = f", {faults_aside(left_out)}" if left_out else ""
        first = reader.result(counts[0].first_id)
        detail = next((fault.detail for fault in first.faults if first.bots[fault.seat] == bot), "")
        remarks.append(
            Remark(
                f"{reader.config.bots[bot].name} had {counted(kinds.total(), 'fault')} ({_by_kind(kinds)})"
                f"{aside}. The first, in match {first.id}: {gist(detail) or counts[0].kind}",
                command_for(reader, "log", first.id),
            )
        )
    return remarks


def faults_aside(faults: int) -> str:
    """Say how many of some faults the tables leave out."""
    return f"{faults:,} in {'a match that does' if faults == 1 else 'matches that do'} not count"


def _by_kind(kinds: Counter[str]) -> str:
    if len(kinds) == 1:
        return next(iter(kinds))
    return ", ".join(f"{kind}: {number:,}" for kind, number in kinds.most_common())


def about_order(leaderboard: "Leaderboard") -> Iterator[str]:
    """Say how far the order of a table can be trusted."""
    ratings, names = leaderboard.ratings, leaderboard.names
    if not ratings.matches:
        yield "No match has been played yet."
        return
    if leaderboard.reached is not None:
        yield "This is a knockout, so ranks go by the round reached, and not by the ratings."
        return
    if len(ratings.groups) > 1:
        groups = "; ".join(listed([names[bot] for bot in group]) for group in ratings.groups)
        yield f"These groups never met, so ratings compare only within each: {groups}."
    if ratings.repeats:
        yield (
            f"Only {ratings.matches - ratings.repeats:,} of the {ratings.matches:,} matches were different, "
            "and the others repeated them. Ratings and ranges hold for the different ones alone."
        )
    yield from _faulty(leaderboard)
    if found := leaderboard.disagreement:
        own, other = (in_digits(each, found.points - found.other_points) for each in found[2:])
        yield points_disagree(names[found.bot], names[found.other], f" ({own} to {other} a match)")
    for twins in leaderboard.twins:
        alike = listed([names[bot] for bot in twins])
        yield f"{alike} are identical entries, so any gap between them is chance."
    gaps = [gap for gap in ratings.gaps if not leaderboard.are_twins(gap.upper, gap.lower)]
    close = [f"{names[gap.upper]} over {names[gap.lower]}" for gap in gaps if gap.state == "open"]
    even = [f"{names[gap.upper]} with {names[gap.lower]}" for gap in ratings.gaps if gap.state == "even"]
    if leaderboard.played_identically:
        yield PLAYED_ALIKE
    elif ratings.identical and close and not leaderboard.settled_without_luck:
        yield "The order is not settled: on every deal, each seat placed the same whichever bot sat in it."
    elif ratings.settled and ratings.gaps:
        yield "The order is settled: each bot is shown to be better than the next."
    elif close:
        pairs = listed(close, _MOST_NAMED)
        yield f"The order is not settled: {pairs} could be chance.{_outlook(leaderboard)}"
    elif even:
        yield f"The order is settled except where bots are even: {listed(even, _MOST_NAMED)}."
    elif ratings.failing and ratings.gaps and len(ratings.groups) == 1:
        yield "Every other bot is shown to be better than the next."


def _faulty(leaderboard: "Leaderboard") -> Iterator[str]:
    ratings, names = leaderboard.ratings, leaderboard.names
    if ratings.broken:
        broken = listed([names[bot] for bot in ratings.broken], _MOST_FAULTY_NAMED)
        yield (
            f"There is no order between {broken}: each faulted, and never finished a match. "
            "Their results against each other count as ties."
        )
    if len(ratings.failing) > len(ratings.broken):
        failing = listed([names[bot] for bot in ratings.failing], _MOST_FAULTY_NAMED)
        yield (
            f"No order between {failing} counts as settled: each faulted in more matches than it finished, "
            "so it may show only which broke first."
        )


def _outlook(leaderboard: "Leaderboard") -> str:
    """Say what would settle a run's order. A league chooses its matches, so it cannot be foretold there."""
    if leaderboard.ratings.anchor is not None:
        return ""
    if any(gap.has_run_out for gap in leaderboard.ratings.gaps if gap.state == "open"):
        return " More matches would only repeat these: a longer `start` gives more openings."
    if leaderboard.settled_without_luck:
        return " With the luck taken out it is settled: see `tourney ratings RUN --method adjusted`."
    if (more := leaderboard.ratings.matches_to_settle) is None:
        return " There is no telling how many more matches would settle it: some bots may be equal."
    return f" About {counted(roughly(more), 'more match', 'more matches')} would settle it."


def _absences(leaderboard: "Leaderboard") -> Iterator[str]:
    if leaderboard.lacking:
        yield f"The round robin still lacks {counted(leaderboard.lacking, 'match', 'matches')}."
    if (
        leaderboard.ratings.anchor is not None
        and len(leaderboard.results.entrants) < leaderboard.entry.players
    ):
        yield f"There are too few bots for a table of {leaderboard.entry.players}."
    for bot in leaderboard.skipping:
        yield f"{leaderboard.names[bot]} skips this game."
    shown = {*leaderboard.results.entrants, *(row.bot for row in leaderboard.ratings.rows)}
    for bot, after in leaderboard.withdrawn.items():
        if bot in shown:
            yield (
                f"{leaderboard.names[bot]} was withdrawn after match {after}, for too many faults in a row; "
                "its later matches are forfeits."
            )
    if leaderboard.ratings.matches and leaderboard.ratings.unplayed:
        unplayed = listed([leaderboard.names[bot] for bot in leaderboard.ratings.unplayed])
        yield f"No match yet for {unplayed}{', so not ranked yet' if leaderboard.ratings.graded else ''}."
    if uncounted := len(leaderboard.ids) - leaderboard.ratings.matches:
        yield f"Not counted: {counted(uncounted, 'match', 'matches')} of replaced or retired versions."
    if leaderboard.ratings.predicted:
        what = (
            "points are what the results" if leaderboard.ratings.by_points else "a score is what the ratings"
        )
        yield f"Opponents differed, so {what} predict against the whole field."


def _patterns(leaderboard: "Leaderboard") -> Iterator[str]:
    ratings = leaderboard.ratings
    for ring in ratings.cycles[:_MOST_NAMED]:
        first, *others = (leaderboard.names[bot] for bot in (*ring, ring[0]))
        yield f"No one order fits the results: {first} beats {', which beats '.join(others)}."
    if (seat := ratings.first_seat) and not ratings.by_points:
        verdict = (
            "an advantage" if seat.low > 0.5 else "a handicap" if seat.high < 0.5 else "no clear advantage"
        )
        span = f"{seat.low:.1%} to {seat.high:.1%}"
        yield f"The first seat scores {seat.value:.1%} ({span}): {verdict}."
    if ratings.method == "adjusted" and ratings.by_points:
        yield "No luck is taken out of points."
    elif ratings.method == "adjusted" and ratings.matches and not leaderboard.with_luck:
        yield "No luck is taken out, as it was not measured. That needs a game with a value function."
    if 0 < leaderboard.with_luck < ratings.matches:
        yield f"Luck is taken out of only {leaderboard.with_luck:,} of the {ratings.matches:,} matches."
