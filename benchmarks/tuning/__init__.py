"""How many matches `tourney tune` needs, beside other optimisers. docs/evidence.md has the results."""
