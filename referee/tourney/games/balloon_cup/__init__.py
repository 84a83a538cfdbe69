"""Private. Balloon Cup and its re-issue Piñata, which one engine plays. The rules are in `state`."""

from dataclasses import replace

from tourney.game._engine import Arrays, Engine, Judge
from tourney.games.balloon_cup import events, options, words
from tourney.games.balloon_cup.sampling import sample
from tourney.games.balloon_cup.state import State
from tourney.v1.balloon_cup_pb2 import BalloonCupEvent, BalloonCupRules, BalloonCupView


def _start(rules: BalloonCupRules, players: int) -> State:
    return State(options.read_rules(rules))


def _judge() -> Judge:
    from tourney.games.balloon_cup.value.judge import load

    return load()


def _arrays() -> Arrays:
    from tourney.games.balloon_cup.arrays import ARRAYS

    return ARRAYS


BALLOON_CUP = Engine(
    name="balloon-cup",
    title="Balloon Cup",
    rules_version=1,
    players=range(2, 3),
    options=options.BALLOON_CUP_OPTIONS,
    score_unit=("trophy", "trophies"),
    house_bots=("random", "greedy", "planner", "expert"),
    field="balloon_cup",
    view_type=BalloonCupView,
    event_type=BalloonCupEvent,
    rules=options.balloon_cup_rules,
    start=_start,
    encode_view=State.view,
    encode_event=bytes,
    sample=sample,
    step_of=events.step_of,
    hide=events.hide,
    describe_events=words.describe_events,
    describe_move=words.describe_move,
    describe_view=words.describe_view,
    features=events.features,
    judge=_judge,
    arrays=_arrays,
)

PINATA = replace(
    BALLOON_CUP, name="pinata", title="Piñata", options=options.PINATA_OPTIONS, rules=options.pinata_rules
)
