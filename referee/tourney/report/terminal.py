"""Lays out the tables and remarks that end a run, and that `tourney ratings` prints."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from tourney._text import command_line, counted, listed, printable
from tourney.ratings import Gap, HeadToHead, Method, Rating
from tourney.report import layout, words
from tourney.report.leaderboard import Leaderboard, LuckById, leaderboards
from tourney.store import RunReader

_MOST_IN_HEAD_TO_HEAD = 10
_NO_LUCK = "no luck: the score with luck taken out, and its 95% range in points"
_METHOD_TITLES = {
    "trueskill": "TrueSkill",
    "adjusted": "TrueSkill with luck taken out",
    "online": "TrueSkill in match order",
    "bradley-terry": "Bradley-Terry",
}


def show_run(
    reader: RunReader,
    method: Method | None = None,
    luck: LuckById | None = None,
    *,
    has_stopped: bool = False,
) -> None:
    layout.show(_run_lines(reader, leaderboards(reader, method, luck), layout.screen_width(), has_stopped))


def _run_lines(
    reader: RunReader, rated: Sequence[Leaderboard], width: int, has_stopped: bool
) -> Iterator[str]:
    for leaderboard in rated:
        yield from table_lines(leaderboard, width)
        yield ""
    if played := [leaderboard for leaderboard in rated if leaderboard.ratings.matches]:
        yield from layout.paragraph(_legend(played), width, dim=True)
        yield ""
    yield from _remarks(words.about_faults(reader), width, fg="yellow")
    yield from _remarks(words.about_run(reader), width)
    if played:
        yield from _further(reader, played, width)
    if unfinished := words.about_progress(reader, has_stopped):
        yield from [""] if played else []
        yield from layout.paragraph(unfinished.text, width, fg="yellow")
        yield layout.command(unfinished.command)


def table_lines(leaderboard: Leaderboard, width: int, *, head_to_head: bool = True) -> Iterator[str]:
    """Yield the lines of one game entry: its heading, ratings, remarks and head-to-head."""
    entry, ratings = leaderboard.entry, leaderboard.ratings
    heading = f"{words.describe_entry(entry)}: {counted(ratings.matches, 'match', 'matches')}"
    columns = _columns(leaderboard)
    if len(ratings.rows) > entry.players and "matches" not in columns:
        heading += f" ({ratings.rows[0].matches:,} each)"
    yield from layout.paragraph(heading, width, bold=True)
    yield ""
    if ratings.rows:
        cells = [[cell(row) for cell in columns.values()] for row in ratings.rows]
        yield from layout.grid(list(columns), cells, width)
        yield ""
    for sentence in words.about_table(leaderboard):
        yield from layout.paragraph(sentence, width)
    if head_to_head:
        yield from _head_to_head(leaderboard, width)


def _columns(leaderboard: Leaderboard) -> dict[str, Callable[[Rating], str]]:
    rows, elo = leaderboard.ratings.rows, leaderboard.ratings.method == "bradley-terry"
    anchor = leaderboard.ratings.anchor
    narrowest = min((row.mu_high - row.mu_low for row in rows if row.mu_high > row.mu_low), default=1)
    digits = int(narrowest < 5) if elo else 1 + (narrowest < 0.5) + (narrowest < 0.05)
    by_points = leaderboard.ratings.by_points

    def written(value: float) -> str:
        return leaderboard.in_digits(value) if by_points else f"{value:z.{digits}f}"

    def span(row: Rating) -> str:
        is_held = row.bot == anchor and not by_points
        return "anchor" if is_held else f"{written(row.strength.low)}..{written(row.strength.high)}"

    columns: dict[str, Callable[[Rating], str]] = {
        "#": lambda row: str(row.rank or ""),
        "bot": lambda row: leaderboard.names[row.bot],
        "points" if by_points else "Elo" if elo else "mu": lambda row: written(row.strength.value),
        "95% range": span,
        "score": lambda row: f"{row.score.value:.1%}",
        "no luck": lambda row: "".join(words.without_luck(row.adjusted_score)),
        "matches": lambda row: f"{row.matches:,}",
        "wins": lambda row: f"{row.wins:,}",
        "faults": lambda row: f"{leaderboard.faults[row.bot]:,}",
        "ms/move": lambda row: _milliseconds(leaderboard.thinking_ms.get(row.bot)),
        ">next": lambda row: _chance(row.gap),
    }
    if by_points or not leaderboard.with_luck:
        del columns["no luck"]
    if len({row.matches for row in rows}) == 1:
        del columns["matches"]
    return columns


def _milliseconds(time: float | None) -> str:
    return "" if time is None else f"{time:,.{(time < 100) + (time < 10) + (time < 0.1)}f}"


def _chance(gap: Gap | None) -> str:
    """Write the chance that the upper bot is better, never rounded to a certainty."""
    if gap is None:
        return ""
    if gap.state == "even":
        return "even"
    chance = gap.chance
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def _head_to_head(leaderboard: Leaderboard, width: int) -> Iterator[str]:
    everyone, names = leaderboard.ratings.rows, leaderboard.names
    meetings = {(meeting.bot, meeting.opponent): meeting for meeting in leaderboard.ratings.head_to_head}
    bots = [row.bot for row in everyone[:_MOST_IN_HEAD_TO_HEAD]]
    if len(bots) == 2 and not leaderboard.ratings.broken and (met := meetings.get((bots[0], bots[1]))):
        tally = [counted(met.wins, "win"), counted(met.ties, "tie"), counted(met.losses, "loss", "losses")]
        yield from layout.paragraph(
            f"Head to head, {names[met.bot]} has {listed(tally)} against {names[met.opponent]}.", width
        )
    if len(bots) <= 2:
        return
    labels = leaderboard.labels

    def cell(met: HeadToHead) -> str:
        return f"{met.score.value:.0%}" if met.points is None else leaderboard.in_digits(met.points)

    rows = [
        [
            labels[place],
            names[bot],
            *(cell(m) if (m := meetings.get((bot, b))) else "-" for b in bots),
        ]
        for place, bot in enumerate(bots)
    ]
    sizes = [layout.cells(printable(names[bot])) for bot in bots]
    names_fit = 4 + max(sizes) + sum(max(size, 4) + 2 for size in sizes) <= width
    opponents = [name if names_fit else place for place, name, *_ in rows]
    shown = "points" if leaderboard.ratings.by_points else "score"
    caption = f"Head to head, each row's {shown} against each column"
    if len(bots) < len(everyone):
        caption += f", for the top {len(bots)} (--format json has every pair)"
    yield ""
    yield from layout.paragraph(f"{caption}:", width)
    yield from layout.grid(["", "bot", *opponents], rows, width)


def _legend(played: Sequence[Leaderboard]) -> str:
    by_wins = [leaderboard for leaderboard in played if not leaderboard.ratings.by_points]
    has_points, graded = len(by_wins) < len(played), played[0].ratings.graded
    ranked_by = "score" if played[0].reached is None else "the round reached"
    methods = dict.fromkeys(leaderboard.ratings.method for leaderboard in by_wins)
    titles = ", or ".join(_METHOD_TITLES[method] for method in methods)
    parts = [
        *([f"{'Elo' if 'bradley-terry' in methods else 'mu'}: the rating ({titles})"] if by_wins else []),
        *(["points: the mean of a match"] if has_points else []),
        *(["score: the share of opponents beaten"] if by_wins or not graded else []),
        *([f"score beside points: {words.SHARE_OF_THE_RANGE}"] if has_points and graded else []),
        *([f"#: the rank by {ranked_by}, which house bots do not get"] if graded else []),
        *([_NO_LUCK] if any(leaderboard.with_luck for leaderboard in by_wins) else []),
        ">next: the chance of being better than the next bot",
    ]
    return "; ".join(parts) + "."


def _remarks(remarks: Iterable[words.Remark], width: int, **style: str) -> list[str]:
    lines = []
    for remark in remarks:
        lines += layout.paragraph(remark.text, width, rest="  ", **style)
        if remark.command:
            lines.append(layout.command(remark.command))
    return [*lines, ""] if lines else []


def _further(reader: RunReader, played: Sequence[Leaderboard], width: int) -> Iterator[str]:
    first_id = min(leaderboard.ids[0] for leaderboard in played)
    commands = {
        words.command_for(reader, "matches"): "list the matches",
        words.command_for(reader, "log", first_id): "read one, move by move",
        words.command_for(reader, "view"): "watch them in a browser",
        words.command_for(reader, "report"): "write one HTML file to share",
    }
    if any(leaderboard.settled_without_luck for leaderboard in played):
        commands[words.command_for(reader, "ratings", "--method", "adjusted")] = "take the luck out"
    if reader.config.policy.secret_seed:
        commands[words.command_for(reader, "verify")] = "check every match and deal"
    elif not reader.catalogue.is_league and (matches := _matches_a_table_to_settle(reader, played)):
        commands[words.command_for(reader, "resume", "--matches", matches)] = "play on, to settle the order"
    if reader.catalogue.is_league and not all(leaderboard.is_played_out for leaderboard in played):
        commands[command_line("tourney", "league", "play", reader.path)] = "play on"
    longest = max(layout.cells(printable(text)) for text in commands)
    explained = 2 + longest + 4 + max(map(len, commands.values())) <= width
    yield "Look further:"
    for text, purpose in commands.items():
        gap = " " * (longest - layout.cells(printable(text)))
        yield layout.command(text) + (f"{gap}  # {purpose}" if explained else "")


def _matches_a_table_to_settle(reader: RunReader, played: Sequence[Leaderboard]) -> int | None:
    """Return the N for `resume --matches N`, if the run is finished and its schedule counts by the table."""
    config = reader.config
    by_table = config.schedule.kind in ("round-robin", "gauntlet")
    one_off = reader.facts.duel or reader.facts.only_deal is not None
    lacking = [leaderboard.ratings for leaderboard in played if not leaderboard.settled_without_luck]
    growth = max(((ratings.matches_to_settle or 0) / ratings.matches for ratings in lacking), default=0)
    if not (growth and by_table and reader.complete) or one_off:
        return None
    return words.roughly(math.ceil(config.matches * (1 + growth)))
