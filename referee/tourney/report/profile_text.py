"""Writes a bot's profile in words, and as tables for a terminal."""

from collections.abc import Iterator, Sequence

from tourney._text import counted, listed
from tourney.config.model import GameEntry
from tourney.engine import registry as games
from tourney.report import layout
from tourney.report.digits import in_digits
from tourney.report.profile import GameProfile, ProfileScore
from tourney.report.profile_moves import STAGES, Cost, Example, Times
from tourney.report.words import WITHOUT_SAMPLE, command_for, describe_entry, figure
from tourney.store import RunReader

_ABOUT_COSTS = (
    "A cost is the chance to win that moves give away in a match, in points. Opponents give some back, so "
    "it can pass 100. The stages are the thirds of a match. The value function is an estimate, so good "
    "play can have a cost too."
)
_NO_COSTS = "This game has no value function, so the cost of moves is not known."

_STAGE_WORDS = {
    "early": "early in the match",
    "middle": "in the middle of the match",
    "late": "late in the match",
}
_EXAMPLES = 3


def findings(bot: str, profile: GameProfile) -> list[str]:
    """Return the sentences that open a profile: the score, the faults and the costliest mistake."""
    by_points = profile.overall.points is not None
    value, low, high = written(profile.overall)
    result = f"gets {value} points a match" if by_points else f"scores {value}"
    sentences = [f"{bot} {result} ({low} to {high})."]
    if left_out := profile.not_counted:
        sentences.append(
            f"The table leaves out {left_out:,} of these matches, as a bot in them no longer plays."
        )
    if profile.faults:
        kinds = listed([f"{kind} {count:,}" for kind, count in profile.faults.items()])
        lost = counted(sum(profile.faults.values()), "match", "matches")
        sentences.append(f"Faults cost it {lost} ({kinds}).")
    if profile.costs and profile.costs.mistakes:
        worst, *others = profile.costs.mistakes
        when = _STAGE_WORDS.get(main_stage(worst) or "", "throughout the match")
        opening = "In its moves it" if profile.faults else "It"
        share = f"{points(worst.cost)} of the {points(profile.costs.total.cost)} points"
        if by_points:
            share += " of its chance to win"
        sentences.append(
            f"{opening} loses most by {worst.name}, {when}: {share} that it gives away per match."
        )
        if others and (worst.cost_low is None or worst.cost_low <= others[0].cost):
            sentences.append(f"But {others[0].name} may cost as much.")
    elif profile.costs:
        sentences.append("The value function finds no better move than those that it played.")
    return sentences


def main_stage(cost: Cost) -> str | None:
    """Return the stage that holds more than half of a cost, if one does."""
    return next((stage for stage, part in cost.by_stage.items() if part > cost.cost / 2), None)


def main_examples(cost: Cost) -> list[Example]:
    """Return the costliest moves, from the main stage if there is one."""
    stage = main_stage(cost)
    return [example for example in cost.examples if stage in (None, example.stage)][:_EXAMPLES]


def written(score: ProfileScore) -> list[str]:
    """Write the figure that the game entry is rated by, and the two ends of its interval."""
    rated = score.rated
    if score.points is None:
        return [f"{each:.1%}" for each in rated]
    return [in_digits(each, rated.high - rated.low) for each in rated]


def points(cost: float) -> str:
    return f"{100 * cost:.1f}"


def about_times(times: Times) -> str:
    stages = ", ".join(f"{stage} {_time(ms)}" for stage, ms in times.by_stage.items() if ms is not None)
    slow = f" {counted(times.slow_moves, 'move')} drew on the bank." if times.slow_moves else ""
    return (
        f"It thinks for {_time(times.mean_ms)} a move ({stages}), with a median of {_time(times.median_ms)}."
        f"{slow} The longest took {_time(times.longest_ms)}:"
    )


def about_sample(profile: GameProfile) -> str:
    if profile.reviewed_matches in (0, profile.overall.matches):
        return ""
    return f"Costs, times and metrics are from {profile.reviewed_matches:,} of the matches."


