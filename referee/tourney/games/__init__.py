"""Holds the built-in games, one in each folder. They have no I/O, no clock, and no state but caches."""
