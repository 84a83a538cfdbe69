"""Does the work of `tourney check`, which puts one bot through named steps."""
