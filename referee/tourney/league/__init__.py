"""Runs leagues, in which versions of bots are added over time and rated against each other."""
