"""Private. Pickomino: `state` and `table` are the rules."""

from collections.abc import Mapping
from functools import cache
from random import Random

from tourney.game._engine import Arrays, Engine, Judge, Option, OptionValue
from tourney.games.pickomino import encoding, words
from tourney.games.pickomino.state import Pickomino
from tourney.games.pickomino.table import Table
from tourney.v1.pickomino_pb2 import PickominoEvent, PickominoRules, PickominoView


def _rules(options: Mapping[str, OptionValue]) -> PickominoRules:
    return PickominoRules(
        any_lower_tile=options["lower_tile"] == "any",
        optional_steal=options["steal"] == "optional",
        short_game=bool(options["short"]),
    )


def _start(rules: PickominoRules, players: int) -> Pickomino:
    return Pickomino(Table(encoding.read_rules(rules), stacks=((),) * players))


def _sample(view: PickominoView, random: Random) -> Pickomino:
    """Nothing is hidden, so the view is the position."""
    state = Pickomino(encoding.read_table(view), view.active_seat, view.turns, bytes(view.kept))
    if view.roll:
        state.resolve(bytes(view.roll))
        state.events.clear()
    return state


@cache
def _judge() -> Judge:
    from tourney.games.pickomino.judge import PickominoJudge

    return PickominoJudge()


def _arrays() -> Arrays:
    from tourney.games.pickomino.arrays import ARRAYS

    return ARRAYS


PICKOMINO = Engine(
    name="pickomino",
    title="Pickomino",
    rules_version=1,
    players=range(2, 8),
    options={
        "lower_tile": Option(
            "highest", "which lower tile may be taken when the exact one cannot", choices=("highest", "any")
        ),
        "steal": Option(
            "forced", "whether a player who could steal may take a lower tile", choices=("forced", "optional")
        ),
        "short": Option(False, "whether a returned tile that is the highest is turned too"),
    },
    score_unit=("worm", "worms"),
    house_bots=("random", "greedy", "planner", "expert"),
    field="pickomino",
    view_type=PickominoView,
    event_type=PickominoEvent,
    rules=_rules,
    start=_start,
    encode_view=Pickomino.view,
    encode_event=bytes,
    sample=_sample,
    step_of=encoding.step_of,
    hide=lambda event, seat: event,
    describe_events=words.describe_events,
    describe_move=words.describe_move,
    describe_view=words.describe_view,
    features=words.features,
    judge=_judge,
    arrays=_arrays,
)
