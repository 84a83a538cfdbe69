"""Private. A config and its finished rounds to a lazy stream of fixtures. Pure."""

from tourney.schedule.plans import Plan, extend, plan
from tourney.schedule.rounds import Round

__all__ = ["Plan", "Round", "extend", "plan"]
