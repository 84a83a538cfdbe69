"""Implements the rules and the observations again, for Numba. `games/compiling.py` lists the names."""
