"""Finds a game and plays it for the rest of tourney: the engine class, keyed chance, replay and review."""
