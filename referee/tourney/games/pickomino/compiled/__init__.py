"""The rules a second time, and the observations, for Numba. `games/compiling.py` lists the names."""
