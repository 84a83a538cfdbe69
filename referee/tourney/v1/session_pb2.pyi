from tourney.v1 import balloon_cup_pb2 as _balloon_cup_pb2
from tourney.v1 import pickomino_pb2 as _pickomino_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Ending(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ENDING_UNSPECIFIED: _ClassVar[Ending]
    ENDING_FINISHED: _ClassVar[Ending]
    ENDING_STALLED: _ClassVar[Ending]
    ENDING_FORFEIT: _ClassVar[Ending]

class FaultKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FAULT_KIND_UNSPECIFIED: _ClassVar[FaultKind]
    FAULT_KIND_CRASH: _ClassVar[FaultKind]
    FAULT_KIND_TIMEOUT: _ClassVar[FaultKind]
    FAULT_KIND_ILLEGAL_MOVE: _ClassVar[FaultKind]
    FAULT_KIND_PROTOCOL: _ClassVar[FaultKind]
    FAULT_KIND_MEMORY: _ClassVar[FaultKind]
    FAULT_KIND_ERROR: _ClassVar[FaultKind]
    FAULT_KIND_WITHDRAWN: _ClassVar[FaultKind]
ENDING_UNSPECIFIED: Ending
ENDING_FINISHED: Ending
ENDING_STALLED: Ending
ENDING_FORFEIT: Ending
FAULT_KIND_UNSPECIFIED: FaultKind
FAULT_KIND_CRASH: FaultKind
FAULT_KIND_TIMEOUT: FaultKind
FAULT_KIND_ILLEGAL_MOVE: FaultKind
FAULT_KIND_PROTOCOL: FaultKind
FAULT_KIND_MEMORY: FaultKind
FAULT_KIND_ERROR: FaultKind
FAULT_KIND_WITHDRAWN: FaultKind

class BotMessage(_message.Message):
    __slots__ = ("hello", "moves", "ends_done")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    ENDS_DONE_FIELD_NUMBER: _ClassVar[int]
    hello: Hello
    moves: _containers.RepeatedCompositeFieldContainer[Move]
    ends_done: int
    def __init__(self, hello: _Optional[_Union[Hello, _Mapping]] = ..., moves: _Optional[_Iterable[_Union[Move, _Mapping]]] = ..., ends_done: _Optional[int] = ...) -> None: ...

class RefereeMessage(_message.Message):
    __slots__ = ("ends", "starts", "observations", "steps")
    ENDS_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    OBSERVATIONS_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    ends: _containers.RepeatedCompositeFieldContainer[MatchEnd]
    starts: _containers.RepeatedCompositeFieldContainer[MatchStart]
    observations: _containers.RepeatedCompositeFieldContainer[Observation]
    steps: _containers.RepeatedCompositeFieldContainer[SeatStep]
    def __init__(self, ends: _Optional[_Iterable[_Union[MatchEnd, _Mapping]]] = ..., starts: _Optional[_Iterable[_Union[MatchStart, _Mapping]]] = ..., observations: _Optional[_Iterable[_Union[Observation, _Mapping]]] = ..., steps: _Optional[_Iterable[_Union[SeatStep, _Mapping]]] = ...) -> None: ...

class SeatStep(_message.Message):
    __slots__ = ("events", "view", "move_words", "fault")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    MOVE_WORDS_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedScalarFieldContainer[bytes]
    view: bytes
    move_words: _containers.RepeatedScalarFieldContainer[str]
    fault: Fault
    def __init__(self, events: _Optional[_Iterable[bytes]] = ..., view: _Optional[bytes] = ..., move_words: _Optional[_Iterable[str]] = ..., fault: _Optional[_Union[Fault, _Mapping]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("token", "max_matches", "wants_events", "accepts_params", "ignores_ends")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    MAX_MATCHES_FIELD_NUMBER: _ClassVar[int]
    WANTS_EVENTS_FIELD_NUMBER: _ClassVar[int]
    ACCEPTS_PARAMS_FIELD_NUMBER: _ClassVar[int]
    IGNORES_ENDS_FIELD_NUMBER: _ClassVar[int]
    token: str
    max_matches: int
    wants_events: bool
    accepts_params: bool
    ignores_ends: bool
    def __init__(self, token: _Optional[str] = ..., max_matches: _Optional[int] = ..., wants_events: bool = ..., accepts_params: bool = ..., ignores_ends: bool = ...) -> None: ...

class MatchStart(_message.Message):
    __slots__ = ("match_id", "game", "seat", "players", "seed", "rules", "params")
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    match_id: int
    game: str
    seat: int
    players: int
    seed: int
    rules: Rules
    params: str
    def __init__(self, match_id: _Optional[int] = ..., game: _Optional[str] = ..., seat: _Optional[int] = ..., players: _Optional[int] = ..., seed: _Optional[int] = ..., rules: _Optional[_Union[Rules, _Mapping]] = ..., params: _Optional[str] = ...) -> None: ...

class Rules(_message.Message):
    __slots__ = ("balloon_cup", "pickomino", "custom")
    BALLOON_CUP_FIELD_NUMBER: _ClassVar[int]
    PICKOMINO_FIELD_NUMBER: _ClassVar[int]
    CUSTOM_FIELD_NUMBER: _ClassVar[int]
    balloon_cup: _balloon_cup_pb2.BalloonCupRules
    pickomino: _pickomino_pb2.PickominoRules
    custom: str
    def __init__(self, balloon_cup: _Optional[_Union[_balloon_cup_pb2.BalloonCupRules, _Mapping]] = ..., pickomino: _Optional[_Union[_pickomino_pb2.PickominoRules, _Mapping]] = ..., custom: _Optional[str] = ...) -> None: ...

class Observation(_message.Message):
    __slots__ = ("id", "match_id", "legal_move_count", "move_time_ms", "bank_ms", "events", "balloon_cup", "pickomino", "custom")
    ID_FIELD_NUMBER: _ClassVar[int]
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    LEGAL_MOVE_COUNT_FIELD_NUMBER: _ClassVar[int]
    MOVE_TIME_MS_FIELD_NUMBER: _ClassVar[int]
    BANK_MS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    BALLOON_CUP_FIELD_NUMBER: _ClassVar[int]
    PICKOMINO_FIELD_NUMBER: _ClassVar[int]
    CUSTOM_FIELD_NUMBER: _ClassVar[int]
    id: int
    match_id: int
    legal_move_count: int
    move_time_ms: int
    bank_ms: int
    events: _containers.RepeatedCompositeFieldContainer[Event]
    balloon_cup: _balloon_cup_pb2.BalloonCupView
    pickomino: _pickomino_pb2.PickominoView
    custom: str
    def __init__(self, id: _Optional[int] = ..., match_id: _Optional[int] = ..., legal_move_count: _Optional[int] = ..., move_time_ms: _Optional[int] = ..., bank_ms: _Optional[int] = ..., events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., balloon_cup: _Optional[_Union[_balloon_cup_pb2.BalloonCupView, _Mapping]] = ..., pickomino: _Optional[_Union[_pickomino_pb2.PickominoView, _Mapping]] = ..., custom: _Optional[str] = ...) -> None: ...

class Event(_message.Message):
    __slots__ = ("balloon_cup", "pickomino", "custom")
    BALLOON_CUP_FIELD_NUMBER: _ClassVar[int]
    PICKOMINO_FIELD_NUMBER: _ClassVar[int]
    CUSTOM_FIELD_NUMBER: _ClassVar[int]
    balloon_cup: _balloon_cup_pb2.BalloonCupEvent
    pickomino: _pickomino_pb2.PickominoEvent
    custom: str
    def __init__(self, balloon_cup: _Optional[_Union[_balloon_cup_pb2.BalloonCupEvent, _Mapping]] = ..., pickomino: _Optional[_Union[_pickomino_pb2.PickominoEvent, _Mapping]] = ..., custom: _Optional[str] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("observation_id", "index", "error", "note", "metrics")
    class MetricsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    OBSERVATION_ID_FIELD_NUMBER: _ClassVar[int]
    INDEX_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    observation_id: int
    index: int
    error: str
    note: str
    metrics: _containers.ScalarMap[str, float]
    def __init__(self, observation_id: _Optional[int] = ..., index: _Optional[int] = ..., error: _Optional[str] = ..., note: _Optional[str] = ..., metrics: _Optional[_Mapping[str, float]] = ...) -> None: ...

class MatchEnd(_message.Message):
    __slots__ = ("match_id", "ranks", "scores", "events", "fault", "abandoned", "ending", "real_scores")
    MATCH_ID_FIELD_NUMBER: _ClassVar[int]
    RANKS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    ABANDONED_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    REAL_SCORES_FIELD_NUMBER: _ClassVar[int]
    match_id: int
    ranks: _containers.RepeatedScalarFieldContainer[int]
    scores: _containers.RepeatedScalarFieldContainer[int]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    fault: Fault
    abandoned: bool
    ending: Ending
    real_scores: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, match_id: _Optional[int] = ..., ranks: _Optional[_Iterable[int]] = ..., scores: _Optional[_Iterable[int]] = ..., events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ..., fault: _Optional[_Union[Fault, _Mapping]] = ..., abandoned: bool = ..., ending: _Optional[_Union[Ending, str]] = ..., real_scores: _Optional[_Iterable[float]] = ...) -> None: ...

class Fault(_message.Message):
    __slots__ = ("seat", "kind", "detail", "after_moves")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    AFTER_MOVES_FIELD_NUMBER: _ClassVar[int]
    seat: int
    kind: FaultKind
    detail: str
    after_moves: int
    def __init__(self, seat: _Optional[int] = ..., kind: _Optional[_Union[FaultKind, str]] = ..., detail: _Optional[str] = ..., after_moves: _Optional[int] = ...) -> None: ...
