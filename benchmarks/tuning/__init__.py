"""Measures how many matches `tourney tune` needs, beside other optimisers."""