def about_costs(entry: GameEntry, profile: GameProfile) -> str:
    """Say what the costs mean and rest on, or why there are none."""
    if not profile.costs:
        return _NO_COSTS if profile.times else ""
    return _ABOUT_COSTS if games.of(entry).has_sample else f"{_ABOUT_COSTS} {WITHOUT_SAMPLE}"


def profile_lines(
    reader: RunReader, bot: str, entry: GameEntry, profile: GameProfile, width: int
) -> Iterator[str]:
    matches = counted(profile.overall.matches, "match", "matches")
    yield from layout.paragraph(f"{bot} in {describe_entry(entry)}: {matches}", width, bold=True)
    yield ""
    yield from layout.paragraph(" ".join(findings(bot, profile)), width)
    if profile.faults:
        yield layout.command(command_for(reader, "matches", "--bot", bot, "--faults"))
    if profile.costs and profile.costs.mistakes:
        for example in main_examples(profile.costs.mistakes[0]):
            yield from _example_lines(reader, example, width)
    yield from _score_table("against", list(profile.opponents.items()), width)
    yield from _score_table("in seat", [(str(seat), score) for seat, score in profile.seats.items()], width)
    if profile.costs:
        yield from _cost_table("mistake", profile.costs.mistakes, width)
        yield from _cost_table("kind of move", [*profile.costs.kinds, profile.costs.total], width)
    yield from _metric_table(profile, width)
    if times := profile.times:
        longest = f"move {times.longest_move_number} of match {times.longest_match}."
        yield from ["", *layout.paragraph(f"{about_times(times)} {longest}", width)]
        legend = about_costs(entry, profile)
        yield from ["", *layout.paragraph(f"{about_sample(profile)} {legend}".strip(), width, dim=True)]


def _example_lines(reader: RunReader, example: Example, width: int) -> Iterator[str]:
    text = (
        f"Match {example.match}, move {example.move_number} costs {points(example.cost)}: "
        f"{example.played}. Better: {example.better}."
    )
    yield from layout.paragraph(text, width, "  ", "    ", fg="yellow")
    yield layout.command(command_for(reader, "log", example.match), "    ")


def _score_table(title: str, scores: Sequence[tuple[str, ProfileScore]], width: int) -> Iterator[str]:
    rows = []
    for name, each in scores:
        value, low, high = written(each)
        rows.append([name, value, f"{low} to {high}".replace("%", ""), f"{each.matches:,}"])
    rated_by = "score" if scores[0][1].points is None else "points"
    return _table([title, rated_by, "95% range", "matches"], rows, width)


def _cost_table(title: str, costs: Sequence[Cost], width: int) -> Iterator[str]:
    rows = [
        [
            cost.name,
            points(cost.cost),
            "" if cost.cost_high is None else points(cost.cost_high - cost.cost),
            *map(points, cost.by_stage.values()),
            f"{cost.moves_per_match:.1f}",
        ]
        for cost in costs
    ]
    return _table([title, "cost", "+/-", *STAGES, "moves/match"], rows, width)


def _metric_table(profile: GameProfile, width: int) -> Iterator[str]:
    rows = []
    for each in profile.metrics:
        values = each.mean, each.lowest, each.highest, *each.by_stage.values(), each.when_won, each.when_lost
        rows.append([each.name, *("" if value is None else figure(value) for value in values)])
    return _table(["metric", "mean", "lowest", "highest", *STAGES, "won", "lost"], rows, width)


def _table(header: list[str], rows: list[list[str]], width: int) -> Iterator[str]:
    if rows:
        yield ""
        # The grid's first column is for a rank, which these rows lack.
        yield from layout.grid(["", *header], [["", *row] for row in rows], width)


def _time(ms: float) -> str:
    return f"{ms / 1000:,.1f} s" if ms >= 999.5 else f"{ms:.3g} ms"
