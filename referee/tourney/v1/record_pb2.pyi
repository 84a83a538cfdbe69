from tourney.v1 import session_pb2 as _session_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class MatchRecord(_message.Message):
    __slots__ = ("id", "name", "game", "rules", "deal", "bots", "ranks", "scores", "ending", "faults", "events", "thinking_us", "notes", "redeal", "metrics", "real_scores", "game_hash", "start_steps", "start_moves", "start")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    DEAL_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    RANKS_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    THINKING_US_FIELD_NUMBER: _ClassVar[int]
    NOTES_FIELD_NUMBER: _ClassVar[int]
    REDEAL_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    REAL_SCORES_FIELD_NUMBER: _ClassVar[int]
    GAME_HASH_FIELD_NUMBER: _ClassVar[int]
    START_STEPS_FIELD_NUMBER: _ClassVar[int]
    START_MOVES_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    id: int
    name: str
    game: str
    rules: _session_pb2.Rules
    deal: int
    bots: _containers.RepeatedScalarFieldContainer[str]
    ranks: _containers.RepeatedScalarFieldContainer[int]
    scores: _containers.RepeatedScalarFieldContainer[int]
    ending: _session_pb2.Ending
    faults: _containers.RepeatedCompositeFieldContainer[_session_pb2.Fault]
    events: _containers.RepeatedCompositeFieldContainer[_session_pb2.Event]
    thinking_us: _containers.RepeatedScalarFieldContainer[int]
    notes: _containers.RepeatedCompositeFieldContainer[Note]
    redeal: int
    metrics: _containers.RepeatedCompositeFieldContainer[MoveMetrics]
    real_scores: _containers.RepeatedScalarFieldContainer[float]
    game_hash: str
    start_steps: int
    start_moves: int
    start: int
    def __init__(self, id: _Optional[int] = ..., name: _Optional[str] = ..., game: _Optional[str] = ..., rules: _Optional[_Union[_session_pb2.Rules, _Mapping]] = ..., deal: _Optional[int] = ..., bots: _Optional[_Iterable[str]] = ..., ranks: _Optional[_Iterable[int]] = ..., scores: _Optional[_Iterable[int]] = ..., ending: _Optional[_Union[_session_pb2.Ending, str]] = ..., faults: _Optional[_Iterable[_Union[_session_pb2.Fault, _Mapping]]] = ..., events: _Optional[_Iterable[_Union[_session_pb2.Event, _Mapping]]] = ..., thinking_us: _Optional[_Iterable[int]] = ..., notes: _Optional[_Iterable[_Union[Note, _Mapping]]] = ..., redeal: _Optional[int] = ..., metrics: _Optional[_Iterable[_Union[MoveMetrics, _Mapping]]] = ..., real_scores: _Optional[_Iterable[float]] = ..., game_hash: _Optional[str] = ..., start_steps: _Optional[int] = ..., start_moves: _Optional[int] = ..., start: _Optional[int] = ...) -> None: ...

class Note(_message.Message):
    __slots__ = ("move_number", "text")
    MOVE_NUMBER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    move_number: int
    text: str
    def __init__(self, move_number: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...

class MoveMetrics(_message.Message):
    __slots__ = ("move_number", "values")
    class ValuesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    MOVE_NUMBER_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    move_number: int
    values: _containers.ScalarMap[str, float]
    def __init__(self, move_number: _Optional[int] = ..., values: _Optional[_Mapping[str, float]] = ...) -> None: ...
