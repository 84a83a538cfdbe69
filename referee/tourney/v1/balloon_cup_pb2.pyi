from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class BalloonCupTrading(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BALLOON_CUP_TRADING_UNSPECIFIED: _ClassVar[BalloonCupTrading]
    BALLOON_CUP_TRADING_BAG: _ClassVar[BalloonCupTrading]
    BALLOON_CUP_TRADING_WILD: _ClassVar[BalloonCupTrading]
    BALLOON_CUP_TRADING_NONE: _ClassVar[BalloonCupTrading]

class BalloonCupPlacing(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BALLOON_CUP_PLACING_UNSPECIFIED: _ClassVar[BalloonCupPlacing]
    BALLOON_CUP_PLACING_FREE: _ClassVar[BalloonCupPlacing]
    BALLOON_CUP_PLACING_OWN_FIRST: _ClassVar[BalloonCupPlacing]
    BALLOON_CUP_PLACING_FULL_SIDE: _ClassVar[BalloonCupPlacing]

class BalloonCupColour(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BALLOON_CUP_COLOUR_UNSPECIFIED: _ClassVar[BalloonCupColour]
    BALLOON_CUP_COLOUR_RED: _ClassVar[BalloonCupColour]
    BALLOON_CUP_COLOUR_YELLOW: _ClassVar[BalloonCupColour]
    BALLOON_CUP_COLOUR_GREEN: _ClassVar[BalloonCupColour]
    BALLOON_CUP_COLOUR_BLUE: _ClassVar[BalloonCupColour]
    BALLOON_CUP_COLOUR_GREY: _ClassVar[BalloonCupColour]
    BALLOON_CUP_COLOUR_WILD: _ClassVar[BalloonCupColour]

class BalloonCupTerrain(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BALLOON_CUP_TERRAIN_UNSPECIFIED: _ClassVar[BalloonCupTerrain]
    BALLOON_CUP_TERRAIN_PLAIN: _ClassVar[BalloonCupTerrain]
    BALLOON_CUP_TERRAIN_MOUNTAIN: _ClassVar[BalloonCupTerrain]

class BalloonCupPhase(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    BALLOON_CUP_PHASE_UNSPECIFIED: _ClassVar[BalloonCupPhase]
    BALLOON_CUP_PHASE_TURN: _ClassVar[BalloonCupPhase]
    BALLOON_CUP_PHASE_AFTER_EXCHANGE: _ClassVar[BalloonCupPhase]
    BALLOON_CUP_PHASE_TRADE: _ClassVar[BalloonCupPhase]
    BALLOON_CUP_PHASE_WINNER_CLAIM: _ClassVar[BalloonCupPhase]
    BALLOON_CUP_PHASE_LOSER_CLAIM: _ClassVar[BalloonCupPhase]
BALLOON_CUP_TRADING_UNSPECIFIED: BalloonCupTrading
BALLOON_CUP_TRADING_BAG: BalloonCupTrading
BALLOON_CUP_TRADING_WILD: BalloonCupTrading
BALLOON_CUP_TRADING_NONE: BalloonCupTrading
BALLOON_CUP_PLACING_UNSPECIFIED: BalloonCupPlacing
BALLOON_CUP_PLACING_FREE: BalloonCupPlacing
BALLOON_CUP_PLACING_OWN_FIRST: BalloonCupPlacing
BALLOON_CUP_PLACING_FULL_SIDE: BalloonCupPlacing
BALLOON_CUP_COLOUR_UNSPECIFIED: BalloonCupColour
BALLOON_CUP_COLOUR_RED: BalloonCupColour
BALLOON_CUP_COLOUR_YELLOW: BalloonCupColour
BALLOON_CUP_COLOUR_GREEN: BalloonCupColour
BALLOON_CUP_COLOUR_BLUE: BalloonCupColour
BALLOON_CUP_COLOUR_GREY: BalloonCupColour
BALLOON_CUP_COLOUR_WILD: BalloonCupColour
BALLOON_CUP_TERRAIN_UNSPECIFIED: BalloonCupTerrain
BALLOON_CUP_TERRAIN_PLAIN: BalloonCupTerrain
BALLOON_CUP_TERRAIN_MOUNTAIN: BalloonCupTerrain
BALLOON_CUP_PHASE_UNSPECIFIED: BalloonCupPhase
BALLOON_CUP_PHASE_TURN: BalloonCupPhase
BALLOON_CUP_PHASE_AFTER_EXCHANGE: BalloonCupPhase
BALLOON_CUP_PHASE_TRADE: BalloonCupPhase
BALLOON_CUP_PHASE_WINNER_CLAIM: BalloonCupPhase
BALLOON_CUP_PHASE_LOSER_CLAIM: BalloonCupPhase

class BalloonCupRules(_message.Message):
    __slots__ = ("trade", "placement", "wild_values", "no_ties")
    TRADE_FIELD_NUMBER: _ClassVar[int]
    PLACEMENT_FIELD_NUMBER: _ClassVar[int]
    WILD_VALUES_FIELD_NUMBER: _ClassVar[int]
    NO_TIES_FIELD_NUMBER: _ClassVar[int]
    trade: BalloonCupTrading
    placement: BalloonCupPlacing
    wild_values: _containers.RepeatedScalarFieldContainer[int]
    no_ties: bool
    def __init__(self, trade: _Optional[_Union[BalloonCupTrading, str]] = ..., placement: _Optional[_Union[BalloonCupPlacing, str]] = ..., wild_values: _Optional[_Iterable[int]] = ..., no_ties: bool = ...) -> None: ...

class BalloonCupCard(_message.Message):
    __slots__ = ("colour", "value")
    COLOUR_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    colour: BalloonCupColour
    value: int
    def __init__(self, colour: _Optional[_Union[BalloonCupColour, str]] = ..., value: _Optional[int] = ...) -> None: ...

class BalloonCupView(_message.Message):
    __slots__ = ("seat", "rules", "tiles", "hand", "players", "open_trophies", "discards", "deck_size", "bag", "phase", "active_seat", "idle_turns", "legal_moves", "deduced")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    TILES_FIELD_NUMBER: _ClassVar[int]
    HAND_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    OPEN_TROPHIES_FIELD_NUMBER: _ClassVar[int]
    DISCARDS_FIELD_NUMBER: _ClassVar[int]
    DECK_SIZE_FIELD_NUMBER: _ClassVar[int]
    BAG_FIELD_NUMBER: _ClassVar[int]
    PHASE_FIELD_NUMBER: _ClassVar[int]
    ACTIVE_SEAT_FIELD_NUMBER: _ClassVar[int]
    IDLE_TURNS_FIELD_NUMBER: _ClassVar[int]
    LEGAL_MOVES_FIELD_NUMBER: _ClassVar[int]
    DEDUCED_FIELD_NUMBER: _ClassVar[int]
    seat: int
    rules: BalloonCupRules
    tiles: _containers.RepeatedCompositeFieldContainer[BalloonCupTile]
    hand: _containers.RepeatedCompositeFieldContainer[BalloonCupCard]
    players: _containers.RepeatedCompositeFieldContainer[BalloonCupPlayer]
    open_trophies: _containers.RepeatedCompositeFieldContainer[BalloonCupTrophy]
    discards: _containers.RepeatedCompositeFieldContainer[BalloonCupCard]
    deck_size: int
    bag: _containers.RepeatedScalarFieldContainer[BalloonCupColour]
    phase: BalloonCupPhase
    active_seat: int
    idle_turns: int
    legal_moves: _containers.RepeatedCompositeFieldContainer[BalloonCupMove]
    deduced: _containers.RepeatedCompositeFieldContainer[BalloonCupCard]
    def __init__(self, seat: _Optional[int] = ..., rules: _Optional[_Union[BalloonCupRules, _Mapping]] = ..., tiles: _Optional[_Iterable[_Union[BalloonCupTile, _Mapping]]] = ..., hand: _Optional[_Iterable[_Union[BalloonCupCard, _Mapping]]] = ..., players: _Optional[_Iterable[_Union[BalloonCupPlayer, _Mapping]]] = ..., open_trophies: _Optional[_Iterable[_Union[BalloonCupTrophy, _Mapping]]] = ..., discards: _Optional[_Iterable[_Union[BalloonCupCard, _Mapping]]] = ..., deck_size: _Optional[int] = ..., bag: _Optional[_Iterable[_Union[BalloonCupColour, str]]] = ..., phase: _Optional[_Union[BalloonCupPhase, str]] = ..., active_seat: _Optional[int] = ..., idle_turns: _Optional[int] = ..., legal_moves: _Optional[_Iterable[_Union[BalloonCupMove, _Mapping]]] = ..., deduced: _Optional[_Iterable[_Union[BalloonCupCard, _Mapping]]] = ...) -> None: ...

class BalloonCupTile(_message.Message):
    __slots__ = ("size", "terrain", "cubes", "sides")
    SIZE_FIELD_NUMBER: _ClassVar[int]
    TERRAIN_FIELD_NUMBER: _ClassVar[int]
    CUBES_FIELD_NUMBER: _ClassVar[int]
    SIDES_FIELD_NUMBER: _ClassVar[int]
    size: int
    terrain: BalloonCupTerrain
    cubes: _containers.RepeatedScalarFieldContainer[BalloonCupColour]
    sides: _containers.RepeatedCompositeFieldContainer[BalloonCupSide]
    def __init__(self, size: _Optional[int] = ..., terrain: _Optional[_Union[BalloonCupTerrain, str]] = ..., cubes: _Optional[_Iterable[_Union[BalloonCupColour, str]]] = ..., sides: _Optional[_Iterable[_Union[BalloonCupSide, _Mapping]]] = ...) -> None: ...

class BalloonCupSide(_message.Message):
    __slots__ = ("cards", "total")
    CARDS_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    cards: _containers.RepeatedCompositeFieldContainer[BalloonCupCard]
    total: int
    def __init__(self, cards: _Optional[_Iterable[_Union[BalloonCupCard, _Mapping]]] = ..., total: _Optional[int] = ...) -> None: ...

class BalloonCupPlayer(_message.Message):
    __slots__ = ("cubes", "trophies", "hand_size", "shown")
    CUBES_FIELD_NUMBER: _ClassVar[int]
    TROPHIES_FIELD_NUMBER: _ClassVar[int]
    HAND_SIZE_FIELD_NUMBER: _ClassVar[int]
    SHOWN_FIELD_NUMBER: _ClassVar[int]
    cubes: _containers.RepeatedScalarFieldContainer[BalloonCupColour]
    trophies: _containers.RepeatedScalarFieldContainer[BalloonCupColour]
    hand_size: int
    shown: _containers.RepeatedCompositeFieldContainer[BalloonCupCard]
    def __init__(self, cubes: _Optional[_Iterable[_Union[BalloonCupColour, str]]] = ..., trophies: _Optional[_Iterable[_Union[BalloonCupColour, str]]] = ..., hand_size: _Optional[int] = ..., shown: _Optional[_Iterable[_Union[BalloonCupCard, _Mapping]]] = ...) -> None: ...

class BalloonCupTrophy(_message.Message):
    __slots__ = ("colour", "cost")
    COLOUR_FIELD_NUMBER: _ClassVar[int]
    COST_FIELD_NUMBER: _ClassVar[int]
    colour: BalloonCupColour
    cost: int
    def __init__(self, colour: _Optional[_Union[BalloonCupColour, str]] = ..., cost: _Optional[int] = ...) -> None: ...

class BalloonCupMove(_message.Message):
    __slots__ = ("place", "exchange", "trade", "claim", "decline")
    PLACE_FIELD_NUMBER: _ClassVar[int]
    EXCHANGE_FIELD_NUMBER: _ClassVar[int]
    TRADE_FIELD_NUMBER: _ClassVar[int]
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    DECLINE_FIELD_NUMBER: _ClassVar[int]
    place: BalloonCupPlace
    exchange: BalloonCupExchange
    trade: BalloonCupTrade
    claim: BalloonCupClaim
    decline: BalloonCupDecline
    def __init__(self, place: _Optional[_Union[BalloonCupPlace, _Mapping]] = ..., exchange: _Optional[_Union[BalloonCupExchange, _Mapping]] = ..., trade: _Optional[_Union[BalloonCupTrade, _Mapping]] = ..., claim: _Optional[_Union[BalloonCupClaim, _Mapping]] = ..., decline: _Optional[_Union[BalloonCupDecline, _Mapping]] = ...) -> None: ...

class BalloonCupPlace(_message.Message):
    __slots__ = ("card", "tile", "side")
    CARD_FIELD_NUMBER: _ClassVar[int]
    TILE_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    card: BalloonCupCard
    tile: int
    side: int
    def __init__(self, card: _Optional[_Union[BalloonCupCard, _Mapping]] = ..., tile: _Optional[int] = ..., side: _Optional[int] = ...) -> None: ...

class BalloonCupExchange(_message.Message):
    __slots__ = ("cards",)
    CARDS_FIELD_NUMBER: _ClassVar[int]
    cards: _containers.RepeatedCompositeFieldContainer[BalloonCupCard]
    def __init__(self, cards: _Optional[_Iterable[_Union[BalloonCupCard, _Mapping]]] = ...) -> None: ...

class BalloonCupTrade(_message.Message):
    __slots__ = ("give", "take")
    GIVE_FIELD_NUMBER: _ClassVar[int]
    TAKE_FIELD_NUMBER: _ClassVar[int]
    give: BalloonCupColour
    take: BalloonCupColour
    def __init__(self, give: _Optional[_Union[BalloonCupColour, str]] = ..., take: _Optional[_Union[BalloonCupColour, str]] = ...) -> None: ...

class BalloonCupClaim(_message.Message):
    __slots__ = ("trophy", "triples")
    TROPHY_FIELD_NUMBER: _ClassVar[int]
    TRIPLES_FIELD_NUMBER: _ClassVar[int]
    trophy: BalloonCupColour
    triples: _containers.RepeatedScalarFieldContainer[BalloonCupColour]
    def __init__(self, trophy: _Optional[_Union[BalloonCupColour, str]] = ..., triples: _Optional[_Iterable[_Union[BalloonCupColour, str]]] = ...) -> None: ...

class BalloonCupDecline(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class BalloonCupEvent(_message.Message):
    __slots__ = ("seat", "moved", "drew_card", "drew_cube", "showed_hand", "won_tile", "took_trophy", "removed_tile", "reshuffled", "jammed")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    MOVED_FIELD_NUMBER: _ClassVar[int]
    DREW_CARD_FIELD_NUMBER: _ClassVar[int]
    DREW_CUBE_FIELD_NUMBER: _ClassVar[int]
    SHOWED_HAND_FIELD_NUMBER: _ClassVar[int]
    WON_TILE_FIELD_NUMBER: _ClassVar[int]
    TOOK_TROPHY_FIELD_NUMBER: _ClassVar[int]
    REMOVED_TILE_FIELD_NUMBER: _ClassVar[int]
    RESHUFFLED_FIELD_NUMBER: _ClassVar[int]
    JAMMED_FIELD_NUMBER: _ClassVar[int]
    seat: int
    moved: BalloonCupMove
    drew_card: BalloonCupCardDraw
    drew_cube: BalloonCupCubeDraw
    showed_hand: BalloonCupHandShown
    won_tile: BalloonCupScoring
    took_trophy: BalloonCupTrophy
    removed_tile: BalloonCupTileRemoval
    reshuffled: BalloonCupReshuffle
    jammed: BalloonCupJam
    def __init__(self, seat: _Optional[int] = ..., moved: _Optional[_Union[BalloonCupMove, _Mapping]] = ..., drew_card: _Optional[_Union[BalloonCupCardDraw, _Mapping]] = ..., drew_cube: _Optional[_Union[BalloonCupCubeDraw, _Mapping]] = ..., showed_hand: _Optional[_Union[BalloonCupHandShown, _Mapping]] = ..., won_tile: _Optional[_Union[BalloonCupScoring, _Mapping]] = ..., took_trophy: _Optional[_Union[BalloonCupTrophy, _Mapping]] = ..., removed_tile: _Optional[_Union[BalloonCupTileRemoval, _Mapping]] = ..., reshuffled: _Optional[_Union[BalloonCupReshuffle, _Mapping]] = ..., jammed: _Optional[_Union[BalloonCupJam, _Mapping]] = ...) -> None: ...

class BalloonCupCardDraw(_message.Message):
    __slots__ = ("card",)
    CARD_FIELD_NUMBER: _ClassVar[int]
    card: BalloonCupCard
    def __init__(self, card: _Optional[_Union[BalloonCupCard, _Mapping]] = ...) -> None: ...

class BalloonCupCubeDraw(_message.Message):
    __slots__ = ("tile", "colour")
    TILE_FIELD_NUMBER: _ClassVar[int]
    COLOUR_FIELD_NUMBER: _ClassVar[int]
    tile: int
    colour: BalloonCupColour
    def __init__(self, tile: _Optional[int] = ..., colour: _Optional[_Union[BalloonCupColour, str]] = ...) -> None: ...

class BalloonCupHandShown(_message.Message):
    __slots__ = ("cards",)
    CARDS_FIELD_NUMBER: _ClassVar[int]
    cards: _containers.RepeatedCompositeFieldContainer[BalloonCupCard]
    def __init__(self, cards: _Optional[_Iterable[_Union[BalloonCupCard, _Mapping]]] = ...) -> None: ...

class BalloonCupScoring(_message.Message):
    __slots__ = ("tile", "terrain", "totals", "cubes")
    TILE_FIELD_NUMBER: _ClassVar[int]
    TERRAIN_FIELD_NUMBER: _ClassVar[int]
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    CUBES_FIELD_NUMBER: _ClassVar[int]
    tile: int
    terrain: BalloonCupTerrain
    totals: _containers.RepeatedScalarFieldContainer[int]
    cubes: _containers.RepeatedScalarFieldContainer[BalloonCupColour]
    def __init__(self, tile: _Optional[int] = ..., terrain: _Optional[_Union[BalloonCupTerrain, str]] = ..., totals: _Optional[_Iterable[int]] = ..., cubes: _Optional[_Iterable[_Union[BalloonCupColour, str]]] = ...) -> None: ...

class BalloonCupTileRemoval(_message.Message):
    __slots__ = ("tile",)
    TILE_FIELD_NUMBER: _ClassVar[int]
    tile: int
    def __init__(self, tile: _Optional[int] = ...) -> None: ...

class BalloonCupReshuffle(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class BalloonCupJam(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
