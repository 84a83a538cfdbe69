"""Private. Pickomino."""

from functools import cache

from tourney.game._engine import Arrays, Engine, Judge, Vectors
from tourney.games.pickomino import codec, text
from tourney.v1.pickomino_pb2 import PickominoEvent, PickominoView


@cache
def _judge() -> Judge:
    from tourney.games.pickomino.value.judge import PickominoJudge

    return PickominoJudge()


def _arrays() -> Arrays:
    from tourney.games.pickomino.arrays import ARRAYS

    return ARRAYS


def _vectors() -> Vectors:
    from tourney.games.pickomino.vectors import VECTORS

    return VECTORS


PICKOMINO = Engine(
    name="pickomino",
    title="Pickomino",
    rules_version=1,
    players=range(2, 8),
    options=codec.OPTIONS,
    score_unit=("worm", "worms"),
    house_bots=("random", "greedy", "planner", "expert"),
    field="pickomino",
    view_type=PickominoView,
    event_type=PickominoEvent,
    rules=codec.rules_message,
    start=codec.start,
    encode_view=codec.encode_view,
    encode_event=codec.encode_event,
    step_of=codec.step_of,
    hide=lambda event, seat: event,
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
