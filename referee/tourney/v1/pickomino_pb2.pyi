from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PickominoFace(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PICKOMINO_FACE_UNSPECIFIED: _ClassVar[PickominoFace]
    PICKOMINO_FACE_ONE: _ClassVar[PickominoFace]
    PICKOMINO_FACE_TWO: _ClassVar[PickominoFace]
    PICKOMINO_FACE_THREE: _ClassVar[PickominoFace]
    PICKOMINO_FACE_FOUR: _ClassVar[PickominoFace]
    PICKOMINO_FACE_FIVE: _ClassVar[PickominoFace]
    PICKOMINO_FACE_WORM: _ClassVar[PickominoFace]

class PickominoAction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    PICKOMINO_ACTION_UNSPECIFIED: _ClassVar[PickominoAction]
    PICKOMINO_ACTION_ROLL: _ClassVar[PickominoAction]
    PICKOMINO_ACTION_TAKE: _ClassVar[PickominoAction]
    PICKOMINO_ACTION_FAIL: _ClassVar[PickominoAction]
PICKOMINO_FACE_UNSPECIFIED: PickominoFace
PICKOMINO_FACE_ONE: PickominoFace
PICKOMINO_FACE_TWO: PickominoFace
PICKOMINO_FACE_THREE: PickominoFace
PICKOMINO_FACE_FOUR: PickominoFace
PICKOMINO_FACE_FIVE: PickominoFace
PICKOMINO_FACE_WORM: PickominoFace
PICKOMINO_ACTION_UNSPECIFIED: PickominoAction
PICKOMINO_ACTION_ROLL: PickominoAction
PICKOMINO_ACTION_TAKE: PickominoAction
PICKOMINO_ACTION_FAIL: PickominoAction

class PickominoRules(_message.Message):
    __slots__ = ("any_lower_tile", "optional_steal", "short_game")
    ANY_LOWER_TILE_FIELD_NUMBER: _ClassVar[int]
    OPTIONAL_STEAL_FIELD_NUMBER: _ClassVar[int]
    SHORT_GAME_FIELD_NUMBER: _ClassVar[int]
    any_lower_tile: bool
    optional_steal: bool
    short_game: bool
    def __init__(self, any_lower_tile: bool = ..., optional_steal: bool = ..., short_game: bool = ...) -> None: ...

class PickominoView(_message.Message):
    __slots__ = ("seat", "rules", "grill", "turned", "players", "kept", "total", "roll", "turns", "active_seat", "legal_moves")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    GRILL_FIELD_NUMBER: _ClassVar[int]
    TURNED_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    KEPT_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    ROLL_FIELD_NUMBER: _ClassVar[int]
    TURNS_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_SEAT_FIELD_NUMBER: _ClassVar[int]
    LEGAL_MOVES_FIELD_NUMBER: _ClassVar[int]
    seat: int
    rules: PickominoRules
    grill: _containers.RepeatedScalarFieldContainer[int]
    turned: _containers.RepeatedScalarFieldContainer[int]
    players: _containers.RepeatedCompositeFieldContainer[PickominoPlayer]
    kept: _containers.RepeatedScalarFieldContainer[PickominoFace]
    total: int
    roll: _containers.RepeatedScalarFieldContainer[PickominoFace]
    turns: int
    active_seat: int
    legal_moves: _containers.RepeatedCompositeFieldContainer[PickominoMove]
    def __init__(self, seat: _Optional[int] = ..., rules: _Optional[_Union[PickominoRules, _Mapping]] = ..., grill: _Optional[_Iterable[int]] = ..., turned: _Optional[_Iterable[int]] = ..., players: _Optional[_Iterable[_Union[PickominoPlayer, _Mapping]]] = ..., kept: _Optional[_Iterable[_Union[PickominoFace, str]]] = ..., total: _Optional[int] = ..., roll: _Optional[_Iterable[_Union[PickominoFace, str]]] = ..., turns: _Optional[int] = ..., active_seat: _Optional[int] = ..., legal_moves: _Optional[_Iterable[_Union[PickominoMove, _Mapping]]] = ...) -> None: ...

class PickominoPlayer(_message.Message):
    __slots__ = ("stack", "worms")
    STACK_FIELD_NUMBER: _ClassVar[int]
    WORMS_FIELD_NUMBER: _ClassVar[int]
    stack: _containers.RepeatedScalarFieldContainer[int]
    worms: int
    def __init__(self, stack: _Optional[_Iterable[int]] = ..., worms: _Optional[int] = ...) -> None: ...

class PickominoMove(_message.Message):
    __slots__ = ("face", "action", "dice", "total", "tile", "worms", "steals")
    FACE_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    DICE_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    TILE_FIELD_NUMBER: _ClassVar[int]
    WORMS_FIELD_NUMBER: _ClassVar[int]
    STEALS_FIELD_NUMBER: _ClassVar[int]
    face: PickominoFace
    action: PickominoAction
    dice: int
    total: int
    tile: int
    worms: int
    steals: bool
    def __init__(self, face: _Optional[_Union[PickominoFace, str]] = ..., action: _Optional[_Union[PickominoAction, str]] = ..., dice: _Optional[int] = ..., total: _Optional[int] = ..., tile: _Optional[int] = ..., worms: _Optional[int] = ..., steals: bool = ...) -> None: ...

class PickominoEvent(_message.Message):
    __slots__ = ("seat", "rolled", "moved", "took", "failed")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    ROLLED_FIELD_NUMBER: _ClassVar[int]
    MOVED_FIELD_NUMBER: _ClassVar[int]
    TOOK_FIELD_NUMBER: _ClassVar[int]
    FAILED_FIELD_NUMBER: _ClassVar[int]
    seat: int
    rolled: PickominoRoll
    moved: PickominoMove
    took: PickominoTake
    failed: PickominoFailure
    def __init__(self, seat: _Optional[int] = ..., rolled: _Optional[_Union[PickominoRoll, _Mapping]] = ..., moved: _Optional[_Union[PickominoMove, _Mapping]] = ..., took: _Optional[_Union[PickominoTake, _Mapping]] = ..., failed: _Optional[_Union[PickominoFailure, _Mapping]] = ...) -> None: ...

class PickominoRoll(_message.Message):
    __slots__ = ("dice",)
    DICE_FIELD_NUMBER: _ClassVar[int]
    dice: _containers.RepeatedScalarFieldContainer[PickominoFace]
    def __init__(self, dice: _Optional[_Iterable[_Union[PickominoFace, str]]] = ...) -> None: ...

class PickominoTake(_message.Message):
    __slots__ = ("tile", "from_seat")
    TILE_FIELD_NUMBER: _ClassVar[int]
    FROM_SEAT_FIELD_NUMBER: _ClassVar[int]
    tile: int
    from_seat: int
    def __init__(self, tile: _Optional[int] = ..., from_seat: _Optional[int] = ...) -> None: ...

class PickominoFailure(_message.Message):
    __slots__ = ("returned", "turned")
    RETURNED_FIELD_NUMBER: _ClassVar[int]
    TURNED_FIELD_NUMBER: _ClassVar[int]
    returned: int
    turned: int
    def __init__(self, returned: _Optional[int] = ..., turned: _Optional[int] = ...) -> None: ...
