"""Holds the house bots, which use only what any author can use.

Run one with `python -m tourney_bots NAME`.
"""

NAMES = ("random", "greedy", "planner", "expert")
