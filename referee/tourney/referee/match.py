"""One match: the true state, each seat's bank, the faults and the record."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from tourney.config.model import Config
from tourney.game._chance import DealRng, bot_seed
from tourney.game._engine import CHANCE, OVER
from tourney.model import Ending, Fault, FaultKind, Fixture, Played, Result, pack
from tourney.referee.encoding import GameCodec, ending_name, fault_message, score_fields
from tourney.v1 import session_pb2
from tourney.v1.record_pb2 import MatchRecord, MoveMetrics, Note


class Match:
    """Call `advance` to begin, and then `play` or `fault` for the seat to move until it is OVER."""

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
            self._advance_with_stand_ins()
            return
        state = self.state
        while (seat := state.to_move) == CHANCE:
            state.resolve(state.draw(self._luck))
        self.to_move = seat
        if seat != OVER:
            self.legal_moves = state.legal_moves()

    def _advance_with_stand_ins(self) -> None:
        state = self.state
        while not self._forfeited() and (seat := state.to_move) != OVER:
            if seat == CHANCE:
                state.resolve(state.draw(self._luck))
                continue
            moves = state.legal_moves()
            if seat not in self.faults:
                self.to_move, self.legal_moves = seat, moves
                return
            purpose = b"stand-in/%d" % len(self._movers)
            self._movers.append(seat)
            self._thinking_us.append(0)
            state.play(moves[self._luck.below(len(moves), purpose)])
        self.to_move = OVER

    def _forfeited(self) -> bool:
        return len(self.faults) >= len(self.fixture.bots) - 1

    def played(self) -> Played:
        """Return the result and the record of a match that is over."""
        standing = self.state.standing()
        ending: Ending = "forfeit" if self._forfeited() else "stalled" if standing.stalled else "finished"
        seats = range(len(self.fixture.bots))
        thinking_us = [0 for _ in seats]
        for seat, time in zip(self._movers, self._thinking_us, strict=True):
            thinking_us[seat] += time
        result = Result(
            *self.fixture[:4],
            ranks=final_ranks(standing.ranks, self._plain_faults) if self.faults else standing.ranks,
            scores=standing.scores,
            moves=tuple(map(self._movers.count, seats)),
            thinking_us=tuple(thinking_us),
            ending=ending,
            faults=tuple(self._plain_faults),
        )
        return Played(result, pack(self._encode_record(result)))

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
        )
        return record.SerializeToString() + b"".join(map(self.codec.event_in_record, self.state.events))


def final_ranks(standing_ranks: Sequence[int], faults: Sequence[Fault]) -> tuple[int, ...]:
    """Rank the seats that faulted last, the earliest worst. Withdrawn ones share the very last place."""
    places = [(0, rank) for rank in standing_ranks]
    for order, fault in enumerate(faults):
        places[fault.seat] = (2, 0) if fault.kind == "withdrawn" else (1, -order)
    return tuple(1 + sum(other < place for other in places) for place in places)
