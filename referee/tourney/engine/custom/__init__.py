"""Plays a `tourney.game.Game` as an engine, with JSON for its messages."""
