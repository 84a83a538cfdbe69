"""Private. Balloon Cup and its re-issue Piñata, which one engine plays."""

from dataclasses import replace
from functools import cache

from tourney.game._engine import Arrays, Engine, Judge, Vectors
from tourney.games.balloon_cup import codec, text
from tourney.v1.balloon_cup_pb2 import BalloonCupEvent, BalloonCupView


@cache
def _judge() -> Judge:
    from tourney.games.balloon_cup.value.judge import load

    return load()


def _arrays() -> Arrays:
    from tourney.games.balloon_cup.arrays import ARRAYS

    return ARRAYS


def _vectors() -> Vectors:
    from tourney.games.balloon_cup.vectors import VECTORS

    return VECTORS


BALLOON_CUP = Engine(
    name="balloon-cup",
    title="Balloon Cup",
    rules_version=1,
    players=range(2, 3),
    options=codec.BALLOON_CUP_OPTIONS,
    score_unit=("trophy", "trophies"),
    house_bots=("random", "greedy", "planner", "expert"),
    field="balloon_cup",
    view_type=BalloonCupView,
    event_type=BalloonCupEvent,
    rules=codec.balloon_cup_rules,
    start=codec.start,
    encode_view=codec.encode_view,
    encode_event=codec.encode_event,
    step_of=codec.step_of,
    hide=codec.hide,
    describe_events=text.describe_events,
    describe_move=text.describe_move,
    describe_view=text.describe_view,
    features=text.features,
    kind_of_move=text.kind_of_move,
    name_mistake=text.name_mistake,
    sample=codec.sample,
    judge=_judge,
    arrays=_arrays,
    vectors=_vectors,
)

PINATA = replace(
    BALLOON_CUP, name="pinata", title="Piñata", options=codec.PINATA_OPTIONS, rules=codec.pinata_rules
)
