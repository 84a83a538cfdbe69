"""Describes a tuning's result, in words and as JSON."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields
from itertools import count
from pathlib import Path
from typing import Any

import click

from tourney._errors import TourneyError
from tourney._file_names import LEAGUE_DATABASE
from tourney._text import command_line, counted, listed, printable
from tourney.config import GameEntry
from tourney.config.forms import HOUSE_BOTS
from tourney.config.places import short_path
from tourney.config.ranges import Span
from tourney.model import Verdict
from tourney.report import layout
from tourney.report.duel import describe_range, describe_result, percent
from tourney.report.words import points_disagree
from tourney.store import RunReader, file_name
from tourney.tuning.effects import effects
from tourney.tuning.folder import BOT_COPY, NO_VERDICT, Tuning
from tourney.tuning.words import argument, assignments, range_text


class Summary:
    """A tuning's result: its params, which of them mattered, and the closing duel's verdict."""

    def __init__(self, tuning: Tuning) -> None:
        self.tuning = tuning
        ranges = tuning.settings.ranges
        pairs = [pair for generation in tuning.generations for pair in generation.pairs]
        self.effects = dict(zip(ranges, effects(list(ranges.values()), pairs), strict=True))
        self.mattered = sorted(
            (name for name in ranges if self.effects[name].mattered),
            key=lambda name: -self.effects[name].size,
        )
        self.faults = sum(generation.faults for generation in tuning.generations)
        self.duel = tuning.verdict or NO_VERDICT

    def as_json(self) -> dict[str, Any]:
        tuning = self.tuning
        return {
            "params": tuning.params,
            "start": tuning.settings.start,
            "mattered": self.mattered,
            "tuning": str(tuning.path),
            "tuning_matches": tuning.matches,
            "tuning_faults": self.faults,
            "tuning_seed": str(tuning.settings.config.seed),
            **self.duel,
        }

    @property
    def sentence(self) -> str:
        name = self.tuning.name
        if not self.duel["matches"]:
            matches = counted(self.tuning.matches, "match", "matches")
            return f"These are the estimates after {matches}, and no duel has tested them yet."
        verdict = Verdict(**{each.name: self.duel[each.name] for each in fields(Verdict)})
        luck = " with luck taken out" if verdict.luck_taken_out else ""
        matches = counted(verdict.matches, "match", "matches")
        result = f"scores {percent(verdict.score)} against the starting params{luck}"
        if verdict.points is not None:
            result = describe_result(verdict, "the starting params")
        figures = f"{result}, over {matches} on fresh deals, {describe_range(verdict)}."
        if verdict.verdict == "first":
            return f"The tuned {name} is stronger: it {figures}"
        if verdict.verdict == "second":
            return f"No gain was shown, and the tuned {name} is weaker: it {figures}"
        return f"No gain was shown{'' if self.duel['complete'] else ' so far'}: the tuned {name} {figures}"

    def remarks(self) -> Iterator[str]:
        tuning = self.tuning
        if self.faults:
            first = next(each.first_fault for each in tuning.generations if each.faults)
            yield f"Candidates faulted in {self.faults:,} of {tuning.matches:,} matches, first with {first}"
        if self.duel["matches"] and (faults := self.duel["faults"][0]):
            yield f"The tuned params faulted in {counted(faults, 'match', 'matches')} of the closing duel."
        if favoured := self.duel["points_favour"]:
            sides = ["the tuned bot", "the starting one"]
            yield points_disagree(*(sides if favoured == "first" else sides[::-1]))
        if self.duel["complete"] and self.duel["verdict"] in ("even", "undecided") and not self.mattered:
            yield (
                "No param was shown to matter. That takes more matches or wider ranges, "
                f"or else {tuning.name} does not read them."
            )
        if tuning.settings.unset:
            yield (
                f"{tuning.name} was given no value for {listed(tuning.settings.unset, 8)}, so the start "
                "is the middle of the range, and not any default in its code."
            )
        at_an_end = [name for name in self.mattered if self._is_at_an_end(name)]
        if at_an_end and self.duel["matches"]:
            yield f"A wider range may gain more for {listed(at_an_end, 8)}, which ended near the edge."

    def commands(self) -> Iterator[tuple[str, list[str]]]:
        """Yield what the user can do next, each as a reason and its commands."""
        tuning, duel = self.tuning, self.duel
        if not (tuning.budget_is_spent and duel["complete"]):
            yield "Go on with:", [command_line("tourney", "resume", tuning.path)]
        elif duel["verdict"] != "first":
            more = command_line("tourney", "resume", tuning.path, "--matches", 4 * tuning.matches)
            yield "Tune for longer with:", [more]
        if duel["matches"] and duel["verdict"] != "second":
            yield from self._ways_to_keep()

    def lines(self) -> Iterator[str]:
        """Yield the summary as lines for a terminal."""
        tuning, width = self.tuning, layout.screen_width()
        rows = [
            (
                "",
                name,
                range_text(values),
                argument(tuning.settings.start[name]),
                argument(tuning.params[name]),
                self._effect(name) if name in self.mattered else "not shown",
            )
            for name, values in tuning.settings.ranges.items()
        ]
        widest = sum(max(map(layout.cells, column)) + 10 for column in zip(*rows, strict=True))
        yield from layout.grid(("", "param", "range", "start", "tuned", "effect"), rows, widest)
        yield ""
        for remark in self.remarks():
            yield from layout.paragraph(remark, width, fg="yellow")
        yield click.style(printable(self.sentence), bold=True)
        for reason, commands in self.commands():
            yield reason
            yield from map(layout.command, commands)

    def _effect(self, name: str) -> str:
        size, points = self.effects[name].size, self.tuning.settings.config.games[0].points
        return f"{size * points.width:.3g} points a match" if points else f"{100 * size:.1f} points"

    def _is_at_an_end(self, name: str) -> bool:
        values = self.tuning.settings.ranges[name]
        if not isinstance(values, Span):
            return False
        place = values.place(self.tuning.params[name])
        return place > 0.97 or (place < 0.03 and values.low != 0)  # Below 0 is rarely meant.

    def _ways_to_keep(self) -> Iterator[tuple[str, list[str]]]:
        config = self.tuning.settings.config
        bot, entry = config.bots[0], config.games[0]
        given = {name: value for name, value in bot.params.items() if f"params.{name}" in bot.overrides}
        params = self.tuning.params | {name: given[name] for name in given if name not in self.tuning.params}
        flags = [word for each in assignments(params) for word in ("--param", each)]
        stored = self.tuning.path / BOT_COPY
        if not (stored.is_dir() or bot.source):
            return
        source = str(stored) if stored.is_dir() else short_path(Path(bot.source))
        # A folder called `greedy` would be taken for the house bot.
        source = f"./{source}" if source in HOUSE_BOTS or source[0] == "-" else source
        copy = _unused(f"{file_name(bot.name)}-tuned")
        game = self.tuning.settings.game_arguments
        if (
            self.tuning.settings.unset
            and not stored.is_dir()
            and given.keys() == {*self.tuning.settings.unset}
        ):
            duel = command_line("tourney", "duel", source, source, *game, *flags)
            yield "If the bot's code has defaults, test the result against them:", [duel]
        yield "Keep a copy with these params:", [command_line("tourney", "freeze", source, copy, *flags)]
        league = _league_of(entry)
        add = command_line("tourney", "league", "add", league or _unused("league"), source, *flags)
        if league:
            yield "Or add it to your league:", [add]
        else:
            new = command_line("tourney", "league", "new", _unused("league"), *game)
            yield "Or add it to a league:", [new, add]


def _unused(stem: str) -> str:
    return next(name for n in count(1) if not os.path.lexists(name := stem if n == 1 else f"{stem}-{n}"))


def _league_of(entry: GameEntry) -> Path | None:
    """Find a league that plays this game, in the working directory or just below it."""
    for file in sorted([*Path().glob(LEAGUE_DATABASE), *Path().glob(f"*/{LEAGUE_DATABASE}")]):
        with suppress(TourneyError, OSError), RunReader(file.parent) as league:
            if any(each.game == entry.game for each in league.config.games):
                return file.parent
    return None
