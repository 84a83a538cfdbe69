"""Tells one match move by move, for `tourney log`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import click

from tourney._text import counted, listed, printable
from tourney.config.model import Limits
from tourney.engine.base import CHANCE
from tourney.engine.replay import Replay, Step, scores_of
from tourney.engine.review import Decision, Mistake, is_bots_move, mistakes, total_luck
from tourney.report import layout
from tourney.report.words import WITHOUT_SAMPLE, describe_fault, describe_mistake, figure
from tourney.reviews.cache import review
from tourney.v1 import session_pb2 as pb
from tourney.v1.record_pb2 import MatchRecord

_MARKED_MISTAKES = 3
_NOTABLE_COST = 0.01
_NOTABLE_LUCK = 0.05
_INDENT = " " * 6


class Story:
    """The log of a match. With a `seat`, it holds nothing that the seat could not know."""

    def __init__(
        self, record: MatchRecord, limits: Sequence[Limits | None], seat: int | None, width: int
    ) -> None:
        """Replay a record. `limits` are those of each seat's bot, or None for a person, who has no clock."""
        self._record, self._limits, self._seat, self._width = record, limits, seat, width
        self._replay = Replay(record)
        self._game = self._replay.game
        self._names = [printable(name) for name in record.bots]
        self._notes = {note.move_number: note.text for note in record.notes}
        self._metrics = {each.move_number: each.values for each in record.metrics}
        self._faults = list(record.faults)
        self._active: int | None = None
        # The value function sees the whole position, so its figures would betray what a seat has not seen.
        events = [self._game.event_in(event) for event in record.events]
        self._sees_all = self._as_seen(events) == events
        self._review = review(record) if self._sees_all and self._game.has_judge else None
        self._shows_views = seat is not None and not self._game.events_tell_all
        self._marked = _costliest(self._review.decisions if self._review else ())

    def lines(self, title: str) -> Iterator[str]:
        seats = listed([f"{name} (seat {seat})" for seat, name in enumerate(self._names)])
        seen_by = "" if self._seat is None else f" This is what {self._names[self._seat]} saw."
        yield from layout.paragraph(title, self._width, bold=True)
        yield from layout.paragraph(f"The players are {seats}.{seen_by}", self._width)
        yield ""
        for by_chance, steps in groupby(enumerate(self._replay), lambda numbered: numbered[1].seat == CHANCE):
            if by_chance:
                yield from self._chance(list(steps))
                continue
            for _, step in steps:
                yield from self._move(step)
        if self._shows_views and self._seat is not None:
            yield from self._position(self._seat, _INDENT + "| ")
        yield from self._faults_before(None)
        yield ""
        yield from self._ending()

    def one_move(self, title: str, number: int) -> Iterator[str]:
        """Yield one move: the view before it, the move with its remarks, and what it cost."""
        found = mistakes(self._review.decisions) if self._review else []
        step = next(step for step in self._replay if step.seat != CHANCE and step.move_number == number)
        self._faults, self._marked, self._shows_views = [], {}, False
        yield from layout.paragraph(title, self._width, bold=True)
        yield from self._position(step.seat if self._seat is None else self._seat, _INDENT + "| ")
        yield from self._move(step)
        for mistake in found:
            if mistake.move_number == number:
                yield from self._cost(mistake)
                yield from self._about_costs()

    def _about_costs(self) -> list[str]:
        return [] if self._game.has_sample else ["", *layout.paragraph(WITHOUT_SAMPLE, self._width, dim=True)]

    def _cost(self, mistake: Mistake) -> list[str]:
        verdict = f"This costs {mistake.cost:.1%} of the chance to win. Better: {mistake.better}."
        return layout.paragraph(verdict, self._width, "   ?  ", _INDENT, fg="yellow")

    def _chance(self, steps: Sequence[tuple[int, Step]]) -> Iterator[str]:
        """Yield all the chance between two moves, with a paragraph for each bot that it is about."""
        told = [(index, parts) for index, step in steps if any(parts := self._in_parts(step))]
        for subject, about in groupby(told, lambda each: self._subject(" ".join(each[1]).lstrip())):
            indexes, in_parts = zip(*about, strict=True)
            if subject is not None and self._active not in (None, subject):
                yield ""
            luck = self._stroke_of_luck(indexes, self._active if subject is None else subject)
            self._active = subject
            yield from layout.paragraph(_condensed(in_parts) + luck, self._width, _INDENT, _INDENT, dim=True)

    def _in_parts(self, step: Step) -> tuple[str, str]:
        """Return who is dealt a thing and the thing. For any other step, return nothing and its sentence."""
        seen = self._as_seen(step.events)
        dealing = self._game.describe_dealing(seen, self._names) if seen else None
        return dealing or ("", self._describe(step))

    def _subject(self, sentence: str) -> int | None:
        seats = [seat for seat, name in enumerate(self._names) if sentence.startswith(f"{name} ")]
        return max(seats, key=lambda seat: len(self._names[seat]), default=None)

    def _stroke_of_luck(self, steps: Sequence[int], subject: int | None) -> str:
        if self._review is None:
            return ""
        luck = total_luck([self._review.lucks[index] for index in steps], len(self._names))
        # Between two players luck is mirrored, so it is told of the one whom the words are about.
        seat = max(range(len(luck)), key=lambda seat: (round(abs(luck[seat]), 4), seat == subject))
        if abs(luck[seat]) < _NOTABLE_LUCK:
            return ""
        return f" [{'Good' if luck[seat] > 0 else 'Bad'} luck for {self._names[seat]}: {luck[seat]:+.0%}]"

    def _move(self, step: Step) -> Iterator[str]:
        self._active = step.seat
        yield from self._faults_before(step.move_number)
        if not (text := self._describe(step)):
            return
        if self._shows_views and step.seat == self._seat:
            yield from self._position(step.seat, _INDENT + "| ")
        if not is_bots_move(self._record, step):
            text += " [Start: no bot chose this]" if step.in_start else " [Stand-in]"
        yield from layout.paragraph(text, self._width, f"{step.move_number:>4}  ", _INDENT)
        if self._may_know(step.seat):
            for remark in self._remarks(step):
                yield from layout.paragraph(remark, self._width, _INDENT, _INDENT + "  ", fg="cyan")
        if mistake := self._marked.get(step.move_number):
            yield from self._cost(mistake)
            yield from self._position(step.seat, _INDENT + "| ")

    def _remarks(self, step: Step) -> Iterator[str]:
        """Yield the move's note, its metrics, and its time if that was past the limit."""
        if note := self._notes.get(step.move_number):
            yield f'Note: "{note}"'
        if metrics := self._metrics.get(step.move_number):
            yield "Metrics: " + ", ".join(f"{name} {figure(metrics[name])}" for name in sorted(metrics))
        times, limits = self._record.thinking_us[step.move_number - 1 :], self._limits[step.seat]
        if times and limits and (seconds := times[0] / 1e6) > limits.move:
            yield f"Slow: {seconds:.3f} s, which is {seconds - limits.move:.3f} s past the limit for a move."

    def _faults_before(self, move_number: int | None) -> Iterator[str]:
        while self._faults and (move_number is None or self._faults[0].after_moves < move_number):
            fault = self._faults.pop(0)
            kind = pb.FaultKind.Name(fault.kind).removeprefix("FAULT_KIND_").lower()
            text = f"{describe_fault(self._names[fault.seat], kind)} (fault: {kind})."
            if move_number is not None:
                text += " A stand-in plays its seat at random from here."
            yield from layout.paragraph(text, self._width, "   !  ", _INDENT, fg="red")
            if self._may_know(fault.seat):
                for line in printable(fault.detail.replace("\r\n", "\n"), keep_lines=True).splitlines():
                    yield f"{_INDENT}| {line}"

    def _position(self, seat: int, indent: str) -> Iterator[str]:
        view = self._game.view(self._replay.state, seat)
        for line in self._game.describe_view(view, self._names).splitlines():
            if len(indent + line) <= self._width:
                # It may be a row of a board, whose spaces matter.
                yield click.style(indent + line, dim=True)
            else:
                yield from layout.paragraph(line, self._width, indent, indent + "  ", dim=True)

    def _ending(self) -> Iterator[str]:
        record, names = self._record, self._names
        winners = [name for name, rank in zip(names, record.ranks, strict=True) if rank == 1]
        outcome = f"{winners[0]} wins" if len(winners) == 1 else f"{listed(winners)} tie"
        how = {pb.ENDING_FORFEIT: " by forfeit", pb.ENDING_STALLED: ", as the match has stalled,"}
        text = f"{outcome}{how.get(record.ending, '')} after {counted(len(record.thinking_us), 'move')}."
        yield from layout.paragraph(text, self._width, bold=True)
        yield ""
        yield from self._results()
        if self._game.has_judge and not self._sees_all:
            hidden = "Luck and mistakes rest on what this seat did not see: leave out --seat for them."
            yield from ["", *layout.paragraph(hidden, self._width, dim=True)]
        elif self._marked:
            yield from ["", click.style("The costliest choices, by the game's value function:", bold=True)]
            for mistake in sorted(self._marked.values(), key=lambda mistake: -mistake.cost):
                text = describe_mistake(mistake, names)
                yield from layout.paragraph(text, self._width, "  ", "    ")
            yield from self._about_costs()

    def _results(self) -> Iterator[str]:
        record = self._record
        columns = {"#": list(map(str, record.ranks)), "bot": self._names}
        columns[self._game.score_unit[1]] = [f"{score:.15g}" for score in scores_of(record)]
        if self._review is not None:
            columns["luck"] = [f"{luck:+z.0%}" for luck in total_luck(self._review.lucks, len(self._names))]
        rows = sorted(zip(*columns.values(), strict=True), key=lambda row: int(row[0]))
        return layout.grid(list(columns), rows, self._width)

    def _describe(self, step: Step) -> str:
        """Return the step in words, or nothing if the seat learns nothing of it."""
        seen = self._as_seen(step.events)
        return self._game.describe_events(seen, self._names) if seen else ""

    def _as_seen(self, events: list[Any]) -> list[Any]:
        return events if self._seat is None else self._game.as_seen(events, self._seat)

    def _may_know(self, seat: int) -> bool:
        return self._seat in (None, seat)


def _condensed(parts: Sequence[tuple[str, str]]) -> str:
    """Join the things that are dealt to one receiver into one sentence, and count whatever repeats."""
    sentences = []
    for receiver, alike in groupby(parts, lambda each: each[0]):
        counts = [(text, len(list(same))) for (_, text), same in groupby(alike)]
        if receiver:
            things = [text if times == 1 else f"{text} ({times} times)" for text, times in counts]
            sentences.append(f"{receiver} {listed(things)}.")
        else:
            sentences += [_repeated(text, times) for text, times in counts]
    return " ".join(sentences)


def _repeated(sentence: str, times: int) -> str:
    return sentence if times == 1 else f"{sentence.removesuffix('.')} ({times} times)."


def _costliest(decisions: Sequence[Decision]) -> dict[int, Mistake]:
    """Return each seat's worst mistake, and the next few if they are notable, by move number."""
    by_seat = defaultdict(list)
    for mistake in mistakes(decisions):
        by_seat[mistake.seat].append(mistake)
    return {
        mistake.move_number: mistake
        for own in by_seat.values()
        for mistake in own[:_MARKED_MISTAKES]
        if mistake is own[0] or mistake.cost >= _NOTABLE_COST
    }
