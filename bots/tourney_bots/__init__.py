"""Private. The house bots, which use only what any author can use: `python -m tourney_bots NAME`."""

NAMES = ("random", "greedy", "planner", "expert")
