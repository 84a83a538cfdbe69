"""Says who plays whom on which deal, from a config and the results so far. It does no I/O."""

from tourney.schedule.adaptive import next_tables, trial_tables
from tourney.schedule.plans import Plan, extend, plan
from tourney.schedule.rounds import Round

__all__ = [
    "Plan",
    "Round",
    "extend",
    "next_tables",
    "plan",
    "trial_tables",
]
