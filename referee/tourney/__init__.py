"""Tournaments between game-playing programs."""

__version__ = "0.1.0"
