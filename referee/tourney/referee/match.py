"""Keeps one match: the true state, each seat's bank, the faults and the record."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from tourney.config.model import Config
from tourney.engine.base import CHANCE, OVER
from tourney.engine.chance import DealRng, bot_seed
from tourney.engine.repeats import SpotChecks
from tourney.engine.starts import choice_at, take
from tourney.model import Course, Ending, Fault, FaultKind, Fixture, Played, Result, Start, exact_score, pack
from tourney.referee.encoding import GameCodec, ending_name, fault_message, score_fields
from tourney.v1 import session_pb2
from tourney.v1.record_pb2 import MatchRecord, MoveMetrics, Note

_spot_checks = SpotChecks()


class RefereedMatch:
    """One match in play.

    Call `advance` to begin, and then `play` or `fault` for the seat to move until it is OVER.
    """

    def __init__(self, config: Config, codec: GameCodec, fixture: Fixture, redeal: int) -> None:
        self.fixture = fixture
        self.codec = codec
        self.state = codec.game.start(codec.rules, len(fixture.bots))
        self.to_move = CHANCE
        """The seat whose bot is asked, or OVER."""
        self.legal_moves: Sequence[Any] = ()
        self.banks = [config.bots[bot].limits.bank for bot in fixture.bots]
        self.faults: dict[int, session_pb2.Fault] = {}
        self.abandoned = False
        self._config = config
        self._redeal = redeal
        self._luck = DealRng(config.seed, codec.game.name, fixture.deal, redeal)
        self._plain_faults: list[Fault] = []
        self._movers: list[int] = []
        self._thinking_us: list[int] = []
        self._notes: list[Note] = []
        self._metrics: list[MoveMetrics] = []
        self._overtimes: dict[int, float] = {}
        self._had_chance = False
        self._start_number = 0
        self._start_steps: Sequence[int] = ()
        if codec.entry.start:
            self._take_start(codec.entry.start)
        self._start_moves = len(self._movers)

    def _take_start(self, start: Start) -> None:
        fixture, config, state = self.fixture, self._config, self.state
        self._start_number = fixture.deal if fixture.start is None else fixture.start
        own_deal = (fixture.deal, self._redeal) if config.policy.deal_per_match else None
        self._start_steps = self.codec.starter.steps(start, config.seed, self._start_number, own_deal)
        for index in self._start_steps:
            if state.to_move != CHANCE:
                self._movers.append(state.to_move)
                self._thinking_us.append(0)
            elif not start.positions:  # The chance of a saved position is the same in every match.
                self._had_chance = True
            take(state, choice_at(state, index))
            self._after_step()

    @property
    def move_number(self) -> int:
        """The number of the move that is next, counted from 1 over all seats."""
        return len(self._movers) + 1

    def seed(self, seat: int) -> int:
        return bot_seed(self._config.seed, self.fixture.deal, seat, self._redeal)

    def params(self, seat: int) -> str:
        """Return the seat's params as JSON."""
        if self.fixture.params:
            return self.fixture.params[seat]
        return json.dumps(dict(self._config.bots[self.fixture.bots[seat]].params))

    def play(self, index: int, thinking_us: int) -> None:
        self._movers.append(self.to_move)
        self._thinking_us.append(thinking_us)
        try:
            self.state.play(self.legal_moves[index])
            self.advance()
        except Exception as error:
            error.add_note(
                f"At move {len(self._movers)} (index {index}) of {self.codec.entry}, {self.fixture}"
            )
            raise

    def note(self, text: str) -> None:
        """Attach a note to the move that is played next."""
        self._notes.append(Note(move_number=len(self._movers) + 1, text=text))

    def add_metrics(self, values: Mapping[str, float]) -> None:
        """Attach the bot's own figures to the move that is played next."""
        self._metrics.append(MoveMetrics(move_number=len(self._movers) + 1, values=values))

    def draw_on_bank(self, seconds: float) -> None:
        """Pay for the overtime of the move that is played next."""
        self.banks[self.to_move] -= seconds
        self._overtimes[len(self._movers) + 1] = seconds

    def overtimes(self, seat: int) -> dict[int, float]:
        """Return what a seat's moves took from its bank, by move number."""
        return {number: time for number, time in self._overtimes.items() if self._movers[number - 1] == seat}

    def abandon(self) -> None:
        """End the match without a result."""
        self.to_move, self.abandoned = OVER, True

    def fault(self, seat: int, kind: FaultKind, detail: str) -> None:
        """Take the seat from its bot. Call `advance` next."""
        fault = Fault(seat, kind, detail)
        self._plain_faults.append(fault)
        self.faults[seat] = fault_message(fault, len(self._movers))

    def advance(self) -> None:
        """Go on until a bot must move or the match is over."""
        if self.faults:
            self._advance_step_by_step()
            return
        state = self.state
        while (seat := state.to_move) == CHANCE:
            state.resolve(state.draw(self._luck))
            self._had_chance = True
        self.to_move = seat
        if seat != OVER:
            self.legal_moves = state.legal_moves()

    def _advance_step_by_step(self) -> None:
        """Advance as `advance` does, but with stand-ins for faulted seats and a call after each step."""
        state = self.state
        while not self._forfeited() and (seat := state.to_move) != OVER:
            if seat == CHANCE:
                state.resolve(state.draw(self._luck))
                self._had_chance = True
                self._after_step()
                continue
            moves = state.legal_moves()
            if seat not in self.faults:
                self.to_move, self.legal_moves = seat, moves
                return
            purpose = b"stand-in/%d" % len(self._movers)
            self._movers.append(seat)
            self._thinking_us.append(0)
            state.play(moves[self._luck.below(len(moves), purpose)])
            self._had_chance = True
            self._after_step()
        self.to_move = OVER

    def _after_step(self) -> None:
        """Do nothing. A subclass follows the match here."""

    def _forfeited(self) -> bool:
        return len(self.faults) >= len(self.fixture.bots) - 1

    def played(self) -> Played:
        """Return the result and the record of a match that is over."""
        _spot_checks.check(self.codec.game, self.codec.rules, len(self.fixture.bots), self.state)
        placings = self.state.placings()
        ending: Ending = "forfeit" if self._forfeited() else "stalled" if placings.stalled else "finished"
        seats = range(len(self.fixture.bots))
        thinking_us = [0 for _ in seats]
        for seat, time in zip(self._movers, self._thinking_us, strict=True):
            thinking_us[seat] += time
        result = Result(
            *self.fixture[:4],
            ranks=final_ranks(placings.ranks, self._plain_faults) if self.faults else placings.ranks,
            scores=final_scores(self.codec, placings.scores, self._plain_faults, ending),
            moves=tuple(map(self._movers[self._start_moves :].count, seats)),
            thinking_us=tuple(thinking_us),
            ending=ending,
            faults=tuple(self._plain_faults),
            course=self._course() if self.codec.entry.start else None,
        )
        return Played(result, pack(self._encode_record(result)))

    def _course(self) -> Course:
        events = None if self._had_chance else self.state.events
        return self.codec.course(self._start_number, self._start_steps, events)

    def _encode_record(self, result: Result) -> bytes:
        record = MatchRecord(
            id=result.id,
            name=self.codec.entry.name,
            game=self.codec.game.name,
            game_hash=self.codec.game.game_hash,
            rules=self.codec.wrapped_rules,
            deal=result.deal,
            redeal=self._redeal,
            bots=[self._config.bots[bot].name for bot in result.bots],
            ranks=result.ranks,
            **score_fields(result.scores),
            ending=ending_name(result.ending),
            faults=self.faults.values(),
            thinking_us=self._thinking_us,
            notes=self._notes,
            metrics=self._metrics,
            start_steps=len(self._start_steps),
            start_moves=self._start_moves,
            start=self._start_number,
        )
        return record.SerializeToString() + b"".join(map(self.codec.event_in_record, self.state.events))


def final_scores(
    codec: GameCodec, scores: tuple[float, ...], faults: Sequence[Fault], ending: Ending
) -> tuple[float, ...]:
    """Return the scores that count. They are the game's own, unless the entry is rated by points.

    There a seat that faulted gets the least, and a winner by forfeit the most. So a fault never pays better
    than a legal move, nor does it keep from an opponent what that one was about to win.
    """
    if not (points := codec.entry.points):
        return scores
    if ending == "finished":
        codec.game.require_in_range(scores, points)
    final = [
        points.most if ending == "forfeit" else min(max(each, points.least), points.most) for each in scores
    ]
    for fault in faults:
        final[fault.seat] = points.least
    return tuple(map(exact_score, final))


def final_ranks(standing_ranks: Sequence[int], faults: Sequence[Fault]) -> tuple[int, ...]:
    """Rank the seats that faulted last, the earliest worst. Withdrawn ones share the very last place."""
    places = [(0, rank) for rank in standing_ranks]
    for order, fault in enumerate(faults):
        places[fault.seat] = (2, 0) if fault.kind == "withdrawn" else (1, -order)
    return tuple(1 + sum(other < place for other in places) for place in places)
